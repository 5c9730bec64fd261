"""What the text of one cell means as a number."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from farina.tables.names import is_unit

Mark = Literal["point", "comma"]
MISSING = {"na", "n/a", "n.a.", "nan", "null", "-", "--", "–", "—", ".", "?", "missing", "#n/a", "#na"}
SHEET_ERRORS = {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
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
    r"|n\.? ?d\.?|<? ?lo[dq]|<? ?b?dl|tr(ace)?\.?|not detected|#[a-z/0]+[!?]"
)
_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})


class Numeral(NamedTuple):
    """A cell's value under each decimal mark; NaN where that mark cannot be meant."""

    point: float
    comma: float
    unit: str = ""
    below_limit: bool = False
    has_spread: bool = False

    @property
    def clue(self) -> Mark | None:
        return "point" if math.isnan(self.comma) else "comma" if math.isnan(self.point) else None


@lru_cache(maxsize=4096)  # the first rows are looked at several times
def parse_numeral(text: str) -> Numeral | None:
    if len(text) > 80:
        return None
    if not text.isascii():  # full-width digits become plain ones; a superscript footnote mark must not
        text = "".join(c if c in "²³¹⁰⁴⁵⁶⁷⁸⁹ºµ" else unicodedata.normalize("NFKC", c) for c in text).translate(_SIGNS)
    match = _CELL.fullmatch(text)
    if match is None:
        return None
    unit = match["unit"] or ""
    if unit and not (is_unit(unit) and unit[0] not in "-([" and (match["gap"] or len(unit) > 1 or unit in "%g°")):
        return None
    values = []
    for mark, form in _FORMS.items():
        if form.fullmatch(match["digits"]):
            digits = re.sub("[,' ]" if mark == "point" else "[.' ]", "", match["digits"]).replace(",", ".")
            values.append(float(match["sign"] + digits + (match["power"] or "")))
        else:
            values.append(math.nan)
    if all(map(math.isnan, values)):
        return None
    return Numeral(values[0], values[1], unit, bool(match["limit"]), bool(match["spread"]))


def stands_for_number(text: str) -> bool:
    return _STAND_IN.fullmatch(text.lower()) is not None


def is_number_like(cell: object) -> bool:
    if isinstance(cell, str):
        return parse_numeral(cell) is not None or stands_for_number(cell)
    return isinstance(cell, float)


def format_number(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return "" if math.isnan(value) else repr(value + 0.0).removesuffix(".0")
