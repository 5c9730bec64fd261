"""Straight lines and polynomials of one column in another."""

import numpy as np

from farina.analysis.least_squares import least_squares
from farina.errors import FarinaError
from farina.metrics import accuracy_factor, finite
from farina.records import Mask
from farina.study import Trend
from farina.tables.samples import Table
from farina.tables.writing import Rows


def trend_groups(table: Table, trend: Trend, name: str) -> list[tuple[str, Mask]]:
    known = ~np.isnan(table.numbers(trend.x) + table.numbers(name))
    return [(level, rows & known) for level, rows in table.levels(trend.by)] if trend.by else [("", known)]


def fit_trend(table: Table, trend: Trend, name: str) -> Rows:
    """A row for each level of `by`; `c0`, `c1`, ... multiply the powers of x."""
    results: Rows = []
    for level, rows in trend_groups(table, trend, name):
        x, y = table[trend.x][rows], table[name][rows]
        if len(np.unique(x)) <= trend.degree:
            where = f" at {trend.by} {level}" if trend.by else ""
            raise FarinaError(
                f"trends: degree {trend.degree} needs more distinct values of '{trend.x}' with '{name}'{where}."
            )
        fit = least_squares(np.vander(x, trend.degree + 1, increasing=True), y)
        summary = fit.summary()
        results.append(
            {"y": table.column(name).name, "x": table.column(trend.x).name, "by": trend.by, "level": level, "n": len(y)}
            | {
                "r2": summary["r2"],
                "adjusted_r2": summary["adjusted_r2"],
                "accuracy_factor": finite(accuracy_factor(y, y - fit.residuals)),
            }
            | {f"c{power}": float(value) for power, value in enumerate(fit.coefficients)}
        )
    return results
