"""Fields that keep their answers in a draft, and show an error beside the one that caused it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from nicegui import background_tasks, html, ui
from nicegui.elements.mixins.value_element import ValueElement

from farina.app.drafts import Draft
from farina.app.widgets import Complaint, hint

MOST_CHIPS = 40
TYPING_PAUSE = 400  # milliseconds
_LAST_CHANGED = "last changed"  # in a draft, beside the fields


def text_box(label: str, value: str, changed: Callable[[str], object], example: str = "") -> ui.input:
    box = ui.input(label, value=value, placeholder=example, on_change=lambda event: changed(event.value or ""))
    return box.props(f"outlined dense stack-label debounce={TYPING_PAUSE}")


def number_box(label: str, value: float | None, changed: Callable[[float | None], object]) -> ui.number:
    box = ui.number(label, value=value, on_change=lambda event: changed(event.value))
    return box.props(f"outlined dense stack-label step=any debounce={TYPING_PAUSE}").classes("narrow")


def choice_box(label: str, options: Mapping[Any, str], value: Any, changed: Callable[[Any], object]) -> ui.select:
    known = value if value in options else next(iter(options))
    box = ui.select(dict(options), label=label, value=known, on_change=lambda event: changed(event.value))
    return box.props("outlined dense options-dense stack-label").classes("choice")


class Chips:
    """Names to click. Many become a list to search."""

    def __init__(self, names: Sequence[str], changed: Callable[[list[str]], object], *, only_one: bool = False) -> None:
        self._names = list(names)
        self._changed = changed
        self._only_one = only_one
        self._chosen: list[str] = []
        self._buttons = {}
        self._list = None
        if len(names) > MOST_CHIPS:
            self._list = ui.select(self._names, multiple=True, with_input=True, on_change=lambda e: self._pick(e.value))
            self._list.props("outlined dense use-chips options-dense").classes("many")
            return
        with html.div().classes("chips"):
            for name in names:
                self._buttons[name] = html.button(name, type="button").on("click", lambda name=name: self._toggle(name))
        self.show([])

    def _toggle(self, name: str) -> None:
        self._pick([own for own in self._chosen if own != name] if name in self._chosen else [*self._chosen, name])

    def _pick(self, chosen: list[str]) -> None:
        if chosen != self._chosen:
            self.show(chosen[-1:] if self._only_one else chosen)
            self._changed(self._chosen)

    def show(self, chosen: Sequence[str] | None) -> None:
        self._chosen = [name for name in chosen or [] if name in self._names]
        if self._list:
            self._list.value = self._chosen
        for name, chip in self._buttons.items():
            chip.props["aria-pressed"] = str(name in self._chosen).lower()


class Form:
    """`refresh` is awaited after each change. Changes that come meanwhile are answered together."""

    def __init__(self, draft: Draft, refresh: Callable[[], Awaitable[None]]) -> None:
        self.answers = draft.read()
        self._draft = draft
        self._refresh = refresh
        self._shows: dict[str, Callable[[Any], object]] = {}
        self._complaints: dict[str, Complaint] = {}
        self._failure: tuple[str, str] | None = None
        self._watchers: list[Callable[[], object]] = []
        self._is_showing = False
        self._is_due = False
        self._turn = asyncio.Lock()

    def answer(self, field: str, value: Any) -> None:
        if self._is_showing:
            return
        for name, own in ((field, value), (_LAST_CHANGED, field)):
            self.answers[name] = own
            self._draft.set(name, own)
        for watcher in self._watchers:
            watcher()
        self.refresh_soon()

    def watch(self, watcher: Callable[[], object]) -> None:
        """It is called now, and after each answer."""
        self._watchers.append(watcher)
        watcher()

    def refresh_soon(self) -> None:
        async def refresh() -> None:
            async with self._turn:
                self._is_due = False
                await self._refresh()

        if not self._is_due:
            self._is_due = True
            background_tasks.create(refresh())

    def suggest(self, values: Mapping[str, Any]) -> None:
        """Show them in those fields that the user has left alone."""
        self._is_showing = True
        for field, value in values.items():
            if field in self._shows and field not in self.answers:
                self._shows[field](value)
        self._is_showing = False

    def complain(self, message: str | None, elsewhere: Complaint, field: str | None = None) -> None:
        """Beside the field whose change brought the message about. It stays there while other fields change."""
        field = field or self.answers.get(_LAST_CHANGED, "")
        if message is None or self._failure is None or self._failure[1] != message:
            self._failure = (field, message) if message else None
        beside = self._complaints.get(self._failure[0], elsewhere) if self._failure else None
        for complaint in {elsewhere, *self._complaints.values()}:
            complaint.say(message if complaint is beside else None)

    @contextmanager
    def group(self, legend: str, *fields: str, advice: str = "") -> Iterator[ui.element]:
        """Errors of the `fields` appear at its foot."""
        with html.fieldset() as element:
            html.legend(legend)
            if advice:
                hint(advice)
            yield element
            self._complaints |= dict.fromkeys(fields, Complaint())

    def chips(self, field: str, names: Sequence[str], *, only_one: bool = False) -> None:
        chips = Chips(names, lambda chosen: self.answer(field, chosen), only_one=only_one)
        chips.show(self.answers.get(field))
        self._shows[field] = chips.show

    def _showing(self, field: str, box: ValueElement[Any]) -> None:
        self._shows[field] = box.set_value

    def text(self, field: str, label: str, example: str = "") -> ui.input:
        return text_box(label, self.answers.get(field, ""), lambda text: self.answer(field, text), example)

    def number(self, field: str, label: str) -> ui.number:
        return number_box(label, self.answers.get(field), lambda value: self.answer(field, value))

    def choice(self, field: str, label: str, options: Mapping[Any, str]) -> ui.select:
        box = choice_box(label, options, self.answers.get(field), lambda value: self.answer(field, value))
        self._showing(field, box)
        return box

    def switch(self, field: str, label: str) -> ui.checkbox:
        is_on = bool(self.answers.get(field))
        return ui.checkbox(label, value=is_on, on_change=lambda event: self.answer(field, event.value)).props("dense")


@contextmanager
def side_by_side() -> Iterator[ui.element]:
    with html.div().classes("side-by-side") as element:
        yield element


@contextmanager
def folded(title: str, *, is_open: bool = False) -> Iterator[None]:
    with html.details(open=is_open).classes("more"):
        html.summary(title)
        with html.div().classes("stack"):
            yield
