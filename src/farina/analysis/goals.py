"""Goals as objectives to minimize, limits to meet, and Derringer's desirability."""

import numpy as np

from farina.errors import FarinaError
from farina.records import Floats
from farina.study import Goal
from farina.tables.names import resolve
from farina.tables.samples import Column


class Goals:
    """Methods take a matrix with a column for every output of the study."""

    def __init__(self, goals: dict[str, Goal], outputs: list[Column], measured: Floats) -> None:
        names = [output.name for output in outputs]
        self.goals = {names.index(resolve(name, names, "output")): goal for name, goal in goals.items()}
        if labels := [names[k] for k in self.goals if outputs[k].levels]:
            raise FarinaError(f"a goal needs a numeric output, and '{labels[0]}' holds classes.")
        self.names, self.low, self.high = names, np.nanmin(measured, axis=0), np.nanmax(measured, axis=0)
        self.aims = {k: goal for k, goal in self.goals.items() if goal.aim != "within"}
        if not self.aims:  # with limits alone, the safest setting is the one farthest inside them
            self.aims = {k: self._inside(goal) for k, goal in self.goals.items()}

    @staticmethod
    def _inside(goal: Goal) -> Goal:
        if goal.min is not None and goal.max is not None:
            return goal.model_copy(update={"aim": "target", "target": (goal.min + goal.max) / 2})
        return goal.model_copy(update={"aim": "maximize" if goal.max is None else "minimize"})

    def _ends(self, k: int) -> tuple[float, float]:
        goal = self.goals[k]
        return self.low[k] if goal.min is None else goal.min, self.high[k] if goal.max is None else goal.max

    def objectives(self, values: Floats) -> Floats:
        """1 at the least acceptable value: the limit, or else the worst one measured. 0 at the target or the best."""
        columns = []
        for k, goal in self.aims.items():
            (low, high), y, least = self._ends(k), values[:, k], 1e-3 * (self.high[k] - self.low[k])
            if goal.target is not None:
                below, above = max(goal.target - low, least), max(high - goal.target, least)
                columns.append(np.where(y < goal.target, (goal.target - y) / below, (y - goal.target) / above))
            else:
                columns.append(1 - (y - low if goal.aim == "maximize" else high - y) / max(high - low, least))
        return np.column_stack(columns)

    def shortfalls(self, values: Floats) -> Floats:
        """A column per goal: how far its limits are missed, as a share of the output's measured range."""
        return np.column_stack(
            [
                np.abs(values[:, k] - np.clip(values[:, k], g.min, g.max)) / (self.high[k] - self.low[k])
                for k, g in self.goals.items()
            ]
        )

    def desirability(self, objectives: Floats, ideal: Floats) -> Floats:
        """The weighted geometric mean of the ramps. A ramp extends to `ideal` where that beats the measured best."""
        ramps = np.clip((1 - objectives) / (1 - np.minimum(ideal, 0)), 0, 1)
        weights = np.array([goal.weight for goal in self.aims.values()])
        overall: Floats = np.prod(ramps ** (weights / weights.sum()), axis=1)
        return overall
