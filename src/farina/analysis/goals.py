"""Goals as objectives to minimize, limits to meet, and Derringer's desirability."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from farina.analysis.factors import Factors
from farina.analysis.run_settings import RunSettings
from farina.errors import FarinaError
from farina.models.predictions import Predictions
from farina.records import Floats, Mask, Record
from farina.study import Goal
from farina.tables.names import find_typed_name, resolve
from farina.tables.samples import Column, Encoding

TARGET_TOLERANCE = 0.02  # of the measured range


class ColumnGoal(Record):
    column: Column
    place: int
    """Among the `values` of its `Goals`. For an output, that is its place in the study."""
    is_input: bool = False
    goal: Goal
    least_measured: float
    most_measured: float

    @property
    def measured_range(self) -> float:
        return self.most_measured - self.least_measured

    @property
    def has_limits(self) -> bool:
        return self.goal.min is not None or self.goal.max is not None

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

    def aimed_inside(self) -> "ColumnGoal":
        """For a goal that has only limits."""
        goal = self.goal
        if goal.min is not None and goal.max is not None:
            goal = goal.model_copy(update={"aim": "target", "target": (goal.min + goal.max) / 2})
        else:
            goal = goal.model_copy(update={"aim": "maximize" if goal.max is None else "minimize"})
        return self.model_copy(update={"goal": goal})


def _named(name: str, outputs: list[Column], inputs: list[Column]) -> Column:
    """An exact name comes first, and then an output in another spelling."""
    columns = {column.name: column for column in inputs + outputs}
    if name in columns:
        return columns[name]
    found = find_typed_name(name, [output.name for output in outputs])
    return columns[found or resolve(name, list(columns), "output or input")]


def without_output_goal(input_name: str, output_name: str) -> FarinaError:
    return FarinaError(
        f"the input '{input_name}' has a goal and no output has, so any result would do. Say what must be reached, as"
        f' with --limit "{output_name}<=VALUE", or with a goal or a limit on that output in the study.'
    )


class Goals(Record):
    """Methods take `values`: a column for every output of the study, and then one for each input that has a goal."""

    each: list[ColumnGoal]
    encoding: Encoding | None = None
    """From a setting to the inputs that have a goal, which may be formulas. None if no input has one."""

    @staticmethod
    def of(
        goals: Mapping[str, Goal], outputs: list[Column], measured: Floats, settings: RunSettings | None = None
    ) -> "Goals":
        """`measured` has a column for each output. Without the `settings` of the runs, no input can have a goal."""
        candidates = settings.columns if settings else []
        wanted = {}
        for name, goal in goals.items():
            column = _named(name, outputs, candidates)
            if column.levels and column in outputs:
                raise FarinaError(f"a goal needs a numeric output, and '{column.name}' holds classes.")
            if column.levels:
                raise FarinaError(
                    f"a goal needs numbers, and the input '{column.name}' holds categories. To choose among them, give"
                    " it 'levels' or 'fixed' under 'factors' in 'optimize'."
                )
            wanted[column.name] = (column, goal)
        inputs = [column for column, _ in wanted.values() if column not in outputs]
        encoding = None
        if settings and inputs:
            if len(inputs) == len(wanted):
                raise without_output_goal(inputs[0].name, outputs[0].name)
            encoding = settings.encoding_of(inputs)
            measured = np.hstack([measured, encoding.features(settings.given)])
        each = []
        for column, goal in wanted.values():
            place = (outputs + inputs).index(column)
            found = ColumnGoal(
                column=column,
                place=place,
                is_input=column in inputs,
                goal=goal,
                least_measured=np.nanmin(measured[:, place]),
                most_measured=np.nanmax(measured[:, place]),
            )
            if found.is_input and not found.measured_range > 0:
                raise FarinaError(f"'{column.name}' is the same in every row, so it cannot have a goal.")
            each.append(found)
        return Goals(each=each, encoding=encoding)

    @property
    def on_outputs(self) -> list[ColumnGoal]:
        return [wanted for wanted in self.each if not wanted.is_input]

    @property
    def on_inputs(self) -> list[ColumnGoal]:
        return [wanted for wanted in self.each if wanted.is_input]

    @property
    def places(self) -> list[int]:
        """Of the outputs that have a goal."""
        return [wanted.place for wanted in self.on_outputs]

    @property
    def outputs(self) -> list[Column]:
        """In the study's order of outputs."""
        return [wanted.column for wanted in sorted(self.on_outputs, key=lambda wanted: wanted.place)]

    @property
    def on_formulas(self) -> list[ColumnGoal]:
        """The goals on inputs that are not set, but follow from those that are."""
        derived = self.encoding.derived if self.encoding else {}
        return [wanted for wanted in self.on_inputs if wanted.column.name in derived]

    @cached_property
    def aims(self) -> list[ColumnGoal]:
        """The goals that are objectives. With limits alone, the safest setting is the one farthest inside them.

        An input is known exactly, so it gains nothing by keeping away from its limit.
        """
        aims = [wanted for wanted in self.each if wanted.goal.aim != "within"]
        return aims or [wanted.aimed_inside() for wanted in self.on_outputs]

    @property
    def aims_at_one_input(self) -> bool:
        """Then only limits hold the optimum back, and it lies on them."""
        return [aim.is_input for aim in self.aims] == [True]

    def inputs_at(self, settings: Floats) -> Floats:
        """A column for each input that has a goal."""
        return self.encoding.features(settings) if self.encoding else settings[:, :0]

    def allows(self, settings: Floats) -> Mask:
        """Which settings meet the limits on inputs."""
        allowed = np.ones(len(settings), bool)
        for wanted, values in zip(self.on_inputs, self.inputs_at(settings).T, strict=True):
            allowed &= wanted.shortfall(values) == 0
        return allowed

    def values(self, settings: Floats, results: Floats) -> Floats:
        """`results` has a column for every output."""
        return np.hstack([results, self.inputs_at(settings)])

    def predicted(self, settings: Predictions) -> Floats:
        return self.values(settings.given, settings.decided)

    def with_formulas(self, settings: Predictions) -> Predictions:
        """For showing: the formulas that have a goal follow the inputs."""
        formulas = self.on_formulas
        computed = self.predicted(settings)[:, [wanted.place for wanted in formulas]]
        inputs = settings.inputs + [wanted.column for wanted in formulas]
        return settings.model_copy(update={"inputs": inputs, "given": np.hstack([settings.given, computed])})

    def narrowing(self, factors: Factors) -> Factors:
        """`factors` within the limits that goals put on them, so that a search meets those exactly."""
        given = [column.name for column in self.encoding.given] if self.encoding else []
        ranges = list(factors.ranges)
        for wanted in self.on_inputs:
            if wanted.column.name in given:
                place = given.index(wanted.column.name)
                ranges[place] = ranges[place].under(wanted.goal)
        return Factors(ranges=ranges, limits=factors.limits)

    def risk(self, values: Floats) -> Floats:
        """Lower for a row whose outputs lie farther inside their limits."""
        limited = [wanted.aimed_inside() for wanted in self.on_outputs if wanted.has_limits]
        total: Floats = np.sum([wanted.objective(values[:, wanted.place]) for wanted in limited], axis=0)
        return total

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
