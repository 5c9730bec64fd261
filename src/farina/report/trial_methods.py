"""The sentences of a methods paragraph about a study's comparisons."""

from collections.abc import Iterator

from farina.analysis.comparisons import GroupComparison, Trial
from farina.analysis.residual_checks import Scale
from farina.analysis.statistics import Description
from farina.analysis.trial_layout import PlotKind
from farina.report.numbers import joined
from farina.report.results import PartResults
from farina.report.trial_findings import SCALES, TESTS, gathered

_CHECKS = {
    "normality": "normality (Shapiro-Wilk)",
    "equal_spread": "equal variances (Brown-Forsythe)",
    "steady_spread": "a variance that follows the mean (Breusch-Pagan)",
}


def _model(trial: Trial) -> str:
    text = f"The analysis of variance had the factor{'s' if len(trial.factors) > 1 else ''} {joined(trial.factors, 20)}"
    if trial.order == len(trial.factors) > 1:
        text += ", with their interaction" if trial.order == 2 else ", with all their interactions"
    elif trial.order > 1:
        text += f", with interactions of up to {trial.order} of them"
    elif len(trial.factors) > 1:
        text += ", without interactions"
    if trial.block:
        text += f", and {trial.block} as a block"
    return f"{text}; sums of squares were of type {trial.squares_type}."


def _strata(trial: Trial) -> Iterator[str]:
    names = {
        PlotKind.BLOCKS: "blocks",
        PlotKind.GROUPS: f"groups of {trial.group}",
        PlotKind.MAIN_PLOTS: "main plots",
        PlotKind.PORTIONS: "subplots",
        PlotKind.ROWS: "subplots",
    }
    treated = [plots for plots in trial.plots if plots.factors]
    if trial.plots[0].kind is PlotKind.GROUPS and not trial.plots[0].factors:
        yield f"The {trial.plots[0].count:,} groups of {trial.group} served as blocks."
    if len(treated) > 1:
        tests = [f"{joined(plots.factors)} against the error among {names[plots.kind]}" for plots in treated]
        yield f"As in a split plot, each effect was tested in its own stratum: {'; '.join(tests)}."
    if treated[-1] is not trial.plots[-1]:
        which = "combinations of group and treatment" if treated[-1].kind is PlotKind.PORTIONS else None
        yield (
            f"Subsamples were averaged, so that the {treated[-1].count:,} {which or names[treated[-1].kind]} were the"
            " replicates."
        )


def _sentences(found: GroupComparison) -> Iterator[str]:
    trial = found.trial
    yield _model(trial)
    yield from _strata(trial)
    if checks := [_CHECKS[name] for name, p in found.checks if p is not None]:
        yield f"Residuals were tested for {joined(checks)}."
    if found.scale is not Scale.MEASURED:
        yield f"Tests were made on the {SCALES[found.scale]}, and untransformed means are shown."
    kind = "Least-squares means" if trial.adjusts_means else "Means"
    within = [means for means in found.means_within if means.has_letters]
    yield f"{kind} were compared by {TESTS[found.test]} at p < {found.alpha:g}."
    if within:
        yield "Where an interaction was significant, means were also compared within each level of the other factors."
    if within and sum(bool(plots.factors) for plots in trial.plots) > 1:
        yield "Comparisons across strata used Satterthwaite's degrees of freedom."


def comparison_sentences(comparisons: list[GroupComparison]) -> list[str]:
    """What was done, for a paper. Empty without comparisons."""
    if not comparisons:
        return []
    columns = list(dict.fromkeys(found.column.name for found in comparisons))
    by = list(dict.fromkeys(factor for found in comparisons for factor in found.trial.by))
    opening = f"{joined(columns, 20)} {'was' if len(columns) == 1 else 'were'} compared by {joined(by, 20)}."
    return [opening, *gathered(comparisons, _sentences)]


def comparison_methods(results: PartResults) -> list[str]:
    """`comparison_sentences`, of a study."""
    return comparison_sentences(results.get(Description).comparisons)
