"""What was found about an experiment, in words for the console, the study file and the report. It draws nothing."""

import math
import re
from collections.abc import Iterator

from farina.experiment.aliasing import Confounding
from farina.experiment.odd_cells import OddCell, Oddness
from farina.experiment.structure import Experiment
from farina.experiment.units import UnitKind
from farina.report.numbers import joined, number, setting
from farina.tables.problem import MIN_ROWS
from farina.tables.samples import Column

MOST_NAMED_CELLS = 5
FEW_UNITS = 5
_NUMBERING = re.compile(r"(^|[ _.-]+)(id|no|nr|number|code|name|#)\.?$", re.IGNORECASE)
_TIMES = {1: "ten", 2: "a hundred", 3: "a thousand"}


def _as_noun(column: str) -> str:
    """'Sample ID' holds samples."""
    noun = _NUMBERING.sub("", column) or "sample"
    return noun.lower() if noun.istitle() else noun


def unit_name(experiment: Experiment) -> str:
    """What is held out whole, in the singular."""
    units = experiment.units
    if units.kind is UnitKind.GROUPS:
        return _as_noun(str(units.column))
    if units.kind is UnitKind.SERIES:
        return "curve"
    has_set_levels = experiment.confounding is not None
    return "setting" if units.kind is UnitKind.SETTINGS and has_set_levels else "sample"


def question(experiment: Experiment) -> str:
    """What the held-out error is the error for."""
    if experiment.order:
        return f"for a later {experiment.order}"
    if experiment.units.lone_curves_along:
        return "for a new point on one of these curves"
    return f"for a new {unit_name(experiment)}"


def _units(experiment: Experiment) -> Iterator[str]:
    units = experiment.units
    rows = len(units.of_row)
    if units.kind is UnitKind.REPLICATES:
        yield (
            f"The {rows:,} rows are replicates of {units.count:,} samples, by their nearly equal inputs. Each sample is"
            " held out whole (to undo: 'detect: {replicates: false}')."
        )
    elif units.kind is UnitKind.SERIES:
        yield (
            f"The {rows:,} rows are points on {units.count:,} curves along '{units.column}'. Each curve is held out"
            " whole (to undo: 'detect: {series: false}')."
        )
    elif units.kind is UnitKind.GROUPS:
        yield f"The {rows:,} rows fall into {units.count:,} groups by '{units.column}'. Each is held out whole."
    elif units.count < rows:
        yield f"The {rows:,} rows have {units.count:,} distinct settings. Rows with one setting are held out together."


def _how_odd(cell: OddCell) -> str:
    if cell.oddness is Oddness.SLIPPED_POINT and cell.expected and cell.value / cell.expected > 0:
        power = round(math.log10(cell.value / cell.expected))
        if abs(power) in _TIMES:
            return f"about {_TIMES[abs(power)]} times too {'large' if power > 0 else 'small'}"
    if cell.oddness is Oddness.SLIPPED_POINT:
        return "probably a slipped decimal point"
    if cell.oddness is Oddness.OFF_TOTAL:
        return f"where the other rows add up to {setting(cell.expected)}"
    if cell.expected is not None:
        return f"where the other rows predict {number(cell.expected)}"
    return cell.oddness.value


def _place(experiment: Experiment, cell: OddCell) -> str:
    row = f"row {experiment.file_row(cell)}"
    column = experiment.problem.wide_column(cell.position, cell.column)
    return f"{row} of column '{column}'" if column else row


def cell_name(experiment: Experiment, cell: OddCell) -> str:
    return f"{_place(experiment, cell)} ({cell.column} = {setting(cell.value)}, {_how_odd(cell)})"


def _named(experiment: Experiment, cells: list[OddCell]) -> str:
    return joined([cell_name(experiment, cell) for cell in cells], MOST_NAMED_CELLS)


def set_aside_notes(experiment: Experiment) -> list[str]:
    cells = experiment.screening.set_aside
    if not cells:
        return []
    rows = list(dict.fromkeys(map(experiment.file_row, cells)))
    undo = f"'keep_rows: {rows}'" if len(rows) <= MOST_NAMED_CELLS else "'detect: {odd_cells: false}'"
    return [f"Odd, and set aside: {_named(experiment, cells)}. Correct the table, or undo this with {undo}."]


def kept_notes(experiment: Experiment) -> list[str]:
    cells = [cell for cell in experiment.odd_cells if not cell.set_aside]
    if not cells:
        return []
    note = f"Odd, but kept: {_named(experiment, cells)}. Check the table; 'exclude_rows' leaves a row out."
    if any(cell.outside_region for cell in cells):
        note += " No setting that far out is recommended, unless 'keep_rows' names its row."
    return [note]


def odd_cell_notes(experiment: Experiment) -> list[str]:
    return [*set_aside_notes(experiment), *kept_notes(experiment)]


def mixture_notes(experiment: Experiment) -> list[str]:
    mixture = experiment.mixture
    if mixture is None or mixture.is_declared:
        return []
    return [
        f"{joined(mixture.components)} always add up to {mixture.total:g}, so they are treated as a mixture"
        " (to undo: 'detect: {mixture: false}')."
    ]


def assumed_bounds(declared: Column, assumed: Column) -> str:
    words = []
    if declared.low is None and assumed.low is not None:
        words.append(f"below {assumed.low:g}")
    if declared.high is None and assumed.high is not None:
        words.append(f"above {assumed.high:g}")
    return " or ".join(words)


def bound_notes(experiment: Experiment, outputs: list[Column]) -> list[str]:
    """`outputs` have their bounds."""
    names_by_bounds: dict[str, list[str]] = {}
    for output in outputs:
        if bounds := assumed_bounds(experiment.problem.table.column(output.name), output):
            names_by_bounds.setdefault(bounds, []).append(output.name)
    return [
        f"Predictions of {joined(names)} never go {bounds}, as no measurement does"
        " (to undo: 'detect: {bounds: false}')."
        for bounds, names in names_by_bounds.items()
    ]


def whole_number_notes(experiment: Experiment) -> list[str]:
    found = [name for name in experiment.whole_numbers if name not in experiment.problem.integers]
    if not found:
        return []
    return [f"Only whole numbers are recommended for {joined(found)} (to undo: 'detect: {{whole_numbers: false}}')."]


def design_notes(confounding: Confounding | None) -> list[str]:
    if confounding is None:
        return []
    notes = []
    if confounding.unplaced_curvature:
        notes.append(
            f"This design can show curvature, but not which of {joined(confounding.unplaced_curvature)} has it."
        )
    if confounding.together:
        sets = [" or ".join(terms[:4]) for terms in confounding.together]
        notes.append(f"The runs cannot tell apart: {'; '.join(sets[:4])}{'; and more' if len(sets) > 4 else ''}.")
    if confounding.left_out:
        notes.append(f"The runs do not determine {joined(confounding.left_out, 5)}.")
    return notes


def few_units_notes(experiment: Experiment) -> list[str]:
    units = experiment.units
    if units.lone_curves_along:
        return [
            f"The rows are points along '{units.lone_curves_along}', on one curve of each kind. So no curve can be held"
            " out, and the error says nothing of how a new batch will differ."
        ]
    if units.kind not in (UnitKind.GROUPS, UnitKind.SERIES) or units.count > FEW_UNITS:
        return []
    what = "curves" if units.kind is UnitKind.SERIES else f"groups of '{units.column}'"
    return [f"Only {units.count} {what} judge the model. So few show little of how a new one will behave."]


def first_look_notes(experiment: Experiment) -> list[str]:
    rows = len(experiment.problem.table.rows)
    if rows >= MIN_ROWS:
        return []
    return [f"Only {rows} runs have results so far. This is a first look: finish the runs before you conclude."]


def design_limits(experiment: Experiment) -> list[str]:
    """What these rows cannot show. No setting changes it."""
    return [*few_units_notes(experiment), *design_notes(experiment.confounding)]


def experiment_notes(experiment: Experiment) -> list[str]:
    """Every finding, each with the setting that undoes it."""
    return [
        *_units(experiment),
        *few_units_notes(experiment),
        *mixture_notes(experiment),
        *design_notes(experiment.confounding),
        *odd_cell_notes(experiment),
        *bound_notes(experiment, experiment.screening.outputs),
        *whole_number_notes(experiment),
    ]
