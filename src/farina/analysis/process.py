"""Everything that a study's goals call for: the optimum, the response surface and the confirmation runs."""

from typing import TYPE_CHECKING

from farina.analysis.confirmation import ConfirmationRun, Confirmed, confirm, confirmation_table
from farina.analysis.factors import Factors
from farina.analysis.goals import Goals
from farina.analysis.optimization import Optimizer
from farina.analysis.optimum import Optimum
from farina.analysis.rivals import Surfaces, rivals_of
from farina.analysis.run_settings import RunSettings
from farina.analysis.surface_statistics import SurfaceAnalysis, analyze_surface, surface_tables
from farina.errors import FarinaError
from farina.experiment.structure import Experiment
from farina.models.model import Model
from farina.parallel import Watcher, unwatched
from farina.study import Optimization, Study
from farina.tables.writing import Result, ResultTable, filled

if TYPE_CHECKING:  # reading a table needs pandas, which the later stages can do without
    from farina.tables.reading import Sheet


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
        return tables | filled(confirmation=confirmation_table(self.confirmed))


def _runs_in_table(experiment: Experiment, study: Study, sheet: "Sheet") -> list[ConfirmationRun]:
    from farina.analysis.confirmation_table import runs_in

    try:
        return runs_in(sheet, experiment.problem, by=study.repeat.by if study.repeat else None)
    except FarinaError as error:
        raise FarinaError(f"In the confirmation runs of {error}") from None


def without_unmeasured_levels(study: Study, experiment: Experiment) -> Optimization:
    """A level that `columns` allows may have no result yet. Any other unknown level is a typing error, and stays."""
    factors = dict(study.optimize.factors)
    measured = {column.name: column.levels or [] for column in experiment.problem.encoding.given}
    for name, factor in factors.items():
        allowed = study.columns[name].levels if name in study.columns else None
        if allowed and factor.levels and name in measured:
            waiting = set(allowed) - set(measured[name])
            left = [level for level in factor.levels if level not in waiting]
            factors[name] = factor.model_copy(update={"levels": left or factor.levels})
    return study.optimize.model_copy(update={"factors": factors})


def resolve_goals(experiment: Experiment, study: Study, confirmations: "Sheet | None" = None) -> ResolvedGoals:
    """Check the `goals`, `optimize` and `confirmation` of `study` against the `experiment`. It needs no model.

    `confirmations` is the study's `confirmation_table`, as read. Its runs follow those that the study lists.
    """
    samples = experiment.sound_samples
    inputs = samples.encoding.given
    in_table = _runs_in_table(experiment, study, confirmations) if confirmations else []
    try:
        settings = RunSettings.of(experiment.sound_problem).with_formulas(study, experiment.problem)
        goals = Goals.of(study.goals, samples.outputs, samples.measured, settings)
        return ResolvedGoals(
            confirmation=[ConfirmationRun.of(run, inputs, samples.outputs) for run in study.confirmation] + in_table,
            goals=goals,
            factors=goals.narrowing(Factors.of(experiment, without_unmeasured_levels(study, experiment))),
        )
    except FarinaError as error:
        raise FarinaError(f"In the study's goals, optimize or confirmation settings, {error}") from None


def surfaces_of(experiment: Experiment, study: Study) -> Surfaces:
    problem = experiment.sound_problem
    if not study.has_surfaces:
        return Surfaces(problem, {})
    return Surfaces.of(problem, study.response_surface, experiment)


def analyze_process(
    experiment: Experiment,
    model: Model,
    wanted: ResolvedGoals,
    study: Study,
    *,
    network: Model | None = None,
    watcher: Watcher = unwatched,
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
    network
        The single network that is printed, if that is not `model` itself.
    watcher
        Told how far the search is.
    """
    surfaces = surfaces_of(experiment, study)
    rivals = rivals_of(surfaces.between_runs(), network)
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
        optimum = optimizer.optimize(rivals, watcher)
    return ProcessAnalysis(
        optimum=optimum,
        surfaces=list(map(analyze_surface, surfaces.each.values())),
        confirmed=confirm(model, wanted.confirmation, rivals),
    )
