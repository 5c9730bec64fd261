"""What is found about a sheet's looks, whatever the kind of workbook."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

_BUILT_IN_FORMATS = {9: "0%", 10: "0.00%", 20: "h:mm"}
_LITERAL = re.compile(r'"[^"]*"|\\.')
_UNSHOWN = re.compile(r"[_*].|\[(?!h+\])[^\]]*\]", re.IGNORECASE)  # padding, colors, conditions and locales
_HOURS_AND_MINUTES = re.compile(r"\[?h+\]?:mm?", re.IGNORECASE)


class Look(Enum):
    """How a cell shows something other than the value that it stores."""

    PERCENT = auto()
    """0.05 shows as 5%."""
    PERCENT_SIGN = auto()
    """5 shows as 5%."""
    HOURS_AND_MINUTES = auto()
    """A time that shows no seconds."""
    NO_RESULT = auto()
    """A formula that was saved without its value."""


@dataclass
class SheetLooks:
    """Rows and columns count from 0."""

    cells: list[tuple[int, int, Look]] = field(default_factory=list)
    """Each with its row and column. Of two looks for a cell, the later one holds."""
    hidden_rows: list[int] = field(default_factory=list)


def looks_of_styles(format_numbers: list[int], own_formats: dict[int, str]) -> dict[int, Look]:
    """The look of each of Excel's cell styles that has one.

    Parameters
    ----------
    format_numbers
        The number format of each style.
    own_formats
        The codes of the formats that the workbook defines, such as '0.0%'.
    """
    looks = {number: _look_of(code) for number, code in (_BUILT_IN_FORMATS | own_formats).items()}
    return {style: look for style, number in enumerate(format_numbers) if (look := looks.get(number))}


def _look_of(code: str) -> Look | None:
    for_positive_numbers, _, _ = _UNSHOWN.sub("", _LITERAL.sub("", code)).partition(";")
    if "%" in for_positive_numbers:
        return Look.PERCENT
    if _HOURS_AND_MINUTES.fullmatch(for_positive_numbers.strip()):
        return Look.HOURS_AND_MINUTES
    if any(literal.strip('"\\ ') == "%" for literal in _LITERAL.findall(code)):
        return Look.PERCENT_SIGN
    return None
