"""The effects of a two-level design, with what each is aliased with."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.special import stdtrit

from farina.analysis.response_surface import FittedSurface
from farina.analysis.surface_diagnostics import SIGNIFICANCE
from farina.experiment.aliasing import DETERMINED, MAX_COLUMNS, separable_terms
from farina.experiment.terms import Design, Term
from farina.metrics import finite
from farina.records import Floats, Record

HIGHEST_ORDER = 5
HIGHEST_ALIASED_ORDER = 3
MOST_SETTINGS = 512
LEAST_RESIDUAL_FREEDOM = 3
LEAST_EFFECTS_FOR_LENTH = 7  # where there is some residual to use in its place


class Alias(Record):
    symbol: str
    term: str
    weight: float
    """How much of its effect the estimate holds."""

    @property
    def is_complete(self) -> bool:
        return abs(abs(self.weight) - 1) < DETERMINED


class Effect(Record):
    symbol: str
    term: str
    effect: float
    """From the low level to the high one; for a category, the named level minus the other."""
    se: float | None
    t: float | None
    p: float | None
    t_limit: float | None
    """The size of t at which p is 0.05."""
    simultaneous_t_limit: float | None
    """With no true effect, the largest of all reaches it once in 20 experiments."""
    aliases: list[Alias]

    @property
    def is_significant(self) -> bool:
        return self.p is not None and self.p < SIGNIFICANCE


class ScreeningEffects(Record):
    effects: list[Effect]
    """The largest first."""
    by_lenth: bool


def _products(design: Design, orders: range) -> list[Term]:
    return [term for order in orders for term in combinations(design.varied, order)]


def _higher_interactions(design: Design, terms: list[Term], corners: Floats) -> list[Term]:
    """Those of three or more factors that are orthogonal to everything before them, as in a regular fraction."""
    columns = np.hstack([design.columns(term, corners) for term in terms])
    found = []
    for term in _products(design, range(3, HIGHEST_ORDER + 1)):
        column = design.columns(term, corners)
        if columns.shape[1] < MAX_COLUMNS and np.abs(columns.T @ column).max() < DETERMINED:
            columns = np.hstack([columns, column])
            found.append(term)
    return found


def _with_every_effect(surface: FittedSurface, corners: Floats) -> FittedSurface:
    separable = separable_terms(surface.design, spare_rows=0)
    terms = separable.terms + _higher_interactions(surface.design, separable.terms, corners)
    return replace(surface, separable=separable, terms=terms)


def _aliases(surface: FittedSurface, settings: Floats) -> list[list[Alias]]:
    """For each coefficient, from the alias matrix: the regression of the terms left out on those in the model."""
    design = surface.design
    absent = [term for term in _products(design, range(1, HIGHEST_ALIASED_ORDER + 1)) if term not in surface.terms]
    aliases: list[list[Alias]] = [[] for _ in surface.column_terms]
    regress = np.linalg.pinv(surface.matrix(settings))
    for term in absent:
        weights = regress @ design.columns(term, settings)[:, 0]
        for k in np.flatnonzero(np.abs(weights) > DETERMINED):
            alias = Alias(symbol=design.symbol(term), term=design.name(term), weight=round(weights[k], 6))
            if alias.is_complete or len(term) <= 2:
                aliases[k].append(alias)
    return aliases


def _lacks_error(surface: FittedSurface) -> bool:
    freedom = surface.fit.freedom
    has_many = len(surface.effect_terms) >= LEAST_EFFECTS_FOR_LENTH
    return freedom == 0 or (freedom < LEAST_RESIDUAL_FREEDOM and has_many)


def screening_effects(surface: FittedSurface) -> ScreeningEffects | None:
    """Every effect that the runs can estimate, whether or not `surface` keeps it. None for other designs."""
    design = surface.design
    if not design.is_two_level:
        return None
    corners = np.unique(design.values[design.at_corners], axis=0)
    if not 0 < len(corners) <= MOST_SETTINGS:
        return None
    full = _with_every_effect(surface, corners)
    terms = full.effect_terms
    if not terms:
        return None
    by_lenth = _lacks_error(full)
    tests = full.coefficient_tests(by_lenth)
    p_values = tests.p
    aliases = _aliases(full, np.unique(design.values, axis=0))
    chance_of_each = 1 - (1 - SIGNIFICANCE) ** (1 / len(terms))
    effects = [
        Effect(
            symbol=design.column_symbols(term)[0],
            term=design.column_names(term)[0],
            effect=2 * full.fit.coefficients[k],
            se=finite(2 * tests.errors[k]),
            t=finite(tests.t[k]),
            p=finite(p_values[k]),
            t_limit=finite(-stdtrit(tests.freedom[k], SIGNIFICANCE / 2)),
            simultaneous_t_limit=finite(-stdtrit(tests.freedom[k], chance_of_each / 2)),
            aliases=aliases[k],
        )
        for k, term in enumerate(full.column_terms)
        if term in terms
    ]
    # Rounded, so that equal effects keep the order of their terms on every machine.
    effects.sort(key=lambda found: -float(f"{abs(found.effect):.9g}"))
    return ScreeningEffects(effects=effects, by_lenth=by_lenth)
