"""A trial's means: of each factor's levels, and of those within the levels of other factors."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

import numpy as np

from farina.analysis.letters import least_difference, letters_of
from farina.analysis.residual_checks import Scale, ScaledFit
from farina.analysis.strata import StrataFit, Term, fit_in_strata, means_by
from farina.analysis.trial_layout import MAX_LEVELS, Factor, combined
from farina.records import Indices, Record
from farina.study import Comparison
from farina.tables.samples import Column


class GroupMean(Record):
    levels: list[str]
    """One for each of its set's `by`."""
    within: list[str]
    """One for each of its set's `within`."""
    n: int
    """Rows."""
    replicates: int
    mean: float
    """On the measured scale, and adjusted for blocks and other factors where those are unbalanced."""
    se: float
    sd: float | None
    """Of the replicates."""
    letters: str
    transformed_mean: float | None
    """What the letters compare, if that is not `mean`."""

    @property
    def level(self) -> str:
        return " × ".join(self.levels)

    @property
    def within_level(self) -> str:
        return " × ".join(self.within)


class MeanSet(Record):
    """Letters compare the levels of `by` within each level of `within`."""

    by: list[Column]
    """One factor; or all of them, where only their combinations can be compared."""
    within: list[Column]
    means: list[GroupMean]
    least_difference: float | None

    @property
    def name(self) -> str:
        return " × ".join(column.name for column in self.by)

    @property
    def within_name(self) -> str:
        return " × ".join(column.name for column in self.within)

    @property
    def has_letters(self) -> bool:
        return any(mean.letters for mean in self.means)


def _has_every_combination(term: Term) -> bool:
    return int(combined(*(f.of_row for f in term)).max()) + 1 == prod(len(f.levels) for f in term)


def _term_sets(fit: StrataFit, factors: Term) -> Iterator[list[Term]]:
    """No mean can be taken over a combination that the rows do not determine, unless its interaction is zero.

    Hence the fallbacks: without the interactions that lack a combination, and then without all that are averaged over.
    """
    own = [term for term in fit.terms if len(term) < 2 or set(term) <= set(factors)]
    yield [term for term in fit.terms if term in own or _has_every_combination(term)]
    yield own


def _with_terms(scaled: ScaledFit, terms: list[Term]) -> StrataFit:
    fit = scaled.fit
    return fit if terms == fit.terms else fit_in_strata(fit.layout, terms, scaled.y).with_errors_of(fit)


def _rows_at(factors: Term, levels: tuple[int, ...], rows: Indices) -> Indices:
    for factor, level in zip(factors, levels, strict=True):
        rows = rows[factor.of_row[rows] == level]
    return rows


def _labels(factors: Term, levels: tuple[int, ...]) -> list[str]:
    return [factor.levels[level] for factor, level in zip(factors, levels, strict=True)]


def _levels(factors: Term, cells: list[tuple[int, ...]]) -> dict[Factor, Indices]:
    return dict(zip(factors, np.array(cells).T, strict=True))


def _occurring(factors: Term, rows: Indices) -> list[tuple[int, ...]]:
    if not factors:
        return [()]
    return sorted(set(zip(*(factor.of_row[rows].tolist() for factor in factors), strict=True)))


@dataclass(frozen=True)
class Averager:
    measured: ScaledFit
    tested: ScaledFit
    """On the scale of the tests."""
    settings: Comparison

    def _spread(self, rows: Indices) -> tuple[int, float | None]:
        _, replicates = np.unique(self.measured.fit.layout.replicates.of_row[rows], return_inverse=True)
        values = means_by(replicates, self.measured.y[rows, None])
        return len(values), float(values.std(ddof=1)) if len(values) > 1 else None

    def _determining_terms(self, factors: Term) -> list[Term] | None:
        fit = self.measured.fit
        if fit.is_complete:
            return fit.terms
        cells = _levels(factors, _occurring(factors, np.arange(len(self.measured.y))))
        sets = _term_sets(fit, factors)
        return next((terms for terms in sets if _with_terms(self.measured, terms).determines(cells)), None)

    def mean_set(self, by: Term, within: Term = (), *, with_letters: bool = True) -> MeanSet | None:
        """None if the trial does not determine these means, or if they are too many for letters."""
        factors = (*within, *by)
        all_rows = np.arange(len(self.measured.y))
        terms = self._determining_terms(factors)
        if terms is None or len(_occurring(by, all_rows)) > MAX_LEVELS:
            return None
        is_transformed = self.tested.scale is not Scale.MEASURED
        measured_fit = _with_terms(self.measured, terms)
        tested_fit = _with_terms(self.tested, terms)
        has_letters = with_letters and tested_fit.stratum_of(factors).error.squares > 0
        negligible = 1e-12 * np.abs(self.measured.y).max()  # what rounding leaves of a zero
        means = []
        for outer in _occurring(within, all_rows):
            rows = _rows_at(within, outer, all_rows)
            inner = _occurring(by, rows)
            levels = _levels(factors, [outer + cell for cell in inner])
            values = measured_fit.means(levels).values
            values[np.abs(values) < negligible] = 0
            tested = tested_fit.means(levels)
            letters = letters_of(tested, self.settings) if has_letters else [""] * len(inner)
            errors = self.tested.measured_errors(tested)
            for k, cell in enumerate(inner):
                own_rows = _rows_at(by, cell, rows)
                replicates, sd = self._spread(own_rows)
                mean = GroupMean(
                    levels=_labels(by, cell),
                    within=_labels(within, outer),
                    n=len(own_rows),
                    replicates=replicates,
                    mean=values[k],
                    se=errors[k],
                    sd=sd,
                    letters=letters[k],
                    transformed_mean=tested.values[k] if is_transformed else None,
                )
                means.append(mean)
        return MeanSet(
            by=[factor.column for factor in by],
            within=[factor.column for factor in within],
            means=means,
            least_difference=None if within or is_transformed else least_difference(tested, self.settings),
        )
