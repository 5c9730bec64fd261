"""Orthogonal arrays of -1 and 1."""

from itertools import combinations

import numpy as np

from farina.records import Floats

HIGHEST_RESOLUTION = 8
_LARGEST_SEARCH = 256  # runs; pydoe's search for larger fractions is slow


def resolution(array: Floats) -> int:
    """The fewest columns of a regular fraction whose product is constant, up to `HIGHEST_RESOLUTION`."""
    for length in range(3, HIGHEST_RESOLUTION):
        if any(np.ptp(array[:, word].prod(axis=1)) == 0 for word in combinations(range(array.shape[1]), length)):
            return length
    return HIGHEST_RESOLUTION


def _aliased_pairs(array: Floats) -> int:
    first, second = np.triu_indices(array.shape[1], 1)
    signs = np.hstack([array, array[:, first] * array[:, second]])
    _, counts = np.unique(np.packbits(signs == signs[0], axis=0), axis=1, return_counts=True)
    return int((counts * (counts - 1)).sum())


def _folded(array: Floats) -> Floats:
    """Twice the runs, the second half with the one factor reversed that frees the most terms."""
    folds = [np.vstack([array, array * signs]) for signs in 1 - 2 * np.eye(array.shape[1])]
    return min(folds, key=lambda fold: (-len(np.unique(fold, axis=0)), _aliased_pairs(fold)))


def least_fraction(factors: int) -> int:
    """The runs of the smallest regular fraction."""
    return 1 << factors.bit_length()


def fraction(factors: int, most_runs: int) -> Floats:
    """The largest regular fraction within `most_runs`, at the highest resolution that its size allows."""
    import pydoe

    if 2**factors <= most_runs:
        full: Floats = pydoe.ff2n(factors)[:, ::-1]  # in standard order, the first factor changes fastest
        return full
    if 2 ** (factors - 1) <= most_runs:
        half = fraction(factors - 1, most_runs)
        return np.column_stack([half, half.prod(axis=1)])
    array: Floats = pydoe.fracfact_by_res(factors, 3)
    # The fewest runs that each resolution can have; 17 factors are the most at V in 256 runs.
    needs = {4: 2 * factors, 5: 1 + factors * (factors + 1) // 2 if factors <= 17 else np.inf}
    for wanted, runs in needs.items():
        if runs <= min(most_runs, _LARGEST_SEARCH):
            better = pydoe.fracfact_by_res(factors, wanted)
            array = better if len(better) <= most_runs else array
    while 2 * len(array) <= most_runs:
        array = _folded(array)
    return array
