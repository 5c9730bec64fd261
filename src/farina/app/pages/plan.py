"""Planning an experiment."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import html, ui

from farina import api
from farina.app.drafts import Draft
from farina.app.forms import Form, choice_box, folded, number_box, side_by_side, text_box
from farina.app.goal_editor import AIMS
from farina.app.questions.question import NONE, Answers, typed
from farina.app.widgets import Command, Complaint, address, button, card, frame, hint, points
from farina.app.working import in_background
from farina.pipeline.command_line import command_text, options_of
from farina.pipeline.design_request import DesignRequest
from farina.pipeline.new_design import preview_design
from farina.planning.designs import KINDS

Row = dict[str, Any]
Change = Callable[[str, Any], None]
_FACTOR_KINDS = {"range": "a range", "levels": "a list of levels", "share": "a share of a mixture"}
_RESULT_AIMS = AIMS | {NONE: "only recorded"}


class _Rows:
    """A list among a form's answers, to which rows can be added."""

    def __init__(self, form: Form, field: str, noun: str, least: int, lay_out: Callable[[Row, Change], None]) -> None:
        self._form = form
        self._field = field
        self._noun = noun
        self._lay_out = lay_out
        self._rows: list[Row] = []
        self._list = html.div().classes("stack rows")
        for row in form.answers.get(field) or [{} for _ in range(least)]:
            self._add(row)
        button(f"Add a {noun}", lambda: self._add({})).props("dense flat")

    def _save(self) -> None:
        self._form.answer(self._field, [dict(row) for row in self._rows])

    def _add(self, row: Row) -> None:
        def change(setting: str, value: Any) -> None:
            row[setting] = value
            self._save()

        def remove() -> None:
            self._rows = [own for own in self._rows if own is not row]
            line.delete()
            self._save()

        self._rows.append(row)
        with self._list, side_by_side() as line:
            line.props.update({"role": "group", "aria-label": f"{self._noun.capitalize()} {len(self._rows)}"})
            self._lay_out(row, change)
            ui.button(icon="close", on_click=remove).props('flat dense round color=grey-7 aria-label="Remove"')


def _factor_row(row: Row, change: Change) -> None:
    text_box("Name", row.get("name", ""), partial(change, "name"), "heat")
    text_box("Unit", row.get("unit", ""), partial(change, "unit")).classes("narrow")
    kind = choice_box("It has", _FACTOR_KINDS, row.get("kind"), partial(change, "kind"))
    for setting, label in (("low", "from"), ("high", "to"), ("step", "in steps of")):
        box = number_box(label, row.get(setting), partial(change, setting))
        box.bind_visibility_from(kind, "value", lambda value: value != "levels")
    levels = text_box("Levels, with commas", row.get("levels", ""), partial(change, "levels"), "water, ethanol")
    levels.bind_visibility_from(kind, "value", value="levels")


def _result_row(row: Row, change: Change) -> None:
    text_box("Name", row.get("name", ""), partial(change, "name"), "yield")
    text_box("Unit", row.get("unit", ""), partial(change, "unit")).classes("narrow")
    aim = choice_box("should be", _RESULT_AIMS, row.get("aim"), partial(change, "aim"))
    target = number_box("target", row.get("target"), partial(change, "target"))
    target.bind_visibility_from(aim, "value", value="target")


def _named(answers: Answers, field: str) -> list[Row]:
    return [row | {"name": row["name"].strip()} for row in answers.get(field, []) if row.get("name", "").strip()]


def _values(factor: Row) -> str | None:
    """As the command takes them; None while they are incomplete."""
    if factor.get("kind") == "levels":
        return factor.get("levels", "").strip() or None
    ends = [factor.get("low"), factor.get("high")]
    return None if None in ends else "..".join(typed(end) for end in ends if end is not None)


def _with_targets(answers: Answers) -> list[Row]:
    return [result for result in _named(answers, "results") if result.get("aim") == "target"]


def _lacking(answers: Answers) -> str | None:
    factors = _named(answers, "factors")
    if not factors:
        return "Name what you can vary."
    if unfinished := [factor["name"] for factor in factors if _values(factor) is None]:
        return f"Give the range or the levels of {unfinished[0]}."
    if unfinished := [result["name"] for result in _with_targets(answers) if result.get("target") is None]:
        return f"Give the target of {unfinished[0]}."
    return None if _named(answers, "results") else "Name what you will measure."


def _request(answers: Answers) -> DesignRequest:
    factors = _named(answers, "factors")
    results = _named(answers, "results")
    stepped = [factor for factor in factors if factor.get("kind") != "levels" and factor.get("step") is not None]
    numbers = {name: answers[name] for name in ("total", "effect", "noise") if answers.get(name) is not None}
    counts: Answers = {name: int(answers[name]) for name in ("runs", "blocks") if answers.get(name) is not None}
    return DesignRequest(
        name=answers.get("name", "").strip() or "experiment",
        factors=[f"{factor['name']}={_values(factor)}" for factor in factors],
        outputs=[result["name"] for result in results],
        maximize=[result["name"] for result in results if result.get("aim", "maximize") == "maximize"],
        minimize=[result["name"] for result in results if result.get("aim") == "minimize"],
        targets=[f"{result['name']}={typed(result['target'])}" for result in _with_targets(answers)],
        steps=[f"{factor['name']}={typed(factor['step'])}" for factor in stepped],
        units=[f"{row['name']}={row['unit']}" for row in factors + results if row.get("unit", "").strip()],
        constraints=[text.strip() for text in answers.get("constraints", "").split(";") if text.strip()],
        mixture=",".join(factor["name"] for factor in factors if factor.get("kind") == "share") or None,
        kind=answers.get("kind") or None,
        **numbers,
        **counts,
    )


class _Page:
    def __init__(self) -> None:
        self._form = form = Form(Draft(("plan", "")), self._refresh)
        html.h1("Plan an experiment")
        with card():
            with form.group("What can you vary?", "factors"):
                _Rows(form, "factors", "factor", 2, _factor_row)
            with form.group("What will you measure?", "results"):
                _Rows(form, "results", "result", 1, _result_row)
            advice = "Leave these empty for a usual budget, in one go. Below, you read whether it is enough."
            with form.group("What can you afford?", "runs", "blocks", advice=advice), side_by_side():
                form.number("runs", "Runs")
                form.number("blocks", "Days or lots")
            with folded("More options"):
                with form.group("What cannot be run?", "constraints", "total"), side_by_side():
                    form.text("constraints", "Constraints, with semicolons", "sugar + 2*fat <= 40").classes("long")
                    form.number("total", "Total of the mixture").classes("choice")
                advice = "Left empty, the effect to find is 2, and the noise between repeated runs is 1."
                with form.group("The design and its power", "kind", "effect", "noise", advice=advice), side_by_side():
                    form.choice("kind", "Kind", {NONE: "Whichever suits"} | {name: name for name in KINDS})
                    form.number("effect", "Least change that matters").classes("choice")
                    form.number("noise", "SD of repeated runs").classes("choice")
            self._notes = html.div(role="status")
            with form.group("Ready?", "name"), side_by_side():
                self._start = button("Make the run sheet", self._begin, is_main=True).set_enabled(False)
                form.text("name", "Name of the experiment", "experiment")
                self._lacking = hint("")
            self._complaint = Complaint()
            self._command = Command()
        form.refresh_soon()

    async def _refresh(self) -> None:
        lacking = _lacking(self._form.answers)
        request = None if lacking else _request(self._form.answers)
        outcome = await in_background(partial(preview_design, request)) if request else None
        notes = outcome and outcome.value
        self._lacking.set_text(lacking or "")
        self._form.complain(outcome.failure if outcome else None, self._complaint)
        self._start.set_enabled(bool(notes))
        self._command.show(command_text("design", request.name, *options_of(request)) if request and notes else "")
        self._notes.clear()
        with self._notes:
            points(notes or [])

    async def _begin(self) -> None:
        if _lacking(self._form.answers):
            return
        self._start.disable()
        outcome = await in_background(partial(api.design, _request(self._form.answers)))
        self._start.enable()
        self._form.complain(outcome.failure, self._complaint, field="name")
        if outcome.value:
            ui.navigate.to(address("/study", name=outcome.value.study.stem, tab="runs"))


def page() -> None:
    with frame("Plan an experiment"):
        _Page()
