"""Choosing columns, and what is wanted of each."""

from collections.abc import Callable, Sequence
from typing import Any

from nicegui import html, ui

from farina.app.forms import Chips, choice_box, number_box, side_by_side

Goal = dict[str, Any]
"""As in a study."""
AIMS = {"maximize": "as high as possible", "minimize": "as low as possible", "target": "at a target"}
_AIMS = AIMS | {"within": "within limits only"}


def is_complete(goal: Goal) -> bool:
    needs = {"target": ["target"], "within": ["min", "max"]}.get(goal["aim"], ["aim"])
    return any(name in goal for name in needs)


class GoalEditor:
    """`changed` gets a column, and its goal or None. Settings that are not shown, such as a weight, stay."""

    def __init__(self, names: Sequence[str], goals: dict[str, Goal], changed: Callable[[str, Goal | None], object]):
        self._goals = {name: dict(goal) for name, goal in goals.items() if name in names}
        self._changed = changed
        self._rows: dict[str, ui.element] = {}
        Chips(names, self._choose).show(list(self._goals))
        self._list = html.div().classes("stack")
        for name in self._goals:
            self._add_row(name)

    def _choose(self, chosen: list[str]) -> None:
        for name in [name for name in self._goals if name not in chosen]:
            del self._goals[name]
            self._rows.pop(name).delete()
            self._changed(name, None)
        for name in [name for name in chosen if name not in self._goals]:
            self._goals[name] = {"aim": "maximize"}
            self._add_row(name)
            self._changed(name, self._goals[name])

    def _set(self, name: str, setting: str, value: Any) -> None:
        goal = self._goals[name] | {setting: value}
        self._goals[name] = {key: own for key, own in goal.items() if own is not None}
        aims_at_target = goal["aim"] == "target"
        self._changed(name, {key: own for key, own in self._goals[name].items() if key != "target" or aims_at_target})

    def _add_row(self, name: str) -> None:
        goal = self._goals[name]
        with self._list, side_by_side() as row:
            row.props.update({"role": "group", "aria-label": f"Goal for {name}"})
            ui.label(name).classes("row-name")
            aim = choice_box("should be", _AIMS, goal["aim"], lambda value: self._set(name, "aim", value))
            target = number_box("target", goal.get("target"), lambda value: self._set(name, "target", value))
            target.bind_visibility_from(aim, "value", value="target")
            number_box("at least", goal.get("min"), lambda value: self._set(name, "min", value))
            number_box("at most", goal.get("max"), lambda value: self._set(name, "max", value))
        self._rows[name] = row
