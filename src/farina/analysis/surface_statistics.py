"""What a paper reports of a response surface: coefficients, analysis of variance, and the stationary point."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from farina.analysis.least_squares import AnovaRow, ErrorTerm, FitSummary, least_squares, two_sided_p
from farina.analysis.response_surface import FittedSurface
from farina.experiment.aliasing import Confounding
from farina.experiment.terms import CONSTANT, is_square
from farina.models.headings import beside
from farina.models.intervals import pure_error
from farina.records import Floats, Record, Vector
from farina.tables.grouping import identical_rows
from farina.tables.samples import Column
from farina.tables.writing import ResultTable, filled, tabulate


class Coefficient(Record):
    term: str
    is_constant: bool
    coded: float
    se: float
    p: float
    actual: float


class Coding(Record):
    input: str
    center: float
    half_range: float


class StationaryPoint(Record):
    kind: Literal["minimum", "maximum", "saddle"]
    setting: dict[str, float]
    predicted: float
    within_ranges: bool


class SurfaceAnalysis(Record):
    output: Column
    coding: list[Coding]
    coefficients: list[Coefficient]
    anova: list[AnovaRow]
    fit: FitSummary
    fitted: Vector
    studentized: Vector
    stationary: StationaryPoint | None
    confounding: Confounding


def _coefficients(surface: FittedSurface) -> list[Coefficient]:
    fit = surface.fit
    # A hierarchical model spans the same space in coded and in actual units.
    actual = least_squares(surface.matrix(surface.values, coded=False), fit.y).coefficients
    with np.errstate(all="ignore"):
        p_values = two_sided_p(fit.coefficients / fit.standard_errors, fit.freedom)
    columns = [(term, name) for term in surface.terms for name in surface.column_names(term)]
    return [
        Coefficient(
            term=name,
            is_constant=term == CONSTANT,
            coded=fit.coefficients[k],
            se=fit.standard_errors[k],
            p=p_values[k],
            actual=actual[k],
        )
        for k, (term, name) in enumerate(columns)
    ]


def _anova(surface: FittedSurface) -> list[AnovaRow]:
    fit = surface.fit
    blending = surface.blending_terms
    rows = [fit.error.test("model", fit.total - fit.squares, len(fit.coefficients) - 1)]
    if len(blending) > 1:
        rows.append(fit.test("linear blending", np.diff(surface.selector(*blending), axis=0)))
    rows += [surface.test(term) for term in surface.terms if term != CONSTANT and term not in blending]
    rows.append(fit.error.row("residual"))
    pure = ErrorTerm(*pure_error(fit.y, identical_rows(surface.values)))
    if 0 < pure.freedom < fit.freedom:
        rows.append(pure.test("lack of fit", fit.squares - pure.squares, fit.freedom - pure.freedom))
        rows.append(pure.row("pure error"))
    return [*rows, fit.total_row()]


def _slope_and_curvature(surface: FittedSurface, numeric: list[int]) -> tuple[Floats, Floats]:
    """The gradient and the Hessian at the center, in coded units."""
    slope = np.zeros(len(numeric))
    curvature = np.zeros((len(numeric), len(numeric)))
    for term in surface.terms:
        if term != CONSTANT and set(term) <= set(numeric):
            derivative = slope if len(term) == 1 else curvature
            derivative[tuple(map(numeric.index, term))] = (surface.selector(term) @ surface.fit.coefficients)[0]
    return slope, curvature + curvature.T


def _kind(eigenvalues: Floats) -> Literal["minimum", "maximum", "saddle"]:
    if (eigenvalues > 0).all():
        return "minimum"
    return "maximum" if (eigenvalues < 0).all() else "saddle"


def _stationary_point(surface: FittedSurface) -> StationaryPoint | None:
    """Of the numeric factors, averaged over categories and blocks."""
    factors = surface.factors
    if surface.blending_terms or surface.is_ambiguous or not any(map(is_square, surface.terms)):
        return None
    numeric = [k for k, factor in enumerate(factors) if not factor.is_category and (k,) in surface.terms]
    slope, curvature = _slope_and_curvature(surface, numeric)
    eigenvalues = np.linalg.eigvalsh(curvature).astype(np.float64)
    if np.abs(eigenvalues).min() <= 1e-9 * np.abs(eigenvalues).max():
        return None
    point = np.full(len(factors), np.nan)
    for k, coded in zip(numeric, np.linalg.solve(curvature, -slope), strict=True):
        point[k] = factors[k].center + factors[k].half_range * coded
    return StationaryPoint(
        kind=_kind(eigenvalues),
        setting={factors[k].column.name: point[k] for k in numeric},
        predicted=(np.nan_to_num(surface.matrix(point[None])) @ surface.fit.coefficients)[0],
        within_ranges=all(factors[k].levels[0] <= point[k] <= factors[k].levels[-1] for k in numeric),
    )


def analyze_surface(surface: FittedSurface) -> SurfaceAnalysis:
    """The tests and diagnostics of a `surface` from `fit_surface`."""
    fit = surface.fit
    with np.errstate(all="ignore"):
        studentized = fit.residuals / np.sqrt(fit.variance * np.maximum(1 - fit.leverage, 1e-9))
    return SurfaceAnalysis(
        output=surface.output,
        coding=[
            Coding(input=factor.column.name, center=factor.center, half_range=factor.half_range)
            for factor in surface.factors
            if not factor.is_category
        ],
        coefficients=_coefficients(surface),
        anova=_anova(surface),
        fit=fit.summary(),
        fitted=fit.y - fit.residuals,
        studentized=studentized,
        stationary=_stationary_point(surface),
        confounding=surface.separable.confounding,
    )


def _stationary_table(surfaces: Sequence[SurfaceAnalysis]) -> ResultTable:
    points = {surface.output.name: surface.stationary for surface in surfaces if surface.stationary}
    inputs = list(dict.fromkeys(name for point in points.values() for name in point.setting))
    rows = [
        [output, point.kind, *map(point.setting.get, inputs), point.predicted, point.within_ranges]
        for output, point in points.items()
    ]
    own = beside(inputs, ["output", "kind", "predicted", "within_ranges"])
    return ResultTable([*own[:2], *inputs, *own[2:]], rows)


def surface_tables(surfaces: Sequence[SurfaceAnalysis]) -> dict[str, ResultTable]:
    def table(rows_of: Callable[[SurfaceAnalysis], Sequence[Any]]) -> ResultTable:
        return tabulate(
            {"output": surface.output.name, **dict(row)} for surface in surfaces for row in rows_of(surface)
        )

    def residuals(surface: SurfaceAnalysis) -> list[dict[str, float]]:
        pairs = zip(surface.fitted, surface.studentized, strict=True)
        return [{"fitted": fitted, "studentized": residual} for fitted, residual in pairs]

    return filled(
        surface_coefficients=table(lambda s: [row.model_dump(exclude={"is_constant"}) for row in s.coefficients]),
        surface_coding=table(lambda surface: surface.coding),
        surface_anova=table(lambda surface: surface.anova),
        surface_fit=table(lambda surface: [surface.fit]),
        surface_residuals=table(residuals),
        surface_stationary=_stationary_table(surfaces),
    )
