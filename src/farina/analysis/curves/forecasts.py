"""Where a curve may run, with its uncertainty, and when it reaches a limit."""

from dataclasses import dataclass

import numpy as np

from farina.analysis.curves.regression import DRAWS, Design, Regression
from farina.kinetics.equations import Equation
from farina.kinetics.one_shape import Points, Shape
from farina.kinetics.solving import Solution, slopes, values_at
from farina.records import Floats

LEVEL = 0.9
BATCH_SPREAD = 0.15  # the prior scale, in the logarithm of the rate
LEVEL_SPREAD = 0.03  # the same for a start or an end, as a share of the values' range
FARTHEST = 1000  # times the longest curve; a limit beyond that is never reached
_GRID = np.append(0, np.geomspace(1e-4, FARTHEST, 500))


def errors_of(solution: Solution, generator: np.random.Generator) -> Floats:
    """`DRAWS` for each coefficient, from Student's t."""
    assert solution.covariance is not None
    spreads = np.sqrt(np.diag(solution.covariance)) + 1e-300
    correlation = solution.covariance / spreads / spreads[:, None]
    root = np.linalg.cholesky((correlation + correlation.T) / 2 + 1e-8 * np.eye(len(spreads)))
    widening = np.sqrt(solution.freedom / generator.chisquare(solution.freedom, DRAWS))
    errors: Floats = spreads[:, None] * (root @ generator.normal(size=(len(spreads), DRAWS))) * widening
    return errors


def _crossings(times: Floats, gaps: Floats) -> Floats:
    """For each line of `gaps`, when it first falls to 0; infinite if it never does."""
    has_reached = gaps <= 0
    after = has_reached.argmax(axis=1)
    before = np.maximum(after - 1, 0)
    lines = np.arange(len(gaps))
    with np.errstate(all="ignore"):
        share = np.nan_to_num(gaps[lines, before] / (gaps[lines, before] - gaps[lines, after]), posinf=0, neginf=0)
    return np.where(has_reached.any(axis=1), times[before] + share * (times[after] - times[before]), np.inf)


@dataclass(frozen=True)
class Forecast:
    """Its shape is uncertain to first order, which holds even where parameters trade off. Its speed is so exactly."""

    equation: Equation
    times: Floats
    values: Floats
    slopes: Floats
    """Of the values, by parameter."""
    deviations: Floats
    """By quantity and draw."""

    @staticmethod
    def of(equation: Equation, quantities: Floats, deviations: Floats, duration: float) -> "Forecast":
        times = duration * _GRID
        with np.errstate(all="ignore"):
            by_quantity = slopes(equation, times, quantities[:, None])
        return Forecast(equation, times, values_at(equation, times, quantities[:, None]), by_quantity[:-1], deviations)

    @staticmethod
    def of_one_fit(equation: Equation, solution: Solution, duration: float, seed: int) -> "Forecast":
        deviations = np.vstack([errors_of(solution, np.random.default_rng(seed)), np.zeros(DRAWS)])
        return Forecast.of(equation, np.append(solution.coefficients, 0), deviations, duration)

    def _side(self, limit: float) -> float:
        return float(np.sign(self.values[np.isfinite(self.values)][0] - limit))

    def time_to(self, limit: float) -> float:
        return float(_crossings(self.times, self._side(limit) * (self.values - limit)[None])[0])

    def interval(self, limit: float) -> tuple[float, float]:
        with np.errstate(all="ignore"):
            gaps = self._side(limit) * (self.values - limit + self.deviations[:-1].T @ self.slopes)
            times = _crossings(self.times, gaps) * np.exp(np.clip(-self.deviations[-1], -300, 300))
        ends = np.quantile(times, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], method="nearest")
        lower, upper = np.where(ends > self.times[-1], np.inf, ends).tolist()
        return lower, upper


class Across:
    """Curves of one shape, with a regression on their conditions for each quantity in which they differ."""

    def __init__(self, shape: Shape, design: Design, curves: list[Points], seed: int) -> None:
        generator = np.random.default_rng(seed)
        self.shape = shape
        self.design = design
        self.duration = max(curve.times.max() for curve in curves)
        self.errors = shape.of_curves(errors_of(shape.solution, generator))
        """By quantity, curve and draw."""
        scales = self._scales(curves)
        self._regressions = {
            k: Regression(design, shape.quantities[k], self.errors[k], scales[k], generator) for k in shape.varying
        }

    def _scales(self, curves: list[Points]) -> Floats:
        """By how much batches usually differ in each quantity."""
        quantities = self.shape.quantities
        fastest = quantities[:, [quantities[-1].argmax()]]
        with np.errstate(all="ignore"):
            reach = np.abs(slopes(self.shape.equation, np.linspace(0, self.duration, 20), fastest)[:-1]).max(axis=1)
        span = np.ptp(np.concatenate([curve.values for curve in curves]))
        return np.append(LEVEL_SPREAD * span / np.maximum(reach, 1e-100), BATCH_SPREAD)

    @property
    def speed(self) -> Regression:
        return self._regressions[self.shape.varying[-1]]

    def forecast(self, setting: Floats, *, on_the_line: bool = False) -> Forecast | None:
        """None if the curves say nothing of that setting. `on_the_line` takes a tested one as any other."""
        row = self.design.row(setting)
        if row is None:
            return None
        own = self.design.curves_at(setting) & (not on_the_line)
        quantities = self.shape.quantities[:, 0]
        deviations = self.errors[:, 0].copy()
        for quantity, regression in self._regressions.items():
            estimate = regression.at(row, own)
            quantities[quantity] = estimate.value
            deviations[quantity] = estimate.deviations
        return Forecast.of(self.shape.equation, quantities, deviations, self.duration)
