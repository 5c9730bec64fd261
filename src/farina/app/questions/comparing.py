"""Comparing treatments."""

from typing import Any

from farina.app.forms import Form, folded, side_by_side
from farina.app.questions.question import NONE, Answers, Question, about_rows, or_none, without
from farina.pipeline.preview import Proposal
from farina.pipeline.requests import TrialRequest
from farina.pipeline.table_view import TableView

_TESTS = {"lsd": "Fisher's LSD", "tukey": "Tukey's test"}


class Comparing(Question):
    key = "compare"
    title = "Compare treatments"
    example = "Analysis of variance, and means with letters."
    action = "Compare them"

    def lay_out(self, form: Form, view: TableView) -> None:
        with form.group("What did you measure?", "outputs"):
            form.chips("outputs", view.numeric)
        with form.group("Which columns hold the treatments?", "inputs"):
            form.chips("inputs", view.names)
        advice = "Several pieces of one batch or plot are subsamples, and do not count as replicates."
        with form.group("How was it laid out?", "block", "group", advice=advice), side_by_side():
            form.choice("block", "Column of blocks", or_none(view.names))
            form.choice("group", "Column of batches or plots", or_none(view.names))
        with folded("More options"):
            with form.group("In a split plot, what was applied to the main plots?", "main_plot"):
                form.chips("main_plot", view.names)
            with form.group("The letters", "test"):
                form.choice("test", "Test", _TESTS)

    def lacking(self, answers: Answers) -> str | None:
        if not answers.get("outputs"):
            return "Click what you measured."
        return None if answers.get("inputs") or answers.get("main_plot") else "Click the treatments."

    def request(self, answers: Answers, reading: dict[str, Any]) -> TrialRequest:
        main_plot = answers.get("main_plot", [])
        return TrialRequest(
            outputs=answers["outputs"],
            inputs=without(answers.get("inputs", []), *main_plot),
            block=answers.get("block") or None,
            group=answers.get("group") or None,
            main_plot=main_plot,
            test=answers.get("test", "lsd"),
            as_named=NONE in (answers.get("block"), answers.get("group")),
            reading=reading,
            **about_rows(answers),
        )

    def found(self, proposal: Proposal) -> Answers:
        study = proposal.study
        return {"block": study.comparisons[0].block or NONE, "group": study.group or NONE}
