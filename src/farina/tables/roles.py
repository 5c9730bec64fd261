"""Which columns serve as inputs when the user names none."""

import re

import numpy as np

from farina.errors import FarinaError
from farina.records import Floats
from farina.tables.columns import Cells
from farina.tables.limits import MAX_LEVELS
from farina.tables.reading import Sheet

_IDENTIFIER = re.compile(
    r"(.* )?(id|folds?|run order|std order)|id .*|index|#|no|nr|runs?|order|rows?|obs(ervation)?|unnamed \d+"
    r"|rep(licates?|lication|etition)?|duplicate"
    r"|(sample|run|row|trial|experiment|exp|test|serial|s|sl|sr|record|rep|replicate|plot) ?(no|nr|num(ber)?|code|name)"
)
_COUNTER = re.compile(r"sample|trial|experiment|exp|test|number|num|n|std|code|case|entry|plot|item")
_SAMPLE = re.compile(r"(.* )?id|(sample|specimen)( ?(no|nr|num(ber)?|code|name))?")
MANY_SAMPLES = 10  # fewer are more likely kinds of sample, and so an input
_SPREAD = re.compile(r"(.* )?(sd|s d|stdev|std|std dev|se|sem|stderr|standard (deviation|error))( .*)?")


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _copies(values: Floats, output: Floats) -> bool:
    """The output in other units, or any other transformation that keeps its order."""
    both = ~np.isnan(values) & ~np.isnan(output)
    a, b = values[both], output[both]
    if both.sum() < 8 or np.ptp(a) == 0 or np.ptp(b) == 0:
        return False
    ranks = [np.unique(column, return_inverse=True)[1] for column in (a, b)]
    # A controlled factor can keep an output's order too; its values are evenly spaced, or few.
    same_order = ranks[0].max() >= 20 and abs(np.corrcoef(ranks[0], ranks[1])[0, 1]) > 1 - 1e-12
    measured = np.ptp(np.diff(np.unique(a))) > 1e-9 * np.ptp(a) if same_order else False
    return bool(abs(np.corrcoef(a, b)[0, 1]) > 0.99999 or measured)


def _codes(cells: Cells) -> Floats:
    labels = np.array(cells.labels()[0])
    return np.where(labels == "", np.nan, np.unique(labels, return_inverse=True)[1])


def _reason_to_skip(cells: Cells, is_label: bool, outputs: dict[str, tuple[Floats, bool]]) -> str | None:
    words = _words(cells.name)
    if cells.kind == "date":
        return "a date"
    if not cells.named or _IDENTIFIER.fullmatch(words):
        return "an identifier or run number"
    values = _codes(cells) if is_label else cells.values.numbers
    known = values[~np.isnan(values)]
    distinct = len(np.unique(known))
    if not len(known) and (is_label or not cells.values.faults):
        return "empty"
    if _SAMPLE.fullmatch(words) and distinct >= MANY_SAMPLES:
        return "an identifier or run number"
    if is_label and distinct > min(MAX_LEVELS, max(len(known) * 0.6, 3)):
        return "an identifier: too few rows share each label"
    counts_up = len(known) > 7 and known[0] in (0, 1) and (np.diff(known) == 1).all()
    is_time = re.search(r"time|day|week|month|hour|min|year|age|cycle|dose", words)
    if not is_label and (
        (counts_up and not is_time) or (_COUNTER.fullmatch(words) and distinct == len(known) and (known % 1 == 0).all())
    ):
        return "an identifier or run number"
    # A lone 'Se' is selenium.
    if _SPREAD.fullmatch(words) and not re.search(r"(?<![A-Za-z])Se(?![A-Za-z])", cells.name):
        return "a standard deviation or error"
    for name, (output, output_is_label) in outputs.items():
        if output_is_label:
            pairs = np.column_stack([values, output])[~np.isnan(values + output)]
            if len(pairs) > 7 and len(np.unique(pairs, axis=0)) == distinct == len(np.unique(pairs[:, 1])):
                return f"a copy of the output '{name}'"
        elif not is_label and _copies(values, output):
            return f"a copy of the output '{name}'"
    return None


def choose_inputs(
    sheet: Sheet, outputs: list[str], reserved: list[str], categories: list[str]
) -> tuple[list[str], dict[str, str]]:
    """The inputs, and for each other column that is not an output or `reserved`, why it is not one."""
    labelled = {sheet.find(name).name for name in categories} | {
        n for n, c in sheet.columns.items() if c.kind == "category"
    }
    targets = {
        cells.name: (_codes(cells), True) if cells.name in labelled else (cells.values.numbers, False)
        for cells in map(sheet.find, outputs)
    }
    taken = {sheet.find(name).name for name in reserved} | set(targets)
    reasons = {
        name: _reason_to_skip(cells, name in labelled, targets)
        for name, cells in sheet.columns.items()
        if name not in taken
    }
    inputs = [name for name, reason in reasons.items() if reason is None]
    if not inputs:
        raise FarinaError(f"{sheet.source}: no column is left to serve as an input. Name the inputs with -x.")
    return inputs, {name: reason for name, reason in reasons.items() if reason}


def replicated_sample(sheet: Sheet, used: list[str]) -> str | None:
    """An unused column of sample names that repeat: replicates, even where their inputs differ a little."""
    taken = {sheet.find(name).name for name in used}
    for name, cells in sheet.columns.items():
        if name not in taken and _SAMPLE.fullmatch(_words(name)):
            labels = cells.labels()[0]
            if all(labels) and MANY_SAMPLES <= len(set(labels)) < len(labels):
                return name
    return None
