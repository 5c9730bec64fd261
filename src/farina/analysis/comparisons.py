"""One-way and randomized-block analysis of variance, with Fisher's LSD or Tukey's test and grouping letters."""

from itertools import combinations
from string import ascii_letters
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from farina.analysis.least_squares import AnovaRow, independent, least_squares
from farina.errors import FarinaError
from farina.experiment.terms import effect_codes
from farina.records import Floats, Mask, Record
from farina.study import Comparison
from farina.tables.samples import Column, Table

MAX_LEVELS = 200


class GroupMean(Record):
    level: str
    n: int
    mean: float
    se: float
    letters: str


class GroupComparison(Record):
    """Of one column."""

    column: Column
    by: Column
    anova: list[AnovaRow]
    means: list[GroupMean]
    cv_percent: float | None
    test: Literal["lsd", "tukey"]
    least_difference: float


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


def _critical_ratio(settings: Comparison, groups: int, freedom: int) -> float:
    """The least difference of two means, over its standard error, that is significant."""
    if settings.test == "lsd":
        return float(stdtrit(freedom, 1 - settings.alpha / 2))
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(1 - settings.alpha, groups, freedom) / np.sqrt(2))


def _design(table: Table, factors: list[str], name: str) -> Floats:
    """The constant, then the effect codes of each factor."""
    levels = [np.unique(table[factor]) for factor in factors]
    if all(2 <= len(found) <= MAX_LEVELS for found in levels):
        codes = [effect_codes(table[factor], found) for factor, found in zip(factors, levels, strict=True)]
        x = np.hstack([np.ones((len(table.rows), 1)), *codes])
        if len(x) > x.shape[1] and independent(x):
            return x
    raise FarinaError(
        f"comparisons: '{name}' needs 2 to {MAX_LEVELS} levels of '{factors[0]}', with replicates, and blocks that"
        " cross them."
    )


def compare_groups(table: Table, settings: Comparison, name: str) -> GroupComparison:
    """The analysis of variance of one column, and its group means.

    Parameters
    ----------
    table
        Holds the column, the groups and any blocks.
    settings
        Which groups, blocks and test. Means are adjusted for blocks where those are unbalanced.
    name
        The column to compare.
    """
    factors = [settings.by, settings.block] if settings.block else [settings.by]
    table = table.take(~np.isnan(table.numbers(name) + sum(table[factor] for factor in factors)))
    x = _design(table, factors, name)
    y = table[name]
    fit = least_squares(x, y - y.mean())  # centered, so that a large constant part costs no digits
    levels = np.unique(table[settings.by])
    count = len(levels)
    picks = np.eye(x.shape[1])
    anova = [fit.test(settings.by, picks[1:count])]
    if settings.block:
        anova.append(fit.test(settings.block, picks[count:]))

    to_means = np.hstack([np.ones((count, 1)), effect_codes(levels, levels)]) @ picks[:count]
    means = to_means @ fit.coefficients + y.mean()
    covariance = fit.variance * to_means @ fit.unit_covariance @ to_means.T
    variances = covariance.diagonal()
    of_differences = np.sqrt(np.maximum(variances[:, None] + variances - 2 * covariance, 0))
    least = _critical_ratio(settings, count, fit.freedom) * of_differences
    letters = grouping_letters(means, np.abs(means[:, None] - means) > least + 1e-12 * np.abs(means).max())
    return GroupComparison(
        column=table.column(name),
        by=table.column(settings.by),
        anova=[*anova, fit.error.row("residual"), fit.total_row()],
        means=[
            GroupMean(level=level, n=int(rows.sum()), mean=means[k], se=np.sqrt(variances[k]), letters=letters[k])
            for k, (level, rows) in enumerate(table.levels(settings.by))
        ],
        cv_percent=100 * np.sqrt(fit.variance) / abs(y.mean()) if y.mean() else None,
        test=settings.test,
        least_difference=least[np.triu_indices(count, 1)].mean(),
    )
