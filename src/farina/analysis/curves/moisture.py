"""From masses or moisture contents to the moisture ratio, MR = (M - Me) / (M0 - Me), with M on a dry basis."""

import re
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from farina.errors import FarinaError
from farina.kinetics.choosing import look_like_ratios, named_equations, rises
from farina.kinetics.equations import Family
from farina.kinetics.parameters import Sketch
from farina.records import Floats
from farina.study import Curves, Moisture
from farina.tables.hints import suggests_mass, suggests_moisture, words
from farina.tables.samples import Column

LEAST_LOSS = 0.3  # of a mass or a moisture, for its fall to be drying and not a loss in storage
_WET = re.compile(r"\b(wb|w b|wet)\b")
_DRY = re.compile(r"\b(db|d b|dry|dm|ds|kg kg|g g)\b")


class Basis(StrEnum):
    MASS = "mass"
    WET = "wet_basis"
    DRY = "dry_basis"
    RATIO = "ratio"


def _basis_of_moisture(column: Column, sketches: list[Sketch]) -> Basis:
    """A percentage that does not say is taken as an oven gives it, of the wet mass."""
    said = words(column.label)
    most = max(sketch.first for sketch in sketches)
    if _WET.search(said):
        return Basis.WET
    is_percentage = "%" in column.label or most > 30  # no food holds thirty times its solids
    return Basis.DRY if _DRY.search(said) or most >= (100 if is_percentage else 1) else Basis.WET


def basis_of(column: Column, sketches: list[Sketch], settings: Curves) -> Basis | None:
    """What the readings of drying curves are; None for other curves."""
    if settings.moisture and settings.moisture.measured_as:
        return Basis(settings.moisture.measured_as)
    named = {equation.family for equation in named_equations(settings.equations)}
    is_asked = bool(settings.moisture or settings.body) or Family.DRYING in named
    if rises(sketches) or (not is_asked and (named or settings.formulas)):
        return None
    is_water = suggests_moisture(column) or suggests_mass(column)
    if look_like_ratios(sketches):
        return Basis.RATIO if is_water or is_asked else None
    dries = np.median([sketch.last < (1 - LEAST_LOSS) * sketch.first for sketch in sketches]) > 0
    if not is_asked and not (is_water and dries):
        return None
    if suggests_moisture(column):
        return _basis_of_moisture(column, sketches)
    return Basis.MASS if suggests_mass(column) else Basis.DRY


@dataclass(frozen=True)
class Drying:
    """One curve's scale."""

    start: float
    end: float
    whole: float | None = None
    """Of a wet basis: 1 or 100."""

    def _dry(self, readings: Floats | float) -> Floats:
        values = np.asarray(readings, float)
        return values / (self.whole - values) if self.whole else values

    def ratio(self, readings: Floats | float) -> Floats:
        ratios: Floats = (self._dry(readings) - self._dry(self.end)) / (self._dry(self.start) - self._dry(self.end))
        return ratios


def drying_of(basis: Basis, times: Floats, readings: Floats, settings: Moisture, equilibrium: float | None) -> Drying:
    """`equilibrium` is this curve's own, if the study gives one."""
    if basis is Basis.RATIO:
        return Drying(1.0, 0.0)
    start = Sketch.of(times, readings).first
    end = 0.0
    if equilibrium is not None:
        end = equilibrium
    elif basis is Basis.MASS:
        end = start * (1 - settings.initial / 100) if settings.initial else float(readings.min())
    whole = None if basis is not Basis.WET else 100.0 if readings.max() >= 1 else 1.0
    if whole and readings.max() >= whole:
        raise FarinaError(f"a moisture of {readings.max():g} cannot be on a wet basis.")
    if start <= end:
        raise FarinaError(f"it starts at {start:g}, which is not above its equilibrium of {end:g}, so it does not dry.")
    return Drying(start, end, whole)
