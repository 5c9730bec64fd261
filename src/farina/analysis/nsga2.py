"""NSGA-II (Deb et al. 2002) with DEAP's variation operators, moocore's sorting, and an archive.

Genes lie in [0, 1]. Individuals stay rows of arrays, which avoids DEAP's cloning and its quadratic sort.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

import moocore
import numpy as np
from deap import tools

from farina.records import Floats, Indices, Mask
from farina.seeding import seeded_random
from farina.study import Optimization

CROSSOVER_INDEX, MUTATION_INDEX = 15.0, 20.0
SNAPSHOTS = 40
MAX_ARCHIVE, POOL, VOLUME_POINTS = 20_000, 600, 30_000
REFERENCE = 1.1  # of the hypervolume, where the front spans 0 to 1
Evaluate = Callable[[Floats], tuple[Floats, Floats]]
"""Genes -> objectives to minimize, and each row's constraint violation."""


@dataclass(frozen=True)
class Population:
    genes: Floats
    objectives: Floats
    violation: Floats

    def take(self, rows: Indices | Mask) -> "Population":
        return Population(self.genes[rows], self.objectives[rows], self.violation[rows])

    @staticmethod
    def join(parts: list["Population"]) -> "Population":
        return Population(
            *(np.concatenate([getattr(part, name) for part in parts]) for name in ("genes", "objectives", "violation"))
        )


def non_dominated(objectives: Floats) -> Mask:
    """Of equal rows, the first is kept."""
    mask = np.zeros(len(objectives), bool)
    if len(objectives):
        mask[objectives.argmin() if objectives.shape[1] == 1 else moocore.is_nondominated(objectives)] = True
    return mask


def _crowding(objectives: Floats) -> Floats:
    distance = np.zeros(len(objectives))
    for values in objectives.T:
        order = np.argsort(values, kind="stable")
        distance[order[1:-1]] += (values[order[2:]] - values[order[:-2]]) / (np.ptp(values) or 1)
        distance[order[[0, -1]]] = np.inf
    return distance


def _survivors(everyone: Population, count: int) -> tuple[Population, Indices]:
    """Best first, with their fronts' ranks: the feasible by front and crowding, then the others by violation."""
    feasible = np.flatnonzero(everyone.violation <= 0)
    rank, crowding = np.full(len(everyone.genes), len(everyone.genes)), np.zeros(len(everyone.genes))
    if everyone.objectives.shape[1] == 1:
        rank[feasible] = np.unique(everyone.objectives[feasible, 0], return_inverse=True)[1]
    elif len(feasible):
        rank[feasible] = moocore.pareto_rank(everyone.objectives[feasible])
        for front in np.unique(np.sort(rank[feasible])[:count]):
            crowding[rank == front] = _crowding(everyone.objectives[rank == front])
    order = np.lexsort((-crowding, rank, everyone.violation))[:count]
    return everyone.take(order), rank[order]


def _offspring(parents: Floats, settings: Optimization, unordered: Indices) -> Floats:
    """Parents are sorted best first, so a binary tournament is the lesser of two indices."""
    count, rate = len(parents), settings.mutation_rate
    rate = min(0.5, 1 / parents.shape[1]) if rate is None else rate
    children = parents[[min(random.randrange(count), random.randrange(count)) for _ in range(count)]].tolist()
    for first, second in zip(children[::2], children[1::2], strict=False):
        if random.random() < settings.crossover_rate:
            tools.cxSimulatedBinaryBounded(first, second, CROSSOVER_INDEX, 0.0, 1.0)
    for child in children:
        tools.mutPolynomialBounded(child, MUTATION_INDEX, 0.0, 1.0, rate)
        for gene in unordered:  # a category has no neighbors
            if random.random() < rate / 2:
                child[gene] = random.random()
    return np.array(children)


def _farthest_first(scaled: Floats, chosen: list[int], count: int) -> list[int]:
    nearest = np.min([np.square(scaled - scaled[k]).sum(axis=1) for k in chosen], axis=0)
    while len(chosen) < count:
        chosen = [*chosen, int(nearest.argmax())]
        nearest = np.minimum(nearest, np.square(scaled - scaled[chosen[-1]]).sum(axis=1))
    return chosen


def thin(objectives: Floats, count: int) -> Indices:
    """The best row for each objective, then from an evenly spaced pool always the row that adds most hypervolume.

    Even spacing alone spends rows on the edges of a front with many goals. Volumes are counted in random points.
    """
    if len(objectives) <= count:
        return np.arange(len(objectives))
    scaled = (objectives - objectives.min(axis=0)) / np.maximum(np.ptp(objectives, axis=0), 1e-300)
    extremes = list(dict.fromkeys((scaled + 1e-3 * scaled.sum(axis=1, keepdims=True)).argmin(axis=0).tolist()))
    pool = np.array(_farthest_first(scaled, extremes, min(len(scaled), max(POOL, count))))
    points = REFERENCE * np.random.default_rng(0).random((scaled.shape[1], VOLUME_POINTS))
    covers = np.array([(points >= row[:, None]).all(axis=0) for row in scaled[pool]])
    chosen, gains, is_open = list[int](), covers.sum(axis=1), np.ones(VOLUME_POINTS, bool)
    while len(chosen) < count:
        chosen.append(len(chosen) if len(chosen) < len(extremes) else int(gains.argmax()))
        gains -= covers[:, covers[chosen[-1]] & is_open].sum(axis=1)
        is_open &= ~covers[chosen[-1]]
        gains[chosen[-1]] = -1
    return pool.take(chosen)


def _prune(parts: list[Population]) -> Population:
    archive = Population.join(parts)
    archive = archive.take(non_dominated(archive.objectives))
    return archive.take(np.arange(len(archive.genes))[-MAX_ARCHIVE:])


@dataclass(frozen=True)
class Outcome:
    archive: Population
    """Feasible and non-dominated among all that was evaluated; empty if nothing was feasible."""
    last: Population
    snapshots: dict[int, Floats]
    """The feasible objectives of some generations."""


def nsga2(
    evaluate: Evaluate, starts: Floats, settings: Optimization, seed: int, unordered: Indices | None = None
) -> Outcome:
    """`starts` join the first generation, which is otherwise random."""
    count, archive, snapshots = settings.population, list[Population](), {}
    genes = np.vstack([starts, np.random.default_rng(seed).random((count - len(starts), starts.shape[1]))])
    population = Population(genes, *evaluate(genes))
    with seeded_random(seed):
        for generation in range(settings.generations + 1):
            everyone = population
            if generation:
                known = {row.tobytes() for row in population.genes}
                genes = np.empty((0, starts.shape[1]))
                for _ in range(3):  # copies of a parent would waste an evaluation
                    children = _offspring(population.genes, settings, np.arange(0) if unordered is None else unordered)
                    genes = np.vstack([genes, *(row for row in children if row.tobytes() not in known)])[:count]
                    if len(genes) > 0.8 * count:
                        break
                everyone = (
                    Population.join([population, Population(genes, *evaluate(genes))]) if len(genes) else population
                )
            population, rank = _survivors(everyone, count)
            archive.append(population.take((population.violation <= 0) & (rank == rank[0])))
            if generation % 100 == 99:
                archive = [_prune(archive)]
            if generation % -(-settings.generations // SNAPSHOTS) == 0 or generation == settings.generations:
                snapshots[generation] = population.objectives[population.violation <= 0]
    return Outcome(_prune(archive), population, snapshots)


def hypervolume(objectives: Floats, best: Floats, worst: Floats) -> float:
    """With `best` and `worst` scaled to 0 and 1."""
    if not len(objectives):
        return 0.0
    scaled, reference = (objectives - best) / np.maximum(worst - best, 1e-300), np.full(len(best), REFERENCE)
    if len(best) == 1:
        return float(max(REFERENCE - scaled.min(), 0))
    return float(
        moocore.hypervolume(scaled, ref=reference)
        if len(best) <= 5
        else moocore.hv_approx(scaled, ref=reference, nsamples=4096)
    )
