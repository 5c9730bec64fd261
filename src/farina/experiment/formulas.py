"""Finding the sums, means and products of columns that give another column, up to rounding."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from math import comb
from typing import Any

import numpy as np

from farina.records import Floats, Indices

_MOST_FORMULAS = 100_000
_MOST_TERMS = 6
_MOST_CHECKED = 100
_PROBED_ROWS = 5
_ROWS_PER_TYPO = 25
_TOTALS = (0.0, 1.0, -1.0, 100.0, -100.0)
_MOST_ROUNDING = 0.25  # of the result's standard deviation; coarser numbers would fit anything
_LEAST_SCATTER = 0.3  # of the largest rounding error; an error that is spread evenly has 0.58
_ARITHMETIC_SLACK = 1.001


@dataclass(frozen=True)
class Rounded:
    """Numbers, and the most by which rounding can have moved each."""

    values: Floats
    errors: Floats

    def __getitem__(self, index: Any) -> "Rounded":
        return Rounded(self.values[index], self.errors[index])

    def log10(self) -> "Rounded":
        return Rounded(np.log10(self.values), -np.log10(1 - self.errors / self.values))


def allowed_typos(rows: int) -> int:
    return rows // _ROWS_PER_TYPO


def is_rounding(misses: Floats, result_errors: Floats, term_errors: Floats, slack: float = _ARITHMETIC_SLACK) -> bool:
    """Whether rounding is what keeps a formula from being exact.

    Parameters
    ----------
    misses
        The result less the formula, in each row.
    result_errors, term_errors
        The largest rounding errors of the result and, in a column each, of the formula's terms.
    slack
        The factor by which a miss may exceed them.
    """
    typos = allowed_typos(len(misses))
    if np.count_nonzero(np.abs(misses) > slack * result_errors) <= typos:
        return True
    fits = np.abs(misses) <= slack * (result_errors + term_errors.sum(axis=1))
    if np.count_nonzero(~fits) > typos:
        return False
    # Misses that exceed the result's rounding, and yet fall short of the terms', are the noise of a precise response.
    scatter = np.sqrt(np.mean((misses[fits] / term_errors[fits].min(axis=1)) ** 2))
    return bool(scatter > _LEAST_SCATTER)


class Sum:
    """Terms added or subtracted, perhaps from 1 or 100."""

    def weights(self, terms: Floats, result: Floats) -> Floats:
        """A row for each formula to try, the shortest first."""
        return np.vstack([*_signs(terms.shape[1], (1.0, -1.0)), _whole_coefficients(terms, result)])

    def constant(self, gap: Floats) -> Floats:
        """The allowed constant that is nearest to each gap between a result and its terms."""
        totals = np.array(_TOTALS)
        nearest: Floats = totals[np.abs(gap[:, None] - totals).argmin(axis=1)]
        return nearest


class Mean(Sum):
    """The mean of some terms."""

    def weights(self, terms: Floats, result: Floats) -> Floats:
        ones = np.vstack(list(_signs(terms.shape[1], (1.0,))))
        weights: Floats = ones / ones.sum(axis=1, keepdims=True)
        return weights

    def constant(self, gap: Floats) -> Floats:
        return np.zeros(len(gap))


class Product(Sum):
    """A sum of decimal logarithms: terms multiplied or divided, times any power of ten."""

    def constant(self, gap: Floats) -> Floats:
        return np.round(gap)


def _signs(columns: int, signs: tuple[float, ...]) -> Iterator[Floats]:
    """All ways to give `signs` to one column, then to two, and so on while they are not too many."""
    for size in range(1, min(columns, _MOST_TERMS) + 1):
        if comb(columns, size) * len(signs) ** size > _MOST_FORMULAS:
            return
        subsets = np.array(list(combinations(range(columns), size)))
        for chosen in product(signs, repeat=size):
            weights = np.zeros((len(subsets), columns))
            np.put_along_axis(weights, subsets, np.array([chosen]), axis=1)
            yield weights


def _whole_coefficients(terms: Floats, result: Floats) -> Floats:
    """Regression finds what is too long to enumerate, and one term that counts several times, as a square does."""
    fitted = np.linalg.lstsq(terms - terms.mean(axis=0), result - result.mean())[0]
    coefficients: Floats = fitted.round().astype(np.float64)
    if np.count_nonzero(np.abs(coefficients) > 1) > 1:
        return np.sign(coefficients)
    return coefficients


def find_formulas(kind: Sum, terms: Rounded, result: Rounded) -> list[Indices]:
    """The columns of `terms` in each formula of this kind that gives `result`, without those that only pad another."""
    weights = kind.weights(terms.values, result.values)
    probed = np.linspace(0, len(result.values) - 1, _PROBED_ROWS).astype(int)
    gaps = result.values[probed] - weights @ terms.values[probed].T
    allowed = result.errors[probed] + np.abs(weights) @ terms.errors[probed].T
    constants = kind.constant(np.median(gaps, axis=1))
    hits = np.abs(gaps - constants[:, None]) <= _ARITHMETIC_SLACK * allowed
    promising = np.flatnonzero(hits.sum(axis=1) >= _PROBED_ROWS - 1)

    found: list[Indices] = []
    for k in promising[:_MOST_CHECKED]:
        used = np.flatnonzero(weights[k])
        is_padded = any(np.isin(shorter, used).all() for shorter in found)
        if len(used) and not is_padded and _holds(weights[k, used], constants[k], terms[:, used], result):
            found.append(used)
    return found


def _holds(weights: Floats, constant: float, terms: Rounded, result: Rounded) -> bool:
    term_errors = terms.errors * np.abs(weights)
    if np.mean(result.errors + term_errors.sum(axis=1)) > _MOST_ROUNDING * result.values.std():
        return False
    misses = result.values - constant - terms.values @ weights
    return is_rounding(misses, result.errors, term_errors)
