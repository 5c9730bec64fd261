"""What the text of one cell means as a number."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple, Self

from farina.tables.names import is_unit

Mark = Literal["point", "comma"]
Cell = str | float
"""Tidy text ('' for a blank), or a float where the file says that the cell is a number."""

NO_RESULT = "#FORMULA"
"""Stands in a workbook's cell for a formula that was saved without its value."""

_MISSING = {"na", "n/a", "n.a.", "nan", "null", "-", "--", "–", "—", ".", "?", "*", "missing"}
# In any language, most of a spreadsheet's errors end in ! or ?. Its #N/A does not.
_SHEET_ERROR = re.compile(
    r"#[¡¿]?[^\W\d][\w/.]{1,15}[!?]|#(n/?[adv]|n/b|н/д|yok|getting_data)|err:5\d\d", re.IGNORECASE
)
_CELL = re.compile(
    r"(?P<limit>[<≤] ?)?(?P<sign>[-+]?) ?(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?P<power>[eE][-+]?\d+)?"
    r"(?P<spread> ?(?:±|\+/?-) ?[\d.,]+(?:[eE][-+]?\d+)?(?: ?[a-zA-Z]{1,4}\b)?)?(?P<gap> ?)(?P<unit>\D.*)?",
    re.ASCII,
)
_FORMS: dict[Mark, re.Pattern[str]] = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}(?P<s>[,' ])(\d{2,3}(?P=s))*\d{3})(\.\d*)?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}(?P<s>[.' ])(\d{3}(?P=s))*\d{3})(,\d*)?"),
}
# Not numbers, but what people write in a column of numbers.
_STAND_IN = re.compile(
    r"[\[(<>≤≥~$€£] ?[-+]?[.,]?\d[\d.,]*[\])]?|[-+]?\d*[.,]\d+ ?[a-z*]{1,3}|[\d.,]+-|[-+]?inf(inity)?"
    r"|n\.? ?d\.?|<? ?lo[dq]|<? ?b?dl|tr(ace)?\.?|not detected"
)
_REST_OF_DURATION = re.compile(r"(d|days?|h|hrs?|hours?|m|mins?|minutes?) \+?\d", re.IGNORECASE)  # as in 1 h 30 min
_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})
_THOUSANDS_MARKS: dict[Mark, re.Pattern[str]] = {"point": re.compile("[,' ]"), "comma": re.compile("[.' ]")}
_KEPT_AS_WRITTEN = "²³¹⁰⁴⁵⁶⁷⁸⁹ºµ"
_LONGEST_NUMERAL = 80


class Numeral(NamedTuple):
    """A cell's value under each decimal mark; NaN where that mark cannot be meant."""

    point: float
    comma: float
    unit: str = ""
    below_limit: bool = False
    has_spread: bool = False

    @property
    def clue(self) -> Mark | None:
        """The decimal mark that must be meant, if only one can be."""
        if math.isnan(self.comma):
            return "point"
        if math.isnan(self.point):
            return "comma"
        return None


class Percentage(str):
    """A workbook's number that shows with a percent sign. Unlike typed text, it needs no decimal mark."""

    __slots__ = ("shown", "stored")
    shown: float
    stored: float

    def __new__(cls, shown: float, stored: float) -> Self:
        cell = super().__new__(cls, f"{format_number(shown)}%")
        cell.shown = shown
        cell.stored = stored
        return cell

    def __getnewargs__(self) -> tuple[float, float]:  # type: ignore[override]
        return self.shown, self.stored

    @classmethod
    def of_fraction(cls, stored: float) -> Self:
        return cls(without_noise(stored * 100), stored)


def without_noise(value: float) -> float:
    """To a spreadsheet's 15 digits, so that 0.07 times 100 is 7."""
    return float(f"{value:.15g}")


def numeral_of(cell: Cell) -> Numeral | None:
    if isinstance(cell, Percentage):
        return Numeral(cell.shown, cell.shown, "%")
    return parse_numeral(cell) if isinstance(cell, str) else Numeral(cell, cell)


@lru_cache(maxsize=4096)  # the first rows are looked at several times
def parse_numeral(text: str) -> Numeral | None:
    """The number in a text such as `1,234.5`, `<0.05`, `12 %` or `3.1 ± 0.2a`; None if it holds none."""
    if len(text) > _LONGEST_NUMERAL:
        return None
    if not text.isascii():
        text = _with_plain_characters(text)
    parts = _CELL.fullmatch(text)
    if parts is None:
        return None
    unit = parts["unit"] or ""
    if unit and not _can_follow_number(unit, after_space=bool(parts["gap"])):
        return None
    point = _value(parts, "point")
    comma = _value(parts, "comma")
    if math.isnan(point) and math.isnan(comma):
        return None
    return Numeral(point, comma, unit, bool(parts["limit"]), bool(parts["spread"]))


def _with_plain_characters(text: str) -> str:
    """Full-width digits become plain ones; a superscript footnote mark must not."""
    characters = (c if c in _KEPT_AS_WRITTEN else unicodedata.normalize("NFKC", c) for c in text)
    return "".join(characters).translate(_SIGNS)


def _can_follow_number(unit: str, *, after_space: bool) -> bool:
    if not is_unit(unit) or unit[0] in "-([" or _REST_OF_DURATION.match(unit):
        return False
    # One letter right after the digits, as in 2C, is more often part of a label.
    return after_space or len(unit) > 1 or unit in "%g°"


def _value(parts: re.Match[str], mark: Mark) -> float:
    if not _FORMS[mark].fullmatch(parts["digits"]):
        return math.nan
    if parts["power"] and _THOUSANDS_MARKS[mark].search(parts["digits"]):  # 2.103E+03 has a decimal point
        return math.nan
    digits = _THOUSANDS_MARKS[mark].sub("", parts["digits"]).replace(",", ".")
    return float(parts["sign"] + digits + (parts["power"] or ""))


def is_missing(text: str) -> bool:
    """Whether the text is blank, or a usual way to say 'not measured'."""
    return not text or text.lower() in _MISSING


def is_sheet_error(text: str) -> bool:
    """Whether the text is a spreadsheet's error, such as #N/A or #REF!."""
    return _SHEET_ERROR.fullmatch(text) is not None


def is_no_value(text: str) -> bool:
    return is_missing(text) or is_sheet_error(text)


def stands_for_number(text: str) -> bool:
    """Whether the text is no number, but of a kind that people write among numbers, such as `n.d.` or `>100`."""
    is_failed_number = text == NO_RESULT or (text.endswith(("!", "?")) and is_sheet_error(text))
    return is_failed_number or _STAND_IN.fullmatch(text.lower()) is not None


def is_number_like(cell: object) -> bool:
    if isinstance(cell, str):
        return parse_numeral(cell) is not None or stands_for_number(cell)
    return isinstance(cell, float)


def format_number(value: float) -> str:
    """The shortest text that reads back as the same number."""
    if math.isnan(value):
        return ""
    return repr(value + 0.0).removesuffix(".0")  # the sum turns -0 into 0


def as_text(cell: Cell) -> str:
    return format_number(cell) if isinstance(cell, float) else str(cell)
