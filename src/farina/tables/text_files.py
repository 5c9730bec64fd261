"""From a text file to a grid of cells, through chardet, CleverCSV and pandas."""

import csv
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path

import pandas as pd

from farina.errors import FarinaError
from farina.study import Reading
from farina.tables import limits
from farina.tables.grid import HEAD_ROWS, CellRange, Grid, PlainColumns, Row, grid_of
from farina.tables.names import tidy
from farina.tables.numerals import Mark, parse_numeral
from farina.tables.workbook_files import is_workbook

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
# Other single-byte encodings cannot be told from this one by a few accents, so they must be named.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^\w\r\n"])"?[ \t]*(?=[\r\n])')
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")

# The sample from which the separator is found.
_SAMPLED_CHARACTERS = 400_000
_SAMPLED_LINES = 40
_SAMPLED_LINE_LENGTH = 2000
_MOST_LINES = 0.7

# Which columns pandas may parse itself.
_LARGE_HEAD_CELLS = 5000
_CLUE_ROWS = 10
_CLUE_COLUMNS = 100
_PLAIN_BLANKS = ["", "NA"]
_PLAIN_NUMBER = {
    "point": re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?"),
    "comma": re.compile(r"-?(0|[1-9]\d*)(,\d+)?([eE][-+]?\d+)?"),
}


@dataclass(frozen=True)
class _TextFile:
    path: Path
    encoding: str
    separator: str
    width: int

    def body(self, first_row: int, plain: PlainColumns) -> pd.DataFrame:
        try:
            cells = self._read(first_row, plain)
            numeric = frozenset(k for k in plain.positions if cells[k].dtype.kind in "if")
            if numeric != plain.positions:  # a typo further down
                cells = self._read(first_row, replace(plain, positions=numeric))
        except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
            _, _, cause = str(error).rpartition("error: ")
            cause = cause.strip().replace("EOF inside string", "an open quotation mark")
            raise FarinaError(f"{cause}. Look there for a stray separator or quotation mark.") from None
        return cells.set_axis(range(first_row, first_row + len(cells)))

    def _read(self, first_row: int, plain: PlainColumns) -> pd.DataFrame:
        if plain.positions:
            _ignore_mixed_types()
        columns = list(range(self.width))
        return pd.read_csv(
            self.path.absolute(),
            encoding=self.encoding,
            compression=None,
            sep=r"\s+" if self.separator == " " else self.separator,
            names=columns,
            index_col=False,
            skiprows=first_row,
            dtype={k: object for k in columns if k not in plain.positions},
            decimal="." if plain.mark == "point" else ",",
            keep_default_na=False,
            na_values={k: _PLAIN_BLANKS if k in plain.positions else [""] for k in columns},
            skip_blank_lines=False,
            skipinitialspace=True,
        )


def _ignore_mixed_types() -> None:
    """pandas warns of a typo among numbers, which `body` deals with.

    The filter matches this module's own calls alone, so it can stay. Putting the earlier filters back would undo
    the changes of other threads, and `low_memory=False` would give up pandas' parallel reading.
    """
    warnings.filterwarnings("ignore", category=pd.errors.DtypeWarning, module=re.escape(__name__) + "$")


def open_text(path: Path, options: Reading, cell_range: CellRange | None) -> Grid:
    """The cells of a text file, as far as `cell_range` reaches. The separator is found, and an unnamed encoding."""
    text, encoding = _decode(path, options.encoding)
    declared = _DECLARED_SEPARATOR.match(text)
    separator = declared[1] if declared else _find_separator(text, cell_range)
    note = f"Text in {encoding}, separated by {_SEPARATORS.get(separator, repr(separator))}."
    if options.encoding is None and encoding.endswith("1252"):
        note += " If names look wrong, use --encoding."
    line_count = text.count("\n") or text.count("\r")
    if cell_range:
        line_count = min(line_count, cell_range.bottom or line_count)
    limits.check_shape(line_count, 1)
    if cell_range:
        rows = _first_rows(text, separator, cell_range.bottom, cell_range.right)
    else:
        rows = _first_rows(text, separator, HEAD_ROWS, None)
    if declared:
        rows[0] = []
    width = max(map(len, rows), default=0)
    limits.check_shape(line_count, width)
    if cell_range:
        return grid_of([row + [""] * (width - len(row)) for row in rows], separator, [note])
    return Grid(rows, _TextFile(path, encoding, separator, width).body, separator, [note])


def _decode(path: Path, encoding: str | None) -> tuple[str, str]:
    """The file's text, and its encoding."""
    content = path.read_bytes()
    if is_workbook(content):
        raise FarinaError(
            "it is not text, but a workbook or an archive. If it is a workbook, rename it to end in .xlsx."
        )
    encoding = encoding or _find_encoding(content)
    if encoding == "ascii":
        encoding = "utf-8"
    try:
        text = content.decode(encoding)
    except LookupError:
        raise FarinaError(f"'{encoding}' is not an encoding. Try utf-8 or cp1252.") from None
    except UnicodeError:
        raise FarinaError("it is not text in the expected encoding. Name the right one with --encoding.") from None
    if "\0" in text:
        raise FarinaError("it is not a text table. Save it as CSV or xlsx, or name its encoding with --encoding.")
    return text.removeprefix("\ufeff"), encoding


def _find_encoding(content: bytes) -> str:
    import chardet

    found = chardet.detect(content, max_bytes=len(content) or 1, include_encodings=_ENCODINGS)
    return found["encoding"] or "utf-8"


def _find_separator(text: str, cell_range: CellRange | None) -> str:
    bottom = cell_range.bottom if cell_range else None
    first_lines = text[:_SAMPLED_CHARACTERS].splitlines()[:HEAD_ROWS][:bottom]
    lines = [line[:_SAMPLED_LINE_LENGTH] for line in first_lines if line.strip()]
    sample = lines[-_SAMPLED_LINES:]  # past any title rows
    # A separator is on most lines. Commas and spaces also live inside cells, so they are the last resort.
    candidates = [separator for separator in _SEPARATORS if _is_on_most_lines(separator, sample)]
    if not candidates:
        return ","
    if " " in candidates and len(candidates) > 1:
        candidates.remove(" ")
    if len(candidates) == 1:
        return candidates[0]
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(sample), delimiters=candidates, method="consistency")
    return dialect.delimiter if dialect and dialect.delimiter else candidates[1]


def _is_on_most_lines(separator: str, lines: list[str]) -> bool:
    return sum(separator in line for line in lines) > _MOST_LINES * len(lines)


def _lines(text: str) -> Iterator[str]:
    for line in _LINE.finditer(text):
        limits.refuse_above(limits.MAX_LINE, line.end() - line.start(), "characters in one row")
        yield line[0].lstrip(" ")


def _first_rows(text: str, separator: str, height: int | None, width: int | None) -> list[Row]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    try:
        for row in islice(reader, height):
            cells = row[:width]
            limits.check_shape(len(rows) + 1, len(cells))
            rows.append([tidy(cell) for cell in cells])
    except csv.Error as error:
        raise FarinaError(f"a quotation mark near row {len(rows) + 1} is never closed ({error}).") from None
    return rows


def find_plain_columns(grid: Grid, first_row: int, options: Reading) -> PlainColumns:
    """The columns that hold nothing but plain numbers from `first_row` to the end of the grid's head."""
    rows = grid.head[first_row:]
    is_large = len(grid.head) >= HEAD_ROWS or sum(map(len, rows)) >= _LARGE_HEAD_CELLS
    if grid.separator is None or options.missing_values or not is_large:
        return PlainColumns()
    mark = options.decimal or _evident_mark(rows, grid.separator)
    if mark is None:
        return PlainColumns()
    positions = set()
    shows_mark = False
    for k, column in enumerate(zip_longest(*rows, fillvalue="")):
        texts = set(map(str, column)).difference(_PLAIN_BLANKS)
        if texts and all(map(_PLAIN_NUMBER[mark].fullmatch, texts)):
            positions.add(k)
            if not all(text.lstrip("-").isdecimal() for text in texts):
                shows_mark = True
    return PlainColumns(frozenset(positions), mark, shows_mark)


def _evident_mark(rows: list[Row], separator: str) -> Mark | None:
    clues: set[Mark] = set()
    for row in rows[:_CLUE_ROWS]:
        numerals = map(parse_numeral, row[:_CLUE_COLUMNS])
        clues.update(numeral.clue for numeral in numerals if numeral and numeral.clue)
    if len(clues) == 1:
        return clues.pop()
    return "point" if separator == "," else None
