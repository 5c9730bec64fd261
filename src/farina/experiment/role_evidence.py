"""What the numbers say about a column: whether it holds the inputs together, and how the outputs follow it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from farina.experiment.role_columns import FEWEST_ROWS, MOST_COMPARED, Candidate
from farina.records import Floats, Indices

_MOST_OUTPUTS = 5
_MOST_ROWS = 20_000
_MOST_INDICATORS = 30
_CLEAR_P = 1e-3
_CLEAR_SHARE = 0.3
# Von Neumann's ratio, Σ(step)² / Σ(deviation)², is near 2 for values in no order and near 0 along a smooth curve.
_ROUGH_RATIO = 1.1
_TURN_IN_STANDARD_ERRORS = 3.0
_TURN_IN_RANGES = 0.15


@dataclass(frozen=True)
class Fit:
    """How much of a variance some terms explain, and the p of their F test."""

    share: float = 0.0
    p: float = 1.0

    @property
    def is_clear(self) -> bool:
        return self.p < _CLEAR_P and self.share > _CLEAR_SHARE


def _f_test(total: float, left: float, terms: int, rows: int) -> Fit:
    from scipy.special import fdtrc

    freedom = rows - terms - 1
    if total <= 0 or terms < 1 or freedom < 1:
        return Fit()
    left = float(np.clip(left, 1e-12 * total, total))
    f = ((total - left) / terms) / (left / freedom)
    return Fit(share=1 - left / total, p=float(fdtrc(terms, freedom, f)))


def _squares(values: Floats) -> float:
    return float(np.sum((values - values.mean()) ** 2))


def _ranks(values: Floats) -> Floats:
    ranks: Floats = pd.Series(values).rank().to_numpy()
    return ranks


def _level_means(codes: Indices, values: Floats) -> Floats:
    return np.bincount(codes, values) / np.bincount(codes)


def _one_way(codes: Indices, values: Floats) -> Fit:
    means = _level_means(codes, values)
    return _f_test(_squares(values), _squares(values - means[codes]), len(means) - 1, len(values))


def _terms(column: Candidate, rows: Indices) -> list[Floats]:
    """An indicator for each label, or a parabola."""
    values = column.sample[rows]
    known = values[~np.isnan(values)]
    if not len(known) or np.ptp(known) == 0:
        return []
    if column.is_label:
        return [np.where(values == level, 1.0, 0.0) for level in np.unique(known)[1:_MOST_INDICATORS]]
    scaled = np.nan_to_num((values - known.mean()) / known.std())
    return [scaled, scaled**2]


def _regress(values: Floats, terms: list[Floats]) -> tuple[Floats, Fit]:
    """The residuals and the fit. At least half of the rows are kept for the error."""
    matrix = np.column_stack([np.ones(len(values)), *terms[: len(values) // 2]])
    coefficients, _, rank, _ = np.linalg.lstsq(matrix, values)
    residuals = values - matrix @ coefficients
    return residuals, _f_test(_squares(values), _squares(residuals), int(rank) - 1, len(values))


def _regress_on(values: Floats, columns: list[Candidate], rows: Indices) -> tuple[Floats, Fit]:
    step = len(columns) // MOST_COMPARED + 1
    return _regress(values, [term for column in columns[::step] for term in _terms(column, rows)])


def _measured(outputs: list[Candidate]) -> list[Candidate]:
    return [output for output in outputs if not output.is_label][:_MOST_OUTPUTS]


def explain_an_output(columns: list[Candidate], outputs: list[Candidate]) -> bool:
    """Whether parabolas in `columns` clearly explain any of the outputs."""
    for output in _measured(outputs):
        rows = np.flatnonzero(~np.isnan(output.sample))
        if len(rows) >= FEWEST_ROWS:
            _, fit = _regress_on(_ranks(output.sample[rows]), columns, rows)
            if fit.is_clear:
                return True
    return False


def share_within(labels: Floats, columns: list[Candidate]) -> float:
    """The variance among rows of one label as a share of the whole variance, averaged over the columns of numbers.

    It is near 0 for replicates and near 1 for labels that have nothing to do with the columns.
    """
    numeric = [column for column in columns if not column.is_label and column.varies]
    step = len(numeric) // MOST_COMPARED + 1
    # The first rows, because a random sample would part the rows of a label.
    labels = labels[:_MOST_ROWS]
    shares = []
    for column in numeric[::step]:
        values = column.values[:_MOST_ROWS]
        both = ~np.isnan(labels + values)
        values = values[both]
        levels, codes = np.unique(labels[both], return_inverse=True)
        if len(values) > len(levels) and np.ptp(values) > 0:
            within = _squares(values - _level_means(codes, values)[codes]) / (len(values) - len(levels))
            shares.append(within / values.var(ddof=1))
    return float(np.mean(shares)) if shares else 1.0


def has_effect_within(column: Candidate, sets: Floats, outputs: list[Candidate]) -> bool:
    """Whether any output differs between the column's levels, among rows of the same set."""
    for output in outputs[:_MOST_OUTPUTS]:
        known = ~np.isnan(output.values + column.values)
        if known.sum() < FEWEST_ROWS:
            continue
        values = output.values[known]
        set_levels, set_codes = np.unique(sets[known], return_inverse=True)
        levels, codes = np.unique(column.values[known], return_inverse=True)
        within = values - _level_means(set_codes, values)[set_codes]
        left = within - _level_means(codes, within)[codes]
        rows = len(values) - len(set_levels) + 1
        if _f_test(_squares(within), _squares(left), len(levels) - 1, rows).p < _CLEAR_P:
            return True
    return False


@dataclass(frozen=True)
class Profile:
    """An output's mean at each level of a column, in the order of the levels, once the other inputs are allowed for."""

    means: Floats
    standard_error: float
    """Of the difference between two means."""
    levels_differ: bool

    @property
    def has_trend(self) -> bool:
        position = np.linspace(-1, 1, len(self.means))
        _, fit = _regress(self.means, [position, position**2])
        return fit.is_clear

    @property
    def is_rough(self) -> bool:
        """Whether the means are far from any smooth curve: they have a peak and a valley, and jump between levels."""
        if not self.levels_differ:
            return False
        least = max(_TURN_IN_STANDARD_ERRORS * self.standard_error, _TURN_IN_RANGES * float(np.ptp(self.means)))
        if _deepest_valley(self.means) < least or _deepest_valley(-self.means) < least:
            return False
        return float(np.sum(np.diff(self.means) ** 2)) > _ROUGH_RATIO * _squares(self.means)


def _deepest_valley(means: Floats) -> float:
    highest_before = np.maximum.accumulate(means)
    highest_after = np.maximum.accumulate(means[::-1])[::-1]
    return float(np.max(np.minimum(highest_before, highest_after) - means))


def profiles(column: Candidate, others: list[Candidate], outputs: list[Candidate]) -> list[Profile]:
    """One for each output of numbers that is measured at least twice a level, on average."""
    found = []
    for output in _measured(outputs):
        rows = np.flatnonzero(~np.isnan(output.sample + column.sample))
        levels, codes = np.unique(column.sample[rows], return_inverse=True)
        if len(rows) < max(FEWEST_ROWS, 2 * len(levels)):
            continue
        residuals, _ = _regress_on(output.sample[rows], others, rows)
        means = _level_means(codes, residuals)
        variance = _squares(residuals - means[codes]) / (len(rows) - len(levels))
        standard_error = float(np.sqrt(2 * variance * np.mean(1 / np.bincount(codes))))
        # On ranks, so that one wild value does not make a level stand out.
        levels_differ = _one_way(codes, _ranks(residuals)).is_clear
        found.append(Profile(means, standard_error, levels_differ))
    return found
