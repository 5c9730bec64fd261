"""The experiment's loop: take the run sheet, bring it back filled, and get the next runs."""

from functools import partial
from pathlib import Path

from nicegui import html, ui

from farina import api
from farina.app.files import offered
from farina.app.forms import side_by_side
from farina.app.runs import is_running, start_run
from farina.app.table_panel import grid
from farina.app.widgets import Command, Complaint, button, drop_zone, file_link, hint, points, shown_page
from farina.app.working import in_background
from farina.pipeline.command_line import command_text
from farina.pipeline.jobs import StudyJobs
from farina.pipeline.next_sheet import NextRuns
from farina.pipeline.overview import Overview, overview
from farina.pipeline.project import Project
from farina.pipeline.receiving import receive_sheet
from farina.report.numbers import setting
from farina.study import Study
from farina.tables.describing import printable

USUAL_RUNS = 4


class StudyRuns:
    def __init__(self, found: Overview, study: Study) -> None:
        self._name = found.name
        self._file = Project().study_file(found.name)
        with html.div().classes("columns even"):
            with html.div().classes("stack"):
                html.h2("1. Make the runs")
                self._sheet = html.div().classes("stack")
                self._show_sheet(found.sheet)
            with html.div().classes("stack"):
                html.h2("2. Bring the sheet back")
                drop_zone("Drop the filled sheet here", self._receive)
        html.h2("3. Get the next runs")
        if study.goals:
            self._ask_for_runs()
        else:
            hint("Give the study a goal first, under ‘Goals and limits’.")
        if found.design_page:
            html.h2("What the design can tell")
            shown_page(found.design_page, "What the design can tell")

    def _show_sheet(self, sheet: Path | None) -> None:
        self._sheet.clear()
        with self._sheet:
            if sheet and offered(sheet.as_posix()):
                file_link(f"Download {sheet.name}", sheet)
                hint("Type the results into its empty cells, and ‘failed’ where a run gave none. Part of them will do.")
            else:
                hint(f"This study follows {sheet}. Add your results there, and run it again.")

    async def _receive(self, name: str, content: bytes) -> str | None:
        outcome = await in_background(lambda: receive_sheet(StudyJobs(Project(), self._name), name, content))
        if not outcome.failure:
            start_run(self._name, outcome.value)
        return outcome.failure

    def _ask_for_runs(self) -> None:
        with side_by_side():
            self._count = ui.number("How many", value=USUAL_RUNS, min=1, precision=0)
            self._count.props("outlined dense stack-label").classes("narrow")
            self._propose = button("Propose the next runs", self._find_runs, is_main=True)
        self._complaint = Complaint()
        self._runs = html.div().classes("stack")

    def _show_runs(self, proposed: NextRuns, count: int, offered_sheet: Path | None) -> None:
        columns = [list(map(setting, printable(column))) for _, column in proposed.table.items()]
        grid(list(proposed.table.columns), [], dict(enumerate(map(list, zip(*columns, strict=True)), 1)))
        points(proposed.remarks)
        if proposed.sheet == offered_sheet:
            hint(f"{proposed.sheet.name} holds these runs. Download it under ‘1. Make the runs’.")
        else:  # a table that cannot be continued, beside which the new runs have a sheet of their own
            file_link(f"Download {proposed.sheet.name}, with these runs", proposed.sheet)
        Command(command_text("next", self._file.as_posix(), "--runs", str(count)))

    async def _find_runs(self) -> None:
        if is_running(self._name):
            self._complaint.say("The study is running. Wait for it, or cancel it.")
            return
        count = int(self._count.value or USUAL_RUNS)
        self._propose.disable()
        outcome = await in_background(partial(api.next_sheet, self._file, runs=count))
        self._propose.enable()
        self._complaint.say(outcome.failure)
        self._runs.clear()
        if outcome.value:
            sheet = overview(Project(), self._name).sheet
            self._show_sheet(sheet)
            with self._runs:
                self._show_runs(outcome.value, count, sheet)
                points(outcome.notes)
