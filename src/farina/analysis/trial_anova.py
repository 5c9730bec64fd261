"""Which terms a trial can test, and their analysis of variance."""

from enum import StrEnum
from itertools import combinations
from math import comb

import numpy as np

from farina.analysis.least_squares import AnovaRow, ErrorTerm
from farina.analysis.strata import CONSTANT, StrataFit, Term, fit_in_strata, width
from farina.analysis.trial_layout import Layout, PlotKind
from farina.errors import FarinaError, listing
from farina.records import Floats

# Beyond these, the highest interactions are left in the error.
MOST_TERMS = 130
MOST_COLUMNS = 1500
MOST_CELLS = 2 * 10**7


class SourceKind(StrEnum):
    EFFECT = "effect"
    BLOCK = "block"
    ERROR = "error"
    TOTAL = "total"


class Source(AnovaRow):
    kind: SourceKind
    factors: list[str] = []
    """Of an effect."""
    error: str | None = None
    """The row against which it is tested."""
    error_df: int | None = None


def _terms(layout: Layout, order: int) -> list[Term]:
    effects = [term for size in range(1, order + 1) for term in combinations(layout.factors, size)]
    return [CONSTANT, *effects, *([(layout.block,)] if layout.block else [])]


def _is_affordable(layout: Layout, order: int) -> bool:
    if sum(comb(len(layout.factors), size) for size in range(order + 1)) > MOST_TERMS:
        return False
    columns = sum(map(width, _terms(layout, order)))
    return columns <= MOST_COLUMNS and columns * len(layout.treatments) <= MOST_CELLS


def _type_two(fit: StrataFit, term: Term, y: Floats) -> ErrorTerm:
    """What `term` adds to the terms that do not contain it."""
    others = [other for other in fit.terms if not set(term) <= set(other)]
    before = fit_in_strata(fit.layout, others, y).stratum_of(term).error_per_row
    after = fit_in_strata(fit.layout, [*others, term], y).stratum_of(term).error_per_row
    freedom = before.freedom - after.freedom
    return ErrorTerm(max(before.squares - after.squares, 0) if freedom else 0, freedom)


def _hidden_factors(fit: StrataFit, y: Floats) -> list[str]:
    if fit.is_complete:
        return []
    return [factor.name for factor in fit.layout.factors if not _type_two(fit, (factor,), y).freedom]


def _unreplicated(fit: StrataFit) -> list[Term]:
    return [term for term in fit.terms if not fit.stratum_of(term).error.freedom]


def _no_replicates(fit: StrataFit, term: Term) -> FarinaError:
    layout = fit.layout
    depth = layout.depth(term)
    names = [factor.name for factor in layout.factors if layout.depth([factor]) == depth]
    subject = listing(names or [factor.name for factor in layout.factors])
    if layout.plots[depth].kind is PlotKind.ROWS:
        return FarinaError(
            f"the levels of {subject} have no replicates, so nothing shows the size of chance differences."
        )
    return FarinaError(
        f"the levels of {subject} have no replicates: each was applied to a single group, block or main plot, and the"
        " rows of one are subsamples. A test takes two or more for each level."
    )


def fullest_fit(layout: Layout, y: Floats) -> StrataFit:
    """With all interactions up to the highest order that leaves every factor testable."""
    for order in range(len(layout.factors), 1, -1):
        if _is_affordable(layout, order):
            fit = fit_in_strata(layout, _terms(layout, order), y)
            if not _unreplicated(fit) and not _hidden_factors(fit, y):
                return fit
    fit = fit_in_strata(layout, _terms(layout, 1), y)
    if hidden := _hidden_factors(fit, y):
        raise FarinaError(
            f"the effect of {listing(hidden)} cannot be told from that of another factor or of the blocks, whose levels"
            " change with it. Leave one out. If one of them names the batches or plots, make it the group."
        )
    if unreplicated := _unreplicated(fit):
        raise _no_replicates(fit, unreplicated[-1])
    return fit


def _error_name(layout: Layout, depth: int, names: dict[PlotKind, str]) -> str:
    plots = layout.plots[depth]
    if plots is layout.replicates:
        return "residual"
    if depth == len(layout.plots) - 1:
        return "subsamples"
    return f"{names.get(plots.kind, 'main-plot')} error"


def _tested(fit: StrataFit, term: Term, y: Floats, error_name: str) -> Source:
    error = fit.stratum_of(term).error_per_row
    effect = ErrorTerm(fit.squares_given_the_rest(term), width(term)) if fit.is_complete else _type_two(fit, term, y)
    factors = [factor.name for factor in term]
    row = dict(error.test(" × ".join(factors), effect.squares, effect.freedom))
    if term == (fit.layout.block,):
        return Source(**row, kind=SourceKind.BLOCK, error=error_name, error_df=error.freedom)
    return Source(**row, kind=SourceKind.EFFECT, factors=factors, error=error_name, error_df=error.freedom)


def anova(fit: StrataFit, y: Floats, *, block: str | None, group: str | None) -> list[Source]:
    """Each stratum's effects and then its error, the largest plots first. `block` and `group` name their errors.

    The sums of squares are of type III. Where a combination of levels is missing, that type tests no meaningful
    hypothesis, and they are of type II.
    """
    layout = fit.layout
    names = {PlotKind.BLOCKS: str(block), PlotKind.GROUPS: str(group), PlotKind.PORTIONS: "portion"}
    rows = []
    for depth, stratum in enumerate(fit.strata):
        name = _error_name(layout, depth, names)
        rows += [_tested(fit, term, y, name) for term in fit.terms if term and layout.depth(term) == depth]
        rows.append(Source(**dict(stratum.error_per_row.row(name)), kind=SourceKind.ERROR))
    total = float(np.square(y - y.mean()).sum())
    return [*rows, Source(source="total", df=len(y) - 1, sum_of_squares=total, kind=SourceKind.TOTAL)]
