"""Normalization, fitted on whichever rows it is given: callers pass training rows only."""

from typing import Literal

import numpy as np

from farina.records import Floats, Indices, Positions, Record, Vector

Method = Literal["symmetric", "unit", "standard"]
_ROUNDING = 1e-12  # a column whose span is a smaller share of its values is constant


class Scale(Record):
    """(x - offset) / divisor for the chosen columns. A missing value becomes `fill` first."""

    step: Literal["scale"] = "scale"
    columns: Positions
    fill: Vector
    offset: Vector
    divisor: Vector

    def apply(self, x: Floats) -> Floats:
        x = x.T[self.columns].T  # a copy with contiguous columns
        if x.dtype != object:
            np.copyto(x, self.fill, where=np.isnan(x))
        x -= self.offset
        x /= self.divisor
        return x


def fit_scale(x: Floats, method: Method, drop_constant: bool = True) -> Scale:
    """The scaling of each column of `x`.

    Parameters
    ----------
    x
        Training rows. A missing value is NaN, and counts as its column's mean.
    method
        "symmetric" maps to [-1, 1], "unit" to [0, 1], and "standard" to mean 0 and standard deviation 1.
    drop_constant
        Whether columns that do not vary are left out. If they are kept, they are only shifted.
    """
    filled, mean, counts = _fill_with_mean(x)
    low = filled.min(axis=0)
    high = filled.max(axis=0)
    span = high - low
    varies = span > _ROUNDING * np.maximum(abs(low), abs(high))
    if method == "symmetric":
        offset = (low + high) / 2
        divisor = span / 2
    elif method == "unit":
        offset = low
        divisor = span
    else:
        offset = mean
        divisor = np.sqrt(np.square(filled - mean).sum(axis=0) / counts)
    if drop_constant:
        (columns,) = varies.nonzero()
    else:
        columns = np.arange(x.shape[1])
        divisor = np.where(varies, divisor, 1)
    return Scale(columns=columns, fill=mean[columns], offset=offset[columns], divisor=divisor[columns])


def _fill_with_mean(x: Floats) -> tuple[Floats, Floats, Indices | int]:
    """`x` with its gaps filled, each column's mean, and how many measured values that is the mean of."""
    missing = np.isnan(x)
    # The order of a sum follows the layout in memory, so only a contiguous matrix can stand in for its own copy.
    if x.dtype == np.float64 and x.flags.forc and not missing.any():
        return x, x.sum(axis=0) / len(x), len(x)
    counts = np.maximum(len(x) - missing.sum(axis=0), 1)
    mean = np.where(missing, 0, x).sum(axis=0) / counts
    return np.where(missing, mean, x), mean, counts
