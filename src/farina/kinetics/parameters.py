"""What a parameter of an equation stands for. That gives its unit, and where to look for its value."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from farina.records import Floats


@dataclass(frozen=True)
class Sketch:
    """A curve at a glance."""

    first: float
    last: float
    duration: float

    @staticmethod
    def of(times: Floats, values: Floats) -> "Sketch":
        first = values[times == times.min()].mean()
        last = values[times == times.max()].mean()
        return Sketch(float(first), float(last), float(times.max()) or 1.0)

    @property
    def change(self) -> float:
        return self.last - self.first or 1e-6 * self.first or 1.0


class Level(Enum):
    """Heights that may differ between curves of one shape."""

    START = auto()
    END = auto()


Guess = Callable[[Sketch, Floats, Floats], Floats]
"""From a curve, numbers between 0 and 1, and the exponents that go with them, to possible values."""


@dataclass(frozen=True)
class Role:
    unit: str
    """With {y} and {t} for the units of the values and the times."""
    guess: Guess
    level: Level | None = None
    may_vanish: bool = True
    """Whether 0 is an ordinary value, so that a standard error above it is no failure."""


def _decades(shares: Floats, low: float, high: float) -> Floats:
    return 10 ** (low + (high - low) * shares)


def _rates(curve: Sketch, shares: Floats, exponents: Floats) -> Floats:
    return _decades(shares, -1.5, 1.7) / curve.duration


def _anything(curve: Sketch, shares: Floats, exponents: Floats) -> Floats:
    """Around each size that the data offer. A fifth are negative."""
    height = max(abs(curve.first), abs(curve.last)) or 1.0
    time = curve.duration
    sizes = np.array([1, 1, 1 / time, 1 / time, time, height, height / time, 1 / height, time / height, time**-2])
    which, rest = np.divmod(shares * len(sizes), 1)
    fifth, within = np.divmod(rest * 5, 1)
    values: Floats = np.where(fifth == 0, -1, 1) * sizes[which.astype(int)] * _decades(within, -1.3, 1.3)
    return values


START = Role("{y}", lambda curve, shares, _: np.full(len(shares), curve.first), Level.START)
END = Role("{y}", lambda curve, shares, _: curve.first + curve.change * _decades(shares, 0, 0.3), Level.END)
RISE = Role("{y}", lambda curve, shares, _: curve.change * _decades(shares, 0, 0.5), Level.END, may_vanish=False)
SHARE = Role("", END.guess, Level.END)
SLOPE = Role("{y}/{t}", lambda curve, shares, _: abs(curve.change) / curve.duration * _decades(shares, -0.2, 1))
BEND = Role("1/{t}²", lambda curve, shares, _: shares / curve.duration**2)
RATE = Role("1/{t}", _rates, may_vanish=False)
DRIFT = Role("1/{t}", _rates)
RATE_TO_POWER = Role("1/{t}ⁿ", lambda curve, shares, n: _rates(curve, shares, n) ** n, may_vanish=False)
RATE_PER_AMOUNT = Role(
    "1/({y}·{t})", lambda curve, shares, n: _rates(curve, shares, n) / (curve.first or 1), may_vanish=False
)
DURATION = Role("{t}", lambda curve, shares, n: 1 / _rates(curve, shares, n), may_vanish=False)
LAG = Role("{t}", lambda curve, shares, _: 0.7 * curve.duration * shares)
EXPONENT = Role("", lambda curve, shares, n: n, may_vanish=False)
SLOWNESS = Role("{t}/{y}", lambda curve, shares, _: curve.duration / curve.change * _decades(shares, -1.5, 0.1))
CAPACITY = Role("1/{y}", lambda curve, shares, _: shares / curve.change, Level.END)
UNKNOWN = Role("", _anything)
UNKNOWN_HEIGHT = Role("", _anything, Level.END)


def exponents(shares: Floats) -> Floats:
    return _decades(shares, -0.4, 0.6)
