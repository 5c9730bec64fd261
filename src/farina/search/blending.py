"""Weights for a blend of learners, from their out-of-fold errors."""

import numpy as np

from farina.records import Floats, Mask

LEAST_WEIGHT = 0.03
WILD_ERROR = 1.3  # times the best learner's third quartile, which is 1.5 standard deviations of normal errors
NETWORK_ODDS = 3.0  # a committee gains more than a formula from all the rows and the final restarts
SETTINGS_TO_REPLACE = 30
CLEARLY_WORSE = 3.0  # times the best learner's squared error
EXACT = 1e-4  # of the mean's squared error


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


def _finite(errors: Floats) -> Floats:
    bounded: Floats = np.clip(np.nan_to_num(errors, nan=1e100), -1e100, 1e100)
    return bounded


def _tempered(errors: Floats) -> Floats:
    """Errors whose squares are Huber's loss, so that one wild row does not choose the learners."""
    sizes = np.abs(errors)
    bend = WILD_ERROR * np.quantile(sizes, 0.75, axis=0).min()
    if bend <= 1e-6 * sizes[:, 0].max():  # most rows are met exactly, so there is no noise to be wild against
        return errors
    within = np.minimum(sizes, bend)
    tempered: Floats = np.sign(errors) * np.sqrt(within * (2 * sizes - within))
    return tempered


def blend_weights(errors: Floats, settings: int, formulas: int, is_network: Mask, *, wary: bool) -> Floats:
    """`errors` has a column per learner, of which the first `formulas` are plain formulas, simplest first.

    Stacking finds learners that cancel each other's errors, but needs many rows; weights that fall with a
    learner's own error are steady on few. The blend takes half of each. Both sharpen with the number of
    distinct settings. A plain formula that comes within about a percent of the blend replaces it.

    A `wary` blend guards against luck: it tempers wild errors, leans towards the networks, and on few settings is
    replaced only by the mean or an exact formula.
    """
    errors = _finite(errors)
    if wary:
        errors = _tempered(errors)
    odds = np.where(is_network & wary, NETWORK_ODDS, 1.0)
    own = np.square(errors).mean(axis=0)
    negligible = 1e-14 * own[0]
    least = own.min() + negligible + 1e-300
    ratio = np.clip(own / least, 1, 1e12)

    weights = odds * ratio ** -np.sqrt(settings)
    weights /= 2 * weights.sum()
    contenders = np.flatnonzero(ratio < 100)
    gram = errors[:, contenders].T @ errors[:, contenders] / len(errors) / least
    weights[contenders] += _stack(gram + np.diag((ratio / odds)[contenders]) * 15 / settings) / 2
    weights[weights < LEAST_WEIGHT] = 0
    weights /= weights.sum()

    blended = max(np.square(errors @ weights).mean(), negligible)
    may_replace = (not wary or settings >= SETTINGS_TO_REPLACE) | (own <= EXACT * own[0])
    may_replace[0] = True
    tied = np.flatnonzero((may_replace & (own <= blended * (1.005 + 0.5 / settings)))[:formulas])
    return np.eye(1, len(own), tied[0]).ravel() if len(tied) else weights


def with_head_starts(weights: Floats, errors: Floats, head_starts: Floats) -> Floats:
    """The `weights` share what the head starts leave. A head start fades where its learner is clearly worse."""
    own = np.square(_finite(errors)).mean(axis=0) + 1e-300
    shares = head_starts * np.minimum(CLEARLY_WORSE * own.min() / own, 1)
    shares[shares < LEAST_WEIGHT] = 0
    combined: Floats = shares + (1 - shares.sum()) * weights
    return combined
