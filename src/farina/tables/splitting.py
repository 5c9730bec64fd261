"""Folds and hold-out splits. Rows of one group always stay on one side."""

from itertools import pairwise

import numpy as np

from farina.errors import FarinaError
from farina.records import Floats, Indices, Mask, Positions, Record
from farina.study import Splitting
from farina.tables.samples import Samples

SMALL_DESIGN = 32  # distinct settings, up to which each is left out in turn
SMALL_TABLE = 20
FINAL = "final"


class Split(Record):
    train: Positions
    test: Positions


class Fit(Split):
    """One run of the whole search. It sees `train` alone, and is judged on `test`."""

    name: str
    repeat: int = 0
    seed: int


class Splits(Record):
    fits: list[Fit]
    """The last one makes the final model. In a hold-out split it is the only one."""
    method: str
    notes: list[str] = []

    @property
    def judged(self) -> list[Fit]:
        return [fit for fit in self.fits if len(fit.test)]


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


def joined_groups(values: Floats, labels: Floats | None) -> Indices:
    """Rows are one group if they are linked by identical inputs or by a shared label."""
    groups = same = identical_rows(values)
    if labels is None:
        return groups
    while True:
        before = groups
        for link in (identical_rows(labels[:, None]), same):
            least = np.full(link.max() + 1, len(link))
            np.minimum.at(least, link, groups)
            groups = least[link]
        if np.array_equal(groups, before):
            return np.unique(groups, return_inverse=True)[1]


def design_center(samples: Samples, rows: Indices) -> Mask:
    """Which of `rows` are at the center of a designed experiment, without which a quadratic is nearly singular."""
    numbers = samples.given[rows][:, [column.levels is None for column in samples.encoding.given]]
    levels = [len(np.unique(column)) for column in numbers.T]
    varied = numbers[:, np.array(levels, int) > 1]
    if varied.shape[1] < 2 or max(levels) > 5 or np.isnan(varied).any():
        return np.zeros(len(rows), bool)
    low, high = varied.min(axis=0), varied.max(axis=0)
    central = (np.abs(varied - (low + high) / 2) <= 0.05 * (high - low)).all(axis=1)
    pinned = np.isin(samples.groups[rows], samples.groups[rows][central])
    return (
        pinned
        if pinned.mean() <= 0.45 and len(np.unique(samples.groups[rows][~pinned])) >= 4
        else np.zeros(len(rows), bool)
    )


def _shuffled_groups(samples: Samples, rows: Indices, seed: int) -> tuple[Indices, Indices]:
    """Each row's place among the groups in random order, and each group's class (its finest one)."""
    _, first, inverse = np.unique(samples.groups[rows], return_index=True, return_inverse=True)
    order = np.random.default_rng([seed, len(first)]).permutation(len(first))
    finest = max(range(len(samples.outputs)), key=lambda k: samples.outputs[k].width)
    labels = samples.measured[rows[first[order]], finest]
    # Numeric outputs are stratified by which of them were measured, so that each fold has some of each.
    strata = (
        labels
        if samples.outputs[finest].levels
        else identical_rows(np.isnan(samples.measured[rows[first[order]]]) * 1.0)
    )
    return np.argsort(order)[inverse], np.nan_to_num(strata, nan=-1).astype(int)


def random_folds(samples: Samples, rows: Indices, count: int, seed: int) -> list[Split]:
    """Stratified folds of nearly equal size. A design's center is always among the training rows."""
    movable = rows[~design_center(samples, rows)]
    places, strata = _shuffled_groups(samples, movable, seed)
    sizes = np.bincount(places)
    fold_of, filled = np.zeros(len(sizes), int), np.zeros(min(count, len(sizes)))
    for stratum in np.unique(strata):
        members, within = np.flatnonzero(strata == stratum), np.zeros(len(filled))
        for group in members[np.argsort(-sizes[members], kind="stable")]:
            fold_of[group] = fold = np.argmin(within * len(rows) + filled) if filled.all() else np.argmin(filled)
            within[fold] += sizes[group]
            filled[fold] += sizes[group]
    tests = [movable[fold_of[places] == fold] for fold in range(len(filled))]
    return [Split(train=rows[~np.isin(rows, test)], test=test) for test in tests]


def hold_out(samples: Samples, rows: Indices, count: float, seed: int, order: Floats | None = None) -> Split:
    """About `count` of `rows`: a stratified random choice, or the latest ones."""
    if order is not None:
        return _purged(samples, rows, rows[order[rows] >= np.sort(order[rows])[-max(1, min(round(count), len(rows)))]])
    movable = rows[~design_center(samples, rows)]
    places, strata = _shuffled_groups(samples, movable, seed)
    # Each stratum is spread evenly along the queue from a random start, so every group has the same chance.
    turn, generator = np.zeros(len(strata)), np.random.default_rng(seed)
    for stratum in np.unique(strata):
        members = strata == stratum
        turn[members] = (np.arange(members.sum()) + generator.random()) / members.sum() if members.sum() > 1 else 1
    queue = np.argsort(turn, kind="stable")
    taken = 1 + np.abs(np.cumsum(np.bincount(places)[queue]) - count).argmin()
    test = movable[np.isin(places, queue[: min(taken, len(queue) - 1)])]
    return Split(train=rows[~np.isin(rows, test)], test=test)


def _purged(samples: Samples, rows: Indices, test: Indices) -> Split:
    return Split(train=rows[~np.isin(samples.groups[rows], samples.groups[test])], test=test)


def row_count(size: float, total: int) -> float:
    return size * total if size < 1 else size


def _check_sizes(settings: Splitting, total: int) -> None:
    sizes = [row_count(size, total) for size in (settings.train, settings.validation, settings.test) if size]
    if (settings.train and abs(sum(sizes) - total) > 1.5) or (not settings.train and sum(sizes) >= total):
        raise FarinaError(f"split: the parts add up to {sum(sizes):.0f} rows, but the table has {total} usable rows.")


def split_samples(
    samples: Samples, settings: Splitting, seed: int, column: Floats | None = None, labels: list[str] | None = None
) -> Splits:
    """`column` holds the user's folds (named by `labels`) or the order in time."""
    rows, notes = np.arange(len(samples.given)), []
    settings_count = len(np.unique(samples.groups))
    _check_sizes(settings, len(rows))
    if settings.test:
        part = hold_out(samples, rows, row_count(settings.test, len(rows)), seed, column)
        which = "the latest " if settings.order_by else ""
        method = f"a single hold-out split, with {which}{len(part.test)} of {len(rows)} rows as the test set"
        return _checked(samples, Splits(fits=[Fit(name="test", seed=seed, **dict(part))], method=method))
    if column is not None and labels is not None:
        rounds = [
            {
                label: _purged(samples, rows, rows[column == value])
                for label, value in zip(labels, np.unique(column), strict=True)
            }
        ]
        method = f"nested cross-validation over the {len(labels)} folds in the column '{settings.folds}'"
        if any(len(part.train) + len(part.test) < len(rows) for part in rounds[0].values()):
            notes.append(
                "Some rows share their inputs or group with a row of another fold, and do not train that fold."
            )
    elif column is not None:
        count = int(settings.folds or 5)
        edges = np.unique(np.sort(column)[(np.arange(1, count + 1) * len(rows)) // (count + 1)])
        edges = np.append(edges[edges > column.min()], np.inf)
        later = [_purged(samples, rows[column < a], rows[(column >= a) & (column < b)]) for a, b in pairwise(edges)]
        rounds = [{str(k + 1): part for k, part in enumerate(later)}]
        method = (
            f"nested cross-validation in the order of '{settings.order_by}', each of {len(later)} folds predicted from"
            " earlier rows"
        )
    else:
        has_center = design_center(samples, rows).any()
        one_each = settings.folds is None and settings_count <= (SMALL_DESIGN if has_center else SMALL_TABLE)
        count = settings_count if one_each else int(settings.folds or 5)
        repeats = 1 if one_each else settings.repeats
        drawn = [random_folds(samples, rows, count, seed + 7919 * repeat) for repeat in range(repeats)]
        rounds = [
            {str(repeat * len(folds) + k + 1): part for k, part in enumerate(folds)}
            for repeat, folds in enumerate(drawn)
        ]
        method = (
            "nested cross-validation, leaving out one setting at a time"
            if one_each
            else f"nested {len(drawn[0])}-fold cross-validation"
        )
        method += f", repeated {repeats} times" * (
            repeats > 1
        ) + ", with the design's center always in training" * bool(has_center)
    named = [(name, repeat, part) for repeat, parts in enumerate(rounds) for name, part in parts.items()]
    if not 1 <= len(named) <= 1000:
        raise FarinaError(f"split: this gives {len(named):,} folds; between 1 and 1,000 are possible.")
    fits = [
        Fit(name=name, repeat=repeat, seed=seed + k + 1, **dict(part)) for k, (name, repeat, part) in enumerate(named)
    ]
    return _checked(samples, Splits(fits=[*fits, final_fit(samples, seed)], method=method, notes=notes))


def final_fit(samples: Samples, seed: int) -> Fit:
    return Fit(name=FINAL, seed=seed, train=np.arange(len(samples.given)), test=np.arange(0))


def _checked(samples: Samples, splits: Splits) -> Splits:
    for fit in splits.fits:
        for k, output in enumerate(samples.outputs):
            distinct = len(np.unique(samples.groups[fit.train][~np.isnan(samples.measured[fit.train, k])]))
            if distinct < 3:
                raise FarinaError(
                    f"Too few rows: holding out fold '{fit.name}' leaves {distinct} distinct setting(s) or group(s) "
                    f"with a measured '{output.name}' to train on. Use more rows, or other folds."
                )
            if all(np.isnan(samples.measured[judged.test, k]).all() for judged in splits.judged):
                raise FarinaError(f"No held-out row has a measured '{output.name}'. Hold out more rows.")
    return splits
