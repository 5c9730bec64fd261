"""The settings that may be recommended: from genes in [0, 1] to values within bounds, steps and constraints."""

import numpy as np

from farina.errors import FarinaError
from farina.records import Floats
from farina.study import Constraint, Factor, Study
from farina.tables.names import resolve
from farina.tables.numerals import parse_numeral
from farina.tables.samples import Column


def parse_setting(column: Column, text: str) -> float:
    if column.levels:
        return float(column.levels.index(resolve(text, column.levels, f"level of '{column.name}' called")))
    numeral = parse_numeral(text)
    if numeral is None or not np.isfinite(numeral.point):
        raise FarinaError(f"'{text}' is not a number, which '{column.name}' needs.")
    return numeral.point


class Factors:
    def __init__(self, study: Study, columns: list[Column], given: Floats) -> None:
        """`given` holds the measured settings, whose ranges are the default bounds."""
        names = [column.name for column in columns]
        rules = {resolve(name, names, "input"): factor for name, factor in study.optimize.factors.items()}
        self.low, self.high, self.step = np.zeros((3, len(columns)))
        self.choices: dict[int, Floats] = {}
        for k, column in enumerate(columns):
            known = np.unique(given[~np.isnan(given[:, k]), k])
            self._limit(k, column, rules.get(column.name, Factor()), known if len(known) else np.zeros(1))
        constraints = list(study.optimize.constraints)
        if study.mixture:
            total = study.mixture.total
            constraints.append(Constraint(sum=dict.fromkeys(study.mixture.components, 1.0), min=total, max=total))
        self.weights = np.zeros((len(constraints), len(columns)))
        for row, constraint in zip(self.weights, constraints, strict=True):
            for name, coefficient in constraint.sum.items():
                row[names.index(resolve(name, names, "input"))] = coefficient
        if self.weights[:, list(self.choices)].any():
            raise FarinaError("a constraint or mixture can only hold numeric inputs.")
        self.floors = np.array([-np.inf if c.min is None else c.min for c in constraints])
        self.ceilings = np.array([np.inf if c.max is None else c.max for c in constraints])

    def _limit(self, k: int, column: Column, rule: Factor, known: Floats) -> None:
        if column.levels:
            if rule.min is not None or rule.max is not None or rule.step:
                raise FarinaError(f"'{column.name}' holds categories; give it 'levels' or 'fixed'.")
            wanted = [rule.fixed] if rule.fixed is not None else rule.levels
            self.choices[k] = np.array([parse_setting(column, level) for level in wanted]) if wanted else known
            return
        if rule.levels:
            raise FarinaError(f"'{column.name}' holds numbers; give it 'min', 'max', 'step' or 'fixed'.")
        low, high = known[0] if rule.min is None else rule.min, known[-1] if rule.max is None else rule.max
        if rule.fixed is not None:
            low = high = parse_setting(column, rule.fixed)
        elif rule.step:
            low = low if rule.min is not None else np.ceil(low / rule.step - 1e-9) * rule.step
            high, self.step[k] = low + np.floor((high - low) / rule.step + 1e-9) * rule.step, rule.step
        if low > high:
            raise FarinaError(f"no value of '{column.name}' is left between its min, its max and its measured range.")
        self.low[k], self.high[k] = low, high

    def _rounded(self, values: Floats) -> Floats:
        step = np.where(self.step > 0, self.step, 1)
        on_grid = (self.low + np.round((values - self.low) / step) * step).round(10)
        return np.where(self.step > 0, on_grid, values)

    def _onto_equalities(self, values: Floats) -> Floats:
        """A random setting never meets an equality, so it is moved there along the factors that can still move."""
        span, equalities = self.high - self.low, np.flatnonzero(self.floors == self.ceilings)
        for _ in range(8 if len(equalities) else 0):
            for row in equalities:
                weights, gap = self.weights[row], self.floors[row] - values @ self.weights[row]
                room = np.where(gap[:, None] * weights > 0, values < self.high, values > self.low)
                direction = room * weights * span
                values = np.clip(
                    values + direction * (gap / np.maximum(direction @ weights, 1e-300))[:, None], self.low, self.high
                )
        values = self._rounded(values)
        for row in equalities:  # what rounding left over goes to one factor, an unstepped one if possible
            for k in sorted(np.flatnonzero(self.weights[row]), key=lambda k: self.step[k]):
                gap = self.floors[row] - values @ self.weights[row]
                values[:, k] = np.clip(values[:, k] + gap / self.weights[row, k], self.low[k], self.high[k])
                values = self._rounded(values)
        return values

    def decode(self, genes: Floats) -> Floats:
        # Widened a little, so that the bounds themselves, where optima often lie, can be reached.
        values = self._onto_equalities(
            np.clip(self.low + (genes * 1.02 - 0.01) * (self.high - self.low), self.low, self.high)
        )
        for k, choices in self.choices.items():
            values[:, k] = choices[np.minimum(genes[:, k] * len(choices), len(choices) - 1).astype(int)]
        return values

    def encode(self, values: Floats) -> Floats:
        genes = ((values - self.low) / np.maximum(self.high - self.low, 1e-300) + 0.01) / 1.02
        for k, choices in self.choices.items():
            genes[:, k] = ((values[:, [k]] == choices).argmax(axis=1) + 0.5) / len(choices)
        return np.clip(np.nan_to_num(genes, nan=0.5), 0, 1)

    def violation(self, values: Floats) -> Floats:
        sums, scale = (
            values @ self.weights.T,
            np.abs(self.weights) @ np.maximum(np.abs(self.low), np.abs(self.high)) + 1e-300,
        )
        beyond: Floats = np.maximum(np.maximum(self.floors - sums, sums - self.ceilings) / scale - 1e-9, 0).sum(axis=1)
        return beyond
