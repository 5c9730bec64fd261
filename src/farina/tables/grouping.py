"""Which rows belong together."""

import numpy as np

from farina.records import Floats, Indices


def identical_rows(values: Floats) -> Indices:
    """A number for each distinct row, in order of first appearance. Sorting 64-bit hashes beats sorting rows."""
    hashes = np.zeros(len(values), np.uint64)
    for column in values.T:
        hashes ^= np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64)
        for multiplier in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):  # MurmurHash3's finalizer
            hashes ^= hashes >> np.uint64(33)
            hashes *= np.uint64(multiplier)
    order = np.argsort(hashes)
    starts = np.append(True, hashes[order[1:]] != hashes[order[:-1]])
    first = np.empty(len(values), np.intp)
    first[order] = np.minimum.reduceat(order, np.flatnonzero(starts))[np.cumsum(starts) - 1]
    numbers: Indices = np.cumsum(first == np.arange(len(values))) - 1
    return numbers.take(first)
