"""Goals as objectives to minimize, limits to meet, and Derringer's desirability."""

from functools import cached_property

import numpy as np

from farina.errors import FarinaError
from farina.records import Floats, Record
from farina.study import Goal
from farina.tables.names import resolve
from farina.tables.samples import Column

TARGET_TOLERANCE = 0.02  # of the measured range


class OutputGoal(Record):
    output: Column
    place: int
    """Among the study's outputs."""
    goal: Goal
    least_measured: float
    most_measured: float

    @property
    def measured_range(self) -> float:
        return self.most_measured - self.least_measured

    def objective(self, values: Floats) -> Floats:
        """1 at the least acceptable value: the limit, or else the worst one measured. 0 at the target or the best."""
        goal = self.goal
        low = self.least_measured if goal.min is None else goal.min
        high = self.most_measured if goal.max is None else goal.max
        narrowest = 1e-3 * self.measured_range
        if goal.target is not None:
            below = (goal.target - values) / max(goal.target - low, narrowest)
            above = (values - goal.target) / max(high - goal.target, narrowest)
            return np.where(values < goal.target, below, above)
        gain = values - low if goal.aim == "maximize" else high - values
        return 1 - gain / max(high - low, narrowest)

    def shortfall(self, values: Floats) -> Floats:
        """How far the limits are missed, as a share of the measured range."""
        missed: Floats = np.abs(values - np.clip(values, self.goal.min, self.goal.max))
        return missed / self.measured_range

    def misses_target(self, value: float) -> bool:
        target = self.goal.target
        return target is not None and abs(value - target) > TARGET_TOLERANCE * self.measured_range

    def aimed_inside(self) -> "OutputGoal":
        """For a goal that has only limits."""
        goal = self.goal
        if goal.min is not None and goal.max is not None:
            goal = goal.model_copy(update={"aim": "target", "target": (goal.min + goal.max) / 2})
        else:
            goal = goal.model_copy(update={"aim": "maximize" if goal.max is None else "minimize"})
        return self.model_copy(update={"goal": goal})


class Goals(Record):
    """Methods take a matrix with a column for every output of the study."""

    each: list[OutputGoal]

    @staticmethod
    def of(goals: dict[str, Goal], outputs: list[Column], measured: Floats) -> "Goals":
        names = [output.name for output in outputs]
        found = {}
        for name, goal in goals.items():
            place = names.index(resolve(name, names, "output"))
            if outputs[place].levels:
                raise FarinaError(f"a goal needs a numeric output, and '{names[place]}' holds classes.")
            found[place] = OutputGoal(
                output=outputs[place],
                place=place,
                goal=goal,
                least_measured=np.nanmin(measured[:, place]),
                most_measured=np.nanmax(measured[:, place]),
            )
        return Goals(each=list(found.values()))

    @property
    def places(self) -> list[int]:
        return [wanted.place for wanted in self.each]

    @property
    def outputs(self) -> list[Column]:
        """In the study's order of outputs."""
        return [wanted.output for wanted in sorted(self.each, key=lambda wanted: wanted.place)]

    @cached_property
    def aims(self) -> list[OutputGoal]:
        """The goals that are objectives. With limits alone, the safest setting is the one farthest inside them."""
        aims = [wanted for wanted in self.each if wanted.goal.aim != "within"]
        return aims or [wanted.aimed_inside() for wanted in self.each]

    def objectives(self, values: Floats) -> Floats:
        return np.column_stack([aim.objective(values[:, aim.place]) for aim in self.aims])

    def shortfall(self, values: Floats) -> Floats:
        """How far each row misses the limits, in all."""
        each = np.column_stack([wanted.shortfall(values[:, wanted.place]) for wanted in self.each])
        total: Floats = each.sum(axis=1)
        return total

    def desirability(self, objectives: Floats, ideal: Floats) -> Floats:
        """The weighted geometric mean of the ramps. A ramp extends to `ideal` where that beats the measured best."""
        ramps = np.clip((1 - objectives) / (1 - np.minimum(ideal, 0)), 0, 1)
        weights = np.array([aim.goal.weight for aim in self.aims])
        overall: Floats = np.prod(ramps ** (weights / weights.sum()), axis=1)
        return overall

    def most_desirable(self, objectives: Floats, ideal: Floats) -> int:
        """Where every row has a desirability of 0, the one that comes nearest."""
        return int(np.lexsort((objectives.max(axis=1), -self.desirability(objectives, ideal)))[0])
