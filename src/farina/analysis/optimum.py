"""What an optimization finds."""

from enum import StrEnum

from farina.analysis.goals import Goals, OutputGoal
from farina.models.headings import beside
from farina.models.predictions import Predictions
from farina.records import Record, Vector
from farina.tables.samples import Column
from farina.tables.writing import ResultTable, filled


class Reason(StrEnum):
    """Why a setting is offered, as choices.csv names it."""

    RECOMMENDED = "recommended"
    NEAREST_MISS = "nearest miss"
    KNEE = "knee"
    BEST_FOR_ONE = "best"
    SURFACE_OPTIMUM = "response surface optimum"
    BEST_MEASURED = "best measured run"


class Offer(Record):
    """One setting to choose from."""

    reason: Reason
    favors: Column | None = None
    """The output for which it is best."""
    setting: Predictions
    desirability: float | None = None
    measured: Vector | None = None
    """For every output, at the best measured run."""
    by_surface: Vector | None = None
    """For every output, at the response surface's optimum."""

    @property
    def name(self) -> str:
        return f"{self.reason} {self.favors.name}" if self.favors else self.reason.value


class MissedLimit(Record):
    output: Column
    predicted: float
    limit: float


class Obstacles(Record):
    """Why no setting will do, as seen at the nearest miss."""

    limits: list[MissedLimit]
    breaks_constraints: bool
    leaves_data: bool


class Optimum(Record):
    goals: Goals
    offers: list[Offer]
    """The first is the recommendation or, if there are obstacles, the nearest miss."""
    front: Predictions | None = None
    hypervolumes: dict[int, float] = {}
    """By generation."""
    obstacles: Obstacles | None = None

    @property
    def setting(self) -> Predictions:
        return self.offers[0].setting

    @property
    def missed_targets(self) -> list[OutputGoal]:
        return [wanted for wanted in self.goals.each if wanted.misses_target(self.setting.of(wanted.output)[0])]

    def tables(self) -> dict[str, ResultTable]:
        first = self.setting.table()
        if self.front is None:
            empty = ResultTable(first.header, [])
            return {"optimum": empty, "pareto": empty, "choices": self._choices(), **self._failed_limits()}
        return {
            "optimum": first,
            "pareto": self.front.table(),
            "choices": self._choices(),
            "hypervolume": ResultTable(["generation", "hypervolume"], list(self.hypervolumes.items())),
        }

    def _choices(self) -> ResultTable:
        own = ["choice", "desirability"]
        rows = [[offer.name, *offer.setting.table().rows[0], offer.desirability] for offer in self.offers]
        second_opinions = {
            "surface": [offer.by_surface for offer in self.offers],
            "measured": [offer.measured for offer in self.offers],
        }
        for suffix, opinions in second_opinions.items():
            if all(values is None for values in opinions):
                continue
            for wanted in self.goals.each:
                own.append(f"{wanted.output.name}_{suffix}")
                for row, values in zip(rows, opinions, strict=True):
                    row.append(None if values is None else values[wanted.place])
        of_setting = self.setting.table().header
        choice, *last = beside(of_setting, own)
        return ResultTable([choice, *of_setting, *last], rows)

    def _failed_limits(self) -> dict[str, ResultTable]:
        limits = self.obstacles.limits if self.obstacles else []
        rows = [(missed.output.name, missed.predicted, missed.limit) for missed in limits]
        return filled(failed_limits=ResultTable(["output", "predicted", "limit"], rows))
