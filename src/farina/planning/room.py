"""Whether the constraints leave room for any run, and what would if they do not."""

import numpy as np

from farina.analysis.factors import Factors, LinearLimit
from farina.errors import FarinaError
from farina.planning.space import Space
from farina.records import Floats

MOST_NODES = 20_000


def _lowest(factors: Factors, limits: list[LinearLimit], weights: Floats) -> Floats | None:
    """The setting on the steps and within the `limits` whose weighted sum is least; None if there is none."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    widths = factors.high - factors.low
    is_stepped = factors.step > 0
    units = np.where(is_stepped, factors.step, np.where(widths > 0, widths, 1))
    constraints = []
    for limit in limits:
        size = np.abs(limit.weights * units).max() or 1.0
        ends = (np.array([limit.floor, limit.ceiling]) - limit.weights @ factors.low) / size
        constraints.append(LinearConstraint(limit.weights * units / size, *ends))
    bounds = Bounds(0, np.round(widths / units))
    options = {"node_limit": MOST_NODES}
    found = milp(weights * units, integrality=is_stepped, bounds=bounds, constraints=constraints, options=options)
    if found.x is None:
        return None
    setting: Floats = factors.low + np.where(is_stepped, found.x.round(), found.x) * units
    return setting


def _sum_in_words(space: Space, limit: LinearLimit) -> str:
    parts = [
        f"{'-' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):g} × '}{column.name}"
        for column, weight in zip(space.columns, limit.weights, strict=True)
        if weight
    ]
    return " ".join(parts).removeprefix("+ ") or "0"


def _wish_in_words(limit: LinearLimit) -> str:
    if limit.floor == limit.ceiling:
        return f"{limit.floor:g}"
    if np.isinf(limit.floor):
        return f"at most {limit.ceiling:g}"
    if np.isinf(limit.ceiling):
        return f"at least {limit.floor:g}"
    return f"between {limit.floor:g} and {limit.ceiling:g}"


def _nearest_sums(factors: Factors, others: list[LinearLimit], limit: LinearLimit) -> list[str]:
    """The sums that can be reached next below and above what the `limit` allows."""
    below = LinearLimit(weights=limit.weights, floor=-np.inf, ceiling=limit.floor)
    above = LinearLimit(weights=limit.weights, floor=limit.ceiling, ceiling=np.inf)
    sums = []
    for side, sign, end in [(below, -1, limit.floor), (above, 1, limit.ceiling)]:
        if np.isfinite(end) and (setting := _lowest(factors, [*others, side], sign * limit.weights)) is not None:
            sums.append(f"{round(float(setting @ limit.weights), 12) + 0:g}")
    return sums


def _no_room(space: Space) -> FarinaError:
    """Names the first constraint that those before it rule out. A mixture's total, which is listed last, goes first."""
    factors = space.factors
    limits = factors.limits[-1:] + factors.limits[:-1] if space.mixture else factors.limits
    for place, limit in enumerate(limits):
        if _lowest(factors, limits[: place + 1], np.zeros(len(space.columns))) is None:
            within = "the factors' ranges and steps" + (" and the other constraints" if place else "")
            nearest = " or ".join(_nearest_sums(factors, limits[:place], limit))
            return FarinaError(
                f"No setting meets the constraints: {_sum_in_words(space, limit)} should be {_wish_in_words(limit)},"
                f" but the nearest that {within} allow is {nearest}. Change the constraint, or the ranges or steps."
            )
    return FarinaError("No setting meets the constraints exactly. Widen them a little, or the factors' ranges.")


def some_settings(space: Space, count: int, generator: np.random.Generator) -> Floats:
    """Between one and `count` settings that can be run, even where the room is too small to be hit by chance."""
    try:
        return space.sample(count, generator)
    except FarinaError:
        pass
    factors = space.factors
    anywhere = _lowest(factors, factors.limits, np.zeros(len(space.columns)))
    if anywhere is None or factors.violation(anywhere[None])[0] > 0:
        raise _no_room(space)
    settings = factors.decode(generator.random((1, len(space.columns))))
    numbers = np.setdiff1d(np.arange(len(space.columns)), factors.categories)
    settings[0, numbers] = anywhere[numbers]
    return settings
