"""Effective diffusivity, by the slope of ln MR (Crank 1975).

Once drying is under way, only the first term of Fick's series is left: ln MR = constant - λ·D·t / r², where r is half
the thickness or the radius, and λ the first eigenvalue of the shape.
"""

import numpy as np

from farina.errors import FarinaError
from farina.records import Floats, Record
from farina.tables.durations import seconds_in, time_unit

EIGENVALUES = {"slab": np.pi**2 / 4, "cylinder": 2.404825557695773**2, "sphere": np.pi**2}
UNDER_WAY = 0.5  # the moisture ratio below which further terms have died away
LEAST_RATIO = 0.02  # below it, an error in the equilibrium moisture rules the logarithm
LEAST_POINTS = 3


class Diffusivity(Record):
    curve: str
    value: float
    """In m²/s."""
    se: float
    points: int


def seconds_of(unit: str, column: str) -> int:
    if time_unit(unit) is None:
        raise FarinaError(f"a diffusivity needs the unit of '{column}'. Put it in the heading, as in '{column} (min)'.")
    return seconds_in(unit)


def diffusivity(curve: str, seconds: Floats, ratios: Floats, shape: str, millimeters: float) -> Diffusivity | None:
    """None if too few points show a fall. Points weigh as their ratios, since the logarithm magnifies small ones."""
    usable = ratios > LEAST_RATIO
    if len(np.unique(seconds[usable & (ratios < UNDER_WAY)])) >= LEAST_POINTS:
        usable &= ratios < UNDER_WAY
    if len(np.unique(seconds[usable])) < LEAST_POINTS:
        return None
    (slope, _), covariance = np.polyfit(seconds[usable], np.log(ratios[usable]), 1, w=ratios[usable], cov=True)
    factor = (millimeters / 2000) ** 2 / EIGENVALUES[shape]
    if slope >= 0:
        return None
    return Diffusivity(curve=curve, value=-slope * factor, se=np.sqrt(covariance[0, 0]) * factor, points=usable.sum())
