"""An equation whose speed, and perhaps whose levels, follow the conditions: one fit to all rows."""

from dataclasses import dataclass

import numpy as np

from farina.kinetics.equations import Equation
from farina.kinetics.one_curve import fit_curve, is_identified, spread_rows
from farina.kinetics.one_shape import (
    SPEED_SPREAD,
    Points,
    by_progress,
    level_choices,
    placed,
    simplest_of_the_best,
)
from farina.kinetics.solving import HUGE_MISS, Fitting, Solution, Term
from farina.records import Floats
from farina.tables.grouping import identical_rows

CONTENDERS = 3  # of the equations, by how they fit the leading curve
MOST_STARTING_CURVES = 16
MOST_POINTS = 60


@dataclass(frozen=True)
class Form:
    equation: Equation
    levels: tuple[int, ...]
    """The parameters that follow the conditions, as the speed does."""

    @property
    def varying(self) -> list[int]:
        return [*self.levels, len(self.equation.roles)]


@dataclass(frozen=True)
class Conditioned:
    form: Form
    origin: Floats
    """The conditions at which the speed is 1."""
    solution: Solution

    @property
    def weights(self) -> Floats:
        """By quantity and condition."""
        count = len(self.form.equation.roles)
        weights = np.zeros((count + 1, len(self.origin)))
        weights[self.form.varying] = self.solution.coefficients[count:].reshape(len(self.form.varying), -1)
        return weights

    @property
    def bias(self) -> Floats:
        """The quantities where all conditions are 0."""
        at_origin = np.append(self.solution.coefficients[: len(self.form.equation.roles)], 0)
        bias: Floats = at_origin - self.weights @ self.origin
        return bias


class TimedRows:
    """`conditions` has a standardized column for each."""

    def __init__(self, times: Floats, values: Floats, conditions: Floats) -> None:
        self.times = times
        self.values = values
        self.conditions = conditions
        settings = identical_rows(np.column_stack([np.zeros(len(times)), conditions]))
        by_setting = np.split(np.argsort(settings, kind="stable"), np.cumsum(np.bincount(settings))[:-1])
        curves = [Points(times[rows], values[rows]) for rows in by_setting]
        order = by_progress(curves)
        some = [order[k] for k in spread_rows(np.arange(len(order), dtype=float), MOST_STARTING_CURVES)]
        self.curves = [curves[k].thinned(MOST_POINTS) for k in some]
        """The leading one first."""
        self._settings = conditions[[by_setting[k][0] for k in some]]

    def _leading_fit(self, equation: Equation) -> Solution | None:
        return fit_curve(equation, self.curves[0].times, self.curves[0].values, is_final=False)

    def _start(self, form: Form, leading: Solution) -> Floats:
        """From a regression of each curve's rough quantities."""
        rough = np.array([placed(form.equation, leading.coefficients, form.levels, curve) for curve in self.curves])
        shifts = (rough - np.append(leading.coefficients, 0))[:, form.varying]
        steps = self._settings - self._settings[0]
        slopes = np.linalg.solve(steps.T @ steps + 0.01 * np.eye(steps.shape[1]), steps.T @ shifts)
        return np.append(leading.coefficients, slopes.T)

    def fit(self, form: Form, leading: Solution | None = None) -> Conditioned | None:
        """None if the rows are too few, or the formula has no value."""
        leading = leading or self._leading_fit(form.equation)
        if leading is None:
            return None
        start = self._start(form, leading)
        if len(start) >= len(self.times):
            return None
        count = len(form.equation.roles)
        origin = self._settings[0]
        terms = [Term(k, k) for k in range(count)]
        ridges = [0.0] * count
        noise = max(np.sqrt(leading.squares / leading.rows), 1e-6 * np.ptp(self.values))
        for quantity in form.varying:
            usual = 1.0 if quantity == count else abs(leading.coefficients[quantity]) + np.ptp(self.values)
            for steps in (self.conditions - origin).T:
                terms.append(Term(quantity, len(terms), steps))
                ridges.append(noise / (SPEED_SPREAD * usual))
        fitting = Fitting(form.equation, self.times, self.values, terms, np.array(ridges))
        solution = fitting.solve(start, tolerance=1e-6, steps=30)
        return Conditioned(form, origin, solution) if solution.squares < HUGE_MISS else None

    def best(self, equations: list[Equation]) -> Conditioned | None:
        leading = {equation: fit for equation in equations if (fit := self._leading_fit(equation))}
        ranked = simplest_of_the_best(list(leading.values()))
        tried = []
        for equation in (list(leading)[place] for place in ranked[:CONTENDERS]):
            for levels in dict.fromkeys([(), level_choices(equation)[-1] if self.conditions.size else ()]):
                tried.append(self.fit(Form(equation, levels), leading[equation]))
        fits = [fit for fit in tried if fit]
        fits = [fit for fit in fits if is_identified(fit.form.equation, fit.solution)] or fits
        return fits[simplest_of_the_best([fit.solution for fit in fits])[0]] if fits else None
