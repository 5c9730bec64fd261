"""Which setting to run, with everything that one should know before running it."""

from collections.abc import Iterator

import numpy as np

from farina.analysis.confirmation import Confirmed, any_near
from farina.analysis.limits import FactorAtLimit, limits_reached
from farina.analysis.optimum import Obstacles, Optimum
from farina.analysis.process import ProcessAnalysis, without_unmeasured_levels
from farina.analysis.rivals import Predictor
from farina.report.experiment_notes import whole_number_notes
from farina.report.numbers import joined, number, setting, with_unit
from farina.report.results import PartResults
from farina.report.verdicts import is_uninformative
from farina.search.evaluation import Evaluation

MOST_NAMED_FACTORS = 20
MOST_NAMED_MISSES = 3
FEW_ROWS_OF_A_LEVEL = 3


def optimum_of(results: PartResults) -> Optimum | None:
    process = results.find(ProcessAnalysis)
    return process.optimum if process else None


def predictor_names(results: PartResults) -> dict[Predictor, str]:
    selected = "selected model" if results.selection.is_blend else "network"
    return {Predictor.SURFACE: "response surface", Predictor.NETWORK: "single network", Predictor.SELECTED: selected}


def _where(optimum: Optimum) -> str:
    chosen = optimum.setting
    parts = []
    for column, value in list(zip(chosen.inputs, chosen.given[0], strict=True))[:MOST_NAMED_FACTORS]:
        parts.append(f"{column.name} = {setting(column.show(value))} {column.unit_beside_name}".strip())
    return ", ".join(parts)


def _expected(optimum: Optimum) -> str:
    parts = []
    for output in optimum.goals.outputs:
        (value,) = optimum.setting.of(output)
        (lower,), (upper,) = optimum.setting.interval(output)
        parts.append(f"{output.name} = {with_unit(value, output)} ({number(lower)} to {number(upper)})")
    return "; ".join(parts)


def _in_the_way(obstacles: Obstacles) -> list[str]:
    reasons = []
    for missed in obstacles.limits:
        side = "below its min" if missed.predicted < missed.limit else "above its max"
        reasons.append(f"'{missed.output.name}' is predicted at {missed.predicted:.4g}, {side} of {missed.limit:g}")
    if obstacles.breaks_constraints:
        reasons.append("the constraints cannot be met within the factors' bounds and steps")
    if obstacles.leaves_data:
        reasons.append("every allowed setting lies outside the measured data ('stay_near_data: false' permits that)")
    return reasons


def _before_running(results: PartResults, optimum: Optimum) -> Iterator[str]:
    for wanted in optimum.missed_targets:
        (nearest,) = optimum.setting.of(wanted.output)
        yield (
            f"The target of {wanted.goal.target:g} for {wanted.output.name} is not reached: the setting below gives"
            f" {with_unit(nearest, wanted.output)}."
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


def _on_limits(results: PartResults, optimum: Optimum) -> Iterator[str]:
    settings = without_unmeasured_levels(results.study, results.experiment)
    reached = limits_reached(optimum.setting.given[0], results.selection.model, results.experiment, settings)
    if reached.factors:
        yield (
            f"This optimum lies on the limit of {joined(list(map(_limit, reached.factors)))}. It is the best within"
            " the limits, and a better setting may lie beyond them."
        )
    if reached.edge_of_data:
        yield "This optimum lies on the edge of the region that was measured, and a better setting may lie beyond it."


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
    if not any_near(np.array([found.setting for found in process.confirmed]), recommended, samples):
        yield "No confirmation run was made at the recommended setting."


def _advice(results: PartResults, optimum: Optimum) -> list[str]:
    if optimum.obstacles:
        reasons = joined(_in_the_way(optimum.obstacles))
        advice = [f"No setting meets the limits. At the nearest miss ({_where(optimum)}), {reasons}."]
    else:
        advice = [
            f"Run {_where(optimum)}.",
            f"Expect {_expected(optimum)}. These {results.study.interval:.0%} intervals are optimistic at a searched"
            " optimum; confirm it by a run.",
            *_on_limits(results, optimum),
        ]
    thin = _thin_evidence(results, optimum)
    return [*_before_running(results, optimum), *advice, *thin, *whole_number_notes(results.experiment)]


def recommendation(results: PartResults) -> list[str]:
    """The setting to run, if the study has goals; and how its confirmation runs came out, if it has any."""
    optimum = optimum_of(results)
    advice = _advice(results, optimum) if optimum else []
    return [*advice, *_confirmations(results), *_still_unconfirmed(results)]
