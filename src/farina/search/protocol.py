"""Choosing among the winners of a study's own searches, on validation error alone."""

from dataclasses import dataclass

import numpy as np

from farina.engine.tasks import Recipe, Task
from farina.errors import FarinaError
from farina.models.steps import Chain
from farina.records import Indices
from farina.search.bench import Bench, describe, set_bench, validation_share
from farina.search.initial_weights import evolve_starts, restarts_of_equal_cost
from farina.search.outcomes import Evolved, Trial
from farina.search.sweep import grid_recipes, try_recipes
from farina.study import Study, Sweep
from farina.tables.samples import Samples
from farina.tables.splitting import Fit
from farina.tables.writing import Rows


@dataclass(frozen=True)
class Winner:
    recipe: Recipe
    steps: Chain
    score: float
    networks: int
    """Trained by its whole search."""
    epochs: int
    mean_epochs: float


def _train_winner(bench: Bench, task: Task, threads: int, spent: tuple[int, int] | None = None) -> Winner:
    from farina.engine.training import train

    trained = train([task], threads)[0]
    networks, epochs = spent or (len(task.starts), int(trained.epochs.sum()))
    steps = bench.steps(task, trained.weights[trained.best])
    return Winner(task.recipe, steps, float(trained.score.min()), networks, epochs, float(trained.epochs.mean()))


def _best_recipe(trials: list[Trial]) -> Recipe:
    best = min(trials, key=lambda trial: (trial.score, trial.position))
    if best.recipe is None or not np.isfinite(best.score):
        raise FarinaError("Every candidate of the sweep diverged. Lower 'step' or 'momentum' under 'training'.")
    return best.recipe


def _sweep_table(trials: list[Trial]) -> Rows:
    return [
        {**describe(t.recipe), "validation_loss": t.score, "networks": t.networks, "epochs": t.epochs, "stop": t.stop}
        for t in trials
        if t.recipe
    ]


def find_winners(
    bench: Bench, study: Study, sweep: Sweep, trials: list[Trial], evolved: Evolved | None, threads: int
) -> tuple[dict[str, Winner], dict[str, Rows]]:
    """The winner of each search. A network depends on its recipe and seed alone, so it is simply trained again."""
    recipe, tables = _best_recipe(trials), {"sweep": _sweep_table(trials)}
    if grid := try_recipes({0: bench}, dict(enumerate(grid_recipes(sweep, recipe), len(trials))), sweep, threads):
        recipe, tables["step_grid"] = _best_recipe(trials + grid), _sweep_table(grid)
    spent = (sum(trial.networks for trial in trials + grid), sum(trial.epochs for trial in trials + grid))
    winners = {"sweep": _train_winner(bench, bench.task(recipe, sweep.restarts), threads, spent)}
    if evolved:
        winners["genetic"] = _train_winner(
            bench, bench.task(evolved.recipe, 1), threads, (evolved.networks, evolved.epochs)
        )
    if study.initial_weights:
        leader = min(winners.values(), key=lambda winner: winner.score)
        task, tables["initial_weights"] = evolve_starts(bench, leader.recipe, study.initial_weights, sweep.restarts)
        restarts = restarts_of_equal_cost(task, study.initial_weights, leader.mean_epochs)
        winners["genetic_starts"] = _train_winner(bench, task, threads)
        winners["random_starts"] = _train_winner(bench, bench.task(leader.recipe, restarts), threads)
    return winners, tables


def retrain(
    samples: Samples, study: Study, fit: Fit, recipe: Recipe, row_sets: list[Indices], threads: int
) -> list[Chain]:
    """The best restart of `recipe` on each set of rows. `bayes` needs no validation rows, and uses them all."""
    from farina.engine.training import train

    share = 0.0 if recipe.algorithm == "bayes" else validation_share(samples, study, fit)
    benches = [set_bench(samples, study, rows, share * len(rows), fit.seed) for rows in row_sets]
    tasks = [bench.task(recipe, study.sweep.restarts if study.sweep else 1) for bench in benches]
    return [b.steps(task, t.weights[t.best]) for b, task, t in zip(benches, tasks, train(tasks, threads), strict=True)]
