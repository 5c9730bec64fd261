"""How large a table may be."""

from farina.errors import FarinaError

MAX_FILE_BYTES = 250 * 2**20
MAX_UNPACKED_BYTES = 300 * 2**20
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_LINE = 2_000_000
MAX_CELLS = 25_000_000
MAX_WORKBOOK_CELLS = 10_000_000
MAX_LEVELS = 300
_USE_LESS = "Use a part of it."


def refuse_above(limit: int, size: int, what: str, advice: str = _USE_LESS) -> None:
    """Raise an error if `size` is above `limit`. `what` is the thing counted, in the plural."""
    if size > limit:
        raise FarinaError(f"it has {size:,} {what}, and the limit is {limit:,}. {advice}")


def check_shape(rows: int, columns: int, max_cells: int = MAX_CELLS, advice: str = _USE_LESS) -> None:
    """Raise an error if a table has too many rows, columns or cells."""
    refuse_above(MAX_ROWS, rows, "rows", advice)
    refuse_above(MAX_COLUMNS, columns, "columns", advice)
    refuse_above(max_cells, rows * columns, "cells", advice)
