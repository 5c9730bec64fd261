"""The model that a design is planned for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product, takewhile

import numpy as np

from farina.errors import FarinaError
from farina.experiment.terms import CodedFactor, Design, Term
from farina.parallel import one_blas_thread
from farina.planning.region import Region, products
from farina.planning.space import Space
from farina.records import Floats, Indices

MOST_TERMS = 500
ROUNDING = 1e-11
SLIGHT = 3e-4  # no experiment can estimate a term that differs so little from others, such as curvature across a sliver


def _unexplained(matrix: Floats, tolerance: float) -> Floats:
    """The share of each column that those before it leave unexplained; 0 where it is below the `tolerance`."""
    if matrix.shape[0] > matrix.shape[1]:
        matrix = np.asarray(np.linalg.qr(matrix, mode="r"))  # the same angles in fewer rows
    basis = np.empty((0, len(matrix)))
    shares = np.zeros(matrix.shape[1])
    for place, column in enumerate(np.ascontiguousarray(matrix.T)):
        rest = column - (basis @ column) @ basis
        rest -= (basis @ rest) @ basis  # a second time, for what rounding left
        length = np.linalg.norm(rest)
        if length > tolerance * max(float(np.linalg.norm(column)), 1):
            basis = np.vstack([basis, rest / length])
            shares[place] = length / np.linalg.norm(column)
    return shares


def independent_columns(matrix: Floats, tolerance: float = SLIGHT) -> Indices:
    """Those that are no combination of the columns before them."""
    return np.flatnonzero(_unexplained(matrix, tolerance))


def _coded_factors(space: Space) -> list[CodedFactor]:
    """Ranges become -1 to 1. A mixture's components become shares of what their minimums leave: pseudocomponents."""
    components = space.mixture.places if space.mixture else []
    total = space.mixture.total if space.mixture else 1.0
    minimums = space.factors.low
    if math.isclose(minimums[components].sum(), total):  # only one blend is possible
        minimums = np.zeros_like(minimums)
    spare = total - minimums[components].sum()
    coded = []
    for k, (column, own) in enumerate(zip(space.columns, space.factors.ranges, strict=True)):
        center, half_range = (own.low + own.high) / 2, (own.high - own.low) / 2
        levels = np.unique([own.low, center, own.high])
        if own.choices is not None:
            coded.append(CodedFactor(column=column, levels=own.choices, is_category=True))
        elif k in components:
            coded.append(
                CodedFactor(column=column, levels=levels, center=minimums[k], half_range=spare, is_component=True)
            )
        else:
            coded.append(CodedFactor(column=column, levels=levels, center=center, half_range=half_range or 1.0))
    return coded


def _width(design: Design, term: Term) -> int:
    return math.prod(len(design.factors[k].column_names()) for k in term)


def _pairs(region: Region, design: Design, terms: list[Term], probes: Floats) -> Indices:
    """A well-conditioned basis for the `terms`, in which each column multiplies two of the region's coordinates.

    Scheffé's terms span the constant and the squares too. With those, the widest component can be left out, and the
    curvature of a trace ingredient is no longer a small difference between large terms.
    """
    blended = {k for term in terms if len(term) == 2 for k in term if design.factors[k].is_component}
    linear = sorted((term for term in terms if len(term) == 1), key=lambda term: region.half_range[term[0]])
    first = np.array([(0, 0), *((0, place) for (k,) in linear for place in region.places[k])], np.int64)
    first = first[independent_columns(products(probes, first))]
    second_order = [term for term in terms if len(term) == 2] + [(k, k) for k in sorted(blended)]
    second = [pair for a, b in second_order for pair in product(region.places[a], region.places[b])]
    needed = set(first[:, 1])
    second.sort(key=lambda pair: not needed.issuperset(pair))
    every = np.array([*first, *second], np.int64)
    return every[independent_columns(products(probes, every))]


@dataclass(frozen=True)
class Polynomial:
    """In coded factors, and in Scheffé's form for a mixture.

    It has only the columns that the region can tell apart: an equality ties some together, as two steps do a square.
    """

    name: str
    """linear, interactions or quadratic"""
    region: Region
    design: Design
    terms: list[Term]
    pairs: Indices
    """The same model, as products of the region's coordinates."""

    @staticmethod
    def each(region: Region) -> Iterator["Polynomial"]:
        """From the linear model up, each with more terms than the last."""
        space = region.space
        design = Design(_coded_factors(space), np.empty((0, len(space.columns))))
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
            if (width := sum(_width(design, term) for term in terms)) > MOST_TERMS:
                return
            with one_blas_thread():
                pairs = _pairs(region, design, terms, region.probes(width))
            if len(pairs) > size:
                size = len(pairs)
                yield Polynomial(name, region, design, terms, pairs)

    @staticmethod
    def for_runs(space: Space, runs: int) -> "Polynomial":
        """The fullest model that so many runs determine."""
        models = Polynomial.each(Region(space))
        linear = next(models)
        if runs < linear.size:
            raise FarinaError(f"These factors need at least {linear.size} runs, not {runs}.")
        return [linear, *takewhile(lambda model: model.size <= runs, models)][-1]

    @staticmethod
    def least_runs(space: Space) -> int:
        """The runs that the linear model needs."""
        return next(Polynomial.each(Region(space))).size

    @property
    def size(self) -> int:
        return len(self.pairs)

    def _every_column(self, settings: Floats) -> Floats:
        return np.hstack([self.design.columns(term, settings) for term in self.terms])

    @cached_property
    def _kept(self) -> Indices:
        columns = self._every_column(self.region.settings(self.region.probes(self.size)))
        with one_blas_thread():
            shares = _unexplained(columns, ROUNDING)
        return np.sort(np.argsort(-shares, kind="stable")[: self.size])

    def matrix(self, settings: Floats) -> Floats:
        """A row for each setting, and a column for each of `term_names`."""
        if not len(settings):
            return np.empty((0, self.size))
        return self._every_column(settings)[:, self._kept]

    @property
    def column_terms(self) -> list[Term]:
        """The term of each column. One with a category of three or more levels has several."""
        every = [term for term in self.terms for _ in range(_width(self.design, term))]
        return [every[k] for k in self._kept]

    @property
    def term_names(self) -> list[str]:
        every = []
        for term in self.terms:
            has_category = any(self.design.factors[k].is_category for k in term)
            every += self.design.column_names(term) if has_category else [self.design.name(term)]
        return [every[k] for k in self._kept]


least_runs = Polynomial.least_runs
