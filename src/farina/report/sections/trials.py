"""A study's comparisons: the tables and figures of a paper, then the analysis of variance and the residual checks."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from math import ceil
from typing import TypeVar

from farina.analysis.comparisons import GroupComparison
from farina.analysis.residual_checks import FAILS_BELOW, ResidualChecks, Scale
from farina.analysis.trial_anova import Source
from farina.analysis.trial_means import GroupMean, MeanSet
from farina.report.document import Blocks, Figure, Folded, TableColumn, Text, TextTable, csv_files, table
from farina.report.figures import trials as figures
from farina.report.figures.canvas import COLORS, MAX_PANELS
from farina.report.numbers import joined, number, p_value
from farina.report.trial_findings import SCALES, TESTS

MOST_RESPONSES_ACROSS = 6
MOST_BARS = 30
MOST_INTERACTIONS_SHOWN = 6
_LEAST_DIFFERENCES = {"lsd": "LSD", "tukey": "HSD"}
_SPACE = "\u00a0"
Item = TypeVar("Item")
Responses = list[tuple[GroupComparison, MeanSet]]
Numbers = dict[str, Iterator[int]]
"""Counts the figures of each kind."""


@dataclass(frozen=True)
class _Line:
    """Of a table that has a column for each response."""

    first: str
    second: str
    cells: dict[str, str]


def _with_letters(mean: GroupMean) -> str:
    """Both figures end at the same decimal: that of the second digit of the standard deviation."""
    if not mean.sd:
        return _SPACE.join([number(mean.mean, 4), mean.letters]).rstrip(_SPACE)
    spread = number(mean.sd, 2)
    center = number(mean.mean, 4)
    if "e" not in spread + center:
        center = f"{mean.mean:z,.{len(spread.partition('.')[2])}f}".replace("-", "−")
    return _SPACE.join([center, "±", spread, mean.letters]).rstrip(_SPACE)


def _gathered(
    comparisons: list[GroupComparison], sets_of: Callable[[GroupComparison], list[MeanSet]]
) -> list[Responses]:
    """The responses' means, gathered by what they compare."""
    alike: dict[Hashable, Responses] = defaultdict(list)
    for found in comparisons:
        for means in sets_of(found):
            alike[means.name, means.within_name].append((found, means))
    return list(alike.values())


def _mean_lines(responses: Responses) -> Iterator[_Line]:
    cells: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for found, means in sorted(responses, key=lambda pair: -len(pair[1].means)):
        for mean in means.means:
            cells[mean.within_level or means.name, mean.level][found.column.name] = _with_letters(mean)
    latest = None
    for (first, second), by_response in cells.items():
        yield _Line("" if first == latest else first, second, by_response)
        latest = first


def _test_lines(comparisons: list[GroupComparison]) -> Iterator[_Line]:
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for found in comparisons:
        for row in found.effects:
            cells[row.source][found.column.name] = p_value(row.p)
    for place, (source, by_response) in enumerate(cells.items()):
        yield _Line("" if place else "p", source, by_response)
    yield _Line("CV %", "", {found.column.name: number(found.cv_percent) for found in comparisons})


def _least_difference_line(responses: Responses) -> Iterator[_Line]:
    cells = {found.column.name: number(means.least_difference) for found, means in responses}
    if any(cells.values()):
        yield _Line("", _LEAST_DIFFERENCES[responses[0][0].test], cells)


def _cell(name: str, line: _Line) -> str:
    return line.cells.get(name, "")


def _files(*names: str) -> list[str]:
    """A transformed response has its tests in tables of their own."""
    return csv_files(*names, *(f"{name}_transformed" for name in names))


def _across(
    caption: str, headings: tuple[str, str], lines: list[_Line], shown: list[GroupComparison], sources: list[str]
) -> TextTable:
    for scale, words in SCALES.items():
        if names := [found.column.name for found in shown if found.scale is scale]:
            caption += f" Tests of {joined(names)} are on the {words}."
    if doubtful := [found.column.name for found in shown if found.checks.fail]:
        caption += f" The residuals of {joined(doubtful)} fail their checks, so the letters are approximate."
    columns: list[TableColumn[_Line]] = [
        TableColumn(headings[0], lambda line: line.first),
        TableColumn(headings[1], lambda line: line.second),
        *(TableColumn(found.column.label, partial(_cell, found.column.name)) for found in shown),
    ]
    return table(caption, lines, columns, sources)


def _pages(responses: list[Item]) -> list[list[Item]]:
    """More responses than fit across a page are shared out evenly over several tables."""
    size = ceil(len(responses) / ceil(len(responses) / MOST_RESPONSES_ACROSS))
    return [responses[start : start + size] for start in range(0, len(responses), size)]


def _letters_mean(found: GroupComparison) -> str:
    return f"that share a letter do not differ ({TESTS[found.test]}, p < {found.alpha:g})"


def _kind_of_means(comparisons: list[GroupComparison]) -> str:
    return "Least-squares means" if any(found.trial.adjusts_means for found in comparisons) else "Means"


def _replicates(gathered: list[Responses]) -> str:
    counts = [mean.replicates for responses in gathered for _, means in responses for mean in means.means]
    return f"n = {min(counts):,}" + (f" to {max(counts):,}" if max(counts) > min(counts) else "")


def _main_table(comparisons: list[GroupComparison]) -> TextTable:
    gathered = _gathered(comparisons, lambda found: found.main_means)
    lines = [line for responses in gathered for line in (*_mean_lines(responses), *_least_difference_line(responses))]
    caption = (
        f"{_kind_of_means(comparisons)} ± standard deviation of the replicates ({_replicates(gathered)}). Levels of one"
        f" factor {_letters_mean(comparisons[0])}."
    )
    return _across(
        caption, ("Factor", "Level"), [*lines, *_test_lines(comparisons)], comparisons, _files("group_means", "anova")
    )


def _within_table(responses: Responses) -> TextTable:
    comparisons = [found for found, _ in responses]
    first, means = responses[0]
    caption = (
        f"{_kind_of_means(comparisons)} ± standard deviation ({_replicates([responses])}) of {means.name} within each"
        f" {means.within_name}. There, those {_letters_mean(first)}."
    )
    if not all(means.has_letters for _, means in responses):
        caption += " A response has no letters if its interaction is not significant."
    return _across(
        caption, (means.within_name, means.name), list(_mean_lines(responses)), comparisons, _files("means_within")
    )


def _numbered(kind: str, numbers: Numbers) -> str:
    return f"{kind}_{next(numbers[kind])}"


def _drawn(responses: Responses) -> figures.Responses:
    return [(found.column, means) for found, means in responses]


def _about_panels(responses: Responses) -> str:
    text = f" The first {MAX_PANELS} responses." if len(responses) > MAX_PANELS else ""
    if transformed := [found.column.name for found, _ in responses if found.scale is not Scale.MEASURED]:
        text += f" Letters for {joined(transformed)} come from transformed values."
    return text


def _sizes(responses: Responses) -> tuple[int, int]:
    """How many levels are compared, and within how many."""
    means = [mean for _, found in responses for mean in found.means]
    return len({mean.level for mean in means}), len({mean.within_level for mean in means})


def _bars(responses: Responses, numbers: Numbers) -> Blocks:
    first, means = responses[0]
    if _sizes(responses)[0] <= MOST_BARS:
        caption = f"Means ± standard error by {means.name}. Those {_letters_mean(first)}.{_about_panels(responses)}"
        yield Figure(
            _numbered("group_means", numbers),
            caption,
            partial(figures.bars, _drawn(responses)),
            sources=_files("group_means"),
        )


def _clustered_bars(ways: list[Responses], numbers: Numbers) -> Blocks:
    for responses in ways:
        levels, clusters = _sizes(responses)
        lettered = [(found, means) for found, means in responses if means.has_letters]
        if lettered and levels <= len(COLORS) and levels * clusters <= MOST_BARS:
            first, means = lettered[0]
            caption = (
                f"Means ± standard error of {means.name} within each {means.within_name}. Bars of one cluster"
                f" {_letters_mean(first)}.{_about_panels(lettered)}"
            )
            yield Figure(
                _numbered("means_within", numbers),
                caption,
                partial(figures.clustered_bars, _drawn(lettered)),
                sources=_files("means_within"),
            )
            return


def _interaction_plot(ways: list[Responses], numbers: Numbers) -> Blocks:
    responses = min(ways, key=lambda way: _sizes(way)[1])
    levels, lines = _sizes(responses)
    means = responses[0][1]
    if levels <= MOST_BARS and lines <= len(COLORS):
        caption = f"Means ± standard error by {means.name} and {means.within_name}. Parallel lines mean no interaction."
        yield Figure(
            _numbered("interaction", numbers),
            caption,
            partial(figures.interaction, _drawn(responses)),
            sources=_files("means_within"),
        )


def _is_significant(ways: list[Responses]) -> bool:
    return any(means.has_letters for responses in ways for _, means in responses)


def _interactions(comparisons: list[GroupComparison], numbers: Numbers) -> Blocks:
    """Each can be read in several ways, one for each of its factors. The significant ones come first."""
    interactions: dict[frozenset[str], list[Responses]] = defaultdict(list)
    for responses in _gathered(comparisons, lambda found: found.means_within):
        means = responses[0][1]
        interactions[frozenset(column.name for column in means.by + means.within)].append(responses)
    ranked = sorted(interactions.values(), key=lambda ways: not _is_significant(ways))
    for ways in ranked[:MOST_INTERACTIONS_SHOWN]:
        if _is_significant(ways):
            for responses in ways:
                yield from map(_within_table, _pages(responses))
            yield from _clustered_bars(ways, numbers)
        yield from _interaction_plot(ways, numbers)
    if len(ranked) > MOST_INTERACTIONS_SHOWN:
        yield Text("tables/means_within.csv holds the means of the other interactions.")


def _anova(comparisons: list[GroupComparison]) -> Blocks:
    for found in (scaled for compared in comparisons for scaled in reversed(compared.scales)):
        has_strata = len({row.error for row in found.anova if row.error}) > 1
        name = found.column.name
        subject = name if found.scale is Scale.MEASURED else f"the {SCALES[found.scale]} of {name}"
        columns: list[TableColumn[Source]] = [
            TableColumn("Source", lambda row: row.source),
            TableColumn("df", lambda row: row.df),
            TableColumn("Sum of squares", lambda row: row.sum_of_squares),
            TableColumn("Mean square", lambda row: row.mean_square),
            TableColumn("F", lambda row: row.f),
            TableColumn("p", lambda row: row.p, p_value),
        ]
        if has_strata:
            columns.append(TableColumn("Tested against", lambda row: row.error))
        caption = f"Analysis of variance of {subject}, with sums of squares of type {found.trial.squares_type}."
        if found.checks.fail:
            caption += " Its residuals fail their checks."
        yield table(caption, found.anova, columns, sources=_files("anova"))


def _checks(comparisons: list[GroupComparison]) -> TextTable:
    rows = [
        (found.column.name, SCALES.get(found.scale, "as measured"), found.checks)
        for compared in comparisons
        for found in compared.scales
    ]
    return table(
        f"Checks of the residuals, as p values. One below {FAILS_BELOW:g} fails.",
        rows,
        [
            TableColumn("Response", lambda row: row[0]),
            TableColumn("Scale", lambda row: row[1]),
            TableColumn("Normal (Shapiro-Wilk)", lambda row: row[2].normality, p_value),
            TableColumn("Equal spread (Brown-Forsythe)", lambda row: row[2].equal_spread, p_value),
            TableColumn("Spread apart from the mean (Breusch-Pagan)", lambda row: row[2].steady_spread, p_value),
            TableColumn("Outcome", lambda row: _outcome(row[2])),
        ],
        sources=csv_files("residual_checks"),
    )


def _outcome(checks: ResidualChecks) -> str:
    if checks.normality is None:
        return "too few residuals to tell"
    return "fails" if checks.fail else "passes"


def _analyses(comparisons: list[GroupComparison]) -> list[list[GroupComparison]]:
    """Those that can share their tables: alike in their factors and test, and each of another response."""
    analyses: dict[Hashable, list[GroupComparison]] = defaultdict(list)
    seen: dict[Hashable, Iterator[int]] = defaultdict(count)
    for found in comparisons:
        asked = (tuple(found.trial.by), found.test, found.alpha)
        analyses[asked, next(seen[asked, found.column.name])].append(found)
    return list(analyses.values())


def trials(comparisons: list[GroupComparison]) -> Blocks:
    numbers: Numbers = defaultdict(lambda: count(1))
    for alike in _analyses(comparisons):
        by = joined(alike[0].trial.by)
        yield Text(f"By {by}", "heading")
        yield from map(_main_table, _pages(alike))
        for responses in _gathered(alike, lambda found: found.main_means):
            yield from _bars(responses, numbers)
        yield from _interactions(alike, numbers)
        details = [*_anova(alike), _checks(alike)]
        if len(alike) > 1:
            yield Folded(f"Analysis of variance by {by}, and checks of the residuals", details, is_for_paper=True)
        else:
            yield from details
