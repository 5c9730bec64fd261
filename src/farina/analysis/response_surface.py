"""The second-order polynomial that papers print beside a network. It describes all rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from farina.analysis.least_squares import AnovaRow, LeastSquares, least_squares
from farina.experiment.aliasing import Separable, separable_terms
from farina.experiment.mixtures import FoundMixture
from farina.experiment.terms import CONSTANT, CodedFactor, Design, Term
from farina.records import Floats
from farina.study import Surface
from farina.tables.problem import Problem
from farina.tables.samples import Column

MAX_INPUTS = 15


@dataclass(frozen=True)
class FittedSurface:
    output: Column
    separable: Separable
    terms: list[Term]
    y: Floats

    @property
    def factors(self) -> list[CodedFactor]:
        return self.separable.design.factors

    @property
    def values(self) -> Floats:
        """The factors' values in the rows that were fitted."""
        return self.separable.design.values

    @cached_property
    def fit(self) -> LeastSquares:
        return least_squares(self.matrix(self.values), self.y)

    @property
    def blending_terms(self) -> list[Term]:
        return [term for term in self.terms if len(term) == 1 and self.factors[term[0]].is_component]

    @property
    def is_ambiguous(self) -> bool:
        """A square or an interaction stands for several, so the surface's shape between the runs is not known."""
        return any(len(term) == 2 and term in self.separable.aliases for term in self.terms)

    def matrix(self, values: Floats, coded: bool = True) -> Floats:
        return np.hstack([self.separable.design.columns(term, values, coded) for term in self.terms])

    def selector(self, *terms: Term) -> Floats:
        """The rows of the identity that pick these terms' coefficients."""
        widths = [self.separable.design.columns(term, self.values[:1]).shape[1] for term in self.terms]
        rows: Floats = np.eye(sum(widths))[np.repeat([term in terms for term in self.terms], widths)]
        return rows

    def column_names(self, term: Term) -> list[str]:
        if any(self.factors[k].is_category for k in term):
            return self.separable.design.column_names(term)
        return [self.separable.name(term)]

    def test(self, term: Term) -> AnovaRow:
        """With all the other terms in the model."""
        return self.fit.test(self.separable.name(term), self.selector(term))

    def predict(self, inputs: Floats) -> Floats:
        """For the average block, whose effect codes are all zero."""
        padded = np.full((len(inputs), len(self.factors)), np.nan)
        padded[:, : inputs.shape[1]] = inputs
        return self.matrix(padded) @ self.fit.coefficients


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
        surface = replace(surface, terms=terms)


def fit_surface(
    problem: Problem, output: Column, *, settings: Surface | None = None, mixture: FoundMixture | None = None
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
    separable = separable_terms(Design.of(inputs, values, mixture, *blocks))
    surface = FittedSurface(output, separable, separable.terms, problem.table[output.name][complete])
    return surface if settings.reduce_at is None else _reduced(surface, settings.reduce_at)
