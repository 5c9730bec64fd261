"""Least squares on runs that may share a batch, as in a split plot.

Runs of one unit share a random effect, so that their covariance is σ²V, with V = I + γZZ' and a column of Z for each
unit. The ratio γ is estimated by REML, and the coefficients by generalized least squares: ordinary least squares after
multiplying by the root of V⁻¹. Where every run is a unit of its own, γ is 0 and all of this is ordinary least squares.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import fdtrc

from farina.analysis.least_squares import AnovaRow, LeastSquares, least_squares
from farina.experiment.runs import means_by
from farina.records import Floats, Indices

_NEGLIGIBLE = 1e-9
_RATIO_RANGE = (1e-8, 1e8)
_HALVINGS = 40


class SurfaceTest(AnovaRow):
    error_df: float | None = None
    """The degrees of freedom of F's denominator."""

    @staticmethod
    def of(row: AnovaRow, error_df: float | None = None) -> "SurfaceTest":
        return SurfaceTest(**dict(row), error_df=None if row.p is None else error_df)


@dataclass(frozen=True)
class _Strata:
    """The columns of X and then y, split into the units' means and what varies within the units."""

    sizes: Indices
    means: Floats
    within: Floats
    """A triangle with the same cross products as the deviations from those means."""

    @staticmethod
    def of(x: Floats, y: Floats, units: Indices) -> "_Strata":
        both = np.column_stack([x, y])
        means = means_by(units, both)
        return _Strata(np.bincount(units), means, np.linalg.qr(both - means[units]).R)

    def within_rank(self, lengths: Floats) -> int:
        return int(np.linalg.matrix_rank(self.within[:, :-1] / lengths, tol=_NEGLIGIBLE))

    def weights(self, ratio: float) -> Floats:
        """The diagonal of Z'V⁻¹Z."""
        return self.sizes / (1 + self.sizes * ratio)

    def _likelihood_rises(self, ratio: float) -> bool:
        """With P as in `RunFit.deletion`, the REML score has the sign of |Z'Py|² / σ² − tr Z'PZ."""
        weights = self.weights(ratio)
        stacked = np.vstack([self.means * np.sqrt(weights)[:, None], self.within])
        fit = least_squares(stacked[:, :-1], stacked[:, -1])
        of_units = slice(len(weights))
        freedom = self.sizes.sum() - len(fit.coefficients)
        seen = weights @ np.square(fit.residuals[of_units])
        expected = weights @ (1 - fit.leverage[of_units])
        return bool(seen * freedom > expected * fit.squares)

    def best_ratio(self) -> float:
        low, high = _RATIO_RANGE
        if not self._likelihood_rises(low):
            return 0.0
        for _ in range(_HALVINGS):
            middle = float(np.sqrt(low * high))
            if self._likelihood_rises(middle):
                low = middle
            else:
                high = middle
        return low


@dataclass(frozen=True)
class Deletion:
    """What leaving out each run would do. It is NaN for a run that the model fits by force."""

    leverage: Floats
    studentized: Floats
    prediction_errors: Floats


@dataclass(frozen=True)
class RunFit:
    x: Floats
    y: Floats
    units: Indices | None = None
    ratio: float = 0.0
    """γ: the variance between units, over that within them."""
    has_unit_error: bool = True
    """False if the model uses up all the differences between units."""

    def whitened(self, values: Floats) -> Floats:
        """Multiplied by the root of V⁻¹, which takes a share of its unit's mean from each run."""
        if self.units is None:
            return values
        shares = 1 - 1 / np.sqrt(1 + np.bincount(self.units) * self.ratio)
        taken: Floats = (means_by(self.units, values).T * shares).T
        return values - taken[self.units]

    @cached_property
    def solution(self) -> LeastSquares:
        """On the whitened scale."""
        return least_squares(self.whitened(self.x), self.whitened(self.y))

    def with_columns(self, x: Floats) -> "RunFit":
        """Another model, with the same covariance."""
        return replace(self, x=x)

    @property
    def fitted(self) -> Floats:
        return self.x @ self.solution.coefficients

    @property
    def is_exact(self) -> bool:
        """Nothing but rounding is left, so that residuals say nothing."""
        return self.solution.freedom == 0 or self.solution.squares <= 1e-24 * float(self.y @ self.y)

    @cached_property
    def _unit_terms(self) -> tuple[Floats, Floats]:
        """The derivative by γ of the coefficients' covariance, and the information on (log σ², γ).

        With C = (X'V⁻¹X)⁻¹ and B = Z'V⁻¹X, the first is CB'BC. The second needs M = Z'V⁻¹Z − BCB' only by its traces.
        """
        assert self.units is not None
        covariance = self.solution.unit_covariance
        sizes = np.bincount(self.units)
        weights = sizes / (1 + sizes * self.ratio)
        sums = weights[:, None] * means_by(self.units, self.x)
        product = covariance @ sums.T @ sums
        trace = weights.sum() - np.trace(product)
        mixed = np.trace(covariance @ (sums.T * weights) @ sums)
        trace_of_square = weights @ weights - 2 * mixed + np.trace(product @ product)
        return product @ covariance, np.array([[self.solution.freedom, trace], [trace, trace_of_square]]) / 2

    def error_freedom(self, contrasts: Floats) -> float:
        """For testing `contrasts @ coefficients`, by Satterthwaite's rule; 0 if nothing measures their error."""
        if self.units is None:
            return self.solution.freedom
        derivative, information = self._unit_terms
        variances, directions = np.linalg.eigh(contrasts @ self.solution.unit_covariance @ contrasts.T)
        independent = directions.T @ contrasts
        slopes = np.sum(independent @ derivative * independent, axis=1) / variances
        if not self.has_unit_error:
            return 0 if slopes.max() > _NEGLIGIBLE else self.solution.freedom
        gradients = np.vstack([np.ones(len(slopes)), slopes])
        each = 2 / np.sum(gradients * np.linalg.solve(information, gradients), axis=0)
        if each.min() <= 2 + _NEGLIGIBLE:
            return float(each.min())
        # Fai and Cornelius: the F distribution that has the same mean as these squared t values.
        mean = np.mean(each / (each - 2))
        return float(2 * mean / (mean - 1))

    def test(self, source: str, contrasts: Floats) -> SurfaceTest:
        """Whether `contrasts @ coefficients` differs from zero."""
        if not len(contrasts):
            return SurfaceTest(source=source, df=0, sum_of_squares=0)
        row = self.solution.test(source, contrasts)
        freedom = self.error_freedom(contrasts)
        if row.f is None or not freedom:
            return SurfaceTest.of(row.model_copy(update={"f": None, "p": None}))
        return SurfaceTest.of(row.model_copy(update={"p": float(fdtrc(row.df, freedom, row.f))}), freedom)

    @cached_property
    def deletion(self) -> Deletion:
        """With P = V⁻¹ − V⁻¹XCX'V⁻¹, a run departs from what the others predict by (Py)ᵢ / Pᵢᵢ."""
        solution = self.solution
        precision = np.ones(len(self.y))  # the diagonal of V⁻¹
        if self.units is not None:
            precision -= self.ratio / (1 + np.bincount(self.units)[self.units] * self.ratio)
        weighted = self.whitened(self.whitened(self.x))
        influence = weighted @ solution.unit_covariance
        leverage = np.sum(influence * weighted, axis=1) / precision
        remaining = np.where(leverage < 1 - _NEGLIGIBLE, precision * (1 - leverage), np.nan)
        departures = self.whitened(solution.residuals) / remaining
        variance = np.nan if self.is_exact else solution.variance
        return Deletion(
            leverage=np.minimum(leverage, 1),
            studentized=departures * np.sqrt(remaining / variance),
            prediction_errors=self.y - self.fitted + np.sum(influence * self.x, axis=1) * departures,
        )


def fit_runs(x: Floats, y: Floats, units: Indices | None = None) -> RunFit:
    """Fit `y` to the independent columns `x`. `units` numbers each run's unit from 0, if runs share them."""
    if units is None:
        return RunFit(x, y)
    strata = _Strata.of(x, y, units)
    within_rank = strata.within_rank(np.linalg.norm(x, axis=0))
    if len(strata.sizes) + within_rank == x.shape[1]:
        return RunFit(x, y, units, has_unit_error=False)
    if len(strata.sizes) + within_rank == len(y):  # the whole residual lies between units
        return RunFit(x, y)
    return RunFit(x, y, units, strata.best_ratio())
