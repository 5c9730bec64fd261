"""Straight lines and polynomials of one column in another."""

import numpy as np

from farina.analysis.least_squares import least_squares
from farina.errors import FarinaError
from farina.metrics import accuracy_factor
from farina.records import Positions, Record
from farina.study import Trend
from farina.tables.samples import Column, Table


class Polynomial(Record):
    y: Column
    level: str
    """Of the trend's `by`; empty without one."""
    rows: Positions
    r2: float | None
    adjusted_r2: float | None
    accuracy_factor: float | None
    coefficients: list[float]
    """Of the powers of x, from the constant upwards."""
    error_bars: Column | None


class FittedTrend(Record):
    x: Column
    by: Column | None
    degree: int
    polynomials: list[Polynomial]


def _polynomials(table: Table, trend: Trend, name: str) -> list[Polynomial]:
    known = ~np.isnan(table.numbers(trend.x) + table.numbers(name))
    groups = table.levels(trend.by) if trend.by else [("", known)]
    found = []
    for level, members in groups:
        rows = np.flatnonzero(members & known)
        x = table[trend.x][rows]
        y = table[name][rows]
        if len(np.unique(x)) <= trend.degree:
            where = f" at {trend.by} {level}" if trend.by else ""
            raise FarinaError(
                f"trends: degree {trend.degree} needs more distinct values of '{trend.x}' with '{name}'{where}."
            )
        fit = least_squares(np.vander(x, trend.degree + 1, increasing=True), y)
        summary = fit.summary()
        found.append(
            Polynomial(
                y=table.column(name),
                level=level,
                rows=rows,
                r2=summary.r2,
                adjusted_r2=summary.adjusted_r2,
                accuracy_factor=accuracy_factor(y, y - fit.residuals),
                coefficients=fit.coefficients.tolist(),
                error_bars=table.column(trend.sd[name]) if name in trend.sd else None,
            )
        )
    return found


def fit_trend(table: Table, trend: Trend) -> FittedTrend:
    """Least-squares polynomials.

    Parameters
    ----------
    table
        Holds the columns.
    trend
        Which columns, and the degree. There is a polynomial for each `y` and each level of `by`.
    """
    return FittedTrend(
        x=table.column(trend.x),
        by=table.column(trend.by) if trend.by else None,
        degree=trend.degree,
        polynomials=[polynomial for name in trend.y for polynomial in _polynomials(table, trend, name)],
    )
