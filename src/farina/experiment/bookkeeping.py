"""Columns that keep the books of an experiment, and are no part of what was done."""

import re

import numpy as np

from farina.experiment.role_columns import FEWEST_ROWS, MOST_COMPARED, Candidate
from farina.experiment.role_evidence import explain_an_output, has_effect_within, share_within
from farina.experiment.role_findings import Reason
from farina.experiment.set_factors import has_chosen_levels
from farina.records import Floats
from farina.tables import role_names
from farina.tables.limits import MAX_LEVELS

MANY_SAMPLES = 10  # fewer are more likely kinds of sample, and so an input
_MOST_LABELS_PER_ROW = 0.6
_LABELS_ALWAYS_ALLOWED = 3
_MOST_DELETED = 0.1
_FEWEST_CYCLES = 4
_BARELY_VARIES = 0.05
_JMP_PATTERN = re.compile(r"[-−+0aA1-9]*")
_POINT_TYPES = {-1, 0, 1, 2}


def plain_reason(column: Candidate) -> Reason | None:
    """Why the column is no input, as far as its own name and cells can tell."""
    if column.cells.tells_when:
        return Reason.DATE
    if not len(column.known):
        is_unreadable = not column.is_label and bool(column.cells.values.faults)
        return None if is_unreadable else Reason.EMPTY
    if column.is_named(role_names.DESIGN_RECORD) or _is_jmp_pattern(column):
        return Reason.DESIGN_RECORD
    if column.is_named(role_names.REPLICATE) or (column.is_named(role_names.SUBSAMPLE) and _is_cyclic(column)):
        return Reason.REPLICATE_COUNTER
    if not column.cells.named or _is_named_identifier(column):
        return Reason.IDENTIFIER
    if column.is_label and _has_rare_labels(column):
        return Reason.RARE_LABELS
    if column.is_named(role_names.SPREAD) and not role_names.SELENIUM.search(column.name):
        return Reason.SPREAD
    return None


def _is_jmp_pattern(column: Candidate) -> bool:
    """JMP spells each run as '+−0'. A sowing pattern is an input."""
    return column.is_named(role_names.PATTERN) and all(_JMP_PATTERN.fullmatch(text) for text in set(column.texts))


def _is_named_identifier(column: Candidate) -> bool:
    if column.is_named(role_names.LABEL, role_names.TREATMENT) and column.repeats:  # such as 'variety id'
        return False
    can_be_labels = column.is_label or column.is_whole
    if column.is_named(role_names.LOT, role_names.TRIAL, role_names.BLOCK) and can_be_labels:
        return not column.repeats or not column.varies
    if column.is_named(role_names.SAMPLE):
        return not column.repeats or not column.varies or len(column.levels) >= MANY_SAMPLES
    if column.is_named(role_names.COUNTER) and column.is_whole and not column.repeats:
        return True
    return column.is_named(role_names.IDENTIFIER)


def _has_rare_labels(column: Candidate) -> bool:
    allowed = max(len(column.known) * _MOST_LABELS_PER_ROW, _LABELS_ALWAYS_ALLOWED)
    return len(column.levels) > min(MAX_LEVELS, allowed)


def is_run_number(column: Candidate, others: list[Candidate], outputs: list[Candidate]) -> bool:
    """Whether it numbers the rows, in any order, and is neither time nor the only thing that explains an output."""
    if not _numbers_the_rows(column) or column.is_quantity:
        return False
    if not explain_an_output([column], outputs):
        return True
    return explain_an_output([other for other in others if not _numbers_the_rows(other)], outputs)


def _numbers_the_rows(column: Candidate) -> bool:
    """From 0, 1, 101 or 1001. A few rows may have been deleted since."""
    if not column.is_whole or column.repeats or len(column.known) < FEWEST_ROWS:
        return False
    first = column.levels[0]
    if first != 0 and first % 100 != 1:
        return False
    return bool(np.ptp(column.levels) + 1 <= len(column.levels) * (1 + _MOST_DELETED))


def _is_cyclic(column: Candidate) -> bool:
    """Whether it runs 1, 2, 3, 1, 2, 3 down the rows. A cycle may end early."""
    if not column.counts_from_one or not column.varies or len(column.known) < len(column.values):
        return False
    restarts = column.values == column.levels[0]
    goes_on = np.diff(column.values) == 1
    return bool(restarts[0] and restarts.sum() > 1 and (restarts[1:] | goes_on).all())


def _cycles(column: Candidate) -> Floats:
    return np.cumsum(column.values == column.levels[0]).astype(float)


def counts_replicates(column: Candidate, others: list[Candidate], outputs: list[Candidate]) -> bool:
    """Whether it cycles down the rows while the other inputs barely change, and has no effect on any output."""
    if not _is_cyclic(column) or column.is_quantity or column.is_named(role_names.LABEL, role_names.TREATMENT):
        return False
    cycles = _cycles(column)
    if cycles[-1] < _FEWEST_CYCLES or share_within(cycles, others) > _BARELY_VARIES:
        return False
    # The last factor of a factorial cycles too, and may be inert; there the other inputs were set.
    is_named = column.is_named(role_names.TRIAL, role_names.SAMPLE)
    if not is_named and not any(_is_measured_per_cycle(other, cycles) for other in others):
        return False
    return not has_effect_within(column, cycles, outputs)


def _is_measured_per_cycle(column: Candidate, cycles: Floats) -> bool:
    if column.is_label or not column.varies:
        return False
    if len(column.levels) > cycles[-1]:
        return True
    return len(column.levels) >= MANY_SAMPLES and not column.is_whole and not has_chosen_levels(column)


def is_point_type(column: Candidate, others: list[Candidate]) -> bool:
    """Whether it only tells a design's center, axial and corner runs apart: by how many factors are off center."""
    if not column.is_whole or not column.varies or not set(column.levels) <= _POINT_TYPES:
        return False
    factors = [other.sample for other in others[:MOST_COMPARED] if _has_center(other)]
    if len(factors) < 2 or np.isnan(column.sample).any():
        return False
    off_center = np.sum([values != np.nanmedian(values) for values in factors], axis=0)
    at_center = column.sample[off_center == 0]
    if not len(at_center) or at_center[0] in column.sample[off_center > 0]:
        return False
    return all(np.ptp(column.sample[off_center == count]) == 0 for count in np.unique(off_center))


def _has_center(column: Candidate) -> bool:
    if column.is_label or len(column.levels) not in (3, 5):
        return False
    return bool(np.median(column.known) == np.median(column.levels))
