"""Finding the table within a grid: its header, its units, and the rows below it that are not data."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import pandas as pd

from farina.errors import FarinaError, listing
from farina.tables.names import is_unit, tidy, unit_in
from farina.tables.numerals import MISSING, format_number, is_number_like

_CODE = re.compile(r"[A-Za-z]\d{1,2}")
_TOTAL = r"(grand |overall )?(totals?|sum|means?|averages?|avg)"
_SUMMARY = re.compile(
    rf"({_TOTAL}|s\.?d\.?|s\.?e\.?m?|st\.? ?dev|std|cv ?%?|lsd|min(imum)?|max(imum)?|median|n):?", re.I
)
_REMARK = re.compile(r"[#*†`]|(notes?|source)\b|[-=_ ]{3,}$", re.I)
Row = list[Any]


@dataclass
class Header:
    names: list[str]
    """Empty where a column has no name."""
    units: list[str]
    first_data_row: int
    notes: list[str]


def _filled(row: Row) -> int:
    return sum(cell != "" for cell in row)


def _words(row: Row) -> list[str]:
    return [cell for cell in row if cell != "" and not is_number_like(cell)]


def _texts(row: Row) -> list[str]:
    return [format_number(cell) if isinstance(cell, float) else cell for cell in row]


def _numeric_columns(rows: list[Row]) -> list[int]:
    late = rows[len(rows) // 2 :][:20]
    numbers = Counter(k for row in late for k, cell in enumerate(row) if is_number_like(cell))
    filled = Counter(k for row in late for k, cell in enumerate(row) if cell != "" and str(cell).lower() not in MISSING)
    return [k for k in numbers if numbers[k] * 2 >= filled[k]]


def _is_units_row(row: Row, numeric: list[int]) -> bool:
    if set(row) <= {"", "-", "–", "[-]", "(-)"}:
        return True
    cells = [row[k] for k in numeric if row[k] != "" and str(row[k]).lower() not in MISSING]
    if not cells or any(
        is_number_like(cell) and not (cell == "1" or (is_unit(str(cell)) and "/" in cell)) for cell in cells
    ):
        return False
    return (
        all(map(isinstance, cells, [str] * len(cells)))
        and len(_words(cells)) * 2 > len(cells)
        and (sum(map(is_unit, cells)) * 2 >= len(cells) or len(cells) > 1)
    )


def _header_merit(row: Row) -> float:
    words = _words(row)
    minor = len(words) > 1 and (all(map(_CODE.fullmatch, words)) or all(map(is_unit, words)))
    return len(set(words)) + (_filled(row) - len(set(words))) * 0.01 - 0.5 * minor


def _join_upper_row(names: list[str], upper: list[str]) -> list[str]:
    """A two-row header: the upper row names the blanks, and tells repeated names apart."""
    counts, joined, group = Counter(names), [], ""
    for name, above in zip(names, upper, strict=True):
        group = above or group
        joined.append(f"{group} {name}".strip() if name and counts[name] > 1 else name or above)
    return joined


def find_header(head: list[Row]) -> Header:
    width = max(map(len, head), default=0)
    numbered = [(k, row + [""] * (width - len(row))) for k, row in enumerate(head) if _filled(row)]
    if not numbered:
        raise FarinaError("it is empty.")
    rows = [row for _, row in numbered]
    numeric, fullest = _numeric_columns(rows), max(map(_filled, rows))

    def is_data(row: Row) -> bool:
        cells = [row[k] for k in numeric if row[k] != ""]
        return _filled(row) >= 0.75 * fullest and sum(map(is_number_like, cells)) * 2 > len(cells)

    first_full = next(k for k, row in enumerate(rows) if _filled(row) >= 0.75 * fullest)
    first_data = next((k for k, row in enumerate(rows) if is_data(row)), first_full + 1)
    wide = [k for k in range(first_data) if _filled(rows[k]) * 2 > _filled(rows[min(first_data, len(rows) - 1)])]
    # With nothing wide above the first row of numbers, those numbers are the names, as in spectra.
    at = max(wide, key=lambda k: _header_merit(rows[k])) if wide else min(first_data, len(rows) - 1)
    while at - 1 in wide and _is_units_row(rows[at], numeric) and all(map(is_unit, _words(rows[at]))):
        at -= 1
    if not _words(rows[at]):
        raise FarinaError(f"row {numbered[at][0] + 1} holds only numbers. Add a row of column names above it.")
    names, notes = _texts(rows[at]), []
    named = [k for k, name in enumerate(names) if name]
    side_by_side = len({names[k] for k in named}) < len(named) and any(
        all(row[k] == "" for row in rows[at : at + 3]) for k in range(named[0], named[-1])
    )
    if at and numbered[at - 1][0] + 1 == numbered[at][0] and _filled(rows[at - 1]) > 1 and not side_by_side:
        names = _join_upper_row(names, _texts(rows[at - 1]))
    if at:
        notes.append(f"The header is row {numbered[at][0] + 1}; the rows above it are not data.")
    units = [unit_in(name) for name in names]
    if at + 1 < len(rows) and _is_units_row(rows[at + 1], numeric):
        at += 1
        below = [text[1:-1] if re.fullmatch(r"[(\[].*[)\]]", text) else text for text in _texts(rows[at])]
        units = [
            text if name and text not in ("", "-", "–", "1") else unit
            for name, text, unit in zip(names, below, units, strict=True)
        ]
        names = [name or text for name, text in zip(names, below, strict=True)]
        notes.append(f"Row {numbered[at][0] + 1} holds units.")
    repeated = [name for name, count in Counter(names).items() if name and count > 1]
    if repeated:
        raise FarinaError(
            f"the header repeats {listing(repeated, 4)}. Give each column its own name or, if several tables "
            "stand side by side, choose one with --range (study setting 'range'), such as B5:E40."
        )
    return Header(names, units, numbered[at][0] + 1, notes)


def drop_non_data(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Without blank rows, remarks, and summary rows or footnotes at the end."""
    present = cells.notna()
    for column in cells.columns[cells.dtypes == "object"]:
        present[column] &= ~cells[column].isin([cell for cell in cells[column].unique() if not str(cell).strip()])
    counts = present.sum(axis=1)
    kept = counts.index[counts > 0]

    def label(row: int) -> str:
        return tidy(str(cells.loc[row][present.loc[row]].iloc[0]))

    dropped = []
    if cells.shape[1] > 1 and cells.dtypes.iloc[0] == "object":
        leading = cells.iloc[:, 0][present.iloc[:, 0]]
        marked = [text for text in leading.unique() if isinstance(text, str) and _REMARK.match(text)]
        dropped = [r for r in leading.index[leading.isin(marked)] if counts[r] == 1 or set(label(r)) <= set("-=_ ")]
    rest = kept.difference(dropped)
    end = len(rest)
    while end > 1 and len(rest) - end < 20:
        text = label(rest[end - 1])
        footnote = counts[rest[end - 1]] == 1 and cells.shape[1] > 2 and text.count(" ") > 2
        if not (footnote or _SUMMARY.fullmatch(text)):
            break
        end -= 1
    tail = list(rest[end:])
    # A last treatment that merely happens to be called N, SD or Max is data.
    totals = [row for row in tail if re.fullmatch(_TOTAL + ":?", label(row), re.I)]
    if totals:
        column = present.loc[totals[0]].idxmax()
        totals = [] if (cells.loc[rest[:end], column] == cells.loc[totals[0], column]).any() else totals
    dropped += [row for row in tail if (totals and row >= totals[0]) or not _SUMMARY.fullmatch(label(row))]
    notes += [
        f"Row {row + 1} ('{label(row)[:40]}') is a remark or a summary, not data." for row in sorted(dropped)[:20]
    ]
    rest = kept.difference(dropped)
    return cells if len(rest) == len(cells) else cells.loc[rest]
