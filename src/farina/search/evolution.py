"""A single-objective genetic algorithm on DEAP's operators. Genes are whole numbers; lower scores are better."""

import random
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from deap import tools

from farina.records import Floats
from farina.search.outcomes import Progress, unwatched
from farina.seeding import seeded_random
from farina.study import Evolution

_CROSSOVERS = {
    "one_point": tools.cxOnePoint,
    "two_point": tools.cxTwoPoint,
    "uniform": partial(tools.cxUniform, indpb=0.5),
}


class Genome(list[int]):
    rank: int = 0
    """The best has the highest. Selection sees ranks only, so a diverged network cannot upset it."""


def _offspring(ranked: list[Genome], settings: Evolution, highs: Sequence[int]) -> list[Genome]:
    count = settings.population - settings.elite
    if settings.selection == "tournament":
        parents = tools.selTournament(ranked, count, settings.tournament_size, fit_attr="rank")
    else:  # DEAP's own roulette takes time quadratic in the population
        parents = random.choices(ranked, [genome.rank for genome in ranked], k=count)
    children = list(map(Genome, parents))
    for first, second in zip(children[::2], children[1::2], strict=False):
        if len(highs) > 1 and random.random() < settings.crossover_rate:
            _CROSSOVERS[settings.crossover](first, second)
    for child in children:
        if settings.mutation == "uniform":
            tools.mutUniformInt(child, 0, highs, settings.mutation_rate)
        else:
            tools.mutGaussian(child, 0, [max(high / 10, 0.7) for high in highs], settings.mutation_rate)
            child[:] = [min(max(round(gene), 0), high) for gene, high in zip(child, highs, strict=True)]
    return ranked[: settings.elite] + children


def evolve(
    settings: Evolution,
    highs: Sequence[int],
    score: Callable[[list[Genome]], Floats],
    seed: int,
    progress: Progress = unwatched,
) -> tuple[list[Genome], list[dict[str, float]]]:
    """Gene k runs from 0 to `highs[k]`. Returns the best genome ever and the last generation, and the history."""
    history: list[dict[str, float]] = []
    best, best_score, ranked = Genome(), np.inf, list[Genome]()
    for generation in range(1, settings.generations + 1):
        progress(generation / settings.generations)
        with seeded_random(seed, generation):
            if ranked:
                population = _offspring(ranked, settings, highs)
            else:
                population = [Genome(random.randint(0, high) for high in highs) for _ in range(settings.population)]
        scores = np.nan_to_num(score(population), nan=np.inf, posinf=np.inf)
        ranked = [population[k] for k in np.argsort(scores, kind="stable")]
        for place, genome in enumerate(ranked):
            genome.rank = len(ranked) - place
        if scores.min() < best_score or not best:
            best, best_score = ranked[0], scores.min()
        sound = scores[np.isfinite(scores)]
        mean = float(sound.mean()) if len(sound) else np.inf
        history.append(
            {"generation": generation, "best": float(best_score), "mean": mean, "diverged": len(scores) - len(sound)}
        )
    return [best, *ranked], history
