"""From a table to its curves' equations, rates and times to a limit."""

from dataclasses import dataclass

import numpy as np

from farina.analysis.curves.diffusivity import Diffusivity, diffusivity, seconds_of
from farina.analysis.curves.fits import StatedEquation, attempts, standings
from farina.analysis.curves.forecasts import BATCH_SPREAD, Across
from farina.analysis.curves.layout import LEAST_TIMES, Curve, Layout, lay_out
from farina.analysis.curves.moisture import Basis, Drying, basis_of, drying_of
from farina.analysis.curves.rates import Dependence, shared_shape
from farina.analysis.curves.regression import DRAWS, Design, Regression
from farina.analysis.curves.results import ColumnCurves, CurveAnalysis, FittedCurve, Limit
from farina.analysis.curves.shelf_life import Timing, untested_settings
from farina.errors import FarinaError, listing
from farina.kinetics.choosing import equations_for
from farina.kinetics.equations import Equation
from farina.kinetics.one_shape import Points, best_shape
from farina.parallel import Watcher, step_of, unwatched
from farina.records import Floats
from farina.study import Curves, Moisture
from farina.tables.names import unit_in
from farina.tables.problem import Problem
from farina.tables.samples import Column, Table

MOST_DRAWN_POINTS = 300


def _of_curve(table: Table, source: float | str, curve: Curve) -> float:
    """A number, or what a column holds for the curve."""
    if not isinstance(source, str):
        return source
    values = table.numbers(source)[curve.rows]
    if np.isnan(values).all():
        raise FarinaError(f"'{source}' has no value for it.")
    return float(np.nanmedian(values))


@dataclass(frozen=True)
class Followed:
    """One column's curves, ready to be fitted."""

    column: Column
    curves: list[Curve]
    points: list[Points]
    basis: Basis | None
    dryings: list[Drying]
    equations: list[Equation]
    design: Design
    limit: float | None
    limit_is_ratio: bool

    @property
    def limits(self) -> Floats:
        """For each curve, on the scale that is fitted."""
        assert self.limit is not None
        if self.limit_is_ratio or not self.dryings:
            return np.full(len(self.curves), self.limit)
        return np.array([drying.ratio(self.limit) for drying in self.dryings])


def _dryings(table: Table, settings: Curves, basis: Basis, curves: list[Curve], points: list[Points]) -> list[Drying]:
    moisture = settings.moisture or Moisture()
    dryings = []
    for curve, own in zip(curves, points, strict=True):
        try:
            equilibrium = None if moisture.equilibrium is None else _of_curve(table, moisture.equilibrium, curve)
            dryings.append(drying_of(basis, own.times, own.values, moisture, equilibrium))
        except FarinaError as error:
            raise FarinaError(f"the curve '{curve.name}': {error}") from None
    return dryings


def _followed(table: Table, layout: Layout, column: Column, settings: Curves) -> Followed:
    curves = []
    points = []
    for curve in layout.curves:
        values = table.numbers(column.name)[curve.rows]
        known = ~np.isnan(values)
        if len(np.unique(curve.times[known])) >= LEAST_TIMES:
            curves.append(curve)
            points.append(Points(curve.times[known], values[known]))
    if not curves:
        raise FarinaError(f"'{column.name}' is not measured at {LEAST_TIMES} or more times on any curve.")
    basis = basis_of(column, [own.sketch for own in points], settings)
    dryings = _dryings(table, settings, basis, curves, points) if basis else []
    if dryings:
        points = [Points(own.times, drying.ratio(own.values)) for own, drying in zip(points, dryings, strict=True)]
    limit = next((value for name, value in settings.limits.items() if table.column(name).name == column.name), None)
    limit_is_ratio = bool(basis) and limit is None and settings.ratio_limit is not None
    return Followed(
        column=column,
        curves=curves,
        points=points,
        basis=basis,
        dryings=dryings,
        equations=equations_for(settings, [own.sketch for own in points], is_drying=basis is not None),
        design=Design(layout, np.array([curve.setting for curve in curves])),
        limit=settings.ratio_limit if limit_is_ratio else limit,
        limit_is_ratio=limit_is_ratio,
    )


def _check_untested(layout: Layout, followed: list[Followed], untested: Floats) -> None:
    limited = [own for own in followed if own.limit is not None]
    if len(untested) and not limited:
        raise FarinaError("'at' asks for the time to a limit, but there is no limit. Give one, such as --limit y=20.")
    for own in limited:
        if any(own.design.row(setting) is None for setting in untested):
            names = listing([column.name for column in layout.conditions])
            raise FarinaError(
                f"the curves of '{own.column.name}' say nothing of a setting that is asked for. Each of {names} that"
                " is to take a new value must have been tested at two or more, and apart from the others."
            )


def prepare_curves(problem: Problem, settings: Curves, group: str | None = None) -> tuple[Layout, list[Followed]]:
    """Every check that needs no fitting."""
    table = problem.table
    named = [*(settings.columns or [output.name for output in problem.outputs if not output.levels]), *settings.limits]
    columns = list({column.name: column for column in map(table.column, named)}.values())
    try:
        if not columns:
            raise FarinaError("no output holds numbers, so there is nothing to follow.")
        layout = lay_out(problem, settings, columns, group)
        followed = [_followed(table, layout, column, settings) for column in columns]
        _check_untested(layout, followed, untested_settings(layout, settings.at))
        if (settings.body or settings.ratio_limit is not None) and not any(own.basis for own in followed):
            raise FarinaError("these are no drying curves. Say what was measured, such as --moisture mass.")
        if settings.body:
            seconds_of(layout.time_unit, layout.time.name)
    except FarinaError as error:
        raise FarinaError(f"In the curves, {error}") from None
    return layout, followed


def _diffusivities(table: Table, followed: Followed, settings: Curves) -> list[Diffusivity | None]:
    if not settings.body or not followed.basis:
        return []
    layout = followed.design.layout
    seconds = seconds_of(layout.time_unit, layout.time.name)
    shape = settings.body.shape
    return [
        diffusivity(curve.name, own.times * seconds, own.values, shape, _of_curve(table, settings.body.size, curve))
        for curve, own in zip(followed.curves, followed.points, strict=True)
    ]


def _of_diffusivity(followed: Followed, found: list[Diffusivity | None], seed: int) -> Dependence | None:
    known = [own for own in found if own]
    if len(known) < 2:
        return None
    design = Design(followed.design.layout, followed.design.setting_of_curve[[own is not None for own in found]])
    generator = np.random.default_rng(seed)
    errors = np.array([[own.se / own.value] for own in known]) * generator.normal(size=(len(known), DRAWS))
    logarithms = np.log([own.value for own in known])
    return Dependence.of(design, Regression(design, logarithms, errors, BATCH_SPREAD, generator))


def _limit(followed: Followed, timing: Timing, untested: Floats) -> Limit:
    assert followed.limit is not None
    settings = np.vstack([followed.design.layout.settings, untested])
    return Limit(
        value=followed.limit,
        is_ratio=followed.limit_is_ratio,
        as_fitted=None if np.ptp(timing.limits) > 0.01 * np.abs(timing.limits).max() else timing.limits.mean(),
        times=list(filter(None, map(timing.at, settings))),
        bands=timing.bands(settings),
    )


def _analyze(table: Table, followed: Followed, settings: Curves, seed: int, watcher: Watcher) -> ColumnCurves:
    design = followed.design
    layout = design.layout
    column = followed.column
    tried = []
    curves = []
    for k, (curve, points) in enumerate(zip(followed.curves, followed.points, strict=True)):
        tried.append(attempts(followed.equations, points))
        drawn = points.thinned(MOST_DRAWN_POINTS)
        curves.append(
            FittedCurve(
                name=curve.name,
                setting=layout.settings[curve.setting].tolist(),
                times=drawn.times,
                values=drawn.values,
                points=len(points.times),
                fits=[attempt.stated(points) for attempt in tried[-1]],
            )
        )
        watcher(k / len(followed.curves))

    shape = best_shape(followed.equations, followed.points) if len(curves) > 1 else None
    across = Across(shape, design, followed.points, seed) if shape else None
    limit = None
    if followed.limit is not None:
        timing = Timing(design, followed.points, tried, across, followed.limits, seed)
        limit = _limit(followed, timing, untested_settings(layout, settings.at))
    unit = "" if followed.basis else column.unit or unit_in(column.name)
    diffusivities = _diffusivities(table, followed, settings)
    return ColumnCurves(
        column=column,
        basis=followed.basis,
        equations={own.name: StatedEquation.of(own, unit, layout.time_unit) for own in followed.equations},
        curves=curves,
        standings=standings(followed.equations, [curve.fits for curve in curves]),
        shape=shared_shape(across, np.concatenate([own.values for own in followed.points]), unit) if across else None,
        limit=limit,
        diffusivities=list(filter(None, diffusivities)),
        of_diffusivity=_of_diffusivity(followed, diffusivities, seed),
    )


def analyze_curves(
    problem: Problem, settings: Curves, *, group: str | None = None, seed: int = 0, watcher: Watcher = unwatched
) -> CurveAnalysis:
    """Fit equations to each curve, relate their rates to the conditions, and find the time to each limit.

    Parameters
    ----------
    problem
        The validated table.
    settings
        A study's `curves`.
    group
        The column that tells curves at one setting apart.
    seed
        Of the draws from which intervals are read.
    watcher
        Whom to tell how far the work is.
    """
    layout, followed = prepare_curves(problem, settings, group)
    kelvin = {}
    if layout.scale:
        readings = layout.settings[:, layout.temperature]
        kelvin = dict(zip(readings.tolist(), layout.scale.kelvin(readings).tolist(), strict=True))
    return CurveAnalysis(
        time=layout.time,
        time_unit=layout.time_unit,
        conditions=layout.conditions,
        temperature=layout.temperature,
        kelvin=kelvin,
        columns=[
            _analyze(problem.table, own, settings, seed, step_of(watcher, k, len(followed)))
            for k, own in enumerate(followed)
        ],
    )
