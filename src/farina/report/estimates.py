"""A held-out R² or RMSE, with no more digits than its interval supports."""

import math

from farina.metrics import RegressionMetrics
from farina.report.numbers import fraction, number
from farina.search.uncertainty import Range, Uncertainty

MOST_DECIMALS = 6


def _place(value: float) -> int:
    """Of the first digit: 1 for 34, and -2 for 0.05."""
    return math.floor(math.log10(max(abs(value), 1e-300)))


def r2_text(value: float | None, interval: Range | None) -> str:
    if value is None or interval is None:
        return fraction(value)
    if value <= -10:
        return number(value, 2)
    decimals = max(2, -_place(interval.half_width), -_place(1 - value))  # the last, so that it never rounds to 1
    return f"{value:z.{min(decimals, MOST_DECIMALS)}f}".replace("-", "−")


def rmse_text(value: float, interval: Range | None) -> str:
    if interval is None:
        return number(value)
    digits = 2 if interval.half_width > 0.05 * value else 3
    return number(float(f"{value:.{digits}g}"), digits)


def r2_range(interval: Range) -> str:
    return f"{r2_text(interval.lower, interval)} to {r2_text(interval.upper, interval)}"


def rmse_range(interval: Range) -> str:
    return f"{rmse_text(interval.lower, interval)} to {rmse_text(interval.upper, interval)}"


def r2_cell(metrics: RegressionMetrics, spread: Uncertainty | None) -> str:
    """For a table, with any interval in brackets."""
    if spread is None or spread.r2 is None:
        return r2_text(metrics.r2, None)
    return f"{r2_text(metrics.r2, spread.r2)} ({r2_range(spread.r2)})"


def rmse_cell(metrics: RegressionMetrics, spread: Uncertainty | None) -> str:
    if spread is None:
        return rmse_text(metrics.rmse, None)
    return f"{rmse_text(metrics.rmse, spread.rmse)} ({rmse_range(spread.rmse)})"
