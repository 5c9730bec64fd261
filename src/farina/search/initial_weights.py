"""The genetic search for initial weights, and the random restarts that cost as much."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from farina.engine.tasks import SECOND_ORDER, Recipe, Task, count_weights
from farina.records import Floats
from farina.search.bench import Bench
from farina.search.evolution import Genome, evolve
from farina.study import InitialWeights

LEVELS = 2**16 - 1
MAX_RESTARTS = 2000


def evolve_starts(
    bench: Bench, recipe: Recipe, settings: InitialWeights, count: int
) -> tuple[Task, list[dict[str, float]]]:
    """A task that trains from the `count` fittest starts. Fitness is the untrained network's training error."""
    from farina.engine.training import train

    untrained = replace(recipe, algorithm="momentum", max_epochs=0)

    def weights(genomes: list[Genome] | list[tuple[int, ...]]) -> NDArray[np.float32]:
        return np.asarray((np.array(genomes, float) * 2 / LEVELS - 1) * settings.limit, np.float32)

    def score(population: list[Genome]) -> Floats:
        trained = train([Task(untrained, bench.data, weights(population))])[0]
        return np.where(np.isfinite(trained.score), trained.training_loss, np.inf)

    ranked, history = evolve(settings, [LEVELS] * count_weights(bench.data.widths(recipe)), score, bench.seed)
    return Task(recipe, bench.data, weights(list(dict.fromkeys(map(tuple, ranked)))[:count])), history


def restarts_of_equal_cost(task: Task, settings: InitialWeights, epochs_per_restart: float) -> int:
    """Counted in forward passes: an epoch takes three, and a second-order one half the weights more."""
    passes = 3 + (task.recipe.algorithm in SECOND_ORDER) * task.starts.shape[1] / 2
    spent = settings.population * settings.generations
    return min(len(task.starts) + int(np.ceil(spent / (passes * max(epochs_per_restart, 1)))), MAX_RESTARTS)
