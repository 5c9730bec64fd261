"""NSGA-II (Deb et al. 2002) with DEAP's variation operators, moocore's sorting, and an archive.

Genes lie in [0, 1]. Individuals stay rows of arrays, which avoids DEAP's cloning and its quadratic sort.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import moocore
import numpy as np
from deap import tools

from farina.analysis.fronts import non_dominated
from farina.parallel import Watcher, unwatched
from farina.records import Floats, Indices, Mask
from farina.seeding import drawing_from, seeded_generator
from farina.study import Optimization

CROSSOVER_INDEX = 15.0
MUTATION_INDEX = 20.0
SNAPSHOTS = 40
MAX_ARCHIVE = 20_000
PRUNING_INTERVAL = 100  # generations
Evaluate = Callable[[Floats], tuple[Floats, Floats]]
"""Genes -> objectives to minimize, and each row's constraint violation."""


@dataclass(frozen=True)
class Population:
    genes: Floats
    objectives: Floats
    violation: Floats

    def __len__(self) -> int:
        return len(self.genes)

    def take(self, rows: Indices | Mask) -> "Population":
        return Population(self.genes[rows], self.objectives[rows], self.violation[rows])

    @staticmethod
    def join(parts: list["Population"]) -> "Population":
        return Population(
            np.concatenate([part.genes for part in parts]),
            np.concatenate([part.objectives for part in parts]),
            np.concatenate([part.violation for part in parts]),
        )


@dataclass(frozen=True)
class SearchedFront:
    archive: Population
    """Feasible and non-dominated among all that was evaluated; empty if nothing was feasible."""
    last: Population
    snapshots: dict[int, Floats]
    """The feasible objectives of some generations."""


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
    rank = np.full(len(everyone), len(everyone))
    crowding = np.zeros(len(everyone))
    if everyone.objectives.shape[1] == 1:
        rank[feasible] = np.unique(everyone.objectives[feasible, 0], return_inverse=True)[1]
    elif len(feasible):
        rank[feasible] = moocore.pareto_rank(everyone.objectives[feasible])
        for front in np.unique(np.sort(rank[feasible])[:count]):
            crowding[rank == front] = _crowding(everyone.objectives[rank == front])
    order = np.lexsort((-crowding, rank, everyone.violation))[:count]
    return everyone.take(order), rank[order]


class _Breeder:
    def __init__(self, settings: Optimization, unordered: Sequence[int], seed: int) -> None:
        self.settings = settings
        self.unordered = unordered
        self.generator = seeded_generator(seed)
        self.cross = drawing_from(self.generator, tools.cxSimulatedBinaryBounded)
        self.mutate = drawing_from(self.generator, tools.mutPolynomialBounded)

    def _offspring(self, parents: Floats) -> Floats:
        """Parents are sorted best first, so a binary tournament is the lesser of two indices."""
        count, genes = parents.shape
        generator = self.generator
        rate = self.settings.mutation_rate
        if rate is None:
            rate = min(0.5, 1 / genes)
        winners = [min(generator.randrange(count), generator.randrange(count)) for _ in range(count)]
        children = parents[winners].tolist()
        for first, second in zip(children[::2], children[1::2], strict=False):
            if generator.random() < self.settings.crossover_rate:
                self.cross(first, second, CROSSOVER_INDEX, 0.0, 1.0)
        for child in children:
            self.mutate(child, MUTATION_INDEX, 0.0, 1.0, rate)
            for gene in self.unordered:  # a category has no neighbors
                if generator.random() < rate / 2:
                    child[gene] = generator.random()
        return np.array(children)

    def new_genes(self, parents: Floats) -> Floats:
        """Without copies of a parent, which would waste an evaluation."""
        known = {row.tobytes() for row in parents}
        genes = parents[:0]
        for _ in range(3):
            fresh = [row for row in self._offspring(parents) if row.tobytes() not in known]
            genes = np.vstack([genes, *fresh])[: len(parents)]
            if len(genes) > 0.8 * len(parents):
                break
        return genes


def _pruned(parts: list[Population]) -> Population:
    archive = Population.join(parts)
    archive = archive.take(non_dominated(archive.objectives))
    return archive.take(np.arange(len(archive))[-MAX_ARCHIVE:])


def nsga2(
    evaluate: Evaluate,
    starts: Floats,
    settings: Optimization,
    *,
    seed: int = 0,
    unordered: Sequence[int] = (),
    watcher: Watcher = unwatched,
) -> SearchedFront:
    """Search for the Pareto front.

    Parameters
    ----------
    evaluate
        From a matrix of genes to objectives and violations.
    starts
        Genes that join the first generation, which is otherwise random.
    settings
        The population, generations and rates.
    seed
        Of every random choice.
    unordered
        The genes that stand for categories.
    watcher
        Told how far the search is.
    """
    count = settings.population
    breeder = _Breeder(settings, unordered, seed)
    genes = np.vstack([starts, np.random.default_rng(seed).random((count - len(starts), starts.shape[1]))])
    population = Population(genes, *evaluate(genes))
    archive: list[Population] = []
    snapshots = {}
    snapshot_interval = math.ceil(settings.generations / SNAPSHOTS)
    for generation in range(settings.generations + 1):
        if generation > 0:
            genes = breeder.new_genes(population.genes)
            if len(genes):
                population = Population.join([population, Population(genes, *evaluate(genes))])
        population, rank = _survivors(population, count)
        feasible = population.violation <= 0
        archive.append(population.take(feasible & (rank == rank[0])))
        if (generation + 1) % PRUNING_INTERVAL == 0:
            archive = [_pruned(archive)]
        if generation % snapshot_interval == 0 or generation == settings.generations:
            snapshots[generation] = population.objectives[feasible]
        watcher(generation / settings.generations)
    return SearchedFront(_pruned(archive), population, snapshots)
