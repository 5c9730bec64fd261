"""The profiler: the selected model, running in the page."""

import numpy as np

from farina.analysis.about_mean import typical_row
from farina.analysis.goals import ColumnGoal
from farina.analysis.optimum import Offer, Optimum, Reason
from farina.analysis.process import ProcessAnalysis
from farina.experiment.mixtures import TOLERANCE
from farina.experiment.spectra import is_spectrum
from farina.experiment.splitting import Splits
from farina.experiment.structure import Experiment
from farina.exports import ProfilerScript
from farina.models.model import Model
from farina.records import Floats
from farina.report.document import Blocks, Text
from farina.report.profiler_block import (
    Level,
    NamedSetting,
    Profile,
    ProfiledGoal,
    ProfiledInput,
    ProfiledMixture,
    ProfiledOutput,
    Profiler,
    Span,
)
from farina.report.results import PartResults
from farina.report.verdicts import is_uninformative
from farina.tables.names import split_off_unit
from farina.tables.samples import Column

MAX_SCRIPT = 4_000_000  # characters
MOST_SLIDERS = 60
STEPS_FOR_A_REDRAW = 3_000_000  # the traces of a large model get fewer points, so that they still follow a slider
FEWEST_TRACE_POINTS = 9
MOST_TRACE_POINTS = 25
START_DIGITS = 2  # of an input's range
_OFFERED = {
    Reason.RECOMMENDED: "Recommendation",
    Reason.WITH_MARGIN: "With a margin",
    Reason.NEAREST_MISS: "Nearest to the limits",
    Reason.BEST_MEASURED: "Best measured run",
}
_ON_THE_FRONT = (Reason.RECOMMENDED, Reason.KNEE, Reason.BEST_FOR_ONE)


def profiler(results: PartResults) -> Blocks:
    script = results.get(ProfilerScript)
    if len(script.source) > MAX_SCRIPT:
        yield Text("This model is too large to run in a page. Use farina predict, or export/model.py.")
        return
    process = results.find(ProcessAnalysis)
    yield profiler_of(
        results.selection.model,
        script,
        results.experiment,
        trained=results.experiment.sound_samples.given[results.get(Splits).final.train],
        optimum=process.optimum if process else None,
        uninformative=[found.output.name for found in results.evaluated if is_uninformative(found)],
    )


def profiler_of(
    model: Model,
    script: ProfilerScript,
    experiment: Experiment,
    *,
    trained: Floats,
    optimum: Optimum | None,
    uninformative: list[str],
) -> Profiler:
    """`trained` holds the model's training settings, and `uninformative` the outputs that it cannot predict."""
    samples = experiment.sound_samples
    inputs = [_input(model, experiment, place) for place in range(len(model.encoding.given))]
    has_sliders = len(inputs) <= MOST_SLIDERS and not is_spectrum(samples.x, samples.encoding.numeric)
    affordable_points = STEPS_FOR_A_REDRAW // max(script.steps * len(inputs), 1)
    mixture = experiment.mixture
    front = _front(optimum) if optimum else []
    profile = Profile(
        inputs=inputs,
        outputs=[
            _output(model, script, place, samples.measured[:, place], uninformative)
            for place in range(len(model.outputs))
        ],
        headings=script.headings,
        flag_place=script.flag_place,
        level=model.level,
        is_simulated=model.simulated,
        has_sliders=has_sliders,
        trace_points=min(max(affordable_points, FEWEST_TRACE_POINTS), MOST_TRACE_POINTS),
        start=_start(model, experiment, inputs, trained).tolist(),
        mixture=ProfiledMixture(mixture.places, mixture.total, TOLERANCE) if mixture else None,
        goals=_goals(optimum) if optimum else [],
        offers=[_named(offer) for offer in optimum.offers if offer.reason in _OFFERED] if optimum else [],
        front=front,
        inputs_with_goals=optimum.goals.inputs_at(np.array(front)).tolist() if optimum and front else [],
    )
    return Profiler(profile, script.source)


def _span(values: Floats) -> Span:
    known = values[~np.isnan(values)]
    return Span(float(known.min()), float(known.max())) if len(known) else Span(0.0, 0.0)


def _title_and_unit(column: Column) -> tuple[str, str]:
    title, unit = split_off_unit(column.name)
    return title, unit or column.unit


def _input(model: Model, experiment: Experiment, place: int) -> ProfiledInput:
    column = model.encoding.given[place]
    title, unit = _title_and_unit(column)
    codes = model.known_levels[place] or range(len(column.levels or []))
    measured = _span(experiment.sound_samples.given[:, place])
    domain = model.domain
    mixture = experiment.mixture
    total = mixture.total if mixture and place in mixture.places else None
    return ProfiledInput(
        name=column.name,
        title=title,
        unit=unit,
        levels=[Level(column.text(code), code) for code in codes],
        measured=measured,
        trained=Span(float(domain.low[place]), float(domain.high[place])) if domain else measured,
        least=0.0 if total and column.low is None else column.low,
        most=total if column.high is None else column.high,
        is_whole=column.name in experiment.whole_numbers and not total,
        is_imputed=bool(domain and domain.imputed[place]),
    )


def _output(
    model: Model, script: ProfilerScript, place: int, measured: Floats, uninformative: list[str]
) -> ProfiledOutput:
    column = model.outputs[place]
    title, unit = _title_and_unit(column)
    return ProfiledOutput(
        name=column.name,
        title=title,
        unit=unit,
        classes=column.levels or [],
        measured=_span(measured),
        place=script.output_places[place],
        has_interval=model.margins[place] is not None,
        is_uninformative=column.name in uninformative,
    )


def _start(model: Model, experiment: Experiment, inputs: list[ProfiledInput], trained: Floats) -> Floats:
    """The typical setting, in round numbers. Where the model has no data there, the nearest one that was measured."""
    typical = np.nan_to_num(typical_row(model.encoding.given, trained))
    start = np.array([list(map(_rounded, typical, inputs))])
    if experiment.mixture:
        start = experiment.mixture.rebalanced(start)
    complete = trained[~np.isnan(trained).any(axis=1)]
    if len(complete) and model.predictions(start).extrapolated[0]:
        widths = np.array([source.measured.high - source.measured.low or 1.0 for source in inputs])
        start = complete[[np.square((complete - typical) / widths).sum(axis=1).argmin()]]
    setting: Floats = start[0]
    return setting


def _rounded(value: float, source: ProfiledInput) -> float:
    width = source.measured.high - source.measured.low
    if source.is_whole or source.levels:
        return float(round(value))
    return round(float(value), START_DIGITS - int(np.ceil(np.log10(width)))) if width else source.measured.low


def _goals(optimum: Optimum) -> list[ProfiledGoal]:
    """A goal of limits alone gets the aim that the search gave it."""
    goals = {wanted.place: wanted for wanted in [*optimum.goals.each, *optimum.goals.aims]}
    inputs = [column.name for column in optimum.setting.inputs]
    return [_goal(wanted, is_set=wanted.column.name in inputs) for wanted in goals.values()]


def _goal(wanted: ColumnGoal, is_set: bool) -> ProfiledGoal:
    title, unit = _title_and_unit(wanted.column)
    return ProfiledGoal(
        place=wanted.place,
        title=title,
        unit=unit,
        measured=Span(wanted.least_measured, wanted.most_measured),
        is_set=is_set,
        aim=wanted.goal.aim,
        target=wanted.goal.target,
        least=wanted.goal.min,
        most=wanted.goal.max,
        weight=wanted.goal.weight,
    )


def _named(offer: Offer) -> NamedSetting:
    return NamedSetting(_OFFERED[offer.reason], offer.setting.given[0].tolist())


def _front(optimum: Optimum) -> list[list[float]]:
    """The reported front is thinned, and may lack the recommendation, which must be there to be picked."""
    if optimum.front is None:
        return []
    offered = [offer.setting.given[0] for offer in optimum.offers if offer.reason in _ON_THE_FRONT]
    distinct = dict.fromkeys(tuple(setting.tolist()) for setting in [*offered, *optimum.front.given])
    return [list(setting) for setting in distinct]
