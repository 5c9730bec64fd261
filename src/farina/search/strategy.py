"""The one interface of the three searches: the default blend, a study's own sweep, and a published network."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from farina.experiment.folds import LEAST_INNER_GROUPS, Split, inner_folds
from farina.experiment.splitting import OuterSplit
from farina.models.steps import Chain, run_in_blocks
from farina.parallel import Watcher, unwatched
from farina.records import Floats, PackedMatrix, Record
from farina.search.history import Contender, Evolved, History, SweptRecipe
from farina.search.normalization import ScaledRows, SplitNormalization
from farina.tables.samples import Samples

REFITS = 3  # of a hold-out model, to show the spread of its sensitivities


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """All that one run of a search may see. It must not touch the split's test rows."""

    samples: Samples
    split: OuterSplit
    normalization: SplitNormalization

    @property
    def tuning(self) -> ScaledRows:
        assert self.normalization.tuning, "the normalization was made for a search without single networks"
        return self.normalization.tuning

    def inner_folds(self) -> list[Split]:
        return inner_folds(self.samples, self.split.train, self.split.seed)

    def setting_folds(self) -> list[Split]:
        """Folds that hold out new settings, where the usual ones hold out new groups at known settings; else none."""
        by_setting = self.samples.by_setting()
        if self.samples.settings is None or by_setting.count_groups(self.split.train) < LEAST_INNER_GROUPS:
            return []
        return inner_folds(by_setting, self.split.train, self.split.seed)

    def out_of_fold(self, folds: Sequence[Split], models: Sequence[Chain], width: int) -> Floats:
        """A line for each training row, from the model that did not see it; NaN where there is none."""
        predictions = np.full((len(self.samples.given), width), np.nan)
        for fold, steps in zip(folds, models, strict=True):
            predictions[fold.test] = run_in_blocks(steps, self.samples.x[fold.test])
        return predictions[self.split.train]


@dataclass(frozen=True)
class Shard:
    """One of `count` equal shares of the candidates. Results do not depend on how they are cut."""

    index: int = 0
    count: int = 1

    @property
    def share(self) -> slice:
        return slice(self.index, None, self.count)


WHOLE = Shard()


class CrossValidated(Record):
    """A learner's predictions for training rows that it did not see."""

    rmse: float
    networks: int
    epochs: int
    predictions: PackedMatrix


class Trial(Record):
    """One candidate, judged on rows that lie inside one split's training rows."""

    split: int
    position: int
    """Its place among the split's candidates, whichever shard ran it."""
    outcome: CrossValidated | SweptRecipe
    output: int | None = None
    """In a sweep for each output, the place of its own."""


@dataclass(frozen=True, kw_only=True)
class Choice:
    """What a search makes of one training set."""

    steps: Chain
    rivals: dict[Contender, Chain]
    """Other models to judge on the same rows. The best single network is always among them."""
    predictions: Floats
    """Out of fold, for the training rows."""
    history: History
    at_new_settings: Floats | None = None
    """The same on the `setting_folds`, if there are any."""
    refits: list[Chain] = field(default_factory=list)


class Search(ABC):
    """The workflow calls these methods in order, each in a stage of its own."""

    @abstractmethod
    def normalize(self, samples: Samples, split: OuterSplit) -> SplitNormalization:
        """The scaling that the other methods will apply."""

    def try_candidates(
        self, sets: Sequence[TrainingSet], *, shard: Shard = WHOLE, threads: int = 1, watcher: Watcher = unwatched
    ) -> list[Trial]:
        """One shard of the candidates of every training set."""
        return []

    def evolve(
        self, training: TrainingSet, *, threads: int = 1, journal: Path | None = None, watcher: Watcher = unwatched
    ) -> list[Evolved]:
        """The winner of each genetic search for a topology, if any. With a `journal` it can resume after a kill."""
        return []

    @abstractmethod
    def choose(self, training: TrainingSet, trials: list[Trial], evolved: list[Evolved], threads: int) -> Choice:
        """The model of one training set, from its trials in order."""
