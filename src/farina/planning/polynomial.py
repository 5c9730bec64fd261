"""The model that a design is planned for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from farina.errors import FarinaError
from farina.experiment.terms import CodedFactor, Design, Term
from farina.parallel import one_blas_thread
from farina.planning.region import Region
from farina.planning.space import Space
from farina.records import Floats, Indices

MOST_TERMS = 500
DEPENDENT = 1e-6  # the share of a column that those before it must leave unexplained
PROBES = 2048


def independent_columns(matrix: Floats) -> Indices:
    """Those that are no combination of the columns before them."""
    basis = np.empty(matrix.shape[::-1])
    kept: list[int] = []
    for place, column in enumerate(np.ascontiguousarray(matrix.T)):
        found = basis[: len(kept)]
        rest = column - (found @ column) @ found
        rest -= (found @ rest) @ found  # a second time, for what rounding left
        if (length := np.linalg.norm(rest)) > DEPENDENT * max(float(np.linalg.norm(column)), 1e-3):
            basis[len(kept)] = rest / length
            kept.append(place)
    return np.array(kept, int)


def probes(region: Region) -> Floats:
    """Enough points to show which terms the region ties together."""
    return region.sample[-PROBES:]


def _coded_factors(space: Space) -> list[CodedFactor]:
    """Ranges become -1 to 1. A mixture's components become shares of what their minimums leave: pseudocomponents."""
    components = space.mixture.places if space.mixture else []
    spare = space.mixture.total - space.factors.low[components].sum() if space.mixture else 0.0
    coded = []
    for k, (column, own) in enumerate(zip(space.columns, space.factors.ranges, strict=True)):
        center, half_range = (own.low + own.high) / 2, (own.high - own.low) / 2
        levels = np.unique([own.low, center, own.high])
        if own.choices is not None:
            coded.append(CodedFactor(column=column, levels=own.choices, is_category=True))
        elif k in components:
            coded.append(
                CodedFactor(column=column, levels=levels, center=own.low, half_range=spare or 1.0, is_component=True)
            )
        else:
            coded.append(CodedFactor(column=column, levels=levels, center=center, half_range=half_range or 1.0))
    return coded


def _width(design: Design, term: Term) -> int:
    return math.prod(len(design.factors[k].column_names()) for k in term)


@dataclass(frozen=True)
class Polynomial:
    """In coded factors, and in Scheffé's form for a mixture."""

    name: str
    """linear, interactions or quadratic"""
    design: Design
    terms: list[Term]
    kept: Indices
    """The columns of the terms that the space can tell apart. An equality ties some, as do two steps a square."""

    @staticmethod
    def each(region: Region) -> Iterator["Polynomial"]:
        """From the linear model up, each with more terms than the last."""
        space = region.space
        design = Design(_coded_factors(space), region.settings(probes(region)))
        blending = [term for term in design.interactions if design.factors[term[0]].is_component]
        crossed = [term for term in design.interactions if term not in blending]
        linear = design.main_effects
        if (width := sum(_width(design, term) for term in linear)) > MOST_TERMS:
            raise FarinaError(f"The factors' levels make {width} terms, and at most {MOST_TERMS} can be planned for.")
        models = {
            "linear": linear,
            "interactions": linear + crossed,
            "quadratic": linear + design.interactions + design.squares,
        }
        size = 0
        for name, terms in models.items():
            if sum(_width(design, term) for term in terms) > MOST_TERMS:
                return
            with one_blas_thread():
                kept = independent_columns(np.hstack([design.columns(term) for term in terms]))
            if len(kept) > size:
                size = len(kept)
                yield Polynomial(name, design, terms, kept)

    @staticmethod
    def for_runs(space: Space, runs: int) -> "Polynomial":
        """The fullest model that so many runs determine."""
        linear, *fuller = Polynomial.each(Region(space))
        if runs < linear.size:
            raise FarinaError(f"These factors need at least {linear.size} runs, not {runs}.")
        return [linear, *(model for model in fuller if model.size <= runs)][-1]

    @staticmethod
    def least_runs(space: Space) -> int:
        """The runs that the linear model needs."""
        return next(Polynomial.each(Region(space))).size

    @property
    def size(self) -> int:
        return len(self.kept)

    def matrix(self, settings: Floats) -> Floats:
        """A row for each setting, and a column for each of `term_names`."""
        if not len(settings):
            return np.empty((0, self.size))
        return np.hstack([self.design.columns(term, settings) for term in self.terms])[:, self.kept]

    @property
    def column_terms(self) -> list[Term]:
        """The term of each column. One with a category of three or more levels has several."""
        every = [term for term in self.terms for _ in range(_width(self.design, term))]
        return [every[k] for k in self.kept]

    @property
    def term_names(self) -> list[str]:
        every = []
        for term in self.terms:
            has_category = any(self.design.factors[k].is_category for k in term)
            every += self.design.column_names(term) if has_category else [self.design.name(term)]
        return [every[k] for k in self.kept]


least_runs = Polynomial.least_runs
