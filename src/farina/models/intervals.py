"""Prediction intervals from out-of-fold residuals (cross-conformal prediction)."""

import numpy as np

from farina.records import Floats, Indices, Record


class Margin(Record):
    """An interval's half-width is base + slope * |prediction|."""

    base: float
    slope: float = 0.0
    replicate_share: float = 0.0
    """The share of the error variance that averaging replicates removes; 0 if the table had none."""

    def at(self, predicted: Floats, replicates: int = 1) -> Floats:
        shrink = (1 - self.replicate_share * (1 - 1 / replicates)) ** 0.5
        width: Floats = (abs(predicted) * self.slope + self.base) * shrink
        return width


def pure_error(values: Floats, settings: Indices) -> tuple[float, int]:
    """The sum of squares among replicates of one setting, and its degrees of freedom."""
    _, which, counts = np.unique(settings, return_inverse=True, return_counts=True)
    means = np.bincount(which, values) / counts
    return float(np.square(values - means[which]).sum()), len(values) - len(counts)


def fit_margin(measured: Floats, predicted: Floats, settings: Indices, level: float) -> Margin:
    """With too few rows for the level's order statistic, Student's t on the residuals stands in."""
    errors, size, count = np.abs(predicted - measured), np.abs(predicted), len(measured)
    typical = max(float(size.mean()), 1e-300)

    def misfit(growth: float) -> float:
        """Laplace deviance of errors that grow with the prediction; growth must earn its place."""
        scale = 1 - growth + growth * size / typical
        return float(count * np.log(np.mean(errors / scale) + 1e-300) + np.log(scale).sum() + 3 * (growth > 0))

    growth = min((0.0, 0.5, 0.9), key=misfit)
    scores = np.sort(errors / (1 - growth + growth * size / typical))
    rank = int(np.ceil(level * (count + 1) - 1e-9))
    if rank <= count:
        quantile = scores[rank - 1]
    else:
        from scipy.special import stdtrit

        quantile = max(scores[-1], stdtrit(count, (1 + level) / 2) * np.sqrt(np.mean(scores**2)))
    squares, freedom = pure_error(measured, settings)
    share = min(1.0, squares / freedom / max(float(np.mean(errors**2)), 1e-300)) if freedom else 0.0
    return Margin(base=quantile * (1 - growth), slope=quantile * growth / typical, replicate_share=share)
