"""Which setting to run, with everything that one should know before running it."""

from collections.abc import Iterator

import numpy as np

from farina.analysis.confirmation import Confirmed, any_near
from farina.analysis.limits import FactorAtLimit, limits_reached
from farina.analysis.optimum import CloseLimit, Obstacles, Optimum
from farina.analysis.process import ProcessAnalysis, without_unmeasured_levels
from farina.analysis.rivals import Predictor
from farina.models.predictions import Predictions
from farina.report.experiment_notes import whole_number_notes
from farina.report.numbers import joined, number, setting, with_unit
from farina.report.results import PartResults
from farina.report.verdicts import is_uninformative
from farina.search.evaluation import Evaluation

MOST_NAMED_FACTORS = 20
MOST_NAMED_MISSES = 3
FEW_ROWS_OF_A_LEVEL = 3
AT_THE_LIMIT = 0.1  # of the way to the end of an interval


def optimum_of(results: PartResults) -> Optimum | None:
    process = results.find(ProcessAnalysis)
    return process.optimum if process else None


def predictor_names(results: PartResults) -> dict[Predictor, str]:
    selected = "selected model" if results.selection.is_blend else "network"
    return {Predictor.SURFACE: "response surface", Predictor.NETWORK: "single network", Predictor.SELECTED: selected}


def _where(optimum: Optimum, chosen: Predictions) -> str:
    parts = []
    for column, value in list(zip(chosen.inputs, chosen.given[0], strict=True))[:MOST_NAMED_FACTORS]:
        parts.append(f"{column.name} = {setting(column.show(value))} {column.unit_beside_name}".strip())
    (values,) = optimum.goals.predicted(chosen)
    formulas = [f"{own.column.name} = {with_unit(values[own.place], own.column)}" for own in optimum.goals.on_formulas]
    return ", ".join(parts) + (f", which makes {joined(formulas)}" if formulas else "")


def _expected(optimum: Optimum, chosen: Predictions) -> str:
    parts = []
    for output in optimum.goals.outputs:
        (value,) = chosen.of(output)
        (lower,), (upper,) = chosen.interval(output)
        parts.append(f"{output.name} = {with_unit(value, output)} ({number(lower)} to {number(upper)})")
    return "; ".join(parts)


def _in_the_way(obstacles: Obstacles) -> list[str]:
    reasons = []
    for missed in obstacles.limits:
        side = "below its min" if missed.predicted < missed.limit else "above its max"
        verb = "is" if missed.is_input else "is predicted at"
        reasons.append(f"'{missed.column.name}' {verb} {missed.predicted:.4g}, {side} of {missed.limit:g}")
    if obstacles.breaks_constraints:
        reasons.append("the constraints cannot be met within the factors' bounds and steps")
    if obstacles.leaves_data:
        reasons.append("every allowed setting lies outside the measured data ('stay_near_data: false' permits that)")
    return reasons


def _before_running(results: PartResults, optimum: Optimum) -> Iterator[str]:
    for wanted in optimum.missed_targets:
        yield (
            f"The target of {wanted.goal.target:g} for {wanted.column.name} is not reached: the setting below gives"
            f" {with_unit(optimum.value_of(wanted), wanted.column)}."
        )
    evaluation = results.get(Evaluation)
    if weak := [output.name for output in optimum.goals.outputs if is_uninformative(evaluation.of(output))]:
        yield f"Do not rely on this setting for {joined(weak)}: there the model is no better than the mean."


def _thin_evidence(results: PartResults, optimum: Optimum) -> Iterator[str]:
    chosen = optimum.setting
    if chosen.extrapolated[0]:
        yield "This setting is extrapolated: nothing was measured near it, and its intervals do not hold."
    measured = results.experiment.sound_samples.given
    for k, column in enumerate(chosen.inputs):
        rows = np.count_nonzero(measured[:, k] == chosen.given[0, k])
        if column.levels and rows <= FEW_ROWS_OF_A_LEVEL:
            verb = "row has" if rows == 1 else "rows have"
            level = column.text(chosen.given[0, k])
            yield f"Only {rows} {verb} {column.name} = {level}, so the interval is wider there."
    confounding = results.experiment.confounding
    if confounding and confounding.unplaced_curvature:
        yield (
            f"The design cannot say which of {joined(confounding.unplaced_curvature)} curves, so any curvature may put"
            " the true optimum elsewhere. Runs that move one factor at a time from the center would tell."
        )


def _limit(found: FactorAtLimit) -> str:
    side = "highest" if found.is_upper else "lowest"
    kind = "tested" if found.is_end_of_data else "allowed"
    return f"{found.factor.name} ({setting(found.limit)}, the {side} {kind})"


def _places_at_limits(optimum: Optimum, factors: list[FactorAtLimit]) -> str:
    """A factor counts as at its limit when it is close, so 'on' is kept for a value that is printed as the limit."""
    chosen = optimum.setting
    values = {column.name: float(value) for column, value in zip(chosen.inputs, chosen.given[0], strict=True)}
    on = [found for found in factors if setting(values[found.factor.name]) == setting(found.limit)]
    near = [found for found in factors if found not in on]
    places = []
    for word, own in (("on", on), ("near", near)):
        if own:
            places.append(f"{word} the limit of {joined(list(map(_limit, own)))}")
    return ", and ".join(places)


def _on_limits(results: PartResults, optimum: Optimum) -> Iterator[str]:
    if optimum.hits_every_target:
        return
    settings = without_unmeasured_levels(results.study, results.experiment)
    reached = limits_reached(optimum, results.selection.model, results.experiment, settings)
    if reached.factors:
        yield (
            f"This optimum lies {_places_at_limits(optimum, reached.factors)}. It is the best within"
            " the limits, and a better setting may lie beyond them."
        )
    if reached.edge_of_data:
        yield "This optimum lies on the edge of the region that was measured, and a better setting may lie beyond it."


def _close_call(found: CloseLimit, beyond_an_end: str) -> str:
    name = found.output.name
    limit = f"{found.limit:g} {found.output.unit_beside_name}".strip()
    if found.leeway < AT_THE_LIMIT:
        return f"{name} only just meets its limit of {limit}, so expect about half of new batches to miss it."
    return (
        f"The interval of {name} reaches past its limit of {limit}, so expect between {beyond_an_end} and half of new"
        " batches to miss it."
    )


def _margin(results: PartResults, optimum: Optimum) -> Iterator[str]:
    """A limit holds for the prediction, about which new results scatter."""
    if not optimum.close_limits:
        return
    level = f"{results.study.interval:.0%}"
    beyond_an_end = f"{50 * (1 - results.study.interval):.2g}%"
    yield " ".join(_close_call(found, beyond_an_end) for found in optimum.close_limits)
    if offer := optimum.with_margin:
        yield (
            f"For a margin, run {_where(optimum, offer.setting)}, and expect {_expected(optimum, offer.setting)}."
            f" It is the best setting whose {level} intervals meet the limits, so about {beyond_an_end} of new batches"
            " or fewer should miss each."
        )
        if offer.setting.extrapolated[0]:
            yield "The setting with a margin is extrapolated, so its intervals do not hold."
    else:
        yield f"No setting that may be recommended keeps the whole {level} intervals within the limits."


def _miss(results: PartResults, found: Confirmed) -> str:
    measured = with_unit(found.measured, results.column(found.output))
    side = "below" if found.measured < found.lower else "above"
    where = ", at an extrapolated setting" if found.extrapolated else ""
    interval = f"{number(found.lower)} to {number(found.upper)}"
    return f"{found.output} in run {found.run} ({measured}, {side} {interval}{where})"


def _confirmations(results: PartResults) -> Iterator[str]:
    process = results.find(ProcessAnalysis)
    if process is None or not process.confirmed:
        return
    level = f"{results.study.interval:.0%}"
    count = len(process.confirmed)
    misses = [_miss(results, found) for found in process.confirmed if not found.inside]
    if count == 1:
        outcome = "lies outside" if misses else "lies inside"
        opening = f"The confirmation result {outcome} its {level} interval"
    elif not misses:
        opening = f"All {count:,} confirmation results lie inside their {level} intervals"
    else:
        outcome = f"lies outside its {level} interval" if len(misses) == 1 else f"lie outside their {level} intervals"
        opening = f"{len(misses):,} of {count:,} confirmation results {outcome}"
    if not misses:
        yield f"{opening}."
        return
    by_chance = f"{1 - results.study.interval:.0%}"
    yield f"{opening}: {joined(misses, MOST_NAMED_MISSES)}. Chance alone puts about {by_chance} outside."


def _still_unconfirmed(results: PartResults) -> Iterator[str]:
    process = results.find(ProcessAnalysis)
    if process is None or not process.confirmed or process.optimum is None or process.optimum.obstacles:
        return
    (recommended,) = process.optimum.setting.given
    samples = results.experiment.sound_samples
    made = np.array([found.setting for found in process.confirmed])
    if any_near(made, recommended, samples):
        return
    safer = process.optimum.with_margin
    if safer and any_near(made, safer.setting.given[0], samples):
        yield "A confirmation run was made at the setting with a margin, and none at the recommended one."
    else:
        yield "No confirmation run was made at the recommended setting."


def _advice(results: PartResults, optimum: Optimum) -> list[str]:
    if optimum.obstacles:
        reasons = joined(_in_the_way(optimum.obstacles))
        advice = [f"No setting meets the limits. At the nearest miss ({_where(optimum, optimum.setting)}), {reasons}."]
    else:
        advice = [
            f"Run {_where(optimum, optimum.setting)}.",
            f"Expect {_expected(optimum, optimum.setting)}. These {results.study.interval:.0%} intervals are optimistic"
            " at a searched optimum; confirm it by a run.",
            *_margin(results, optimum),
            *_on_limits(results, optimum),
        ]
    thin = _thin_evidence(results, optimum)
    return [*_before_running(results, optimum), *advice, *thin, *whole_number_notes(results.experiment)]


def recommendation(results: PartResults) -> list[str]:
    """The setting to run, if the study has goals; and how its confirmation runs came out, if it has any."""
    optimum = optimum_of(results)
    advice = _advice(results, optimum) if optimum else []
    return [*advice, *_confirmations(results), *_still_unconfirmed(results)]
