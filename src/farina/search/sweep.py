"""Trial and error: every topology with its restarts, then a grid of step and momentum on the winner."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from farina.engine.tasks import Recipe, Stop, Trained
from farina.search.bench import Bench, describe, recipe_of
from farina.search.outcomes import Trial
from farina.study import Sweep, Training


def rules_of_thumb(inputs: int, outputs: int) -> range:
    root = math.sqrt(inputs + outputs)
    sizes = [inputs - 1, root, root + 10, math.log2(inputs), 2 * inputs + 1]
    return range(max(1, round(min(sizes))), round(max(sizes)) + 1)


def sweep_recipes(sweep: Sweep, training: Training, inputs: int, outputs: int) -> list[Recipe]:
    topologies = [tuple(hidden) for hidden in sweep.topologies]
    for layers in sweep.ranges:
        topologies += product(*(range(low, high + 1) for low, high in layers))
    if sweep.rules_of_thumb or not topologies:
        topologies += [(units,) for units in rules_of_thumb(inputs, outputs)]
    recipes = (
        recipe_of(training, hidden, tuple(names[min(k, len(names) - 1)] for k in range(len(hidden))))
        for hidden, names in product(topologies, sweep.activations)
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


def _trial(fit: int, position: int, recipe: Recipe, trained: Trained, sweep: Sweep) -> Trial:
    return Trial(
        fit=fit,
        position=position,
        name=describe(recipe)["hidden"],
        recipe=recipe,
        score=float(np.mean(trained.score) if sweep.judge_by == "mean" else trained.score.min()),
        networks=len(trained.score),
        epochs=int(trained.epochs.sum()),
        stop=Stop(trained.stop[trained.best]).name.lower().replace("_", " "),
    )


def try_recipes(benches: dict[int, Bench], recipes: dict[int, Recipe], sweep: Sweep, threads: int) -> list[Trial]:
    """Every recipe on every fit's bench, in batches large enough to keep the lanes full."""
    from farina.engine.training import train

    pending, trials = list(product(recipes, benches)), []
    size = max(1, 20_000 // sweep.restarts)
    for batch in (pending[start : start + size] for start in range(0, len(pending), size)):
        results = train([benches[fit].task(recipes[position], sweep.restarts) for position, fit in batch], threads)
        trials += [_trial(fit, k, recipes[k], trained, sweep) for (k, fit), trained in zip(batch, results, strict=True)]
    return trials
