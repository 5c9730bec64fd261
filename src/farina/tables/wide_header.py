"""The header of a wide table. Its headings may be numbers, repeat or span columns, so the time's name locates it."""

from collections import Counter

import numpy as np

from farina.tables.dates import looks_like_date
from farina.tables.durations import is_duration
from farina.tables.grid import Row, column_letters
from farina.tables.layout import Header
from farina.tables.names import find_typed_name, is_unit, name_key, unit_in
from farina.tables.numerals import Cell, as_text, is_number_like, numeral_of

_SEARCHED_ROWS = 50
_MOST_ROWS_ABOVE = 2
_MOST_ROWS_BELOW = 3
_LIKE_SIZE = 2  # replicates differ by a smaller factor, and a column of SDs by a larger one
_NO_TEXT = {"", "-", "–"}


def find_wide_header(head: list[Row], time: str, left: int = 0) -> Header | None:
    """None if no cell names the `time`. `left` counts the sheet's columns before the first of `head`."""
    width = max(map(len, head), default=0)
    rows = [row + [""] * (width - len(row)) for row in head]
    found = []
    for at, row in enumerate(rows[:_SEARCHED_ROWS]):
        texts = list(dict.fromkeys(cell for cell in row if isinstance(cell, str) and cell))
        if name := find_typed_name(time, texts):
            found.append(_Block(rows, at, name))
            if found[-1].stands_above_times:
                return found[-1].header(left)
    return found[0].header(left) if found else None


def _is_time(cell: Cell) -> bool:
    return is_number_like(cell) or is_duration(str(cell)) or looks_like_date(str(cell))


def _bare_unit(text: str) -> str:
    """Of a time. 'Day 3' is none."""
    return text.strip("()[]") if is_unit(text) and not any(map(str.isdigit, text)) else ""


class _Block:
    """The rows of the header, around the one in which the time is named."""

    def __init__(self, rows: list[Row], at: int, time: str) -> None:
        self.rows = rows
        self.at = at
        self.time = time
        self.time_columns = [k for k, cell in enumerate(rows[at]) if cell == time]
        self.first = self.time_columns[0]
        self.top = at
        self.end = at + 1
        while self.end < min(len(rows), at + 1 + _MOST_ROWS_BELOW) and self._continues_below():
            self.end += 1
        while self.top > max(0, at - _MOST_ROWS_ABOVE) and self._continues_above():
            self.top -= 1

    @property
    def stands_above_times(self) -> bool:
        return self.end < len(self.rows) and _is_time(self.rows[self.end][self.first])

    def _continues_below(self) -> bool:
        row = self.rows[self.end]
        beside = as_text(row[self.first])
        if beside == self.time:  # merged downwards
            return True
        if beside not in _NO_TEXT:
            return bool(_bare_unit(beside))
        filled = [k for k, cell in enumerate(row) if cell != "" and k != self.first]
        if not all(isinstance(row[k], float) or _is_plain_number(row[k]) for k in filled):
            return True
        return not filled or self._lacks_headings(filled)  # or else they are values whose time is missing

    def _continues_above(self) -> bool:
        row = self.rows[self.top - 1]
        filled = [k for k, cell in enumerate(row) if cell != ""]
        if not filled:
            return False
        if self._lacks_headings(self._measured_columns()):
            return True
        starts_at_curves = filled[0] == self.first + 1
        is_title = len(filled) == 1 and filled[0] <= self.first
        return starts_at_curves or is_title

    def _measured_columns(self) -> list[int]:
        body = self.rows[self.end :]
        return [k for k in range(len(self.rows[0])) if any(row[k] != "" for row in body)]

    def _lacks_headings(self, columns: list[int]) -> bool:
        """Whether the rows so far leave any of the `columns` blank, or head two alike."""
        headings = [tuple(row[k] for row in self.rows[self.top : self.end]) for k in columns]
        return len(set(headings)) < len(headings) or any(set(heading) == {""} for heading in headings)

    def _size(self, column: int) -> list[float]:
        numerals = [numeral_of(row[column]) for row in self.rows[self.end :]]
        return [abs(np.fmin(numeral.point, numeral.comma)) if numeral else np.nan for numeral in numerals]

    def _repeats_left_column(self, column: int) -> bool:
        sizes = np.array([self._size(column - 1), self._size(column)])
        left, own = sizes[:, np.isfinite(sizes).all(axis=0)].sum(axis=1)
        return bool(left / _LIKE_SIZE < own < left * _LIKE_SIZE)

    def _headings(self) -> list[list[str]]:
        """Each column's cells from the top. A merged heading is stored in its first column, and reaches the others."""
        block = self.rows[self.top : self.end]
        headings = [[as_text(row[k]) for row in block] for k in range(len(block[0]))]
        for k in range(1, len(headings)):
            own = headings[k]
            left = headings[k - 1]
            is_after_time = k - 1 in self.time_columns
            if any(own):
                blanks = next(row for row, text in enumerate(own) if text)
                reach = min(blanks, self.at - self.top) if is_after_time else blanks
                own[:reach] = left[:reach]
            elif not is_after_time and self._repeats_left_column(k):
                own[:] = left
        return headings

    def header(self, left: int) -> Header:
        headings: list[tuple[str, ...]] = []
        units = []
        for k, cells in enumerate(self._headings()):
            if k in self.time_columns:
                below = map(_bare_unit, cells[self.at - self.top + 1 :])
                headings.append((self.time,))
                units.append(unit_in(self.time) or next((unit for unit in below if unit != self.time), ""))
            else:
                headings.append(tuple(dict.fromkeys(text for text in cells if text not in _NO_TEXT)))
                units.append("")
        notes = []
        if self.end > 1:
            rows = f"rows {self.top + 1} to {self.end}" if self.end > self.top + 1 else f"row {self.end}"
            notes.append(f"The header is {rows}.")
        return Header(_names(headings, left), units, self.end, notes, headings)


def _is_plain_number(cell: Cell) -> bool:
    numeral = numeral_of(cell)
    return numeral is not None and not numeral.unit


def _names(headings: list[tuple[str, ...]], left: int) -> list[str]:
    """Without a title that stands above all curves. Columns with one heading are told apart by their letters."""
    distinct = {heading for heading in headings if len(heading) > 1}
    titles = {text for text, count in Counter(text for h in distinct for text in h).items() if count == len(distinct)}
    if len(distinct) < 2:
        titles = set()
    names = [", ".join([text for text in heading if text not in titles] or heading) for heading in headings]
    counts = Counter(map(name_key, names))
    return [
        f"{name}, in column {column_letters(left + k + 1)}" if name and counts[name_key(name)] > 1 else name
        for k, name in enumerate(names)
    ]
