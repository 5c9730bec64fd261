"""What a column of cells holds: numbers, dates or categories, and which cells cannot be understood."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from farina.errors import listing
from farina.records import Floats, Indices
from farina.study import Reading
from farina.tables.names import name_key, tidy
from farina.tables.numerals import MISSING, SHEET_ERRORS, Mark, Numeral, format_number, parse_numeral, stands_for_number

Kind = Literal["number", "date", "category"]
_TIME = r"([ T]\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[AP]M)?(Z|[-+]\d\d:?\d\d)?)?"
_YEAR_FIRST = re.compile(r"[12]\d{3}[-/.]\d{1,2}[-/.]\d{1,2}" + _TIME)
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d\d|\d{4})" + _TIME)
_MONTH_NAME = re.compile(
    r"(\d{1,2}[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[- ](\d{1,2},? )?(\d\d|\d{4})", re.I
)
_LEADING_ZERO = re.compile(r"0\d+")


@dataclass
class Values:
    """A column as numbers (dates as days since 1970), with the cells that are not."""

    numbers: Floats
    faults: list[tuple[int, str]] = field(default_factory=list)
    """(position in the column, what is wrong and what to do)"""
    unit: str = ""
    notes: list[str] = field(default_factory=list)


@dataclass
class Cells:
    """One column. Each distinct cell is interpreted once."""

    name: str
    unit: str
    raw: pd.Series
    options: Reading
    named: bool = True
    file_mark: Mark | None = None

    @property
    def _parsed(self) -> bool:
        return self.raw.dtype.kind in "iuf"

    @cached_property
    def _distinct(self) -> tuple[Indices, list[Any], Indices]:
        """Each cell's index into the distinct cells, those cells (a blank last), and their counts."""
        codes, found = pd.factorize(self.raw)
        blanks = {name_key(text) for text in self.options.missing_values}
        cells = [
            float(c) if isinstance(c, int | float | np.number) and not isinstance(c, bool) else tidy(str(c))
            for c in found
        ]
        if blanks:
            cells = ["" if name_key(_text(cell)) in blanks else cell for cell in cells]
        codes = np.where(codes < 0, len(cells), codes)
        return codes, [*cells, ""], np.bincount(codes, minlength=len(cells) + 1)

    @cached_property
    def _numerals(self) -> list[Numeral | None]:
        return [parse_numeral(c) if isinstance(c, str) else Numeral(c, c) for c in self._distinct[1]]

    @cached_property
    def clues(self) -> Counter[Mark]:
        """How many cells can be read with only one of the decimal marks."""
        if self._parsed or self.kind != "number":
            return Counter()
        return Counter(n.clue for n in self._numerals if n and n.clue)

    @cached_property
    def kind(self) -> Kind:
        if self._parsed:
            return "number"
        _, cells, counts = self._distinct
        votes: Counter[str] = Counter()
        for cell, numeral, count in zip(cells, self._numerals, counts, strict=True):
            if isinstance(cell, str) and _LEADING_ZERO.fullmatch(cell):
                votes["identifier"] += count
            elif numeral:
                votes["number" if numeral.point % 1 == 0 else "fraction"] += count
            elif stands_for_number(cell):
                votes["stand-in"] += count
            elif any(form.fullmatch(cell) for form in (_YEAR_FIRST, _YEAR_LAST, _MONTH_NAME)):
                votes["date"] += count
            elif cell and cell.lower() not in MISSING:
                votes["word"] += count
        numbers = votes["number"] + votes["fraction"]
        if votes["date"] > numbers + votes["word"]:
            return "date"
        if votes["identifier"] and not votes["fraction"]:
            return "category"
        limits = any(str(cell).startswith("<") for cell in cells)
        numbers += votes["identifier"] + votes["stand-in"] * (numbers > 0 or limits)
        return "number" if numbers >= votes["word"] + votes["date"] and (numbers or not any(cells)) else "category"

    @cached_property
    def values(self) -> Values:
        if self._parsed and not self.options.missing_values:
            numbers = self.raw.to_numpy(float)
            infinite = np.flatnonzero(np.isinf(numbers))
            faults = [(int(k), f"'{numbers[k]}' is not a measurement. Correct it or clear it.") for k in infinite]
            return Values(np.where(np.isinf(numbers), np.nan, numbers) if faults else numbers, faults, self.unit)
        values = self._dates() if self.kind == "date" else self._numbers()
        codes, reasons = self._distinct[0], dict(values.faults)
        faulty = np.flatnonzero(np.isin(codes, list(reasons)))
        values.numbers, values.faults = values.numbers[codes], [(int(k), reasons[codes[k]]) for k in faulty]
        return values

    def _numbers(self) -> Values:
        _, cells, counts = self._distinct
        mark = self.options.decimal or (self.clues.most_common(1)[0][0] if self.clues else self.file_mark)
        units: Counter[str] = Counter()
        for numeral, count in zip(self._numerals, counts, strict=True):
            if numeral:
                units[numeral.unit] += count
        unit = units.most_common(1)[0][0] if units else ""
        result, seen = Values(np.full(len(cells), np.nan), unit=unit or self.unit), set()
        for k, (cell, numeral) in enumerate(zip(cells, self._numerals, strict=True)):
            if numeral is None:
                if cell.lower() in MISSING | SHEET_ERRORS:
                    seen.add(f"'{cell}' counts as missing")
                elif cell:
                    result.faults.append((k, _not_a_number(cell)))
                continue
            value = numeral.comma if mark == "comma" else numeral.point
            if mark is None and numeral.point != numeral.comma:
                fault = (
                    f"could be {numeral.point:g} or {numeral.comma:g}. Set --decimal point or comma (study setting"
                    " 'decimal')."
                )
            elif math.isnan(value):
                fault = f"does not have a decimal {mark} like the other cells. Correct it."
            elif math.isinf(value):
                fault = "is not a measurement. Correct it or clear it."
            elif numeral.unit != unit and value != 0:
                fault = f"has another unit than the other cells ({unit or 'none'}). Write them all alike."
            elif numeral.below_limit and self.options.below_limit is None:
                fault = (
                    "is below a detection limit. Set --below-limit zero, half, limit or missing (study setting"
                    " 'below_limit')."
                )
            else:
                if numeral.below_limit:
                    value *= {"zero": 0, "half": 0.5, "limit": 1}.get(self.options.below_limit or "", math.nan)
                    seen.add(f"values below a limit count as '{self.options.below_limit}'")
                if numeral.has_spread:
                    seen.add("of 'mean ± sd' the mean is used")
                result.numbers[k] = value
                continue
            result.faults.append((k, f"'{cell}' {fault}"))
        result.notes = sorted(seen)
        return result

    def _dates(self) -> Values:
        cells = [_text(cell) for cell in self._distinct[1]]
        parts = [match for cell in cells if (match := _YEAR_LAST.fullmatch(cell))]
        orders = {"day_first" for m in parts if int(m[1]) > 12 or m[2] == "."} | {
            "month_first" for m in parts if int(m[3]) > 12
        }
        order = self.options.dates or (orders.pop() if len(orders) == 1 else None)
        result = Values(np.full(len(cells), np.nan), unit="days since 1970")
        for k, cell in enumerate(cells):
            match = _YEAR_LAST.fullmatch(cell)
            if match and order is None and int(match[1]) != int(match[3]):
                advice = "Set --dates day_first or month_first (study setting 'dates')."
                result.faults.append((k, f"'{cell}' could have the day or the month first. {advice}"))
            elif cell and cell.lower() not in MISSING:
                moment = pd.to_datetime(
                    cell, dayfirst=bool(match) and order == "day_first", errors="coerce", utc=True, format="mixed"
                )
                if pd.isna(moment) or parse_numeral(cell):
                    result.faults.append((k, f"'{cell}' is not a date. Correct it."))
                else:
                    result.numbers[k] = moment.timestamp() / 86400
        return result

    def labels(self, known: list[str] | None = None) -> tuple[list[str], list[str]]:
        """Each cell as a category ('' if blank), and notes. Spellings merge into the `known` or the commonest one."""
        codes, cells, counts = self._distinct
        texts = [_text(cell) for cell in cells]
        if self.kind == "number" and not self._parsed:  # 1.0 and 1 are one label
            numbers = self._numbers().numbers
            texts = [
                text if math.isnan(number) or (numeral and numeral.unit) else format_number(float(number))
                for text, number, numeral in zip(texts, numbers, self._numerals, strict=True)
            ]
        exact = set(known or [])
        spellings = {name_key(level): level for level in reversed(known or [])}
        for k in np.argsort(-counts, kind="stable"):
            spellings.setdefault(name_key(texts[k]), texts[k])
        merged = [text if text in exact else spellings[name_key(text)] for text in texts]
        changed = sorted({old for old, new in zip(texts, merged, strict=True) if old != new})
        notes = (
            [f"{listing(changed, 5)} taken as {listing((spellings[name_key(c)] for c in changed), 5)}"]
            if changed
            else []
        )
        return np.array(merged, object)[codes].tolist(), notes


def _text(cell: Any) -> str:
    return format_number(cell) if isinstance(cell, float) else str(cell)


def _not_a_number(cell: str) -> str:
    if stands_for_number(cell):
        return f"'{cell}' is not a number. Correct it, or name it with --missing (study setting 'missing_values')."
    return (
        f"'{cell[:40]}' is not a number. Correct it; or use --missing if it means 'not measured', or --category "
        "if the column holds labels (study settings 'missing_values', 'categories')."
    )
