"""A study's own searches, run for each output alone. The model is their winners, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from farina.experiment.splitting import OuterSplit
from farina.models.steps import Branch, Chain, Join
from farina.parallel import Watcher, step_of, unwatched
from farina.search.history import Evolved, PerOutputHistory, SweepHistory
from farina.search.normalization import SplitNormalization
from farina.search.strategy import WHOLE, Choice, Search, Shard, TrainingSet, Trial
from farina.search.sweep_search import SweepSearch
from farina.tables.samples import Samples


def _side_by_side(names: list[str], networks: Sequence[Chain]) -> Chain:
    return [Join(branches=[Branch(name=name, steps=steps) for name, steps in zip(names, networks, strict=True)])]


def _joined(names: list[str], choices: list[Choice]) -> Choice:
    histories = [choice.history for choice in choices if isinstance(choice.history, SweepHistory)]
    at_new_settings = [choice.at_new_settings for choice in choices if choice.at_new_settings is not None]
    refits = zip(*(choice.refits for choice in choices), strict=False)  # classes have fewer
    return Choice(
        steps=_side_by_side(names, [choice.steps for choice in choices]),
        rivals={
            rival: _side_by_side(names, [choice.rivals[rival] for choice in choices]) for rival in choices[0].rivals
        },
        predictions=np.hstack([choice.predictions for choice in choices]),
        at_new_settings=np.hstack(at_new_settings) if at_new_settings else None,
        history=PerOutputHistory(each=dict(zip(names, histories, strict=True))),
        refits=[_side_by_side(names, networks) for networks in refits],
    )


@dataclass(frozen=True)
class PerOutputSearch(Search):
    single: SweepSearch

    def normalize(self, samples: Samples, split: OuterSplit) -> SplitNormalization:
        return self.single.normalize(samples, split)

    def of_output(self, training: TrainingSet, output: int) -> TrainingSet:
        """An output with gaps draws its validation rows, and measures its scaling, among the rows that have it."""
        whole = training.samples
        samples = whole.with_outputs([whole.outputs[output]], whole.measured[:, [output]])
        split = training.split
        has_gaps = len(samples.with_output(0, split.train)) < len(split.train)
        return TrainingSet(samples, split, self.normalize(samples, split) if has_gaps else training.normalization)

    def try_candidates(
        self, sets: Sequence[TrainingSet], *, shard: Shard = WHOLE, threads: int = 1, watcher: Watcher = unwatched
    ) -> list[Trial]:
        count = len(sets[0].samples.outputs)
        trials = []
        for k in range(count):
            own = [self.of_output(training, k) for training in sets]
            tried = self.single.try_candidates(own, shard=shard, threads=threads, watcher=step_of(watcher, k, count))
            trials += [trial.model_copy(update={"output": k}) for trial in tried]
        return trials

    def evolve(
        self, training: TrainingSet, *, threads: int = 1, journal: Path | None = None, watcher: Watcher = unwatched
    ) -> list[Evolved]:
        count = len(training.samples.outputs)
        winners = []
        for k in range(count):
            winners += self.single.evolve(
                self.of_output(training, k),
                threads=threads,
                journal=journal.with_stem(f"{journal.stem}-{k}") if journal else None,
                watcher=step_of(watcher, k, count),
            )
        return winners

    def choose(self, training: TrainingSet, trials: list[Trial], evolved: list[Evolved], threads: int) -> Choice:
        names = [output.name for output in training.samples.outputs]
        choices = []
        for k in range(len(names)):
            own = [trial for trial in trials if trial.output == k]
            choices.append(self.single.choose(self.of_output(training, k), own, evolved[k : k + 1], threads))
        return _joined(names, choices)
