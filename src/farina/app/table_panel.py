"""A table as understood, with the questions that it raises and the settings under which it is read."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from nicegui import html, ui

from farina.app.asking import CHOICES, ask, ask_about_cells
from farina.app.drafts import Draft
from farina.app.forms import Form, folded, side_by_side
from farina.app.widgets import Complaint, hint
from farina.app.working import in_background
from farina.pipeline.table_view import Place, TableView
from farina.study import Reading
from farina.templating import fill

MOST_ROWS = 100
MOST_MARKED_ROWS = 50
MOST_COLUMNS = 40
MOST_LISTED_CELLS = 3
_KINDS = {"number": "numbers", "date": "dates", "category": "labels"}
_WIDE_TIME = "wide_time"


def grid(
    header: list[str], kinds: list[str], rows: dict[int, list[str]], marks: dict[Place, str] | None = None
) -> None:
    """`rows` go by their numbers."""
    markup = fill("farina.app", "grid.html.j2", header=header, kinds=kinds, rows=rows, marks=marks or {})
    ui.html(markup, sanitize=False).classes("grid").props('tabindex=0 role=region aria-label="The table"')


def _show_cells(view: TableView, marks: dict[Place, str]) -> None:
    """The first rows, and any later ones that are marked."""
    file_rows = view.sheet.file_rows.tolist()
    marked = {row for row, _ in marks}
    later = [position for position, row in enumerate(file_rows) if position >= MOST_ROWS and row in marked]
    positions = [*range(min(len(file_rows), MOST_ROWS)), *later[:MOST_MARKED_ROWS]]
    names = view.names[:MOST_COLUMNS]
    rows = dict(zip((file_rows[position] for position in positions), view.cells(positions, names), strict=True))
    grid(names, [_KINDS[view.sheet.columns[name].kind] for name in names], rows, marks)
    size = f"{len(file_rows):,} rows and {len(view.names):,} columns"
    is_whole = len(positions) == len(file_rows) and len(names) == len(view.names)
    hint(" ".join([f"{size}." if is_whole else f"{size}, of which a part is shown.", *view.sheet.notes]))
    if marks:
        listed = [f"row {row} of {name}" for row, name in list(marks)[:MOST_LISTED_CELLS]]
        more = f" and {len(marks) - len(listed):,} more" if len(marks) > len(listed) else ""
        ui.label(f"Marked as odd or not understood: {', '.join(listed)}{more}.").classes("marked")


class TablePanel:
    """`changed` is called whenever the table has been read anew, or could not be."""

    def __init__(self, table: Path, changed: Callable[[], object]) -> None:
        self.table = table
        self.view: TableView | None = None
        self._changed = changed
        self._marks: dict[Place, str] = {}
        self._form = Form(Draft((table.name, "reading")), self._read)
        self._questions = html.div().classes("stack")
        self._complaint = Complaint()
        self._cells = html.div().classes("stack")
        with self._cells:
            ui.spinner(size="28px").props('aria-label="Reading the table"')
        self._settings = html.div()
        self._show_settings()
        self._form.refresh_soon()

    @property
    def reading(self) -> dict[str, Any]:
        answers = self._form.answers
        return {name: answers[name] for name in Reading.model_fields if answers.get(name)}

    def _show_settings(self) -> None:
        form = self._form
        self._settings.clear()
        with self._settings, folded("Read it differently"):
            with form.group("Where the table is", "sheet", "range", _WIDE_TIME), side_by_side():
                form.text("sheet", "Sheet")
                form.text("range", "Cells", "B5:E40")
                form.text(_WIDE_TIME, "Times, if headings repeat", "day")
            with form.group("How it is written", *CHOICES, "encoding", "missing_values"), side_by_side():
                titles = {"decimal": "Decimal mark", "dates": "First in a date", "below_limit": "<0.05 counts as"}
                for setting, title in titles.items():
                    form.choice(setting, title, {"": "As the file shows"} | CHOICES[setting])
                form.text("encoding", "Encoding", "cp1250")
            if texts := form.answers.get("missing_values"):
                with form.group("Texts that mean ‘not measured’"):
                    form.chips("missing_values", texts)

    def _answer(self, setting: str, value: Any) -> None:
        self._form.answer(setting, value)
        self._show_settings()

    def _look(self) -> tuple[TableView, dict[Place, str]]:
        view = TableView.of(self.table, self.reading, self._form.answers.get(_WIDE_TIME) or None)
        return view, view.odd | view.unread

    async def _read(self) -> None:
        outcome = await in_background(self._look)
        self.view, marks = outcome.value or (None, {})
        self._form.complain(None if outcome.question else outcome.failure, self._complaint, field="the file")
        self._questions.clear()
        with self._questions:
            if outcome.question:
                ask(outcome.question, self._answer, self.reading)
            elif self.view:
                ask_about_cells(self.view, self._answer, self.reading)
        self._draw(marks)
        self._changed()

    def _draw(self, marks: dict[Place, str]) -> None:
        self._marks = marks
        self._cells.clear()
        if self.view:
            with self._cells:
                _show_cells(self.view, marks)

    def mark(self, odd: dict[Place, str]) -> None:
        """The cells that a study finds odd, in place of those that their columns alone showed."""
        if self.view and (marks := odd | self.view.unread) != self._marks:
            self._draw(marks)
