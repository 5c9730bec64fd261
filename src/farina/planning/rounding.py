"""Settings as one can dial them in, which still meet the constraints."""

import math

import numpy as np

from farina.analysis.factors import Factors, Range
from farina.planning.coding import even_settings
from farina.planning.space import Space
from farina.records import Floats

DIGITS = 3
MOST_DIGITS = 8
_MORE_DECIMALS = 2  # allowed to keep a range's ends and middle as they are
_NEIGHBORS = 256
_REACHES = (0, 1, 3, 10)  # in steps


def _decimals(own: Range, digits: int) -> int:
    least = digits - math.ceil(math.log10(own.high - own.low) - 1e-9)
    landmarks = np.array([own.low, (own.low + own.high) / 2, own.high])
    for decimals in range(least, least + _MORE_DECIMALS + 1):
        if np.abs(landmarks.round(decimals) - landmarks).max() < 1e-6 * 10.0**-decimals:
            return decimals
    return least


class Grid:
    """Each factor's own step, or else one that gives its range `digits` digits."""

    def __init__(self, space: Space, digits: int) -> None:
        self.space = space
        ranges = space.factors.ranges
        unstepped = [k for k, own in enumerate(ranges) if own.high > own.low and not own.step]
        self.decimals = {k: _decimals(ranges[k], digits) for k in unstepped}
        # A mixture's components must be able to make up each other's rounding.
        shares = [k for k in unstepped if space.mixture and k in space.mixture.places]
        self.decimals |= dict.fromkeys(shares, max((self.decimals[k] for k in shares), default=0))
        self.factors = Factors(ranges=list(map(self._range, range(len(ranges)))), limits=space.factors.limits)

    def _range(self, place: int) -> Range:
        own = self.space.factors.ranges[place]
        if place not in self.decimals:
            return own
        step = 10.0 ** -self.decimals[place]
        low = round(math.ceil(own.low / step - 1e-6) * step, self.decimals[place])
        high = round(math.floor(own.high / step + 1e-6) * step, self.decimals[place])
        return Range(low=low, high=high, step=step)

    def nearest(self, settings: Floats) -> Floats:
        """Without regard to the constraints."""
        rounded = settings.copy()
        for k in np.flatnonzero(self.factors.step):
            own = self.factors.ranges[k]
            on_grid = own.low + np.round((settings[:, k] - own.low) / own.step) * own.step
            rounded[:, k] = [float(f"{value:.12g}") for value in np.clip(on_grid, own.low, own.high)]
            rounded[np.abs(on_grid) < 1e-9 * own.step, k] = 0.0
        return rounded

    def _allowed_near(self, setting: Floats) -> Floats:
        generator = np.random.default_rng(0)  # the same for each run, so that replicates stay alike
        factors = self.factors
        for reach in _REACHES:
            shifts = generator.uniform(-0.5 - reach, 0.5 + reach, (_NEIGHBORS, len(setting))) * factors.step
            near = self.nearest(factors.decode(factors.encode(self.nearest(setting + shifts))))
            if len(allowed := near[factors.violation(near) == 0]):
                break
        else:
            if not self.space.factors.violation(setting[None])[0] and self._is_on_declared_steps(setting):
                return setting  # the constraints need more digits
            allowed = even_settings(self.space)
        distances = np.square(factors.encode(allowed) - factors.encode(setting[None])).sum(axis=1)
        closest: Floats = allowed[distances.round(12).argmin()]
        return closest

    def _is_on_declared_steps(self, setting: Floats) -> bool:
        stepped = self.space.factors.step > 0
        return np.allclose(self.nearest(setting[None])[0, stepped], setting[stepped], rtol=1e-9, atol=0)

    def rounded(self, settings: Floats) -> Floats:
        rounded = self.nearest(settings)
        for row in np.flatnonzero(self.factors.violation(rounded)):
            rounded[row] = self._allowed_near(settings[row])
        return rounded
