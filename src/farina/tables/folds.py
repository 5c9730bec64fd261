"""Dividing some rows into training and test rows. Rows of one group always stay on one side."""

from dataclasses import dataclass

import numpy as np

from farina.records import Floats, Indices, Mask, Positions, Record
from farina.tables.grouping import identical_rows
from farina.tables.samples import Samples

MOST_DESIGN_LEVELS = 5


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
    pinned = np.isin(samples.groups[rows], samples.groups[rows][central])
    leaves_enough = pinned.mean() <= 0.45 and samples.count_groups(rows[~pinned]) >= 4
    return pinned if leaves_enough else none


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
    movable = rows[~design_center(samples, rows)]
    _, first_rows, group_of_row = np.unique(samples.groups[movable], return_index=True, return_inverse=True)
    order = np.random.default_rng([seed, len(first_rows)]).permutation(len(first_rows))
    strata = _strata(samples, movable[first_rows[order]])
    return _ShuffledGroups(movable, np.argsort(order)[group_of_row], strata)


def _leaving_out(rows: Indices, test: Indices) -> Split:
    return Split(train=rows[~np.isin(rows, test)], test=test)


def random_folds(samples: Samples, rows: Indices, count: int, seed: int) -> list[Split]:
    """Stratified folds of nearly equal size. A design's center is always among the training rows."""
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


def inner_folds(samples: Samples, rows: Indices, seed: int) -> list[Split]:
    """The folds on which a search compares candidates and measures intervals, within its own training rows."""
    groups = samples.count_groups(rows)
    if groups <= 30:
        return random_folds(samples, rows, 10, seed)
    return random_folds(samples, rows, 5 if groups <= 3000 else 3, seed)
