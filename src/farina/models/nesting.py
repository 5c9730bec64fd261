"""Nested labels: a variety is only ever predicted within its predicted species."""

from itertools import permutations

import numpy as np

from farina.records import Floats, Positions, Record
from farina.tables.samples import Column


class Nesting(Record):
    fine: int
    coarse: int
    parents: Positions
    """The coarse class of each fine class; -1 for one that training never saw."""

    def share_out(self, fine: Floats, coarse: Floats) -> Floats:
        """Each coarse class's probability, divided among its fine classes."""
        family = (self.parents[:, None] == np.arange(coarse.shape[1])) * 1.0
        fine = fine + 1e-200
        totals = (fine @ family) @ family.T + (self.parents < 0) * 1.0
        shared: Floats = fine / totals * (coarse @ family.T)
        return shared


def find_nestings(outputs: list[Column], measured: Floats) -> list[Nesting]:
    """Each class output with its nearest coarser one, coarsest first."""
    found: dict[int, Nesting] = {}
    classes = sorted((k for k, output in enumerate(outputs) if output.levels), key=lambda k: outputs[k].width)
    for coarse, fine in permutations(classes, 2):
        pairs = np.unique(
            measured[:, [fine, coarse]][~np.isnan(measured[:, [fine, coarse]]).any(axis=1)], axis=0
        ).astype(int)
        complete = all(
            set(pairs[:, side]) == set(measured[~np.isnan(measured[:, k]), k]) for side, k in enumerate((fine, coarse))
        )
        if complete and len(set(pairs[:, 0])) == len(pairs) > len(set(pairs[:, 1])):
            parents = np.full(outputs[fine].width, -1)
            parents[pairs[:, 0]] = pairs[:, 1]
            found[fine] = Nesting(fine=fine, coarse=coarse, parents=parents)
    return [found[k] for k in classes if k in found]
