"""A wide table, with a column of times and a column for each curve, made long."""

from dataclasses import replace
from difflib import get_close_matches
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from farina.errors import FarinaError, listing
from farina.records import Indices
from farina.study import Reading, Wide
from farina.tables import limits, role_names
from farina.tables.columns import Cells
from farina.tables.hints import words
from farina.tables.names import find_name, find_typed_name, split_off_unit, tidy, unit_in
from farina.tables.numerals import as_text
from farina.tables.stacking import Stacking
from farina.tables.wide_columns import WideColumns, heading_of, headings_of, keeps_books, mentions, wide_columns
from farina.tables.wide_headings import Condition, conditions_in, names_temperature, temperature_unit

if TYPE_CHECKING:
    from farina.tables.reading import Sheet

_LEAST_LIKENESS = 0.7  # of a misspelled name
_LEVELS_SHOWN = 8


def wide_layout(sheet: "Sheet", *, output: str, time: str, headings: str | None) -> Wide | None:
    """The setting under which a table is read, if it is wide. A long one, with a misspelled `output` too, gives None.

    Parameters
    ----------
    sheet
        The table, from `read_as_saved(path, options, time=time)`.
    output
        What was measured. In a wide table, no one column has this name.
    time
        The column of times.
    headings
        The user's name for what the headings say, if there is one.
    """
    columns = list(sheet.columns.values())
    try:
        if _names_one_column(output, columns) or (headings and _names_one_column(headings, columns)):
            return None
        found = wide_columns(columns, time=time, values=output)
        if len(found.curves) < 2 or _is_misspelled(output, found):
            return None
        wide = Wide(time=heading_of(found.times[0])[0], values=output, headings=headings)
        conditions, _ = _conditions(found, wide)
    except FarinaError:  # the ordinary reading then says which column is lacking
        return None
    if _looks_long(found, conditions, output):
        return None
    return wide.model_copy(update={"headings": next(iter(conditions), None)})


def _names_one_column(name: str, columns: list[Cells]) -> bool:
    """A title above several columns names none of them."""
    named = [cells for cells in columns if any(find_typed_name(name, [text]) for text in heading_of(cells))]
    return len(named) == 1 or (not named and find_typed_name(name, [cells.name for cells in columns]) is not None)


def _is_misspelled(output: str, found: WideColumns) -> bool:
    """Or abridged, as 'moisture' is for 'moisture content'. Several headings that mention it are its curves."""
    columns = [*found.curves, *found.left_out]
    mentioning = sum(mentions(cells, output) for cells in found.curves)
    if mentioning:
        return mentioning == 1
    names = [words(split_off_unit(heading_of(cells)[-1])[0]) for cells in columns]
    return bool(get_close_matches(words(split_off_unit(output)[0]), names, cutoff=_LEAST_LIKENESS))


def _looks_long(found: WideColumns, conditions: dict[str, Condition], output: str) -> bool:
    """Whether a column holds treatments. Headings that are amounts, or mention the output, leave no doubt."""
    if any(condition.is_numeric for condition in conditions.values()) or mentions(found.curves[0], output):
        return False
    if any(map(_is_named_as_condition, found.curves)):
        return True
    labels = [*found.row_labels, *(cells for cells in found.left_out if cells.kind == "category")]
    return found.times_repeat and any(not role_names.REPLICATE.fullmatch(words(cells.name)) for cells in labels)


def _is_named_as_condition(cells: Cells) -> bool:
    name = words(split_off_unit(cells.name)[0])
    return len(name) > 1 and name.isalpha() and names_temperature(name)


def _conditions(found: WideColumns, wide: Wide) -> tuple[dict[str, Condition], str]:
    """By name, with the one that `wide.headings` means first; and the unit of the values."""
    name = wide.headings or ""
    headings = headings_of(found.curves, values=wide.values, headings=wide.headings)
    wants_temperature = names_temperature(name) or bool(temperature_unit(unit_in(name)))
    is_quantity = wants_temperature or bool(unit_in(name) or role_names.QUANTITY.fullmatch(words(name)))
    mark = found.times[0].options.decimal or found.times[0].file_mark
    conditions = [] if headings.are_replicates else conditions_in(headings.texts, mark=mark, is_quantity=is_quantity)
    if len(conditions) == 1 and conditions[0].is_numeric and not conditions[0].unit:
        is_temperature = conditions[0].is_temperature or headings.is_temperature or wants_temperature
        conditions = [Condition(conditions[0].levels, headings.unit or unit_in(name), is_temperature)]

    def is_meant(condition: Condition) -> tuple[bool, bool]:
        if wants_temperature or not name:
            return condition.is_temperature, not condition.is_numeric
        return not condition.is_temperature, condition.is_numeric == is_quantity

    conditions.sort(key=is_meant, reverse=True)
    given = [name, *wide.further_headings]
    if name and not conditions:
        raise FarinaError(f"the headings only number replicates, and give no '{name}'. Remove 'wide > headings'.")
    if len(given) > max(len(conditions), 1):
        raise FarinaError(f"the headings hold {len(conditions)} condition(s). Remove 'wide > further_headings'.")
    taken = [found.times[0].name, wide.values, *filter(None, given), *(cells.name for cells in found.row_labels)]
    named = {}
    for k, condition in enumerate(conditions):
        own = tidy(given[k]) if k < len(given) else ""
        own = own or _free_name(_usual_name(condition, is_first=k == 0), taken)
        taken.append(own)
        named[own] = condition
    return named, headings.values_unit


def _usual_name(condition: Condition, *, is_first: bool) -> str:
    if condition.is_temperature:
        return "temperature"
    return f"condition ({condition.unit})" if condition.is_numeric and not is_first else "treatment"


def _free_name(name: str, taken: list[str]) -> str:
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(free for free in names if not any(find_name(free, [other]) for other in taken))


def stacked(sheet: "Sheet", wide: Wide) -> "Sheet":
    """A row for each value of each curve, one curve after the other. An empty cell gives no row."""
    found = wide_columns(list(sheet.columns.values()), time=wide.time, values=wide.values, listed=wide.columns)
    measured = [_measured_rows(cells) for cells in found.curves]
    if not any(map(len, measured)):
        raise FarinaError(
            f"no column beside '{wide.time}' holds a curve. List the curves under 'wide > columns' or, if the table"
            " has a row for each value, remove the setting 'wide'."
        )
    time = heading_of(found.times[0])[0]
    values = tidy(wide.values)
    _refuse_namesakes([time, values, wide.headings, *wide.further_headings, *(c.name for c in found.row_labels)])
    conditions, values_unit = _conditions(found, wide)
    limits.check_shape(sum(map(len, measured)), 3 + len(conditions) + len(found.row_labels))
    sources = np.repeat(np.arange(len(measured)), list(map(len, measured)))
    rows = np.concatenate(measured)

    columns = [replace(found.times[0], name=time, raw=_joined(found.times, measured))]
    columns += [_made(name, condition, sources) for name, condition in conditions.items()]
    columns += [replace(cells, raw=_joined([cells], [rows])) for cells in found.row_labels]
    replicates = None
    if _has_replicates(found, conditions):
        taken = [values, *(cells.name for cells in columns)]
        replicates = _free_name("curve", taken)
        columns.append(_curve_labels(replicates, found, sources, rows))
    unit = values_unit or unit_in(values)
    columns.append(replace(found.curves[0], name=values, unit=unit, raw=_joined(found.curves, measured)))

    stacking = Stacking(
        time=time,
        values=values,
        conditions=[*conditions, *(cells.name for cells in found.row_labels if not keeps_books(cells))],
        temperature=next((name for name, condition in conditions.items() if condition.is_temperature), None),
        replicates=replicates,
        time_sources=[cells.name for cells in found.times],
        value_sources=[cells.name for cells in found.curves],
        source_of_row=sources,
    )
    return replace(
        sheet,
        columns={cells.name: replace(cells, heading=()) for cells in columns},
        file_rows=sheet.file_rows[rows],
        notes=[*sheet.notes, *_notes(found, conditions, stacking)],
        stacking=stacking,
    )


def _refuse_namesakes(names: list[str | None]) -> None:
    given = [name for name in names if name]
    for k, name in enumerate(given):
        if find_name(name, given[:k]):
            raise FarinaError(f"under 'wide', two columns would be called '{name}'. Give each its own name.")


def _measured_rows(cells: Cells) -> Indices:
    """With those that cannot be understood, which must be named later."""
    is_filled = ~np.isnan(cells.values.numbers)
    is_filled[[fault.position for fault in cells.values.faults]] = True
    return np.flatnonzero(is_filled)


def _joined(columns: list[Cells], rows: list[Indices]) -> pd.Series:
    """The cells as they were written, so that they are read as one column of a long table would be."""
    dtype = float if all(cells.raw.dtype.kind in "iuf" for cells in columns) else object
    parts = [cells.raw.to_numpy()[own].astype(dtype) for cells, own in zip(columns, rows, strict=True)]
    return pd.Series(np.concatenate(parts), dtype=dtype)


def _made(name: str, condition: Condition, sources: Indices) -> Cells:
    """The file's options do not apply: a heading is no missing value."""
    dtype = float if condition.is_numeric else object
    raw = pd.Series(np.array(condition.levels, dtype)[sources], dtype=dtype)
    return Cells(name, condition.unit, raw, Reading(), is_categorical=not condition.is_numeric)


def _has_replicates(found: WideColumns, conditions: dict[str, Condition]) -> bool:
    levels = ([as_text(level).casefold() for level in condition.levels] for condition in conditions.values())
    treatments = set(zip(*levels, strict=True))
    return len(treatments) < len(found.curves) or any(map(keeps_books, found.row_labels))


def _curve_labels(name: str, found: WideColumns, sources: Indices, rows: Indices) -> Cells:
    labels = np.array([cells.name for cells in found.curves], object)[sources]
    for cells in found.row_labels:
        labels = labels + f", {cells.name} " + np.array(cells.labels().texts, object)[rows]
    return Cells(name, "", pd.Series(labels, dtype=object), Reading(), is_categorical=True)


def _shown(condition: Condition) -> str:
    if not condition.is_numeric:
        return f"the categories {listing(dict.fromkeys(condition.levels), _LEVELS_SHOWN)}"
    numbers = dict.fromkeys(int(level) if level.is_integer() else level for level in map(float, condition.levels))
    return f"{listing(numbers, _LEVELS_SHOWN)} {condition.unit}".strip()


def _notes(found: WideColumns, conditions: dict[str, Condition], stacking: Stacking) -> list[str]:
    curves = listing(stacking.value_sources, _LEVELS_SHOWN)
    notes = [f"The table is wide: the columns {curves} hold '{stacking.values}' along '{stacking.time}'."]
    notes += [f"Their headings give '{name}': {_shown(condition)}." for name, condition in conditions.items()]
    if stacking.replicates:
        notes.append(f"Curves with one treatment are replicates, which '{stacking.replicates}' tells apart.")
    if found.left_out:
        names = listing([cells.name for cells in found.left_out])
        notes.append(f"Left out as no curves: {names}. The study setting 'wide > columns' chooses the curves.")
    return notes
