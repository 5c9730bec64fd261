"""A space's settings in coded units, in which each range runs from -1 to 1."""

from dataclasses import replace

import numpy as np

from farina.experiment.terms import Design, Term
from farina.planning.region import Region
from farina.planning.space import Space
from farina.records import Floats, Indices
from farina.tables.samples import Column


def level_counts(space: Space) -> Floats:
    """How many values each factor can take: infinitely many without a step."""
    counts = []
    for own in space.factors.ranges:
        if own.choices is not None:
            counts.append(float(len(own.choices)))
        elif own.step:
            counts.append(round((own.high - own.low) / own.step) + 1)
        else:
            counts.append(np.inf if own.high > own.low else 1)
    return np.array(counts, float)


def varied(space: Space) -> Indices:
    """The places of the factors that are not fixed."""
    return np.flatnonzero(level_counts(space) > 1)


def graded(space: Space) -> Indices:
    """The places of the numbers that can be set between their ends."""
    return np.setdiff1d(np.flatnonzero(level_counts(space) > 2), space.factors.categories)


def levels_of(space: Space, place: int) -> Floats:
    """A category's levels, or a number's ends."""
    own = space.factors.ranges[place]
    return np.unique([own.low, own.high]) if own.choices is None else own.choices


def from_coded(space: Space, coded: Floats, places: Indices) -> Floats:
    """`coded` has a column for each of `places`. Other factors are at their lowest."""
    settings = np.tile([levels_of(space, k)[0] for k in range(len(space.columns))], (len(coded), 1))
    for place, shares in zip(places, (coded.T + 1) / 2, strict=True):
        levels = levels_of(space, place)
        if space.columns[place].levels:
            settings[:, place] = levels[np.minimum(shares * len(levels), len(levels) - 1).astype(int)]
        else:
            settings[:, place] = levels[0] * (1 - shares) + levels[-1] * shares
    return settings


def crossed(space: Space, settings: Floats, places: Indices) -> Floats:
    """The settings, once at each combination of the levels of the factors at `places`."""
    for place in places:
        levels = levels_of(space, place)
        count = len(settings)
        settings = np.tile(settings, (len(levels), 1))
        settings[:, place] = np.repeat(levels, count)
    return settings


def even_settings(space: Space) -> Floats:
    """Thousands of settings, spread evenly over what the constraints allow."""
    region = Region(space)
    return region.settings(region.sample)


def coded_design(space: Space, settings: Floats, blocks: Indices | None = None) -> Design:
    """Of the varied factors, coded by their declared ranges, so that designs can be compared."""
    places = varied(space)
    columns = [space.columns[k] for k in places]
    if blocks is not None and len(np.unique(blocks)) > 1:
        block = Column(name="block", levels=[str(label) for label in range(blocks.max() + 1)])
        design = Design.of(columns, np.column_stack([settings[:, places], blocks]), space.mixture, block)
    else:
        design = Design.of(columns, settings[:, places], space.mixture)
    for k, place in enumerate(places):
        factor = design.factors[k]
        if not factor.is_category and not factor.is_component:
            low, high = levels_of(space, place)
            design.factors[k] = replace(factor, center=(low + high) / 2, half_range=(high - low) / 2)
    return design


def model_matrix(design: Design, terms: list[Term], values: Floats | None = None) -> Floats:
    return np.hstack([design.columns(term, values) for term in terms])


def second_order_matrix(space: Space, settings: Floats) -> tuple[Floats, int]:
    """The columns of all terms, and how many of the first belong to main effects."""
    design = coded_design(space, settings)
    main = model_matrix(design, design.main_effects)
    return model_matrix(design, design.main_effects + design.squares + design.interactions), main.shape[1]
