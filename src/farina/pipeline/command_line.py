"""The command that asks what a request does, as one would type it."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import MISSING, fields
from typing import Any

_FLAGS = {
    "outputs": "-y",
    "inputs": "-x",
    "factors": "-x",
    "categories": "--category",
    "goal_limits": "--limit",
    "missing_values": "--missing",
}
_ONE_EACH = ("limits", "targets", "equations", "formulas", "steps", "units", "constraints", "keep_rows", "exclude_rows")
_PLAIN_IN_POWERSHELL = re.compile(r"-*[^\W\d][\w/-]*|\d+|[^\W\d][\w./-]*")


def _options(name: str, value: Any) -> Iterator[str]:
    flag = _FLAGS.get(name) or "--" + (name.removesuffix("s") if name in _ONE_EACH else name).replace("_", "-")
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _options(key, item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _options(name, item)
    elif value is True:
        yield flag
    else:
        yield from (flag, str(value))


def options_of(request: Any) -> list[str]:
    """Of a dataclass whose fields are a command's options: those that differ from their defaults."""
    options: list[str] = []
    for field in fields(request):
        value = getattr(request, field.name)
        default = field.default if field.default_factory is MISSING else field.default_factory()
        if default is not MISSING and value != default and (value or value == 0):
            options += _options(field.name, value)
    return options


def options_of_reading(reading: dict[str, Any]) -> list[str]:
    return list(_options("reading", reading))


def _for_powershell(word: str) -> str:
    """It takes typographic quotes for plain ones."""
    return word if _PLAIN_IN_POWERSHELL.fullmatch(word) else "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"


def command_text(*words: str, is_windows: bool = os.name == "nt") -> str:
    """For PowerShell on Windows, and for a POSIX shell elsewhere."""
    return " ".join(map(_for_powershell if is_windows else shlex.quote, ["farina", *words]))
