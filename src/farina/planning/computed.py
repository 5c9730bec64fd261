"""Designs that are computed for the space, and so suit any constraints and existing runs."""

import numpy as np

from farina.planning.blocking import balanced_blocks, even_blocks
from farina.planning.coding import even_settings, from_coded, varied
from farina.planning.layouts import Kind, Layout
from farina.planning.optimal import optimal_design
from farina.planning.polynomial import Polynomial, least_runs
from farina.planning.space import Space
from farina.records import Floats

SPARE_RUNS = 5  # beyond the model's terms, to measure the noise
_MOST_USUAL_TERMS = 66  # a quadratic in ten factors
_RUNS_PER_FACTOR = 10
_ANY_NUMBER = 10**6
_ALIKE = 0.03  # of the distance that the runs span in a factor


def full_model_runs(kind: Kind) -> int:
    """The fewest runs that determine the fullest model."""
    return Polynomial.for_runs(kind.space, _ANY_NUMBER).size


def _as_repeats(space: Space, settings: Floats) -> Floats:
    """Runs that hardly differ are made the same, so that they measure the noise."""
    reach = _ALIKE * np.ptp(settings, axis=0)
    reach[space.factors.categories] = 0
    merged = settings.copy()
    for row, setting in enumerate(settings):
        merged[row] = merged[(np.abs(merged - setting) <= reach).all(axis=1).argmax()]
    return merged


class Optimal(Kind):
    name = "optimal"
    purpose = "places the runs so that predictions are as precise as possible, on average"

    def obstacle(self) -> str | None:
        return None

    def least_runs(self) -> int:
        return max(1, least_runs(self.space) - len(self.request.existing)) + self.request.blocks - 1

    def usual_runs(self) -> int:
        terms = full_model_runs(self)
        if terms > _MOST_USUAL_TERMS:
            terms = least_runs(self.space)
        known = len(np.unique(self.request.existing, axis=0))
        return max(terms - known, 0) + SPARE_RUNS + self.request.blocks - 1

    def lay_out(self, runs: int) -> Layout:
        request = self.request
        blocks = even_blocks(runs, request.blocks)
        settings = optimal_design(
            self.space,
            runs,
            existing=request.existing if len(request.existing) else None,
            blocks=blocks if request.blocks > 1 else None,
            seed=request.seed,
        )
        return Layout("I-optimal design", _as_repeats(self.space, settings), blocks)


class SpaceFilling(Kind):
    name = "space-filling"
    purpose = "spreads the runs evenly, and assumes no shape of the response"

    def obstacle(self) -> str | None:
        return None

    def least_runs(self) -> int:
        return 1 if len(self.request.existing) else 2

    def usual_runs(self) -> int:
        return _RUNS_PER_FACTOR * len(varied(self.space))

    def _latin_hypercube(self, runs: int, generator: np.random.Generator) -> Floats:
        from scipy.stats import qmc

        places = varied(self.space)
        shares = qmc.LatinHypercube(len(places), scramble=False, optimization="random-cd", rng=generator).random(runs)
        # A stepped factor's ends are values like any other, and get as large a share of the runs.
        factors = self.space.factors
        widening = 1 + factors.step[places] / np.maximum((factors.high - factors.low)[places], 1e-300)
        return from_coded(self.space, np.clip((2 * shares - 1) * widening, -1, 1), places)

    def _positions(self, settings: Floats) -> Floats:
        """In which two levels of a category are as far apart as the ends of a range."""
        factors = self.space.factors
        numbers = np.delete(factors.encode(settings), factors.categories, axis=1)
        levels = [(settings[:, [k]] == factors.ranges[k].choices) / np.sqrt(2) for k in factors.categories]
        return np.hstack([numbers, *levels])

    def _far_apart(self, runs: int, generator: np.random.Generator) -> Floats:
        """Each run is as far as possible from all before it."""
        candidates = generator.permutation(even_settings(self.space))
        positions = self._positions(candidates)
        gaps = np.full(len(candidates), np.inf)
        for position in self._positions(self.request.existing):
            gaps = np.minimum(gaps, np.square(positions - position).sum(axis=1))
        picked = []
        for _ in range(runs):
            if not gaps.any():  # every setting has been used, so a round of replicates starts
                gaps[:] = np.inf
            picked.append(int(gaps.argmax()))
            gaps = np.minimum(gaps, np.square(positions - positions[picked[-1]]).sum(axis=1))
        return candidates[picked]

    def lay_out(self, runs: int) -> Layout:
        generator = np.random.default_rng(self.request.seed)
        if self.space.factors.limits or len(self.request.existing):
            title, settings = "Space-filling design", self._far_apart(runs, generator)
        else:
            title, settings = "Latin hypercube design", self._latin_hypercube(runs, generator)
        return Layout(title, settings, balanced_blocks(self.space, settings, self.request.blocks))
