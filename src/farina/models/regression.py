"""Linear, robust and quadratic regression, and linear discriminant analysis."""

import numpy as np

from farina.models.steps import Chain, Dense, Products, Softmax
from farina.records import Floats, Indices

_RANK_TOLERANCE = 1e-9  # a singular value below this share of the largest is rounding
_PENALTIES_PER_ROW = np.logspace(-8, 2, 31)
_LEAST_FREEDOM = 1e-12
_LEAST_SHRINKAGE = 1e-6
_TAIL_FREEDOM = 3
_REWEIGHTINGS = 8
_FIRST_VARIANCE = 0.1
_LEAST_VARIANCE = 1e-9


def fit_linear(x: Floats, y: Floats, ridge: bool, least_spread: float = 0.0) -> Chain:
    """A linear model with an intercept.

    Parameters
    ----------
    x, y
        The training rows' features, and a column for each output.
    ridge
        False for least squares, of least norm where it is not unique. True for the ridge with the least
        leave-one-out error.
    least_spread
        Directions in which `x` has a smaller standard deviation get no coefficient.
    """
    x_mean = x.mean(axis=0)
    y_mean = y.mean(axis=0)
    y_centered = y - y_mean
    left, singular, right = _decompose(x - x_mean, least_spread)
    projected = left.T @ y_centered
    penalty = _best_penalty(left, singular, projected, y_centered) if ridge else 0.0
    weights = (projected.T * singular / (singular**2 + penalty)) @ right
    return [Dense(weights=weights, bias=y_mean - weights @ x_mean)]


def _decompose(centered: Floats, least_spread: float) -> tuple[Floats, Floats, Floats]:
    """The singular value decomposition, without the directions in which the rows hardly vary."""
    left, singular, right = np.linalg.svd(centered, full_matrices=False)
    threshold = max(_RANK_TOLERANCE * singular.max(initial=0), least_spread * len(centered) ** 0.5)
    keep = singular > threshold
    return left[:, keep], singular[keep], right[keep]


def _best_penalty(left: Floats, singular: Floats, projected: Floats, y_centered: Floats) -> float:
    """A row's leave-one-out error is its residual over 1 - its leverage, so no penalty needs a refit."""
    rows = len(left)
    penalties = rows * _PENALTIES_PER_ROW
    shares = singular**2 / (singular**2 + penalties[:, None])  # by penalty and direction
    fitted = (shares * projected.T[:, None]) @ left.T  # by output, penalty and row
    residuals = y_centered.T[:, None] - fitted
    freedom = np.maximum(1 - 1 / rows - shares @ np.square(left.T), _LEAST_FREEDOM)
    errors = np.square(residuals / freedom).sum(axis=(0, 2))
    return float(penalties[errors.argmin()])


def fit_robust_linear(x: Floats, y: Floats) -> Chain:
    """A linear model with Student's t errors, on which a wild row has little pull. All columns are standardized."""
    terms = np.column_stack([np.ones(len(x)), x])
    prior = np.diag(np.append(0.0, np.ones(x.shape[1])))
    freedom = max(len(x) - len(prior), len(x) / 2)
    trust = np.ones(len(x))
    variance = _FIRST_VARIANCE
    for _ in range(_REWEIGHTINGS):
        weighted = terms.T * trust
        coefficients = np.linalg.solve(weighted @ terms + variance * prior, weighted @ y[:, 0])
        squares = np.square(y[:, 0] - terms @ coefficients)
        variance = max(trust @ squares / freedom, _LEAST_VARIANCE)
        trust = (_TAIL_FREEDOM + 1) / (_TAIL_FREEDOM + squares / variance)
    return [Dense(weights=coefficients[None, 1:], bias=coefficients[:1])]


def quadratic_terms(sources: Indices, levels: Indices) -> Products:
    """Squares and interactions, except those that vanish or repeat a column.

    `sources` is the table column behind each feature, and `levels` its number of distinct values.
    """
    first, second = np.triu_indices(len(sources))
    is_square = first == second
    can_curve = levels[first] > 2
    joins_two_columns = sources[first] != sources[second]
    keep = np.where(is_square, can_curve, joins_two_columns)
    return Products(first=first[keep], second=second[keep])


def fit_discriminant(x: Floats, y: Floats) -> Chain:
    """Normal classes with one covariance matrix, shrunk a little so that it can be inverted.

    `x` holds the training rows' features, and `y` their classes, one-hot.
    """
    counts = y.sum(axis=0)
    means = y.T @ x / counts[:, None]
    within = x - y @ means
    freedom = max(len(x) - len(counts), 1)
    shrinkage = min(1.0, max(_LEAST_SHRINKAGE, 0.01 * (x.shape[1] / freedom) ** 2))
    covariance = within.T @ within / freedom + shrinkage * np.eye(x.shape[1])
    weights = np.linalg.solve(covariance, means.T).T
    bias = np.log(counts / len(x)) - (weights * means).sum(axis=1) / 2
    return [Dense(weights=weights, bias=bias), Softmax(first=0, end=len(counts))]
