"""Least squares in strata: each term is estimated among the plots to which it was applied, and has their error.

The fit goes from single rows up to the largest plots. At each step the terms that change within the next larger plots
are fitted to the deviations from those plots' means. The means are then corrected for these terms, and become the data
of the next step, each with the same weight. In a balanced trial this is the classical analysis (Yates 1935).

With b the coefficients of a step, the corrected means are m - Xb. An error in b therefore moves the coefficients of all
later steps, as a response -Xb would. Fitting such responses beside the real one gives the whole covariance.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

import numpy as np

from farina.analysis.least_squares import ErrorTerm
from farina.analysis.trial_layout import Factor, Layout
from farina.records import Floats, Indices

Term = tuple[Factor, ...]
CONSTANT: Term = ()
_DEPENDENT = 1e-8  # a singular value of columns of zeros and ones that only rounding left
_UNMOVED = 1e-6
_ROUNDING = 1e-24  # of the total sum of squares


def width(term: Term) -> int:
    return prod(len(factor.levels) - 1 for factor in term)


def _columns(term: Term, levels: dict[Factor, Indices], lines: int) -> Floats:
    """Zero where a factor has no level, which averages over it."""
    if not all(factor in levels for factor in term):
        return np.zeros((lines, width(term)))
    columns = np.ones((lines, 1))
    for factor in term:
        columns = (columns[:, :, None] * factor.codes[levels[factor]][:, None, :]).reshape(lines, -1)
    return columns


def design(terms: list[Term], levels: dict[Factor, Indices]) -> Floats:
    """A line for each entry of `levels`, and the effect codes of each term."""
    lines = len(next(iter(levels.values())))
    return np.hstack([_columns(term, levels, lines) for term in terms])


def means_by(labels: Indices, values: Floats) -> Floats:
    """Of each column of `values`, for the labels 0, 1, 2 and so on."""
    counts = np.bincount(labels)
    sums = np.zeros((len(counts), values.shape[1]))
    np.add.at(sums, labels, values)
    return sums / counts[:, None]


@dataclass(frozen=True)
class Stratum:
    error: ErrorTerm
    """Of the plots' means."""
    rows_per_plot: float
    """Tables give sums of squares per row, so those of means are multiplied by this. A harmonic mean."""
    root: Floats
    """This stratum adds `error.variance * root @ root.T` to the covariance of all coefficients."""
    observed: Floats
    residuals: Floats

    @property
    def error_per_row(self) -> ErrorTerm:
        return ErrorTerm(self.error.squares * self.rows_per_plot, self.error.freedom)


@dataclass(frozen=True)
class Estimates:
    values: Floats
    covariances: list[Floats]
    """The part that each stratum adds."""
    freedoms: list[int]

    @property
    def standard_errors(self) -> Floats:
        errors: Floats = np.sqrt(np.sum([part.diagonal() for part in self.covariances], axis=0))
        return errors

    def differences(self) -> tuple[Floats, Floats]:
        """For each pair, the standard error of its difference, and Satterthwaite's degrees of freedom."""
        parts = np.array([part.diagonal()[:, None] + part.diagonal() - 2 * part for part in self.covariances]).clip(0)
        variances = parts.sum(axis=0)
        uncertainty = (np.square(parts) / np.array(self.freedoms)[:, None, None]).sum(axis=0)
        freedoms = np.full(variances.shape, float(min(self.freedoms)))
        np.divide(np.square(variances), uncertainty, out=freedoms, where=uncertainty > 0)
        return np.sqrt(variances), freedoms.round(6)


@dataclass(frozen=True)
class StrataFit:
    layout: Layout
    terms: list[Term]
    coefficients: Floats
    strata: list[Stratum]
    """One for each of the layout's plots."""
    undetermined: Floats
    """The directions in which the coefficients can move without changing the fit, as columns."""

    @property
    def is_complete(self) -> bool:
        return not self.undetermined.size

    @cached_property
    def _places(self) -> dict[Term, slice]:
        ends = np.cumsum(list(map(width, self.terms))).tolist()
        return {term: slice(end - width(term), end) for term, end in zip(self.terms, ends, strict=True)}

    def stratum_of(self, term: Term) -> Stratum:
        return self.strata[self.layout.depth(term)]

    def squares_given_the_rest(self, term: Term) -> float:
        """Type III, per row. The fit must be complete."""
        stratum = self.stratum_of(term)
        values = self.coefficients[self._places[term]]
        root = stratum.root[self._places[term]]
        return float(values @ np.linalg.solve(root @ root.T, values)) * stratum.rows_per_plot

    def with_errors_of(self, other: "StrataFit") -> "StrataFit":
        strata = [replace(own, error=theirs.error) for own, theirs in zip(self.strata, other.strata, strict=True)]
        return replace(self, strata=strata)

    def determines(self, levels: dict[Factor, Indices]) -> bool:
        """Whether the rows determine all means at these levels."""
        return bool((np.abs(design(self.terms, levels) @ self.undetermined) < _UNMOVED).all())

    def means(self, levels: dict[Factor, Indices]) -> Estimates:
        """At these levels, averaged with equal weights over the blocks and the other factors."""
        x = design(self.terms, levels)
        strata = [stratum for stratum in self.strata if stratum.root.size]
        roots = [x @ stratum.root for stratum in strata]
        return Estimates(
            values=x @ self.coefficients,
            covariances=[s.error.variance * root @ root.T for s, root in zip(strata, roots, strict=True)],
            freedoms=[stratum.error.freedom for stratum in strata],
        )


def _inverse(x: Floats) -> tuple[Floats, Floats, Floats]:
    """A basis U of the columns; R, with which R U' is the pseudo-inverse; and the directions that `x` maps to zero."""
    left, spreads, right = np.linalg.svd(x, full_matrices=len(x) < x.shape[1])
    rank = int(np.count_nonzero(spreads > _DEPENDENT))
    return left[:, :rank], right[:rank].T / spreads[:rank], right[rank:].T


def fit_in_strata(layout: Layout, terms: list[Term], y: Floats) -> StrataFit:
    """`terms` begin with the constant."""
    x = design(terms, {factor: factor.of_row for term in terms for factor in term})
    depths = np.repeat([layout.depth(term) for term in terms], list(map(width, terms)))
    center = y.mean()  # taken out, so that a large constant part costs no digits
    total = float(np.square(y - center).sum())
    responses = (y - center)[:, None]
    solved = np.zeros((x.shape[1], 1))
    steps = []
    free: list[int] = []
    rows_per_plot = 1.0
    for depth in reversed(range(len(layout.plots))):
        own = depths == depth
        larger = np.zeros(len(x), np.intp)
        mean_x = np.zeros((1, x.shape[1]))
        mean_responses = np.zeros((1, responses.shape[1]))
        if depth:
            larger[layout.plots[depth].of_row] = layout.plots[depth - 1].of_row
            mean_x = means_by(larger, x)
            mean_responses = means_by(larger, responses)
        basis, root, null = _inverse(x[:, own] - mean_x[:, own][larger])
        deviations = responses - mean_responses[larger]
        projected = basis.T @ deviations
        residuals = deviations[:, 0] - basis @ projected[:, 0]
        squares = float(residuals @ residuals)
        freedom = len(x) - basis.shape[1] - (len(mean_x) if depth else 0)
        error = ErrorTerm(squares if squares > _ROUNDING * total else 0.0, freedom)

        # The columns of the root and of the undetermined directions go on as further responses.
        roots = slice(solved.shape[1], solved.shape[1] + root.shape[1])
        free += range(roots.stop, roots.stop + null.shape[1])
        added = ((0, 0), (0, root.shape[1] + null.shape[1]))
        solved = np.pad(solved, added)
        solved[own] = np.hstack([root @ projected, root, null])
        steps.append((error, rows_per_plot, roots, responses[:, 0] + center, residuals))
        responses = np.pad(mean_responses, added) - mean_x[:, own] @ solved[own]
        x = mean_x
        rows_per_plot /= np.mean(1 / np.bincount(larger))
    solved[0, 0] += center
    strata = [Stratum(error, rows, solved[:, roots], *values) for error, rows, roots, *values in reversed(steps)]
    return StrataFit(layout, terms, solved[:, 0], strata, solved[:, free])
