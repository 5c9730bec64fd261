"""The one table reader, behind `check`, `run`, `predict` and `read_table`."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from farina.errors import FarinaError, all_problems
from farina.records import Indices
from farina.study import Reading
from farina.tables.columns import Cells
from farina.tables.layout import Header, drop_non_data, find_header
from farina.tables.names import resolve, tidy
from farina.tables.numerals import Mark, parse_numeral
from farina.tables.sources import HEAD_ROWS, Grid, open_grid

_PLAIN = {
    mark: re.compile(rf"-?(0|[1-9]\d*)({sign}\d+)?([eE][-+]?\d+)?") for mark, sign in (("point", r"\."), ("comma", ","))
}


@dataclass
class Sheet:
    """A table as understood. A cell that is not understood matters only if its column is used."""

    source: str
    columns: dict[str, Cells]
    file_rows: Indices
    """Where each row stands in the file, counted as a spreadsheet does."""
    notes: list[str]

    def find(self, name: str) -> Cells:
        try:
            return self.columns[name if name in self.columns else resolve(name, list(self.columns))]
        except FarinaError as error:
            raise FarinaError(f"{self.source}: {error}") from None

    def describe(self, position: int, column: str, fault: str) -> str:
        return f"row {self.file_rows[position]}, column '{column}': {fault}"

    def problems(self, columns: Iterable[Cells]) -> list[str]:
        faults = [(k, cells.name, fault) for cells in columns for k, fault in cells.values.faults]
        return [self.describe(*fault) for fault in sorted(faults, key=lambda fault: fault[0])]

    def frame(self, categories: Sequence[str] = ()) -> pd.DataFrame:
        """Numbers as floats, dates as dates, and the rest, columns with faults included, as text."""
        labelled = {self.find(name).name for name in categories}
        data: dict[str, Any] = {}
        for name, cells in self.columns.items():
            if cells.kind == "category" or name in labelled or cells.values.faults:
                data[name] = pd.Series([label or None for label in cells.labels()[0]], dtype="str")
            elif cells.kind == "date":
                data[name] = pd.to_datetime(np.round(cells.values.numbers * 86400), unit="s")
            else:
                data[name] = cells.values.numbers
        frame = pd.DataFrame(data)
        units = {name: c.values.unit if c.kind == "number" else c.unit for name, c in self.columns.items()}
        frame.attrs = {"units": {name: unit for name, unit in units.items() if unit}, "notes": self.notes}
        return frame


def _plain_columns(grid: Grid, first: int, options: Reading) -> tuple[set[int], Mark, bool]:
    """Columns of a large text file that pandas may parse itself, which is many times faster.

    Also their decimal mark, and whether they show it.
    """
    rows = grid.head[first:]
    if grid.separator is None or options.missing_values or (len(grid.head) < HEAD_ROWS and sum(map(len, rows)) < 5000):
        return set(), "point", False
    clues = {n.clue for row in rows[:10] for cell in row[:100] if (n := parse_numeral(cell)) and n.clue}
    mark = options.decimal or (clues.pop() if len(clues) == 1 else "point" if grid.separator == "," else None)
    if mark is None:
        return set(), "point", False
    columns = [set(cells) - {"", "NA"} for cells in zip_longest(*rows, fillvalue="")]
    plain = {k for k, cells in enumerate(columns) if cells and all(map(_PLAIN[mark].fullmatch, cells))}
    return plain, mark, any(not cell.lstrip("-").isdecimal() for k in plain for cell in columns[k])


def _check_row_lengths(grid: Grid, header: Header) -> None:
    """In a text file, cells beyond the header's end mean that the row's cells have shifted."""
    end = max(map(len, grid.head[max(0, header.first_data_row - 2) : header.first_data_row]))
    for k, row in enumerate(grid.head if grid.separator else []):
        if k >= header.first_data_row and any(row[end:]):
            raise FarinaError(
                f"row {k + 1} has {len(row)} cells but the header has {end}. Look there for a stray separator, "
                "such as a decimal comma without quotes, or name every column."
            )


def _read(path: Path, options: Reading) -> Sheet:
    grid = open_grid(path, options)
    header = find_header(grid.head)
    _check_row_lengths(grid, header)
    if not any(cell != "" for row in grid.head[header.first_data_row :] for cell in row):
        raise FarinaError("it has a header but no rows.")
    plain, plain_mark, shown = _plain_columns(grid, header.first_data_row, options)
    notes = grid.notes + header.notes
    body = drop_non_data(grid.body(header.first_data_row, plain, plain_mark), notes)
    if body.empty:
        raise FarinaError("it has a header but no rows.")
    columns = {}
    for k, (name, unit) in enumerate(zip(header.names, header.units, strict=True)):
        cells = Cells(name or f"column {k + 1}", unit, body[k], options, named=bool(name))
        if name or (cells.name not in header.names and any(cells.labels()[0])):
            columns[cells.name] = cells
    clues: Counter[Mark] = sum((cells.clues for cells in columns.values()), Counter([plain_mark] * shown))
    # With no clue at all, 1.234 is a fraction, except beside semicolons, which come with decimal commas.
    has_commas = (
        any("," in str(cell) and parse_numeral(str(cell)) for row in grid.head for cell in row) if not clues else True
    )
    usual: Mark | None = None if has_commas or grid.separator == ";" else "point"
    for cells in columns.values():
        cells.file_mark = next(iter(clues)) if len(clues) == 1 else usual
    if options.decimal == "comma" or (clues["comma"] and not options.decimal):
        notes.append("Numbers have decimal commas.")
    return Sheet(str(path), columns, body.index.to_numpy() + 1, notes)


def read_sheet(path: Path, options: Reading) -> Sheet:
    if not path.is_file():
        raise FarinaError(f"{path}: there is no such file. Check the name and the folder.")
    try:
        return _read(path, options)
    except FarinaError as error:
        raise FarinaError(f"{path}: {error}") from None


def sheet_of(frame: pd.DataFrame) -> Sheet:
    """A DataFrame, under the same rules as a file."""
    columns, options = {}, Reading()
    for label, series in frame.items():
        name = tidy(str(label))
        if name in columns:
            raise FarinaError(f"The table repeats the column '{name}'. Give each column its own name.")
        raw = series.astype(float) if series.dtype.kind in "iuf" else series.astype(object)
        columns[name] = Cells(name, "", raw, options, file_mark="point")
    return Sheet("The table", columns, np.arange(1, len(frame) + 1), [])


def read_table(
    path: str | PathLike[str], columns: Sequence[str] | None = None, categories: Sequence[str] = (), **options: Any
) -> pd.DataFrame:
    """Read a table as `farina check` does.

    `options` are the reading settings of a study: sheet, range, encoding, decimal, dates, missing_values and
    below_limit. A cell that cannot be understood in one of `columns` (default: all) raises a FarinaError.
    `attrs["units"]` and `attrs["notes"]` of the result hold the units and what was assumed.
    """
    try:
        sheet = read_sheet(Path(path), Reading(**options))
    except ValidationError as error:
        from farina.study_file import explain

        raise explain(error, Reading, "read_table") from None
    if columns is not None:
        sheet.columns = {cells.name: cells for cells in map(sheet.find, columns)}
    labelled = {sheet.find(name).name for name in categories}
    problems = sheet.problems(c for c in sheet.columns.values() if c.kind == "number" and c.name not in labelled)
    if problems:
        raise all_problems(sheet.source, problems)
    return sheet.frame(categories)
