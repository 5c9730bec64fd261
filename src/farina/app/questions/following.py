"""Following curves, and finding a shelf life."""

from functools import partial
from typing import Any

from nicegui import html

from farina.app.forms import Form, folded, number_box, side_by_side
from farina.app.questions.question import NONE, Answers, Question, about_rows, or_none, typed, without
from farina.app.widgets import hint
from farina.kinetics.conditions import find_temperature
from farina.pipeline.curve_request import CurveRequest
from farina.pipeline.preview import Proposal
from farina.pipeline.table_view import TableView

_LAYOUTS = {NONE: "A row for each measurement", "wide": "A column for each curve"}
_FAMILIES = {NONE: "Those that suit", "drying": "Drying", "change": "Change in quality", "growth": "Growth and uptake"}
_READINGS = {NONE: "As the heading says", "mass": "Masses", "wet_basis": "Moisture, wet basis"}
_READINGS |= {"dry_basis": "Moisture, dry basis", "ratio": "Moisture ratios"}
_SHAPES = {"slab": "Slab", "cylinder": "Cylinder", "sphere": "Sphere"}


def _followed(answers: Answers) -> list[str]:
    if answers.get("layout"):
        return [name] if (name := answers.get("values", "").strip()) else []
    return list(answers.get("outputs", []))


class _Limits:
    """A box for each column that is followed."""

    def __init__(self, form: Form) -> None:
        self._form = form
        self._names: list[str] | None = None
        self._boxes = html.div().classes("side-by-side")
        form.watch(self.show)

    def _set(self, name: str, value: float | None) -> None:
        self._form.answer("limits", self._form.answers.get("limits", {}) | {name: value})

    def show(self) -> None:
        names = _followed(self._form.answers)
        if names == self._names:
            return
        self._names = names
        self._boxes.clear()
        with self._boxes:
            for name in names:
                limit = self._form.answers.get("limits", {}).get(name)
                number_box(f"Limit of {name}", limit, partial(self._set, name)).classes("choice")
            if not names:
                hint("First say what you followed.")


class Following(Question):
    key = "curves"
    title = "Follow curves or shelf life"
    example = "Drying, storage or growth over time, and when a limit is reached."
    action = "Fit the curves"

    def lay_out(self, form: Form, view: TableView) -> None:
        with form.group("What did you follow?", "layout", "outputs", "values"):
            layout = form.choice("layout", "The table has", _LAYOUTS)
            form.text("values", "What was measured", "vitamin C").bind_visibility_from(layout, "value", value="wide")
            with html.div().bind_visibility_from(layout, "value", value=NONE):
                form.chips("outputs", view.numeric)
        with form.group("Which column is the time?", "time"):
            form.chips("time", view.numeric, only_one=True)
        with form.group("In what do the curves differ?", "inputs", "replicate", "temperature") as conditions:
            conditions.bind_visibility_from(layout, "value", value=NONE)
            form.chips("inputs", view.names)
            with side_by_side():
                form.choice("temperature", "Column of temperatures", or_none(view.numeric))
                form.choice("replicate", "Column of replicate curves", or_none(view.names))
        advice = "Optional. You get the time at which each limit is reached."
        with form.group("When has it gone too far?", "limits", "at", advice=advice):
            _Limits(form)
            form.number("at", "Also at this untested temperature").classes("choice")
        with folded("More options"):
            with form.group("Equations", "family", "formula", "networks"):
                with side_by_side():
                    form.choice("family", "Family", _FAMILIES)
                    form.text("formula", "Your own", "a * (1 - exp(-k * t))")
                form.switch("networks", "Also judge the equation beside networks, and make a model to predict with")
            with form.group("Drying", "moisture", "shape", "size"), side_by_side():
                form.choice("moisture", "The readings are", _READINGS)
                form.choice("shape", "Shape, for the diffusivity", _SHAPES)
                form.number("size", "Thickness or diameter (mm)").classes("choice")

    def suggestions(self, answers: Answers, view: TableView) -> Answers:
        is_wide = bool(answers.get("layout"))
        temperatures = [] if is_wide or answers.get("at") is None else view.temperatures
        return {"time": view.times[:1], "temperature": next(iter(temperatures), NONE)}

    def lacking(self, answers: Answers) -> str | None:
        if not _followed(answers):
            return "Name what was measured." if answers.get("layout") else "Click what you followed."
        if answers.get("at") is not None and not answers.get("layout") and not answers.get("temperature"):
            return "Choose the column of temperatures."
        return None if answers.get("time") else "Click the time."

    def request(self, answers: Answers, reading: dict[str, Any]) -> CurveRequest:
        followed = _followed(answers)
        columns = {} if answers.get("layout") else answers
        temperature = columns.get("temperature") or None
        limits = {name: value for name, value in answers.get("limits", {}).items() if value is not None}
        return CurveRequest(
            outputs=followed,
            time=answers["time"][0],
            inputs=without(columns.get("inputs", []), temperature),
            temperature=temperature,
            replicate=columns.get("replicate") or None,
            limits=[f"{name}={typed(limits[name])}" for name in followed if name in limits],
            at=[] if answers.get("at") is None else [f"{temperature or 'temperature'}={typed(answers['at'])}"],
            equations=[answers["family"]] if answers.get("family") else [],
            formulas=[answers["formula"]] if answers.get("formula") else [],
            moisture=answers.get("moisture") or None,
            sizes={answers.get("shape", "slab"): typed(answers["size"])} if answers.get("size") else {},
            networks=bool(answers.get("networks")),
            reading=reading,
            **about_rows(answers),
        )

    def found(self, proposal: Proposal) -> Answers:
        curves = proposal.study.curves
        assert curves
        if proposal.study.wide:
            return {}
        temperature = find_temperature(list(map(proposal.experiment.problem.table.column, curves.conditions or [])))
        return {
            "inputs": curves.conditions,
            "replicate": curves.replicate or NONE,
            "temperature": curves.temperature or (temperature.name if temperature else NONE),
        }
