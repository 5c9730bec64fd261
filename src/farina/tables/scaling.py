"""Normalization, fitted on whichever rows it is given: callers pass training rows only."""

from typing import Literal

import numpy as np

from farina.records import Floats, Positions, Record, Vector

Method = Literal["symmetric", "unit", "standard"]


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
    """To [-1, 1], to [0, 1], or to mean 0 and standard deviation 1."""
    measured = ~np.isnan(x)
    counts = np.maximum(measured.sum(axis=0), 1)
    mean = np.where(measured, x, 0).sum(axis=0) / counts
    filled = np.where(measured, x, mean)
    low, high = filled.min(axis=0), filled.max(axis=0)
    varies = high - low > 1e-12 * np.maximum(abs(low), abs(high))
    offset, divisor = {
        "symmetric": ((low + high) / 2, (high - low) / 2),
        "unit": (low, high - low),
        "standard": (mean, np.sqrt(np.square(filled - mean).sum(axis=0) / counts)),
    }[method]
    columns = np.flatnonzero(varies) if drop_constant else np.arange(x.shape[1])
    return Scale(
        columns=columns, fill=mean[columns], offset=offset[columns], divisor=np.where(varies, divisor, 1)[columns]
    )
