"""Weights for a blend of learners, from their out-of-fold errors."""

import numpy as np

from farina.records import Floats

LEAST_WEIGHT = 0.03


def _stack(gram: Floats) -> Floats:
    """The weights, positive and summing to one, that minimize w'Gw; the most negative is dropped until none is."""
    active = np.arange(len(gram))
    while True:
        solution = np.linalg.solve(gram[np.ix_(active, active)], np.ones(len(active)))
        if solution.min() >= 0:
            weights = np.zeros(len(gram))
            weights[active] = solution / solution.sum()
            return weights
        active = np.delete(active, solution.argmin())


def blend_weights(errors: Floats, settings: int, formulas: int) -> Floats:
    """`errors` has a column per learner, of which the first `formulas` are plain formulas, simplest first.

    Stacking finds learners that cancel each other's errors, but needs many rows; weights that fall with a
    learner's own error are steady on few. The blend takes half of each, and both sharpen with the number of
    distinct settings. A plain formula that comes within about a percent of the blend replaces it.
    """
    errors = np.clip(np.nan_to_num(errors, nan=1e100), -1e100, 1e100)
    own = np.square(errors).mean(axis=0)
    negligible = 1e-14 * own[0]
    least = own.min() + negligible + 1e-300
    ratio = np.clip(own / least, 1, 1e12)

    weights = ratio ** -np.sqrt(settings)
    weights /= 2 * weights.sum()
    contenders = np.flatnonzero(ratio < 100)
    gram = errors[:, contenders].T @ errors[:, contenders] / len(errors) / least
    weights[contenders] += _stack(gram + np.diag(ratio[contenders]) * 10 / settings) / 2
    weights[weights < LEAST_WEIGHT] = 0
    weights /= weights.sum()

    blended = max(np.square(errors @ weights).mean(), negligible)
    tied = np.flatnonzero(own[:formulas] <= blended * (1.005 + 0.5 / settings))
    return np.eye(1, len(own), tied[0]).ravel() if len(tied) else weights
