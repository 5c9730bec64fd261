"""What every question has."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from farina.app.forms import Form
from farina.pipeline.preview import Proposal
from farina.pipeline.requests import Request
from farina.pipeline.table_view import TableView
from farina.tables.numerals import format_number

Answers = dict[str, Any]
NONE = ""


class Question(ABC):
    key: ClassVar[str]
    title: ClassVar[str]
    example: ClassVar[str]
    action: ClassVar[str]
    """What its button says."""

    @abstractmethod
    def lay_out(self, form: Form, view: TableView) -> None: ...

    def suggestions(self, answers: Answers, view: TableView) -> Answers:
        """For fields that the request needs. The user's own answers come before them."""
        return {}

    @abstractmethod
    def lacking(self, answers: Answers) -> str | None:
        """What the user has yet to say."""

    @abstractmethod
    def request(self, answers: Answers, reading: dict[str, Any]) -> Request: ...

    def found(self, proposal: Proposal) -> Answers:
        """What was chosen for the fields that the request left open."""
        return {}


def about_rows(answers: Answers) -> dict[str, Any]:
    return {name: sorted(answers.get(name, [])) for name in ("keep_rows", "exclude_rows")}


def or_none(names: Sequence[str]) -> dict[str, str]:
    return {NONE: "None"} | {name: name for name in names}


def without(names: Sequence[str], *taken: str | None) -> list[str]:
    return [name for name in names if name not in taken]


def typed(value: float) -> str:
    return format_number(float(value))
