"""The start: bring a table, plan an experiment, or open a study."""

from pathlib import Path

from nicegui import html, ui

from farina.app.drafts import Draft
from farina.app.forms import folded
from farina.app.runs import is_running
from farina.app.widgets import Complaint, address, button, card, drop_zone, frame, hint
from farina.app.working import in_background
from farina.pipeline.overview import Overview, overview
from farina.pipeline.project import EXAMPLE_TABLE, Project
from farina.pipeline.receiving import receive_table, tables_in

MOST_TABLES = 12


async def _open_table(name: str, content: bytes) -> str | None:
    outcome = await in_background(lambda: receive_table(Project(), name, content))
    if outcome.value:
        ui.navigate.to(address("/table", file=outcome.value.name))
    return outcome.failure


def _open_example() -> None:
    name = receive_table(Project(), EXAMPLE_TABLE.name, EXAMPLE_TABLE.read_bytes()).name
    Draft((name,)).set("question", "predict")
    Draft((name, "predict")).set("outputs", ["conductivity"])
    ui.navigate.to(address("/table", file=name))


def _pasting() -> None:
    async def use() -> None:
        text = cells.value or ""
        complaint.say(await _open_table("pasted.txt", text.encode()) if text.strip() else "Paste some cells first.")

    with folded("Or paste cells"):
        cells = ui.textarea("Cells copied from a spreadsheet, with their header").props("outlined stack-label rows=5")
        complaint = Complaint()
        button("Use these cells", use)


def _state(found: Overview) -> str:
    if is_running(found.name):
        return "Running"
    if found.fault:
        return "Its file has an error"
    if not found.headline:
        return "Planned" if found.design_page else "Not run yet"
    return "" if found.is_current else "Changed since it ran"


def _studies(studies: list[Overview]) -> None:
    with card("Your studies"):
        for found in studies:
            with html.div().classes("entry"):
                ui.link(found.title, address("/study", name=found.name))
                if state := _state(found):
                    ui.label(state).classes("tag")
                if found.headline:
                    hint(found.headline[0]).classes("line")


def _tables(tables: list[Path]) -> None:
    hint("Tables in this folder:")
    with html.div().classes("side-by-side"):
        for table in tables[:MOST_TABLES]:
            ui.link(table.name, address("/table", file=table.name))


def page() -> None:
    project = Project()
    studies = [overview(project, name) for name in project.study_names()]
    with frame("Farina"):
        html.h1("From your measurements to an answer")
        with html.div().classes("columns"):
            with card("I have measurements"):
                drop_zone("Drop a workbook or a CSV file here", _open_table)
                _pasting()
                if tables := tables_in(project):
                    _tables(tables)
            with html.div().classes("stack"):
                with card("I have none yet"):
                    hint("Say what you can vary, and get a run sheet for Excel.")
                    button("Plan an experiment", lambda: ui.navigate.to("/plan"))
                with card("I am new here"):
                    hint("Predict how well flatbread conducts heat while it bakes, from 54 published measurements.")
                    button("Try the flatbread example", _open_example)
        if studies:
            _studies(studies)
        else:
            hint("Your studies will be listed here. Everything stays in this folder, on this computer.")
