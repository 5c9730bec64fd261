"""From a search's choice to a whole model, with its intervals and its domain."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from farina.models.intervals import Margin, fit_margin
from farina.models.loading import load_published
from farina.models.model import Model
from farina.models.nesting import find_nestings
from farina.models.steps import Chain
from farina.parallel import Watcher, in_parallel, step_of, unwatched
from farina.records import Floats, Record
from farina.search.blend_search import BlendSearch
from farina.search.history import BlendHistory, Contender, Evolved, History
from farina.search.normalization import Normalization
from farina.search.published_search import PublishedSearch
from farina.search.strategy import Choice, Search, TrainingSet, Trial
from farina.search.sweep_search import SweepSearch
from farina.study import Study
from farina.tables.grouping import identical_rows
from farina.tables.samples import Samples
from farina.tables.splitting import OuterSplit
from farina.tables.writing import Result, ResultTable


class Trials(Result):
    """One shard's."""

    trials: list[Trial]


class EvolvedNetworks(Result):
    per_split: list[Evolved | None]


class Selection(Record):
    """The model of one split."""

    model: Model
    rivals: dict[Contender, Chain]
    """Other models to judge on the same rows."""
    refits: list[Chain] = []
    """Of a hold-out model, on parts of its training rows, to show how stable its sensitivities are."""
    history: History

    @property
    def is_blend(self) -> bool:
        return isinstance(self.history, BlendHistory)

    @property
    def network(self) -> Model:
        """The best single network."""
        return self.variant(self.rivals[Contender.NETWORK]) if self.is_blend else self.model

    def variant(self, steps: Chain) -> Model:
        """The intervals belong to the selected model, so a different one has none."""
        return self.model.model_copy(update={"steps": steps, "margins": [None] * len(self.model.margins)})


class Selections(Result):
    per_split: list[Selection]

    @property
    def final(self) -> Selection:
        return self.per_split[-1]

    def tables(self) -> dict[str, ResultTable]:
        return self.final.history.tables()


def search_of(study: Study, folder: Path = Path()) -> Search:
    """The search that a study asks for. `folder` is the one that holds studies/."""
    if study.network:
        return PublishedSearch(load_published(folder / study.network))
    if study.sweep:
        return SweepSearch(study, study.sweep)
    return BlendSearch(study)


def normalize(search: Search, samples: Samples, splits: Sequence[OuterSplit]) -> Normalization:
    per_split = [search.normalize(samples, split) for split in splits]
    return Normalization(features=samples.encoding.feature_names, per_split=per_split)


def training_sets(samples: Samples, splits: Sequence[OuterSplit], normalization: Normalization) -> list[TrainingSet]:
    return [TrainingSet(samples, *pair) for pair in zip(splits, normalization.per_split, strict=True)]


def _margins(training: TrainingSet, predictions: Floats, level: float) -> list[Margin | None]:
    samples = training.samples
    rows = training.split.train
    settings = identical_rows(samples.given[rows])
    margins: list[Margin | None] = []
    for k, output in enumerate(samples.outputs):
        if output.levels:
            margins.append(None)
            continue
        measured = samples.measured[rows, k]
        predicted = output.bounded(predictions[:, samples.places[k].start])
        known = ~np.isnan(measured + predicted)
        margins.append(fit_margin(measured[known], predicted[known], settings[known], level))
    return margins


def _completed(choice: Choice, training: TrainingSet, study: Study) -> Selection:
    samples = training.samples
    model = Model(
        simulated=study.is_simulated,
        encoding=samples.encoding,
        outputs=samples.outputs,
        level=study.interval,
        margins=_margins(training, choice.predictions, study.interval),
        nestings=find_nestings(samples.outputs, samples.measured[training.split.train]),
        domain=training.normalization.domain,
        steps=choice.steps,
    )
    return Selection(model=model, rivals=choice.rivals, refits=choice.refits, history=choice.history)


def evolve_networks(
    search: Search,
    sets: Sequence[TrainingSet],
    *,
    threads: int = 1,
    journals: Sequence[Path] = (),
    watcher: Watcher = unwatched,
) -> EvolvedNetworks:
    """The genetic search of each training set. With a journal for each, they can resume after a kill."""
    found = []
    for k, training in enumerate(sets):
        journal = journals[k] if journals else None
        found.append(search.evolve(training, threads=threads, journal=journal, watcher=step_of(watcher, k, len(sets))))
    return EvolvedNetworks(per_split=found)


def select_models(
    search: Search,
    sets: Sequence[TrainingSet],
    trials: Sequence[Trial],
    evolution: EvolvedNetworks | None,
    study: Study,
    *,
    threads: int = 1,
    watcher: Watcher = unwatched,
) -> Selections:
    """The model of each training set, from the trials of all shards."""
    threads_each = max(1, threads // len(sets))

    def select(split: int) -> Selection:
        own = sorted((trial for trial in trials if trial.split == split), key=lambda trial: trial.position)
        evolved = evolution.per_split[split] if evolution else None
        return _completed(search.choose(sets[split], own, evolved, threads_each), sets[split], study)

    return Selections(per_split=in_parallel(select, range(len(sets)), threads, watcher))


def find_models(samples: Samples, splits: Sequence[OuterSplit], study: Study, *, threads: int = 1) -> Selections:
    """Run a whole search, without files.

    Parameters
    ----------
    samples
        The rows.
    splits
        A model is found on each one's training rows.
    study
        Says which search to run, and how.
    threads
        The results do not depend on it.
    """
    search = search_of(study)
    sets = training_sets(samples, splits, normalize(search, samples, splits))
    trials = search.try_candidates(sets, threads=threads)
    evolution = evolve_networks(search, sets, threads=threads)
    return select_models(search, sets, trials, evolution, study, threads=threads)
