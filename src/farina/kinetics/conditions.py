"""The terms in which the logarithm of a rate is linear: Arrhenius' for a temperature, and straight lines otherwise."""

import re
from dataclasses import dataclass

from farina.errors import FarinaError
from farina.records import Floats
from farina.tables import deriving
from farina.tables.hints import suggests_temperature, words
from farina.tables.names import find_typed_name, unit_in
from farina.tables.samples import Column

GAS_CONSTANT = 8.314462618e-3  # kJ/(mol K)
_USUAL_KELVIN = (240, 400)


@dataclass(frozen=True)
class Thermometer:
    """A scale of temperature."""

    unit: str
    zero: float
    """Added to a reading, it gives degrees above absolute zero."""
    degree: float = 1.0
    """In kelvin."""

    def kelvin(self, readings: Floats) -> Floats:
        return (readings + self.zero) * self.degree

    def formula(self, name: str) -> str:
        """-1/RT, whose coefficient is the activation energy in kJ/mol."""
        return f"-1 / ({GAS_CONSTANT * self.degree!r} * ({name} + {self.zero!r}))"

    def term(self, readings: Floats) -> Floats:
        values: Floats = deriving.evaluate(self.formula("T"), {"T": readings})
        return values


CELSIUS = Thermometer("°C", 273.15)
KELVIN = Thermometer("K", 0.0)
FAHRENHEIT = Thermometer("°F", 459.67, 5 / 9)


def _declared_scale(column: Column) -> Thermometer | None:
    unit = column.unit or unit_in(column.name)
    said = words(unit or column.name)
    for scale, spellings in ((KELVIN, "k|kelvin"), (FAHRENHEIT, "f|fahrenheit"), (CELSIUS, "c|celsius")):
        if re.search(rf"\b(deg|o)?({spellings})$", said):
            return scale
    return None


def thermometer(column: Column, readings: Floats) -> Thermometer:
    """Degrees Celsius, unless the column says otherwise."""
    if column.levels:
        raise FarinaError(f"'{column.name}' holds categories, where temperatures are needed. Type them as numbers.")
    scale = _declared_scale(column)
    if scale is None and _USUAL_KELVIN[0] < readings.min() and readings.max() < _USUAL_KELVIN[1]:
        raise FarinaError(
            f"'{column.name}' may be in kelvin or in °C. Put the unit in its heading, as in '{column.name} (K)'."
        )
    scale = scale or CELSIUS
    if scale.kelvin(readings).min() <= 0:
        raise FarinaError(f"'{column.name}' has the value {readings.min():g}, which is below absolute zero.")
    return scale


def find_temperature(conditions: list[Column]) -> Column | None:
    """None unless exactly one of them is named as a temperature."""
    named = [column for column in conditions if not column.levels and suggests_temperature(column)]
    return named[0] if len(named) == 1 else None


def arrhenius_input(columns: list[Column], values: Floats, name: str | None) -> tuple[int, Thermometer] | None:
    """The place and the scale of the temperature among `columns`; None if there is none, or its unit is in doubt."""
    named = [column for column in columns if name and find_typed_name(name, [column.name])]
    column = named[0] if named else find_temperature(columns)
    if column is None:
        return None
    place = columns.index(column)
    try:
        return place, thermometer(column, values[:, place])
    except FarinaError:
        return None
