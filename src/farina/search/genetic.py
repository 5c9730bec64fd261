"""The genetic search for a topology and its training settings."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from farina.engine.tasks import SECOND_ORDER, Recipe
from farina.parallel import Watcher, step_of, unwatched
from farina.records import Floats
from farina.search.evolution import Genome, evolve
from farina.search.history import Evolved
from farina.search.network_data import NetworkData, recipe_of
from farina.study import Genetic, Training

RATE_LEVELS = 1000  # a step or a momentum is one of this many values in its range


def _rate(gene: int, span: tuple[float, float]) -> float:
    low, high = span
    return round(low + (high - low) * (gene + 0.5) / RATE_LEVELS, 9)


@dataclass(frozen=True)
class GeneticCode:
    """Per hidden layer: units, activation, step, momentum; then the output layer's step and momentum.

    An algorithm without steps and momenta has no genes for them.
    """

    settings: Genetic
    training: Training

    @property
    def _has_rates(self) -> bool:
        return self.training.algorithm not in SECOND_ORDER

    @property
    def highs(self) -> list[int]:
        least, most = self.settings.units
        rates = [RATE_LEVELS - 1, RATE_LEVELS - 1] if self._has_rates else []
        layer = [most - least, len(self.settings.activations) - 1, *rates]
        return layer * self.settings.layers + rates

    def recipe(self, genome: Sequence[int]) -> Recipe:
        settings = self.settings
        width = 4 if self._has_rates else 2
        layers = [genome[k * width : (k + 1) * width] for k in range(settings.layers)]
        hidden = tuple(settings.units[0] + layer[0] for layer in layers)
        activations = tuple(settings.activations[layer[1]] for layer in layers)
        recipe = recipe_of(self.training, hidden, activations)
        if not self._has_rates:
            return recipe
        rates = [*(layer[2:] for layer in layers), genome[-2:]]
        return replace(
            recipe,
            steps=tuple(_rate(step, settings.step) for step, _ in rates),
            momenta=tuple(_rate(momentum, settings.momentum) for _, momentum in rates),
        )


class _Entry(NamedTuple):
    genome: tuple[int, ...]
    score: float
    epochs: int


class Journal:
    """Every genome's score and epochs. Kept in a file, it lets a killed search replay to where it was."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.entries: dict[tuple[int, ...], _Entry] = {}
        if path and path.exists():
            for line in path.read_text("ascii").splitlines():
                self._replay(line)

    def _replay(self, line: str) -> None:
        try:
            stored = json.loads(line)
        except ValueError:  # cut off by the kill
            return
        for genome, score, epochs in stored:
            self.entries[tuple(genome)] = _Entry(tuple(genome), score, epochs)

    def add(self, entries: list[_Entry]) -> None:
        self.entries |= {entry.genome: entry for entry in entries}
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a", encoding="ascii") as file:
                file.write("\n" + json.dumps(entries))


def evolve_topology(
    data: NetworkData,
    settings: Genetic,
    training: Training,
    *,
    threads: int = 1,
    journal: Path | None = None,
    watcher: Watcher = unwatched,
) -> Evolved:
    """The recipe with the least validation loss. No genome is trained twice."""
    from farina.engine.training import train

    code = GeneticCode(settings, training)
    known = Journal(journal)
    met: set[tuple[int, ...]] = set()
    generations = count()

    def score(population: list[Genome]) -> Floats:
        genomes = list(map(tuple, population))
        met.update(genomes)
        this_generation = step_of(watcher, next(generations), settings.generations)
        if new := [genome for genome in dict.fromkeys(genomes) if genome not in known.entries]:
            results = train([data.task(code.recipe(genome), 1) for genome in new], threads, watcher=this_generation)
            pairs = zip(new, results, strict=True)
            known.add([_Entry(genome, float(trained.score[0]), int(trained.epochs[0])) for genome, trained in pairs])
        return np.array([known.entries[genome].score for genome in genomes])

    descendants = evolve(settings, code.highs, score, seed=data.seed, watcher=watcher)
    return Evolved(
        recipe=code.recipe(descendants.best),
        validation_loss=descendants.generations[-1].best,
        generations=descendants.generations,
        networks=len(met),
        epochs=sum(known.entries[genome].epochs for genome in met),
    )
