"""Predictions over two factors, or over three components of a mixture, while the other factors are held."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from farina.records import Flags, Floats, Matrix, Record, Vector
from farina.tables.samples import Column

GRID = 25
TRIANGLE_STEPS = 24
MOST_POINTS = 200
MOST_FACTORS = 5
_SAME = 0.02  # of a factor's range, within which a run counts as having the held value


class Map(Record):
    """Of a pair, `grid` is a square of `GRID` settings a side; of three components, a triangular lattice."""

    output: Column
    factors: list[Column]
    grid: Matrix
    values: Vector
    points: Matrix
    """The runs' settings of these factors."""
    measured: Vector
    in_plane: Flags
    """The runs whose other factors are at the held values."""
    outside: Vector | None = None
    """How far beyond the data each setting of the grid lies."""
    chosen: Vector | None = None
    limits: list[float] = []
    """Those that a goal puts on the output."""

    @property
    def is_ternary(self) -> bool:
        return len(self.factors) == 3


@dataclass(frozen=True)
class Plane:
    """The factors at `places` vary; the others stay as in `held`, where NaN averages over a category."""

    columns: list[Column]
    runs: Floats
    held: Floats
    places: list[int]

    def _square(self) -> Floats:
        axes = [np.linspace(np.nanmin(self.runs[:, k]), np.nanmax(self.runs[:, k]), GRID) for k in self.places]
        return np.column_stack([values.ravel() for values in np.meshgrid(*axes)])

    def _triangle(self) -> Floats:
        """Of pseudo-components: all that each component's least share leaves."""
        held = self.held[self.places]
        least = np.minimum(np.nanmin(self.runs[:, self.places], axis=0), held)
        count = TRIANGLE_STEPS
        steps = np.array([(a, b, count - a - b) for a in range(count + 1) for b in range(count + 1 - a)])
        grid: Floats = least + steps / count * (held - least).sum()
        return grid

    @property
    def settings(self) -> Floats:
        """Of all factors, at each point of the grid."""
        grid = self._square() if len(self.places) == 2 else self._triangle()
        settings = np.tile(self.held, (len(grid), 1))
        settings[:, self.places] = grid
        return settings

    @property
    def has_area(self) -> bool:
        """The held components of a mixture may leave the others no room."""
        return bool((np.ptp(self.settings[:, self.places], axis=0) > 1e-9 * np.abs(self.held[self.places])).all())

    def map_of(self, output: Column, values: Floats, measured: Floats) -> Map:
        """`values` are the predictions at `settings`, and `measured` the output in each run."""
        spans = np.nanmax(self.runs, axis=0) - np.nanmin(self.runs, axis=0)
        differs = np.abs(self.runs - self.held) > _SAME * spans
        in_plane = ~np.delete(differs, self.places, axis=1).any(axis=1)
        points = self.runs[:, self.places]
        known = np.flatnonzero(~np.isnan(points.sum(axis=1) + measured))
        shown = known[np.unique(np.column_stack([points, in_plane])[known], axis=0, return_index=True)[1]]
        if len(known) <= MOST_POINTS:
            shown = known
        elif len(shown) > MOST_POINTS:
            shown = known[np.linspace(0, len(known) - 1, MOST_POINTS).astype(int)]
        return Map(
            output=output,
            factors=[self.columns[k] for k in self.places],
            grid=self.settings[:, self.places],
            values=values,
            points=points[shown],
            measured=measured[shown],
            in_plane=in_plane[shown],
        )


def pairs_that_matter(ranked: Sequence[int], mattering: int) -> list[list[int]]:
    """Of the first `mattering` of the `ranked` factors, the leading ones first. A lone one is paired with the next."""
    if not mattering:
        return []
    leading = ranked[: min(max(mattering, 2), MOST_FACTORS)]
    by_rank = sorted(combinations(range(len(leading)), 2), key=lambda pair: pair[::-1])
    return [sorted([leading[first], leading[second]]) for first, second in by_rank]
