"""A sheet's columns, in the one form in which their roles are judged."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from farina.records import Floats, Indices
from farina.tables import role_names
from farina.tables.columns import Cells
from farina.tables.hints import suggests_time, words

FEWEST_ROWS = 8
"""Fewer rows can show any pattern by chance."""
MOST_COMPARED = 60
"""More columns than this are spectra or markers, and are not compared in pairs."""
_SAMPLED_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Candidate:
    """One column, as numbers. Labels are numbered in the order of their first rows, and blanks are NaN."""

    cells: Cells
    is_label: bool
    sampled_rows: Indices

    @property
    def name(self) -> str:
        return self.cells.name

    @cached_property
    def words(self) -> str:
        return words(self.name)

    def is_named(self, *patterns: re.Pattern[str]) -> bool:
        return any(pattern.fullmatch(self.words) for pattern in patterns)

    @cached_property
    def texts(self) -> list[str]:
        return self.cells.labels().texts

    @cached_property
    def values(self) -> Floats:
        return label_numbers(self.texts) if self.is_label else self.cells.values.numbers

    @cached_property
    def sample(self) -> Floats:
        """The values of the rows that stand for a long table wherever something is fitted."""
        return self.values[self.sampled_rows]

    @cached_property
    def known(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @cached_property
    def levels(self) -> Floats:
        return np.unique(self.known)

    @cached_property
    def varies(self) -> bool:
        return len(self.known) > 0 and bool(np.ptp(self.known) > 0)

    @property
    def repeats(self) -> bool:
        return len(self.levels) < len(self.known)

    @cached_property
    def is_whole(self) -> bool:
        """Whether it holds whole numbers."""
        return not self.is_label and len(self.known) > 0 and bool((self.known == np.floor(self.known)).all())

    @property
    def is_consecutive(self) -> bool:
        return self.is_whole and bool(np.ptp(self.levels) == len(self.levels) - 1)

    @property
    def counts_from_one(self) -> bool:
        """Whether its levels are 1 to k, or 0 to k as a program would have them."""
        return self.is_consecutive and self.levels[0] in (0, 1)

    @property
    def unit(self) -> str:
        return self.cells.unit if self.is_label else self.cells.values.unit

    @property
    def is_time(self) -> bool:
        return suggests_time(self.name, self.unit)

    @property
    def is_quantity(self) -> bool:
        """Whether its name or unit says that its numbers are amounts of something."""
        return bool(self.unit) or self.is_time or self.is_named(role_names.QUANTITY)

    @cached_property
    def has_grouping_name(self) -> bool:
        """Whether it is named as a block, lot, trial or sample, and holds what could be their labels."""
        if self.is_named(role_names.LABEL, role_names.TREATMENT):  # such as 'variety id'
            return False
        if self.is_named(role_names.SAMPLE):
            return True
        return self.is_named(role_names.BLOCK, role_names.LOT, role_names.TRIAL) and (self.is_label or self.is_whole)


def label_numbers(texts: list[str]) -> Floats:
    codes, _ = pd.factorize(np.array([text or None for text in texts], object))
    return np.where(codes < 0, np.nan, codes)


def sample_rows(count: int) -> Indices:
    """At random, because every n-th row could fall in step with a design."""
    if count <= _SAMPLED_ROWS:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, _SAMPLED_ROWS, replace=False))


def are_one_to_one(first: Candidate, second: Candidate) -> bool:
    """Whether each level of either column goes with just one level of the other."""
    if len(first.levels) != len(second.levels):
        return False
    both = ~np.isnan(first.sample + second.sample)
    if both.sum() < FEWEST_ROWS:
        return False
    first_levels, first_codes = np.unique(first.sample[both], return_inverse=True)
    second_levels, second_codes = np.unique(second.sample[both], return_inverse=True)
    pairs = np.unique(first_codes * len(second_levels) + second_codes)
    return 1 < len(pairs) == len(first_levels) == len(second_levels)
