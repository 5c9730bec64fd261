"""What the table says by itself, before any model: summaries, correlations, trends and group comparisons."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Literal

import numpy as np

from farina.analysis.comparisons import GroupComparison, compare_groups
from farina.analysis.least_squares import two_sided_p
from farina.analysis.trends import FittedTrend, fit_trend
from farina.analysis.trial_means import MeanSet
from farina.records import Floats, Record
from farina.study import Comparison, Trend
from farina.tables.problem import Problem
from farina.tables.samples import Column
from farina.tables.writing import Result, ResultTable, filled, tabulate


class ColumnSummary(Record):
    column: str
    role: Literal["input", "output"]
    unit: str
    n: int
    missing: int
    levels: int | None = None
    min: float | None = None
    mean: float | None = None
    max: float | None = None
    sd: float | None = None


class Correlation(Record):
    input: str
    output: str
    r: float
    p: float

    @property
    def stars(self) -> str:
        if self.p < 0.01:
            return "**"
        return "*" if self.p < 0.05 else ""


class Description(Result):
    columns: list[ColumnSummary]
    correlations: list[Correlation]
    trends: list[FittedTrend]
    comparisons: list[GroupComparison]

    def tables(self) -> dict[str, ResultTable]:
        return filled(
            summary=tabulate(map(dict, self.columns)),
            correlations=tabulate({**dict(pair), "stars": pair.stars} for pair in self.correlations),
            trends=tabulate(row for trend in self.trends for row in _trend_rows(trend)),
            residual_checks=tabulate(_check_row(scaled) for found in self.comparisons for scaled in found.scales),
            # A file's scale is the study's choice, and never that of the data.
            **_trial_tables([found.as_measured or found for found in self.comparisons], ""),
            **_trial_tables([found for found in self.comparisons if found.as_measured], "_transformed"),
        )

    def headline_metrics(self) -> dict[str, Any]:
        """F and p of each column's effects, to six digits: the figures worth comparing between commits."""
        metrics: dict[str, Any] = {}
        for found in self.comparisons:
            for row in found.effects:
                figures = {"f": row.f, "p": row.p}
                metrics.setdefault(found.column.name, {})[row.source] = {
                    name: None if value is None else float(f"{value:.6g}") for name, value in figures.items()
                }
        return metrics


def _trend_rows(trend: FittedTrend) -> Iterator[dict[str, Any]]:
    for fit in trend.polynomials:
        yield {
            "y": fit.y.name,
            "x": trend.x.name,
            "by": trend.by and trend.by.name,
            "level": fit.level,
            "n": len(fit.rows),
            "r2": fit.r2,
            "adjusted_r2": fit.adjusted_r2,
            "accuracy_factor": fit.accuracy_factor,
            **{f"c{power}": value for power, value in enumerate(fit.coefficients)},
        }


def _anova_rows(found: GroupComparison) -> Iterator[dict[str, Any]]:
    for row in found.anova:
        yield {
            "column": found.column.name,
            "by": " × ".join(found.trial.by),
            **row.model_dump(exclude={"factors"}),
            "squares_type": found.trial.squares_type,
            "scale": found.scale,
            "residuals_fail": found.checks.fail,
        }


def _mean_rows(found: GroupComparison, means: MeanSet) -> Iterator[dict[str, Any]]:
    for mean in means.means:
        place = {"within": means.within_name, "within_level": mean.within_level} if means.within else {}
        precision = {} if means.within else {"least_difference": means.least_difference}
        yield {
            "column": found.column.name,
            **place,
            "by": means.name,
            "level": mean.level,
            **mean.model_dump(include={"n", "mean", "se", "letters"}),
            "cv_percent": found.cv_percent,
            "test": found.test,
            **precision,
            **mean.model_dump(include={"replicates", "sd", "transformed_mean"}),
            "scale": found.scale,
            "residuals_fail": found.checks.fail,
        }


def _trial_tables(comparisons: list[GroupComparison], suffix: str) -> dict[str, ResultTable]:
    rows = {
        "anova": [row for found in comparisons for row in _anova_rows(found)],
        "group_means": [row for found in comparisons for means in found.main_means for row in _mean_rows(found, means)],
        "means_within": [
            row for found in comparisons for means in found.means_within for row in _mean_rows(found, means)
        ],
    }
    return {name + suffix: tabulate(lines) for name, lines in rows.items()}


def _check_row(found: GroupComparison) -> dict[str, Any]:
    return {
        "column": found.column.name,
        "by": " × ".join(found.trial.by),
        "scale": found.scale,
        **{f"p_{name}": p for name, p in found.checks},
        "residuals_fail": found.checks.fail,
    }


def _summary(column: Column, role: Literal["input", "output"], values: Floats) -> ColumnSummary:
    known = values[~np.isnan(values)]
    summary = ColumnSummary(
        column=column.name, role=role, unit=column.unit, n=len(known), missing=len(values) - len(known)
    )
    if column.levels:
        return summary.model_copy(update={"levels": len(column.levels)})
    if len(known) < 2:
        return summary
    spread = {"min": known.min(), "mean": known.mean(), "max": known.max(), "sd": known.std(ddof=1)}
    return summary.model_copy(update={name: float(value) for name, value in spread.items()})


def summarize(problem: Problem) -> list[ColumnSummary]:
    """The count, range, mean and standard deviation of each input and output of `problem`."""
    inputs = [_summary(column, "input", problem.table[column.name]) for column in problem.encoding.inputs]
    return inputs + [_summary(column, "output", problem.table[column.name]) for column in problem.outputs]


def correlations(problem: Problem) -> list[Correlation]:
    """Pearson's r of each numeric input of `problem` with each numeric output."""
    found = []
    for source, output in product(problem.encoding.inputs, problem.outputs):
        if source.levels or output.levels:
            continue
        both = ~np.isnan(problem.table[source.name] + problem.table[output.name])
        x = problem.table[source.name][both]
        y = problem.table[output.name][both]
        if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
            continue
        r = float(np.corrcoef(x, y)[0, 1])
        freedom = len(x) - 2
        p = float(two_sided_p(r * np.sqrt(freedom / max(1 - r * r, 1e-300)), freedom))
        found.append(Correlation(input=source.name, output=output.name, r=r, p=p))
    return found


def compare_all(
    problem: Problem, comparisons: Sequence[Comparison], *, group: str | None = None, block: str | None = None
) -> list[GroupComparison]:
    """One for each column of each of the `comparisons`. `group` and `block` are the study's."""
    inputs = [column.name for column in problem.encoding.inputs]
    found = []
    for asked in comparisons:
        by = [problem.table.column(name).name for name in asked.by or inputs]
        is_compared = block is not None and problem.table.column(block).name in by
        settings = asked.model_copy(update={"by": by, "block": asked.block or (None if is_compared else block)})
        for name in asked.columns or [output.name for output in problem.outputs]:
            found.append(compare_groups(problem.table, settings, name, inputs=inputs, group=group))
    return found


def describe_table(
    problem: Problem,
    *,
    trends: Sequence[Trend] = (),
    comparisons: Sequence[Comparison] = (),
    group: str | None = None,
    block: str | None = None,
    with_correlations: bool = True,
) -> Description:
    """The statistics that need no model.

    Parameters
    ----------
    problem
        The validated table.
    trends, comparisons, group
        As in a study.
    block
        The column of blocks, for comparisons that name none.
    with_correlations
        False where the inputs' numbers are only levels.
    """
    return Description(
        columns=summarize(problem),
        correlations=correlations(problem) if with_correlations else [],
        trends=[fit_trend(problem.table, trend) for trend in trends],
        comparisons=compare_all(problem, comparisons, group=group, block=block),
    )
