"""Values that lie far beyond the rest of their column."""

from dataclasses import dataclass

import numpy as np

from farina.records import Floats, Indices

MISSING_CODES = (-99.0, -999.0, -9999.0, -99999.0, -99.9, -999.9, -99.99, 999.0, 9999.0, 99999.0, 999.9, 999999.0)
MOST_AT_ONE_END = 3
ROWS_PER_EXTREME = 8
LEAST_RECURRENCE = 3
LONGEST_STEP = 1.5  # in the longest steps between the other levels
LEAST_GAP = 0.5  # in spans of the other values


@dataclass(frozen=True)
class Extreme:
    """One or a few values at one end."""

    rows: Indices
    gap: float
    """To the nearest other value, in spans of the others."""
    chance: float
    """Of so wide a gap, in a tail that is as heavy as the others suggest."""
    is_slip: bool
    """A moved decimal point would put each among the others, and none recurs as a set level would."""
    is_off_design: bool
    """The others are the recurring levels of a factor, whose steps do not lead to it even on a log scale."""
    is_apart: bool
    """The gap is much wider than any between the others, on a log scale too."""
    is_level: bool
    """One value, which recurs about as often as the others do: a control, or a set level."""


def missing_codes(values: Floats) -> Indices:
    """The rows that hold a number such as -999, where it cannot be a measurement."""
    is_code = np.isin(values, MISSING_CODES)
    others = values[~is_code & ~np.isnan(values)]
    if not is_code.any() or len(others) <= is_code.sum():
        return np.arange(0)
    span = np.ptp(others)
    is_far = (values < others.min() - 2 * span) | (values > others.max() + 2 * span)
    return np.flatnonzero(is_code & (is_far | ((values < 0) & (others.min() >= 0))))


def _tail(outward: Floats, is_low: bool, count: int) -> Floats:
    """The outer half of the values, outermost first, on a log scale, where a heavy tail has even spacings."""
    half = outward[: count + len(outward) // 2 + 1]
    if is_low and (outward < 0).all():  # all values are positive
        inverse_logs: Floats = -np.log(-half)
        return inverse_logs
    middle = half[-1]
    are_sizes = not is_low and outward[-1] >= 0 and middle > 0
    logs: Floats = np.log1p((half - middle) / (middle if are_sizes else outward[count] - outward[-1]))
    return logs


def _chance(tail: Floats, count: int) -> float:
    """Weissman's test: in an exponential tail the k-th spacing times k has one distribution for all k."""
    spacings = -np.diff(tail) * np.arange(1, len(tail))
    others = spacings[count:]
    return float((1 + spacings[count - 1] / max(others.sum(), 1e-300)) ** -len(others))


def _is_slip(value: float, others: Floats) -> bool:
    margin = 0.05 * np.ptp(others)
    moved = value * 10.0 ** np.array([-3, -2, -1, 1, 2, 3])
    return value != 0 and bool(((others.min() - margin <= moved) & (moved <= others.max() + margin)).any())


def _is_off_design(values: Floats, others: Floats) -> bool:
    levels, counts = np.unique(others[others > 0], return_counts=True)
    if len(levels) < 2 or values.min() <= 0 or np.median(counts) < max(LEAST_RECURRENCE, 2 * len(values)):
        return False
    step = np.abs(np.log(values[:, None] / levels)).min()
    return bool(step > LONGEST_STEP * np.diff(np.log(levels)).max())


def _is_apart(values: Floats, others: Floats) -> bool:
    def by_steps(values: Floats, others: Floats) -> bool:
        gap = np.abs(values[:, None] - [others.min(), others.max()]).min()
        return bool(gap > LONGEST_STEP * np.diff(np.sort(others)).max())

    are_positive = min(values.min(), others.min()) > 0
    if are_positive and not by_steps(np.log(values), np.log(others)):
        return False
    return by_steps(values, others)


def _is_level(values: Floats, others: Floats) -> bool:
    usual_count = np.median(np.unique(others, return_counts=True)[1])
    return bool(np.ptp(values) == 0 and len(values) > 1 and 2 * len(values) >= usual_count)


def _extreme(outermost_first: Floats, rows: Indices, gap: float, tail: Floats) -> Extreme:
    own, others = np.split(outermost_first, [len(rows)])
    are_distinct = len(np.unique(own)) == len(own)
    return Extreme(
        rows=rows,
        gap=gap,
        chance=_chance(tail, len(rows)),
        is_slip=are_distinct and all(_is_slip(value, others) for value in own),
        is_off_design=_is_off_design(own, others),
        is_apart=_is_apart(own, others),
        is_level=_is_level(own, others),
    )


def extremes(values: Floats) -> list[Extreme]:
    """Each way in which up to three values at one end stand apart, the most values first."""
    known = np.flatnonzero(~np.isnan(values))
    ascending = known[np.argsort(values[known], kind="stable")]
    most = min(MOST_AT_ONE_END, len(known) // ROWS_PER_EXTREME + 1) if len(known) >= ROWS_PER_EXTREME - 1 else 0
    found = []
    for is_low in (False, True):
        rows = ascending if is_low else ascending[::-1]
        outward = -values[rows] if is_low else values[rows]
        for count in range(most, 0, -1):
            span = outward[count] - outward[-1]
            gap = outward[count - 1] - outward[count]
            if span > 0 and gap > LEAST_GAP * span:
                found.append(_extreme(values[rows], rows[:count], gap / span, _tail(outward, is_low, count)))
    return found
