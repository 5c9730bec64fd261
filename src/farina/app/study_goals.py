"""Changing a finished study's goals and limits. Nothing is trained again."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any

from nicegui import background_tasks, html

from farina.app.forms import number_box, side_by_side
from farina.app.goal_editor import Goal, GoalEditor, is_complete
from farina.app.runs import start_run
from farina.app.widgets import Complaint, hint, points
from farina.app.working import in_background
from farina.pipeline.overview import Overview, categories_of
from farina.pipeline.project import Project
from farina.pipeline.study_edits import change_setting
from farina.study import Curves, Study
from farina.tables.names import find_typed_name


def has_goals_to_change(study: Study) -> bool:
    return study.fit_model or study.curves is not None


def _spelled_as(names: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    return {find_typed_name(name, names) or name: value for name, value in settings.items()}


class StudyGoals:
    def __init__(self, found: Overview, study: Study) -> None:
        self._name = found.name
        self._turn = asyncio.Lock()
        if study.fit_model:
            self._goals(study, categories_of(Project(), found.name))
        if study.curves:
            self._limits(study, study.curves)
        html.h2("The answer")
        self._answer = html.div(role="status")
        self.show(found.headline)

    def show(self, headline: Sequence[str]) -> None:
        self._answer.clear()
        self._answer.classes(remove="outdated")
        with self._answer:
            points(headline)

    def _change(self, complaint: Complaint, path: list[str], value: Any) -> None:
        async def change() -> None:
            async with self._turn:
                outcome = await in_background(partial(change_setting, Project(), self._name, path, value))
            complaint.say(outcome.failure)
            if not outcome.failure:
                self._answer.classes("outdated")
                start_run(self._name)

        background_tasks.create(change())

    def _goals(self, study: Study, categories: Sequence[str]) -> None:
        def change(name: str, goal: Goal | None) -> None:
            if goal and not is_complete(goal):
                complaint.say(None)
            else:
                self._change(complaint, ["goals", name], goal)

        columns = [name for name in (*study.outputs, *study.inputs) if not find_typed_name(name, categories)]
        stated = {
            name: {"aim": goal.aim} | goal.model_dump(exclude_defaults=True) for name, goal in study.goals.items()
        }
        goals = _spelled_as(columns, stated)
        with html.fieldset():
            html.legend("What matters, and how?")
            hint("Every input is taken as something that you can set.")
            GoalEditor(list(dict.fromkeys([*columns, *goals])), goals, change)
            complaint = Complaint()

    def _limits(self, study: Study, curves: Curves) -> None:
        def change(path: list[str], value: float | None) -> None:
            self._change(complaint, ["curves", *path], value)

        columns = curves.columns or study.outputs
        limits = _spelled_as(columns, curves.limits)
        with html.fieldset():
            html.legend("When has it gone too far?")
            with side_by_side():
                for name in dict.fromkeys([*columns, *limits]):
                    number_box(f"Limit of {name}", limits.get(name), partial(change, ["limits", name])).classes(
                        "choice"
                    )
                if curves.ratio_limit is not None:
                    number_box("Moisture ratio", curves.ratio_limit, partial(change, ["ratio_limit"]))
            complaint = Complaint()
