"""What the commands tell a waiting user. It goes to standard error, so that results can be redirected."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from farina.pipeline.running import Listener, Progress

LINE_WIDTH = 60
SECONDS_BETWEEN_LINES = 3


def tell(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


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
