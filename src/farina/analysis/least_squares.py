"""Ordinary least squares, accurate on ill-conditioned columns, and the tests that follow from it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtr

from farina.metrics import finite
from farina.records import Floats, Record


class FitSummary(Record):
    r2: float | None
    adjusted_r2: float | None
    predicted_r2: float | None
    press: float | None
    """It leaves out one row, so a replicate may stay behind: it is not the study's held-out error."""
    residual_sd: float | None
    cv_percent: float | None


class AnovaRow(Record):
    source: str
    df: int
    sum_of_squares: float
    mean_square: float | None = None
    f: float | None = None
    p: float | None = None


@dataclass(frozen=True)
class ErrorTerm:
    """The variance against which an effect is tested."""

    squares: float
    freedom: int

    @property
    def variance(self) -> float:
        return self.squares / self.freedom if self.freedom else np.nan

    def row(self, source: str) -> AnovaRow:
        return AnovaRow(source=source, df=self.freedom, sum_of_squares=self.squares, mean_square=finite(self.variance))

    def test(self, source: str, squares: float, freedom: int) -> AnovaRow:
        effect = ErrorTerm(squares, freedom).row(source)
        if freedom == 0 or not self.variance > 0:
            return effect
        ratio = max(squares, 0) / freedom / self.variance
        return effect.model_copy(update={"f": ratio, "p": float(fdtrc(freedom, self.freedom, ratio))})


@dataclass(frozen=True)
class LeastSquares:
    y: Floats
    coefficients: Floats
    residuals: Floats
    leverage: Floats
    unit_covariance: Floats
    """The inverse of X'X."""

    @property
    def squares(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def total(self) -> float:
        return float(np.square(self.y - self.y.mean()).sum())

    @property
    def freedom(self) -> int:
        return len(self.y) - len(self.coefficients)

    @property
    def variance(self) -> float:
        return self.error.variance

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(self.variance * self.unit_covariance.diagonal())

    def extra_squares(self, contrasts: Floats) -> float:
        """How much the residual sum of squares would rise if `contrasts @ coefficients` had to be zero."""
        values = contrasts @ self.coefficients
        return float(values @ np.linalg.solve(contrasts @ self.unit_covariance @ contrasts.T, values))

    @property
    def error(self) -> ErrorTerm:
        return ErrorTerm(self.squares, self.freedom)

    def test(self, source: str, contrasts: Floats) -> AnovaRow:
        """Whether `contrasts @ coefficients` differs from zero."""
        return self.error.test(source, self.extra_squares(contrasts), len(contrasts))

    def total_row(self) -> AnovaRow:
        return AnovaRow(source="total", df=len(self.y) - 1, sum_of_squares=self.total)

    def summary(self) -> FitSummary:
        total = np.float64(self.total)
        fits_a_row_by_force = self.leverage.max() >= 1 - 1e-9
        with np.errstate(all="ignore"):
            press = np.nan if fits_a_row_by_force else np.square(self.residuals / (1 - self.leverage)).sum()
            return FitSummary(
                r2=finite(1 - self.squares / total),
                adjusted_r2=finite(1 - self.variance * (len(self.y) - 1) / total),
                predicted_r2=finite(1 - press / total),
                press=finite(press),
                residual_sd=finite(np.sqrt(self.variance)),
                cv_percent=finite(100 * np.sqrt(self.variance) / abs(self.y.mean())),
            )


def least_squares(x: Floats, y: Floats) -> LeastSquares:
    """`x` has independent columns, the constant among them. QR on unit-length columns, refined once."""
    lengths = np.linalg.norm(x, axis=0)
    q, r = np.linalg.qr(x / lengths)
    inverse = np.linalg.inv(r) / lengths[:, None]
    coefficients = inverse @ (q.T @ y)
    coefficients += inverse @ (q.T @ (y - x @ coefficients))
    return LeastSquares(y, coefficients, y - x @ coefficients, np.square(q).sum(axis=1), inverse @ inverse.T)


def independent(x: Floats) -> bool:
    lengths = np.linalg.norm(x, axis=0)
    return bool(x.shape[1] <= len(x) and lengths.all() and np.linalg.svd(x / lengths, compute_uv=False).min() > 1e-8)


def two_sided_p(t: Floats, freedom: Floats | int) -> Floats:
    p: Floats = 2 * stdtr(freedom, -np.abs(t))
    return p
