"""Linear and quadratic regression, and linear discriminant analysis."""

import numpy as np

from farina.models.steps import Chain, Dense, Products, Softmax
from farina.records import Floats, Indices


def fit_linear(x: Floats, y: Floats, ridge: bool, least_spread: float = 0.0) -> Chain:
    """Least squares, of least norm where it is not unique; or the ridge with the least leave-one-out error.

    Directions in which `x` has a standard deviation below `least_spread` get no coefficient.
    """
    x_mean, y_mean = x.mean(axis=0), y.mean(axis=0)
    left, values, right = np.linalg.svd(x - x_mean, full_matrices=False)
    keep = values > max(1e-9 * values.max(initial=0), least_spread * len(x) ** 0.5)
    left, values, right = left[:, keep], values[keep], right[keep]
    projected, penalty = left.T @ (y - y_mean), 0.0
    if ridge:
        penalties = len(x) * np.logspace(-8, 2, 31)
        shares = values**2 / (values**2 + penalties[:, None])
        residuals = (y - y_mean).T[:, None] - (shares * projected.T[:, None]) @ left.T
        freedom = np.maximum(1 - 1 / len(x) - shares @ np.square(left.T), 1e-12)
        penalty = penalties[np.square(residuals / freedom).sum(axis=(0, 2)).argmin()]
    weights = (projected.T * values / (values**2 + penalty)) @ right
    return [Dense(weights=weights, bias=y_mean - weights @ x_mean)]


def quadratic_terms(sources: Indices, levels: Indices) -> Products:
    """Squares and interactions, except those that vanish or repeat a column.

    `sources` is the table column behind each feature, and `levels` its number of distinct values.
    """
    first, second = np.triu_indices(len(sources))
    keep = np.where(first == second, levels[first] > 2, sources[first] != sources[second])
    return Products(first=first[keep], second=second[keep])


def fit_discriminant(x: Floats, y: Floats) -> Chain:
    """Normal classes with one covariance matrix, shrunk a little so that it can be inverted."""
    counts = y.sum(axis=0)
    means = y.T @ x / counts[:, None]
    within = x - y @ means
    freedom = max(len(x) - len(counts), 1)
    shrinkage = min(1.0, max(1e-6, 0.01 * (x.shape[1] / freedom) ** 2))
    covariance = within.T @ within / freedom + shrinkage * np.eye(x.shape[1])
    weights = np.linalg.solve(covariance, means.T).T
    bias = np.log(counts / len(x)) - (weights * means).sum(axis=1) / 2
    return [Dense(weights=weights, bias=bias), Softmax(first=0, end=len(counts))]
