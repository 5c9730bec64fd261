"""One-way and randomized-block analysis of variance, with Fisher's LSD or Tukey's test and grouping letters."""

from itertools import combinations
from string import ascii_letters

import numpy as np
from scipy.special import stdtrit

from farina.analysis.least_squares import anova_row, effect_codes, independent, least_squares
from farina.errors import FarinaError
from farina.records import Floats, Mask
from farina.study import Comparison
from farina.tables.samples import Table
from farina.tables.writing import Rows

MAX_LEVELS = 200


def grouping_letters(means: Floats, differ: Mask) -> list[str]:
    """Groups share a letter exactly when they do not differ; 'a' holds the highest mean. Piepho's insert and absorb."""
    order = np.argsort(-means, kind="stable").tolist()
    sets = {frozenset(order)}
    for a, b in combinations(order, 2):
        if differ[a, b] and (torn := {members for members in sets if a in members and b in members}):
            sets -= torn
            parts = {members - {one} for members in torn for one in (a, b)}
            sets |= {part for part in parts if not any(part < other for other in sets | parts)}
    ranked = sorted(sets, key=lambda members: sorted(map(order.index, members)))
    names = [ascii_letters[k % 52] + str(k // 52 or "") for k in range(len(ranked))]
    return [
        "".join(name for name, members in zip(names, ranked, strict=True) if group in members)
        for group in range(len(means))
    ]


def _critical_ratio(settings: Comparison, groups: int, freedom: int) -> float:
    """The least difference of two means, over its standard error, that is significant."""
    if settings.test == "lsd":
        return float(stdtrit(freedom, 1 - settings.alpha / 2))
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(1 - settings.alpha, groups, freedom) / np.sqrt(2))


def compare_groups(table: Table, settings: Comparison, name: str) -> tuple[Rows, Rows]:
    """The analysis of variance of one column, and its group means (adjusted for blocks where those are unbalanced)."""
    factors = [settings.by, *filter(None, [settings.block])]
    table = table.take(~np.isnan(table.numbers(name) + sum(table[factor] for factor in factors)))
    y, levels = table[name], [np.unique(table[factor]) for factor in factors]
    sound = all(2 <= len(found) <= MAX_LEVELS for found in levels)
    codes = [effect_codes(table[factor], found) for factor, found in zip(factors, levels, strict=True) if sound]
    x = np.hstack([np.ones((len(y), 1)), *codes])
    if not sound or len(y) <= x.shape[1] or not independent(x):
        raise FarinaError(
            f"comparisons: '{name}' needs 2 to {MAX_LEVELS} levels of '{settings.by}', with replicates, and blocks that"
            " cross them."
        )
    fit = least_squares(x, y - y.mean())  # centered, so that a large constant part costs no digits
    count, identity, label = (
        len(levels[0]),
        np.eye(x.shape[1]),
        {"column": table.column(name).name, "by": table.column(settings.by).name},
    )
    tested = zip(factors, (identity[1:count], identity[count:]), strict=False)
    anova = [
        anova_row(factor, fit.extra_squares(rows), len(rows), (fit.variance, fit.freedom)) for factor, rows in tested
    ]
    anova += [anova_row("residual", fit.squares, fit.freedom), anova_row("total", fit.total, len(y) - 1)]

    to_means = np.hstack([np.ones((count, 1)), effect_codes(levels[0], levels[0])]) @ identity[:count]
    means, covariance = (
        to_means @ fit.coefficients + y.mean(),
        fit.variance * to_means @ fit.unit_covariance @ to_means.T,
    )
    spreads = np.sqrt(np.maximum(covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance, 0))
    least = _critical_ratio(settings, count, fit.freedom) * spreads
    letters = grouping_letters(means, np.abs(means[:, None] - means) > least + 1e-12 * np.abs(means).max())
    shared = {
        "cv_percent": float(100 * np.sqrt(fit.variance) / abs(y.mean())) if y.mean() else None,
        "test": settings.test,
        "least_difference": float(least[np.triu_indices(count, 1)].mean()),
    }
    groups = [
        {
            **label,
            "level": level,
            "n": int(rows.sum()),
            "mean": float(means[k]),
            "se": float(np.sqrt(covariance[k, k])),
            "letters": letters[k],
            **shared,
        }
        for k, (level, rows) in enumerate(table.levels(settings.by))
    ]
    return [{**label, **row} for row in anova], groups
