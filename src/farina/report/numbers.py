"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Sequence
from typing import Any

from farina.tables.samples import Column


def number(value: Any, digits: int = 3) -> str:
    """To `digits` significant digits, but never rounding away a whole part."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if not math.isfinite(value):
        return "–"
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}e}".replace("-", "−")
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    return f"{value:,.{decimals}f}".replace("-", "−")


def setting(value: Any) -> str:
    """Four digits without trailing zeros, as one would dial it in."""
    text = number(value, 4)
    has_decimals = isinstance(value, float) and "." in text and "e" not in text
    return text.rstrip("0").rstrip(".") if has_decimals else text


def fraction(value: float | None) -> str:
    """For R² and the like, which must not round up to a perfect 1."""
    if value is None or abs(value) >= 100:
        return number(value)
    decimals = 4 if 0.999 < value < 1 else 3
    return f"{value:z.{decimals}f}".replace("-", "−")


def p_value(p: float | None) -> str:
    if p is None or math.isnan(p):
        return ""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def p_statement(p: float) -> str:
    return "p <0.001" if p < 0.001 else f"p = {p:.3f}"


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def with_unit(value: float, column: Column) -> str:
    """For a sentence that also names the column."""
    return f"{number(value)} {column.unit_beside_name}".strip()


def equation(terms: Sequence[tuple[float, str]], digits: int = 5) -> str:
    """A sum of coefficients, each with the name of what it multiplies."""
    parts = [f"{'−' if value < 0 else '+'} {number(abs(value), digits)} {name}".strip() for value, name in terms]
    return " ".join(parts).removeprefix("+ ")


def joined(names: Sequence[str], limit: int = 8) -> str:
    """'a, b and c'. A long list ends with the number of the rest."""
    names = list(names)
    if len(names) > limit + 1:
        names = [*names[:limit], f"{len(names) - limit} more"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"
