"""What the other rows lead one to expect of an output, by a polynomial. It serves only to find odd cells."""

from dataclasses import dataclass

import numpy as np

from farina.records import Floats, Mask
from farina.tables.scaling import fit_scale

MOST_WORK = 5e7  # rows times squared terms
MOST_TERMS = 120
LEAST_FREEDOM = 5


def _directions(columns: Floats) -> Floats:
    """An orthonormal basis of the columns, the strongest direction first."""
    left, spreads, _ = np.linalg.svd(columns, full_matrices=False)
    return left[:, spreads > 1e-6 * spreads[0]]


def polynomial_basis(x: Floats) -> Floats:
    """The fullest polynomial in the features `x`, up to a quadratic, that leaves rows enough to judge by."""
    rows = len(x)
    room = int(min(rows - max(LEAST_FREEDOM + 1, rows // 4), MOST_TERMS, max(np.sqrt(MOST_WORK / rows), 10)))
    z = fit_scale(x, "standard").apply(x)
    constant = np.ones((rows, 1))
    width = z.shape[1]
    if width * (width + 3) / 2 <= 2 * room:
        first, second = np.triu_indices(width)
        basis = _directions(np.hstack([constant, z, z[:, first] * z[:, second]]))
        if basis.shape[1] <= room:
            return basis
    if width <= room:
        basis = _directions(np.hstack([constant, z, z**2]))
        if basis.shape[1] <= room:
            return basis
    if width >= room:
        axes = np.linalg.svd(z[:: rows // 500 + 1], full_matrices=False).Vh
        z = z @ axes[: max(room // 2, 0)].T
    return _directions(np.hstack([constant, z]))


@dataclass(frozen=True)
class Expectation:
    """For each row, from a fit without it."""

    expected: Floats
    spread: Floats
    """The standard deviation of a measurement about `expected`; infinite where the others say nothing of the row."""
    t: Floats
    """How many of those the measurement lies away."""
    freedom: int


def expectation(basis: Floats, y: Floats, trusted: Mask) -> Expectation:
    """A least-squares fit to the `trusted` rows. Each of those is judged by its deleted residual."""
    gram = basis[trusted].T @ basis[trusted]
    inverse = np.linalg.inv(gram + 1e-9 * np.eye(len(gram)))
    residuals = y - basis @ (inverse @ (basis[trusted].T @ y[trusted]))
    leverage = np.einsum("ij,ij->i", basis @ inverse, basis)
    squares = np.square(residuals[trusted]).sum()
    freedom = int(trusted.sum()) - basis.shape[1] - 1

    remaining = np.where(trusted, np.maximum(1 - leverage, 1e-12), 1)
    misses = residuals / remaining
    squares_without = np.where(trusted, squares - residuals * misses, squares)
    least = 1e-12 * np.var(y[trusted]) + 1e-300  # a perfect fit leaves only rounding
    variance = np.maximum(squares_without / max(freedom, 1), least) * np.where(trusted, 1 / remaining, 1 + leverage)
    is_unknown = np.where(trusted, leverage > 0.999, leverage > 1000) | (freedom < 2)
    spread = np.where(is_unknown, np.inf, np.sqrt(variance))
    return Expectation(y - misses, spread, np.abs(misses) / spread, freedom)
