"""Which rows judge a study's model: the outer splits, in each of which the whole search runs once."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from farina.errors import FarinaError
from farina.experiment.folds import (
    Split,
    design_center,
    forward_folds,
    latest_hold_out,
    lone_levels,
    random_folds,
    random_hold_out,
    without_twins,
)
from farina.experiment.screening import Screening
from farina.experiment.structure import Experiment
from farina.records import Record
from farina.study import USUAL_FOLDS, Splitting
from farina.tables.grouping import identical_rows
from farina.tables.writing import Result

# Units, up to which each is left out in turn.
SMALL_DESIGN = 32
SMALL_TABLE = 20
MAX_FOLDS = 1000
LEAST_TRAINING_SETTINGS = 3
SEEDS_PER_REPEAT = 7919


class OuterSplit(Split):
    """The search sees `train` alone, and is judged on `test`."""

    name: str
    seed: int
    screening: Screening
    """Of the training rows alone. What it sets aside whole is no longer among them."""

    @staticmethod
    def of(experiment: Experiment, split: Split, name: str, seed: int) -> "OuterSplit":
        screening = experiment.screening_of(split.train)
        train = screening.usable(experiment.samples, split.train)
        return OuterSplit(name=name, seed=seed, train=train, test=split.test, screening=screening)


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
    one_unit_each: bool
    keeps_center: bool
    keeps_lone_levels: bool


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


def on_all_rows(experiment: Experiment, seed: int) -> OuterSplit:
    return OuterSplit.of(experiment, Split(train=experiment.samples.all_rows, test=np.arange(0)), "final", seed)


def _cross_validation(experiment: Experiment, scheme: Scheme, folds: dict[str, Split], seed: int) -> Splits:
    if not 1 <= len(folds) <= MAX_FOLDS:
        raise FarinaError(f"split: this gives {len(folds):,} folds; between 1 and {MAX_FOLDS:,} are possible.")
    outer = [OuterSplit.of(experiment, fold, name, seed + k) for k, (name, fold) in enumerate(folds.items(), 1)]
    return Splits(scheme=scheme, outer=[*outer, on_all_rows(experiment, seed)])


def _numbered(folds: list[Split]) -> dict[str, Split]:
    return {str(number): fold for number, fold in enumerate(folds, 1)}


def _hold_out(experiment: Experiment, size: float, seed: int) -> Splits:
    samples = experiment.samples
    rows = samples.all_rows
    count = row_count(size, len(rows))
    if samples.order is None:
        split = random_hold_out(samples, rows, count, seed)
    else:
        split = latest_hold_out(samples, rows, count, samples.order)
    scheme = HoldOut(test_rows=len(split.test), rows=len(rows), takes_latest=samples.order is not None)
    return Splits(scheme=scheme, outer=[OuterSplit.of(experiment, split, "test", seed)])


def _given_folds(experiment: Experiment, column: str, seed: int) -> Splits:
    samples = experiment.samples
    rows = samples.all_rows
    folds = {label: without_twins(samples, rows, rows[held]) for label, held in experiment.problem.table.levels(column)}
    withholds_twins = any(len(fold.train) + len(fold.test) < len(rows) for fold in folds.values())
    return _cross_validation(experiment, GivenFolds(column=column, withholds_twins=withholds_twins), folds, seed)


def _ordered_folds(experiment: Experiment, column: str, count: int, seed: int) -> Splits:
    samples = experiment.samples
    order = experiment.problem.table.numbers(column)
    starts = np.sort(order)[np.arange(1, count + 1) * len(order) // (count + 1)]
    folds = forward_folds(samples, samples.all_rows, order, starts)
    return _cross_validation(experiment, OrderedFolds(column=column), _numbered(folds), seed)


def _random_folds(experiment: Experiment, count: int | None, repeats: int, seed: int) -> Splits:
    samples = experiment.samples
    rows = samples.all_rows
    units = samples.count_groups(rows)
    has_center = bool(design_center(samples, rows).any())
    # Without its one row, a class is rarer in training than the others, and would be guessed wrongly every time.
    has_classes = any(output.levels for output in samples.outputs)
    one_each = count is None and not has_classes and units <= (SMALL_DESIGN if has_center else SMALL_TABLE)
    if one_each:
        count = units
        repeats = 1
    folds = []
    for repeat in range(repeats):
        folds += random_folds(samples, rows, count or USUAL_FOLDS, seed + SEEDS_PER_REPEAT * repeat)
    scheme = RandomFolds(
        folds=len(folds) // repeats,
        repeats=repeats,
        one_unit_each=one_each,
        keeps_center=has_center,
        keeps_lone_levels=bool(lone_levels(samples, rows).any()),
    )
    return _cross_validation(experiment, scheme, _numbered(folds), seed)


def _check_sizes(settings: Splitting, total: int) -> None:
    sizes = [size for size in (settings.train, settings.validation, settings.test) if size]
    asked = sum(row_count(size, total) for size in sizes)
    fits = abs(asked - total) <= 1.5 if settings.train else asked < total
    if not fits:
        raise FarinaError(f"split: the parts add up to {asked:.0f} rows, but the table has {total} usable rows.")


def _check_enough_on_each_side(experiment: Experiment, splits: Splits) -> None:
    samples = experiment.sound_samples
    settings = identical_rows(np.column_stack([experiment.samples.given, experiment.samples.groups]))
    for k, output in enumerate(samples.outputs):
        for split in splits.outer:
            distinct = len(np.unique(settings[samples.with_output(k, split.train)]))
            if distinct < LEAST_TRAINING_SETTINGS:
                raise FarinaError(
                    f"Too few rows: holding out fold '{split.name}' leaves {distinct} distinct setting(s) "
                    f"with a measured '{output.name}' to train on. Use more rows, or other folds."
                )
        if not any(len(samples.with_output(k, split.test)) for split in splits.judged):
            raise FarinaError(f"No held-out row has a measured '{output.name}'. Hold out more rows.")


def split_rows(experiment: Experiment, settings: Splitting | None = None, *, seed: int = 0) -> Splits:
    """Decide which rows judge the model.

    Parameters
    ----------
    experiment
        The table, with the units that are held out whole.
    settings
        A study's `split`. By default, cross-validation on random folds.
    seed
        Of the random choice of rows.
    """
    settings = settings or Splitting()
    _check_sizes(settings, len(experiment.samples.given))
    if settings.test:
        splits = _hold_out(experiment, settings.test, seed)
    elif isinstance(settings.folds, str):
        splits = _given_folds(experiment, settings.folds, seed)
    elif settings.order_by:
        splits = _ordered_folds(experiment, settings.order_by, settings.folds or USUAL_FOLDS, seed)
    else:
        splits = _random_folds(experiment, settings.folds, settings.repeats, seed)
    _check_enough_on_each_side(experiment, splits)
    return splits
