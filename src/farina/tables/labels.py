"""Cells as the levels of a category: which spellings are one level, and which cells are none."""

from typing import NamedTuple

import numpy as np

from farina.errors import listing
from farina.records import Indices
from farina.tables.durations import is_duration, parse_duration, seconds_in
from farina.tables.names import name_key
from farina.tables.numerals import format_number, is_missing, is_sheet_error, parse_numeral, without_noise

_SPELLINGS_SHOWN = 5
_MINITAB_MISSING = "*"


class Labels(NamedTuple):
    """A column as categories."""

    texts: list[str]
    """One for each cell; '' for a blank."""
    notes: list[str]


def read_labels(texts: list[str], counts: Indices, known: list[str], *, among_numbers: bool, unit: str) -> Labels:
    """The level of each distinct cell.

    Parameters
    ----------
    texts, counts
        The cells, and how many rows hold each.
    known
        Levels whose spelling is settled.
    among_numbers
        Whether the levels are numbers, among which an asterisk is a missing value.
    unit
        '%' or a unit of time, if the cells are numbers that were written as percentages or durations.
    """
    settled = set(known)
    preferred: dict[str | float, str] = {}
    for level in known:
        preferred.setdefault(_meaning(level), level)
    levels = list(texts)
    gaps = []
    for k in np.argsort(-counts, kind="stable").tolist():  # the commonest spelling comes first, and wins
        text = texts[k]
        if text in settled:
            continue
        if is_sheet_error(text) or (among_numbers and text == _MINITAB_MISSING):
            gaps.append(text)
            levels[k] = ""
            continue
        meaning = _meaning(text)
        if known and meaning not in preferred:
            meaning = next((other for other in _other_meanings(text, unit) if preferred.get(other) in settled), meaning)
        levels[k] = preferred.setdefault(meaning, text)
    notes = [f"'{text}' counts as missing" for text in sorted(gaps)]
    return Labels(levels, notes + _respelling_notes(texts, levels) + _notes_on_doubtful_levels(set(levels) - settled))


def _meaning(text: str) -> str | float:
    """What all spellings of a level share: 0:30 and 00:30:00 their seconds."""
    seconds = parse_duration(text) if is_duration(text) else None
    return name_key(text) if seconds is None else seconds


def _other_meanings(text: str, unit: str) -> list[str | float]:
    """How a known level may have been stored: 5% as 0.05 or 5, and 0.5 hours as 0:30."""
    if (seconds := parse_duration(text)) is not None:  # such as '30 min'
        return [seconds]
    numeral = parse_numeral(text)
    if numeral is None:
        return []
    number = numeral.comma if numeral.clue == "comma" else numeral.point
    if (numeral.unit or unit) == "%":
        shown = format_number(number)
        return [f"{shown}%", f"{shown} %", format_number(without_noise(number / 100)), shown]
    return [round(number * seconds_in(unit), 6)] if unit or number == 0 else []


def _respelling_notes(texts: list[str], levels: list[str]) -> list[str]:
    changes = {old: new for old, new in zip(texts, levels, strict=True) if new and old != new}
    if not changes:
        return []
    before = sorted(changes)
    after = [changes[text] for text in before]
    return [f"{listing(before, _SPELLINGS_SHOWN)} taken as {listing(after, _SPELLINGS_SHOWN)}"]


def _notes_on_doubtful_levels(levels: set[str]) -> list[str]:
    return [
        f"'{level}' is taken as a category of its own; if it means 'not measured', name it with --missing"
        " (study setting 'missing_values')"
        for level in sorted(filter(is_missing, levels - {""}))
    ]
