"""The frame of every page, and the small parts that they share. Users' texts only ever become text nodes."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from nicegui import events, html, ui

from farina.app.files import address_of
from farina.app.working import QUIT
from farina.tables.limits import MAX_FILE_BYTES

Action = Callable[[], Any]
FAREWELL = 0.3  # seconds in which the last page reaches the browser
_DROP_ZONE = """
<div class="drop-zone">
  <q-spinner v-if="props.isUploading" size="28px" />
  <span>{{ props.isUploading ? "Reading it" : "%s" }}</span>
  <q-btn v-if="!props.isUploading" no-caps unelevated color="primary" label="Choose a file" @click="props.pickFiles" />
  <div hidden><q-uploader-add-trigger /></div>
</div>
"""


def address(page: str, **query: str) -> str:
    return f"{page}?{urlencode(query)}"


def button(label: str, action: Action | None = None, *, is_main: bool = False) -> ui.button:
    return ui.button(label, on_click=action).props("no-caps unelevated" if is_main else "no-caps outline")


def _quit() -> None:
    with ui.context.client.content.clear(), html.div().classes("sheet farewell"):
        html.h1("Farina has closed")
        ui.label("Everything is saved in its folder. You can close this tab.")
        ui.timer(FAREWELL, QUIT.emit, once=True, immediate=False)


@contextmanager
def frame(title: str, *, is_wide: bool = False) -> Iterator[None]:
    ui.page_title(title if title == "Farina" else f"{title} · Farina")
    ui.colors(primary="#0b5d8f", negative="#b3261e")
    ui.add_css(files("farina.app").joinpath("templates/app.css").read_text("utf-8"))
    with html.header().classes("top"):
        ui.link("Farina", "/").classes("brand")
        ui.label(f"Folder: {Path.cwd().name}").classes("soft grow")
        ui.button("Quit", on_click=_quit).props("flat no-caps dense")
    with html.div().classes("sheet wide" if is_wide else "sheet"):
        yield


@contextmanager
def card(title: str | None = None) -> Iterator[ui.element]:
    with html.section().classes("card") as section:
        if title:
            html.h2(title)
        yield section


def hint(text: str) -> ui.label:
    return ui.label(text).classes("soft")


def points(lines: Sequence[str]) -> None:
    if lines:
        with html.ul().classes("points"):
            for line in lines:
                html.li(line)


class Complaint(ui.label):
    """Empty, and unseen, until something is wrong."""

    def __init__(self, text: str | None = None) -> None:
        super().__init__(text or "")
        self.classes("complaint").props("role=alert")

    def say(self, text: str | None) -> None:
        self.set_text(text or "")


class Command(ui.element):
    """What one would type to the same effect."""

    def __init__(self, text: str = "") -> None:
        super().__init__("details")
        self.classes("command")
        with self:
            html.summary("The same as a command")
            self._code = ui.label().classes("code")
        self.show(text)

    def show(self, text: str) -> None:
        self._code.set_text(text)
        self.set_visibility(bool(text))


def file_link(text: str, file: Path, *, new_tab: bool = False) -> None:
    html.a(text, href=address_of(file), target="_blank" if new_tab else "_self")


def shown_page(file: Path, title: str) -> None:
    html.iframe(src=f"{address_of(file)}?{file.stat().st_mtime_ns}", title=title).classes("page")


def drop_zone(invitation: str, receive: Callable[[str, bytes], Awaitable[str | None]]) -> None:
    """`receive` gets a file's name and content, and returns what is wrong with it. `invitation` is no user's text."""

    async def on_upload(event: events.UploadEventArguments) -> None:
        complaint.say(await receive(event.file.name, await event.file.read()))
        upload.reset()

    def on_rejected() -> None:
        complaint.say(f"Give one file, of at most {MAX_FILE_BYTES // 2**20} MB.")

    upload = ui.upload(on_upload=on_upload, on_rejected=on_rejected, max_file_size=MAX_FILE_BYTES, auto_upload=True)
    upload.props("flat").classes("drop").add_slot("header", _DROP_ZONE % invitation)
    complaint = Complaint()


def missing(what: str) -> None:
    """In place of a page whose subject is gone."""
    with frame("Not found"), card():
        html.h1("Not found")
        ui.label(f"This folder has no {what}. It may have been moved or renamed.")
        ui.link("Back to the start", "/")
