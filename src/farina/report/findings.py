"""The answers on a report's first screen, in plain words."""

from collections import defaultdict

import numpy as np

from farina.analysis.optimum import Obstacles, Optimum
from farina.analysis.process import ProcessAnalysis
from farina.analysis.sensitivity import Sensitivity
from farina.metrics import ClassMetrics
from farina.records import Floats
from farina.report.numbers import fraction, joined, number, p_statement, percent, setting, with_unit
from farina.report.results import PartResults
from farina.report.verdicts import Verdict, best_regression, is_uninformative, model_name, verdict
from farina.search.baselines import MEAN
from farina.search.evaluation import Evaluation, OutputEvaluation
from farina.search.history import Contender
from farina.tables.samples import Column

_QUALITIES = {0.95: "very well", 0.8: "well", 0.4: "roughly", 0.0: "poorly"}  # by R²
MOST_NAMED_FACTORS = 20


def accuracy(found: OutputEvaluation) -> str:
    output = found.output
    metrics = found.selected
    if isinstance(metrics, ClassMetrics):
        return (
            f"{output.name}: {percent(metrics.accuracy)} of held-out rows are classified correctly (the commonest"
            f" class: {percent(1 - found.error(MEAN))})."
        )
    quality = "no better than by its mean"
    if metrics.r2 is not None and not is_uninformative(found):
        quality = next(words for least, words in _QUALITIES.items() if metrics.r2 > least)
    r2 = fraction(metrics.r2) or "undefined"
    return f"{output.name} is predicted {quality}: held-out R² {r2}, RMSE {with_unit(metrics.rmse, output)}."


def _outcome(found: OutputEvaluation, rival: str) -> str:
    lead = found.error(rival) - found.error(Contender.NETWORK)
    if lead == 0:
        return "equals"
    return "beats" if lead > 0 else "loses to"


def _certainty(found: OutputEvaluation, rival: str) -> str:
    return "within the noise" if verdict(found, Contender.NETWORK, rival) is Verdict.TIE else "by more than the noise"


def _contest(found: OutputEvaluation) -> str:
    rival = best_regression(found)
    errors = [found.error(Contender.NETWORK), found.error(rival)]
    if found.output.levels:
        detail = "error rate " + " against ".join(map(percent, errors))
    else:
        detail = "RMSE " + " against ".join(map(number, errors))
    p = found.p(Contender.NETWORK, rival)
    if p is not None:
        detail += f", {p_statement(p)}"
    return (
        f"{found.output.name}: the single network {_outcome(found, rival)} {model_name(rival, found.output)},"
        f" {_certainty(found, rival)} ({detail})."
    )


def contests(results: PartResults) -> list[str]:
    if len(results.evaluated) <= 2:
        return list(map(_contest, results.evaluated))
    outputs_by_phrase = defaultdict(list)
    for found in results.evaluated:
        rival = best_regression(found)
        phrase = f"{_outcome(found, rival)} the best regression, {_certainty(found, rival)},"
        outputs_by_phrase[phrase].append(found.output.name)
    return [f"The single network {phrase} for {joined(names)}." for phrase, names in sorted(outputs_by_phrase.items())]


def _leaders(inputs: list[Column], importance: Floats, least_share: float) -> str:
    """Up to three inputs, each with more than `least_share` of the first one's importance."""
    top = np.argsort(-importance, kind="stable")[:3]
    names = [inputs[k].name for k in top if importance[k] > least_share * importance.max()]
    if len(names) > 1:
        return f"{names[0]}, then {joined(names[1:])}"
    return joined(names) or "none"


def leading_inputs(results: PartResults) -> list[str]:
    ranked = results.get(Sensitivity)
    informative = [k for k, found in enumerate(results.evaluated) if not is_uninformative(found)]
    if len(ranked.inputs) < 2 or not informative:
        return []
    if len(informative) > 5:
        return [f"Over all outputs: {_leaders(ranked.inputs, ranked.about_mean.shares, 0.2)}."]
    outputs_by_leaders = defaultdict(list)
    for k in informative:
        if ranked.sobol and not ranked.correlated:
            leaders = _leaders(ranked.inputs, ranked.sobol.total.value[k], 0.05)
        else:
            leaders = _leaders(ranked.inputs, ranked.about_mean.swing[k], 0.2)
        outputs_by_leaders[leaders].append(ranked.outputs[k].name)
    return [f"For {joined(names)}: {leaders}." for leaders, names in outputs_by_leaders.items()]


def optimum_of(results: PartResults) -> Optimum | None:
    process = results.find(ProcessAnalysis)
    return process.optimum if process else None


def _where(optimum: Optimum) -> str:
    chosen = optimum.setting
    parts = []
    for column, value in list(zip(chosen.inputs, chosen.given[0], strict=True))[:MOST_NAMED_FACTORS]:
        unit = "" if column.name.endswith(")") else column.unit
        parts.append(f"{column.name} = {setting(column.show(value))} {unit}".strip())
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


def recommendation(results: PartResults) -> list[str]:
    optimum = optimum_of(results)
    if optimum is None:
        return []
    lines = []
    evaluation = results.get(Evaluation)
    if weak := [output.name for output in optimum.goals.outputs if is_uninformative(evaluation.of(output))]:
        lines.append(f"Do not rely on this setting for {joined(weak)}: there the model is no better than the mean.")
    if optimum.obstacles:
        reasons = joined(_in_the_way(optimum.obstacles))
        return [*lines, f"No setting meets the limits. At the nearest miss ({_where(optimum)}), {reasons}."]
    return [
        *lines,
        f"Run {_where(optimum)}.",
        f"Expect {_expected(optimum)}. These {results.study.interval:.0%} intervals are optimistic at a searched"
        " optimum; confirm it by a run.",
    ]


def _headlines(results: PartResults) -> list[str]:
    return [*map(accuracy, results.evaluated), *recommendation(results)]


def summary_text(whole: PartResults, parts: dict[str, PartResults]) -> str:
    """For the terminal and the index page: a title, then a line per finding."""
    title = f"{whole.title} (simulated data)" if whole.study.is_simulated else whole.title
    if parts:
        lines = [f"{part.problem.name}: {line}" for part in parts.values() for line in _headlines(part)]
    else:
        lines = _headlines(whole)
    return title + "\n" + "".join(f"  {line}\n" for line in lines)
