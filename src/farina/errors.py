"""The one error that users see without a traceback, and helpers for wording it."""

from collections.abc import Iterable
from difflib import get_close_matches

SHOWN = 25  # problems listed in one message


class FarinaError(ValueError):
    """Bad input. The message says where it is and what to do about it."""


def listing(names: Iterable[object], limit: int = 12) -> str:
    quoted = [f"'{name}'" if isinstance(name, str) else str(name) for name in names]
    return ", ".join(quoted[:limit]) + (f" and {len(quoted) - limit:,} more" if len(quoted) > limit else "")


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(wrong.lower(), by_lower_case, n=1)
    return f"Did you mean '{by_lower_case[close[0]]}'?" if close else f"Choose from {listing(by_lower_case.values())}."


def all_problems(source: str, problems: list[str]) -> FarinaError:
    if len(problems) == 1:
        return FarinaError(f"{source}: {problems[0]}")
    lines = [f"  - {problem}" for problem in problems[:SHOWN]]
    if len(problems) > SHOWN:
        lines.append(f"  ... and {len(problems) - SHOWN:,} more")
    return FarinaError("\n".join([f"{source} has {len(problems):,} problems:", *lines]))


def describe_failure(error: BaseException) -> str | None:
    """A plain message for a failure that the user can mend; None for a fault of Farina's own."""
    if isinstance(error, FarinaError):
        return f"Error: {error}"
    if isinstance(error, MemoryError):
        return "Error: there is not enough memory. Use fewer rows, columns or cores."
    if isinstance(error, OSError):
        return (
            f"Error: {error.filename2 or error.filename or 'a file'}: {error.strerror or error}. Is it open elsewhere,"
            " protected, or the disk full?"
        )
    return None
