"""A single-objective genetic algorithm on DEAP's operators. Genes are whole numbers; lower scores are better."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from deap import tools

from farina.parallel import Watcher, unwatched
from farina.records import Floats
from farina.search.history import Generation
from farina.seeding import drawing_from, seeded_generator
from farina.study import Evolution

Genome = list[int]
_CROSSOVERS = {
    "one_point": (tools.cxOnePoint, {}),
    "two_point": (tools.cxTwoPoint, {}),
    "uniform": (tools.cxUniform, {"indpb": 0.5}),
}


@dataclass(frozen=True)
class _Breeder:
    """Makes one generation. It sees ranks only, so a diverged network cannot upset it."""

    settings: Evolution
    highs: Sequence[int]
    generator: random.Random

    def random_population(self) -> list[Genome]:
        return [[self.generator.randint(0, high) for high in self.highs] for _ in range(self.settings.population)]

    def offspring(self, best_first: list[Genome]) -> list[Genome]:
        children = [list(best_first[place]) for place in self._parents(len(best_first))]
        self._cross(children)
        self._mutate(children)
        return best_first[: self.settings.elite] + children

    def _parents(self, population: int) -> list[int]:
        """Their places in the ranking."""
        count = population - self.settings.elite
        places = range(population)
        if self.settings.selection == "tournament":
            size = self.settings.tournament_size
            return [min(self.generator.choice(places) for _ in range(size)) for _ in range(count)]
        # DEAP's own roulette takes time quadratic in the population.
        return self.generator.choices(places, weights=range(population, 0, -1), k=count)

    def _cross(self, children: list[Genome]) -> None:
        if len(self.highs) < 2:
            return
        operator, options = _CROSSOVERS[self.settings.crossover]
        cross = drawing_from(self.generator, operator)
        for first, second in zip(children[::2], children[1::2], strict=False):
            if self.generator.random() < self.settings.crossover_rate:
                cross(first, second, **options)

    def _mutate(self, children: list[Genome]) -> None:
        rate = self.settings.mutation_rate
        if self.settings.mutation == "uniform":
            redraw = drawing_from(self.generator, tools.mutUniformInt)
            for child in children:
                redraw(child, 0, self.highs, rate)
            return
        nudge = drawing_from(self.generator, tools.mutGaussian)
        spreads = [max(high / 10, 0.7) for high in self.highs]
        for child in children:
            nudge(child, 0, spreads, rate)
            child[:] = [min(max(round(gene), 0), high) for gene, high in zip(child, self.highs, strict=True)]


@dataclass(frozen=True)
class Descendants:
    best: Genome
    """Of any generation."""
    last: list[Genome]
    """The last generation, best first."""
    generations: list[Generation]


def evolve(
    settings: Evolution,
    highs: Sequence[int],
    score: Callable[[list[Genome]], Floats],
    *,
    seed: int,
    watcher: Watcher = unwatched,
) -> Descendants:
    """Gene k runs from 0 to `highs[k]`."""
    generations: list[Generation] = []
    best: Genome = []
    best_score = np.inf
    ranked: list[Genome] = []
    for number in range(1, settings.generations + 1):
        breeder = _Breeder(settings, highs, seeded_generator(seed, number))
        population = breeder.offspring(ranked) if ranked else breeder.random_population()
        scores = np.nan_to_num(score(population), nan=np.inf, posinf=np.inf)
        ranked = [population[k] for k in np.argsort(scores, kind="stable")]
        if scores.min() < best_score or not best:
            best = ranked[0]
            best_score = scores.min()
        sound = scores[np.isfinite(scores)]
        mean = sound.mean() if len(sound) else np.inf
        generations.append(Generation(generation=number, best=best_score, mean=mean, diverged=len(scores) - len(sound)))
        watcher(number / settings.generations)
    return Descendants(best, ranked, generations)
