"""Which columns of a wide table hold times, which hold curves, and what their headings have in common."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from farina.errors import FarinaError, listing
from farina.tables import role_names
from farina.tables.columns import Cells
from farina.tables.hints import suggests_time, words
from farina.tables.names import find_typed_name, is_unit, name_key, resolve, split_off_unit
from farina.tables.numerals import is_number_like
from farina.tables.wide_headings import counts_replicates, names_temperature, temperature_unit, trimmed

_MEAN_WORDS = r"means?|averages?|avg|mittelwert|moyenne|promedio"
_MEAN = re.compile(rf"(.* )?({_MEAN_WORDS})( .*)?")
_MEAN_WORD = re.compile(rf"(?<![^\W_])({_MEAN_WORDS})(?![^\W_])", re.IGNORECASE)
_OTHER_SUMMARY = re.compile(r"(.* )?(cv|rsd|errors?|err|variance|median)( .*)?")
_COUNTERS = (role_names.COUNTER, role_names.SAMPLE, role_names.LOT, role_names.TRIAL, role_names.BLOCK)
_FEWEST_TIMES = 3  # of a curve
_HOLDS_AMOUNT = re.compile(r"(?!1/)[^/\d]*(?<![A-Za-z])\d.*")


@dataclass(frozen=True)
class WideColumns:
    curves: list[Cells]
    times: list[Cells]
    """For each curve: the nearest column of times to its left."""
    row_labels: list[Cells]
    """Where times repeat: the columns that tell those rows apart."""
    left_out: list[Cells]

    @property
    def times_repeat(self) -> bool:
        return _repeats(self.times[0])


def heading_of(cells: Cells) -> tuple[str, ...]:
    return cells.heading or (cells.name,)


def _text(cells: Cells) -> str:
    return ", ".join(heading_of(cells))


def _known(cells: Cells) -> list[float]:
    numbers = cells.values.numbers
    known: list[float] = numbers[~np.isnan(numbers)].tolist()
    return known


def _repeats(cells: Cells) -> bool:
    return len(set(_known(cells))) < len(_known(cells))


def keeps_books(cells: Cells) -> bool:
    """'Test' and 'Batch' may head a curve, unless they count 1, 2, 3."""
    name = words(heading_of(cells)[-1])
    if role_names.IDENTIFIER.fullmatch(name) or role_names.REPLICATE.fullmatch(name):
        return True
    if not any(pattern.fullmatch(name) for pattern in _COUNTERS):
        return False
    levels = sorted(set(_known(cells)))
    return cells.kind == "category" or levels == list(range(1, len(levels) + 1))


def _is_spread(cells: Cells) -> bool:
    last = heading_of(cells)[-1]
    if role_names.SELENIUM.search(last):
        return False
    name = words(last)
    is_named = role_names.SPREAD.fullmatch(name) or _OTHER_SUMMARY.fullmatch(name)
    return bool(is_named) or last == "n" or last.startswith(("±", "+/-"))


def _is_another_time(cells: Cells) -> bool:
    """Such as hours beside minutes. 'Blanched 2 min' and 'Control (s)' are curves."""
    stem, _ = split_off_unit(heading_of(cells)[-1])
    is_named = suggests_time(stem) and not any(map(str.isdigit, stem))
    return cells.kind == "date" or (is_named and _known(cells) == sorted(_known(cells)))


def _holds_values(cells: Cells) -> bool:
    """A curve that ends in words such as 'spoiled' is still one, and those cells are then named."""
    if not cells.named:
        return False
    if cells.kind == "category":
        return len(set(_known(cells))) > 1 and bool(cells.values.faults)
    return bool(_known(cells) or cells.values.faults)


def _name_pattern(name: str) -> re.Pattern[str]:
    """The name as a whole within a heading, with any spaces."""
    spelled = "[ _]?".join(map(re.escape, split_off_unit(name)[0].replace("_", " ").split()))
    return re.compile(rf"(?<![^\W_]){spelled}(?![^\W\d_])", re.IGNORECASE)


def mentions(cells: Cells, values: str) -> bool:
    return _without_name(_text(cells), values) != _text(cells)


def _without_name(text: str, name: str) -> str:
    def removed(found: re.Match[str]) -> str:
        is_a_unit = is_unit(found[0]) and re.search(r"[\d°º˚/(] ?$", text[: found.start()])  # the C of '4 °C'
        return found[0] if is_a_unit else " "

    return _name_pattern(name).sub(removed, text)


def _found_curves(others: list[Cells], values: str) -> list[Cells]:
    curves = [cells for cells in others if _holds_values(cells)]
    curves = [cells for cells in curves if not (keeps_books(cells) or _is_spread(cells) or _is_another_time(cells))]
    named = [cells for cells in curves if mentions(cells, values)]
    if len(named) > 1:  # the others hold something else that was measured
        curves = named
    single = [cells for cells in curves if not _MEAN.fullmatch(words(heading_of(cells)[-1]))]
    return single if len(single) * 2 > len(curves) else curves  # means are the curves where there is nothing else


def _listed_curves(others: list[Cells], wanted: Sequence[str]) -> list[Cells]:
    """A heading stands for all columns below it."""
    chosen = set()
    for name in wanted:
        below = {cells.name for cells in others if name_key(name) in map(name_key, heading_of(cells))}
        below -= {cells.name for cells in others if len(below) > 1 and _is_spread(cells)}
        chosen |= below or {resolve(name, [cells.name for cells in others])}
    return [cells for cells in others if cells.name in chosen]


def wide_columns(columns: list[Cells], *, time: str, values: str, listed: Sequence[str] = ()) -> WideColumns:
    """Sort the `columns` of a sheet. The curves are those `listed`, or else all that can be one."""
    time = resolve(time, list(dict.fromkeys(map(_text, columns))))
    all_times = [cells for cells in columns if _text(cells) == time]
    others = [cells for cells in columns if _text(cells) != time]
    chosen = _listed_curves(others, listed) if listed else []
    labels = _row_labels(_without(others, chosen), all_times[0], values)
    curves = chosen or _found_curves(_without(others, labels), values)
    time_of = {}
    latest = all_times[0]
    for cells in columns:
        latest = cells if _text(cells) == time else latest
        time_of[cells.name] = latest
    return WideColumns(
        curves=curves,
        times=[time_of[cells.name] for cells in curves],
        row_labels=labels,
        left_out=[cells for cells in _without(others, curves + labels) if any(cells.labels().texts)],
    )


def _without(columns: list[Cells], taken: list[Cells]) -> list[Cells]:
    names = {cells.name for cells in taken}
    return [cells for cells in columns if cells.name not in names]


def _row_labels(others: list[Cells], time: Cells, values: str) -> list[Cells]:
    """The columns that tell rows of one time apart, and of which each level lasts for a curve."""
    if not _repeats(time):
        return []
    times = pd.Series(time.values.numbers)
    labels = []
    for cells in others:
        is_heading = any(map(str.isdigit, _text(cells))) or mentions(cells, values)
        if not cells.named or _is_spread(cells) or (is_heading and cells.kind == "number"):
            continue
        filled = _filled_down(cells) if cells.kind == "category" else cells
        times_by_level = times.groupby(np.array(filled.labels().texts)).nunique()
        lasts = times_by_level.min() >= _FEWEST_TIMES and "" not in times_by_level
        if lasts and times_by_level.sum() > times.nunique():
            labels.append(filled)
    return labels


def _filled_down(cells: Cells) -> Cells:
    """A name may stand on a curve's first row alone."""
    is_filled = np.array(cells.labels().texts) != ""
    named_row = np.maximum.accumulate(np.where(is_filled, np.arange(len(is_filled)), 0))
    return replace(cells, raw=cells.raw.iloc[named_row])


@dataclass(frozen=True)
class Headings:
    """The curves' headings, without what they say about the values."""

    texts: list[str]
    unit: str
    """Of headings that are bare numbers."""
    values_unit: str
    are_replicates: bool
    """As 'mass 1', 'mass 2' and 'mass 3' are."""
    is_temperature: bool
    """Whether a title above them says so."""


def _unit_and_rest(text: str) -> tuple[str, str]:
    """'Control (g)' has a unit. 'Stored (4 °C)' has none, and nor has 'Control (1)'."""
    stem, unit = split_off_unit(text)
    return ("", text) if _HOLDS_AMOUNT.fullmatch(unit) else (unit, stem)


def _unit_and_title(text: str) -> tuple[str, str]:
    """Of a cell that all curves share, which may be one of a row of units."""
    unit, title = _unit_and_rest(text)
    if not unit and is_unit(text) and not _HOLDS_AMOUNT.fullmatch(text):
        return text.strip("()[]"), ""
    return unit, title


def headings_of(curves: list[Cells], *, values: str, headings: str | None) -> Headings:
    """Takes out the titles above all curves, and the name and the unit of the values."""
    parts = [heading_of(cells) for cells in curves]
    shared = [text for text in parts[0] if all(text in own and len(own) > 1 for own in parts)]
    if all(set(own) == set(shared) for own in parts):
        shared = []
    unit = ""
    values_unit = ""
    is_temperature = False
    own_units = []
    texts = []
    for own in parts:
        pieces = [_unit_and_rest(text) for text in own if text not in shared]
        own_units.append(next((found for found, _ in pieces if found), ""))
        rest = ", ".join(rest for _, rest in pieces if rest)
        texts.append(trimmed(_MEAN_WORD.sub(" ", _without_name(rest, values))) or rest or ", ".join(own))
    are_numbers = all(map(is_number_like, texts))
    for found, title in [*map(_unit_and_title, shared), (_the_unit(curves, own_units), "")]:
        says_temperature = bool(temperature_unit(found)) or names_temperature(title)
        is_of_headings = says_temperature and not names_temperature(values)
        if is_of_headings or (are_numbers and title and headings and find_typed_name(headings, [title])):
            unit = temperature_unit(found) or found or unit
            is_temperature |= says_temperature
        elif found and (not title or not are_numbers or _name_pattern(values).search(title)):
            values_unit = found
    are_counted = counts_replicates(texts) and all(_without_name(own[-1], values) != own[-1] for own in parts)
    return Headings(texts, unit, values_unit, are_counted, is_temperature)


def _the_unit(curves: list[Cells], units: list[str]) -> str:
    distinct = {name_key(unit).replace(" ", ""): unit for unit in units if unit}
    if len(distinct) > 1:
        raise FarinaError(
            f"the columns {listing([cells.name for cells in curves])} are in different units"
            f" ({listing(distinct.values())}), so they are no curves of one thing. Write them alike, or list those"
            " that are under 'wide > columns'."
        )
    return next(iter(distinct.values()), "")
