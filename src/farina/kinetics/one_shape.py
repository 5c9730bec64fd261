"""Many curves as one shape, which each runs through at a speed of its own, and perhaps between its own levels.

A curve that has barely begun, as at a low temperature, cannot show its shape. It borrows that from the others.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from farina.kinetics.equations import Equation
from farina.kinetics.one_curve import MOST_GUESSING_ROWS, fit_curve, is_identified, spread_rows, with_best_linear
from farina.kinetics.parameters import Level, Sketch
from farina.kinetics.solving import HUGE_MISS, Fitting, Solution, Term
from farina.records import Floats, Indices

SPEEDS = np.linspace(-7, 3, 61)  # the logarithms that are tried, relative to the leading curve
SPEED_SPREAD = 8  # of a weak prior on those, which keeps that of a flat curve finite
MOST_CURVES_TO_CHOOSE = 12
MOST_POINTS_TO_CHOOSE = 60
AS_GOOD = 4  # a difference in AICc that is too small to earn further coefficients


@dataclass(frozen=True)
class Points:
    """Of one curve."""

    times: Floats
    values: Floats

    @property
    def sketch(self) -> Sketch:
        return Sketch.of(self.times, self.values)

    def thinned(self, most: int) -> "Points":
        rows = spread_rows(self.times, most)
        return Points(self.times[rows], self.values[rows])


def by_progress(curves: list[Points]) -> list[int]:
    """Their places, from the one that shows most of its shape: by how far it moves, relative to its size."""
    sketches = [curve.sketch for curve in curves]
    usual = np.median([max(abs(sketch.first), abs(sketch.last)) for sketch in sketches]) or 1.0
    falls = sum(sketch.change for sketch in sketches) < 0
    moved = [abs(s.change) / (s.first if falls and s.first > 0.1 * usual else usual) for s in sketches]
    most_times = max(len(np.unique(curve.times)) for curve in curves)
    is_short = [2 * len(np.unique(curve.times)) <= most_times for curve in curves]
    order: list[int] = np.lexsort((-np.array(moved), np.array(is_short))).tolist()
    return order


def level_choices(equation: Equation) -> list[tuple[int, ...]]:
    """The sets of parameters that may differ between curves, the smallest first."""
    roles = list(equation.roles.values())
    starts, ends = (tuple(k for k, role in enumerate(roles) if role.level is level) for level in Level)
    return list(dict.fromkeys([(), starts, ends, starts + ends]))


def placed(equation: Equation, shared: Floats, levels: tuple[int, ...], curve: Points) -> Floats:
    """Roughly, the quantities with which the shape `shared` fits a curve."""
    curve = curve.thinned(MOST_GUESSING_ROWS)
    guesses = np.repeat(shared[:, None], len(SPEEDS), axis=1)
    roles = list(equation.roles.values())
    for place in levels:
        if roles[place].level is Level.START:
            guesses[place] = curve.sketch.first
    linear = [place for place in levels if place in equation.linear]
    guesses, squares = with_best_linear(equation, np.exp(SPEEDS)[:, None] * curve.times, curve.values, guesses, linear)
    # Free levels fit a nearly straight curve at any speed, so among equals the leading curve's own is taken.
    best = np.argmin(squares * (1 + 0.02 * SPEEDS**2) if linear else squares)
    return np.append(guesses[:, best], SPEEDS[best])


@dataclass(frozen=True)
class Shape:
    """The first coefficients are the leading curve's parameters, and its speed is 1."""

    equation: Equation
    levels: tuple[int, ...]
    """The parameters that differ between the curves."""
    places: Indices
    """By quantity and curve, its coefficient; -1 for the leading curve's speed."""
    solution: Solution

    @property
    def varying(self) -> list[int]:
        """The quantities that differ, the speed last."""
        return [*self.levels, len(self.equation.roles)]

    def of_curves(self, coefficients: Floats) -> Floats:
        """By quantity and curve. `coefficients` may have further axes, which stay last."""
        quantities: Floats = coefficients[self.places]
        quantities[self.places < 0] = 0
        return quantities

    @property
    def quantities(self) -> Floats:
        return self.of_curves(self.solution.coefficients)


def _places(equation: Equation, levels: tuple[int, ...], curves: int, leader: int) -> Indices:
    count = len(equation.roles)
    places = np.repeat(np.append(np.arange(count), -1)[:, None], curves, axis=1)
    others = np.delete(np.arange(curves), leader)
    for k, quantity in enumerate([*levels, count]):
        places[quantity, others] = count + k * len(others) + np.arange(len(others))
    return places


def fit_shape(
    equation: Equation, levels: tuple[int, ...], curves: list[Points], leader: int, start: Solution
) -> Shape | None:
    """`start` is the fit of the curve `leader` alone. None if there are too few points."""
    places = _places(equation, levels, len(curves), leader)
    if len(curves) == 1:
        return Shape(equation, levels, places, start)
    owners = np.repeat(np.arange(len(curves)), [len(curve.times) for curve in curves])
    if len(owners) <= places.max() + 1:
        return None
    coefficients = np.empty(places.max() + 1)
    for k, curve in enumerate(curves):
        if k != leader:
            coefficients[places[:, k]] = placed(equation, start.coefficients, levels, curve)
    coefficients[: len(equation.roles)] = start.coefficients

    speeds = places[-1]
    terms = [Term(quantity, own[owners]) for quantity, own in enumerate(places[:-1])]
    terms.append(Term(len(terms), np.where(speeds < 0, speeds.max(), speeds)[owners], (speeds >= 0)[owners] * 1.0))
    times = np.concatenate([curve.times for curve in curves])
    values = np.concatenate([curve.values for curve in curves])
    ridges = np.zeros(len(coefficients))
    ridges[speeds[speeds >= 0]] = max(np.sqrt(start.squares / start.rows), 1e-6 * np.ptp(values)) / SPEED_SPREAD
    solution = Fitting(equation, times, values, terms, ridges).solve(coefficients, tolerance=1e-7, steps=40)
    return Shape(equation, levels, places, solution) if solution.squares < HUGE_MISS else None


def _shapes(equations: list[Equation], curves: list[Points]) -> Iterator[Shape]:
    """The first curve leads."""
    for equation in equations:
        start = fit_curve(equation, curves[0].times, curves[0].values)
        for levels in level_choices(equation)[: None if len(curves) > 1 else 1] if start else []:
            assert start
            shape = fit_shape(equation, levels, curves, 0, start)
            if shape and is_identified(equation, shape.solution):
                yield shape


def simplest_of_the_best(solutions: list[Solution]) -> list[int]:
    """Their places: first those that AICc cannot tell from the best, by their size; then the others."""
    least = min((solution.aicc for solution in solutions), default=0)

    def rank(place: int) -> tuple[float, ...]:
        solution = solutions[place]
        is_as_good = solution.aicc <= least + AS_GOOD
        return not is_as_good, len(solution.coefficients) * is_as_good, solution.aicc, solution.squares

    return sorted(range(len(solutions)), key=rank)


def best_shape(equations: list[Equation], curves: list[Points]) -> Shape | None:
    """None if no equation is determined. Of many curves, some are enough to choose by."""
    order = by_progress(curves)
    leader = order[0]
    some = [order[k] for k in spread_rows(np.arange(len(order), dtype=float), MOST_CURVES_TO_CHOOSE)]
    tried = list(_shapes(equations, [curves[k].thinned(MOST_POINTS_TO_CHOOSE) for k in some]))
    for place in simplest_of_the_best([shape.solution for shape in tried]):
        equation = tried[place].equation
        start = fit_curve(equation, curves[leader].times, curves[leader].values)
        shape = start and fit_shape(equation, tried[place].levels, curves, leader, start)
        if shape and shape.solution.covariance is not None:
            return shape
    return None
