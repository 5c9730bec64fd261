"""What a search tried, and what won."""

from collections import defaultdict
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from farina.engine.tasks import SECOND_ORDER, Algorithm, Recipe, Stop
from farina.records import Record, Vector
from farina.tables.writing import ResultTable, filled, tabulate


class Contender(StrEnum):
    """The models that a search itself puts forward, by their keys in metrics.json."""

    SELECTED = "selected"
    NETWORK = "network"
    SWEEP = "sweep"
    GENETIC = "genetic"
    GENETIC_STARTS = "genetic_starts"
    RANDOM_STARTS = "random_starts"


def topology(recipe: Recipe) -> str:
    return "-".join(map(str, recipe.hidden))


def rates(recipe: Recipe, values: tuple[float, ...]) -> str | None:
    """A recipe's steps or momenta, if its algorithm has them."""
    if recipe.algorithm in SECOND_ORDER:
        return None
    return " ".join(f"{value:.3g}" for value in values)


class Generation(Record):
    generation: int
    best: float
    mean: float
    diverged: int


class NetworkScore(Record):
    """A recipe, its validation loss, and what it cost to find that out."""

    recipe: Recipe
    validation_loss: float
    networks: int
    epochs: int

    def cells(self) -> dict[str, object]:
        recipe = self.recipe
        cells: dict[str, object] = {
            "hidden": topology(recipe),
            "activations": " ".join(recipe.activations),
            "algorithm": recipe.algorithm,
        }
        if recipe.algorithm not in SECOND_ORDER:
            cells |= {"steps": rates(recipe, recipe.steps), "momenta": rates(recipe, recipe.momenta)}
        return cells | {"validation_loss": self.validation_loss, "networks": self.networks, "epochs": self.epochs}


class SweptRecipe(NetworkScore):
    stop: Stop
    """Why its best restart ended."""

    def cells(self) -> dict[str, object]:
        return super().cells() | {"stop": self.stop.name.lower().replace("_", " ")}


class Evolved(NetworkScore):
    """The winner of a genetic search for the topology."""

    generations: list[Generation]


class Winner(NetworkScore):
    """Of one of a study's own searches. The cost is that of the whole search."""

    search: Contender
    is_selected: bool | None = None
    """None beside a blend, which no single network replaces."""

    @staticmethod
    def of(search: Contender, score: NetworkScore, is_selected: bool | None = None) -> "Winner":
        return Winner(
            search=search,
            is_selected=is_selected,
            recipe=score.recipe,
            validation_loss=score.validation_loss,
            networks=score.networks,
            epochs=score.epochs,
        )


class BlendCandidate(Record):
    output: str
    name: str
    algorithm: Algorithm | None
    """Of a committee of networks."""
    inner_rmse: float
    weight: float
    networks: int
    epochs: int


class _History(Record):
    winners: list[Winner] = []
    generations: list[Generation] = []
    """Of the genetic search for the topology."""

    def tables(self) -> dict[str, ResultTable]:
        rows = []
        for winner in self.winners:
            row = {"search": winner.search} | winner.cells()
            if winner.is_selected is not None:
                row["selected"] = winner.is_selected
            rows.append(row)
        return filled(searches=tabulate(rows), ga=tabulate(map(dict, self.generations)))


class BlendHistory(_History):
    kind: Literal["blend"] = "blend"
    candidates: list[BlendCandidate]

    @property
    def members(self) -> list[BlendCandidate]:
        return [candidate for candidate in self.candidates if candidate.weight]

    def tables(self) -> dict[str, ResultTable]:
        header = ["output", "candidate", "inner_rmse", "weight", "networks", "epochs"]
        rows = [(c.output, c.name, c.inner_rmse, c.weight, c.networks, c.epochs) for c in self.candidates]
        return {"sweep": ResultTable(header, rows), **super().tables()}


class Origin(Record):
    """With its recipe and its rows, all that it takes to go through a network's training again."""

    start: Vector
    epochs: int
    best_epoch: int
    """The one whose weights were kept."""


class SweepHistory(_History):
    kind: Literal["sweep"] = "sweep"
    candidates: list[SweptRecipe]
    step_grid: list[SweptRecipe]
    start_generations: list[Generation]
    """Of the genetic search for initial weights."""
    origin: Origin
    """Of the selected network."""

    @property
    def selected(self) -> Winner:
        return next(winner for winner in self.winners if winner.is_selected)

    def tables(self) -> dict[str, ResultTable]:
        own = filled(
            sweep=tabulate(candidate.cells() for candidate in self.candidates),
            step_grid=tabulate(candidate.cells() for candidate in self.step_grid),
            initial_weights=tabulate(map(dict, self.start_generations)),
        )
        return own | super().tables()


class PerOutputHistory(_History):
    kind: Literal["per_output"] = "per_output"
    each: dict[str, SweepHistory]
    """By the output's name."""

    def tables(self) -> dict[str, ResultTable]:
        rows: dict[str, list[dict[str, object]]] = defaultdict(list)
        for output, history in self.each.items():
            for name, table in history.tables().items():
                rows[name] += [{"output": output, **dict(zip(table.header, row, strict=True))} for row in table.rows]
        return {name: tabulate(own) for name, own in rows.items()}


class PublishedHistory(_History):
    """Nothing was tried."""

    kind: Literal["published"] = "published"


History = Annotated[BlendHistory | SweepHistory | PerOutputHistory | PublishedHistory, Field(discriminator="kind")]
