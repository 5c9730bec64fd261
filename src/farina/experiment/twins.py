"""A factor that stands in the table twice: as it was set, and in coded form."""

import numpy as np

from farina.experiment.restating import is_copy
from farina.experiment.role_columns import Candidate, are_one_to_one
from farina.tables import role_names

_CODED_LIMIT = 3.0  # the axial points of a rotatable design in six factors lie at 2.83
_CODED_REACH = 0.7
_ROWS_PER_LEVEL = 1.5


def actual_twin(column: Candidate, others: list[Candidate]) -> Candidate | None:
    """The column of which this one is the coded form, if there is one."""
    if not is_coded(column):
        return None
    for other in others:
        if not is_coded(other) and _are_twins(column, other):
            return other
    return None


def is_coded(column: Candidate) -> bool:
    """Whether its values could be codes: from about −1 to 1, or numbers that follow each other."""
    if column.is_label or not column.varies or column.unit:
        return False
    if _is_centered(column):
        return True
    if column.is_whole and column.is_named(role_names.LABEL):
        return True
    return column.counts_from_one and column.repeats


def _is_centered(column: Candidate) -> bool:
    reaches = np.array([-column.known.min(), column.known.max()])
    return bool(reaches.min() >= _CODED_REACH and reaches.max() <= _CODED_LIMIT)


def _are_twins(coded: Candidate, actual: Candidate) -> bool:
    # Any two columns without repeats are one to one, so those must lie on a line.
    if len(coded.known) < _ROWS_PER_LEVEL * len(coded.levels):
        return not actual.is_label and not _is_on_same_scale(coded, actual) and is_copy(actual, coded)
    if actual.is_label and coded.is_quantity:
        return False
    return are_one_to_one(coded, actual)


def _is_on_same_scale(first: Candidate, second: Candidate) -> bool:
    """As neighboring channels of a spectrum are."""
    return second.varies and bool(abs(first.known.mean() - second.known.mean()) < first.known.std())
