"""Telling values that someone chose from values that were measured, and how finely either are written."""

import numpy as np

from farina.experiment.role_columns import Candidate
from farina.records import Floats

_MOST_DIGITS = 7  # what single precision keeps
_MOST_DECIMALS = 9
_FEW_LEVELS = 7
_ROUND_MULTIPLE = 5
_MOST_ROUND_LEVELS = 40  # more are the readings of an instrument that shows steps of 5
_WIDE_RATIO = 20
_SPACING_TOLERANCE = 0.05


def _are_multiples(values: Floats, step: float | Floats) -> bool:
    ratio = values / step
    return bool((np.abs(ratio - np.round(ratio)) < 1e-6).all())


def _leading_place(values: Floats) -> Floats:
    """100 for 345, and 0.01 for 0.02."""
    place: Floats = 10.0 ** np.floor(np.log10(np.abs(values)) + 1e-12)
    return place


def _decimal_step(values: Floats) -> float:
    for decimals in range(_MOST_DECIMALS + 1):
        step = 10.0**-decimals
        if np.abs(values).max() >= step and _are_multiples(values, step):
            return step
    return 0.0


def _significant_digits(nonzero: Floats) -> int:
    place = _leading_place(nonzero)
    for digits in range(1, _MOST_DIGITS):
        if _are_multiples(nonzero, place / 10 ** (digits - 1)):
            return digits
    return _MOST_DIGITS


def rounding_errors(values: Floats) -> Floats:
    """The most by which rounding can have moved each value, whether to fixed decimals or to significant digits."""
    steps = np.zeros(len(values))
    is_nonzero = np.nan_to_num(values) != 0
    nonzero = values[is_nonzero]
    if not len(nonzero):
        return steps
    steps[is_nonzero] = _leading_place(nonzero) / 10 ** (_significant_digits(nonzero) - 1)
    finest = max(_decimal_step(nonzero), float(steps[is_nonzero].min()))
    return np.maximum(steps, finest) / 2


def _is_even(levels: Floats) -> bool:
    steps = np.diff(levels)
    return bool(np.ptp(steps) <= _SPACING_TOLERANCE * steps.mean())


def _is_coarse(levels: Floats) -> bool:
    """Round numbers: 40, 55, 70; or a series over decades, such as 0.1, 0.25, 1, 5 or 1, 2, 4, 8."""
    nonzero = np.abs(levels[levels != 0])
    step = _decimal_step(nonzero)
    if step and _are_multiples(nonzero, _ROUND_MULTIPLE * step) and len(levels) <= _MOST_ROUND_LEVELS:
        return True
    if levels[0] < 0 or nonzero.max() < _WIDE_RATIO * nonzero.min():
        return False
    return _are_multiples(nonzero, _leading_place(nonzero) / 2) or _is_even(np.log(nonzero))


def _runs_like_a_clock(column: Candidate) -> bool:
    """It never falls, except back to its start. A table sorted by a measurement rises too, but not from zero."""
    values = column.known
    after_a_fall = values[1:][np.diff(values) < 0]
    if (after_a_fall != values[0]).any():
        return False
    return column.is_time or bool(values[0] == 0)


def has_chosen_levels(column: Candidate) -> bool:
    """Whether its distinct values are evenly spaced or round, however often each occurs."""
    return _is_even(column.levels) or _is_coarse(column.levels)


def looks_set(column: Candidate) -> bool:
    """Whether the experimenter seems to have chosen the column's values."""
    levels, counts = np.unique(column.known, return_counts=True)
    if len(levels) <= max(2, min(_FEW_LEVELS, len(column.known) // 2)):
        return True
    is_balanced = counts.min() == counts.max()
    if is_balanced and counts[0] > 1:
        return True
    # A measurement with a narrow range also fills an even scale, but unequally, and in steps of its last digit.
    if _is_even(levels) and (is_balanced or levels[1] - levels[0] > 1.5 * _decimal_step(levels)):
        return True
    return _is_coarse(levels) or _runs_like_a_clock(column)
