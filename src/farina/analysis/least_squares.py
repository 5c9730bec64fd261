"""Ordinary least squares, accurate on ill-conditioned columns, and the tests that follow from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import fdtrc, stdtr

from farina.metrics import finite
from farina.records import Floats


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
        return self.squares / self.freedom if self.freedom else np.nan

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(self.variance * self.unit_covariance.diagonal())

    def extra_squares(self, contrasts: Floats) -> float:
        """How much the residual sum of squares would rise if `contrasts @ coefficients` had to be zero."""
        values = contrasts @ self.coefficients
        return float(values @ np.linalg.solve(contrasts @ self.unit_covariance @ contrasts.T, values))

    def summary(self) -> dict[str, float | None]:
        """PRESS leaves out one row, so a replicate may stay behind: it is not the study's held-out error."""
        with np.errstate(all="ignore"):
            press = np.square(self.residuals / (1 - self.leverage)).sum() if self.leverage.max() < 1 - 1e-9 else np.nan
            total = np.float64(self.total)
            values = {
                "r2": 1 - self.squares / total,
                "adjusted_r2": 1 - self.variance * (len(self.y) - 1) / total,
                "predicted_r2": 1 - press / total,
                "press": press,
                "residual_sd": np.sqrt(self.variance),
                "cv_percent": 100 * np.sqrt(self.variance) / abs(self.y.mean()),
            }
        return {name: finite(value) for name, value in values.items()}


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


def effect_codes(codes: Floats, levels: Floats) -> Floats:
    """Columns for a category whose effects sum to zero: the last level is -1 in each."""
    columns: Floats = (codes[:, None] == levels[:-1]) * 1.0 - (codes[:, None] == levels[-1])
    return columns


def anova_row(source: str, squares: float, freedom: int, error: tuple[float, int] | None = None) -> dict[str, Any]:
    """`error` is the variance, and its degrees of freedom, to test against."""
    row: dict[str, Any] = {"source": source, "df": freedom, "sum_of_squares": squares}
    if freedom and source != "total":
        row["mean_square"] = squares / freedom
    if error and freedom and error[0] > 0:
        ratio = max(squares, 0) / freedom / error[0]
        row |= {"f": ratio, "p": float(fdtrc(freedom, error[1], ratio))}
    return row


def two_sided_p(t: Floats, freedom: Floats | int) -> Floats:
    p: Floats = 2 * stdtr(freedom, -np.abs(t))
    return p
