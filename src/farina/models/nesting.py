"""Nested labels: a variety is only ever predicted within its predicted species."""

from itertools import permutations

import numpy as np

from farina.models.arithmetic import equal, first_largest
from farina.records import Floats, Indices, Positions, Record
from farina.tables.samples import Column

_TINY = 1e-200  # keeps a family whose members are all impossible from dividing 0 by 0


class Nesting(Record):
    """Two class outputs, by their positions, of which each `fine` class belongs to one `coarse` class."""

    fine: int
    coarse: int
    parents: Positions
    """The coarse class of each fine class; -1 for one that training never saw."""

    def share_out(self, fine: Floats, coarse: Floats) -> Floats:
        """Each coarse class's probability, divided among its fine classes."""
        membership = (self.parents[:, None] == np.arange(coarse.shape[1])).astype(float)
        fine = fine + _TINY
        family_totals = (fine @ membership) @ membership.T
        # A class without a parent has no family to divide by, and gets nothing.
        family_totals = family_totals + np.where(self.parents < 0, 1.0, 0.0)
        shared: Floats = fine / family_totals * (coarse @ membership.T)
        return shared

    def choose(self, fine: Floats, coarse_class: Floats) -> Floats:
        """For each row, the most probable of the `fine` classes within its `coarse_class`."""
        is_member = equal(coarse_class[:, None], self.parents.astype(float))
        # A symbol cannot be branched on, so the other classes' probabilities are pushed below 0.
        return first_largest(fine + (is_member - 1) * 2)


def find_nestings(outputs: list[Column], measured: Floats) -> list[Nesting]:
    """Each class output with its nearest coarser one, coarsest first.

    Parameters
    ----------
    outputs
        All outputs. Numeric ones are passed over.
    measured
        The training rows, with a column for each output, and classes as indices of their levels.
    """
    classes = [k for k, output in enumerate(outputs) if output.levels]
    classes.sort(key=lambda k: outputs[k].width)
    nearest: dict[int, Nesting] = {}
    for coarse, fine in permutations(classes, 2):
        parents = _parents(measured[:, fine], measured[:, coarse], outputs[fine].width)
        if parents is not None:  # a later match has more classes, so it is nearer
            nearest[fine] = Nesting(fine=fine, coarse=coarse, parents=parents)
    return [nearest[k] for k in classes if k in nearest]


def _parents(fine: Floats, coarse: Floats, fine_width: int) -> Indices | None:
    """The coarse class of each fine class; None unless the rows show that the two are nested."""
    has_both = ~np.isnan(fine) & ~np.isnan(coarse)
    pairs = np.unique(np.column_stack([fine, coarse])[has_both], axis=0).astype(int)
    paired_fine, paired_coarse = pairs.T
    fine_classes = _classes_in(fine)
    coarse_classes = _classes_in(coarse)
    all_are_paired = set(paired_fine) == fine_classes and set(paired_coarse) == coarse_classes
    each_has_one_parent = len(pairs) == len(fine_classes)
    is_finer = len(fine_classes) > len(coarse_classes)
    if not (all_are_paired and each_has_one_parent and is_finer):
        return None
    parents = np.full(fine_width, -1)
    parents[paired_fine] = paired_coarse
    return parents


def _classes_in(values: Floats) -> set[float]:
    return set(values[~np.isnan(values)])
