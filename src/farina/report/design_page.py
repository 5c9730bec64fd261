"""The page that shows what a design will be able to tell, before anything is spent on it."""

from functools import partial

import numpy as np

from farina.planning.coding import varied
from farina.planning.designs import Plan
from farina.planning.evaluation import SIGNIFICANCE, Budget, Evaluation, evaluate
from farina.planning.sufficiency import ENOUGH_POWER, Sufficiency
from farina.report.document import Blocks, Document, Figure, Points, Section, Text, TextTable
from farina.report.figures.design import MOST_SHOWN_FACTORS, precision_figure, runs_figure
from farina.report.figures.pictures import take_pictures
from farina.report.numbers import joined, number, setting
from farina.report.pages import render
from farina.report.power_notes import power_verdict
from farina.report.report_page import terms_of

_MOST_ALIAS_SETS = 40


def _chance(power: float | None) -> str:
    if power is None:
        return "–"
    return ">99%" if power > 0.99 else f"{int(100 * power)}%"  # never rounded up to what is enough


def _heading(budget: Budget, evaluation: Evaluation) -> str:
    return f"{budget.runs} runs" + (" (this plan)" if budget is evaluation.planned else "")


def _summary(plan: Plan, found: Sufficiency) -> Blocks:
    size = f"{plan.title}, with {len(plan.settings)} runs"
    if plan.blocks.max() > 1:
        size += f" in {plan.blocks.max()} blocks"
    if len(plan.existing):
        size += f". All figures count the {len(plan.existing)} existing runs too"
    yield Points([f"{size}.", plan.reason, *plan.notes, power_verdict(plan, found)])


def _separation(evaluation: Evaluation) -> Blocks:
    confounding = evaluation.confounding
    terms = evaluation.planned.terms
    alone = [term for term in terms if not term.has_aliases]
    points = []
    if clear := [term.name for term in alone if not term.is_biased]:
        points.append(f"Measured separately: {joined(clear, limit=30)}.")
    if confounding.left_out:
        points.append(f"Not determined by these runs: {joined(confounding.left_out, limit=12)}.")
    if biased := [term.name for term in alone if term.is_biased]:
        points.append(f"Measured, but shifted by any undetermined term that is active: {joined(biased, limit=30)}.")
    if confounding.unplaced_curvature:
        points.append("The runs show whether the response curves, but not in which factor.")
    if straight := evaluation.at_two_levels:
        points.append(f"Set at two levels only, so any curve is missed: {joined(straight, limit=30)}.")
    if evaluation.pure_error_df and evaluation.planned.residual_df > evaluation.pure_error_df:
        points.append("Repeated runs measure the noise, and allow a test of whether the model fits.")
    elif not evaluation.pure_error_df:
        points.append("No run is repeated under the same conditions, so noise cannot be told from a poor fit.")
    yield Text("A × B is an interaction: the effect of A depends on B. A² is curvature in A.")
    yield Points(points)
    if sets := confounding.together:
        caption = "The terms in one line cannot be told apart, and are reported together."
        if len(sets) > _MOST_ALIAS_SETS:
            caption += f" The first {_MOST_ALIAS_SETS} of {len(sets)} lines."
        rows = [[first, ", ".join(others)] for first, *others in sets[:_MOST_ALIAS_SETS]]
        yield TextTable(caption, ["Term", "Looks the same as"], rows, [False, False])


def _power(plan: Plan, evaluation: Evaluation, effect: float, noise: float) -> Blocks:
    yield Text(
        f"Power is the chance that a term comes out significant (p < {SIGNIFICANCE}) if it changes the response by"
        f" {setting(effect)} over the factors' ranges, while repeated runs have a standard deviation of"
        f" {setting(noise)}. Only the ratio of the two counts. {ENOUGH_POWER:.0%} is usually thought enough."
    )
    if plan.space.factors.limits:
        yield Text(
            "Factors in a mixture or a constraint move together, so single terms have little power even in a good"
            " design. To find the best setting, precision matters more."
        )
    budgets = evaluation.budgets
    by_term = zip(*(budget.terms for budget in budgets), strict=True)
    rows = [[terms[0].name, *(_chance(term.power) for term in terms)] for terms in by_term]
    header = ["Term", *(_heading(budget, evaluation) for budget in budgets)]
    yield TextTable("The power of each term's test.", header, rows, [False] + [True] * len(budgets))


def _precision(evaluation: Evaluation, noise: float) -> Blocks:
    yield Figure(
        "precision",
        f"How precisely the mean response is predicted, with noise of {setting(noise)}. In the share of the region on"
        " the horizontal axis, the standard error is at most the curve's height. Lower and flatter is better.",
        partial(precision_figure, evaluation, noise),
    )
    rows = [
        [
            _heading(budget, evaluation),
            budget.title,
            number(float(budget.variances.mean())),
            number(noise * float(np.sqrt(budget.variances.mean()))),
            str(budget.residual_df),
        ]
        for budget in evaluation.budgets
    ]
    header = ["Budget", "Design", "Mean prediction variance", "Typical standard error", "Residual df"]
    caption = "Each budget fits the terms above. The variance is relative to that of one measurement."
    yield TextTable(caption, header, rows, [False, False, True, True, True])
    if not evaluation.smaller:
        yield Text("No smaller design was found that fits and tests the same terms.")


def _runs(plan: Plan) -> Blocks:
    count = len(varied(plan.space))
    if count > 1:
        which = f"the first {MOST_SHOWN_FACTORS} factors" if count > MOST_SHOWN_FACTORS else "factors"
        caption = f"The runs, for each pair of {which}. A larger dot holds more runs."
        yield Figure(
            "runs", caption + (" Existing runs are gray." if len(plan.existing) else ""), partial(runs_figure, plan)
        )
    columns = plan.space.columns
    has_blocks = bool(plan.blocks.max() > 1)
    header = ["Run", *(["Block"] if has_blocks else []), *(column.label for column in columns)]
    rows = []
    for run, (block, values) in enumerate(zip(plan.blocks, plan.settings, strict=True), 1):
        shown = [column.text(value) for column, value in zip(columns, values, strict=True)]
        rows.append([str(run), *([str(block)] if has_blocks else []), *shown])
    numeric = [True] * (1 + has_blocks) + [not column.levels for column in columns]
    yield TextTable(
        "Do the runs in this random order, so that drift is not taken for an effect.", header, rows, numeric
    )


def design_page(plan: Plan, found: Sufficiency, *, name: str) -> str:
    """One HTML file that needs no network. All its figures are for the effect and the noise of `found`."""
    effect = found.effect
    noise = found.noise
    evaluation = evaluate(plan, effect=effect, noise=noise)
    sections = [
        Section("Summary", list(_summary(plan, found))),
        Section("What it can separate", list(_separation(evaluation))),
        Section("Power", list(_power(plan, evaluation, effect, noise))),
        Section("Precision", list(_precision(evaluation, noise))),
        Section("Runs", list(_runs(plan))),
    ]
    document = Document(f"{name}: planned runs", description=None, simulated=False, sections=sections)
    figures = [block for block in document.blocks() if isinstance(block, Figure)]
    pictures = dict(zip(figures, take_pictures([figure.draw for figure in figures], threads=1), strict=True))
    return render(
        "report.html.j2",
        title=document.title,
        document=document,
        labels=document.labels(),
        pictures=pictures,
        terms=terms_of(document),
    )
