"""The top of a study's page: how far its run is, or why it stopped."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from nicegui import background_tasks, html, ui

from farina.app.asking import ask_about_cells
from farina.app.runs import Run, latest_run, start_run
from farina.app.widgets import Complaint, button, hint, points
from farina.app.working import in_background
from farina.pipeline.overview import Overview, overview
from farina.pipeline.project import Project
from farina.pipeline.study_edits import change_setting
from farina.pipeline.table_view import TableView
from farina.study import Reading

GLANCE = 0.1  # seconds between looks at the run


class StudyStatus:
    """It calls `answered` with a run's headline as soon as there is one, and `ended` when the files have changed."""

    def __init__(
        self, found: Overview, answered: Callable[[tuple[str, ...]], object], ended: Callable[[Overview], object]
    ):
        self._name = found.name
        self._answered = answered
        self._ended = ended
        self._headline: tuple[str, ...] = ()
        with html.div().classes("busy") as self._busy:
            self._doing = ui.label().props("role=status")
            self._bar = ui.linear_progress(0, show_value=False, size="8px").props('rounded aria-label="Progress"')
            button("Cancel", self._cancel)
        self._rest = html.div().classes("stack")
        run = latest_run(found.name)
        self._settled = run if run and run.ended.is_set() else None
        self._show_at_rest(found, self._settled)
        self._glance()
        ui.timer(GLANCE, self._glance)

    def _cancel(self) -> None:
        if run := latest_run(self._name):
            run.is_cancelled = True

    def _show_progress(self, run: Run) -> None:
        progress = run.progress
        doing = f"Step {progress.done + 1} of {progress.total}: {progress.label}" if progress else "Starting"
        self._doing.set_text("Stopping" if run.is_cancelled else doing)
        self._bar.set_value(round(progress.fraction, 2) if progress else 0)

    def _glance(self) -> None:
        run = latest_run(self._name)
        is_busy = run is not None and not run.ended.is_set()
        self._busy.set_visibility(is_busy)
        self._rest.set_visibility(not is_busy)
        if run is None or run is self._settled:
            return
        if run.headline and run.headline is not self._headline:
            self._headline = run.headline
            self._answered(run.headline)
        if is_busy:
            self._show_progress(run)
            return
        self._settled = run
        found = overview(Project(), self._name)
        self._show_at_rest(found, run)
        self._ended(found)

    def _show_at_rest(self, found: Overview, run: Run | None) -> None:
        self._rest.clear()
        failure = found.fault or (run.failure if run and not found.is_current else None)
        with self._rest:
            if run and run.notes:
                with html.div().classes("soft"):
                    points(run.notes)
            complaint = Complaint(failure)
            if failure and run and run.asks:
                background_tasks.create(self._ask_about_table(found, html.div().classes("stack"), complaint))
            if found.is_current or (found.design_page and not found.headline and not run):
                return
            with html.div().classes("side-by-side"):
                button("Try again" if failure else "Run it", partial(start_run, self._name), is_main=True)
                if run and run.is_cancelled:
                    hint("Cancelled. Finished steps are kept.")
                elif not failure:
                    hint(
                        "The study or its table has changed since it ran." if found.headline else "It has not run yet."
                    )

    async def _ask_about_table(self, found: Overview, place: ui.element, complaint: Complaint) -> None:
        """A sheet that came back from the lab may hold cells such as <0.05."""
        if found.study is None or found.study.wide:
            return
        reading = found.study.model_dump(include=set(Reading.model_fields), exclude_defaults=True)
        outcome = await in_background(partial(TableView.of, Path(found.study.table), reading))
        if outcome.value and outcome.value.questions and not place.is_deleted:
            complaint.say(None)
            with place:
                ask_about_cells(outcome.value, partial(self._answer, complaint), reading)

    async def _answer(self, complaint: Complaint, setting: str, value: Any) -> None:
        outcome = await in_background(partial(change_setting, Project(), self._name, [setting], value))
        complaint.say(outcome.failure)
        if not outcome.failure:
            start_run(self._name)
