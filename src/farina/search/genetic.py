"""The genetic search for a topology and its training settings."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from farina.engine.tasks import SECOND_ORDER, Recipe
from farina.records import Floats
from farina.search.bench import Bench, recipe_of
from farina.search.evolution import Genome, evolve
from farina.search.outcomes import Evolved, Progress, unwatched
from farina.study import Genetic, Training

RATE_LEVELS = 1000  # a step or a momentum is one of this many values in its range


class Codec:
    """Per hidden layer: units, activation, step, momentum; then the output layer's step and momentum."""

    def __init__(self, settings: Genetic, training: Training) -> None:
        self.settings, self.training = settings, training
        self.has_rates = training.algorithm not in SECOND_ORDER
        rates = [RATE_LEVELS - 1] * 2 * self.has_rates
        self.per_layer = 2 + len(rates)
        self.highs = [
            settings.units[1] - settings.units[0],
            len(settings.activations) - 1,
            *rates,
        ] * settings.layers + rates

    def recipe(self, genome: list[int]) -> Recipe:
        settings, layers = self.settings, range(0, self.settings.layers * self.per_layer, self.per_layer)
        hidden = tuple(settings.units[0] + genome[k] for k in layers)
        recipe = recipe_of(self.training, hidden, tuple(settings.activations[genome[k + 1]] for k in layers))
        if not self.has_rates:
            return recipe
        places = [*(k + 2 for k in layers), len(genome) - 2]

        def values(span: tuple[float, float], shift: int) -> tuple[float, ...]:
            return tuple(
                round(span[0] + (span[1] - span[0]) * (genome[k + shift] + 0.5) / RATE_LEVELS, 9) for k in places
            )

        return replace(recipe, steps=values(settings.step, 0), momenta=values(settings.momentum, 1))


class Journal:
    """Every genome's score and epochs. Kept in a file, it lets a killed search replay to where it was."""

    def __init__(self, path: Path | None) -> None:
        self.path, self.known = path, dict[tuple[int, ...], tuple[float, int]]()
        for line in path.read_text().splitlines() if path and path.exists() else []:
            try:
                self.known |= {tuple(genome): (score, epochs) for genome, score, epochs in json.loads(line)}
            except ValueError:  # cut off by the kill
                continue

    def add(self, entries: list[tuple[tuple[int, ...], float, int]]) -> None:
        self.known |= {genome: (score, epochs) for genome, score, epochs in entries}
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a") as file:
                file.write("\n" + json.dumps(entries))


def evolve_topology(
    bench: Bench,
    settings: Genetic,
    training: Training,
    threads: int,
    journal_path: Path | None = None,
    progress: Progress = unwatched,
) -> Evolved:
    from farina.engine.training import train

    codec, journal, met = Codec(settings, training), Journal(journal_path), set[tuple[int, ...]]()

    def score(population: list[Genome]) -> Floats:
        genomes = list(map(tuple, population))
        met.update(genomes)
        new = [genome for genome in dict.fromkeys(genomes) if genome not in journal.known]
        if new:
            results = train([bench.task(codec.recipe(list(genome)), 1) for genome in new], threads)
            journal.add([(g, float(t.score[0]), int(t.epochs[0])) for g, t in zip(new, results, strict=True)])
        return np.array([journal.known[genome][0] for genome in genomes])

    (best, *_), history = evolve(settings, codec.highs, score, bench.seed, progress)
    epochs = sum(journal.known[genome][1] for genome in met)
    return Evolved(
        recipe=codec.recipe(best), score=history[-1]["best"], history=history, networks=len(met), epochs=epochs
    )
