"""What an optimization finds."""

from enum import StrEnum

import numpy as np

from farina.analysis.goals import ColumnGoal, Goals
from farina.analysis.rivals import Predictor
from farina.models.headings import beside
from farina.models.predictions import Predictions
from farina.records import Floats, Record, Vector
from farina.tables.samples import Column
from farina.tables.writing import ResultTable, filled


class Reason(StrEnum):
    """Why a setting is offered, as choices.csv names it."""

    RECOMMENDED = "recommended"
    NEAREST_MISS = "nearest miss"
    WITH_MARGIN = "with a margin"
    KNEE = "knee"
    BEST_FOR_ONE = "best"
    SURFACE_OPTIMUM = "response surface optimum"
    NETWORK_OPTIMUM = "single network optimum"
    BEST_MEASURED = "best measured run"


OPTIMUM_OF = {
    Predictor.SURFACE: Reason.SURFACE_OPTIMUM,
    Predictor.NETWORK: Reason.NETWORK_OPTIMUM,
    Predictor.SELECTED: Reason.RECOMMENDED,
}


class Offer(Record):
    """One setting to choose from."""

    reason: Reason
    favors: Column | None = None
    """The output or input for which it is best."""
    setting: Predictions
    desirability: float | None = None
    measured: Vector | None = None
    """For every output, at the best measured run."""
    by_rival: Vector | None = None
    """For every output, by the response surface or the single network, at its own optimum."""

    @property
    def own_predictions(self) -> Floats:
        """By the model that put it forward."""
        return self.setting.decided[0] if self.by_rival is None else self.by_rival

    @property
    def name(self) -> str:
        return f"{self.reason} {self.favors.name}" if self.favors else self.reason.value


class MissedLimit(Record):
    column: Column
    is_input: bool
    predicted: float
    limit: float


class CloseLimit(Record):
    """An output's prediction meets it, and its interval does not."""

    output: Column
    limit: float
    leeway: float
    """How far the prediction lies from the limit, as a share of the way to the interval's end."""


def close_limits(goals: Goals, setting: Predictions) -> list[CloseLimit]:
    """`setting` is a single one, which meets the limits."""
    found = []
    for wanted in goals.on_outputs:
        (value,) = setting.of(wanted.column)
        for (end,) in setting.interval(wanted.column):
            limit = np.clip(end, wanted.goal.min, wanted.goal.max)
            if abs(end - limit) > 0:
                found.append(CloseLimit(output=wanted.column, limit=limit, leeway=(limit - value) / (end - value)))
    return found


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
    rivals: list[Predictor] = []
    """The other models that were searched. One without an offer has no setting that meets the limits."""

    @property
    def by_model(self) -> dict[Predictor, Offer]:
        """Each model's own optimum."""
        return {model: offer for model, reason in OPTIMUM_OF.items() for offer in self.offers if offer.reason is reason}

    @property
    def setting(self) -> Predictions:
        return self.offers[0].setting

    @property
    def missed_targets(self) -> list[ColumnGoal]:
        return [wanted for wanted in self.goals.each if wanted.misses_target(self.value_of(wanted))]

    @property
    def hits_every_target(self) -> bool:
        """Whether all goals are targets, and are met, so that no other setting could be better."""
        return all(wanted.goal.target is not None for wanted in self.goals.each) and not self.missed_targets

    def value_of(self, wanted: ColumnGoal) -> float:
        return float(self.goals.predicted(self.setting)[0, wanted.place])

    @property
    def close_limits(self) -> list[CloseLimit]:
        return [] if self.obstacles else close_limits(self.goals, self.setting)

    @property
    def with_margin(self) -> Offer | None:
        """The best setting whose intervals meet the limits. It is sought only if those of the recommendation do not."""
        return next((offer for offer in self.offers if offer.reason is Reason.WITH_MARGIN), None)

    def _table_of(self, settings: Predictions) -> ResultTable:
        return self.goals.with_formulas(settings).table()

    def tables(self) -> dict[str, ResultTable]:
        first = self._table_of(self.setting)
        if self.front is None:
            empty = ResultTable(first.header, [])
            return {"optimum": empty, "pareto": empty, "choices": self._choices(), **self._failed_limits()}
        return {
            "optimum": first,
            "pareto": self._table_of(self.front),
            "choices": self._choices(),
            "optima": self._optima(),
            "hypervolume": ResultTable(["generation", "hypervolume"], list(self.hypervolumes.items())),
        }

    def _optima(self) -> ResultTable:
        inputs = self.goals.with_formulas(self.setting).inputs
        names = [column.name for column in inputs]
        predictions = [f"{output.name}_{by}" for output in self.goals.outputs for by in ("predicted", "selected")]
        first, *rest = beside(names, ["model", *predictions, "desirability", "extrapolated"])
        rows = []
        for model, offer in self.by_model.items():
            chosen = self.goals.with_formulas(offer.setting)
            row: list[object] = [model, *map(Column.show, inputs, chosen.given[0])]
            for output in self.goals.outputs:
                row += [offer.own_predictions[chosen.place(output)], chosen.of(output)[0]]
            rows.append([*row, offer.desirability, bool(chosen.extrapolated[0])])
        return ResultTable([first, *names, *rest], rows)

    def _by_rival(self, rival: Predictor) -> list[Floats | None]:
        return [offer.by_rival if offer.reason is OPTIMUM_OF[rival] else None for offer in self.offers]

    def _choices(self) -> ResultTable:
        own = ["choice", "desirability"]
        rows = [[offer.name, *self._table_of(offer.setting).rows[0], offer.desirability] for offer in self.offers]
        second_opinions = {
            "surface": self._by_rival(Predictor.SURFACE),
            "measured": [offer.measured for offer in self.offers],
            "network": self._by_rival(Predictor.NETWORK),
        }
        for suffix, opinions in second_opinions.items():
            if all(values is None for values in opinions):
                continue
            for wanted in self.goals.on_outputs:
                own.append(f"{wanted.column.name}_{suffix}")
                for row, values in zip(rows, opinions, strict=True):
                    row.append(None if values is None else values[wanted.place])
        of_setting = self._table_of(self.setting).header
        choice, *last = beside(of_setting, own)
        return ResultTable([choice, *of_setting, *last], rows)

    def _failed_limits(self) -> dict[str, ResultTable]:
        limits = self.obstacles.limits if self.obstacles else []
        rows = [(missed.column.name, missed.predicted, missed.limit) for missed in limits]
        return filled(failed_limits=ResultTable(["output", "predicted", "limit"], rows))
