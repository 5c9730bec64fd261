"""The one ranking of inputs that sentences, figures and tables share."""

from dataclasses import dataclass

import numpy as np

from farina.records import Floats

TIED_FROM = 0.9  # of another input's effect
MATTERS_FROM = 0.2  # of the leading input's effect


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """Of the inputs at `places`. `values` and `margins` have an entry for every input."""

    places: list[int]
    values: Floats
    margins: Floats
    is_variance: bool
    """Whether the values are shares of variance, which go with the square of an effect."""

    @property
    def order(self) -> list[int]:
        return sorted(self.places, key=lambda k: -self.values[k])

    def _reaches(self, k: int, share: float, leader: int) -> bool:
        return bool(self.values[k] >= (share**2 if self.is_variance else share) * self.values[leader])

    def _ties(self, k: int, leader: int) -> bool:
        overlaps = self.values[leader] - self.values[k] <= self.margins[leader] + self.margins[k]
        return bool(overlaps) or self._reaches(k, TIED_FROM, leader)

    @property
    def tiers(self) -> list[list[int]]:
        """The inputs that matter, the leading ones first. Those of one tier cannot be told from its first."""
        order = self.order
        tiers: list[list[int]] = []
        for k in order:
            if self.values[k] <= 0 or not self._reaches(k, MATTERS_FROM, order[0]):
                break
            if tiers and self._ties(k, tiers[-1][0]):
                tiers[-1].append(k)
            else:
                tiers.append([k])
        return tiers


def relative_to_leader(values: Floats) -> Floats:
    """Each line over its largest entry."""
    relative: Floats = values / np.maximum(values.max(axis=1, keepdims=True), 1e-300)
    return relative
