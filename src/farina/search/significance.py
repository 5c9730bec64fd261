"""Whether a lead on held-out rows is more than luck."""

import numpy as np

from farina.records import Floats, Indices, Record


class Chance(Record):
    """What always naming the commonest class would achieve."""

    accuracy: float
    p: float
    """Of the selected model's accuracy or a better one, by luck alone."""


def difference_p_value(differences: Floats, folds: Indices, groups: Indices, test_over_train: float) -> float | None:
    """Two-sided, for the mean of paired losses.

    Every row counts alike, as in the pooled errors, and the variance comes from the sums over folds. Folds share
    training rows, so it is inflated as Nadeau and Bengio derive. A single test set gets the sums over its groups.
    """
    from scipy.special import stdtr

    is_single = len(np.unique(folds)) == 1
    units = np.unique(groups if is_single else folds, return_inverse=True)[1]
    sizes = np.bincount(units)
    if len(sizes) < 2 or not np.any(differences):
        return None
    mean = differences.mean()
    deviations = np.bincount(units, differences - mean) / sizes.mean()
    inflation = 0 if is_single else test_over_train
    variance = deviations.var(ddof=1) * (1 / len(sizes) + inflation)
    if variance == 0:
        return 0.0
    return float(2 * stdtr(len(sizes) - 1, -abs(mean) / np.sqrt(variance)))


def against_chance(confusion: Floats, units: int, classes: Floats) -> Chance:
    """A binomial test, with a trial for each unit, since the rows of one are right or wrong together."""
    from scipy.special import bdtrc

    counts = np.unique(classes[~np.isnan(classes)], return_counts=True)[1]
    commonest = counts.max() / counts.sum()
    right = round(units * confusion.trace() / confusion.sum())
    return Chance(accuracy=commonest, p=bdtrc(right - 1, units, commonest) if right else 1.0)
