"""The model that a design is planned for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product, takewhile

import numpy as np

from farina.errors import FarinaError
from farina.experiment.terms import CodedFactor, Design, Term
from farina.parallel import one_blas_thread
from farina.planning.region import Region, products
from farina.planning.space import Space
from farina.records import Floats, Indices

MOST_TERMS = 500
SLIGHT = 3e-4  # no experiment can estimate a term that differs so little from others, such as curvature across a sliver


def independent_columns(matrix: Floats, tolerance: float = SLIGHT) -> Indices:
    """Those that are no combination of the columns before them."""
    if matrix.shape[0] > matrix.shape[1]:
        matrix = np.asarray(np.linalg.qr(matrix, mode="r"))  # the same angles in fewer rows
    basis = np.empty((0, len(matrix)))
    is_independent = np.zeros(matrix.shape[1], bool)
    for place, column in enumerate(np.ascontiguousarray(matrix.T)):
        rest = column - (basis @ column) @ basis
        rest -= (basis @ rest) @ basis  # a second time, for what rounding left
        length = np.linalg.norm(rest)
        if length > tolerance * max(float(np.linalg.norm(column)), 1):
            basis = np.vstack([basis, rest / length])
            is_independent[place] = True
    return np.flatnonzero(is_independent)


def _factors(space: Space) -> list[CodedFactor]:
    """Only their kinds and levels matter here, since the region has the coordinates."""
    components = space.mixture.places if space.mixture else []
    factors = []
    for k, (column, own) in enumerate(zip(space.columns, space.factors.ranges, strict=True)):
        if own.choices is not None:
            factors.append(CodedFactor(column=column, levels=own.choices, is_category=True))
        else:
            levels = np.unique(np.linspace(own.low, own.high, 3))
            factors.append(CodedFactor(column=column, levels=levels, is_component=k in components))
    return factors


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
    """Only the columns that the region can tell apart: an equality ties some together, as two steps do a square."""

    name: str
    """linear, interactions or quadratic"""
    region: Region
    pairs: Indices
    """Its columns, as products of the region's coordinates."""

    @staticmethod
    def each(region: Region) -> Iterator["Polynomial"]:
        """From the linear model up, each with more terms than the last."""
        space = region.space
        design = Design(_factors(space), np.empty((0, len(space.columns))))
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
                yield Polynomial(name, region, pairs)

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

    def matrix(self, settings: Floats) -> Floats:
        """A row for each setting, and a column for each of `pairs`."""
        return products(self.region.points(settings), self.pairs)


least_runs = Polynomial.least_runs
