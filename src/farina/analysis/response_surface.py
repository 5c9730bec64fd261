"""The second-order polynomial that papers print beside a network. It describes all rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from farina.analysis.least_squares import LeastSquares, two_sided_p
from farina.analysis.lenth import lenth_errors
from farina.analysis.run_fit import RunFit, SurfaceTest, fit_runs
from farina.experiment.aliasing import Separable, separable_terms
from farina.experiment.mixtures import FoundMixture
from farina.experiment.runs import Runs
from farina.experiment.terms import CONSTANT, CodedFactor, Design, Term, is_square
from farina.experiment.units import Units
from farina.records import Floats
from farina.study import Surface
from farina.tables.problem import Problem
from farina.tables.samples import Column

MAX_INPUTS = 15


@dataclass(frozen=True)
class CoefficientTests:
    """A value for each coefficient, which is NaN where it cannot be tested."""

    errors: Floats
    freedom: Floats
    t: Floats

    @property
    def p(self) -> Floats:
        return two_sided_p(self.t, self.freedom)


@dataclass(frozen=True)
class FittedSurface:
    output: Column
    separable: Separable
    terms: list[Term]
    y: Floats
    """In each run."""
    runs: Runs

    @property
    def design(self) -> Design:
        return self.separable.design

    @property
    def factors(self) -> list[CodedFactor]:
        return self.separable.design.factors

    @property
    def values(self) -> Floats:
        """The factors' values in the runs that were fitted."""
        return self.separable.design.values

    @cached_property
    def run_fit(self) -> RunFit:
        return fit_runs(self.matrix(self.values), self.y, self.runs.units)

    @property
    def fit(self) -> LeastSquares:
        """Its residuals are on the response's own scale only where no runs share a unit."""
        return self.run_fit.solution

    @property
    def needs_lenth(self) -> bool:
        """A saturated screening design has no residual, so its small effects stand in for the error."""
        return self.fit.freedom == 0 and self.design.is_two_level

    @property
    def block_terms(self) -> list[Term]:
        return [term for term in self.terms if self.design.is_block(term)]

    @property
    def effect_terms(self) -> list[Term]:
        """Main effects and interactions."""
        return [term for term in self.terms if term not in (CONSTANT, *self.block_terms) and not is_square(term)]

    @cached_property
    def column_terms(self) -> list[Term]:
        """The term that each coefficient belongs to."""
        return [term for term in self.terms for _ in self.design.columns(term, self.values[:1]).T]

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
        rows: Floats = np.eye(len(self.column_terms))[[term in terms for term in self.column_terms]]
        return rows

    def column_names(self, term: Term) -> list[str]:
        if any(self.factors[k].is_category for k in term):
            return self.separable.design.column_names(term)
        return [self.separable.name(term)]

    def column_symbols(self, term: Term) -> list[str]:
        if any(self.factors[k].is_category for k in term):
            return self.design.column_symbols(term)
        return [self.separable.symbol(term)]

    def test(self, term: Term) -> SurfaceTest:
        """With all the other terms in the model."""
        return self.run_fit.test(self.separable.name(term), self.selector(term))

    def coefficient_tests(self, by_lenth: bool = False) -> CoefficientTests:
        if by_lenth or self.needs_lenth:
            errors, freedom = lenth_errors(self.run_fit, self.selector(*self.effect_terms).sum(axis=0) > 0)
        else:
            freedom = np.array([self.run_fit.error_freedom(row[None]) or np.nan for row in self.selector(*self.terms)])
            errors = np.where(np.isnan(freedom), np.nan, self.fit.standard_errors)
        with np.errstate(all="ignore"):
            return CoefficientTests(errors, freedom, self.fit.coefficients / errors)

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


def _without_small_effects(surface: FittedSurface, highest_p: float) -> FittedSurface:
    """All at once: dropped one by one, the smallest effects would pass for the error, and the rest look large."""
    p_values = dict(zip(surface.column_terms, surface.coefficient_tests().p, strict=True))
    small = [term for term in _removable(surface) if p_values[term] > highest_p]
    return replace(surface, terms=[term for term in surface.terms if term not in small])


def _reduced(surface: FittedSurface, highest_p: float) -> FittedSurface:
    if surface.needs_lenth:
        return _without_small_effects(surface, highest_p)
    while True:
        p_values = {term: surface.test(term).p or 0.0 for term in _removable(surface)}
        weakest = max(p_values, key=p_values.__getitem__, default=None)
        if weakest is None or p_values[weakest] <= highest_p:
            return surface
        terms = [term for term in surface.terms if term != weakest]
        surface = replace(surface, terms=terms)


def _spare_runs(design: Design, runs: Runs) -> int:
    """One is kept for the residual, unless the experiment was planned with just enough for its main effects."""
    needed = sum(design.columns(term, design.values[:1]).shape[1] for term in design.main_effects)
    is_saturated = needed == len(design.values) and (design.is_two_level or runs.are_means)
    return 0 if is_saturated else 1


def fit_surface(
    problem: Problem,
    output: Column,
    *,
    settings: Surface | None = None,
    mixture: FoundMixture | None = None,
    units: Units | None = None,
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
    units
        The batch or curve of each row. Its rows at one setting are averaged into one run, and its runs share a random
        effect. By default every row is an independent run.

    Returns
    -------
    None if the table has too many inputs, or too few complete runs, for the main effects.
    """
    settings = settings or Surface()
    inputs = problem.encoding.inputs
    blocks = [problem.table.column(settings.block)] if settings.block else []
    values = np.column_stack([problem.table[column.name] for column in inputs + blocks])
    complete = ~np.isnan(values.sum(axis=1) + problem.table[output.name])
    if len(inputs) > MAX_INPUTS or not complete.any():
        return None
    runs = Runs.of(problem.table, complete, inputs + blocks, units)
    design = Design.of(inputs, runs.means(values[complete]), mixture, *blocks)
    spare = _spare_runs(design, runs)
    if spare and len(design.values) < len(design.factors) + 2:
        return None
    separable = separable_terms(design, spare)
    y = runs.means(problem.table[output.name][complete])
    surface = FittedSurface(output, separable, separable.terms, y, runs)
    return surface if settings.reduce_at is None else _reduced(surface, settings.reduce_at)
