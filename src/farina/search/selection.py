"""From a search's choice to a whole model, with its intervals and its domain."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from farina.experiment.splitting import OuterSplit
from farina.models.intervals import Margin, fit_margin
from farina.models.loading import load_published
from farina.models.model import Model
from farina.models.nesting import find_nestings
from farina.models.steps import Chain
from farina.parallel import Watcher, in_parallel, step_of, unwatched
from farina.records import Floats, Indices, Record
from farina.search.blend_search import BlendSearch
from farina.search.history import BlendHistory, Contender, Evolved, History
from farina.search.normalization import Normalization
from farina.search.per_output_search import PerOutputSearch
from farina.search.published_search import PublishedSearch
from farina.search.strategy import Choice, Search, TrainingSet, Trial
from farina.search.sweep_search import SweepSearch
from farina.study import Study
from farina.tables.grouping import identical_rows
from farina.tables.samples import Samples
from farina.tables.writing import Result, ResultTable


class Trials(Result):
    """One shard's."""

    trials: list[Trial]


class EvolvedNetworks(Result):
    per_split: list[list[Evolved]]


class Selection(Record):
    """The model of one split."""

    model: Model
    rivals: dict[Contender, Chain]
    """Other models to judge on the same rows."""
    refits: list[Chain] = []
    """Of a hold-out model, on parts of its training rows, to show how stable its sensitivities are."""
    history: History
    rmse_at_new_settings: dict[str, float] = {}
    """By output, from the inner folds, where the outer ones hold out new groups at known settings."""

    @property
    def is_blend(self) -> bool:
        return isinstance(self.history, BlendHistory)

    @property
    def network(self) -> Model:
        """The best single network."""
        return self.variant(self.rivals[Contender.NETWORK]) if self.is_blend else self.model

    @property
    def network_beside(self) -> Model | None:
        """The same, unless it is the selected model itself."""
        return self.network if self.is_blend else None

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
        sweep = SweepSearch(study, study.sweep)
        return PerOutputSearch(sweep) if study.sweep.per_output else sweep
    return BlendSearch(study)


def normalize(search: Search, samples: Samples, splits: Sequence[OuterSplit]) -> Normalization:
    per_split = [search.normalize(split.screening.applied_to(samples), split) for split in splits]
    return Normalization(features=samples.encoding.feature_names, per_split=per_split)


def training_sets(samples: Samples, splits: Sequence[OuterSplit], normalization: Normalization) -> list[TrainingSet]:
    pairs = zip(splits, normalization.per_split, strict=True)
    return [TrainingSet(split.screening.applied_to(samples), split, normalized) for split, normalized in pairs]


@dataclass(frozen=True)
class _Residuals:
    """One output's measurements and out-of-fold predictions, in the training rows that have both."""

    rows: Indices
    measured: Floats
    predicted: Floats

    @staticmethod
    def of(training: TrainingSet, output: int, predictions: Floats) -> "_Residuals":
        samples = training.samples
        rows = training.split.train
        measured = samples.measured[rows, output]
        predicted = samples.outputs[output].bounded(predictions[:, samples.places[output].start])
        known = ~np.isnan(measured + predicted)
        return _Residuals(rows[known], measured[known], predicted[known])

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(np.square(self.predicted - self.measured))))

    def margin(self, samples: Samples, level: float) -> Margin:
        settings = identical_rows(samples.given[self.rows])
        return fit_margin(self.measured, self.predicted, settings, level, groups=samples.groups[self.rows])


def _margin(training: TrainingSet, choice: Choice, output: int, level: float) -> Margin | None:
    """Where settings recur in other groups, it must hold for a new group and for a new setting."""
    samples = training.samples
    if samples.outputs[output].levels:
        return None
    residuals = _Residuals.of(training, output, choice.predictions)
    margins = [residuals.margin(samples, level)]
    if choice.at_new_settings is not None:
        margins.append(_Residuals.of(training, output, choice.at_new_settings).margin(samples, level))
    return max(margins, key=lambda margin: margin.at(residuals.predicted).mean())


def _errors_at_new_settings(training: TrainingSet, choice: Choice) -> dict[str, float]:
    if choice.at_new_settings is None:
        return {}
    numeric = [(k, output) for k, output in enumerate(training.samples.outputs) if not output.levels]
    return {output.name: _Residuals.of(training, k, choice.at_new_settings).rmse for k, output in numeric}


def _completed(choice: Choice, training: TrainingSet, study: Study) -> Selection:
    samples = training.samples
    model = Model(
        simulated=study.is_simulated,
        encoding=samples.encoding,
        outputs=samples.outputs,
        level=study.interval,
        margins=[_margin(training, choice, k, study.interval) for k in range(len(samples.outputs))],
        nestings=find_nestings(samples.outputs, samples.measured[training.split.train]),
        domain=training.normalization.domain,
        steps=choice.steps,
    )
    return Selection(
        model=model,
        rivals=choice.rivals,
        refits=choice.refits,
        history=choice.history,
        rmse_at_new_settings=_errors_at_new_settings(training, choice),
    )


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
        evolved = evolution.per_split[split] if evolution else []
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
