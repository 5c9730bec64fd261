"""What `farina curves` is asked, and the section of a study that says the same."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from farina.errors import FarinaError
from farina.pipeline.preview import Proposal
from farina.pipeline.requests import Request
from farina.tables.numerals import parse_numeral


def _number(text: str) -> float | None:
    numeral = parse_numeral(text.strip())
    return None if numeral is None else float(numeral.point)


def _number_or_column(text: str) -> float | str:
    number = _number(text)
    return text if number is None else number


def _pair(text: str, option: str, example: str) -> tuple[str, str]:
    """The direction of a limit follows from the curve, so `<=` and `>=` mean what `=` does."""
    name, _, value = text.rpartition("=")
    name = name.rstrip("<> ").strip()
    if not name or not value.strip():
        raise FarinaError(f"{option} '{text}' needs a column and a value, as in {option} {example}.")
    return name, value.strip()


@dataclass(frozen=True, kw_only=True)
class CurveRequest(Request):
    command = "curves"
    time: str = ""
    """Left empty, it is found by its name."""
    temperature: str | None = None
    replicate: str | None = None
    limits: list[str] = field(default_factory=list)
    at: list[str] = field(default_factory=list)
    equations: list[str] = field(default_factory=list)
    formulas: list[str] = field(default_factory=list)
    moisture: str | None = None
    equilibrium: str | None = None
    sizes: dict[str, str] = field(default_factory=dict)
    """By shape."""
    networks: bool = False

    def propose(self, table: Path) -> Proposal:
        from farina.pipeline.curve_preview import propose_curves

        if not self.outputs:
            raise FarinaError(f"Name what was followed with -y. 'farina check {table}' shows the columns.")
        return propose_curves(table, self)

    @property
    def limit_values(self) -> dict[str, float]:
        limits = {}
        for text in self.limits:
            name, value = _pair(text, "--limit", f'"{self.outputs[0]}=20"')
            number = _number(value)
            if number is None or name in limits:
                raise FarinaError(f"--limit '{text}': give each column one limit, which is a number.")
            limits[name] = number
        return limits

    @property
    def at_values(self) -> dict[str, list[str]]:
        values = defaultdict(list)
        for text in self.at:
            name, value = _pair(text, "--at", "temperature=4")
            values[name].append(value)
        return dict(values)

    def _named_formulas(self) -> dict[str, str]:
        if len(self.formulas) == 1:
            return {"own": self.formulas[0]}
        return {f"own {number}": formula for number, formula in enumerate(self.formulas, 1)}

    def _body(self) -> dict[str, Any]:
        if len(self.sizes) > 1:
            raise FarinaError("Give only one of --slab, --cylinder and --sphere.")
        return next(({"shape": shape, "size": _number_or_column(size)} for shape, size in self.sizes.items()), {})

    def section(self) -> dict[str, Any]:
        """The settings of `curves` that need no look at the table."""
        moisture = {
            "measured_as": self.moisture,
            "equilibrium": self.equilibrium and _number_or_column(self.equilibrium),
        }
        settings = {
            "equations": self.equations,
            "formulas": self._named_formulas(),
            "at": self.at_values,
            "moisture": {key: value for key, value in moisture.items() if value is not None},
            "body": self._body(),
        }
        return {key: value for key, value in settings.items() if value}
