"""Products and distances of many columns, for numbers and for the symbols that exports pass in."""

from dataclasses import dataclass

import numpy as np

from farina.records import Floats, Indices

MANY_WEIGHTS = 5000  # beyond this, a symbol for each product would make exports slow
MANY_LEVELS = 20  # beyond this, a category adds to a distance as a whole, and not level by level


def product(left: Floats, right: Floats) -> Floats:
    """``left @ right``. One of them may hold symbols."""
    if left.dtype == object and right.size > MANY_WEIGHTS:
        return _weighted_sums(left, right.T)
    if right.dtype == object and left.size > MANY_WEIGHTS:
        return _weighted_sums(right.T, left).T
    return left @ right


def _weighted_sums(symbols: Floats, weights: Floats) -> Floats:
    return np.array([[row[0].weighted_sum(row, line) for line in weights] for row in symbols], object)


@dataclass(frozen=True)
class _Category:
    """Columns that hold their least value, except that each center may have another in one of them."""

    columns: Indices
    usual: Floats
    raised: Floats
    level_of_center: Indices
    """Which of the columns that is; their number if none."""

    @staticmethod
    def of(centers: Floats, columns: Indices) -> "_Category":
        own = centers[:, columns]
        usual = own.min(axis=0)
        is_raised = own > usual
        levels = np.where(is_raised.any(axis=1), is_raised.argmax(axis=1), len(columns))
        return _Category(columns, usual, own.max(axis=0), levels)

    def squared_distances(self, x: Floats) -> Floats:
        own = x[:, self.columns]
        from_usual = np.square(own - self.usual)
        total = from_usual.sum(axis=1, keepdims=True)
        # At a level that the centers have, all parts of the total but one are exactly 0, so nothing is lost.
        by_level = (total - from_usual) + np.square(own - self.raised)
        return np.hstack([by_level, total])[:, self.level_of_center]


def _large_categories(centers: Floats) -> list[_Category]:
    """Runs of columns with two values each, in which no center has the greater value twice."""
    if centers.shape[1] <= MANY_LEVELS:
        return []
    is_raised = centers > centers.min(axis=0)
    has_two_values = (is_raised == (centers == centers.max(axis=0))).all(axis=0)
    runs: list[list[int]] = [[]]
    is_taken = np.zeros(len(centers), bool)
    for column in np.flatnonzero(has_two_values).tolist():
        if (is_taken & is_raised[:, column]).any():
            runs.append([])
            is_taken[:] = False
        runs[-1].append(column)
        is_taken |= is_raised[:, column]
    return [_Category.of(centers, np.array(run)) for run in runs if len(run) > MANY_LEVELS]


def squared_distances(x: Floats, centers: Floats) -> Floats:
    """Rows by centers. From differences, not the usual expansion of the square, which cancels next to a center."""
    squares = np.zeros((len(x), len(centers)), x.dtype)
    is_single = np.ones(x.shape[1], bool)
    for category in _large_categories(centers):
        squares += category.squared_distances(x)
        is_single[category.columns] = False
    for column in np.flatnonzero(is_single):
        gap = x[:, column, None] - centers[:, column]
        gap *= gap
        squares += gap
    return squares
