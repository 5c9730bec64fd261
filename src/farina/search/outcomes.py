"""What the stages of a search hand to each other."""

from collections.abc import Callable
from typing import Any

from farina.engine.tasks import Recipe
from farina.models.model import Model
from farina.models.steps import Chain
from farina.records import Matrix, Record

Baselines = dict[str, dict[str, Matrix]]
"""{output: {model: responses}}, with the test rows of all fits one after another."""
Progress = Callable[[float], None]
"""Told which share of the work is done."""


def unwatched(share: float) -> None:
    """The progress of work that nobody waits for."""


class Trial(Record):
    """One candidate, judged on rows that lie inside one fit's training rows."""

    fit: int
    position: int
    """Its place among the fit's candidates, whichever shard ran it."""
    name: str
    output: int | None = None
    recipe: Recipe | None = None
    score: float
    networks: int = 0
    epochs: int = 0
    stop: str = ""
    predictions: Matrix | None = None
    """Out of fold, for the fit's training rows; NaN where there is none."""


class Evolved(Record):
    """The result of a genetic search for the topology."""

    recipe: Recipe
    score: float
    history: list[dict[str, float]]
    networks: int
    epochs: int


class Selection(Record):
    model: Model
    rivals: dict[str, Chain]
    """Other models to judge on the same rows. `network` is the best single network."""
    refits: list[Chain] = []
    """Of a hold-out model, on parts of its training rows, to show how stable its sensitivities are."""
    tables: dict[str, list[dict[str, Any]]] = {}

    @property
    def network(self) -> Model:
        """The intervals belong to the selected model, so a different network has none."""
        return self.variant(self.rivals["network"]) if self.model.is_blend else self.model

    def variant(self, steps: Chain) -> Model:
        return self.model.model_copy(update={"steps": steps, "margins": [None] * len(self.model.margins)})
