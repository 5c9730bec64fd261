"""The one error that users see without a traceback, and helpers for wording it."""

import errno
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

SHOWN = 25  # problems listed in one message
FULL_DISK = "the disk is full. Free some space and run again; finished steps are kept."


class FarinaError(ValueError):
    """Bad input. The message says where it is and what to do about it."""


@dataclass(frozen=True)
class Question:
    """What a file leaves open, and one reading setting settles."""

    setting: str
    choices: tuple[str, ...] = ()
    """Its possible values. Without any, it takes a text."""


class AmbiguityError(FarinaError):
    def __init__(self, message: str, question: Question) -> None:
        super().__init__(message)
        self.question = question


def question_behind(error: BaseException | None) -> Question | None:
    """An error is raised again by each caller that adds a place to its message."""
    while error and not isinstance(error, AmbiguityError):
        error = error.__context__
    return error.question if isinstance(error, AmbiguityError) else None


def listing(names: Iterable[object], limit: int = 12) -> str:
    """The first `limit` names, with texts in quotes, and a count of the rest."""
    quoted = [f"'{name}'" if isinstance(name, str) else str(name) for name in names]
    text = ", ".join(quoted[:limit])
    if len(quoted) > limit:
        text += f" and {len(quoted) - limit:,} more"
    return text


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to `wrong` or, if none is near, lists the choices."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(wrong.lower(), by_lower_case, n=1)
    if close:
        return f"Did you mean '{by_lower_case[close[0]]}'?"
    return f"Choose from {listing(by_lower_case.values())}."


def all_problems(source: str, problems: list[str]) -> FarinaError:
    """One error for all the `problems` of the file `source`, so that the user can mend them at once."""
    if len(problems) == 1:
        return FarinaError(f"{source}: {problems[0]}")
    lines = [f"{source} has {len(problems):,} problems:"]
    lines += [f"  - {problem}" for problem in problems[:SHOWN]]
    if len(problems) > SHOWN:
        lines.append(f"  ... and {len(problems) - SHOWN:,} more")
    return FarinaError("\n".join(lines))


def describe_failure(error: BaseException) -> str | None:
    """A plain message for a failure that the user can mend; None for a fault of Farina's own."""
    if isinstance(error, FarinaError):
        return f"Error: {error}"
    if isinstance(error, MemoryError):
        return "Error: there is not enough memory. Use fewer rows, columns or cores."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"Error: {FULL_DISK}"
    if isinstance(error, OSError):
        file = error.filename2 or error.filename or "a file"
        cause = error.strerror or error
        return f"Error: {file}: {cause}. Is it open in another program, or protected?"
    return None
