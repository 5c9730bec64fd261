"""Ways in which a response bends away from a polynomial: it grows ever faster, levels off, or does both in turn.

Each link has an asymptote a little beyond the measured values, so that it needs no tuning and no zero of the scale.
"""

from dataclasses import dataclass

import numpy as np

from farina.models.steps import Chain, Clip, Dense, Unscale
from farina.records import Floats

GAP = 0.12  # between the measured values and an asymptote, in their range
FARTHEST = 3.0  # from an asymptote, in ranges; an exponential would otherwise run away beyond the data


@dataclass(frozen=True)
class Link:
    """The output on a scale where a polynomial may follow it."""

    values: Floats
    slopes: Floats
    """Of the output by `values`, in each row."""
    back: Chain


def straight(y: Floats) -> Link:
    return Link(values=y, slopes=np.ones(len(y)), back=[])


def _rescaled(factor: float, offset: float) -> Unscale:
    return Unscale(factor=np.array([factor]), offset=np.array([offset]))


def _exponential(y: Floats, asymptote: float) -> Link:
    distances = np.abs(y - asymptote)
    limit = Clip(low=[None], high=[float(np.log(FARTHEST * np.ptp(y)))])
    exp = Unscale(factor=np.ones(1), offset=np.zeros(1), function="exp")
    side = float(np.sign(y[0] - asymptote))
    return Link(values=np.log(distances), slopes=distances, back=[limit, exp, _rescaled(side, asymptote)])


def _sigmoid(y: Floats, floor: float, ceiling: float) -> Link:
    shares = (y - floor) / (ceiling - floor)
    logistic = Dense(weights=np.ones((1, 1)), bias=np.zeros(1), function="logistic")
    return Link(
        values=np.log(shares / (1 - shares)),
        slopes=shares * (1 - shares) * (ceiling - floor),
        back=[logistic, _rescaled(ceiling - floor, floor)],
    )


def bent(y: Floats) -> list[Link]:
    """With a floor, with a ceiling, and with both. `y` must vary."""
    floor = float(y.min() - GAP * np.ptp(y))
    ceiling = float(y.max() + GAP * np.ptp(y))
    return [_exponential(y, floor), _exponential(y, ceiling), _sigmoid(y, floor, ceiling)]
