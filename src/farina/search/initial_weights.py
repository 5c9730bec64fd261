"""The genetic search for initial weights, and the random restarts that cost as much."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from farina.engine.tasks import SECOND_ORDER, Recipe, Task, count_weights
from farina.records import Floats
from farina.search.evolution import Genome, evolve
from farina.search.history import Generation
from farina.search.network_data import NetworkData
from farina.study import InitialWeights

LEVELS = 2**16 - 1
MAX_RESTARTS = 2000


def evolve_starts(
    data: NetworkData, recipe: Recipe, settings: InitialWeights, count: int
) -> tuple[Task, list[Generation]]:
    """A task that trains from the `count` fittest starts. Fitness is the untrained network's training error."""
    from farina.engine.training import train

    untrained = replace(recipe, algorithm="momentum", max_epochs=0)

    def weights(genomes: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        return np.asarray((np.array(genomes, float) * 2 / LEVELS - 1) * settings.limit, np.float32)

    def score(population: list[Genome]) -> Floats:
        (trained,) = train([Task(untrained, data.rows, weights(population))])
        return np.where(np.isfinite(trained.score), trained.training_loss, np.inf)

    highs = [LEVELS] * count_weights(data.rows.widths(recipe))
    descendants = evolve(settings, highs, score, seed=data.seed)
    distinct = list(dict.fromkeys(map(tuple, [descendants.best, *descendants.last])))
    return Task(recipe, data.rows, weights(distinct[:count])), descendants.generations


def restarts_of_equal_cost(task: Task, settings: InitialWeights, epochs_per_restart: float) -> int:
    """Counted in forward passes: an epoch takes three, and a second-order one half the weights more."""
    starts, weights = task.starts.shape
    passes_per_epoch = 3.0
    if task.recipe.algorithm in SECOND_ORDER:
        passes_per_epoch += weights / 2
    spent = settings.population * settings.generations
    extra = math.ceil(spent / (passes_per_epoch * max(epochs_per_restart, 1)))
    return min(int(starts) + extra, MAX_RESTARTS)
