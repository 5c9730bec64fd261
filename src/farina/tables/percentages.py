"""Percentages for a model that may have been trained on fractions."""

from dataclasses import replace

import numpy as np

from farina.tables.columns import Cells
from farina.tables.samples import Column

_MIDWAY = 10  # between a fraction and its percentage, by ratio
_FEWEST_BEYOND = 0.25  # so that one typo decides nothing


def on_model_scale(cells: Cells, column: Column, known_range: tuple[float, float], *, is_format_1: bool) -> Cells:
    """`cells`, as fractions if they show percentages and the model's `column` was learned from fractions.

    Parameters
    ----------
    cells
        A column of a new table.
    column
        What the model knows it as.
    known_range
        The least and greatest value that the model has for it.
    is_format_1
        Models of format 1 took a workbook's 5% as 0.05, even under a header that says %.
    """
    is_percent = "%" in column.unit
    if not cells.shows_percent or (is_percent and not is_format_1):
        return cells
    shown = np.abs(cells.values.numbers)
    shown = shown[shown > 0]
    if not len(shown):
        return cells
    low, high = known_range
    largest = max(abs(low), abs(high))
    is_far_beyond = shown.max() > _MIDWAY * largest and (shown > largest).mean() >= _FEWEST_BEYOND
    # A few small percentages, for a model whose own numbers are all below 1.
    fits_as_fraction = not is_percent and largest <= 1 and low <= shown.max() / 100
    is_within_as_shown = shown.max() <= largest and not cells.stores_fractions
    if is_far_beyond or (fits_as_fraction and not is_within_as_shown):
        return replace(cells, as_fractions=True)
    return cells
