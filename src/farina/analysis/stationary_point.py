"""Where a response surface is level."""

from typing import Literal

import numpy as np

from farina.analysis.response_surface import FittedSurface
from farina.experiment.terms import CONSTANT, is_square
from farina.records import Floats, Record

NEAR = 0.25  # of a factor's measured range, beyond either end


class StationaryPoint(Record):
    kind: Literal["minimum", "maximum", "saddle"]
    setting: dict[str, float]
    predicted: float
    within_ranges: bool
    near_ranges: bool
    """If not, the point follows from the polynomial's form and not from the data, and is no finding."""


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


def _beyond_range(levels: Floats, value: float) -> float:
    """As a share of the range; negative inside it."""
    return float(max(levels[0] - value, value - levels[-1]) / np.ptp(levels))


def stationary_point(surface: FittedSurface) -> StationaryPoint | None:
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
    beyond = max(_beyond_range(factors[k].levels, point[k]) for k in numeric)
    return StationaryPoint(
        kind=_kind(eigenvalues),
        setting={factors[k].column.name: point[k] for k in numeric},
        predicted=(np.nan_to_num(surface.matrix(point[None])) @ surface.fit.coefficients)[0],
        within_ranges=beyond <= 0,
        near_ranges=beyond <= NEAR,
    )
