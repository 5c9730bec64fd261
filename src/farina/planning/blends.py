"""The textbook designs for mixtures."""

import numpy as np

from farina.planning.coding import crossed, from_coded, varied
from farina.planning.layouts import Kind, Layout, most_informative
from farina.records import Floats, Indices

MOST_COMPONENTS = 10
_MOST_FOR_CENTROID = 5  # components; the design doubles with each
_REPEATS = 3
_TOLERANCE = 1e-9


def _distinct(shares: Floats) -> Floats:
    _, first = np.unique(shares.round(9), axis=0, return_index=True)
    return shares[np.sort(first)]


class Blends(Kind):
    """Works in pseudo-components: shares of what is left when each component has its minimum."""

    name = "mixture"
    purpose = "varies the shares of a blend while their total stays the same"

    @property
    def _components(self) -> Indices:
        return np.intersect1d(self.space.mixture.places if self.space.mixture else [], varied(self.space)).astype(int)

    @property
    def _others(self) -> Indices:
        return np.setdiff1d(varied(self.space), self._components)

    @property
    def _left(self) -> float:
        assert self.space.mixture
        return float(self.space.mixture.total - self.space.factors.low[self.space.mixture.places].sum())

    @property
    def _most_shares(self) -> Floats:
        return np.minimum((self.space.factors.high - self.space.factors.low)[self._components] / self._left, 1)

    @property
    def is_simplex(self) -> bool:
        """Whether no component's maximum cuts off a corner."""
        return bool((self._most_shares > 1 - _TOLERANCE).all())

    def obstacle(self) -> str | None:
        if len(self.request.existing):
            return super().obstacle()
        if not 2 <= len(self._components) <= MOST_COMPONENTS:
            return f"needs a mixture of 2 to {MOST_COMPONENTS} components"
        if len(np.setdiff1d(self._others, self.ungraded)):
            return "cannot vary numeric factors outside the mixture"
        return None

    def least_runs(self) -> int:
        return len(self._components) * self.combinations(self._others)

    def usual_runs(self) -> int:
        count = len(self._components)
        return (count * (count + 1) // 2 + count + 1) * self.combinations(self._others) + _REPEATS

    def _settings(self, shares: Floats) -> Floats:
        settings = from_coded(self.space, shares[:, :0], self._components[:0])
        settings[:, self._components] += shares * self._left
        return crossed(self.space, settings, self._others)

    def _on_simplex(self, runs: int) -> tuple[str, Floats]:
        import pydoe

        count = len(self._components)
        lattice = pydoe.simplex_lattice_design(count, 2)
        inner = pydoe.mixture_axial_design(count)
        options = [("Simplex-lattice design", lattice)]
        if count <= _MOST_FOR_CENTROID:
            centroid = pydoe.simplex_centroid_design(count)
            options.append(("Simplex-centroid design", centroid))
            options.append(("Augmented simplex-centroid design", _distinct(np.vstack([centroid, inner]))))
        options.append(("Augmented simplex-lattice design", _distinct(np.vstack([lattice, inner]))))
        options.append(("Simplex-lattice design of degree 1", np.eye(count)))
        options.append(("Axial mixture design", np.vstack([np.eye(count), inner[:1]])))
        fitting = [option for option in options if len(option[1]) * self.combinations(self._others) <= runs]
        title, shares = max(fitting, key=lambda option: len(option[1]))
        return title, self._settings(shares)

    def _within_bounds(self, runs: int) -> Floats:
        """The region's vertices, the middles of its edges, and its center; or the most telling of them."""
        import pydoe

        most = self._most_shares
        vertices = pydoe.extreme_vertices_design(np.zeros(len(most)), most)
        at_bounds = np.hstack([vertices < _TOLERANCE, vertices > most - _TOLERANCE]).astype(int)
        first, second = np.nonzero(np.triu(at_bounds @ at_bounds.T >= len(most) - 2, 1))
        center = vertices.mean(axis=0, keepdims=True)
        candidates = self._settings(_distinct(np.vstack([vertices, (vertices[first] + vertices[second]) / 2, center])))
        wanted = min(runs, max(runs - _REPEATS, self.usual_runs() - _REPEATS))
        if len(candidates) <= wanted:
            return candidates
        terms = len(most) * (len(most) + 1) // 2 * self.combinations(self._others)
        if wanted <= terms:
            return most_informative(self.space, candidates, candidates[:0], wanted)
        centers = self._settings(center)[:1]
        others = candidates[~np.isclose(candidates, centers).all(axis=1)]
        return np.vstack([most_informative(self.space, others, centers, wanted - 1), centers])

    def lay_out(self, runs: int) -> Layout:
        if self.is_simplex:
            return self.filled(*self._on_simplex(runs), runs, has_center=False)
        return self.filled("Extreme-vertices design", self._within_bounds(runs), runs, has_center=False)
