"""Fitting an equation to one curve, without starting values.

Many guesses are made of the parameters that enter nonlinearly. For each, the others follow from linear least squares.
The best few guesses are then refined.
"""

from dataclasses import replace
from enum import StrEnum
from functools import cache
from itertools import combinations

import numpy as np

from farina.kinetics.equations import Equation, Family
from farina.kinetics.parameters import Sketch, exponents
from farina.kinetics.solving import HUGE_MISS, Fitting, Solution
from farina.records import Floats, Indices

GUESSES = 24  # times the square of the number of nonlinear parameters
GUESSES_FOR_OWN = 8000
REFINED = 2
REFINED_FOR_OWN = 16
MOST_GUESSING_ROWS = 40
FINEST = 1e-14
MOST_RELATIVE_ERROR = 2  # of a rate or an exponent that counts as identified


class Outcome(StrEnum):
    FITTED = "fitted"
    UNIDENTIFIED = "the points do not determine its parameters"
    FAILED = "no fit was found"
    TOO_FEW = "too few points"


def spread_rows(times: Floats, most: int) -> Indices:
    """At most so many, spread evenly along the curve."""
    in_order = np.argsort(times, kind="stable")
    rows: Indices = in_order[np.unique(np.linspace(0, len(times) - 1, most).round().astype(int))]
    return rows


def with_best_linear(
    equation: Equation, times: Floats, values: Floats, guesses: Floats, linear: list[int]
) -> tuple[Floats, Floats]:
    """`guesses`, a column each, with the parameters at `linear` solved for; and their sums of squares.

    `times` may have a line for each guess.
    """
    guesses = guesses.copy()
    guesses[linear] = 0
    with np.errstate(all="ignore"):
        base = equation(times, guesses[:, :, None])
        misses = values - base
        if linear:
            units = np.eye(len(guesses))[linear][:, :, None, None]
            columns = np.stack([equation(times, guesses[:, :, None] + unit) - base for unit in units], axis=1)
            lengths = np.sqrt(np.square(columns).sum(axis=2, keepdims=True))
            columns = np.nan_to_num(columns / lengths)
            gram = columns @ columns.transpose(0, 2, 1) + 1e-12 * np.eye(len(linear))
            solved = np.linalg.solve(gram, columns @ misses[:, :, None])
            misses = misses - (solved * columns).sum(axis=1)
            guesses[linear] = np.nan_to_num(solved / lengths, posinf=0, neginf=0)[:, :, 0].T
        squares = np.square(misses).sum(axis=1)
    return guesses, np.where(squares < HUGE_MISS, squares, np.inf)


@cache
def _shares(parameters: int, count: int) -> Floats:
    """A Latin hypercube."""
    return np.random.default_rng(0).permuted(np.tile((np.arange(count) + 0.5) / count, (parameters, 1)), axis=1)


def _starts(equation: Equation, times: Floats, values: Floats) -> Floats:
    """A line each, the most promising first."""
    is_own = equation.family is Family.OWN
    nonlinear = len(equation.roles) - len(equation.linear)
    count = max(GUESSES_FOR_OWN * bool(nonlinear) if is_own else GUESSES * nonlinear**2, 1)
    *shares, for_exponent = _shares(len(equation.roles) + 1, count)
    sketch = Sketch.of(times, values)
    pairs = zip(equation.roles.values(), shares, strict=True)
    guesses = np.array([role.guess(sketch, own, exponents(for_exponent)) for role, own in pairs])
    rows = spread_rows(times, MOST_GUESSING_ROWS)
    guesses, squares = with_best_linear(equation, times[rows], values[rows], guesses, equation.linear)
    best = np.argsort(squares, kind="stable")[: REFINED_FOR_OWN if is_own else REFINED]
    return guesses.T[best[np.isfinite(squares[best])]]


def _in_rising_order(equation: Equation, times: Floats, values: Floats, best: Solution) -> Floats:
    """Two terms of one form fit as well if they change places. The smaller rate then comes first."""
    coefficients = best.coefficients
    nonlinear = sorted(set(range(len(coefficients))) - set(equation.linear))
    for first, second in combinations(nonlinear, 2):
        if coefficients[first] > coefficients[second] and len(equation.linear) > 1:
            swapped = coefficients.copy()
            swapped[[first, second]] = coefficients[[second, first]]
            solved, squares = with_best_linear(equation, times, values, swapped[:, None], equation.linear)
            if squares[0] <= best.squares * (1 + 1e-6) + 1e-18 * np.var(values):
                coefficients = solved[:, 0]
    return coefficients


def _has_too_few(equation: Equation, times: Floats) -> bool:
    """With a parameter for each time, any equation passes through the means, and goes anywhere between them."""
    return len(np.unique(times)) <= len(equation.roles)


def fit_curve(equation: Equation, times: Floats, values: Floats, *, is_final: bool = True) -> Solution | None:
    """None if the formula has no value for any guess, or there are too few points.

    A fit that is not final serves only as a start, and is not refined as far.
    """
    if _has_too_few(equation, times):
        return None
    fitting = Fitting.of_one_curve(equation, times, values)
    is_own = equation.family is Family.OWN
    solutions: list[Solution] = []
    for start in _starts(equation, times, values):
        solutions.append(fitting.solve(start, tolerance=1e-12 if is_final else 1e-5, steps=300 if is_own else 50))
        if not is_own and (solutions[-1].has_converged or not is_final):
            break
    if not solutions:
        return None
    best = min(solutions, key=lambda solution: solution.squares)
    ordered = _in_rising_order(equation, times, values, best)
    if is_own:
        return fitting.solve(ordered, tolerance=FINEST, steps=1000)
    if ordered is best.coefficients:
        return best
    return replace(fitting.solve(ordered, steps=2), has_converged=best.has_converged)


def is_identified(equation: Equation, solution: Solution) -> bool:
    """The equation's parameters are the solution's first coefficients. A fit that runs on for ever has no best."""
    if not solution.has_converged or solution.covariance is None:
        return False
    errors = np.sqrt(np.diag(solution.covariance))
    return all(
        role.may_vanish or error <= MOST_RELATIVE_ERROR * abs(value)
        for role, value, error in zip(equation.roles.values(), solution.coefficients, errors, strict=False)
    )


def outcome_of(equation: Equation, times: Floats, solution: Solution | None) -> Outcome:
    if _has_too_few(equation, times):
        return Outcome.TOO_FEW
    if solution is None or solution.squares >= HUGE_MISS:
        return Outcome.FAILED
    return Outcome.FITTED if is_identified(equation, solution) else Outcome.UNIDENTIFIED
