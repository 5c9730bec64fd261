"""Finding the header among a grid's first rows: the columns' names, their units, and where the data begin."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile

from farina.errors import AmbiguityError, FarinaError, Question, listing
from farina.tables.durations import is_duration
from farina.tables.grid import Row
from farina.tables.measurements import unreadable
from farina.tables.names import is_unit, unit_in
from farina.tables.numerals import NO_RESULT, Cell, as_text, is_no_value, is_number_like

_CODE = re.compile(r"[A-Za-z]\d{1,2}")  # such as X1
_UNITS_LABEL = re.compile(r"units?:?", re.IGNORECASE)
_ROW_LABEL = re.compile(r"(units?|symbols?|codes?):?", re.IGNORECASE)
_MOST_ROWS_BELOW_NAMES = 3
_BRACKETED = re.compile(r"[(\[].*[)\]]")
_DASHES = {"", "-", "–", "[-]", "(-)"}
_NO_UNIT = {"", "-", "–", "1"}
_FULL_SHARE = 0.75  # of the fullest row's cells, which a row of the table has at least
_SAMPLED_ROWS = 20
_MERIT_OF_OTHER_CELL = 0.01  # a number or a repeat, where a distinct word has 1
_PENALTY_FOR_CODES = 0.5
_REPEATS_SHOWN = 4


@dataclass(frozen=True)
class Header:
    names: list[str]
    """Empty where a column has no name."""
    units: list[str]
    first_data_row: int
    """Counted from 0."""
    notes: list[str]
    headings: list[tuple[str, ...]] = field(default_factory=list)
    """In a wide table, the cells above each column."""


def find_header(head: list[Row]) -> Header:
    """The header of a table whose first rows are `head`. Titles may stand above it, and units below it."""
    rows, row_numbers = _filled_rows(head)
    numeric = _numeric_columns(rows)
    at = _names_row(rows, numeric)
    if not _words(rows[at]) and NO_RESULT not in rows[at]:
        raise FarinaError(f"row {row_numbers[at]} holds only numbers. Add a row of column names above it.")
    names = _texts(rows[at])
    notes = []
    if at > 0:
        notes.append(f"The header is row {row_numbers[at]}; the rows above it are not data.")
        upper = rows[at - 1]
        is_adjacent = row_numbers[at - 1] + 1 == row_numbers[at]
        if is_adjacent and _filled(upper) > 1 and not _tables_side_by_side(rows, at):
            names = _join_upper_row(names, _texts(upper))
    units = [unit_in(name) for name in names]
    below = _rows_below_names(rows, at, numeric)
    units_row = _units_row(rows, below)
    for k in below:
        if k == units_row:
            names, units = _join_units_row(names, units, _without_label(_texts(rows[k])))
        else:
            names = [name or symbol for name, symbol in zip(names, _texts(rows[k]), strict=True)]
        notes.append(f"Row {row_numbers[k]} holds {'units' if k == units_row else 'symbols or descriptions'}.")
    if NO_RESULT in names:
        raise FarinaError(f"in row {row_numbers[at]}, a column has no name: {unreadable(NO_RESULT)}")
    _refuse_repeats(names)
    return Header(names, units, first_data_row=row_numbers[at + len(below)], notes=notes)


def _rows_below_names(rows: list[Row], names_row: int, numeric: list[int]) -> list[int]:
    """The rows of units and symbols between the names and the data."""
    below = range(names_row + 1, min(names_row + 1 + _MOST_ROWS_BELOW_NAMES, len(rows)))
    found = list(takewhile(lambda k: _is_units_row(rows[k], numeric), below))
    # Words below the last row of units or symbols are a sample, whose values were not obtained.
    last_known = max((k for k in found if _unit_count(rows[k]) or _holds_symbols(rows[k])), default=names_row + 1)
    return [k for k in found if k <= last_known]


def _units_row(rows: list[Row], below: list[int]) -> int | None:
    """The one labelled so, or with most units. In a tie the lower wins, since symbols such as T are units too."""
    candidates = [k for k in below if not _holds_symbols(rows[k])]
    return max(candidates, key=lambda k: (_is_labelled(rows[k], _UNITS_LABEL), _unit_count(rows[k]), k), default=None)


def _unit_count(row: Row) -> int:
    return sum(is_unit(word) for word in _words(row) if word not in _DASHES)


def _is_labelled(row: Row, label: re.Pattern[str]) -> bool:
    return any(map(label.fullmatch, _words(row)[:1]))


def _holds_symbols(row: Row) -> bool:
    if _is_labelled(row, _ROW_LABEL):
        return not _is_labelled(row, _UNITS_LABEL)
    words = _words(row)
    codes = [word for word in words if _CODE.fullmatch(word) and not is_unit(word)]
    return bool(codes) and len(codes) * 2 >= len(words)


def _without_label(texts: list[str]) -> list[str]:
    """The word 'unit' at the start of the row of units is not the first column's unit."""
    return ["", *texts[1:]] if _UNITS_LABEL.fullmatch(texts[0]) else texts


def _is_value(cell: Cell) -> bool:
    return is_number_like(cell) or is_duration(str(cell))


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _words(row: Row) -> list[str]:
    return [cell for cell in row if isinstance(cell, str) and cell and not _is_value(cell)]


def _texts(row: Row) -> list[str]:
    return [as_text(cell) for cell in row]


def _has_value(cell: Cell) -> bool:
    return not is_no_value(str(cell))


def _filled_rows(head: list[Row]) -> tuple[list[Row], list[int]]:
    """The rows that are not blank, padded to one width, and their numbers in the file, from 1."""
    width = max(map(len, head), default=0)
    rows = []
    row_numbers = []
    for number, row in enumerate(head, 1):
        if _filled(row):
            rows.append(row + [""] * (width - len(row)))
            row_numbers.append(number)
    if not rows:
        raise FarinaError("it is empty.")
    return rows, row_numbers


def _numeric_columns(rows: list[Row]) -> list[int]:
    """The columns that hold mostly numbers, judged from rows well below any titles."""
    middle = len(rows) // 2
    numeric = []
    for k, cells in enumerate(zip(*rows[middle : middle + _SAMPLED_ROWS], strict=True)):
        numbers = sum(map(_is_value, cells))
        if numbers and numbers * 2 >= sum(map(_has_value, cells)):
            numeric.append(k)
    return numeric


def _first_data_row(rows: list[Row], numeric: list[int]) -> int:
    """The first full row of numbers or, in a table without numbers, the row after the first full one."""
    enough = _FULL_SHARE * max(map(_filled, rows))
    full_rows = [k for k, row in enumerate(rows) if _filled(row) >= enough]
    for k in full_rows:
        cells = [rows[k][column] for column in numeric]
        if sum(map(_is_value, cells)) * 2 > _filled(cells):
            return k
    return full_rows[0] + 1


def _names_row(rows: list[Row], numeric: list[int]) -> int:
    """Of the wide rows above the data, the one that is most like a row of names."""
    first_data = _first_data_row(rows, numeric)
    data_row = min(first_data, len(rows) - 1)
    wide = [k for k in range(first_data) if _filled(rows[k]) * 2 > _filled(rows[data_row])]
    if not wide:  # then the first row of numbers holds the names, as in spectra
        return data_row
    best = max(wide, key=lambda k: _merit_as_names(rows[k]))
    while best - 1 in wide and _is_units_row(rows[best], numeric) and all(map(is_unit, _words(rows[best]))):
        best -= 1
    return best


def _merit_as_names(row: Row) -> float:
    """Distinct words count. In a tie, a row of nothing but codes or nothing but units loses."""
    if _is_labelled(row, _ROW_LABEL) and (_unit_count(row) or any(map(_CODE.fullmatch, _words(row)))):
        row = row[1:]
    words = _words(row)
    distinct = len(set(words))
    merit = distinct + (_filled(row) - distinct) * _MERIT_OF_OTHER_CELL
    if len(words) > 1 and (all(map(_CODE.fullmatch, words)) or all(map(is_unit, words))):
        merit -= _PENALTY_FOR_CODES
    return merit


def _is_measurement(cell: Cell) -> bool:
    """A number, but not one of the units that look like numbers, such as 1 or 100 g/kg."""
    if not isinstance(cell, str):
        return True
    if not _is_value(cell):
        return False
    is_ratio = "/" in cell and is_unit(cell)
    return cell != "1" and not is_ratio


def _is_units_row(row: Row, numeric: list[int]) -> bool:
    """Whether the row holds only dashes, or holds words where the other rows hold numbers."""
    if set(row) <= _DASHES:
        return True
    cells = [row[k] for k in numeric if _has_value(row[k])]
    if any(map(_is_measurement, cells)):
        return False
    if len(_words(cells)) * 2 <= len(cells):
        return False
    return len(cells) > 1 or is_unit(as_text(cells[0]))  # one word alone may be a typo in the first row of data


def _tables_side_by_side(rows: list[Row], names_row: int) -> bool:
    """Whether names repeat, and a blank column stands among them."""
    names = _texts(rows[names_row])
    named = [k for k, name in enumerate(names) if name]
    if len({names[k] for k in named}) == len(named):
        return False
    top_rows = rows[names_row : names_row + 3]
    return any(all(row[k] == "" for row in top_rows) for k in range(named[0], named[-1]))


def _join_upper_row(names: list[str], upper: list[str]) -> list[str]:
    """A two-row header: the upper row names the blanks, and tells repeated names apart."""
    counts = Counter(names)
    joined = []
    group = ""
    for name, above in zip(names, upper, strict=True):
        group = above or group  # a heading reaches to the next one
        if not name:
            joined.append(above)
        elif counts[name] > 1:
            joined.append(f"{group} {name}".strip())
        else:
            joined.append(name)
    return joined


def _join_units_row(names: list[str], units: list[str], below: list[str]) -> tuple[list[str], list[str]]:
    """The names and units, given the row below the names. Where a name is lacking, that row supplies it."""
    names = names.copy()
    units = units.copy()
    for k, text in enumerate(below):
        if _BRACKETED.fullmatch(text):
            text = text[1:-1]
        if not names[k]:
            names[k] = text
        elif text not in _NO_UNIT:
            units[k] = text
    return names, units


def _refuse_repeats(names: list[str]) -> None:
    repeated = [name for name, count in Counter(names).items() if name and count > 1]
    if repeated:
        raise AmbiguityError(
            f"the header repeats {listing(repeated, _REPEATS_SHOWN)}. Give each column its own name or, if several "
            "tables stand side by side, choose one with --range (study setting 'range'), such as B5:E40.",
            Question("range"),
        )
