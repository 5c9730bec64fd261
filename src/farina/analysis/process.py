"""Everything that a study's goals call for: the optimum, the response surface and the confirmation runs."""

from functools import partial

import numpy as np

from farina.analysis.confirmation import ConfirmationRun, Confirmed, confirm
from farina.analysis.factors import Factors
from farina.analysis.goals import Goals
from farina.analysis.optimization import Optimizer
from farina.analysis.optimum import Optimum
from farina.analysis.response_surface import FittedSurface, fit_surface
from farina.analysis.surface_statistics import SurfaceAnalysis, analyze_surface, surface_tables
from farina.errors import FarinaError
from farina.experiment.structure import Experiment
from farina.models.model import Model
from farina.parallel import Watcher, unwatched
from farina.records import Floats
from farina.study import Study
from farina.tables.samples import Samples
from farina.tables.writing import Result, ResultTable, filled, tabulate


class ResolvedGoals(Result):
    """A study's goals, factors and confirmation runs, checked against its table."""

    goals: Goals
    factors: Factors
    confirmation: list[ConfirmationRun]


class ProcessAnalysis(Result):
    optimum: Optimum | None
    surfaces: list[SurfaceAnalysis]
    confirmed: list[Confirmed]

    def tables(self) -> dict[str, ResultTable]:
        tables = surface_tables(self.surfaces)
        if self.optimum:
            tables |= self.optimum.tables()
        return tables | filled(confirmation=tabulate(map(dict, self.confirmed)))


def resolve_goals(experiment: Experiment, study: Study) -> ResolvedGoals:
    """Check the `goals`, `optimize` and `confirmation` of `study` against the `experiment`. It needs no model."""
    samples = experiment.sound_samples
    inputs = samples.encoding.given
    try:
        return ResolvedGoals(
            confirmation=[ConfirmationRun.of(run, inputs, samples.outputs) for run in study.confirmation],
            goals=Goals.of(study.goals, samples.outputs, samples.measured),
            factors=Factors.of(experiment, study.optimize),
        )
    except FarinaError as error:
        raise FarinaError(f"In the study's goals, optimize or confirmation settings, {error}") from None


def _fit_surfaces(experiment: Experiment, study: Study) -> dict[int, FittedSurface]:
    """By the output's place."""
    problem = experiment.sound_problem
    surfaces = {}
    for k, output in enumerate(problem.outputs):
        if output.levels:
            continue
        if surface := fit_surface(
            problem, output, settings=study.response_surface, mixture=experiment.mixture, units=experiment.units
        ):
            surfaces[k] = surface
    return surfaces


def _by_surfaces(samples: Samples, surfaces: dict[int, FittedSurface], settings: Floats) -> Floats:
    columns = samples.encoding.columns(settings)
    inputs = np.column_stack([columns[column.name] for column in samples.encoding.inputs])
    values = np.zeros((len(settings), len(samples.outputs)))
    for k, surface in surfaces.items():
        values[:, k] = samples.outputs[k].bounded(surface.predict(inputs))
    return values


def analyze_process(
    experiment: Experiment, model: Model, wanted: ResolvedGoals, study: Study, *, watcher: Watcher = unwatched
) -> ProcessAnalysis:
    """Optimize, fit the response surfaces, and check the confirmation runs.

    Parameters
    ----------
    experiment
        The table, with what was found about it.
    model
        The study's final model.
    wanted
        From `resolve_goals`.
    study
        Gives the search's effort and seed, and the settings of the response surfaces.
    watcher
        Told how far the search is.
    """
    surfaces = _fit_surfaces(experiment, study) if study.has_surfaces else {}
    optimum = None
    if wanted.goals.each:
        optimizer = Optimizer(
            model=model,
            samples=experiment.sound_samples,
            goals=wanted.goals,
            factors=wanted.factors,
            settings=study.optimize,
            seed=study.seed,
        )
        by_surfaces = None
        if all(k in surfaces and not surfaces[k].is_ambiguous for k in wanted.goals.places):
            by_surfaces = partial(_by_surfaces, experiment.sound_samples, {k: surfaces[k] for k in wanted.goals.places})
        optimum = optimizer.optimize(by_surfaces, watcher)
    return ProcessAnalysis(
        optimum=optimum,
        surfaces=list(map(analyze_surface, surfaces.values())),
        confirmed=confirm(model, wanted.confirmation),
    )
