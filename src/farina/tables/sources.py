"""From a file to a grid of cells: text through chardet, CleverCSV and pandas; workbooks through calamine."""

import csv
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from farina.errors import FarinaError, listing
from farina.study import Reading
from farina.tables import limits
from farina.tables.names import resolve, tidy
from farina.tables.numerals import Mark, is_number_like

HEAD_ROWS = 200
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
# Other single-byte encodings cannot be told from this one by a few accents, so they must be named.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


@dataclass
class Grid:
    head: list[list[Any]]
    """The first rows; a cell is tidy text, or a float where the file says that it is a number."""
    body: Callable[[int, set[int], Mark], pd.DataFrame]
    """(first row, columns that look like plain numbers, their mark) -> cells, indexed by row and column from 0."""
    separator: str | None = None
    notes: list[str] = field(default_factory=list)


def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**k for k, letter in enumerate(reversed(letters.upper())))


def _separator(text: str) -> str:
    lines = [line[:2000] for line in text[:400_000].splitlines()[:HEAD_ROWS] if line.strip()]
    sample = lines[-40:]  # past any title rows
    # A separator is on most lines. Commas and spaces also live inside cells, so they are the last resort.
    common = [mark for mark in _SEPARATORS if sum(mark in line for line in sample) > 0.7 * len(sample)]
    candidates = [mark for mark in common if mark != " "] or common
    if len(candidates) < 2:
        return candidates[0] if candidates else ","
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(sample), delimiters=candidates, method="consistency")
    return dialect.delimiter if dialect and dialect.delimiter else candidates[1]


def _decode(path: Path, named: str | None) -> tuple[str, str]:
    import chardet

    content = path.read_bytes()
    found = named or chardet.detect(content, max_bytes=len(content) or 1, include_encodings=_ENCODINGS)["encoding"]
    encoding = "utf-8" if found in (None, "ascii") else str(found)
    try:
        text = content.decode(encoding)
    except LookupError:
        raise FarinaError(f"'{encoding}' is not an encoding. Try utf-8 or cp1252.") from None
    except UnicodeError:
        raise FarinaError("it is not text in the expected encoding. Name the right one with --encoding.") from None
    if "\0" in text:
        raise FarinaError("it is not a text table. Save it as CSV or xlsx, or name its encoding with --encoding.")
    return text.removeprefix("\ufeff"), encoding


def _lines(text: str) -> Iterator[str]:
    for line in re.finditer(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n", text):
        limits.refuse_above(limits.MAX_LINE, line.end() - line.start(), "characters in one row")
        yield line[0].lstrip(" ")


def _head(text: str, separator: str) -> list[list[str]]:
    head = []
    try:
        for row in islice(csv.reader(_lines(text), delimiter=separator, skipinitialspace=True), HEAD_ROWS):
            limits.check_shape(1, len(row))
            head.append([tidy(cell) for cell in row])
    except csv.Error as error:
        raise FarinaError(f"a quotation mark near row {len(head) + 1} is never closed ({error}).") from None
    return head


def open_text(path: Path, options: Reading) -> Grid:
    text, encoding = _decode(path, options.encoding)
    lines = text.count("\n") or text.count("\r")
    limits.check_shape(lines, 1)
    declared = re.match(r'"?sep=([^\w\r\n"])"?[ \t]*(?=[\r\n])', text)
    separator = declared[1] if declared else _separator(text)
    head = _head(text, separator)
    if declared:
        head[0] = []
    width = max(map(len, head), default=0)
    limits.check_shape(lines, width)

    def read(first: int, plain: set[int], mark: Mark) -> pd.DataFrame:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                path.absolute(),
                encoding=encoding,
                compression=None,
                sep=r"\s+" if separator == " " else separator,
                names=list(range(width)),
                index_col=False,
                skiprows=first,
                dtype=dict.fromkeys(set(range(width)) - plain, object),
                decimal="." if mark == "point" else ",",
                keep_default_na=False,
                na_values={column: ["", "NA"] if column in plain else [""] for column in range(width)},
                skip_blank_lines=False,
                skipinitialspace=True,
            )

    def body(first: int, plain: set[int], mark: Mark) -> pd.DataFrame:
        try:
            cells = read(first, plain, mark)
            if failed := {k for k in plain if cells[k].dtype.kind not in "if"}:  # a typo further down
                cells = read(first, plain - failed, mark)
        except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
            cause = str(error).rpartition("error: ")[2].strip().replace("EOF inside string", "an open quotation mark")
            raise FarinaError(f"{cause}. Look there for a stray separator or quotation mark.") from None
        return cells.set_axis(range(first, first + len(cells)))

    note = f"Text in {encoding}, separated by {_SEPARATORS.get(separator, repr(separator))}."
    is_guessed = options.encoding is None and encoding.endswith("1252")
    return Grid(head, body, separator, [note + " If names look wrong, use --encoding." * is_guessed])


def _check_unpacked(path: Path) -> None:
    """Calamine allocates the whole rectangle around a sheet's filled cells, so that is measured first."""
    with zipfile.ZipFile(path) as archive:
        size = sum(item.file_size for item in archive.infolist())
        limits.refuse_above(limits.MAX_UNPACKED_BYTES, size, "bytes when unpacked", "Save the one sheet as CSV.")
        for name in archive.namelist():
            if name == "content.xml" and re.search(rb'rows-spanned="(?!1")', archive.read(name)):
                raise FarinaError("it has cells merged over several rows. Unmerge them, or save it as xlsx.")
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                rows, columns = 0, set()
                for cell in re.finditer(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', archive.read(name)):
                    rows = max(rows, int(cell[2]))
                    columns.add(cell[1])
                width = max((column_number(letters.decode()) for letters in columns), default=0)
                limits.check_shape(rows, width, limits.MAX_WORKBOOK_CELLS)


def _plain(cell: Any) -> Any:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        return float(cell)
    if isinstance(cell, date):
        return cell.isoformat()
    return tidy(str(getattr(cell, "value", cell)))


def _choose_sheet(book: Any, wanted: str | None) -> str:
    if wanted is not None:
        return resolve(wanted, book.sheet_names, "sheet")
    names = [s.name for s in book.sheets_metadata if "WorkSheet" in str(s.typ) and str(s.visible).endswith(".Visible")]

    def holds_table(name: str) -> bool:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=50)
        cells = [[_plain(cell) for cell in row if cell != ""] for row in rows]
        return sum(len(row) > 1 and any(map(is_number_like, row)) for row in cells) >= 3

    candidates = names if len(names) == 1 else [name for name in names if holds_table(name)]
    if len(candidates) != 1:
        raise FarinaError(
            f"the table could be on any of the sheets {listing(candidates or names)}. Name one with --sheet."
        )
    return str(candidates[0])


def open_workbook(path: Path, options: Reading) -> Grid:
    import python_calamine

    has_merges = path.suffix.lower() != ".ods"  # calamine cannot read them there
    try:
        if zipfile.is_zipfile(path):
            _check_unpacked(path)
        with path.open("rb") as file:  # by content, whatever the case of the extension
            book = python_calamine.CalamineWorkbook.from_filelike(file)
        name = _choose_sheet(book, options.sheet)
        sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
        limits.check_shape(sheet.total_height, sheet.total_width, limits.MAX_WORKBOOK_CELLS)
        rows = [list(map(_plain, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    except (FarinaError, KeyboardInterrupt):
        raise
    except BaseException as error:  # calamine's panics do not derive from Exception
        raise FarinaError(f"it is damaged, locked or not a workbook ({error}). Open it and save it again.") from None
    for (top, left), (bottom, _) in (has_merges and sheet.merged_cell_ranges) or []:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]

    def body(first: int, plain: set[int], mark: Mark) -> pd.DataFrame:
        return pd.DataFrame(rows[first:], index=range(first, len(rows)), dtype=object)

    return Grid(rows[:HEAD_ROWS], body, notes=[f"Sheet '{name}'."])


def _within(grid: Grid, cells: str) -> Grid:
    """The grid with everything outside a range such as B5:E40 blanked, so that row numbers stay."""
    match = re.fullmatch(
        r"([A-Za-z]{1,3})([1-9]\d{0,6}):([A-Za-z]{1,3})([1-9]\d{0,6})?", cells.replace("$", "").strip()
    )
    if match is None:
        raise FarinaError(f"'{cells}' is not a range. Write it as B5:E40.")
    frame = grid.body(0, set(), "point").fillna("")
    frame = frame.iloc[: int(match[4] or len(frame)), column_number(match[1]) - 1 : column_number(match[3])]
    frame = frame.set_axis(range(frame.shape[1]), axis=1)
    top = min(int(match[2]) - 1, len(frame))
    head: list[list[Any]] = [[]] * top + [
        list(map(_plain, row)) for row in frame.iloc[top : top + HEAD_ROWS].to_numpy()
    ]
    return Grid(head, lambda first, plain, mark: frame.iloc[first:], grid.separator, [*grid.notes, f"Range {cells}."])


def open_grid(path: Path, options: Reading) -> Grid:
    limits.refuse_above(limits.MAX_FILE_BYTES, path.stat().st_size, "bytes")
    grid = open_workbook(path, options) if path.suffix.lower() in WORKBOOKS else open_text(path, options)
    return _within(grid, options.range) if options.range else grid
