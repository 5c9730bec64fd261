"""What the analysis of curves finds, and its tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from farina.analysis.curves.diffusivity import Diffusivity
from farina.analysis.curves.fits import CurveFit, Standing, StatedEquation
from farina.analysis.curves.moisture import Basis
from farina.analysis.curves.rates import Bounded, Dependence, SharedShape
from farina.analysis.curves.shelf_life import Band, TimeToLimit
from farina.kinetics.one_curve import Outcome
from farina.records import Record, Vector
from farina.tables.samples import Column
from farina.tables.writing import Result, ResultTable, filled, tabulate


class FittedCurve(Record):
    name: str
    setting: list[float]
    times: Vector
    """With `values`, the points that are drawn: at most a few hundred."""
    values: Vector
    points: int
    fits: list[CurveFit]
    """The best first."""

    @property
    def best(self) -> CurveFit | None:
        return self.fits[0] if self.fits[0].outcome is Outcome.FITTED else None


class Limit(Record):
    value: float
    is_ratio: bool
    """Whether it is a moisture ratio, and not a reading."""
    as_fitted: float | None
    """On the scale of the curves' values, if that is the same for all."""
    times: list[TimeToLimit]
    bands: list[Band]


class ColumnCurves(Record):
    column: Column
    basis: Basis | None
    """Of drying curves, whose values are moisture ratios."""
    equations: dict[str, StatedEquation]
    curves: list[FittedCurve]
    standings: list[Standing]
    shape: SharedShape | None
    limit: Limit | None
    diffusivities: list[Diffusivity]
    of_diffusivity: Dependence | None

    @property
    def is_converted(self) -> bool:
        return self.basis not in (None, Basis.RATIO)


def _ends(bounded: Bounded) -> dict[str, float]:
    return {"value": bounded.value, "lower": bounded.lower, "upper": bounded.upper}


def _parameter_rows(found: ColumnCurves) -> Iterator[dict[str, Any]]:
    for curve in found.curves:
        for fit in curve.fits:
            for k, (parameter, unit) in enumerate(found.equations[fit.equation].units.items()):
                yield {
                    "output": found.column.name,
                    "curve": curve.name,
                    "equation": fit.equation,
                    "parameter": parameter,
                    "value": fit.values[k] if fit.values else None,
                    "se": fit.errors[k] if fit.errors else None,
                    "unit": unit,
                    "outcome": fit.outcome,
                }


def _fit_rows(found: ColumnCurves) -> Iterator[dict[str, Any]]:
    for curve in found.curves:
        for rank, fit in enumerate(curve.fits, 1):
            yield {
                "output": found.column.name,
                "curve": curve.name,
                "equation": fit.equation,
                "rank": rank if fit.outcome is Outcome.FITTED else None,
                "points": curve.points,
                "r2": fit.r2,
                "rmse": fit.rmse,
                "reduced_chi2": fit.chi2,
                "aicc": fit.aicc,
                "outcome": fit.outcome,
                "formula": found.equations[fit.equation].formula,
            }


def _rate_rows(found: ColumnCurves) -> Iterator[dict[str, Any]]:
    if shape := found.shape:
        for curve, rate in zip(found.curves, shape.rates, strict=True):
            names = {"output": found.column.name, "curve": curve.name, "equation": shape.equation}
            yield {**names, "rate": shape.rate or "relative", **_ends(rate), "unit": shape.rate_unit}


def _effect_rows(found: ColumnCurves) -> Iterator[dict[str, Any]]:
    dependences = {"rate": found.shape and found.shape.dependence, "diffusivity": found.of_diffusivity}
    for quantity, dependence in dependences.items():
        names = {"output": found.column.name, "of": quantity}
        if dependence and (law := dependence.arrhenius):
            yield {**names, "effect": "activation energy", **_ends(law.energy), "unit": "kJ/mol"}
            yield {**names, "effect": "Q10", **_ends(law.q10), "at": law.around}
        for ratio in dependence.ratios if dependence else []:
            condition = ratio.condition
            compared = {"at": condition.show(ratio.at), "against": condition.show(ratio.against)}
            yield {**names, "effect": "ratio", **_ends(ratio.ratio), "condition": condition.name, **compared}


def _diffusivity_rows(found: ColumnCurves) -> Iterator[dict[str, Any]]:
    for own in found.diffusivities:
        names = {"output": found.column.name, "curve": own.curve}
        yield {**names, "diffusivity": own.value, "se": own.se, "unit": "m²/s", "points": own.points}


Timed = tuple[ColumnCurves, Limit, TimeToLimit]


class CurveAnalysis(Result):
    time: Column
    time_unit: str
    conditions: list[Column]
    temperature: int | None
    """Its place among the conditions."""
    kelvin: dict[float, float]
    """By tested reading."""
    columns: list[ColumnCurves]

    def times_by_setting(self) -> list[list[Timed]]:
        """At each setting, the limits in the order in which they are reached."""
        by_setting: dict[tuple[float, ...], list[Timed]] = {}
        for found in self.columns:
            for time in found.limit.times if found.limit else []:
                assert found.limit
                by_setting.setdefault(tuple(time.setting), []).append((found, found.limit, time))

        def when(timed: Timed) -> float:
            return np.inf if timed[2].time is None else timed[2].time

        return [sorted(by_setting[setting], key=when) for setting in sorted(by_setting)]

    def _time_table(self) -> ResultTable:
        own = ["output", "limit", "time", "lower", "upper", "extrapolated", "tested", "followed_until", "fails_first"]
        own.append("equation")
        rows = []
        for timed in self.times_by_setting():
            for place, (found, limit, time) in enumerate(timed):
                setting = [column.show(value) for column, value in zip(self.conditions, time.setting, strict=True)]
                ends = [time.time, time.lower, time.upper, time.extrapolated]
                fails_first = place == 0 and time.time is not None
                standing = [time.followed_until is not None, time.followed_until, fails_first, time.equation]
                rows.append([*setting, found.column.name, limit.value, *ends, *standing])
        names = [column.name for column in self.conditions]
        return ResultTable([*names, *(f"farina_{name}" if name in names else name for name in own)], rows)

    def tables(self) -> dict[str, ResultTable]:
        makers = {
            "curve_parameters": _parameter_rows,
            "curve_fits": _fit_rows,
            "curve_rates": _rate_rows,
            "curve_effects": _effect_rows,
            "curve_diffusivity": _diffusivity_rows,
        }
        tables = {name: tabulate(row for found in self.columns for row in rows(found)) for name, rows in makers.items()}
        return filled(**tables, time_to_limit=self._time_table())

    def beside(self, others: dict[str, Any]) -> dict[str, Any]:
        """The figures worth comparing between commits, to four digits, added to `others`. Both go by column."""
        metrics = dict(others)
        for found in self.columns:
            best = found.standings[0]
            law = found.shape and found.shape.dependence.arrhenius
            figures = {"r2": best.r2, "rmse": best.rmse, "activation_energy": law.energy.value if law else None}
            rounded = {name: float(f"{value:.4g}") for name, value in figures.items() if value is not None}
            metrics[found.column.name] = others.get(found.column.name, {}) | {"curves": rounded}
        return metrics
