"""Trial and error: every topology with its restarts, then a grid of step and momentum on the winner."""

import math
from dataclasses import replace
from itertools import product

from farina.engine.tasks import Activation, Recipe, Stop, Trained
from farina.parallel import Watcher, step_of, unwatched
from farina.search.history import SweptRecipe
from farina.search.network_data import NetworkData, recipe_of
from farina.study import Sweep, Training

NETWORKS_PER_BATCH = 20_000  # enough to keep the lanes full


def rules_of_thumb(inputs: int, outputs: int) -> range:
    root = math.sqrt(inputs + outputs)
    sizes = [inputs - 1, root, root + 10, math.log2(inputs), 2 * inputs + 1]
    return range(max(1, round(min(sizes))), round(max(sizes)) + 1)


def _for_each_layer(activations: list[Activation], layers: int) -> tuple[Activation, ...]:
    """The last one serves any further layers."""
    return tuple(activations[min(layer, len(activations) - 1)] for layer in range(layers))


def sweep_recipes(sweep: Sweep, training: Training, inputs: int, outputs: int) -> list[Recipe]:
    topologies = [tuple(hidden) for hidden in sweep.topologies]
    for layers in sweep.ranges:
        topologies += product(*(range(least, most + 1) for least, most in layers))
    if sweep.rules_of_thumb or not topologies:
        topologies += [(units,) for units in rules_of_thumb(inputs, outputs)]
    recipes = (
        recipe_of(training, hidden, _for_each_layer(activations, len(hidden)))
        for hidden, activations in product(topologies, sweep.activations)
    )
    return list(dict.fromkeys(recipes))


def grid_recipes(sweep: Sweep, winner: Recipe) -> list[Recipe]:
    if not sweep.steps and not sweep.momenta:
        return []
    depth = len(winner.hidden)
    return [
        replace(winner, steps=(step,) * depth + winner.steps[-1:], momenta=(momentum,) * (depth + 1))
        for step, momentum in product(sweep.steps or winner.steps[:1], sweep.momenta or winner.momenta[:1])
    ]


def _judged(recipe: Recipe, trained: Trained, sweep: Sweep) -> SweptRecipe:
    return SweptRecipe(
        recipe=recipe,
        validation_loss=float(trained.score.mean() if sweep.judge_by == "mean" else trained.score.min()),
        networks=len(trained.score),
        epochs=int(trained.epochs.sum()),
        stop=Stop(trained.stop[trained.best]),
    )


def try_recipes(
    pairs: list[tuple[Recipe, NetworkData]], sweep: Sweep, *, threads: int = 1, watcher: Watcher = unwatched
) -> list[SweptRecipe]:
    """Train each recipe on the data beside it, with the sweep's restarts."""
    from farina.engine.training import train

    size = max(1, NETWORKS_PER_BATCH // sweep.restarts)
    outcomes = []
    starts = range(0, len(pairs), size)
    for number, start in enumerate(starts):
        tasks = [data.task(recipe, sweep.restarts) for recipe, data in pairs[start : start + size]]
        results = train(tasks, threads, watcher=step_of(watcher, number, len(starts)))
        for task, trained in zip(tasks, results, strict=True):
            outcomes.append(_judged(task.recipe, trained, sweep))
    return outcomes
