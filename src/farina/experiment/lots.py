"""Columns that say which rows belong together: samples, lots, trials and blocks."""

from dataclasses import dataclass

import numpy as np

from farina.experiment.bookkeeping import MANY_SAMPLES
from farina.experiment.role_columns import MOST_COMPARED, Candidate, are_one_to_one, label_numbers
from farina.experiment.role_evidence import profiles, share_within
from farina.experiment.role_findings import Reason
from farina.experiment.twins import is_coded
from farina.records import Floats
from farina.tables import role_names
from farina.tables.group_labels import group_labels, group_numbers

_FEWEST_GROUPS = 3  # two lots are blocks: holding one out leaves nothing to tell how lots vary
_FEWEST_LOT_NUMBERS = 6
_MANY_LOTS = 8
_ROWS_PER_LOT = 2
# Shares of the inputs' variance that lie within a sample. A name that says 'sample' needs less proof.
_CLOSE = 0.1
_VERY_CLOSE = 0.02
_ROUND_MULTIPLE = 5


@dataclass(frozen=True, eq=False)
class Grouping:
    """A column, read as a study's `group` is."""

    column: Candidate
    labels: Floats
    count: int

    @property
    def is_as_written(self) -> bool:
        return len(self.column.known) == len(self.labels) and len(self.column.levels) == self.count

    @property
    def is_contiguous(self) -> bool:
        return bool(np.count_nonzero(np.diff(self.labels)) == self.count - 1)

    def holds_constant(self, values: Floats) -> bool:
        """Whether all rows of a group have the same value, where they have one."""
        known = ~np.isnan(values)
        order = np.argsort(self.labels[known], kind="stable")
        same_group = np.diff(self.labels[known][order]) == 0
        return bool((np.diff(values[known][order])[same_group] == 0).all())


def grouping_of(column: Candidate) -> Grouping | None:
    """None unless the column gives every row a group, and some rows the same one."""
    if column.is_label:
        labels = label_numbers(group_labels(column.texts).texts)
    elif (column.is_whole or column.is_named(role_names.SAMPLE)) and not column.cells.values.faults:
        labels, _ = group_numbers(column.values)
    else:
        return None
    count = len(np.unique(labels))
    if np.isnan(labels).any() or not 1 < count < len(labels):
        return None
    return Grouping(column, labels, count)


def kind_of_grouping(grouping: Grouping, inputs: list[Candidate], outputs: list[Candidate]) -> Reason | None:
    """A block, a lot or a sample; or None for a column that may be an input."""
    column = grouping.column
    if column.is_named(role_names.LABEL, role_names.TREATMENT):
        return None
    if column.is_named(role_names.BLOCK):
        return Reason.BLOCK if grouping.is_as_written else None
    if column.is_named(role_names.LOT, role_names.TRIAL):
        if grouping.count >= _FEWEST_GROUPS:
            return Reason.LOT
        return Reason.BLOCK if grouping.is_as_written else None
    if _names_samples(grouping, inputs):
        return Reason.SAMPLE
    if _behaves_as_lots(grouping, inputs, outputs):
        return Reason.LOT
    return None


def _names_samples(grouping: Grouping, inputs: list[Candidate]) -> bool:
    if grouping.count < _FEWEST_GROUPS:
        return False
    if grouping.column.is_named(role_names.SAMPLE):
        return grouping.count >= MANY_SAMPLES or share_within(grouping.labels, inputs) < _CLOSE
    if not grouping.column.is_label and not _counts_up(grouping):
        return False
    return grouping.count >= _MANY_LOTS and _are_replicates(grouping, inputs)


def _counts_up(grouping: Grouping) -> bool:
    column = grouping.column
    return column.counts_from_one and not column.is_quantity and bool((np.diff(grouping.labels) >= 0).all())


def _are_replicates(grouping: Grouping, inputs: list[Candidate]) -> bool:
    # Time, with the one measurement that follows it, is no sample number.
    if not grouping.column.is_label and len(inputs) < 2:
        return False
    return share_within(grouping.labels, inputs) < _VERY_CLOSE


def _behaves_as_lots(grouping: Grouping, inputs: list[Candidate], outputs: list[Candidate]) -> bool:
    column = grouping.column
    if grouping.count < _FEWEST_LOT_NUMBERS or len(grouping.labels) < _ROWS_PER_LOT * grouping.count:
        return False
    if len(inputs) > MOST_COMPARED:
        return False
    if column.is_label:
        return _has_nested_input(grouping, inputs)
    if not _could_number_lots(column, inputs):
        return False
    if all(grouping.holds_constant(other.values) for other in inputs):  # replicates of a setting
        return False
    found = profiles(column, inputs, outputs)
    if any(profile.has_trend for profile in found):
        return False
    if _has_nested_input(grouping, inputs):
        return True
    # Codes from 1 to k are varieties, unless they are many and each was run in one go.
    if column.counts_from_one and not (grouping.count >= MANY_SAMPLES and grouping.is_contiguous):
        return False
    return any(profile.is_rough for profile in found)


def _has_nested_input(grouping: Grouping, inputs: list[Candidate]) -> bool:
    """Whether there are many lots, each in one run of rows, and some input changes only from lot to lot."""
    if grouping.count < _MANY_LOTS or not grouping.is_contiguous:
        return False
    for other in inputs:
        is_its_code = is_coded(other) and are_one_to_one(other, grouping.column)
        if other.varies and not is_its_code and grouping.holds_constant(other.values):
            return True
    return False


def _could_number_lots(column: Candidate, inputs: list[Candidate]) -> bool:
    """Whole numbers that are neither the round levels of a factor nor one of several measurements of each lot."""
    if not column.is_whole or column.is_quantity:
        return False
    if column.counts_from_one:
        return True
    common_factor = np.gcd.reduce(column.levels.astype(np.int64))
    if column.levels[0] <= 0 or common_factor > 1 or (column.levels % _ROUND_MULTIPLE == 0).mean() > 0.5:
        return False
    if np.ptp(np.diff(column.levels)) == 0 or (np.diff(column.known) >= 0).all():
        return True
    return not any(not other.is_label and are_one_to_one(column, other) for other in inputs)


def widest_group(groupings: list[Grouping]) -> Grouping:
    """The finest grouping, or the coarsest that holds its groups whole: holding out a lot holds out its samples."""
    finest = max(groupings, key=lambda grouping: grouping.count)
    holding = [grouping for grouping in groupings if finest.holds_constant(grouping.labels)]
    return min(holding, key=lambda grouping: grouping.count)
