"""Gradient boosting of small trees that ask one question on each level, whatever the answers above it.

Inputs come as bins, and a question is whether a row's bin lies above a cut. A leaf's number has a bit for each
level, the first level's being the lowest.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farina.engine.compiling import routine, run_kernel

TREES = 100
RATE = 0.13
SHRINKAGE = 2.5  # rows' worth of zeros in each leaf
TIE = 1 + 1e-9  # two questions may divide the rows alike, and the last bits must not decide between them
MOST_SAMPLED = 1000  # rows from which a tree chooses its questions


class Forest(NamedTuple):
    """A row for each tree."""

    columns: NDArray[np.int64]  # by level
    cuts: NDArray[np.int64]
    values: NDArray[np.float64]  # by leaf


class _Work(NamedTuple):
    residuals: NDArray[np.float64]
    leaves: NDArray[np.int64]  # of each row, so far
    sums: NDArray[np.float64]  # of the residuals, by bin and leaf
    counts: NDArray[np.float64]


@routine
def _tally(work: _Work, bins: Any, sample: Any, cuts: int, leaves: int) -> None:
    """Each bin's tally takes in the bins below it."""
    for place in range(cuts + 1):
        for leaf in range(leaves):
            work.sums[place, leaf] = 0.0
            work.counts[place, leaf] = 0.0
    for row in sample:
        work.sums[bins[row], work.leaves[row]] += work.residuals[row]
        work.counts[bins[row], work.leaves[row]] += 1.0
    for place in range(cuts):
        for leaf in range(leaves):
            work.sums[place + 1, leaf] += work.sums[place, leaf]
            work.counts[place + 1, leaf] += work.counts[place, leaf]


@routine
def _gain(work: _Work, cut: int, last: int, leaves: int) -> float:
    gain = 0.0
    for leaf in range(leaves):
        below = work.sums[cut, leaf]
        above = work.sums[last, leaf] - below
        rows_below = work.counts[cut, leaf] + SHRINKAGE
        rows_above = work.counts[last, leaf] - work.counts[cut, leaf] + SHRINKAGE
        gain += (below * below * rows_above + above * above * rows_below) / (rows_below * rows_above)
    return gain


@routine
def _best_question(work: _Work, bins: Any, cuts: Any, sample: Any, leaves: int) -> tuple[int, int]:
    best = -1.0
    question = (0, 0)
    for column in range(len(bins)):
        _tally(work, bins[column], sample, cuts[column], leaves)
        for cut in range(cuts[column]):
            gain = _gain(work, cut, cuts[column], leaves)
            if gain > best * TIE:
                best = gain
                question = (column, cut)
    return question


@routine
def _fill_leaves(work: _Work, values: Any) -> None:
    counts = work.counts[0]
    for leaf in range(len(values)):
        counts[leaf] = SHRINKAGE
    for row in range(len(work.leaves)):
        values[work.leaves[row]] += work.residuals[row]
        counts[work.leaves[row]] += 1.0
    for leaf in range(len(values)):
        values[leaf] *= RATE / counts[leaf]
    for row in range(len(work.leaves)):
        work.residuals[row] -= values[work.leaves[row]]
        work.leaves[row] = 0


def _grow(forest: Forest, work: _Work, bins: Any, cuts: Any, samples: Any) -> None:
    for tree in range(len(samples)):
        for level in range(forest.columns.shape[1]):
            column, cut = _best_question(work, bins, cuts, samples[tree], 1 << level)
            forest.columns[tree, level] = column
            forest.cuts[tree, level] = cut
            for row in range(len(work.leaves)):
                if bins[column, row] > cut:
                    work.leaves[row] += 1 << level
        _fill_leaves(work, forest.values[tree])


def boost(bins: NDArray[np.int64], y: NDArray[np.float64], depth: int) -> Forest:
    """`bins` has a row for each input and a column for each of the centered `y`."""
    rows = len(y)
    cuts = bins.max(axis=1)
    forest = Forest(
        columns=np.zeros((TREES, depth), np.int64),
        cuts=np.zeros((TREES, depth), np.int64),
        values=np.zeros((TREES, 2**depth)),
    )
    tally = (cuts.max() + 1, 2**depth)
    work = _Work(residuals=y.copy(), leaves=np.zeros(rows, np.int64), sums=np.empty(tally), counts=np.empty(tally))
    samples = np.random.default_rng(0).integers(0, rows, (TREES, min(rows, MOST_SAMPLED)), np.int64)
    run_kernel(_grow, forest, work, np.ascontiguousarray(bins), cuts, samples)
    return forest
