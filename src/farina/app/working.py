"""Calling the library away from the thread that serves the pages."""

import logging
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from typing import Generic, TypeVar

from nicegui import Event, run

from farina.errors import Question, describe_failure, question_behind

Value = TypeVar("Value")
QUIT: Event[[]] = Event()
_SLOW_TO_IMPORT = (
    *("farina.pipeline.curve_preview", "farina.pipeline.trial_preview", "farina.pipeline.new_design"),
    *("farina.search.yardsticks", "farina.engine.training", "farina.report.publishing"),
)
_is_warm = threading.Event()


def warm_up() -> None:
    """While the user chooses a file. All work waits for it, since two threads can break one import."""

    def load() -> None:
        try:
            for name in _SLOW_TO_IMPORT:
                import_module(name)
        finally:
            _is_warm.set()

    threading.Thread(target=load, daemon=True).start()


@dataclass
class Outcome(Generic[Value]):
    value: Value | None = None
    failure: str | None = None
    question: Question | None = None
    """That the failure leaves open."""
    notes: list[str] = field(default_factory=list)
    """What became of the user's files."""


class _Notes(logging.Handler):
    def __init__(self, notes: list[str]) -> None:
        super().__init__()
        self._notes = notes
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self._notes.append(record.getMessage())


@contextmanager
def _collecting(notes: list[str]) -> Iterator[None]:
    handler = _Notes(notes)
    logging.getLogger("farina").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("farina").removeHandler(handler)


def attempt(action: Callable[[], Value]) -> Outcome[Value]:
    """A fault of Farina's own is printed in full in its window."""
    _is_warm.wait()
    outcome: Outcome[Value] = Outcome()
    try:
        with _collecting(outcome.notes):
            outcome.value = action()
    except Exception as error:
        message = describe_failure(error)
        if message is None:
            traceback.print_exc()
            message = f"Farina itself failed ({type(error).__name__}: {error}). Its window shows where."
        outcome.failure = message.removeprefix("Error: ")
        outcome.question = question_behind(error)
    return outcome


async def in_background(action: Callable[[], Value]) -> Outcome[Value]:
    return await run.io_bound(attempt, action) or Outcome(failure="Farina is closing.")
