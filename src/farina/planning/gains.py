"""What a run would add to the best results so far, in each possible world.

A front's hypervolume is the mean, over directions from the worst corner, of the m-th power of how far the front reaches
in each, for m goals (Zhang and Golovin 2020). With one goal that is the improvement on the best result.
"""

import numpy as np
from scipy.special import ndtri

from farina.analysis.goals import Goals
from farina.records import Floats

DIRECTIONS = 6  # in each world
WORST = 1.1  # the corner, as an objective; 1 is the worst measured or allowed
NEAR_MISS = 0.02  # the worth of missing the limits by less, which counts only until they are met


class Gains:
    """Takes values by setting, world and column, as `Goals` orders those."""

    def __init__(self, goals: Goals, worlds: int, generator: np.random.Generator) -> None:
        self._goals = goals
        aims = len(goals.aims)
        count = DIRECTIONS if aims > 1 else 1
        strata = generator.permuted(np.tile(np.arange(count), (aims, worlds, 1)), axis=2)
        directions = ndtri(0.5 + (strata + generator.random(strata.shape)) / count / 2) + 1e-6
        self._inverse_directions = (np.linalg.norm(directions, axis=0) / directions).astype(np.float32)
        self._reached = np.full((worlds, count), -np.inf, np.float32)
        self._has_limits = any(wanted.has_limits for wanted in goals.each)

    def _reach(self, values: Floats) -> Floats:
        """By setting, world and direction."""
        flat = values.reshape(-1, values.shape[2])
        margins = (WORST - self._goals.objectives(flat).T).astype(np.float32).reshape(-1, *values.shape[:2], 1)
        reach = margins[0] * self._inverse_directions[0]
        for margin, inverse in zip(margins[1:], self._inverse_directions[1:], strict=True):
            np.minimum(reach, margin * inverse, out=reach)
        if len(margins) > 1:
            reach *= np.abs(reach) ** (len(margins) - 1)
        if self._has_limits:
            missed = self._goals.shortfall(flat).reshape(*values.shape[:2], 1)
            reach = np.where(missed > 0, -NEAR_MISS * missed, np.maximum(reach, 0))
        found: Floats = reach
        return found

    def add(self, values: Floats) -> None:
        """Count these settings as run."""
        self._reached = np.maximum(self._reached, self._reach(values).max(axis=0))

    def expected(self, values: Floats) -> Floats:
        """For each setting. With one goal, it is a share of the measured range."""
        gains: Floats = np.maximum(self._reach(values) - self._reached, 0).mean(axis=(1, 2), dtype=np.float64)
        return gains
