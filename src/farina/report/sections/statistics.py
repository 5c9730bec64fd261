"""The statistics that need no model: trends and group comparisons."""

from collections import defaultdict
from functools import partial

from farina.analysis.comparisons import GroupComparison
from farina.analysis.least_squares import AnovaRow
from farina.analysis.statistics import Description
from farina.analysis.trends import FittedTrend
from farina.report.document import Blocks, Figure, Folded, TableColumn, TextTable, table
from farina.report.figures import data as figures
from farina.report.numbers import equation, fraction, number, p_value, setting
from farina.report.results import PartResults
from farina.tables.samples import Table

MOST_LEVELS_ACROSS = 8
MOST_LEVELS_DRAWN = 20
_POWERS = ["", "x", "x²", "x³", "x⁴", "x⁵", "x⁶"]
_TESTS = {"lsd": "Fisher's LSD", "tukey": "Tukey's test"}
_LEAST_DIFFERENCES = {"lsd": "LSD", "tukey": "HSD"}


def anova_table(caption: str, rows: list[tuple[str, AnovaRow]]) -> TextTable:
    """Each row comes with the name of its column, or with '' if the caption gives that."""
    return table(
        caption,
        rows,
        [
            TableColumn("Column", lambda row: row[0]),
            TableColumn("Source", lambda row: row[1].source),
            TableColumn("df", lambda row: row[1].df),
            TableColumn("Sum of squares", lambda row: row[1].sum_of_squares),
            TableColumn("Mean square", lambda row: row[1].mean_square),
            TableColumn("F", lambda row: row[1].f),
            TableColumn("p", lambda row: row[1].p, p_value),
        ],
    )


def _trends(trends: list[FittedTrend], values: Table) -> Blocks:
    fits = [(trend, fit) for trend in trends for fit in trend.polynomials]
    yield table(
        "Least-squares trends, over all rows.",
        fits,
        [
            TableColumn("y", lambda row: row[1].y.name),
            TableColumn("x", lambda row: row[0].x.name),
            TableColumn(trends[0].by.name if trends[0].by else "Level", lambda row: row[1].level),
            TableColumn("y =", lambda row: equation(list(zip(row[1].coefficients, _POWERS, strict=False)))),
            TableColumn("R²", lambda row: row[1].r2, fraction),
            TableColumn("Adjusted R²", lambda row: row[1].adjusted_r2, fraction),
            TableColumn("Accuracy factor", lambda row: row[1].accuracy_factor, fraction),
        ],
    )
    for count, trend in enumerate(trends, 1):
        kind = "Lines" if trend.degree == 1 else f"Polynomials of degree {trend.degree}"
        caption = f"{kind} in {trend.x.name}."
        if any(fit.error_bars for fit in trend.polynomials):
            caption += " Bars are standard deviations."
        yield Figure(f"trend_{count}", caption, partial(figures.trend, values, trend))


def _mean_with_letters(level: str, found: GroupComparison) -> str | None:
    for group in found.means:
        if group.level == level:
            return f"{number(group.mean, 4)}\u00a0±\u00a0{number(group.se, 2)}\u00a0{group.letters}"
    return None


def _means_across(caption: str, comparisons: list[GroupComparison], levels: list[str]) -> TextTable:
    return table(
        caption,
        comparisons,
        [
            TableColumn("Column", lambda found: found.column.name),
            *(TableColumn(level, partial(_mean_with_letters, level)) for level in levels),
            TableColumn("CV %", lambda found: found.cv_percent),
            TableColumn(_LEAST_DIFFERENCES[comparisons[0].test], lambda found: found.least_difference),
        ],
    )


def _means_down(caption: str, comparisons: list[GroupComparison]) -> TextTable:
    groups = [(found, group) for found in comparisons for group in found.means]
    return table(
        caption,
        groups,
        [
            TableColumn("Column", lambda row: row[0].column.name),
            TableColumn(comparisons[0].by.name, lambda row: row[1].level),
            TableColumn("Rows", lambda row: row[1].n),
            TableColumn("Mean", lambda row: row[1].mean, setting),
            TableColumn("SE", lambda row: row[1].se),
            TableColumn("Letters", lambda row: row[1].letters),
            TableColumn("CV %", lambda row: row[0].cv_percent),
            TableColumn(_LEAST_DIFFERENCES[comparisons[0].test], lambda row: row[0].least_difference),
        ],
    )


def _groups(comparisons: list[GroupComparison], count: int) -> Blocks:
    """The comparisons share their column of groups and their test."""
    by = comparisons[0].by.name
    caption = (
        f"Means ± standard error by {by}. Those that share a letter do not differ by {_TESTS[comparisons[0].test]}."
    )
    levels = list(dict.fromkeys(group.level for found in comparisons for group in found.means))
    if len(levels) <= MOST_LEVELS_ACROSS:
        yield _means_across(caption, comparisons, levels)
    else:
        yield _means_down(caption, comparisons)
    if len(levels) <= MOST_LEVELS_DRAWN:
        yield Figure(f"group_means_{count}", caption, partial(figures.group_means, comparisons))
    rows = [(found.column.name, row) for found in comparisons for row in found.anova]
    yield Folded(f"Analysis of variance by {by}", [anova_table(f"Analysis of variance by {by}.", rows)])


def statistics(results: PartResults) -> Blocks:
    description = results.get(Description)
    if description.trends:
        yield from _trends(description.trends, results.problem.table)
    alike = defaultdict(list)
    for found in description.comparisons:
        alike[found.by.name, found.test].append(found)
    for count, comparisons in enumerate(alike.values(), 1):
        yield from _groups(comparisons, count)
