"""The maps of a response surface: over each pair of factors that matters, and over a mixture's triangle."""

import numpy as np

from farina.analysis.maps import Map, Plane, pairs_that_matter
from farina.analysis.response_surface import FittedSurface
from farina.analysis.surface_diagnostics import SIGNIFICANCE
from farina.experiment.terms import Term
from farina.records import Floats


def _center(surface: FittedSurface) -> Floats:
    """A mixture is held at the mean blend, and categories and blocks are averaged."""
    center = np.array([np.nan if factor.is_category else factor.center for factor in surface.factors])
    if components := [k for k, factor in enumerate(surface.factors) if factor.is_component]:
        blend = surface.values[:, components].mean(axis=0)
        total = surface.factors[components[0]].half_range
        center[components] = blend * total / blend.sum()  # rounded shares miss their total
    return center


def _p_values(surface: FittedSurface) -> dict[Term, float]:
    """1 for a term without a test."""
    if surface.needs_lenth:
        return dict(zip(surface.column_terms, np.nan_to_num(surface.coefficient_tests().p, nan=1), strict=True))
    tests = {term: surface.test(term).p for term in surface.terms}
    return {term: 1.0 if p is None else p for term, p in tests.items()}


def _places(surface: FittedSurface) -> list[list[int]]:
    """A factor matters if any term with it is significant."""
    p_values = _p_values(surface)
    least_p = {
        k: min(p for term, p in p_values.items() if k in term)
        for k, factor in enumerate(surface.factors)
        if (k,) in surface.terms and not factor.is_category
    }
    ranked = sorted(least_p, key=least_p.__getitem__)
    free = [k for k in ranked if not surface.factors[k].is_component]
    places = pairs_that_matter(free, sum(least_p[k] < SIGNIFICANCE for k in free))
    # A component's own coefficient is no effect, so those with the widest ranges are drawn.
    components = sorted(set(ranked) - set(free), key=lambda k: (-np.ptp(surface.factors[k].levels), k))
    return [sorted(components[:3]), *places] if len(components) >= 3 else places


def surface_maps(surface: FittedSurface) -> list[Map]:
    """The most telling first. There are none where aliasing leaves the surface's shape open."""
    if surface.is_ambiguous:
        return []
    columns = [factor.column for factor in surface.factors]
    planes = [Plane(columns, surface.values, _center(surface), places) for places in _places(surface)]
    return [
        plane.map_of(surface.output, surface.output.bounded(surface.predict(plane.settings)), surface.y)
        for plane in planes
        if plane.has_area
    ]
