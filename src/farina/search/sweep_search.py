"""A study's own searches: a sweep, and perhaps genetic ones. Validation error alone chooses among their winners."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from farina.engine.tasks import Recipe, Task
from farina.errors import FarinaError
from farina.experiment.folds import Split
from farina.experiment.splitting import OuterSplit
from farina.models.domain import domain_of
from farina.models.steps import Chain
from farina.parallel import Watcher, unwatched
from farina.search.history import (
    Contender,
    Evolved,
    Generation,
    NetworkScore,
    Origin,
    SweepHistory,
    SweptRecipe,
    Winner,
)
from farina.search.network_data import (
    NetworkData,
    best_restarts,
    network_data,
    scaled_rows,
    validation_share,
    with_validation,
)
from farina.search.normalization import ScaledRows, SplitNormalization
from farina.search.strategy import REFITS, WHOLE, Choice, Search, Shard, TrainingSet, Trial
from farina.search.sweep import grid_recipes, sweep_recipes, try_recipes
from farina.study import InitialWeights, Study, Sweep, Training
from farina.tables.samples import Samples


@dataclass(frozen=True)
class _TrainedWinner:
    score: NetworkScore
    steps: Chain
    origin: Origin
    epochs_per_restart: float


def _train_winner(data: NetworkData, task: Task, threads: int, search: Sequence[NetworkScore] = ()) -> _TrainedWinner:
    """A network depends on its recipe and seed alone, so the winner of a `search` is simply trained again."""
    from farina.engine.training import train

    (trained,) = train([task], threads)
    score = NetworkScore(
        recipe=task.recipe,
        validation_loss=float(trained.score.min()),
        networks=sum(tried.networks for tried in search) or len(task.starts),
        epochs=sum(tried.epochs for tried in search) or int(trained.epochs.sum()),
    )
    best = trained.best
    origin = Origin(start=task.starts[best], epochs=trained.epochs[best], best_epoch=trained.best_epoch[best])
    return _TrainedWinner(score, data.steps(task, trained.weights[best]), origin, float(trained.epochs.mean()))


def _best_recipe(tried: list[SweptRecipe]) -> Recipe:
    best = min(tried, key=lambda candidate: candidate.validation_loss)
    if not np.isfinite(best.validation_loss):
        raise FarinaError("Every candidate of the sweep diverged. Lower 'step' or 'momentum' under 'training'.")
    return best.recipe


def _leader(winners: dict[Contender, _TrainedWinner]) -> Contender:
    return min(winners, key=lambda search: winners[search].score.validation_loss)


@dataclass(frozen=True)
class SweepSearch(Search):
    study: Study
    sweep: Sweep

    @property
    def _method(self) -> Training:
        return self.study.training or Training()

    @property
    def _ends_on_all_rows(self) -> bool:
        """`bayes` needs no validation rows once the topology is chosen."""
        return self._method.algorithm == "bayes"

    def _scaled(self, samples: Samples, split: OuterSplit, part: Split, validates: bool) -> ScaledRows:
        share = validation_share(samples, self.study.split, split) if validates else 0.0
        rows = part.train.compress(~np.isnan(samples.measured[part.train]).all(axis=1))
        return scaled_rows(samples, with_validation(samples, rows, share, split.seed), self._method.scaling)

    def normalize(self, samples: Samples, split: OuterSplit) -> SplitNormalization:
        return SplitNormalization(
            domain=domain_of(samples, split),
            final=self._scaled(samples, split, split, validates=not self._ends_on_all_rows),
            tuning=self._scaled(samples, split, split, validates=True),
        )

    def data(self, training: TrainingSet, rows: ScaledRows) -> NetworkData:
        return network_data(training.samples, rows, output_scaling=self._method.scaling, seed=training.split.seed)

    def tuning_data(self, training: TrainingSet) -> NetworkData:
        return self.data(training, training.tuning)

    def try_candidates(
        self, sets: Sequence[TrainingSet], *, shard: Shard = WHOLE, threads: int = 1, watcher: Watcher = unwatched
    ) -> list[Trial]:
        samples = sets[0].samples
        recipes = sweep_recipes(self.sweep, self._method, len(samples.encoding.inputs), len(samples.outputs))
        datasets = [self.tuning_data(training) for training in sets]
        places = [(position, split) for position in range(len(recipes))[shard.share] for split in range(len(sets))]
        pairs = [(recipes[position], datasets[split]) for position, split in places]
        outcomes = try_recipes(pairs, self.sweep, threads=threads, watcher=watcher)
        return [
            Trial(split=split, position=position, outcome=outcome)
            for (position, split), outcome in zip(places, outcomes, strict=True)
        ]

    def evolve(
        self, training: TrainingSet, *, threads: int = 1, journal: Path | None = None, watcher: Watcher = unwatched
    ) -> list[Evolved]:
        if self.study.genetic is None:
            return []
        from farina.search.genetic import evolve_topology

        data = self.tuning_data(training)
        genetic = self.study.genetic
        return [evolve_topology(data, genetic, self._method, threads=threads, journal=journal, watcher=watcher)]

    def _compare_starts(
        self, data: NetworkData, leader: _TrainedWinner, settings: InitialWeights, threads: int
    ) -> tuple[dict[Contender, _TrainedWinner], list[Generation]]:
        """The leading topology from evolved initial weights, and from random ones that cost as much."""
        from farina.search.initial_weights import evolve_starts, restarts_of_equal_cost

        recipe = leader.score.recipe
        task, generations = evolve_starts(data, recipe, settings, self.sweep.restarts)
        restarts = restarts_of_equal_cost(task, settings, leader.epochs_per_restart)
        winners = {
            Contender.GENETIC_STARTS: _train_winner(data, task, threads),
            Contender.RANDOM_STARTS: _train_winner(data, data.task(recipe, restarts), threads),
        }
        return winners, generations

    def _find_winners(
        self, data: NetworkData, swept: list[SweptRecipe], evolved: Evolved | None, threads: int
    ) -> tuple[dict[Contender, _TrainedWinner], SweepHistory]:
        on_grid = [(recipe, data) for recipe in grid_recipes(self.sweep, _best_recipe(swept))]
        grid = try_recipes(on_grid, self.sweep, threads=threads)
        task = data.task(_best_recipe(swept + grid), self.sweep.restarts)
        winners = {Contender.SWEEP: _train_winner(data, task, threads, swept + grid)}
        if evolved:
            winners[Contender.GENETIC] = _train_winner(data, data.task(evolved.recipe, 1), threads, [evolved])
        start_generations: list[Generation] = []
        if settings := self.study.initial_weights:
            by_starts, start_generations = self._compare_starts(data, winners[_leader(winners)], settings, threads)
            winners |= by_starts
        leader = _leader(winners)
        history = SweepHistory(
            candidates=swept,
            step_grid=grid,
            generations=evolved.generations if evolved else [],
            start_generations=start_generations,
            origin=winners[leader].origin,
            winners=[Winner.of(search, winner.score, search == leader) for search, winner in winners.items()],
        )
        return winners, history

    def _refits(self, training: TrainingSet, recipe: Recipe, folds: list[Split], threads: int) -> list[Chain]:
        row_sets = [self._scaled(training.samples, training.split, fold, not self._ends_on_all_rows) for fold in folds]
        return best_restarts([self.data(training, rows) for rows in row_sets], recipe, self.sweep.restarts, threads)

    def choose(self, training: TrainingSet, trials: list[Trial], evolved: list[Evolved], threads: int) -> Choice:
        samples = training.samples
        swept = [trial.outcome for trial in trials if isinstance(trial.outcome, SweptRecipe)]
        winners, history = self._find_winners(
            self.tuning_data(training), swept, evolved[0] if evolved else None, threads
        )
        best = winners[history.selected.search]

        # The winner's own validation errors are flattered by its selection, so intervals come from fresh folds.
        folds = training.inner_folds()
        if all(output.levels for output in samples.outputs):  # classes have no intervals
            folds = folds[:REFITS]
        refits = self._refits(training, best.score.recipe, folds, threads)
        steps = best.steps
        if self._ends_on_all_rows:
            data = self.data(training, training.normalization.final)
            on_all_rows = _train_winner(data, data.task(best.score.recipe, self.sweep.restarts), threads)
            steps = on_all_rows.steps
            history = history.model_copy(update={"origin": on_all_rows.origin})
        at_new_settings = None
        if setting_folds := training.setting_folds():
            networks = self._refits(training, best.score.recipe, setting_folds, threads)
            at_new_settings = training.out_of_fold(setting_folds, networks, samples.y.shape[1])

        rivals = {Contender.NETWORK: steps}
        if len(winners) > 1:
            rivals |= {search: winner.steps for search, winner in winners.items()}
        return Choice(
            steps=steps,
            rivals=rivals,
            predictions=training.out_of_fold(folds, refits, samples.y.shape[1]),
            at_new_settings=at_new_settings,
            history=history,
            refits=refits if self.study.split.test else [],
        )
