"""The answers on a report's first screen, in plain words."""

from collections import defaultdict

import numpy as np

from farina.analysis.ranking import Ranking
from farina.analysis.sensitivity import Sensitivity
from farina.analysis.spectrum import Spectrum
from farina.experiment.splitting import Splits
from farina.metrics import ClassMetrics
from farina.report.advice import optimum_of, recommendation
from farina.report.estimates import r2_range, r2_text, rmse_range, rmse_text
from farina.report.experiment_notes import (
    bound_notes,
    few_units_notes,
    first_look_notes,
    mixture_notes,
    question,
    set_aside_notes,
)
from farina.report.numbers import joined, p_statement, percent, with_unit
from farina.report.results import PartResults
from farina.report.surface_notes import surface_cautions
from farina.report.verdicts import Verdict, against_regression, is_uninformative, model_name
from farina.search.baselines import MEAN
from farina.search.evaluation import OutputEvaluation
from farina.search.history import Contender
from farina.search.uncertainty import LEVEL, Range
from farina.tables.samples import Column

_QUALITIES = {0.95: "very well", 0.8: "well", 0.4: "roughly", 0.0: "poorly"}  # by R²
SURELY_WELL = 0.85  # the least that the interval of R² must hold for "very well"
LEAST_GRADED_ROWS = 6
MOST_DETAILED_OUTPUTS = 3
MOST_NAMED_INPUTS = 3
ROWS_FOR_BOUNDS = 2000


def _share_correct(found: OutputEvaluation, metrics: ClassMetrics, asked: str) -> str:
    assert found.chance
    text = f"{found.output.name}: {percent(metrics.accuracy)} of {metrics.n:,} held-out rows are classified correctly"
    if is_uninformative(found):
        text += f", {asked}. That is no better than chance, which is {percent(found.chance.accuracy)}."
    else:
        text += f", {asked} (the commonest class: {percent(found.chance.accuracy)})."
    if untested := found.output.width - len(found.recalls):
        text += f" {untested} of its {found.output.width} classes {'was' if untested == 1 else 'were'} never tested."
    return text


def _quality(found: OutputEvaluation, r2: float | None, interval: Range | None) -> str:
    if r2 is None or is_uninformative(found):
        return "is predicted no better than by its mean"
    if found.selected.n < LEAST_GRADED_ROWS:
        return f"is tested on only {found.selected.n} rows, too few to say how well it is predicted"
    if interval and interval.lower < SURELY_WELL:
        r2 = min(r2, max(_QUALITIES))
    return "is predicted " + next(words for least, words in _QUALITIES.items() if r2 > least)


def _accuracy(found: OutputEvaluation, asked: str) -> str:
    output = found.output
    metrics = found.selected
    if isinstance(metrics, ClassMetrics):
        return _share_correct(found, metrics, asked)
    spread = found.models[Contender.SELECTED].uncertainty
    r2_interval = spread.r2 if spread else None
    r2 = r2_text(metrics.r2, r2_interval) or "undefined"
    rmse = f"{_error_text(found, Contender.SELECTED)} {output.unit_beside_name}".strip()
    text = f"{output.name} {_quality(found, metrics.r2, r2_interval)}: held-out R² {r2}, RMSE {rmse}, {asked}"
    if spread is None:
        return f"{text}."
    intervals = [f"R² {r2_range(spread.r2)}"] if spread.r2 else []
    intervals.append(f"RMSE {rmse_range(spread.rmse)}")
    return f"{text} ({LEVEL:.0%} intervals: {', '.join(intervals)})."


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


_CONTESTS = {
    Verdict.BETTER: "the single network predicts better than every regression",
    Verdict.TIE: "neither the single network nor regression is clearly better",
    Verdict.WORSE: "regression predicts better than the single network",
}


def _error_text(found: OutputEvaluation, model: str) -> str:
    if found.output.levels:
        return percent(found.error(model))
    spread = found.models[model].uncertainty
    return rmse_text(found.error(model), spread.rmse if spread else None)


def _contest(found: OutputEvaluation) -> str:
    contest = against_regression(found, Contender.NETWORK)
    measure = "error rate" if found.output.levels else "RMSE"
    detail = (
        f"{measure} {_error_text(found, Contender.NETWORK)} for the network and {_error_text(found, contest.rival)} for"
        f" {'the ' if contest.rival == MEAN else ''}{model_name(contest.rival, found.output)}"
    )
    p = found.p(Contender.NETWORK, contest.rival)
    if p is not None:
        detail += f", {p_statement(p)}"
    return f"{found.output.name}: {_CONTESTS[contest.verdict]} ({detail})."


def contests(results: PartResults) -> list[str]:
    if len(results.evaluated) <= MOST_DETAILED_OUTPUTS:
        return list(map(_contest, results.evaluated))
    outputs_by_verdict = defaultdict(list)
    for found in results.evaluated:
        outputs_by_verdict[against_regression(found, Contender.NETWORK).verdict].append(found.output.name)
    return [f"For {joined(names)}, {_CONTESTS[outcome]}." for outcome, names in outputs_by_verdict.items()]


def _leaders(inputs: list[Column], ranking: Ranking) -> str:
    """Tier by tier, until three inputs are named. Tied ones keep the table's order."""
    parts = []
    named = 0
    for tier in ranking.tiers:
        if named < MOST_NAMED_INPUTS:
            names = joined([inputs[k].name for k in sorted(tier)])
            parts.append(f"{names} about equally" if len(tier) > 1 else names)
            named += len(tier)
    return ", then ".join(parts) or "none"


def _regions(spectrum: Spectrum, output: int) -> str:
    channels = spectrum.channels
    stretches = []
    for region in spectrum.regions(output):
        ends = dict.fromkeys(f"{channels.positions[k]:g}" for k in (region.first, region.last))
        stretches.append("–".join(ends))
    if not stretches:
        return "no region of the spectrum"
    where = f"{joined(stretches)} {channels.unit}" if channels.unit else f"channels {joined(stretches)}"
    return f"the spectrum at {where}"


def _what_matters(ranked: Sensitivity, output: int) -> str:
    leaders = _leaders(ranked.inputs, ranked.ranking_for(output))
    if ranked.spectrum is None:
        return leaders
    regions = _regions(ranked.spectrum, output)
    return f"{regions}; of the other inputs, {leaders}" if ranked.separate_inputs else regions


def leading_inputs(results: PartResults) -> list[str]:
    ranked = results.get(Sensitivity)
    informative = [k for k, found in enumerate(results.evaluated) if not is_uninformative(found)]
    if len(ranked.inputs) < 2 or not informative:
        return []
    if len(informative) > 5 and not ranked.spectrum:
        return [f"Over all outputs: {_leaders(ranked.inputs, ranked.overall_ranking)}."]
    outputs_by_leaders = defaultdict(list)
    for k in informative:
        outputs_by_leaders[_what_matters(ranked, k)].append(ranked.outputs[k].name)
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
        *first_look_notes(experiment),
        *set_aside_notes(experiment),
        *few_units_notes(experiment),
        *mixture_notes(experiment),
        *bound_notes(experiment, _near_their_bounds(results)),
    ]


def _headlines(results: PartResults) -> list[str]:
    return [*accuracies(results), *assumptions(results), *recommendation(results), *surface_cautions(results)]


def summary_text(whole: PartResults, parts: dict[str, PartResults]) -> str:
    """For the terminal and the index page: a title, then a line per finding."""
    title = f"{whole.title} (simulated data)" if whole.study.is_simulated else whole.title
    if parts:
        lines = [f"{part.problem.name}: {line}" for part in parts.values() for line in _headlines(part)]
    else:
        lines = _headlines(whole)
    return title + "\n" + "".join(f"  {line}\n" for line in lines)
