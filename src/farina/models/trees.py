"""Boosted trees, for the steps and sharp edges that smooth models round off."""

import numpy as np

from farina.engine.boosting import boost
from farina.models.steps import Chain, Trees
from farina.records import Floats

MOST_CUTS = 48
ROWS_FOR_THREE_LEVELS = 150


def _gaps(column: Floats) -> Floats:
    """Pairs of neighboring values, between which a question may cut."""
    values = np.unique(column)
    if len(values) == 1:
        return np.array([[values[0], values[0] + 1]])
    count = min(MOST_CUTS, len(values) - 1)
    places = np.arange(count) * (len(values) - 2) // max(count - 1, 1)
    return np.column_stack([values[places], values[places + 1]])


def fit_trees(x: Floats, y: Floats) -> Chain:
    """The steps from the inputs `x` to the centered output `y`, which is a single column."""
    gaps = [_gaps(column) for column in x.T]
    bins = np.array([np.searchsorted(own[:, 0], column) for own, column in zip(gaps, x.T, strict=True)], np.int64)
    forest = boost(bins, y[:, 0], depth=3 if len(x) >= ROWS_FOR_THREE_LEVELS else 2)
    first_gaps = np.cumsum([0, *map(len, gaps)])
    asked = np.vstack(gaps)[first_gaps[forest.columns] + forest.cuts]
    return [Trees(columns=forest.columns.ravel(), low=asked[..., 0], high=asked[..., 1], values=forest.values)]
