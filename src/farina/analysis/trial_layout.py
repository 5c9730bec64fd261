"""How a trial was laid out: its factors, its blocks, and the plots within plots that were treated as one."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from farina.errors import FarinaError, listing
from farina.experiment.terms import effect_codes
from farina.records import Floats, Indices
from farina.tables.grouping import identical_rows
from farina.tables.samples import Column, Table

MAX_LEVELS = 200


def _natural_order(label: str) -> list[str | float]:
    """'day 7' before 'day 14'. Splitting puts the numbers in the odd places."""
    parts = re.split(r"(\d+(?:\.\d+)?)", label)
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]


@dataclass(frozen=True, eq=False)
class Factor:
    """A column read as levels, whether it holds numbers or labels."""

    column: Column
    levels: list[str]
    of_row: Indices

    @staticmethod
    def of(table: Table, name: str) -> "Factor":
        column = table.column(name)
        values, of_row = np.unique(table[name], return_inverse=True)
        levels = [column.text(value) for value in values]
        if column.levels is None:
            return Factor(column, levels, of_row)
        order = sorted(range(len(levels)), key=lambda k: _natural_order(levels[k]))
        return Factor(column, [levels[k] for k in order], np.argsort(order)[of_row])

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def codes(self) -> Floats:
        """A line for each level. The columns sum to zero."""
        levels = np.arange(float(len(self.levels)))
        return effect_codes(levels, levels)


def combined(*labels: Indices) -> Indices:
    """A number for each combination that occurs."""
    return identical_rows(np.column_stack(labels).astype(float))


def _count(labels: Indices) -> int:
    return int(labels.max()) + 1


def _is_constant(values: Indices, within: Indices) -> bool:
    return _count(combined(values, within)) == _count(within)


class PlotKind(StrEnum):
    BLOCKS = "blocks"
    """Blocks that lie within the levels of a factor, as those of several sites do."""
    GROUPS = "groups"
    MAIN_PLOTS = "main plots"
    PORTIONS = "portions"
    """The rows of one group that got one treatment."""
    ROWS = "rows"


@dataclass(frozen=True, eq=False)
class Plots:
    """One way in which the rows fall into plots."""

    kind: PlotKind
    of_row: Indices

    @property
    def count(self) -> int:
        return _count(self.of_row)


@dataclass(frozen=True, eq=False)
class Layout:
    factors: list[Factor]
    block: Factor | None
    plots: list[Plots]
    """From the largest to single rows. Each lies within those before it."""

    @cached_property
    def _depths(self) -> dict[Factor, int]:
        return {
            factor: next(k for k, plots in enumerate(self.plots) if _is_constant(factor.of_row, plots.of_row))
            for factor in filter(None, [*self.factors, self.block])
        }

    def depth(self, term: "tuple[Factor, ...] | list[Factor]") -> int:
        """The place of the largest plots to which all of these factors were applied whole."""
        return max((self._depths[factor] for factor in term), default=0)

    @property
    def replicates(self) -> Plots:
        """The smallest plots that got a treatment of their own. Their rows are subsamples."""
        return self.plots[self.depth(self.factors)]

    @cached_property
    def treatments(self) -> Indices:
        return combined(*(factor.of_row for factor in self.factors))

    @property
    def is_balanced(self) -> bool:
        """Whether all treatments have equally many rows, in every block, and all plots are equally large."""
        cells = combined(self.treatments, self.block.of_row) if self.block else self.treatments
        if self.block and _count(cells) < _count(self.treatments) * len(self.block.levels):
            return False
        return not any(np.ptp(np.bincount(labels)) for labels in [cells, *(plots.of_row for plots in self.plots)])

    @property
    def repeats_within_blocks(self) -> bool:
        """Whether rows count as replicates although they share both their block and their treatment."""
        if self.block is None or self.replicates.kind is not PlotKind.ROWS:
            return False
        return _count(combined(self.block.of_row, self.treatments)) < len(self.treatments)


def _with_levels(table: Table, name: str) -> Factor:
    count = len(np.unique(table[name]))
    if count < 2:
        raise FarinaError(f"'{name}' has only one level in the measured rows, and a comparison takes two.")
    if count > MAX_LEVELS:
        raise FarinaError(f"'{name}' has {count:,} levels, and the limit is {MAX_LEVELS}. Is it a measurement?")
    return Factor.of(table, name)


def _spans_blocks(groups: Indices, factors: list[Factor]) -> bool:
    """Whether a name means the same group in every block, as that of a tree or a variety within a species does.

    Otherwise the plots are taken to be numbered anew in each block.
    """
    whole = [factor.of_row for factor in factors if _is_constant(factor.of_row, groups)]
    return bool(whole) and _count(combined(*whole)) < _count(groups)


def _nested(candidates: list[tuple[PlotKind, Indices]]) -> list[Plots]:
    """Each candidate cuts up the one before it. Those that cut nothing are passed over."""
    found: list[Plots] = []
    for kind, labels in candidates:
        plots = Plots(kind, combined(labels, found[-1].of_row) if found else combined(labels))
        if not found or plots.count > found[-1].count:
            found.append(plots)
    return found


def lay_out(table: Table, factors: list[str], *, block: str | None, main_plot: list[str], group: str | None) -> Layout:
    """The layout of the rows of `table`, which has no gap in the named columns.

    Parameters
    ----------
    table
        The rows.
    factors
        The columns of the treatments.
    block
        The column of blocks.
    main_plot
        Those of the factors that were applied to main plots.
    group
        The column of batches or plots. A factor that never changes within one is judged between them.
    """
    treated = [_with_levels(table, name) for name in factors]
    blocks = _with_levels(table, block) if block else None
    groups = Factor.of(table, group).of_row if group else None
    if blocks and groups is not None and _is_constant(groups, blocks.of_row) and _is_constant(blocks.of_row, groups):
        blocks = None  # the same thing twice
    if main_plot and blocks is None and groups is None:
        raise FarinaError(
            f"the main plots of {listing(main_plot)} cannot be told apart. Name the column of blocks or replications"
            " with --block ('block' in a study), or one that names each main plot with --group ('group')."
        )

    in_blocks = [blocks.of_row] if blocks else []
    candidates = []
    if blocks and any(_is_constant(factor.of_row, blocks.of_row) for factor in treated):
        candidates.append((PlotKind.BLOCKS, blocks.of_row))
    if main_plot:
        applied = [factor.of_row for factor in treated if factor.name in main_plot]
        candidates.append((PlotKind.MAIN_PLOTS, combined(*in_blocks, *applied)))
    if groups is not None:
        if not _spans_blocks(groups, treated):
            groups = combined(groups, *in_blocks)
        # Without blocks, the groups are what tells one main plot from another.
        candidates.insert(len(candidates) if blocks else 0, (PlotKind.GROUPS, groups))
        candidates.append((PlotKind.PORTIONS, combined(*in_blocks, *(factor.of_row for factor in treated))))
    plots = _nested([*candidates, (PlotKind.ROWS, np.arange(len(table.rows)))])
    return Layout(treated, None if plots[0].kind is PlotKind.BLOCKS else blocks, plots)
