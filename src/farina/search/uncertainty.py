"""How well a few held-out rows pin down a model's error."""

import numpy as np

from farina.records import Floats, Indices, Record

LEVEL = 0.9
LEAST_UNITS = 3
_WIDEST = 12.0  # on the log scale


class Range(Record):
    lower: float
    upper: float

    @property
    def half_width(self) -> float:
        return (self.upper - self.lower) / 2


class Uncertainty(Record):
    """Confidence intervals, at `LEVEL`."""

    rmse: Range
    r2: Range | None


def _log_range(value: float, without_each: Floats, least_variance: float) -> Range:
    """From the jackknife's variance of the log, and Student's t."""
    from scipy.special import stdtrit

    units = len(without_each)
    variance = max((units - 1) * float(np.log(np.maximum(without_each, 1e-300)).var()), least_variance)
    reach = min(stdtrit(units - 1, (1 + LEVEL) / 2) * np.sqrt(variance), _WIDEST)
    return Range(lower=value * np.exp(-reach), upper=value * np.exp(reach))


def uncertainty(measured: Floats, predicted: Floats, units: Indices, rows: int) -> Uncertainty | None:
    """Each of the `units` counts once. None if they are too few, or if nothing was missed.

    Few units can agree by luck, so the variance of a log mean square is at least the 2 / `rows` of normal errors.
    """
    which = np.unique(units, return_inverse=True)[1]
    squares = np.square(predicted - measured)
    if which.max() + 1 < LEAST_UNITS or not squares.any():
        return None

    def mean_without_each(values: Floats) -> Floats:
        means: Floats = (values.sum() - np.bincount(which, values)) / (len(values) - np.bincount(which))
        return means

    errors = mean_without_each(squares)
    mse = _log_range(squares.mean(), errors, 2 / rows)
    centered = measured - measured.mean()
    variances = mean_without_each(centered**2) - mean_without_each(centered) ** 2
    r2 = None
    if variances.min() > 1e-12 * centered.var():
        unexplained = _log_range(squares.mean() / centered.var(), errors / variances, 0.0)
        r2 = Range(lower=1 - unexplained.upper, upper=1 - unexplained.lower)
    return Uncertainty(rmse=Range(lower=np.sqrt(mse.lower), upper=np.sqrt(mse.upper)), r2=r2)
