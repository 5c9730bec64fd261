"""CSV that is the same on every machine, and whose text no spreadsheet will run."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Any

import numpy as np

from farina.records import Record
from farina.tables.numerals import format_number, parse_numeral

if TYPE_CHECKING:
    import pandas as pd


def cell_text(value: Any) -> str:
    if isinstance(value, float):
        return format_number(float(value))
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    text = "" if value is None else str(value)
    if text.startswith(("=", "+", "-", "@", "\t", "\r")) and len(text) > 1:
        numeral = parse_numeral(text)
        is_plain_number = numeral is not None and not numeral.unit and not numeral.has_spread
        return text if is_plain_number else "'" + text
    return text


def write_csv(file: Any, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(cell_text, header))
    writer.writerows(map(cell_text, row) for row in rows)


@dataclass(frozen=True)
class ResultTable:
    """A table for people. Cells go by position, so a user's column may have any name."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    def csv(self) -> str:
        """Without a byte-order mark, Excel takes anything beyond ASCII to be in the system's code page."""
        file = io.StringIO()
        write_csv(file, self.header, self.rows)
        text = file.getvalue()
        return text if text.isascii() else f"\ufeff{text}"

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [[cell.value if isinstance(cell, Enum) else cell for cell in row] for row in self.rows]
        return pd.DataFrame(rows, columns=list(self.header))


def tabulate(rows: Iterable[Mapping[str, Any]]) -> ResultTable:
    """A table of rows whose keys are all Farina's own. A cell that a row lacks is empty."""
    rows = list(rows)
    header = list(dict.fromkeys(key for row in rows for key in row))
    return ResultTable(header, [[row.get(key) for key in header] for row in rows])


def filled(**tables: ResultTable) -> dict[str, ResultTable]:
    """Those of the tables that have rows."""
    return {name: table for name, table in tables.items() if table.rows}


class Result(Record):
    """What an analysis finds."""

    def tables(self) -> dict[str, ResultTable]:
        """The findings as tables for people, by the names that they have in a study's folder tables/."""
        return {}
