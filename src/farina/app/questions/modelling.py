"""Predicting, and finding the best setting."""

from typing import Any

from farina.app.forms import Form, folded, side_by_side
from farina.app.goal_editor import Goal, GoalEditor, is_complete
from farina.app.questions.question import NONE, Answers, Question, about_rows, or_none, typed, without
from farina.pipeline.preview import Proposal
from farina.pipeline.project import Project
from farina.pipeline.receiving import tables_in
from farina.pipeline.requests import GROUPS, ModelRequest
from farina.pipeline.table_view import TableView

_EFFORTS = {NONE: "Usual", "quick": "Quick look", "thorough": "Thorough"}


def _lay_out_confirmation(form: Form) -> None:
    advice = (
        "If you have made the recommended run, the report sets its results beside the predictions. Keep them on"
        " another sheet or in a file of this folder, under the same headings."
    )
    files = {NONE: "This one"} | {table.name: table.name for table in tables_in(Project())}
    with form.group("Confirmation runs", "confirmation", "confirmation_sheet", advice=advice), side_by_side():
        form.choice("confirmation", "Their file", files)
        form.text("confirmation_sheet", "Their sheet")


def _lay_out_rest(form: Form, view: TableView, *, has_goals: bool = False) -> None:
    advice = "Rows of one batch, field or animal are held out together, or the error would look too good."
    with form.group("Do rows belong together?", "group", advice=advice):
        form.choice("group", "Column of batches", or_none(view.names))
    with folded("More options"):
        with form.group("Which numbers are really labels?", "categories"):
            form.chips("categories", view.numeric)
        with form.group("How hard to search", "preset"), side_by_side():
            form.choice("preset", "Effort", _EFFORTS)
        if has_goals:
            _lay_out_confirmation(form)


def _options(answers: Answers, reading: dict[str, Any]) -> dict[str, Any]:
    has_no_group = answers.get("group") == NONE
    return about_rows(answers) | {
        "reading": reading,
        "categories": answers.get("categories", []),
        "group": answers.get("group") or None,
        "ignore": [*answers.get("ignore", []), *[GROUPS] * has_no_group],
        "preset": answers.get("preset") or None,
    }


def _found(proposal: Proposal) -> Answers:
    study = proposal.study
    return {"inputs": study.inputs, "group": study.group or NONE, "categories": study.categories}


class Predicting(Question):
    key = "predict"
    title = "Predict"
    example = "Quality from composition or process, with an honest error."
    action = "Fit the model"

    def lay_out(self, form: Form, view: TableView) -> None:
        with form.group("What do you want to predict?", "outputs"):
            form.chips("outputs", view.names)
        advice = "Farina fills these in. Unclick whatever you will not know beforehand."
        with form.group("From which columns?", "inputs", advice=advice):
            form.chips("inputs", view.names)
        _lay_out_rest(form, view)

    def lacking(self, answers: Answers) -> str | None:
        if not answers.get("outputs"):
            return "Click what you want to predict."
        is_emptied = "inputs" in answers and not without(answers["inputs"], *answers["outputs"])
        return "Click a column to predict from." if is_emptied else None

    def request(self, answers: Answers, reading: dict[str, Any]) -> ModelRequest:
        outputs = answers["outputs"]
        inputs = without(answers.get("inputs", []), *outputs)
        return ModelRequest(outputs=outputs, inputs=inputs, **_options(answers, reading))

    def found(self, proposal: Proposal) -> Answers:
        return _found(proposal)


def _limit(name: str, goal: Goal) -> str:
    ends = (typed(goal[end]) if end in goal else "" for end in ("min", "max"))
    return f"{name}={'..'.join(ends)}"


class Optimizing(Question):
    key = "optimize"
    title = "Find the best setting"
    example = "The recipe or process that gives the most, the least, or a target."
    action = "Find the setting"

    def lay_out(self, form: Form, view: TableView) -> None:
        def change(name: str, goal: Goal | None) -> None:
            goals = form.answers.get("goals", {}) | {name: goal}
            form.answer("goals", {column: own for column, own in goals.items() if own})

        with form.group("What matters, and how?", "goals"):
            GoalEditor(view.numeric, form.answers.get("goals", {}), change)
        advice = (
            "Only what you can choose before a run. A column with a goal may be one too, such as a time to keep short."
        )
        with form.group("What can you set?", "inputs", advice=advice):
            form.chips("inputs", view.names)
        _lay_out_rest(form, view, has_goals=True)

    def suggestions(self, answers: Answers, view: TableView) -> Answers:
        goals = list(answers.get("goals", {}))
        times = [name for name in goals if name in view.times]
        outputs = without(goals, *times) or goals
        return {"inputs": view.settable(outputs) if goals and "inputs" not in answers else []}

    def lacking(self, answers: Answers) -> str | None:
        goals = answers.get("goals", {})
        if not goals:
            return "Click the results that matter."
        if unfinished := [name for name, goal in goals.items() if not is_complete(goal)]:
            return f"Give the target or a limit for {unfinished[0]}."
        return None if answers.get("inputs") else "Click what you can set."

    def request(self, answers: Answers, reading: dict[str, Any]) -> ModelRequest:
        goals: dict[str, Goal] = answers["goals"]
        return ModelRequest(
            inputs=answers["inputs"],
            minimize=[name for name, goal in goals.items() if goal["aim"] == "minimize"],
            maximize=[name for name, goal in goals.items() if goal["aim"] == "maximize"],
            targets=[f"{name}={typed(goal['target'])}" for name, goal in goals.items() if "target" in goal],
            limits=[_limit(name, goal) for name, goal in goals.items() if goal.keys() & {"min", "max"}],
            confirmation=answers.get("confirmation") or None,
            confirmation_sheet=answers.get("confirmation_sheet", "").strip() or None,
            **_options(answers, reading),
        )

    def found(self, proposal: Proposal) -> Answers:
        return _found(proposal)
