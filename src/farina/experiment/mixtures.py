"""Mixtures: inputs that are shares of one total."""

import numpy as np

from farina.errors import FarinaError, listing
from farina.records import Floats, Indices, Record
from farina.study import Mixture
from farina.tables.names import resolve
from farina.tables.samples import Column

MOST_INPUTS = 30
TOLERANCE = 0.021  # of the total: six shares of 0.17 make 1.02
MOST_STRAYS = 0.1  # the share of the rows that may miss the total by a typo
_USUAL_TOTALS = (1.0, 100.0, 1000.0)


class FoundMixture(Record):
    components: list[str]
    places: list[int]
    """Among the given columns."""
    total: float
    is_declared: bool

    def misses(self, given: Floats) -> Indices:
        """The rows whose components do not add up."""
        return np.flatnonzero(np.abs(given[:, self.places].sum(axis=1) - self.total) > TOLERANCE * self.total)

    def rebalanced(self, given: Floats, moved: int | None = None) -> Floats:
        """The rows with their components scaled to the total. One that was `moved` keeps its value.

        The others then keep their proportions, which is Cox's direction.
        """
        others = [place for place in self.places if place != moved]
        room = self.total - given[:, [moved]] if moved in self.places else np.full((len(given), 1), self.total)
        shares = given[:, others] + 1e-12 * self.total  # all zero become all equal
        balanced = given.copy()
        balanced[:, others] = shares / shares.sum(axis=1, keepdims=True) * np.maximum(room, 0)
        return balanced


def declared_mixture(mixture: Mixture, columns: list[Column], given: Floats, file_rows: Indices) -> FoundMixture:
    names = [column.name for column in columns]
    places = [names.index(resolve(name, names, "input for 'mixture' called")) for name in mixture.components]
    if any(columns[place].levels for place in places):
        raise FarinaError("a mixture can only hold numeric inputs.")
    found = FoundMixture(components=[names[k] for k in places], places=places, total=mixture.total, is_declared=True)
    if len(misses := found.misses(given)):
        sums = [f"{value:.4g}" for value in given[misses][:, places].sum(axis=1)]
        rows = f"rows {listing(file_rows[misses])} add" if len(misses) > 1 else f"row {file_rows[misses[0]]} adds"
        raise FarinaError(
            f"mixture: {listing(found.components)} should add up to {mixture.total:g}, but {rows}"
            f" up to {', '.join(sums[:12])}. Correct the rows or the 'total', name any"
            " missing component, or leave the rows out with 'exclude_rows'."
        )
    return found


def _partners(values: Floats, first: int) -> list[int]:
    """The columns that fall by one as column `first` rises by one. The worst rows are left out, for typos."""
    others = np.delete(np.arange(values.shape[1]), first)
    x = np.column_stack([values[:, others], np.ones(len(values))])
    rows = np.arange(len(values))
    kept = len(values) - int(MOST_STRAYS * len(values))
    for _ in range(3):
        slopes = np.linalg.lstsq(x[rows], values[rows, first])[0]
        rows = np.argsort(np.abs(x @ slopes - values[:, first]), kind="stable")[:kept]
    partners: list[int] = others[np.abs(slopes[:-1] + 1) < 0.2].tolist()
    return partners


def _constant_total(shares: Floats) -> float | None:
    sums = shares.sum(axis=1)
    total = float(np.median(sums))
    miss = np.quantile(np.abs(sums - total), 1 - MOST_STRAYS, method="lower")
    # Large columns that hardly vary have a nearly constant sum too.
    if total <= 0 or miss > TOLERANCE * total or miss > 0.1 * np.median(shares.std(axis=0)):
        return None
    return next((usual for usual in _USUAL_TOTALS if abs(total - usual) <= TOLERANCE * usual), float(f"{total:.6g}"))


def find_mixture(columns: list[Column], given: Floats) -> FoundMixture | None:
    """The inputs whose sum is constant, but for rounding; None if there are none."""
    complete = given[~np.isnan(given).any(axis=1)]
    if len(columns) > MOST_INPUTS or len(complete) < 4:
        return None
    candidates = [
        k for k, c in enumerate(columns) if not c.levels and np.ptp(complete[:, k]) > 0 <= complete[:, k].min()
    ]
    values = complete[:: len(complete) // 2000 + 1, candidates]
    if len(candidates) < 2 or len(np.unique(values, axis=0)) < len(candidates) + 2:
        return None
    for first in range(len(candidates)):
        members = sorted([first, *_partners(values, first)])
        if len(members) > 1 and (total := _constant_total(values[:, members])):
            places = [candidates[k] for k in members]
            return FoundMixture(
                components=[columns[k].name for k in places], places=places, total=total, is_declared=False
            )
    return None
