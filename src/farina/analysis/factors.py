"""The settings that may be recommended: from genes in [0, 1] to values within bounds, steps and constraints."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from farina.errors import FarinaError
from farina.experiment.mixtures import FoundMixture
from farina.experiment.structure import Experiment
from farina.records import Floats, Indices, Record, Vector
from farina.study import Constraint, Factor, Goal, Optimization
from farina.tables.names import resolve
from farina.tables.numerals import parse_numeral
from farina.tables.samples import Column

OVERSHOOT = 0.01  # genes reach this far past a factor's bounds, so that the bounds, where optima often lie, are met
PROJECTIONS = 8


def parse_setting(column: Column, text: str) -> float:
    if column.levels:
        return float(column.levels.index(resolve(text, column.levels, f"level of '{column.name}' called")))
    numeral = parse_numeral(text)
    if numeral is None or not np.isfinite(numeral.point):
        raise FarinaError(f"'{text}' is not a number, which '{column.name}' needs.")
    return numeral.point


class Range(Record):
    """The values that one factor may take."""

    low: float = 0.0
    high: float = 0.0
    step: float = 0.0
    """0 for any value."""
    choices: Vector | None = None
    """Of a category, which has no bounds."""
    target: float | None = None
    """Values near it are moved onto it, so that a search meets it exactly."""

    def under(self, goal: Goal) -> "Range":
        """Within the goal's limits, on the same steps. If no value is, the search is left to find the nearest miss."""
        low = self.low if goal.min is None else max(self.low, goal.min)
        high = self.high if goal.max is None else min(self.high, goal.max)
        if self.step:
            low = round(self.low + np.ceil((low - self.low) / self.step - 1e-9) * self.step, 10)
            high = round(self.low + np.floor((high - self.low) / self.step + 1e-9) * self.step, 10)
        if low > high:
            return self
        is_reachable = goal.target is not None and low <= goal.target <= high
        return Range(low=low, high=high, step=self.step, target=goal.target if is_reachable else None)


class LinearLimit(Record):
    """floor <= weights @ setting <= ceiling"""

    weights: Vector
    floor: float
    ceiling: float


def _category_range(column: Column, rule: Factor, measured: Floats) -> Range:
    if rule.min is not None or rule.max is not None or rule.step:
        raise FarinaError(f"'{column.name}' holds categories; give it 'levels' or 'fixed'.")
    wanted = rule.levels if rule.fixed is None else [rule.fixed]
    return Range(choices=np.array([parse_setting(column, level) for level in wanted]) if wanted else measured)


def _number_range(column: Column, rule: Factor, measured: Floats) -> Range:
    if rule.levels:
        raise FarinaError(f"'{column.name}' holds numbers; give it 'min', 'max', 'step' or 'fixed'.")
    if rule.fixed is not None:
        fixed = parse_setting(column, rule.fixed)
        return Range(low=fixed, high=fixed)
    low = measured[0] if rule.min is None else rule.min
    high = measured[-1] if rule.max is None else rule.max
    if rule.step:
        if rule.min is None:
            low = np.ceil(low / rule.step - 1e-9) * rule.step
        high = low + np.floor((high - low) / rule.step + 1e-9) * rule.step
    if low > high:
        raise FarinaError(f"no value of '{column.name}' is left between its min, its max and its measured range.")
    return Range(low=low, high=high, step=rule.step or 0.0)


def _in_whole_numbers(rule: Factor) -> Factor:
    """A step of the study's own stands."""
    if rule.step:
        return rule
    return rule.model_copy(update={"step": 1.0, "min": None if rule.min is None else float(np.ceil(rule.min))})


def _linear_limit(constraint: Constraint, columns: list[Column]) -> LinearLimit:
    names = [column.name for column in columns]
    weights = np.zeros(len(columns))
    for name, coefficient in constraint.sum.items():
        place = names.index(resolve(name, names, "input"))
        if columns[place].levels and coefficient:
            raise FarinaError("a constraint or mixture can only hold numeric inputs.")
        weights[place] = coefficient
    return LinearLimit(
        weights=weights,
        floor=-np.inf if constraint.min is None else constraint.min,
        ceiling=np.inf if constraint.max is None else constraint.max,
    )


class Factors(Record):
    """Methods take and give matrices with a line for each setting."""

    ranges: list[Range]
    limits: list[LinearLimit]

    @staticmethod
    def of(experiment: Experiment, settings: Optimization) -> "Factors":
        """The default bounds are the ranges of the measured settings, without any odd ones."""
        samples = experiment.sound_samples
        given = samples.encoding.given
        measured = samples.given[experiment.screening.inside_region(samples.all_rows)]
        return Factors.within(given, measured, settings, experiment.mixture, experiment.whole_numbers)

    @staticmethod
    def within(
        columns: list[Column],
        given: Floats,
        settings: Optimization,
        mixture: FoundMixture | None = None,
        whole_numbers: Sequence[str] = (),
    ) -> "Factors":
        """The rows `given` supply the bounds and levels that the `settings` leave open."""
        names = [column.name for column in columns]
        rules = {resolve(name, names, "input"): factor for name, factor in settings.factors.items()}
        ranges = []
        for column, values in zip(columns, given.T, strict=True):
            rule = rules.get(column.name, Factor())
            if column.name in whole_numbers:
                rule = _in_whole_numbers(rule)
            measured = np.unique(values[~np.isnan(values)])
            range_of = _category_range if column.levels else _number_range
            ranges.append(range_of(column, rule, measured if len(measured) else np.zeros(1)))
        constraints = list(settings.constraints)
        if mixture:
            each_once = dict.fromkeys(mixture.components, 1.0)
            constraints.append(Constraint(sum=each_once, min=mixture.total, max=mixture.total))
        return Factors(ranges=ranges, limits=[_linear_limit(constraint, columns) for constraint in constraints])

    @cached_property
    def low(self) -> Floats:
        return np.array([factor.low for factor in self.ranges])

    @cached_property
    def high(self) -> Floats:
        return np.array([factor.high for factor in self.ranges])

    @cached_property
    def step(self) -> Floats:
        return np.array([factor.step for factor in self.ranges])

    @cached_property
    def _choices(self) -> dict[int, Floats]:
        return {k: factor.choices for k, factor in enumerate(self.ranges) if factor.choices is not None}

    @cached_property
    def _targets(self) -> dict[int, float]:
        return {k: factor.target for k, factor in enumerate(self.ranges) if factor.target is not None}

    @property
    def categories(self) -> Indices:
        return np.array(list(self._choices), int)

    def rounded(self, values: Floats) -> Floats:
        step = np.where(self.step > 0, self.step, 1)
        on_grid = (self.low + np.round((values - self.low) / step) * step).round(10)
        return np.where(self.step > 0, on_grid, values)

    def _towards(self, equality: LinearLimit, values: Floats) -> Floats:
        """Along the factors that can still move."""
        weights = equality.weights
        gap = equality.floor - values @ weights
        has_room = np.where(gap[:, None] * weights > 0, values < self.high, values > self.low)
        direction = has_room * weights * (self.high - self.low)
        distance = gap / np.maximum(direction @ weights, 1e-300)
        return np.clip(values + direction * distance[:, None], self.low, self.high)

    def _with_remainder(self, equality: LinearLimit, values: Floats) -> Floats:
        """What rounding left over goes to one factor, an unstepped one if possible."""
        for k in sorted(np.flatnonzero(equality.weights), key=lambda k: self.step[k]):
            gap = equality.floor - values @ equality.weights
            values[:, k] = np.clip(values[:, k] + gap / equality.weights[k], self.low[k], self.high[k])
            values = self.rounded(values)
        return values

    def decode(self, genes: Floats) -> Floats:
        shares = genes * (1 + 2 * OVERSHOOT) - OVERSHOOT
        values = np.clip(self.low + shares * (self.high - self.low), self.low, self.high)
        for k, target in self._targets.items():
            values[np.abs(values[:, k] - target) < OVERSHOOT * (self.high[k] - self.low[k]), k] = target
        # A random setting never meets an equality, so it is moved there.
        equalities = [limit for limit in self.limits if limit.floor == limit.ceiling]
        for _ in range(PROJECTIONS):
            for equality in equalities:
                values = self._towards(equality, values)
        values = self.rounded(values)
        for equality in equalities:
            values = self._with_remainder(equality, values)
        for k, choices in self._choices.items():
            values[:, k] = choices[np.minimum(genes[:, k] * len(choices), len(choices) - 1).astype(int)]
        return values

    def encode(self, values: Floats) -> Floats:
        shares = (values - self.low) / np.maximum(self.high - self.low, 1e-300)
        genes = (shares + OVERSHOOT) / (1 + 2 * OVERSHOOT)
        for k, choices in self._choices.items():
            genes[:, k] = ((values[:, [k]] == choices).argmax(axis=1) + 0.5) / len(choices)
        return np.clip(np.nan_to_num(genes, nan=0.5), 0, 1)

    def violation(self, values: Floats) -> Floats:
        """How far each setting misses the limits, relative to the size of their sums."""
        total = np.zeros(len(values))
        sizes = np.maximum(np.abs(self.low), np.abs(self.high))
        for limit in self.limits:
            sums = values @ limit.weights
            beyond = np.maximum(limit.floor - sums, sums - limit.ceiling)
            total += np.maximum(beyond / (np.abs(limit.weights) @ sizes + 1e-300) - 1e-9, 0)
        return total
