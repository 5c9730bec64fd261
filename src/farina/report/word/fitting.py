"""Fitting a table to the page in one type size: upright, in landscape, or in several parts. Lengths are in points."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from farina.report.document import TextTable

TYPE_SIZE = 8
CELL_MARGIN = 4  # on each side
UPRIGHT_WIDTH = 510  # 18 cm
LANDSCAPE_WIDTH = 756

_WIDEST_UNWRAPPED = 100  # a longer cell may wrap to make room
_WIDEST_WANTED = 260  # a longer one wraps even where there is room
_WIDEST_HEADING = 75  # the same for a heading
_WIDEST_STUB = LANDSCAPE_WIDTH / 2  # of the columns that each part repeats
_MOST_STUB_COLUMNS = 3
_BREAKS = re.compile("[ \t\r\n]+")  # not the no-break space, which holds a mean and its SD together
_WORDY = re.compile(r"[^\W\d]{3}")  # unlike a number with its interval

# In ems, and no less than in Arial or in DejaVu Sans, which stands in for it on many Linux machines.
_WIDTHS_OF_CHARACTERS = {
    " \xa0.,:;'|/\\ijlI": 0.34,
    "()[]-!frt²³": 0.42,
    '*"°_ckszJL': 0.58,
    "0123456789$?abdeghnopquvxy": 0.64,
    "ABEFKPSTVXYZ": 0.69,
    "CDGHNOQRU&": 0.79,
    "w+−±×<>=": 0.84,
    "mM%": 0.98,
}
_EMS = {character: ems for characters, ems in _WIDTHS_OF_CHARACTERS.items() for character in characters}
_EMS_OF_OTHERS = 1.05


@dataclass(frozen=True)
class Part:
    """The columns that are printed together, by their places in the table, and their widths."""

    columns: list[int]
    widths: list[int]


@dataclass(frozen=True)
class FittedTable:
    parts: list[Part]
    needs_landscape: bool


@dataclass(frozen=True)
class _Column:
    """At its `least` width no word or interval breaks, at `fair` no short cell wraps, and `wanted` is ample."""

    place: int
    least: int
    fair: int
    wanted: int


def fit(table: TextTable) -> FittedTable:
    """A table that is too wide even for landscape is split, and each part repeats the columns that name the rows."""
    columns = [_measured(table, place) for place in range(len(table.header))]
    if _least(columns) <= UPRIGHT_WIDTH:
        return FittedTable([_part(columns, UPRIGHT_WIDTH)], needs_landscape=False)
    groups = [columns] if _least(columns) <= LANDSCAPE_WIDTH else _split(columns, table.numeric)
    return FittedTable([_part(group, LANDSCAPE_WIDTH) for group in groups], needs_landscape=True)


@lru_cache(maxsize=4096)
def _width(text: str) -> float:
    """An accent takes no room of its own."""
    letters = text if text.isascii() else unicodedata.normalize("NFD", text)
    return TYPE_SIZE * sum(_EMS.get(letter, _EMS_OF_OTHERS) for letter in letters if not unicodedata.combining(letter))


def _measured(table: TextTable, place: int) -> _Column:
    heading = table.header[place]
    cells = {row[place] for row in table.rows}
    longest_word = max(map(_width, _BREAKS.split(" ".join([heading, *cells]))))
    longest_cell = max(map(_width, cells), default=0)
    least = min(longest_word, _WIDEST_STUB - 2 * CELL_MARGIN - 1)  # a longer word has to break
    fair = max(least, min(longest_cell, _WIDEST_UNWRAPPED))
    is_wordy = any(map(_WORDY.search, cells))
    least = max(least, fair / 2) if is_wordy else fair  # at less, a sentence would run down the page word by word
    wanted = max(fair, min(longest_cell, _WIDEST_WANTED), min(_width(heading), _WIDEST_HEADING))
    return _Column(place, *(math.ceil(width) + 2 * CELL_MARGIN + 1 for width in (least, fair, wanted)))


def _least(columns: list[_Column]) -> int:
    return sum(column.least for column in columns)


def _part(columns: list[_Column], room: int) -> Part:
    """Spare room goes to the cells first, and then to the headings."""
    widths = [column.least for column in columns]
    widths = _grown(widths, [column.fair for column in columns], room)
    widths = _grown(widths, [column.wanted for column in columns], room)
    return Part([column.place for column in columns], widths)


def _grown(widths: list[int], targets: list[int], room: int) -> list[int]:
    """Those that lack least come first, so that as many as possible reach their target."""
    grown = list(widths)
    spare = room - sum(widths)
    for k in sorted(range(len(widths)), key=lambda k: targets[k] - widths[k]):
        gain = min(targets[k] - widths[k], spare)
        grown[k] += gain
        spare -= gain
    return grown


def _split(columns: list[_Column], numeric: list[bool]) -> list[list[_Column]]:
    """Into as few parts as fit, of about the same width."""
    count = 1
    while count < _MOST_STUB_COLUMNS and not numeric[count] and _least(columns[: count + 1]) <= _WIDEST_STUB:
        count += 1
    stub, rest = columns[:count], columns[count:]
    room = LANDSCAPE_WIDTH - _least(stub)
    fewest = len(_packed(rest, room))
    even = _least(rest) // fewest + max(column.least for column in rest)
    return [stub + group for group in _packed(rest, min(even, room))]


def _packed(columns: list[_Column], room: int) -> list[list[_Column]]:
    groups: list[list[_Column]] = []
    for column in columns:
        if groups and _least(groups[-1]) + column.least <= room:
            groups[-1].append(column)
        else:
            groups.append([column])
    return groups
