"""Dividing some rows into training and test rows. Rows of one group always stay on one side."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from farina.records import Floats, Indices, Mask, Positions, Record
from farina.tables.grouping import identical_rows
from farina.tables.samples import Samples

MOST_DESIGN_LEVELS = 5
LEAST_CENTER_RUNS = 3
MOST_LONE_ROWS = 0.1
LEAST_INNER_GROUPS = 3
FORWARD_FOLDS = 4


class Split(Record):
    train: Positions
    test: Positions


def design_center(samples: Samples, rows: Indices) -> Mask:
    """Which of `rows` are at the center of a designed experiment, without which a quadratic is nearly singular."""
    none = np.zeros(len(rows), bool)
    is_number = [column.levels is None for column in samples.encoding.given]
    numbers = samples.given[rows][:, is_number]
    levels = np.array([len(np.unique(column)) for column in numbers.T], int)
    varied = numbers[:, levels > 1]
    if varied.shape[1] < 2 or levels.max() > MOST_DESIGN_LEVELS or np.isnan(varied).any():
        return none
    low = varied.min(axis=0)
    high = varied.max(axis=0)
    central = (np.abs(varied - (low + high) / 2) <= 0.05 * (high - low)).all(axis=1)
    if not central.any():  # without one of its axial runs, a design's center is no longer the middle of its ranges
        at_medians = ((varied == np.median(varied, axis=0)) & (low < varied) & (varied < high)).all(axis=1)
        usual_runs = np.median(np.bincount(identical_rows(varied)))
        central = at_medians & (at_medians.sum() >= max(LEAST_CENTER_RUNS, 2 * usual_runs))
    pinned = np.isin(samples.groups[rows], samples.groups[rows][central])
    if not np.array_equal(pinned, central) and samples.settings is not None:  # every batch has a center run
        return none
    leaves_enough = pinned.mean() <= 0.45 and samples.count_groups(rows[~pinned]) >= 4
    return pinned if leaves_enough else none


def lone_levels(samples: Samples, rows: Indices) -> Mask:
    """Which of `rows` are in the only unit with some category, if those are few.

    Without that unit the category would be unknown, and no model is asked about an unknown one.
    """
    groups = samples.groups[rows]
    is_lone = np.zeros(len(rows), bool)
    for column, values in zip(samples.encoding.given, samples.given.T, strict=True):
        if column.levels:
            pairs = np.unique(np.column_stack([values[rows], groups]), axis=0)
            levels, units = np.unique(pairs[:, 0], return_counts=True)
            is_lone |= np.isin(values[rows], levels[units == 1])
    pinned: Mask = np.isin(groups, groups[is_lone])
    return pinned if pinned.mean() <= MOST_LONE_ROWS else np.zeros(len(rows), bool)


@dataclass(frozen=True)
class _ShuffledGroups:
    """The groups that may be held out, in random order."""

    rows: Indices
    group_of_row: Indices
    strata: Indices
    """Of each group."""

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.group_of_row)


def _strata(samples: Samples, rows: Indices) -> Indices:
    """The finest class; for numeric outputs, which of them were measured, so that each fold has some of each."""
    finest = max(range(len(samples.outputs)), key=lambda k: samples.outputs[k].width)
    if samples.outputs[finest].levels:
        classes: Indices = np.nan_to_num(samples.measured[rows, finest], nan=-1).astype(int)
        return classes
    return identical_rows(np.isnan(samples.measured[rows]).astype(float))


def _shuffled_groups(samples: Samples, rows: Indices, seed: int) -> _ShuffledGroups:
    movable = rows[~design_center(samples, rows) & ~lone_levels(samples, rows)]
    _, first_rows, group_of_row = np.unique(samples.groups[movable], return_index=True, return_inverse=True)
    order = np.random.default_rng([seed, len(first_rows)]).permutation(len(first_rows))
    strata = _strata(samples, movable[first_rows[order]])
    return _ShuffledGroups(movable, np.argsort(order)[group_of_row], strata)


def _leaving_out(rows: Indices, test: Indices) -> Split:
    return Split(train=rows[~np.isin(rows, test)], test=test)


def random_folds(samples: Samples, rows: Indices, count: int, seed: int) -> list[Split]:
    """Stratified folds of nearly equal size. A design's center and lone categories always train."""
    groups = _shuffled_groups(samples, rows, seed)
    sizes = groups.sizes
    fold_of_group = np.zeros(len(sizes), int)
    fold_sizes = np.zeros(min(count, len(sizes)))
    for stratum in np.unique(groups.strata):
        members = np.flatnonzero(groups.strata == stratum)
        of_this_stratum = np.zeros(len(fold_sizes))
        for group in members[np.argsort(-sizes[members], kind="stable")]:
            # An empty fold comes first; then the one with the least of this stratum; then the smallest.
            load = of_this_stratum * len(rows) + fold_sizes if fold_sizes.all() else fold_sizes
            fold = np.argmin(load)
            fold_of_group[group] = fold
            of_this_stratum[fold] += sizes[group]
            fold_sizes[fold] += sizes[group]
    fold_of_row = fold_of_group[groups.group_of_row]
    return [_leaving_out(rows, groups.rows[fold_of_row == fold]) for fold in range(len(fold_sizes))]


def random_hold_out(samples: Samples, rows: Indices, count: float, seed: int) -> Split:
    """About `count` of `rows`, chosen at random within strata."""
    groups = _shuffled_groups(samples, rows, seed)
    generator = np.random.default_rng(seed)
    # Each stratum is spread evenly along the queue from a random start, so every group has the same chance.
    turn = np.ones(len(groups.strata))
    for stratum in np.unique(groups.strata):
        members = np.flatnonzero(groups.strata == stratum)
        if len(members) > 1:
            turn[members] = (np.arange(len(members)) + generator.random()) / len(members)
    queue = np.argsort(turn, kind="stable")
    nearest = 1 + int(np.abs(np.cumsum(groups.sizes[queue]) - count).argmin())
    taken = queue[: min(nearest, len(queue) - 1)]
    return _leaving_out(rows, groups.rows[np.isin(groups.group_of_row, taken)])


def latest_hold_out(samples: Samples, rows: Indices, count: float, order: Floats) -> Split:
    """About `count` of `rows`: those with the highest `order`."""
    taken = max(1, min(round(count), len(rows)))
    start = np.sort(order[rows])[-taken]
    return without_twins(samples, rows, rows[order[rows] >= start])


def without_twins(samples: Samples, rows: Indices, test: Indices) -> Split:
    """Trains on those of `rows` that share no group with a test row."""
    return Split(train=rows[~np.isin(samples.groups[rows], samples.groups[test])], test=test)


def forward_folds(samples: Samples, rows: Indices, order: Floats, starts: Floats) -> list[Split]:
    """Each period from one of `starts` to the next is predicted from the rows before it."""
    edges = np.append(np.unique(starts[starts > order[rows].min()]), np.inf)
    return [
        without_twins(samples, rows[order[rows] < start], rows[(order[rows] >= start) & (order[rows] < end)])
        for start, end in pairwise(edges)
    ]


def _inner_forward_folds(samples: Samples, rows: Indices, order: Floats, count: int) -> list[Split]:
    """The first third only trains."""
    positions = np.linspace(len(rows) / 3, len(rows), count, endpoint=False).astype(int)
    folds = forward_folds(samples, rows, order, np.sort(order[rows])[positions])
    return [fold for fold in folds if len(fold.train) >= LEAST_INNER_GROUPS]


def _usual_count(groups: int) -> int:
    if groups <= 30:
        return 10
    return 5 if groups <= 3000 else 3


def divisible(samples: Samples, rows: Indices) -> Samples:
    """Two groups cannot show which model carries over to a third, so their rows are divided by setting."""
    if samples.count_groups(rows) >= LEAST_INNER_GROUPS:
        return samples
    return replace(samples, groups=identical_rows(samples.given))


def inner_folds(samples: Samples, rows: Indices, seed: int, count: int | None = None) -> list[Split]:
    """The folds on which a search compares candidates and measures intervals. They ask what the outer ones ask."""
    if samples.order is not None and (
        folds := _inner_forward_folds(samples, rows, samples.order, count or FORWARD_FOLDS)
    ):
        return folds
    samples = divisible(samples, rows)
    return random_folds(samples, rows, count or _usual_count(samples.count_groups(rows)), seed)
