"""What is possible: the bounds of outputs, and factors that take whole numbers only."""

import numpy as np

from farina.records import Floats
from farina.tables.hints import suggests_count, suggests_percentage
from farina.tables.samples import Column

NEAR_THE_TOP = 0.98
LEAST_COUNTED_LEVELS = 4


def _presses_against(values: Floats, top: float) -> bool:
    """Values pile up just under a ceiling, where they would thin out without one."""
    near = np.count_nonzero(values >= NEAR_THE_TOP * top)
    return bool(np.count_nonzero(values == top) >= 2 or near >= max(3, 0.1 * len(values)))


def _ceiling(output: Column, values: Floats) -> float | None:
    if values.max() <= 1 and _presses_against(values, 1) and "%" not in output.label:
        return 1.0
    if values.max() <= 100 and (suggests_percentage(output) or _presses_against(values, 100)):
        return 100.0
    return None


def with_bounds(output: Column, measured: Floats) -> Column:
    """What was never negative is not predicted negative, nor a share above its whole. Declared bounds stay."""
    values = measured[~np.isnan(measured)]
    if output.levels or not len(values) or values.min() < 0:
        return output
    low = 0.0 if output.low is None else output.low
    high = _ceiling(output, values) if output.high is None else output.high
    return output.model_copy(update={"low": low, "high": high})


def counts_something(column: Column, measured: Floats) -> bool:
    """Temperatures of 40, 50 and 60 are whole numbers too, but 45.5 can be set."""
    levels = np.unique(measured[~np.isnan(measured)])
    if column.levels or len(levels) < 2 or (levels % 1 != 0).any() or levels[0] < 0:
        return False
    counts_from_one = len(levels) >= LEAST_COUNTED_LEVELS and np.array_equal(levels, np.arange(1, len(levels) + 1))
    return suggests_count(column) or (counts_from_one and not column.unit)
