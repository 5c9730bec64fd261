"""The answers on a report's first screen, in plain words."""

from collections import defaultdict

import numpy as np

from farina.analysis.sensitivity import Sensitivity
from farina.experiment.splitting import Splits
from farina.metrics import ClassMetrics
from farina.records import Floats
from farina.report.advice import optimum_of, recommendation
from farina.report.experiment_notes import bound_notes, few_units_notes, mixture_notes, question, set_aside_notes
from farina.report.numbers import fraction, joined, number, p_statement, percent, with_unit
from farina.report.results import PartResults
from farina.report.verdicts import Verdict, best_regression, is_uninformative, model_name, verdict
from farina.search.evaluation import OutputEvaluation
from farina.search.history import Contender
from farina.tables.samples import Column

_QUALITIES = {0.95: "very well", 0.8: "well", 0.4: "roughly", 0.0: "poorly"}  # by R²
ROWS_FOR_BOUNDS = 2000


def _share_correct(found: OutputEvaluation, metrics: ClassMetrics, asked: str) -> str:
    assert found.chance
    text = f"{found.output.name}: {percent(metrics.accuracy)} of held-out rows are classified correctly, {asked}"
    if is_uninformative(found):
        return f"{text}. That is no better than chance, which is {percent(found.chance.accuracy)}."
    return f"{text} (the commonest class: {percent(found.chance.accuracy)})."


def _accuracy(found: OutputEvaluation, asked: str) -> str:
    output = found.output
    metrics = found.selected
    if isinstance(metrics, ClassMetrics):
        return _share_correct(found, metrics, asked)
    quality = "no better than by its mean"
    if metrics.r2 is not None and not is_uninformative(found):
        quality = next(words for least, words in _QUALITIES.items() if metrics.r2 > least)
    r2 = fraction(metrics.r2) or "undefined"
    return f"{output.name} is predicted {quality}: held-out R² {r2}, RMSE {with_unit(metrics.rmse, output)}, {asked}."


def _with_odd_cells(found: OutputEvaluation) -> str:
    if found.with_odd_cells is None:
        return ""
    error = found.with_odd_cells.models[Contender.SELECTED].metrics.error
    if found.output.levels:
        return f" With the odd cells, {percent(1 - error)} are correct."
    return f" With the odd cells, the RMSE is {with_unit(error, found.output)}."


def accuracies(results: PartResults) -> list[str]:
    asked = question(results.experiment)
    return [_accuracy(found, asked) + _with_odd_cells(found) for found in results.evaluated]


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


def _near_their_bounds(results: PartResults) -> list[Column]:
    """The outputs whose bounds cut an interval at a measured or the recommended setting."""
    model = results.selection.model
    given = results.problem.samples.given[results.get(Splits).final.train[:ROWS_FOR_BOUNDS]]
    if optimum := optimum_of(results):
        given = np.vstack([given, optimum.setting.given])
    predictions = model.predictions(given)
    near = []
    for output in model.outputs:
        lower, upper = predictions.interval(output)
        if not output.levels and ((lower == output.low).any() or (upper == output.high).any()):
            near.append(output)
    return near


def assumptions(results: PartResults) -> list[str]:
    """What was set aside, assumed or bounded, as far as it bears on the results."""
    experiment = results.experiment
    return [
        *set_aside_notes(experiment),
        *few_units_notes(experiment),
        *mixture_notes(experiment),
        *bound_notes(experiment, _near_their_bounds(results)),
    ]


def _headlines(results: PartResults) -> list[str]:
    return [*accuracies(results), *assumptions(results), *recommendation(results)]


def summary_text(whole: PartResults, parts: dict[str, PartResults]) -> str:
    """For the terminal and the index page: a title, then a line per finding."""
    title = f"{whole.title} (simulated data)" if whole.study.is_simulated else whole.title
    if parts:
        lines = [f"{part.problem.name}: {line}" for part in parts.values() for line in _headlines(part)]
    else:
        lines = _headlines(whole)
    return title + "\n" + "".join(f"  {line}\n" for line in lines)
