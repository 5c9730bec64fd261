"""What the commands tell a waiting user. It goes to standard error, so that results can be redirected."""

import io
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from farina.errors import FarinaError

if TYPE_CHECKING:
    from farina.pipeline.requests import Request
    from farina.pipeline.running import Listener, Progress
    from farina.pipeline.second_process import SecondProcess

LINE_WIDTH = 60
SECONDS_BETWEEN_LINES = 3


def tell(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def table_stream() -> TextIO:
    """Standard output. If Windows sends it to a file, that gets the byte-order mark by which Excel knows UTF-8."""
    if os.name == "nt" and isinstance(sys.stdout, io.TextIOWrapper):
        is_file = stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
        sys.stdout.reconfigure(encoding="utf-8-sig" if is_file else "utf-8")
    return sys.stdout


def new_file(path: Path) -> TextIO:
    """For a table that Excel is to open. PowerShell 5 would turn a redirected one into UTF-16."""
    try:
        return path.open("x", encoding="utf-8-sig", newline="")
    except FileExistsError:
        raise FarinaError(f"{path} already exists. Choose another name, or delete it.") from None


def _status(progress: "Progress") -> str:
    status = f"[{progress.done + 1}/{progress.total}] {progress.label}"
    return f"{status} {progress.share:.0%}" if progress.share else status


def _overwrite(line: str) -> None:
    print(f"\r{line:<{LINE_WIDTH}}\r", end="", file=sys.stderr, flush=True)


class _Log:
    """For a file or a pipe: a line now and then."""

    def __init__(self) -> None:
        self._line = ""
        self._time = -float("inf")

    def __call__(self, progress: "Progress") -> None:
        line = _status(progress)
        if line != self._line and time.monotonic() - self._time > SECONDS_BETWEEN_LINES:
            tell(line)
            self._line = line
            self._time = time.monotonic()


@contextmanager
def shown_progress() -> Iterator["Listener"]:
    if not sys.stderr.isatty():
        yield _Log()
        return
    try:
        yield lambda progress: _overwrite(_status(progress))
    finally:
        _overwrite("")


def started(table: Path, request: "Request", name: str | None, force: bool, second: "SecondProcess | None") -> Path:
    """Write the study, and say what was found. Meanwhile the `second` process imports its libraries."""
    from farina import api

    if second:
        second.start()
    study = api.start(table, request, name=name, force=force)
    tell(*study.notes)
    return study.file


def start_and_run(table: Path, request: "Request", name: str | None, force: bool, cores: int | None) -> None:
    from farina import api
    from farina.pipeline.project import Project
    from farina.pipeline.second_process import second_process

    with second_process(cores) as second:
        study = started(table, request, name, force, second)
        with shown_progress() as listener:
            results = api.run_with(study, cores, listener, second)
    print(Project().headline(results.name), end="")
