"""Factors that a comparison does not name, but whose effects would swell its error if they were ignored."""

from collections.abc import Sequence

import numpy as np

from farina.experiment.role_columns import Candidate, sample_rows
from farina.experiment.set_factors import looks_set
from farina.experiment.terms import effect_codes
from farina.records import Floats
from farina.tables import role_names
from farina.tables.grouping import identical_rows
from farina.tables.reading import Sheet
from farina.tables.samples import Table

MOST_FACTORS = 15
MOST_LABELS = 200
FEW_LEVELS = 7
MOST_SET_LEVELS = 30
LEAST_SHARE_CROSSED = 2 / 3
LEAST_SHARE_FILLED = 0.8


def _combinations(*columns: Floats) -> Floats:
    """How many rows each combination of values has. Rows with a gap do not count."""
    values = np.column_stack(columns)
    return np.bincount(identical_rows(values[~np.isnan(values).any(axis=1)])).astype(float)


def _share_crossed(values: Floats, factor: Floats) -> float:
    """Of all pairs of their levels, those that occur."""
    return len(_combinations(values, factor)) / (len(_combinations(values)) * len(_combinations(factor)))


def _are_separable(columns: list[Floats]) -> bool:
    """Whether the rows determine all of these main effects, with some to spare."""
    values = np.column_stack(columns)
    values = values[~np.isnan(values).any(axis=1)]
    if not len(values):
        return False
    distinct = np.unique(values, axis=0)
    x = np.hstack([np.ones((len(distinct), 1)), *(effect_codes(codes, np.unique(codes)) for codes in distinct.T)])
    return bool(np.linalg.matrix_rank(x) == x.shape[1] < len(values))


def _may_be_factor(values: Floats, is_label: bool) -> bool:
    counts = _combinations(values)
    if len(counts) < 2 or counts.sum() < LEAST_SHARE_FILLED * len(values):
        return False
    if is_label:
        return len(counts) <= MOST_LABELS
    is_evenly_used = counts.max() <= 1.5 * counts.min()
    return len(counts) <= (MOST_SET_LEVELS if is_evenly_used else FEW_LEVELS)


def _are_few(columns: list[Floats]) -> bool:
    return all(0 < len(_combinations(values)) <= MOST_LABELS for values in columns)


def crossed_inputs(table: Table, named: list[str], inputs: list[str], block: str | None) -> list[str]:
    """Those of a study's `inputs` that are categories or have few levels, and are crossed with the `named` factors."""
    taken = [table[name] for name in filter(None, [*named, block])]
    if not _are_few(taken):
        return []
    found: list[str] = []
    for name in inputs:
        values = table[name]
        if len(found) == MOST_FACTORS or not _may_be_factor(values, table.column(name).levels is not None):
            continue
        is_crossed = all(_share_crossed(values, table[factor]) >= LEAST_SHARE_CROSSED for factor in named)
        if is_crossed and _are_separable([*taken, values]):
            found.append(name)
            taken.append(values)
    return found


def _candidate(sheet: Sheet, name: str, categories: Sequence[str]) -> Candidate:
    cells = sheet.find(name)
    is_label = cells.kind == "category" or cells.name in categories or bool(cells.values.faults)
    return Candidate(cells, is_label, sample_rows(len(sheet.file_rows)))


def crossed_columns(
    sheet: Sheet, named: list[str], columns: list[str], *, block: str | None, categories: Sequence[str]
) -> list[str]:
    """As `crossed_inputs`, for `columns` that no one has called an input. They need more proof.

    A score or a count meets the treatments unevenly. A column that counts replicates meets them evenly, but leaves
    no treatment with two rows; so does the last factor of an unreplicated trial, which only its name can tell.
    """
    factors = [_candidate(sheet, name, categories).values for name in named]
    blocks = [_candidate(sheet, block, categories).values] if block else []
    if not _are_few(factors + blocks):
        return []
    found: list[str] = []
    for name in columns:
        column = _candidate(sheet, name, categories)
        values = column.values
        if len(found) == MOST_FACTORS or not _may_be_factor(values, column.is_label):
            continue
        if not column.is_label and (not looks_set(column) or (column.counts_from_one and not column.is_quantity)):
            continue
        counts = _combinations(values, *factors)
        is_named = column.is_quantity or column.is_named(role_names.LABEL, role_names.TREATMENT)
        if not len(counts) or (np.median(counts) < 2 and not is_named):
            continue
        usual = np.median(counts)
        is_even = np.count_nonzero(counts == usual) >= LEAST_SHARE_CROSSED * len(counts)
        cells = len(column.levels) * len(_combinations(*factors))
        if is_even and len(counts) >= LEAST_SHARE_FILLED * cells and _are_separable([*factors, *blocks, values]):
            found.append(name)
            factors.append(values)
    return found
