"""What a file leaves open, as a question with buttons."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import html, ui

from farina.app.widgets import button
from farina.errors import Question
from farina.pipeline.table_view import TableView

MOST_QUESTIONS = 4
Answer = Callable[[str, Any], object]
"""Gets a reading setting and its value."""
CHOICES = {
    "decimal": {"point": "A point: 1.5 is one and a half", "comma": "A comma: 1,5 is one and a half"},
    "dates": {"day_first": "The day", "month_first": "The month"},
    "below_limit": {"zero": "Zero", "half": "Half the limit", "limit": "The limit", "missing": "Not measured"},
}
_WORDING = {
    "sheet": "Which sheet holds your table?",
    "range": "Several tables seem to stand side by side. Which cells hold yours?",
    "decimal": "Which is the decimal mark?",
    "dates": "Which comes first in a date?",
    "below_limit": "What should a value below the detection limit count as?",
    "missing_values": "That is no number. Does it mean that nothing was measured? If not, correct it in your file.",
}


def ask(question: Question, answer: Answer, reading: dict[str, Any], example: str = "") -> None:
    setting = question.setting
    text = f"{example} {_WORDING[setting]}".strip()
    with html.div(role="group").classes("question") as group:
        group.props["aria-label"] = text
        ui.label(text)
        with html.div().classes("side-by-side"):
            if not question.choices:
                cells = ui.input("Cells, with their header", placeholder="B5:E40").props("outlined dense stack-label")
                cells.on("keydown.enter", lambda: answer(setting, cells.value))
                button("Use these", lambda: answer(setting, cells.value))
            elif setting == "missing_values":
                button("Yes, not measured", partial(answer, setting, [*reading.get(setting, []), *question.choices]))
            else:
                for choice in question.choices:
                    button(CHOICES.get(setting, {}).get(choice, choice), partial(answer, setting, choice))


def ask_about_cells(view: TableView, answer: Answer, reading: dict[str, Any]) -> None:
    for question, place in list(view.questions.items())[:MOST_QUESTIONS]:
        ask(question, answer, reading, f"Row {place[0]} of {place[1]} holds “{view.text(place)}”.")
