"""Auditing a study by a click."""

from functools import partial

from nicegui import html

from farina import api
from farina.app.runs import is_running
from farina.app.widgets import Command, Complaint, button, hint, points
from farina.app.working import in_background
from farina.pipeline.command_line import command_text


class StudyAudit:
    def __init__(self, name: str) -> None:
        self._name = name
        hint(
            "An audit computes every result again from the table, and compares. It takes about as long as a first run."
        )
        self._start = button("Audit the study", self._audit)
        self._complaint = Complaint()
        self._findings = html.div(role="status").classes("stack")
        Command(command_text("audit", name))

    async def _audit(self) -> None:
        if is_running(self._name):
            self._complaint.say("The study is running. Wait for it, or cancel it.")
            return
        self._start.disable()
        self._complaint.say(None)
        with self._findings.clear():
            hint("Computing it again…")
        outcome = await in_background(partial(api.audit, self._name))
        if self._start.is_deleted:  # a run has ended meanwhile, and the tab was drawn again
            return
        self._start.enable()
        self._complaint.say(outcome.failure)
        with self._findings.clear():
            if audit := outcome.value:
                html.b("The audit failed." if audit.failed else "The audit passed.")
                points(audit.lines())
