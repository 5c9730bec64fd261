"""A study: its progress, its report, and what can be done with it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from nicegui import html, ui

from farina.app.forms import choice_box
from farina.app.runs import is_running
from farina.app.study_audit import StudyAudit
from farina.app.study_goals import StudyGoals, has_goals_to_change
from farina.app.study_runs import StudyRuns
from farina.app.study_status import StudyStatus
from farina.app.widgets import Command, address, card, drop_zone, file_link, frame, hint, missing, points, shown_page
from farina.app.working import in_background
from farina.pipeline.command_line import command_text
from farina.pipeline.overview import Overview, overview
from farina.pipeline.project import Project
from farina.pipeline.receiving import receive_table
from farina.report.downloads import downloads_of
from farina.study import Study

_TABS = {"report": "Report", "goals": "Goals and limits", "predict": "Predict", "runs": "Runs", "files": "Files"}


def _report(found: Overview) -> None:
    report = Project().results(found.name) / "report.html"
    if report.is_file():
        shown_page(report, "The report")
        return
    with card():
        if is_running(found.name):
            hint("The report will appear here. The very first run on a computer takes some 20 seconds longer.")
        else:
            hint("There is no report yet.")


def _predicting(found: Overview) -> None:
    chosen = {"model": found.models[0].as_posix() if found.models else ""}

    async def receive(name: str, content: bytes) -> str | None:
        outcome = await in_background(lambda: receive_table(Project(), name, content))
        if outcome.value:
            ui.navigate.to(address("/predict", model=chosen["model"], file=outcome.value.name))
        return outcome.failure

    with card("Predict new samples"):
        if not found.models or not found.study:
            hint("There is no model yet.")
            return
        hint(f"The table needs the columns {', '.join(found.study.inputs[:12])}{'…' * (len(found.study.inputs) > 12)}.")
        hint("If it also holds measured results, you see how well the model holds up.")
        if len(found.models) > 1:
            parts = {model.as_posix(): model.parent.name for model in found.models}
            choice_box("Model", parts, None, lambda model: chosen.update(model=model))
        drop_zone("Drop the new samples here", receive)


def _files(found: Overview) -> None:
    project = Project()
    folder = project.results(found.name)
    study_file = project.study_file(found.name)
    names = [file.relative_to(folder).as_posix() for file in (*folder.glob("*.*"), *folder.glob("export/*"))]
    described = {folder / name: text for name, text in downloads_of(names).described.items() if text}
    described[study_file] = "The study's settings. A text editor can change those that are not shown here"
    with card("Files"):
        if (folder / "report.html").is_file():
            file_link("Open the report in its own tab", folder / "report.html", new_tab=True)
        with html.div().classes("files"):
            for file, text in described.items():
                file_link(file.name, file)
                hint(text)
        hint(f"All of them, with every table and figure, are in {Path.cwd() / folder}.")
        Command(command_text("run", study_file.as_posix()))
    if found.headline:
        with card("Prove the result"):
            StudyAudit(found.name)


def _tabs_of(study: Study) -> dict[str, str]:
    has = {"goals": has_goals_to_change(study), "predict": study.fit_model, "runs": study.fit_model}
    return {name: label for name, label in _TABS.items() if has.get(name, True)}


class _Page:
    """Tabs in which the user works stay as they are when a run ends. The others are drawn again."""

    def __init__(self, found: Overview, tab: str) -> None:
        self._name = found.name
        self._goals: StudyGoals | None = None
        self._redrawn: dict[ui.tab_panel, Callable[[Overview], None]] = {}
        html.h1(found.title)
        status = html.div().classes("stack")
        if found.study:
            self._lay_out(found, found.study, tab)
        with status:
            StudyStatus(found, self._answered, self._ended)

    def _lay_out(self, found: Overview, study: Study, tab: str) -> None:
        labels = _tabs_of(study)
        with ui.tabs(on_change=lambda event: self._remember(event.value)).props(
            "no-caps dense align=left"
        ) as self._tabs:
            for name, label in labels.items():
                ui.tab(name, label)
        with ui.tab_panels(self._tabs, value=tab if tab in labels else "report", animated=False):
            panels = {name: ui.tab_panel(name) for name in labels}
        self._redrawn = {panels[name]: draw for name, draw in _DRAWN.items() if name in panels}
        self._draw(found)
        if "goals" in panels:
            with panels["goals"], card():
                self._goals = StudyGoals(found, study)
        self._runs = panels.get("runs")
        self._draw_runs(found)

    def _remember(self, tab: str) -> None:
        """In the address, for a reload."""
        ui.navigate.history.replace(address("study", name=self._name, tab=tab))

    def _draw(self, found: Overview) -> None:
        for panel, draw in self._redrawn.items():
            with panel.clear():
                draw(found)

    def _draw_runs(self, found: Overview) -> None:
        if self._runs and found.study:
            with self._runs.clear(), card():
                if found.headline:
                    html.h2("So far")
                    points(found.headline)
                StudyRuns(found, found.study)

    def _answered(self, headline: Sequence[str]) -> None:
        if self._goals:
            self._goals.show(headline)

    def _ended(self, found: Overview) -> None:
        if not self._redrawn:
            ui.navigate.reload()
            return
        self._draw(found)
        if found.is_current:
            self._answered(found.headline)
            self._draw_runs(found)


_DRAWN = {"report": _report, "predict": _predicting, "files": _files}


def page(name: str = "", tab: str = "") -> None:
    if name not in Project().study_names():
        missing(f"study '{name}'")
        return
    found = overview(Project(), name)
    with frame(found.title, is_wide=True):
        _Page(found, tab or ("runs" if found.design_page and not found.headline else "report"))
