"""The headings of Farina's own columns, in tables that hold the user's columns too. The user's never change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from farina.tables.samples import Column

PREFIX = "farina_"


def beside(users: Iterable[str], own: Sequence[str]) -> list[str]:
    """The headings `own`, each with the prefix as often as it takes to differ from the `users`' and from the rest."""
    taken = set(users)
    wanted = set(own)
    headings = []
    for name in own:
        heading = name
        while heading in taken or (heading != name and heading in wanted):
            heading = PREFIX + heading
        taken.add(heading)
        headings.append(heading)
    return headings


@dataclass(frozen=True)
class OutputHeadings:
    predicted: str
    details: list[str]
    """The lower and the upper end of a number's interval, or the probability of each class."""


@dataclass(frozen=True)
class PredictionHeadings:
    """Of the columns that `predict` adds, and that the exports compute."""

    outputs: list[OutputHeadings]
    extrapolated: str

    @staticmethod
    def of(inputs: list[Column], outputs: list[Column], reserved: Iterable[str] = ()) -> "PredictionHeadings":
        """None is the name of an input or an output, or is among those `reserved`."""
        groups = [_usual_headings(output) for output in outputs]
        users = [*(column.name for column in inputs + outputs), *reserved]
        headings = iter(beside(users, [*(name for group in groups for name in group), "extrapolated"]))
        by_output = [OutputHeadings(next(headings), list(islice(headings, len(group) - 1))) for group in groups]
        return PredictionHeadings(by_output, next(headings))


def _usual_headings(output: Column) -> list[str]:
    details = ["lower", "upper"] if output.levels is None else [f"p_{level}" for level in output.levels]
    return [f"{output.name}_{ending}" for ending in ["predicted", *details]]
