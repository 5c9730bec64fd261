"""Numbers that stand for labels, as in variety 1, 2 and 3."""

from farina.experiment.role_columns import MOST_COMPARED, Candidate
from farina.experiment.role_evidence import profiles
from farina.tables import role_names
from farina.tables.limits import MAX_LEVELS

_FEWEST_CODES = 4  # a parabola passes through any three means
_ROWS_PER_CODE = 1.5


def is_label_code(column: Candidate, others: list[Candidate], outputs: list[Candidate]) -> bool:
    """By its name; or because it runs from 1 to k, and an output's means at those levels follow no smooth curve."""
    if not column.is_whole or not column.varies or column.unit:
        return False
    if len(column.levels) > min(MAX_LEVELS, len(column.known) / _ROWS_PER_CODE):
        return False
    if column.is_named(role_names.LABEL, role_names.LOT, role_names.TRIAL, role_names.BLOCK, role_names.SAMPLE):
        return True
    if not column.counts_from_one or column.is_quantity:
        return False
    if column.is_named(role_names.TREATMENT):
        return True
    if len(column.levels) < _FEWEST_CODES or len(others) > MOST_COMPARED:
        return False
    return any(profile.is_rough for profile in profiles(column, others, outputs))
