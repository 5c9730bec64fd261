"""What a trial's comparisons show, in plain words."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from farina.analysis.comparisons import GroupComparison, Trial
from farina.analysis.residual_checks import FAILS_BELOW, Scale
from farina.analysis.trial_anova import Source
from farina.analysis.trial_layout import PlotKind
from farina.analysis.trial_means import GroupMean, MeanSet
from farina.report.numbers import joined, number, p_statement

MOST_IN_FULL = 4  # responses; more are gathered by effect
FEW_ERROR_DEGREES = 4
TESTS = {"lsd": "Fisher's LSD", "tukey": "Tukey's test"}
SCALES = {Scale.ROOT: "square root", Scale.LOG: "logarithm", Scale.LOG_PLUS_ONE: "log(y + 1)"}


def _evidence(row: Source) -> str:
    assert row.p is not None
    digits = 4 if (row.f or 0) >= 100 else 3
    return f"F = {number(row.f, digits)} on {row.df} and {row.error_df} df, {p_statement(row.p)}"


def _extremes(found: GroupComparison, means: MeanSet) -> str:
    def shown(mean: GroupMean) -> str:
        return f"{mean.level} ({number(mean.mean, 4)} {found.column.unit_beside_name}".strip() + f", {mean.letters})"

    ranked = sorted(means.means, key=lambda mean: mean.mean if mean.transformed_mean is None else mean.transformed_mean)
    return f" It is highest for {shown(ranked[-1])} and lowest for {shown(ranked[0])}."


def _is_part_of_interaction(found: GroupComparison, row: Source) -> bool:
    return any(set(row.factors) < set(other.factors) for other in found.effects if found.is_significant(other))


def _significant(found: GroupComparison, row: Source) -> str:
    name = found.column.name
    *others, last = row.factors
    if others:
        return (
            f"How {last} affects {name} depends on {joined(others)} ({_evidence(row)}), so compare the means within"
            " each level."
        )
    if _is_part_of_interaction(found, row):
        return f"On average, {name} differs by {last} ({_evidence(row)})."
    extremes = [_extremes(found, means) for means in found.main_means if [c.name for c in means.by] == row.factors]
    return f"{name} differs by {last} ({_evidence(row)})." + "".join(extremes)


def _in_full(found: GroupComparison) -> Iterator[str]:
    significant = [row for row in found.asked_effects if found.is_significant(row)]
    for row in sorted(significant, key=lambda row: len(row.factors) == 1):
        yield _significant(found, row)
    rest = [row for row in found.asked_effects if row.p is not None and row not in significant]
    if rest:
        effects = [f"{row.source} ({_evidence(row)})" for row in rest]
        yield f"{found.column.name} shows no significant effect of {joined(effects, 4)}."


def _by_effect(comparisons: list[GroupComparison]) -> Iterator[str]:
    tested: dict[tuple[str, ...], dict[bool, list[str]]] = defaultdict(lambda: {True: [], False: []})
    for found in comparisons:
        for row in found.asked_effects:
            if row.p is not None:
                tested[tuple(row.factors)][found.is_significant(row)].append(found.column.name)
    for factors, names in tested.items():
        subject = f"The effect of {factors[0]}" if len(factors) == 1 else f"The interaction {' × '.join(factors)}"
        if not names[True]:
            yield f"{subject} is significant for no response."
            continue
        exceptions = f", but not for {joined(names[False])}" if names[False] else ""
        advice = " Compare those means within each level." if len(factors) > 1 else ""
        yield f"{subject} is significant for {joined(names[True], 12)}{exceptions}.{advice}"


def trial_findings(comparisons: list[GroupComparison]) -> list[str]:
    """Which effects are significant."""
    if len(comparisons) > MOST_IN_FULL:
        lines = list(_by_effect(comparisons))
    else:
        lines = [line for found in comparisons for line in _in_full(found)]
    if exact := [found.column.name for found in comparisons if any(r.df and r.p is None for r in found.effects)]:
        lines.append(f"The replicates of {joined(exact)} agree exactly, so there is no error to test against.")
    return list(dict.fromkeys(lines))


def _only_for(names: list[str], line: str) -> str:
    return f"For {joined(list(dict.fromkeys(names)))}: {line[0].lower()}{line[1:]}"


def gathered(comparisons: list[GroupComparison], lines_of: Callable[[GroupComparison], Iterable[str]]) -> list[str]:
    """Each line once. One that holds for only some responses names them."""
    names_by_line = defaultdict(list)
    for found in comparisons:
        for line in lines_of(found):
            names_by_line[line].append(found.column.name)
    return [line if len(names) == len(comparisons) else _only_for(names, line) for line, names in names_by_line.items()]


def _group_role(trial: Trial) -> Iterator[str]:
    kinds = [plots.kind for plots in trial.plots]
    if PlotKind.GROUPS not in kinds:
        return
    place = kinds.index(PlotKind.GROUPS)
    groups = trial.plots[place]
    rows = trial.plots[-1].count
    within = [factor for plots in trial.plots[place + 1 :] for factor in plots.factors]
    if rows == groups.count:
        return
    if not within:
        yield f"The replicates are the {groups.count:,} groups of '{trial.group}'; their {rows:,} rows are subsamples."
    elif groups.factors:
        yield (
            f"The {groups.count:,} groups of '{trial.group}' are main plots: {joined(groups.factors)} is judged between"
            f" them, and {joined(within)} within them."
        )
    else:
        yield (
            f"Each '{trial.group}' holds several treatments, so it is taken as a block. If equal names mean different"
            " batches, give each a name of its own."
        )
    if PlotKind.PORTIONS in kinds and kinds[-1] is PlotKind.ROWS:
        yield f"Rows that share their '{trial.group}' and their treatment are subsamples."


def _assumed(found: GroupComparison) -> Iterator[str]:
    trial = found.trial
    if others := [factor for factor in trial.factors if factor not in trial.by]:
        yield f"The analysis also accounts for {joined(others)} (to undo: 'other_factors: []' in the comparison)."
    if trial.constant:
        yield f"Only one level of {joined(trial.constant)} was measured, so it is no factor."
    largest = trial.plots[0]
    if largest.kind is PlotKind.BLOCKS:
        yield f"Each '{trial.block}' has one level of {joined(largest.factors)}, which is judged between the blocks."
    elif trial.block:
        yield f"Differences between the blocks in '{trial.block}' are taken out."
    yield from _group_role(trial)
    if trial.unplaced_rows:
        yield f"{trial.unplaced_rows:,} row(s) lack a level or a block, and are left out."
    if trial.order < len(trial.factors):
        which = "Interactions" if trial.order == 1 else f"Interactions of over {trial.order} factors"
        yield f"{which} are taken to be zero: the trial has too few replicates, or too many levels, to test them."
    if not trial.is_complete:
        yield "Some combinations of levels are missing. Means over them take their interaction to be zero."
    if found.as_measured:
        yield (
            f"The residuals failed their checks, so tests and letters are of the {SCALES[found.scale]}, as in"
            " tables/anova_transformed.csv; means are as measured (to undo: 'transform: none' in the comparison)."
        )


def trial_assumptions(comparisons: list[GroupComparison]) -> list[str]:
    """What was made of the layout, and what was assumed."""
    return gathered(comparisons, _assumed)


def _failed_checks(found: GroupComparison) -> Iterator[str]:
    checks = found.checks
    faults = []
    if checks.normality is not None and checks.normality < FAILS_BELOW:
        faults.append("are not normal")
    if any(p is not None and p < FAILS_BELOW for p in (checks.equal_spread, checks.steady_spread)):
        faults.append("are unevenly spread")
    if faults:
        yield f"The residuals {joined(faults)}, so p values and letters are approximate."


def _has_unsupported_letters(found: GroupComparison) -> bool:
    quiet = [row.factors for row in found.effects if row.p is not None and not found.is_significant(row)]
    return any(
        [column.name for column in means.by] in quiet and len({mean.letters for mean in means.means}) > 1
        for means in found.main_means
    )


def _careful(found: GroupComparison) -> Iterator[str]:
    yield from _failed_checks(found)
    if found.trial.repeats_within_blocks:
        yield (
            "Rows that share their block and treatment count as separate plots. If they are samples of one plot, name"
            " the column of plots, or else that of the blocks, as the group."
        )
    if untestable := [row.source for row in found.effects if not row.df]:
        yield f"The rows cannot separate {joined(untestable, 5)} from other effects."
    if weak := [row.source for row in found.effects if row.df and (row.error_df or 0) < FEW_ERROR_DEGREES]:
        yield f"Under {FEW_ERROR_DEGREES} degrees of freedom judge {joined(weak, 5)}, so only a large effect can show."
    if lone := [f"{means.name} = {m.level}" for means in found.main_means for m in means.means if m.replicates == 1]:
        yield f"A single replicate stands for {joined(lone, 5)}. If that is a typing error, correct the table."
    if _has_unsupported_letters(found):
        yield "Some letters differ although the F test of their factor is not significant. That may be chance."


def trial_cautions(comparisons: list[GroupComparison]) -> list[str]:
    """What weakens the conclusions."""
    return gathered(comparisons, _careful)
