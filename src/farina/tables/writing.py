"""CSV that is the same on every machine, and whose text no spreadsheet will run."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from farina.tables.numerals import format_number, parse_numeral

Rows = list[dict[str, Any]]


def cell_text(value: Any) -> str:
    if isinstance(value, float):
        return format_number(float(value))
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    text = "" if value is None else str(value)
    if text.startswith(("=", "+", "-", "@", "\t", "\r")) and len(text) > 1:
        numeral = parse_numeral(text)
        return text if numeral and not numeral.unit and not numeral.has_spread else "'" + text
    return text


def write_csv(file: Any, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(cell_text, header))
    writer.writerows(map(cell_text, row) for row in rows)


def csv_text(rows: Sequence[Mapping[str, Any]], header: Sequence[str] = ()) -> str:
    names = list(dict.fromkeys([*header, *(name for row in rows for name in row)]))
    text = io.StringIO()
    write_csv(text, names, ([row.get(name) for name in names] for row in rows))
    return text.getvalue()


@dataclass(frozen=True)
class ResultTable:
    """A table for people. Cells go by position, so a user's column may have any name."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    def csv(self) -> str:
        text = io.StringIO()
        write_csv(text, self.header, self.rows)
        return text.getvalue()
