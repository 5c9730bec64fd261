"""The rows below a header that are not data: blanks, remarks, summaries and footnotes."""

import re

import pandas as pd

from farina.tables.names import tidy

_TOTAL_WORDS = r"(grand |overall )?(totals?|sum|means?|averages?|avg)"
_TOTAL = re.compile(rf"{_TOTAL_WORDS}:?", re.I)
_SUMMARY = re.compile(
    rf"({_TOTAL_WORDS}|s\.?d\.?|s\.?e\.?m?|st\.? ?dev|std|cv ?%?|lsd|min(imum)?|max(imum)?|median|n):?", re.I
)
_REMARK = re.compile(r"[#*†`]|(notes?|source)\b|[-=_ ]{3,}$", re.I)
_RULE_CHARACTERS = set("-=_ ")
_LEAST_FOOTNOTE_WORDS = 4
_MAX_CLOSING_ROWS = 20
_MAX_NOTES = 20
_QUOTED_LENGTH = 40


class _Body:
    """The cells below a header, and which of them are filled. Rows go by their position in the file."""

    def __init__(self, cells: pd.DataFrame) -> None:
        self.cells = cells
        self.filled = _filled_cells(cells)
        self.filled_counts = self.filled.sum(axis=1)

    def label(self, row: int) -> str:
        """The row's first filled cell."""
        filled_cells = self.cells.loc[row][self.filled.loc[row]]
        return tidy(str(filled_cells.iloc[0]))

    def is_summary(self, row: int) -> bool:
        return _SUMMARY.fullmatch(self.label(row)) is not None

    def is_footnote(self, row: int) -> bool:
        is_alone = self.filled_counts[row] == 1 and self.cells.shape[1] > 2
        return bool(is_alone) and len(self.label(row).split()) >= _LEAST_FOOTNOTE_WORDS


def drop_non_data(cells: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """`cells` without blank rows, remarks, and summary rows or footnotes at the end; and notes on what went."""
    body = _Body(cells)
    rows = cells.index[body.filled_counts > 0]
    remarks = _remarks(body)
    dropped = sorted(remarks + _summaries_and_footnotes(body, rows.difference(remarks)))
    notes = [
        f"Row {row + 1} ('{body.label(row)[:_QUOTED_LENGTH]}') is a remark or a summary, not data."
        for row in dropped[:_MAX_NOTES]
    ]
    data_rows = rows.difference(dropped)
    if len(data_rows) < len(cells):
        cells = cells.loc[data_rows]
    return cells, notes


def _filled_cells(cells: pd.DataFrame) -> pd.DataFrame:
    filled = cells.notna()
    for column in cells.columns[cells.dtypes == "object"]:
        blanks = [cell for cell in cells[column].unique() if not str(cell).strip()]
        if blanks:
            filled[column] &= ~cells[column].isin(blanks)
    return filled


def _remarks(body: _Body) -> list[int]:
    """Rows anywhere in the table that hold only a marked remark, or begin with a rule such as -----."""
    if body.cells.shape[1] < 2 or body.cells.dtypes.iloc[0] != "object":
        return []
    first_cells = body.cells.iloc[:, 0][body.filled.iloc[:, 0]]
    marked = [text for text in first_cells.unique() if isinstance(text, str) and _REMARK.match(text)]
    marked_rows = first_cells.index[first_cells.isin(marked)]
    return [row for row in marked_rows if body.filled_counts[row] == 1 or set(body.label(row)) <= _RULE_CHARACTERS]


def _summaries_and_footnotes(body: _Body, rows: pd.Index) -> list[int]:
    """Those of the last `rows` that are not data."""
    closing = _closing_rows(body, rows)
    total = _first_total(body, closing, above=rows[: len(rows) - len(closing)])
    dropped = []
    for row in closing:
        # Without a total above it, a last treatment that merely happens to be called N, SD or Max is data.
        follows_total = total is not None and row >= total
        if follows_total or not body.is_summary(row):
            dropped.append(row)
    return dropped


def _closing_rows(body: _Body, rows: pd.Index) -> list[int]:
    """The unbroken run of rows at the end that look like summaries or footnotes. It never takes the first row."""
    closing: list[int] = []
    for row in reversed(rows[1:][-_MAX_CLOSING_ROWS:]):
        if not (body.is_footnote(row) or body.is_summary(row)):
            break
        closing.insert(0, row)
    return closing


def _first_total(body: _Body, closing: list[int], above: pd.Index) -> int | None:
    """The first closing row with a label such as Mean or Total, unless the data above use that label too."""
    totals = [row for row in closing if _TOTAL.fullmatch(body.label(row))]
    if not totals:
        return None
    row = totals[0]
    label_column = body.filled.loc[row].idxmax()
    label = body.cells.loc[row, label_column]
    is_used_by_data = (body.cells.loc[above, label_column] == label).any()
    return None if is_used_by_data else row
