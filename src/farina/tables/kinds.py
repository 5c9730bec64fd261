"""Whether a column holds numbers, dates or categories. Its cells vote, so that one typo never decides."""

import re
from dataclasses import dataclass
from typing import Literal

from farina.tables.dates import looks_like_date
from farina.tables.distinct import DistinctCells
from farina.tables.durations import are_ratios, is_duration, time_unit
from farina.tables.numerals import NO_RESULT, is_no_value, stands_for_number

Kind = Literal["number", "date", "category"]
_LEADING_ZERO = re.compile(r"0\d+")


@dataclass
class _Votes:
    """How many rows hold each sort of cell. Missing values do not vote."""

    whole_numbers: int = 0
    fractions: int = 0
    identifiers: int = 0
    """Digits with a leading zero, such as 007."""
    stand_ins: int = 0
    """What people write in place of a number, such as 'n.d.'."""
    dates: int = 0
    words: int = 0


def _count_votes(column: DistinctCells) -> _Votes:
    votes = _Votes()
    for cell, numeral, count in zip(column.cells, column.numerals, column.counts.tolist(), strict=True):
        if isinstance(cell, str) and _LEADING_ZERO.fullmatch(cell):
            votes.identifiers += count
        elif numeral and numeral.point % 1 == 0:
            votes.whole_numbers += count
        elif numeral:
            votes.fractions += count
        elif stands_for_number(str(cell)):
            votes.stand_ins += count
        elif looks_like_date(str(cell)):
            votes.dates += count
        elif not is_no_value(str(cell)):
            votes.words += count
    return votes


def holds_durations(column: DistinctCells, name: str, unit: str, *, is_expected: bool) -> bool:
    """Whether most cells of a column with this header are durations, such as 1:30, or '30 min' beside '2 h'."""
    texts = []
    durations = 0
    amounts = 0  # of time, which may stand among durations
    units = set()
    others = 0
    for cell, numeral, count in zip(column.cells, column.numerals, column.counts.tolist(), strict=True):
        if numeral is None:
            text = str(cell)
            texts.append(text)
            if is_duration(text):
                durations += count
            elif not is_no_value(text) and not stands_for_number(text):
                others += count
        elif numeral.unit and time_unit(numeral.unit):
            amounts += count
            units.add(time_unit(numeral.unit))
        elif numeral.point == 0:
            amounts += count
        else:
            others += count
    if durations + amounts < others:
        return False
    if durations:
        return not are_ratios(texts, name, unit, expects_times=is_expected)
    return len(units) > (0 if is_expected else 1)


def kind_of(column: DistinctCells) -> Kind:
    """What most of the cells are. A blank column counts as numbers, all of them missing."""
    votes = _count_votes(column)
    numbers = votes.whole_numbers + votes.fractions
    if votes.dates > numbers + votes.words:
        return "date"
    if votes.identifiers and not votes.fractions:
        return "category"
    # Stand-ins could be labels, unless they stand beside a number or a detection limit.
    if numbers or NO_RESULT in column.cells or any(str(cell).startswith("<") for cell in column.cells):
        numbers += votes.stand_ins
    numbers += votes.identifiers
    if numbers < votes.words + votes.dates:
        return "category"
    is_blank = not any(column.cells)
    return "number" if numbers or is_blank else "category"
