"""The second-order polynomial that papers print beside a network. It describes all rows."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np

from farina.analysis.least_squares import AnovaRow, LeastSquares, effect_codes, independent, least_squares
from farina.records import Floats
from farina.study import Mixture, Surface
from farina.tables.names import resolve
from farina.tables.problem import Problem
from farina.tables.samples import Column

MAX_INPUTS = 15
MAX_COLUMNS = 150
Term = tuple[int, ...]
"""The factors that it multiplies."""
CONSTANT: Term = ()


@dataclass(frozen=True, kw_only=True)
class CodedFactor:
    column: Column
    levels: Floats
    center: float = 0.0
    half_range: float = 1.0
    is_category: bool = False
    is_block: bool = False
    is_component: bool = False
    """Of a mixture."""

    def columns(self, values: Floats, coded: bool) -> Floats:
        if self.is_category:
            return effect_codes(values, self.levels)
        if coded:
            values = (values - self.center) / self.half_range
        return values[:, None]

    def column_names(self) -> list[str]:
        if self.is_category:
            return [f"{self.column.name}[{self.column.text(level)}]" for level in self.levels[:-1]]
        return [self.column.name]

    @property
    def can_curve(self) -> bool:
        return not self.is_category and not self.is_component and len(self.levels) > 2


def _coded_input(column: Column, values: Floats) -> CodedFactor:
    """The extremes become -1 and 1; in a central composite design, the factorial levels do."""
    levels, counts = np.unique(values, return_counts=True)
    if column.levels:
        return CodedFactor(column=column, levels=levels, is_category=True)
    is_composite = len(levels) == 5 and max(counts[[0, 4]]) < min(counts[[1, 3]])
    low, high = levels[[1, 3]] if is_composite else levels[[0, -1]]
    return CodedFactor(column=column, levels=levels, center=(low + high) / 2, half_range=(high - low) / 2 or 1.0)


def term_columns(term: Term, factors: list[CodedFactor], values: Floats, coded: bool = True) -> Floats:
    columns = np.ones((len(values), 1))
    for k in term:
        own = factors[k].columns(values[:, k], coded)
        columns = (columns[:, :, None] * own[:, None, :]).reshape(len(values), -1)
    return columns


@dataclass(frozen=True)
class FittedSurface:
    output: Column
    factors: list[CodedFactor]
    terms: list[Term]
    values: Floats
    """The factors' values in the rows that were fitted."""
    y: Floats

    @cached_property
    def fit(self) -> LeastSquares:
        return least_squares(self.matrix(self.values), self.y)

    @property
    def blending_terms(self) -> list[Term]:
        return [term for term in self.terms if len(term) == 1 and self.factors[term[0]].is_component]

    def matrix(self, values: Floats, coded: bool = True) -> Floats:
        return np.hstack([term_columns(term, self.factors, values, coded) for term in self.terms])

    def selector(self, *terms: Term) -> Floats:
        """The rows of the identity that pick these terms' coefficients."""
        widths = [term_columns(term, self.factors, self.values[:1]).shape[1] for term in self.terms]
        rows: Floats = np.eye(sum(widths))[np.repeat([term in terms for term in self.terms], widths)]
        return rows

    def name(self, term: Term) -> str:
        names = [self.factors[k].column.name for k in term]
        if len(set(term)) < len(term):
            return f"{names[0]}²"
        return " × ".join(names) or "intercept"

    def column_names(self, term: Term) -> list[str]:
        if not any(self.factors[k].is_category for k in term):
            return [self.name(term)]
        return [" × ".join(names) for names in product(*(self.factors[k].column_names() for k in term))]

    def test(self, term: Term) -> AnovaRow:
        """With all the other terms in the model."""
        return self.fit.test(self.name(term), self.selector(term))

    def predict(self, inputs: Floats) -> Floats:
        """For the average block, whose effect codes are all zero."""
        padded = np.full((len(inputs), len(self.factors)), np.nan)
        padded[:, : inputs.shape[1]] = inputs
        return self.matrix(padded) @ self.fit.coefficients


def _candidate_terms(factors: list[CodedFactor]) -> list[Term]:
    components = [k for k, factor in enumerate(factors) if factor.is_component]
    blocks = [k for k, factor in enumerate(factors) if factor.is_block]
    inputs = [k for k, factor in enumerate(factors) if not factor.is_block]
    # Scheffé's form: the components' own terms take the constant's place, and they have no squares.
    terms: list[Term] = [(k,) for k in components] or [CONSTANT]
    terms += [(k,) for k in blocks + inputs if k not in components]
    terms += [(a, b) for a, b in combinations(inputs, 2) if factors[a].is_component == factors[b].is_component]
    return terms + [(k, k) for k in inputs if factors[k].can_curve]


def _estimable(candidates: list[Term], factors: list[CodedFactor], values: Floats) -> list[Term]:
    """In order, each term that is not aliased with those before it and leaves a residual."""
    terms: list[Term] = []
    x = np.empty((len(values), 0))
    for term in candidates:
        wider = np.hstack([x, term_columns(term, factors, values)])
        has_parents = len(term) < 2 or all((k,) in terms for k in term)
        has_room = x.shape[1] < wider.shape[1] < min(len(values), MAX_COLUMNS)
        if has_parents and has_room and independent(wider):
            terms.append(term)
            x = wider
    return terms


def _removable(surface: FittedSurface) -> list[Term]:
    """The terms that can go without breaking the hierarchy."""
    parents = {(k,) for term in surface.terms if len(term) == 2 for k in term}
    structure = {(k,) for k, factor in enumerate(surface.factors) if factor.is_block or factor.is_component}
    return [term for term in surface.terms if term not in {CONSTANT, *parents, *structure}]


def _reduced(surface: FittedSurface, highest_p: float) -> FittedSurface:
    while True:
        p_values = {term: surface.test(term).p or 0.0 for term in _removable(surface)}
        weakest = max(p_values, key=p_values.__getitem__, default=None)
        if weakest is None or p_values[weakest] <= highest_p:
            return surface
        terms = [term for term in surface.terms if term != weakest]
        surface = FittedSurface(surface.output, surface.factors, terms, surface.values, surface.y)


def _coded_factors(inputs: list[Column], values: Floats, mixture: Mixture | None) -> list[CodedFactor]:
    factors = [_coded_input(column, values[:, k]) for k, column in enumerate(inputs)]
    if mixture:
        names = [column.name for column in inputs]
        for component in mixture.components:
            k = names.index(resolve(component, names, "input"))
            factors[k] = CodedFactor(
                column=inputs[k], levels=factors[k].levels, half_range=mixture.total, is_component=True
            )
    return factors


def fit_surface(
    problem: Problem, output: Column, *, settings: Surface | None = None, mixture: Mixture | None = None
) -> FittedSurface | None:
    """Fit a second-order polynomial by least squares (Box and Wilson 1951; Scheffé 1958 for mixtures).

    Parameters
    ----------
    problem
        The validated table.
    output
        The response.
    settings
        Blocks, and the p at which terms are dropped.
    mixture
        The inputs that sum to a total.

    Returns
    -------
    None if the table has too many inputs, or too few complete rows, for the main effects.
    """
    settings = settings or Surface()
    inputs = problem.encoding.inputs
    blocks = [problem.table.column(settings.block)] if settings.block else []
    values = np.column_stack([problem.table[column.name] for column in inputs + blocks])
    complete = ~np.isnan(values.sum(axis=1) + problem.table[output.name])
    values = values[complete]
    if len(inputs) > MAX_INPUTS or len(values) < values.shape[1] + 2:
        return None
    factors = _coded_factors(inputs, values, mixture)
    for block in blocks:
        factors.append(CodedFactor(column=block, levels=np.unique(values[:, -1]), is_category=True, is_block=True))
    terms = _estimable(_candidate_terms(factors), factors, values)
    surface = FittedSurface(output, factors, terms, values, problem.table[output.name][complete])
    return surface if settings.reduce_at is None else _reduced(surface, settings.reduce_at)
