"""The one table reader, behind `check`, `run`, `predict` and `read_table`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from farina.errors import FarinaError, all_problems, listing
from farina.records import Indices, Mask
from farina.study import Reading
from farina.tables import limits
from farina.tables.columns import Cells
from farina.tables.durations import SECONDS_PER_DAY
from farina.tables.grid import CellRange, Grid, PlainColumns
from farina.tables.layout import Header, find_header
from farina.tables.names import find_typed_name, resolve, tidy
from farina.tables.numerals import Mark, parse_numeral
from farina.tables.remarks import drop_non_data
from farina.tables.sources import open_grid
from farina.tables.stacking import Stacking
from farina.tables.text_files import find_plain_columns
from farina.tables.wide import stacked
from farina.tables.wide_header import find_wide_header

_NO_ROWS = "it has a header but no rows."
_WRITTEN_IN = "written_in"  # among a DataFrame's attrs
_LABEL_COLUMNS = 2  # in which the names stand, if a table lies on its side


@dataclass
class Sheet:
    """A table as understood. A cell that is not understood matters only if its column is used."""

    source: str
    """What messages call the table."""
    columns: dict[str, Cells]
    file_rows: Indices
    """Where each row stands in the file, counted as a spreadsheet does. A wide table's recur for each curve."""
    notes: list[str]
    """What was assumed in reading it."""
    stacking: Stacking | None = None
    """If the file is wide."""

    def take(self, kept: Mask) -> "Sheet":
        columns = {name: replace(cells, raw=cells.raw[kept]) for name, cells in self.columns.items()}
        stacking = self.stacking.take(kept) if self.stacking else None
        return replace(self, columns=columns, file_rows=self.file_rows[kept], stacking=stacking)

    def find(self, name: str) -> Cells:
        """The column that `name` means, whatever its case, spaces or unit."""
        if name in self.columns:
            return self.columns[name]
        try:
            return self.columns[self.resolve(name, list(self.columns))]
        except FarinaError as error:
            raise FarinaError(f"{self.source}: {error}") from None

    def resolve(self, name: str, names: list[str]) -> str:
        """The one of `names` that `name` means. If there is none, the error says whether a row is called so."""
        row = None if find_typed_name(name, names) else self._row_called(name)
        if row is not None:
            raise FarinaError(
                f"there is no column '{name}', but row {row} is called so. The samples seem to run across the "
                "columns, and Farina needs a row for each. Turn the table: copy it, and use Paste Special > "
                "Transpose on a new sheet."
            )
        return resolve(name, names)

    def _row_called(self, name: str) -> int | None:
        if len(self.file_rows) > limits.MAX_COLUMNS:  # turned, it would be too wide
            return None
        for cells in list(self.columns.values())[:_LABEL_COLUMNS]:
            labels = cells.labels().texts
            rows = [row for row, label in enumerate(labels) if find_typed_name(name, [label])]
            if len(rows) == 1:
                return int(self.file_rows[rows[0]])
        return None

    def describe(self, position: int, column: str, fault: str) -> str:
        """A fault with its place in the file. `position` counts the data rows from 0."""
        place = f"column '{column}'"
        if self.stacking and column in (self.stacking.time, self.stacking.values):
            place = f"column '{self.stacking.file_column(position, column)}'"
        elif self.stacking:
            place = f"'{column}' of column '{self.stacking.file_column(position, column)}'"
        return f"row {self.file_rows[position]}, {place}: {fault}"

    def problems(self, columns: Iterable[Cells]) -> list[str]:
        """Each cell of `columns` that cannot be understood, described in the order of the rows."""
        faults = [(fault, cells.name) for cells in columns for fault in cells.values.faults]
        faults.sort(key=lambda pair: self.file_rows[pair[0].position])
        problems = [self.describe(fault.position, column, fault.message) for fault, column in faults]
        return list(dict.fromkeys(problems))  # a wide table's time is in every curve

    def label_problems(self, cells: Cells) -> list[str]:
        """As `problems`, for a column that is used as categories."""
        return [self.describe(fault.position, cells.name, fault.message) for fault in cells.label_faults]

    def frame(self, categories: Sequence[str] = ()) -> pd.DataFrame:
        """Numbers as floats, dates as dates, and the rest as text: `categories` and columns with faults too."""
        labelled = {self.find(name).name for name in categories}
        data: dict[str, Any] = {}
        for name, cells in self.columns.items():
            if cells.kind == "category" or name in labelled or cells.values.faults:
                data[name] = pd.Series([label or None for label in cells.labels().texts], dtype="str")
            elif cells.kind == "date":
                data[name] = pd.to_datetime(np.round(cells.values.numbers * SECONDS_PER_DAY), unit="s")
            else:
                data[name] = cells.values.numbers
        frame = pd.DataFrame(data)
        frame.attrs = {"units": self._units(), "notes": self.notes}
        if written_in := self._written_in(labelled):
            frame.attrs[_WRITTEN_IN] = written_in
        return frame

    def _written_in(self, labelled: set[str]) -> dict[str, str]:
        """What `sheet_of` needs to know that the numbers were percentages or durations."""
        numeric = [cells for cells in self.columns.values() if cells.kind == "number" and cells.name not in labelled]
        return {
            cells.name: cells.values.unit
            for cells in numeric
            if cells.holds_durations or (cells.values.unit == "%" and cells.shows_percent)
        }

    def _units(self) -> dict[str, str]:
        units = {}
        for name, cells in self.columns.items():
            unit = cells.values.unit if cells.kind == "number" else cells.unit
            if unit:
                units[name] = unit
        return units


def read_table(
    path: str | PathLike[str], columns: Sequence[str] | None = None, categories: Sequence[str] = (), **options: Any
) -> pd.DataFrame:
    """Read a table as `farina check` does.

    The header is found below any titles, and remarks and summary rows are left out. What the file leaves open is
    never guessed: the error names the option that settles it.

    Parameters
    ----------
    path : str or path
        A text file (CSV, or separated by semicolons, tabs, bars or spaces) or a workbook (xlsx, xlsm, xlsb, xls, ods).
    columns : list of str, optional
        The columns to keep, in this order; by default all. Case, spaces and a unit in brackets need not match.
    categories : list of str, optional
        Columns to read as labels even if they hold numbers.
    **options
        The reading settings of a study:

        sheet : str
            The workbook's sheet, if several hold a table.
        range : str
            The cells that hold the table, header included, such as "B5:E40".
        encoding : str
            A text file's encoding, such as "cp1250".
        decimal : {"point", "comma"}
            The decimal mark.
        dates : {"day_first", "month_first"}
            How to read 01/02/2024.
        missing_values : list of str
            Further texts that mean 'not measured', such as "n.d.".
        below_limit : {"zero", "half", "limit", "missing"}
            What a cell such as <0.05 stands for.
        wide : dict
            For a table with a column for each curve, such as {"time": "day", "values": "vitamin C"}. It is returned
            as a long one.

    Returns
    -------
    pandas.DataFrame
        Numbers as floats, dates as dates and the rest as text. A cell that shows 5% is 5, and a duration is in the
        header's unit or else in hours. `attrs["units"]` maps columns to their units, and `attrs["notes"]` lists what
        was assumed.

    Raises
    ------
    FarinaError
        If the file cannot be read, or a cell among the numbers of `columns` cannot be understood.

    Examples
    --------
    >>> import farina
    >>> table = farina.read_table("flatbread.csv", columns=["time", "conductivity"])
    >>> table.shape
    (54, 2)
    """
    sheet = read_sheet(Path(path), _reading_options(options))
    if columns is not None:
        sheet.columns = {cells.name: cells for cells in map(sheet.find, columns)}
    labelled = {sheet.find(name).name for name in categories}
    numeric = [cells for cells in sheet.columns.values() if cells.kind == "number" and cells.name not in labelled]
    problems = sheet.problems(numeric)
    for cells in sheet.columns.values():
        if cells.kind != "number" or cells.name in labelled:
            problems += sheet.label_problems(cells)
    if problems:
        raise all_problems(sheet.source, problems)
    return sheet.frame(categories)


def _reading_options(options: dict[str, Any]) -> Reading:
    try:
        return Reading(**options)
    except ValidationError as error:
        from farina.study_file import explain

        raise explain(error, Reading, "read_table") from None


def sheet_of(frame: pd.DataFrame) -> Sheet:
    """A DataFrame, under the same rules as a file."""
    options = Reading()
    columns = {}
    for label, series in frame.items():
        name = tidy(str(label))
        if name in columns:
            raise FarinaError(f"The table repeats the column '{name}'. Give each column its own name.")
        is_numeric = series.dtype.kind in "iuf"
        columns[name] = Cells(
            name,
            "",
            series.astype(float if is_numeric else object),
            options,
            file_mark="point",
            is_categorical=isinstance(series.dtype, pd.CategoricalDtype),
            written_in=frame.attrs.get(_WRITTEN_IN, {}).get(label, "") if is_numeric else "",
        )
    return Sheet("The table", columns, np.arange(1, len(frame) + 1), [])


def read_sheet(path: Path, options: Reading) -> Sheet:
    """The table in the file at `path`, read under `options`. An error's message begins with the path."""
    if options.wide is None:
        return read_as_saved(path, options)
    sheet = read_as_saved(path, options, time=options.wide.time)
    try:
        return stacked(sheet, options.wide)
    except FarinaError as error:
        raise FarinaError(f"{path}: {error}") from None


def read_as_saved(path: Path, options: Reading, *, time: str | None = None) -> Sheet:
    """With the file's own columns. Given its `time`, the header is read as a wide table's, and may repeat itself."""
    if not path.is_file():
        raise FarinaError(f"{path}: there is no such file. Check the name and the folder.")
    try:
        return _read(path, options, time)
    except FarinaError as error:
        raise FarinaError(f"{path}: {error}") from None


def _read(path: Path, options: Reading, time: str | None) -> Sheet:
    grid = open_grid(path, options)
    left = CellRange.parse(options.range).left if options.range else 0
    header = (find_wide_header(grid.head, time, left) if time else None) or find_header(grid.head)
    _check_row_lengths(grid, header)
    first_cells = chain.from_iterable(grid.head[header.first_data_row :])
    if all(cell == "" for cell in first_cells):
        raise FarinaError(_NO_ROWS)

    plain = find_plain_columns(grid, header.first_data_row, options)
    body, remark_notes = drop_non_data(grid.body(header.first_data_row, plain))
    if body.empty:
        raise FarinaError(_NO_ROWS)
    columns = _columns(header, body, options)

    clues = _decimal_clues(columns.values(), plain)
    file_mark = _file_mark(clues, grid)
    for cells in columns.values():
        cells.file_mark = file_mark

    notes = grid.notes + header.notes + remark_notes
    if hidden := (body.index.intersection(grid.hidden_rows) + 1).tolist():
        notes.append(
            f"Row(s) {listing(hidden)} are hidden in the sheet, and are read like the others. To leave them out, "
            "delete them or list them in the study setting 'exclude_rows'."
        )
    if options.decimal == "comma" or (clues["comma"] and not options.decimal):
        notes.append("Numbers have decimal commas.")
    return Sheet(str(path), columns, body.index.to_numpy() + 1, notes)


def _check_row_lengths(grid: Grid, header: Header) -> None:
    """In a text file, cells beyond the header's end mean that the row's cells have shifted."""
    if grid.separator is None:
        return
    first = header.first_data_row
    header_rows = grid.head[:first][-2:]  # the names may have units below them, or headings above
    width = max(map(len, header_rows))
    for number, row in enumerate(grid.head[first:], first + 1):
        if any(row[width:]):
            raise FarinaError(
                f"row {number} has {len(row)} cells but the header has {width}. Look there for a stray separator, "
                "such as a decimal comma without quotes, or name every column."
            )


def _columns(header: Header, body: pd.DataFrame, options: Reading) -> dict[str, Cells]:
    """Every named column, and every other that holds something."""
    columns = {}
    for k, (name, unit) in enumerate(zip(header.names, header.units, strict=True)):
        if name:
            columns[name] = Cells(name, unit, body[k], options, heading=header.headings[k] if header.headings else ())
            continue
        unnamed = Cells(f"column {k + 1}", unit, body[k], options, named=False)
        if unnamed.name not in header.names and any(unnamed.labels().texts):
            columns[unnamed.name] = unnamed
    return columns


def _decimal_clues(columns: Iterable[Cells], plain: PlainColumns) -> Counter[Mark]:
    clues: Counter[Mark] = Counter()
    if plain.shows_mark:
        clues[plain.mark] += 1
    for cells in columns:
        clues.update(cells.clues)
    return clues


def _file_mark(clues: Counter[Mark], grid: Grid) -> Mark | None:
    """The decimal mark of the file as a whole; None if that cannot be known."""
    if len(clues) == 1:
        (mark,) = clues
        return mark
    if clues:
        return None
    # With no clue at all, 1.234 is a fraction, except beside semicolons, which come with decimal commas.
    texts = map(str, chain.from_iterable(grid.head))
    if grid.separator == ";" or any("," in text and parse_numeral(text) for text in texts):
        return None
    return "point"
