"""Least squares for an equation whose parameters, and whose speed, may differ from row to row.

A row's value is f(t·exp(s); p). Its *quantities* are the parameters p, and last the logarithm s of its speed. Each is
a weighted sum of the coefficients that are fitted. One curve, curves of one shape, and an equation with its conditions
differ only in those sums.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from farina.kinetics.equations import Equation
from farina.parallel import check_stop
from farina.records import Floats, Indices

STEP = 1e-30  # along the imaginary axis, where a difference loses no digits
HUGE_MISS = 1e100  # stands in where the formula has no value, so that the step is refused
MOST_DENSE_CELLS = 400_000
SINGULAR = 1e-6  # the least singular value of the Jacobian, once its columns have unit length


@dataclass(frozen=True)
class Term:
    """In each row, one coefficient times a weight adds to one quantity."""

    quantity: int
    places: Indices | int
    weights: Floats | float = 1.0


def slopes(equation: Equation, times: Floats, quantities: Floats) -> Floats:
    """The derivative of each row's value by each of its quantities, which lie along the first axis."""
    count = len(quantities)
    stepped = quantities[:, None] + 1j * STEP * np.eye(count)[:, :, None]
    values = equation(times * np.exp(stepped[-1]), stepped[:-1])
    derivatives: Floats = np.nan_to_num(values.imag / STEP, nan=0, posinf=0, neginf=0)
    return derivatives


def values_at(equation: Equation, times: Floats, quantities: Floats) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        values: Floats = equation(times * np.exp(quantities[-1]), quantities[:-1])
    return values


@dataclass(frozen=True)
class Solution:
    coefficients: Floats
    squares: float
    """The sum of the squared residuals."""
    rows: int
    has_converged: bool
    gram: Floats
    """The Jacobian's transpose times itself."""

    @property
    def freedom(self) -> int:
        return self.rows - len(self.coefficients)

    @property
    def aicc(self) -> float:
        """Akaike's criterion for small samples, with the noise counted as a parameter. Infinite for too few rows."""
        count = len(self.coefficients) + 1
        if self.rows <= count + 1:
            return np.inf
        fit = self.rows * np.log(max(self.squares, 1e-300) / self.rows)
        return float(fit + 2 * count + 2 * count * (count + 1) / (self.rows - count - 1))

    @cached_property
    def covariance(self) -> Floats | None:
        """None if the rows do not determine the coefficients."""
        lengths = np.sqrt(np.diag(self.gram))
        if self.freedom < 1 or not np.isfinite(self.gram).all() or not lengths.all():
            return None
        scaled = self.gram / lengths / lengths[:, None]
        if np.linalg.eigvalsh(scaled)[0] < SINGULAR**2:
            return None
        covariance: Floats = np.linalg.inv(scaled) / lengths / lengths[:, None] * self.squares / self.freedom
        return covariance


class Fitting:
    """The rows `times` and `values`, and how their quantities follow from the coefficients.

    `ridges` holds a weight for each coefficient, with which it is drawn towards 0.
    """

    def __init__(
        self, equation: Equation, times: Floats, values: Floats, terms: list[Term], ridges: Floats | None = None
    ) -> None:
        self._equation = equation
        self._times = times
        self._values = values
        self._owners = np.array([term.quantity for term in terms])
        self._sums = (np.arange(len(equation.roles) + 1)[:, None] == self._owners).astype(float)
        self._places = np.array([np.broadcast_to(term.places, len(times)) for term in terms])
        self._weights = np.array([np.broadcast_to(term.weights, len(times)) for term in terms])
        self._size = int(self._places.max()) + 1
        self._ridged = np.flatnonzero(ridges) if ridges is not None else np.arange(0)
        self._ridges = ridges[self._ridged] if ridges is not None else np.empty(0)
        self._is_small = len(times) * self._size <= MOST_DENSE_CELLS or self._size <= 2 * len(terms)

    @staticmethod
    def of_one_curve(equation: Equation, times: Floats, values: Floats) -> "Fitting":
        return Fitting(equation, times, values, [Term(k, k) for k in range(len(equation.roles))])

    def _quantities(self, coefficients: Floats) -> Floats:
        quantities: Floats = self._sums @ (self._weights * coefficients[self._places])
        return quantities

    def _residuals(self, coefficients: Floats) -> Floats:
        misses = values_at(self._equation, self._times, self._quantities(coefficients)) - self._values
        misses = np.where(np.abs(misses) < HUGE_MISS, misses, HUGE_MISS)
        return np.concatenate([misses, self._ridges * coefficients[self._ridged]])

    def _jacobian(self, coefficients: Floats) -> Floats:
        """Sparse where it would be large, since a row of many curves involves few of the coefficients."""
        rows = len(self._times)
        shape = (rows + len(self._ridged), self._size)
        entries = slopes(self._equation, self._times, self._quantities(coefficients))[self._owners] * self._weights
        cells = (
            np.append(np.broadcast_to(np.arange(rows), entries.shape), np.arange(rows, shape[0])),
            np.append(self._places, self._ridged),
        )
        if not self._is_small:
            from scipy.sparse import csr_array

            sparse: Floats = csr_array((np.append(entries, self._ridges), cells), shape=shape)
            return sparse
        dense = np.zeros(shape)
        dense[cells] = np.append(entries, self._ridges)
        return dense

    def solve(self, start: Floats, *, tolerance: float = 1e-8, steps: int = 60) -> Solution:
        """By Levenberg and Marquardt's method, or for many curves by a trust region."""
        from scipy.optimize import least_squares

        check_stop()
        with np.errstate(all="ignore"):
            found = least_squares(
                self._residuals,
                start,
                self._jacobian,
                method="lm" if self._is_small else "trf",
                x_scale="jac",
                ftol=tolerance,
                xtol=tolerance,
                gtol=1e-15,
                max_nfev=steps,
            )
            gram = found.jac.T @ found.jac
        rows = len(self._times)
        squares = float(np.square(found.fun[:rows]).sum())
        has_converged = bool(found.success) and squares < HUGE_MISS
        return Solution(found.x, squares, rows, has_converged, gram if self._is_small else gram.toarray())
