"""Which means differ, by Fisher's LSD or Tukey's test, and the letters that say so."""

from functools import lru_cache
from itertools import combinations
from math import ceil, floor
from string import ascii_letters

import numpy as np
from scipy.special import stdtrit

from farina.analysis.strata import Estimates
from farina.records import Floats, Mask
from farina.study import Comparison


def _letter(index: int) -> str:
    turn, place = divmod(index, len(ascii_letters))
    return f"{ascii_letters[place]}{turn or ''}"


def grouping_letters(means: Floats, differ: Mask) -> list[str]:
    """Groups share a letter exactly when they do not differ; 'a' holds the highest mean. Piepho's insert and absorb."""
    order = np.argsort(-means, kind="stable").tolist()
    sets = {frozenset(order)}
    for a, b in combinations(order, 2):
        if not differ[a, b]:
            continue
        torn = {members for members in sets if a in members and b in members}
        sets -= torn
        parts = {members - {one} for members in torn for one in (a, b)}
        sets |= {part for part in parts if not any(part < other for other in sets | parts)}
    ranked = sorted(sets, key=lambda members: sorted(map(order.index, members)))
    return ["".join(_letter(k) for k, members in enumerate(ranked) if group in members) for group in range(len(means))]


@lru_cache(maxsize=1024)
def _tukey_ratio(alpha: float, groups: int, freedom: float) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(1 - alpha, groups, freedom) / np.sqrt(2))


def _critical_ratio(settings: Comparison, groups: int, freedom: float) -> float:
    """The least difference of two means, over its standard error, that is significant."""
    if settings.test == "lsd" or groups == 2:
        return float(stdtrit(freedom, 1 - settings.alpha / 2))
    return _tukey_ratio(settings.alpha, groups, freedom)


def letters_of(means: Estimates, settings: Comparison) -> list[str]:
    """Tukey's ratios are slow to compute, so a pair gets its own only if those of whole degrees of freedom disagree."""
    count = len(means.values)
    if count < 2:
        return ["a"] * count
    errors, freedoms = means.differences()
    gaps = np.abs(means.values[:, None] - means.values) - 1e-12 * np.abs(means.values).max()
    of_pairs = freedoms[np.triu_indices(count, 1)]
    differ = gaps > errors * _critical_ratio(settings, count, floor(of_pairs.min()))
    may_differ = gaps > errors * _critical_ratio(settings, count, ceil(of_pairs.max()))
    for a, b in np.argwhere(may_differ & ~differ):
        differ[a, b] = gaps[a, b] > errors[a, b] * _critical_ratio(settings, count, freedoms[a, b])
    return grouping_letters(means.values, differ)


def least_difference(means: Estimates, settings: Comparison) -> float:
    """That is significant; averaged over the pairs, where their standard errors differ."""
    errors, freedoms = means.differences()
    pairs = np.triu_indices(len(errors), 1)
    return float(errors[pairs].mean() * _critical_ratio(settings, len(errors), round(freedoms[pairs].mean(), 6)))
