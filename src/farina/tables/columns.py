"""One column of a table, seen as numbers, dates or categories."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from farina.errors import listing
from farina.records import Indices
from farina.study import Reading
from farina.tables.dates import read_dates
from farina.tables.distinct import DistinctCells, Values, distinct_cells
from farina.tables.kinds import Kind, kind_of
from farina.tables.measurements import check_finite, read_numbers
from farina.tables.names import name_key
from farina.tables.numerals import Mark, as_text, format_number

_SPELLINGS_SHOWN = 5


class Labels(NamedTuple):
    """A column as categories."""

    texts: list[str]
    """One for each row; '' for a blank."""
    notes: list[str]


@dataclass
class Cells:
    """One column. Its cells are interpreted when they are first asked for."""

    name: str
    unit: str
    """The unit that the header gives; `values.unit` prefers one written in the cells."""
    raw: pd.Series
    options: Reading
    named: bool = True
    """False if the header has no name for the column, so that `name` is made up."""
    file_mark: Mark | None = None
    """The decimal mark of the rest of the file, for a column that does not show its own."""

    @cached_property
    def kind(self) -> Kind:
        return "number" if self._is_parsed else kind_of(self._distinct)

    @cached_property
    def clues(self) -> Counter[Mark]:
        """How many distinct cells can be read with only one of the decimal marks."""
        if self._is_parsed or self.kind != "number":
            return Counter()
        return Counter(numeral.clue for numeral in self._distinct.numerals if numeral and numeral.clue)

    @cached_property
    def values(self) -> Values:
        """A number for each row, and the cells that cannot be understood."""
        if self._is_parsed and not self.options.missing_values:
            values = check_finite(self.raw.to_numpy(float))
        elif self.kind == "date":
            values = self._distinct.for_each_row(self._distinct_dates())
        else:
            values = self._distinct.for_each_row(self._distinct_numbers())
        return replace(values, unit=values.unit or self.unit)

    def labels(self, known: list[str] | None = None) -> Labels:
        """Each cell as a category.

        Parameters
        ----------
        known
            Levels whose spelling is settled. Cells that differ only in case or spaces take the known spelling,
            or else their commonest one.
        """
        texts = self._distinct_labels()
        merged = _merge_spellings(texts, self._distinct.counts, known or [])
        for_each_row = np.array(merged, object)[self._distinct.codes].tolist()
        return Labels(for_each_row, _respelling_notes(texts, merged))

    @property
    def _is_parsed(self) -> bool:
        """Whether pandas holds the column as numbers already."""
        return self.raw.dtype.kind in "iuf"

    @cached_property
    def _distinct(self) -> DistinctCells:
        return distinct_cells(self.raw, self.options.missing_values)

    def _decimal_mark(self) -> Mark | None:
        if self.options.decimal:
            return self.options.decimal
        if self.clues:
            return self.clues.most_common(1)[0][0]
        return self.file_mark

    def _distinct_numbers(self) -> Values:
        return read_numbers(self._distinct, mark=self._decimal_mark(), below_limit=self.options.below_limit)

    def _distinct_dates(self) -> Values:
        return read_dates([as_text(cell) for cell in self._distinct.cells], self.options.dates)

    def _distinct_labels(self) -> list[str]:
        texts = [as_text(cell) for cell in self._distinct.cells]
        if self._is_parsed or self.kind != "number":
            return texts
        numbers = self._distinct_numbers().numbers.tolist()
        for k, (number, numeral) in enumerate(zip(numbers, self._distinct.numerals, strict=True)):
            if numeral and not numeral.unit and not math.isnan(number):
                texts[k] = format_number(number)  # 1.0 and 1 are one label
        return texts


def _merge_spellings(texts: list[str], counts: Indices, known: list[str]) -> list[str]:
    commonest_first = [texts[k] for k in np.argsort(-counts, kind="stable")]
    preferred: dict[str, str] = {}
    for text in [*known, *commonest_first]:
        preferred.setdefault(name_key(text), text)
    settled = set(known)
    return [text if text in settled else preferred[name_key(text)] for text in texts]


def _respelling_notes(texts: list[str], merged: list[str]) -> list[str]:
    changes = {old: new for old, new in zip(texts, merged, strict=True) if old != new}
    if not changes:
        return []
    before = sorted(changes)
    after = [changes[text] for text in before]
    return [f"{listing(before, _SPELLINGS_SHOWN)} taken as {listing(after, _SPELLINGS_SHOWN)}"]
