"""What was found about the roles of a table's columns. It loads no library, so that prose can import it freely."""

from dataclasses import dataclass
from enum import Enum, auto


class Reason(Enum):
    """Why a column is not an input."""

    EMPTY = auto()
    DATE = auto()
    IDENTIFIER = auto()
    RARE_LABELS = auto()
    DESIGN_RECORD = auto()
    REPLICATE_COUNTER = auto()
    SPREAD = auto()
    CODED_TWIN = auto()
    COPY = auto()
    REPLICATE_OF_OUTPUT = auto()
    TERM_OF_SUM = auto()
    TERM_OF_MEAN = auto()
    TERM_OF_PRODUCT = auto()
    SAMPLE = auto()
    LOT = auto()
    BLOCK = auto()


@dataclass(frozen=True)
class LeftOut:
    """A column that is not an input."""

    reason: Reason
    columns: tuple[str, ...] = ()
    """The factor that it codes; or the output that it restates, followed by the other terms of that formula."""


@dataclass(frozen=True)
class Roles:
    """What each column of a table is for."""

    inputs: list[str]
    left_out: dict[str, LeftOut]
    """In the order of the table. It holds the group and the block too."""
    group: str | None
    """Only one that was found, and never the user's own."""
    block: str | None
    categories: list[str]
    """Inputs whose numbers were found to be labels."""
