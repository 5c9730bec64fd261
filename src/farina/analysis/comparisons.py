"""The analysis of variance of a trial, with its means and their letters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from farina.analysis.residual_checks import ResidualChecks, Scale, ScaledFit, check_residuals, choose_scale
from farina.analysis.strata import Term
from farina.analysis.trial_anova import Source, SourceKind, anova, fullest_fit
from farina.analysis.trial_layout import Layout, PlotKind, lay_out
from farina.analysis.trial_means import Averager, GroupMean, MeanSet
from farina.errors import FarinaError, listing
from farina.experiment.crossed_factors import crossed_inputs
from farina.records import Floats, Record
from farina.study import Comparison
from farina.tables.samples import Column, Table


class PlotSize(Record):
    kind: PlotKind
    count: int
    factors: list[str]
    """Those that are judged among these plots."""


class Trial(Record):
    """The layout, as far as a reader must know it."""

    by: list[str]
    factors: list[str]
    """With the study's other factors."""
    constant: list[str]
    """Named as factors, but with one level in the measured rows."""
    block: str | None
    group: str | None
    plots: list[PlotSize]
    """From the largest to single rows."""
    order: int
    """Of the highest interactions in the model."""
    is_complete: bool
    """Whether the rows determine every term."""
    is_balanced: bool
    repeats_within_blocks: bool
    unplaced_rows: int
    """Measured, but without a level or a block."""

    @property
    def adjusts_means(self) -> bool:
        """Whether its means can differ from the plain means of their rows."""
        return not self.is_balanced and (len(self.factors) > 1 or self.block is not None or len(self.plots) > 1)

    @property
    def squares_type(self) -> str:
        return "III" if self.is_complete else "II"


class GroupComparison(Record):
    """Of one column."""

    column: Column
    trial: Trial
    anova: list[Source]
    main_means: list[MeanSet]
    means_within: list[MeanSet]
    """For every interaction of two factors, and for the higher ones that are significant. Only those have letters."""
    cv_percent: float | None
    test: Literal["lsd", "tukey"]
    alpha: float
    scale: Scale
    """Of the tests and letters."""
    checks: ResidualChecks
    as_measured: "GroupComparison | None" = None
    """The same on the measured scale, if its residuals and not the study asked for the transformation."""

    @property
    def means(self) -> list[GroupMean]:
        """Of the first factor."""
        return self.main_means[0].means

    @property
    def scales(self) -> "list[GroupComparison]":
        """The analysis on each scale on which it was made."""
        return [self.as_measured, self] if self.as_measured else [self]

    @property
    def effects(self) -> list[Source]:
        return [row for row in self.anova if row.kind is SourceKind.EFFECT]

    @property
    def asked_effects(self) -> list[Source]:
        """Without those of the other factors alone."""
        return [row for row in self.effects if set(row.factors) & set(self.trial.by)]

    def is_significant(self, row: Source) -> bool:
        return row.p is not None and row.p < self.alpha


def _main_means(averager: Averager, by: list[str]) -> list[MeanSet]:
    factors = averager.measured.fit.layout.factors
    found = [averager.mean_set((factor,)) for factor in factors if factor.name in by]
    if None in found:  # as when a control has a dose that no other treatment has
        found.append(averager.mean_set(tuple(factors)))
    if not any(found):
        raise FarinaError(
            f"some levels of {listing(by)} never meet in a block or group, not even by way of other levels, so their"
            " means cannot be compared. Check the blocks and the group."
        )
    return list(filter(None, found))


def _means_within(averager: Averager, rows: list[Source], by: list[str]) -> Iterator[MeanSet | None]:
    factors = averager.measured.fit.layout.factors
    for row in rows:
        is_significant = row.p is not None and row.p < averager.settings.alpha
        if len(row.factors) == 2 or (len(row.factors) > 2 and is_significant):
            term: Term = tuple(factor for factor in factors if factor.name in row.factors)
            for factor in reversed(term):
                if factor.name in by:
                    others = tuple(other for other in term if other is not factor)
                    yield averager.mean_set((factor,), others, with_letters=is_significant)


def _plot_sizes(layout: Layout) -> list[PlotSize]:
    return [
        PlotSize(kind=plots.kind, count=plots.count, factors=[f.name for f in layout.factors if layout.depth([f]) == k])
        for k, plots in enumerate(layout.plots)
    ]


def _varies(values: Floats) -> bool:
    return len(np.unique(values[~np.isnan(values)])) > 1


def _names(table: Table, names: Sequence[str | None]) -> list[str]:
    """As the table spells them, each once."""
    return list(dict.fromkeys(table.column(name).name for name in names if name))


@dataclass(frozen=True)
class _Roles:
    """The columns of one comparison, as the table spells them."""

    by: list[str]
    factors: list[str]
    constant: list[str]
    main_plot: list[str]
    block: str | None
    group: str | None


def _roles(table: Table, settings: Comparison, name: str, inputs: list[str], group: str | None) -> _Roles:
    """`table` holds the rows in which the column `name` was measured."""
    by = _names(table, settings.by)
    main_plot = _names(table, settings.main_plot)
    block = settings.block and table.column(settings.block).name
    group = None if group in by else group
    named = _names(table, [*by, *main_plot, *(settings.other_factors or [])])
    if twice := [column for column in (name, block) if column in named]:
        raise FarinaError(f"'{twice[0]}' is named as a factor too. Give each column one role.")
    constant = [factor for factor in named if not _varies(table[factor])]
    if set(by) <= set(constant):
        raise FarinaError(f"{listing(by)} has only one level in the measured rows, and a comparison takes two.")
    named = [factor for factor in named if factor not in constant]
    if block and not _varies(table[block]):
        block = None
    if settings.other_factors is None:
        free = [column for column in inputs if column not in (*named, name, block, group)]
        named += crossed_inputs(table, named, free, block)
    return _Roles(
        by=by,
        factors=sorted(named, key=lambda factor: inputs.index(factor) if factor in inputs else -1),
        constant=constant,
        main_plot=[factor for factor in main_plot if factor not in constant],
        block=block,
        group=group,
    )


def _on_scale(column: Column, trial: Trial, averager: Averager) -> GroupComparison:
    measured = averager.measured
    tested = averager.tested
    rows = anova(tested.fit, tested.y, block=trial.block, group=trial.group)
    spread = np.sqrt(measured.fit.stratum_of(tuple(measured.fit.layout.factors)).error.variance)
    return GroupComparison(
        column=column,
        trial=trial,
        anova=rows,
        main_means=_main_means(averager, trial.by),
        means_within=list(filter(None, _means_within(averager, rows, trial.by))),
        cv_percent=100 * spread / abs(measured.y.mean()) if measured.y.mean() else None,
        test=averager.settings.test,
        alpha=averager.settings.alpha,
        scale=tested.scale,
        checks=tested.checks,
    )


def _compare(table: Table, settings: Comparison, name: str, inputs: list[str], group: str | None) -> GroupComparison:
    table = table.take(~np.isnan(table.numbers(name)))
    if not len(table.rows):
        raise FarinaError("it is empty. Fill it, or leave it out.")
    roles = _roles(table, settings, name, inputs, group)
    placing = _names(table, [*roles.factors, roles.block, roles.group])
    is_placed = ~np.isnan(np.sum([table[column] for column in placing], axis=0))
    table = table.take(is_placed)
    layout = lay_out(table, roles.factors, block=roles.block, main_plot=roles.main_plot, group=roles.group)
    y = table[name]
    fit = fullest_fit(layout, y)
    trial = Trial(
        by=roles.by,
        factors=roles.factors,
        constant=roles.constant,
        block=roles.block,
        group=roles.group,
        plots=_plot_sizes(layout),
        order=max(map(len, fit.terms)),
        is_complete=fit.is_complete,
        is_balanced=fit.is_complete and layout.is_balanced,
        repeats_within_blocks=layout.repeats_within_blocks,
        unplaced_rows=int(np.count_nonzero(~is_placed)),
    )
    measured = ScaledFit(Scale.MEASURED, y, fit, check_residuals(fit))
    tested = choose_scale(measured, settings.transform)
    found = _on_scale(table.column(name), trial, Averager(measured, tested, settings))
    if tested is measured or settings.transform != "auto":
        return found
    as_measured = _on_scale(found.column, trial, Averager(measured, measured, settings))
    return found.model_copy(update={"as_measured": as_measured})


def compare_groups(
    table: Table, settings: Comparison, name: str, *, inputs: Sequence[str] = (), group: str | None = None
) -> GroupComparison:
    """The analysis of variance of one column, and its means.

    Parameters
    ----------
    table
        Holds the column, the factors, and any blocks and groups.
    settings
        Which factors, blocks, main plots and test.
    name
        The column to compare.
    inputs
        The study's inputs. Those that are factors crossed with `settings.by` join the analysis.
    group
        The column of batches or plots. Rows of one that share a treatment are subsamples.

    Examples
    --------
    >>> found = compare_groups(table, Comparison(by=["water", "cultivar"], block="block"), "yield")  # doctest: +SKIP
    >>> [(row.source, row.p) for row in found.effects]  # doctest: +SKIP
    """
    name = table.column(name).name
    try:
        return _compare(table, settings, name, _names(table, inputs), group and table.column(group).name)
    except FarinaError as error:
        raise FarinaError(f"Comparing '{name}': {error}") from None
