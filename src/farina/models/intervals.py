"""Prediction intervals from out-of-fold residuals (cross-conformal prediction)."""

import numpy as np

from farina.records import Floats, Indices, Record

_GROWTHS = (0.0, 0.5, 0.9)  # the share of a typical error that is proportional to the prediction
_PRICE_OF_GROWTH = 3  # in log likelihood: growth must earn its place
MANY_GROUPS = 30  # beyond which the errors' own quantile is trusted
_TINY = 1e-300
_ROUNDING = 1e-9


class Margin(Record):
    """An interval's half-width is base + slope * |prediction|."""

    base: float
    slope: float = 0.0
    replicate_share: float = 0.0
    """The share of the error variance that averaging replicates removes; 0 if the table had none."""

    def at(self, predicted: Floats, replicates: int = 1) -> Floats:
        """The half-width at each of `predicted`, for the mean of so many `replicates`."""
        shrink = (1 - self.replicate_share * (1 - 1 / replicates)) ** 0.5
        width: Floats = (abs(predicted) * self.slope + self.base) * shrink
        return width


def pure_error(values: Floats, settings: Indices) -> tuple[float, int]:
    """The sum of squares among replicates of one setting, and its degrees of freedom."""
    _, which, counts = np.unique(settings, return_inverse=True, return_counts=True)
    means = np.bincount(which, values) / counts
    return float(np.square(values - means[which]).sum()), len(values) - len(counts)


def fit_margin(
    measured: Floats, predicted: Floats, settings: Indices, level: float, groups: Indices | None = None
) -> Margin:
    """The margin of one output.

    Parameters
    ----------
    measured, predicted
        The output in each row, and its prediction by a model that was not trained on that row.
    settings
        A number for each row, which replicates share.
    level
        The share of new measurements that the interval is to cover, such as 0.9.
    groups
        A number for each row, which the rows of one batch or curve share.
    """
    errors = np.abs(predicted - measured)
    sizes = np.abs(predicted)
    typical_size = max(float(sizes.mean()), _TINY)
    # For each growth, the error to expect in each row, relative to that of a typical row.
    expected = {growth: 1 - growth + growth * sizes / typical_size for growth in _GROWTHS}
    growth = min(_GROWTHS, key=lambda growth: _misfit(errors, expected[growth], growth))
    quantile = _conformal_quantile(errors / expected[growth], level)
    if groups is not None:
        quantile = max(quantile, _quantile_for_few_groups((predicted - measured) / expected[growth], groups, level))
    return Margin(
        base=quantile * (1 - growth),
        slope=quantile * growth / typical_size,
        replicate_share=_replicate_share(measured, errors, settings),
    )


def _misfit(errors: Floats, expected: Floats, growth: float) -> float:
    """The Laplace deviance of errors whose scale is proportional to `expected`, plus the price of any growth."""
    misfit = len(errors) * np.log(np.mean(errors / expected) + _TINY) + np.log(expected).sum()
    if growth > 0:
        misfit += _PRICE_OF_GROWTH
    return float(misfit)


def _conformal_quantile(scores: Floats, level: float) -> float:
    """With too few rows for the level's order statistic, Student's t on the residuals stands in."""
    scores = np.sort(scores)
    count = len(scores)
    rank = int(np.ceil(level * (count + 1) - _ROUNDING))
    if rank <= count:
        return float(scores[rank - 1])
    from scipy.special import stdtrit

    student = stdtrit(count, (1 + level) / 2) * np.sqrt(np.mean(scores**2))
    return float(max(scores[-1], student))


def _quantile_for_few_groups(errors: Floats, groups: Indices, level: float) -> float:
    """Rows that err together tell less than their number suggests. 0 if every row stands alone.

    Each group's mean squared error is one observation of the variance s². If g of them have the variance v, then s²
    is known as well as a chi-square with 2 g s⁴ / v degrees of freedom. Few groups show v poorly, so the degrees
    are also held to what the share of the error that a group has in common allows. Student's t follows.
    """
    from scipy.special import stdtrit

    _, which, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    count = len(sizes)
    variance = float(np.mean(errors**2))
    if count in (1, len(errors)) or count > MANY_GROUPS or variance == 0:
        return 0.0
    scatter = float(np.var(np.bincount(which, errors**2) / sizes, ddof=1))
    by_scatter = 2 * count * variance**2 / max(scatter, _TINY)
    within, freedom_within = pure_error(errors, groups)
    own_share = min(within / freedom_within / variance, 1.0)
    by_sharing = 1 / ((1 - own_share) ** 2 / (count - 1) + own_share**2 / freedom_within)
    freedom = max(min(by_scatter, by_sharing), count - 1)
    return float(stdtrit(freedom, (1 + level) / 2) * np.sqrt(variance))


def _replicate_share(measured: Floats, errors: Floats, settings: Indices) -> float:
    squares, freedom = pure_error(measured, settings)
    if not freedom:
        return 0.0
    error_variance = max(float(np.mean(errors**2)), _TINY)
    return min(1.0, squares / freedom / error_variance)
