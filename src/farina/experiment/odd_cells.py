"""Odd cells. A gross one is set aside; a milder one is named and kept."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from scipy.special import stdtrit

from farina.experiment.expectations import Expectation, expectation, polynomial_basis
from farina.experiment.extremes import MOST_AT_ONE_END, Extreme, extremes, missing_codes
from farina.records import Floats, Indices, Mask, Record
from farina.tables.grouping import identical_rows
from farina.tables.samples import Samples
from farina.tables.scaling import fit_scale

GROSS_GAP = 3  # spans of the other values
GROSS_CHANCE = 0.004  # for each column, of up to FEW_COLUMNS
MILD_CHANCE = 0.02
FEW_COLUMNS = 5
OUTLIER_CHANCE = 0.1  # of naming any row of a table with normal errors
MILD_T = 3
SLIP_T = 7
GROSS_T = 15
BELIED_T = 2.5
WIDE_RANGE = 3  # greatest over least value
MOST_STRAY_INPUTS = 15  # with more, some row strays in one of them by chance
NEIGHBORS = 2
SHARED_MISS = 0.33
LEAST_ROWS = 10  # to judge an output by what the other rows predict


class Oddness(StrEnum):
    """As odd_rows.csv names it."""

    MISSING_CODE = "a code for a missing value"
    SLIPPED_POINT = "a slipped decimal point"
    FAR_OUTSIDE = "far outside the other values"
    STRAY = "apart from the other values"
    MISPLACED = "apart from the other values, which its results do not bear out"
    OUTLIER = "far from what the other rows predict"
    OFF_TOTAL = "the mixture misses its total"


class OddCell(Record):
    position: int
    """Of its row, among the samples."""
    column: str
    output: int | None
    """The column's place among the outputs; None for an input, which takes its whole row with it."""
    value: float
    oddness: Oddness
    set_aside: bool
    expected: float | None = None
    outside_region: bool = False
    """An input that trains, but is no ground for trusting the model in the gap that leads to it."""


@dataclass(frozen=True)
class _Suspect:
    row: int
    oddness: Oddness
    is_gross: bool = True
    expected: float | None = None


def _is_far(extreme: Extreme) -> bool:
    return extreme.gap > GROSS_GAP or extreme.is_slip


def _is_gross(extreme: Extreme, columns: int) -> bool:
    return _is_far(extreme) and extreme.chance < GROSS_CHANCE * min(1, FEW_COLUMNS / columns)


def _oddness(extreme: Extreme) -> Oddness:
    return Oddness.SLIPPED_POINT if extreme.is_slip else Oddness.FAR_OUTSIDE


def _odd_inputs(values: Floats, columns: int) -> list[_Suspect]:
    codes = missing_codes(values)
    found = {row: _Suspect(row, Oddness.MISSING_CODE) for row in codes.tolist()}
    values = values.copy()
    values[codes] = np.nan
    for extreme in extremes(values):
        if _is_gross(extreme, columns) or (_is_far(extreme) and extreme.is_off_design):
            found |= {row: _Suspect(row, _oddness(extreme)) for row in extreme.rows.tolist()}
        elif extreme.gap > 1 and extreme.chance < MILD_CHANCE * min(1, FEW_COLUMNS / columns):
            found = {row: _Suspect(row, Oddness.FAR_OUTSIDE, is_gross=False) for row in extreme.rows.tolist()} | found
    return list(found.values())


def gross_values(values: Floats, columns: int) -> dict[int, Oddness]:
    """By their places, those that are grossly odd within one of so many `columns`, whatever its role."""
    return {suspect.row: suspect.oddness for suspect in _odd_inputs(values, columns) if suspect.is_gross}


def _run_together(misses: Floats) -> bool:
    """Down the table, as they do along a curve that a polynomial cannot follow (Durbin and Watson's ratio)."""
    return bool(np.square(np.diff(misses)).sum() < np.square(misses).sum())


class _Output:
    """One output's values, judged on their own scale and, if they are positive, on a log scale too."""

    def __init__(self, y: Floats, x: Floats, basis: Floats) -> None:
        self.y = y
        self.x = x
        self.basis = basis
        self.is_positive = bool(y.min() > 0)

    def _expect(self, trusted: Mask) -> tuple[Expectation, Expectation | None]:
        logs = expectation(self.basis, np.log(self.y), trusted) if self.is_positive else None
        return expectation(self.basis, self.y, trusted), logs

    def _t(self, trusted: Mask) -> tuple[Floats, Floats, int]:
        """On the scale that finds a row more odd, and on the one that finds it less so."""
        plain, logs = self._expect(trusted)
        other = (logs or plain).t
        return np.maximum(plain.t, other), np.minimum(plain.t, other), plain.freedom

    def _outliers(self, trusted: Mask) -> list[int]:
        """Rosner's procedure: the worst rows are removed one by one, since they can mask each other."""
        trusted = trusted.copy()
        removed: list[int] = []
        count = 0
        for _ in range(MOST_AT_ONE_END):
            most, least, freedom = self._t(trusted)
            if freedom < 3:
                break
            worst = int(np.argmax(np.where(trusted, np.sqrt(most * least), -1)))
            removed.append(worst)
            # Later steps get less of the chance, and see a spread that the removals have shrunk.
            chance = OUTLIER_CHANCE / (2 * trusted.sum() * 10 ** (len(removed) - 1))
            if least[worst] > -stdtrit(freedom, chance) or (most[worst] > 2 * SLIP_T and least[worst] > 3):
                count = len(removed)
            trusted[worst] = False
        return removed[:count]

    def _is_slip(self, row: int, plain: Expectation, logs: Expectation | None) -> bool:
        powers = 10.0 ** np.array([-3, -2, -1, 1, 2, 3])
        if logs:
            miss = np.abs(np.log(self.y[row] * powers) - logs.expected[row]).min()
            return bool(logs.t[row] > SLIP_T and plain.t[row] > 3 and miss < np.clip(3 * logs.spread[row], 0.15, 0.7))
        is_beyond_all = abs(self.y[row]) > 2 * np.abs(np.delete(self.y, row)).max()
        miss = np.abs(self.y[row] * powers - plain.expected[row]).min()
        return bool(is_beyond_all and plain.t[row] > GROSS_T and miss < 3 * plain.spread[row])

    def _is_genuine(self, extreme: Extreme) -> bool:
        """Its replicates agree with it, or the other rows point to it."""
        if len(extreme.rows) > 1 and identical_rows(self.x[extreme.rows]).max() == 0:
            return True
        trusted = np.ones(len(self.y), bool)
        trusted[extreme.rows] = False
        plain, logs = self._expect(trusted)
        scaled = np.log(self.y) if logs else self.y
        fit = logs or plain
        edge = np.clip(scaled[extreme.rows], scaled[trusted].min(), scaled[trusted].max())
        reached = (fit.expected[extreme.rows] - edge) / (scaled[extreme.rows] - edge)
        return bool((np.isfinite(fit.spread[extreme.rows]) & (reached > 0.3)).all())

    def _has_company(self, row: int, misses: Floats) -> bool:
        """Its nearest rows miss the polynomial in the same way, as on a steep curve or among replicates."""
        z = fit_scale(self.x, "standard").apply(self.x)
        distances = np.square(z - z[row]).sum(axis=1)
        distances[row] = np.inf
        nearest = np.argsort(distances, kind="stable")[:NEIGHBORS]
        return bool((misses[nearest] / misses[row]).max() > SHARED_MISS)

    def suspects(self, outputs: int) -> list[_Suspect]:
        found: dict[int, _Suspect] = {}
        for extreme in extremes(self.y):
            if _is_gross(extreme, outputs) and not self._is_genuine(extreme):
                found |= {row: _Suspect(row, _oddness(extreme)) for row in extreme.rows.tolist()}
        trusted = np.ones(len(self.y), bool)
        trusted[list(found)] = False
        if len(self.y) < LEAST_ROWS:
            return list(found.values())
        outliers = self._outliers(trusted)
        if not outliers and not found:
            return []
        trusted[outliers] = False
        plain, logs = self._expect(trusted)
        for row in found:
            if np.isfinite(plain.spread[row]):
                found[row] = replace(found[row], expected=plain.expected[row])
        misses = self.y - plain.expected
        least_t = SLIP_T if _run_together(misses[trusted]) else MILD_T
        for row in outliers:
            miss = abs(misses[row])
            t = min(plain.t[row], (logs or plain).t[row])
            if self._is_slip(row, plain, logs):
                found[row] = _Suspect(row, Oddness.SLIPPED_POINT, expected=plain.expected[row])
            elif t > GROSS_T and miss > 1.5 * np.ptp(self.y[trusted]):
                found[row] = _Suspect(row, Oddness.OUTLIER, expected=plain.expected[row])
            elif t > least_t and not self._has_company(row, misses):
                found[row] = _Suspect(row, Oddness.OUTLIER, is_gross=False, expected=plain.expected[row])
        return list(found.values())


def _cells(
    suspects: list[_Suspect], rows: Indices, values: Floats, column: str, output: int | None
) -> Iterator[OddCell]:
    for suspect in suspects:
        yield OddCell(
            position=int(rows[suspect.row]),
            column=column,
            output=output,
            value=values[suspect.row],
            oddness=suspect.oddness,
            set_aside=suspect.is_gross,
            expected=suspect.expected,
            outside_region=output is None,
        )


def _plain_and_logged(x: Floats, trusted: Mask) -> tuple[Floats, Floats]:
    """An input that spans a wide range, as a concentration does, often acts through its logarithm."""
    spans_widely = x[trusted].max(axis=0) > WIDE_RANGE * x[trusted].min(axis=0)
    return x, np.log(x, out=x.copy(), where=(x > 0).all(axis=0) & spans_widely)


def _misses_trend(x: Floats, y: Floats, trusted: Mask) -> bool:
    """Whether each untrusted row has an ordinary result, where the trusted ones lead to something else."""
    fit = expectation(polynomial_basis(x), y, trusted)
    beyond_others = np.abs(y - np.clip(y, y[trusted].min(), y[trusted].max()))
    is_ordinary = beyond_others < fit.spread[trusted].min()
    return bool((is_ordinary & (fit.t > BELIED_T))[~trusted].all())


def _is_belied(samples: Samples, rows: Indices, apart: Indices) -> bool:
    """Whether the rows `apart` have results as if they lay among the other `rows`."""
    if len(apart) > 1 and identical_rows(samples.x[apart]).max() == 0:  # replicates, so the setting was meant
        return False
    for k, output in enumerate(samples.outputs):
        measured = samples.with_output(k, rows)
        trusted = ~np.isin(measured, apart)
        y = samples.measured[measured, k]
        if output.levels or trusted.all() or trusted.sum() < LEAST_ROWS:
            continue
        if all(_misses_trend(x, y, trusted) for x in _plain_and_logged(samples.x[measured], trusted)):
            return True
    return False


def _strays(samples: Samples, rows: Indices, values: Floats) -> list[_Suspect]:
    """Values beyond a gap that is not wide enough to condemn them alone, such as a 0 among 40 to 80."""
    found: dict[int, _Suspect] = {}
    for extreme in extremes(values):
        if extreme.is_apart and _is_belied(samples, rows, rows[extreme.rows]):
            found |= {row: _Suspect(row, Oddness.MISPLACED) for row in extreme.rows.tolist()}
        elif extreme.is_apart and not extreme.is_level:
            found = {row: _Suspect(row, Oddness.STRAY, is_gross=False) for row in extreme.rows.tolist()} | found
    return list(found.values())


def odd_inputs(samples: Samples, rows: Indices) -> list[OddCell]:
    """Among `rows` alone."""
    numeric = [(k, column) for k, column in enumerate(samples.encoding.given) if not column.levels]
    found: list[OddCell] = []
    for k, column in numeric:
        values = samples.given[rows, k]
        found += _cells(_odd_inputs(values, len(numeric)), rows, values, column.name, None)
    if len(numeric) > MOST_STRAY_INPUTS:
        return found
    rest = np.setdiff1d(rows, [cell.position for cell in found if cell.set_aside])
    cells = {(cell.position, cell.column): cell for cell in found}
    for k, column in numeric:
        values = samples.given[rest, k]
        for cell in _cells(_strays(samples, rest, values), rest, values, column.name, None):
            cells[cell.position, cell.column] = cell
    return list(cells.values())


def odd_outputs(samples: Samples, rows: Indices) -> list[OddCell]:
    """Among `rows` alone, whose inputs are sound."""
    numeric = [(k, column) for k, column in enumerate(samples.outputs) if not column.levels]
    found: list[OddCell] = []
    bases: dict[bytes, Floats] = {}
    for k, column in numeric:
        values = samples.measured[rows, k]
        codes = missing_codes(values)
        found += _cells([_Suspect(row, Oddness.MISSING_CODE) for row in codes], rows, values, column.name, k)
        measured = samples.with_output(k, np.delete(rows, codes))
        y = samples.measured[measured, k]
        if len(y) < 2 or np.ptp(y) == 0:
            continue
        x = samples.x[measured]
        if measured.tobytes() not in bases:
            bases[measured.tobytes()] = polynomial_basis(x)
        suspects = _Output(y, x, bases[measured.tobytes()]).suspects(len(numeric))
        found += _cells(suspects, measured, y, column.name, k)
    return found
