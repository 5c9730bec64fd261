"""Which rows judge a study's model: the outer splits, in each of which the whole search runs once."""

from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from farina.errors import FarinaError
from farina.records import Record
from farina.study import USUAL_FOLDS, Splitting
from farina.tables.folds import Split, design_center, latest_hold_out, random_folds, random_hold_out, without_twins
from farina.tables.problem import Problem
from farina.tables.samples import Samples
from farina.tables.writing import Result

# Distinct settings, up to which each is left out in turn.
SMALL_DESIGN = 32
SMALL_TABLE = 20
MAX_FOLDS = 1000
LEAST_TRAINING_GROUPS = 3
SEEDS_PER_REPEAT = 7919


class OuterSplit(Split):
    """The search sees `train` alone, and is judged on `test`."""

    name: str
    seed: int


class HoldOut(Record):
    kind: Literal["hold_out"] = "hold_out"
    test_rows: int
    rows: int
    takes_latest: bool


class GivenFolds(Record):
    kind: Literal["given"] = "given"
    column: str
    withholds_twins: bool
    """Some rows share a group with a row of another fold, and do not train that fold."""


class OrderedFolds(Record):
    kind: Literal["ordered"] = "ordered"
    column: str


class RandomFolds(Record):
    kind: Literal["random"] = "random"
    folds: int
    repeats: int
    one_setting_each: bool
    keeps_center: bool


Scheme = Annotated[HoldOut | GivenFolds | OrderedFolds | RandomFolds, Field(discriminator="kind")]


class Splits(Result):
    scheme: Scheme
    outer: list[OuterSplit]
    """The last one makes the final model. In a hold-out split it is the only one."""

    @property
    def final(self) -> OuterSplit:
        return self.outer[-1]

    @property
    def judged(self) -> list[OuterSplit]:
        return [split for split in self.outer if len(split.test)]


def row_count(size: float, total: int) -> float:
    """`size` is a fraction of `total`, or a count."""
    return size * total if size < 1 else size


def on_all_rows(samples: Samples, seed: int) -> OuterSplit:
    return OuterSplit(name="final", seed=seed, train=samples.all_rows, test=np.arange(0))


def _cross_validation(samples: Samples, scheme: Scheme, folds: dict[str, Split], seed: int) -> Splits:
    if not 1 <= len(folds) <= MAX_FOLDS:
        raise FarinaError(f"split: this gives {len(folds):,} folds; between 1 and {MAX_FOLDS:,} are possible.")
    outer = [
        OuterSplit(name=name, seed=seed + number, train=fold.train, test=fold.test)
        for number, (name, fold) in enumerate(folds.items(), 1)
    ]
    return Splits(scheme=scheme, outer=[*outer, on_all_rows(samples, seed)])


def _numbered(folds: list[Split]) -> dict[str, Split]:
    return {str(number): fold for number, fold in enumerate(folds, 1)}


def _hold_out(problem: Problem, size: float, order_by: str | None, seed: int) -> Splits:
    rows = problem.samples.all_rows
    count = row_count(size, len(rows))
    if order_by:
        split = latest_hold_out(problem.samples, rows, count, problem.table.numbers(order_by))
    else:
        split = random_hold_out(problem.samples, rows, count, seed)
    scheme = HoldOut(test_rows=len(split.test), rows=len(rows), takes_latest=bool(order_by))
    return Splits(scheme=scheme, outer=[OuterSplit(name="test", seed=seed, train=split.train, test=split.test)])


def _given_folds(problem: Problem, column: str, seed: int) -> Splits:
    rows = problem.samples.all_rows
    folds = {label: without_twins(problem.samples, rows, rows[held]) for label, held in problem.table.levels(column)}
    withholds_twins = any(len(fold.train) + len(fold.test) < len(rows) for fold in folds.values())
    return _cross_validation(problem.samples, GivenFolds(column=column, withholds_twins=withholds_twins), folds, seed)


def _ordered_folds(problem: Problem, column: str, count: int, seed: int) -> Splits:
    rows = problem.samples.all_rows
    order = problem.table.numbers(column)
    starts = np.unique(np.sort(order)[np.arange(1, count + 1) * len(rows) // (count + 1)])
    edges = np.append(starts[starts > order.min()], np.inf)
    folds = [
        without_twins(problem.samples, rows[order < start], rows[(order >= start) & (order < end)])
        for start, end in pairwise(edges)
    ]
    return _cross_validation(problem.samples, OrderedFolds(column=column), _numbered(folds), seed)


def _random_folds(samples: Samples, count: int | None, repeats: int, seed: int) -> Splits:
    rows = samples.all_rows
    settings = samples.count_groups(rows)
    has_center = bool(design_center(samples, rows).any())
    one_each = count is None and settings <= (SMALL_DESIGN if has_center else SMALL_TABLE)
    if one_each:
        count = settings
        repeats = 1
    folds = []
    for repeat in range(repeats):
        folds += random_folds(samples, rows, count or USUAL_FOLDS, seed + SEEDS_PER_REPEAT * repeat)
    scheme = RandomFolds(
        folds=len(folds) // repeats, repeats=repeats, one_setting_each=one_each, keeps_center=has_center
    )
    return _cross_validation(samples, scheme, _numbered(folds), seed)


def _check_sizes(settings: Splitting, total: int) -> None:
    sizes = [size for size in (settings.train, settings.validation, settings.test) if size]
    asked = sum(row_count(size, total) for size in sizes)
    fits = abs(asked - total) <= 1.5 if settings.train else asked < total
    if not fits:
        raise FarinaError(f"split: the parts add up to {asked:.0f} rows, but the table has {total} usable rows.")


def _check_enough_on_each_side(samples: Samples, splits: Splits) -> None:
    for k, output in enumerate(samples.outputs):
        for split in splits.outer:
            groups = samples.count_groups(samples.with_output(k, split.train))
            if groups < LEAST_TRAINING_GROUPS:
                raise FarinaError(
                    f"Too few rows: holding out fold '{split.name}' leaves {groups} distinct setting(s) or group(s) "
                    f"with a measured '{output.name}' to train on. Use more rows, or other folds."
                )
        if not any(len(samples.with_output(k, split.test)) for split in splits.judged):
            raise FarinaError(f"No held-out row has a measured '{output.name}'. Hold out more rows.")


def split_rows(problem: Problem, settings: Splitting | None = None, *, seed: int = 0) -> Splits:
    """Decide which rows judge the model.

    Parameters
    ----------
    problem
        The validated table.
    settings
        A study's `split`. By default, cross-validation on random folds.
    seed
        Of the random choice of rows.
    """
    settings = settings or Splitting()
    _check_sizes(settings, len(problem.table.rows))
    if settings.test:
        splits = _hold_out(problem, settings.test, settings.order_by, seed)
    elif isinstance(settings.folds, str):
        splits = _given_folds(problem, settings.folds, seed)
    elif settings.order_by:
        splits = _ordered_folds(problem, settings.order_by, settings.folds or USUAL_FOLDS, seed)
    else:
        splits = _random_folds(problem.samples, settings.folds, settings.repeats, seed)
    _check_enough_on_each_side(problem.samples, splits)
    return splits
