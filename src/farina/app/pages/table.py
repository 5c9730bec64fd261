"""A table, the question about it, and its columns."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from nicegui import html, ui

from farina import api
from farina.app.drafts import Draft
from farina.app.files import offered
from farina.app.findings_panel import FindingsPanel, odd_places
from farina.app.forms import Form, side_by_side
from farina.app.questions import QUESTIONS
from farina.app.questions.question import Answers, Question
from farina.app.runs import start_run
from farina.app.table_panel import TablePanel
from farina.app.widgets import Command, Complaint, address, button, card, frame, hint, missing, points
from farina.app.working import in_background
from farina.pipeline.command_line import command_text, options_of
from farina.pipeline.preview import Proposal
from farina.pipeline.receiving import TABLE_SUFFIXES
from farina.pipeline.requests import Request
from farina.pipeline.table_view import TableView


@dataclass(frozen=True)
class _Asked:
    suggestions: Answers
    lacking: str | None
    request: Request | None


class _Fields:
    """Of one question."""

    def __init__(self, question: Question, panel: TablePanel, view: TableView) -> None:
        self._question = question
        self._panel = panel
        self._view = view
        self._form = form = Form(Draft((panel.table.name, question.key)), self._refresh)
        question.lay_out(form, view)
        self._findings = FindingsPanel(form)
        self._notes = html.div().classes("soft")
        with form.group("Ready?", "name"), side_by_side():
            self._start = button(question.action, self._begin, is_main=True).set_enabled(False)
            form.text("name", "Name of the study", panel.table.stem)
            self._lacking = hint("").props("role=status")
        self._complaint = Complaint()
        self._command = Command()
        form.refresh_soon()

    @property
    def _name(self) -> str | None:
        return self._form.answers.get("name", "").strip() or None

    def _asked(self) -> _Asked:
        own = dict(self._form.answers)
        suggestions = self._question.suggestions(own, self._view)
        answers = suggestions | own
        lacking = self._question.lacking(answers)
        return _Asked(suggestions, lacking, None if lacking else self._question.request(answers, self._panel.reading))

    def _show(self, request: Request | None, proposal: Proposal | None) -> None:
        experiment = proposal.experiment if proposal else None
        self._findings.show(experiment, has_model=bool(proposal and proposal.study.fit_model))
        self._panel.mark(odd_places(experiment) if experiment else self._view.odd)
        self._start.set_enabled(proposal is not None)
        self._notes.clear()
        self._command.show("")
        if request and proposal:
            with self._notes:
                points(proposal.remarks)
            name = ["--name", self._name] if self._name else []
            table = self._panel.table.name
            file = f"./{table}" if table.startswith("-") else table
            self._command.show(command_text(request.command, file, *options_of(request), *name))

    async def _refresh(self) -> None:
        asked = await in_background(self._asked)
        request = asked.value.request if asked.value else None
        proposed = await in_background(partial(request.propose, self._panel.table)) if request else None
        if self._start.is_deleted:
            return
        proposal = proposed.value if proposed else None
        found = self._question.found(proposal) if proposal else {}
        self._form.suggest((asked.value.suggestions if asked.value else {}) | found)
        self._lacking.set_text(asked.value.lacking or "" if asked.value else "")
        failure = proposed.failure if proposed else asked.failure
        if proposed and proposed.question:
            failure = "Some cells are not understood. Answer the questions above the table."
        self._form.complain(failure, self._complaint)
        self._show(request, proposal)

    async def _begin(self) -> None:
        def start() -> str | None:
            request = self._asked().request
            return api.start(self._panel.table, request, name=self._name).file.stem if request else None

        self._start.disable()
        outcome = await in_background(start)
        self._start.enable()
        self._form.complain(outcome.failure, self._complaint, field="name")
        if outcome.value:
            start_run(outcome.value, outcome.notes)
            ui.navigate.to(address("/study", name=outcome.value))


class _Page:
    def __init__(self, table: Path) -> None:
        self._draft = Draft((table.name,))
        self._key = self._draft.read().get("question")
        html.h1(table.name)
        with card("1. Your table, as Farina reads it"):
            self._panel = TablePanel(table, self._show_fields)
        with card("2. What do you want to know?") as self._choices, html.div().classes("questions"):
            self._buttons = {key: self._choice(own.title, own.example) for key, own in QUESTIONS.items()}
            for key, choice in self._buttons.items():
                choice.on("click", partial(self._choose, key))
            planning = self._choice("Plan an experiment", "A run sheet for new measurements.")
            planning.on("click", lambda: ui.navigate.to("/plan"))
        self._fields = html.div()
        self._show_fields()

    @staticmethod
    def _choice(title: str, example: str) -> ui.element:
        choice: ui.element = html.button(type="button")
        with choice:
            html.b(title)
            html.span(example)
        return choice

    def _choose(self, key: str) -> None:
        self._key = key
        self._draft.set("question", key)
        self._show_fields()

    def _show_fields(self) -> None:
        view = self._panel.view
        self._choices.set_visibility(view is not None)
        for key, choice in self._buttons.items():
            choice.props["aria-pressed"] = str(key == self._key).lower()
        self._fields.clear()
        if view and self._key in QUESTIONS:
            with self._fields, card("3. Click the columns"):
                _Fields(QUESTIONS[self._key], self._panel, view)


def loose_table(name: str) -> Path | None:
    """One that lies in the folder itself."""
    table = offered(name)
    return table if table and len(table.parts) == 1 and table.suffix.lower() in TABLE_SUFFIXES else None


def page(file: str = "") -> None:
    table = loose_table(file)
    if table is None:
        missing(f"table '{file}'")
        return
    with frame(table.name):
        _Page(table)
