"""What the table says by itself, before any model: summaries, correlations, trends and group comparisons."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Literal

import numpy as np

from farina.analysis.comparisons import GroupComparison, compare_groups
from farina.analysis.least_squares import two_sided_p
from farina.analysis.trends import FittedTrend, fit_trend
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
            anova=tabulate(
                {"column": found.column.name, "by": found.by.name, **dict(row)}
                for found in self.comparisons
                for row in found.anova
            ),
            group_means=tabulate(row for found in self.comparisons for row in _mean_rows(found)),
        )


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


def _mean_rows(found: GroupComparison) -> Iterator[dict[str, Any]]:
    for mean in found.means:
        yield {
            "column": found.column.name,
            "by": found.by.name,
            **dict(mean),
            "cv_percent": found.cv_percent,
            "test": found.test,
            "least_difference": found.least_difference,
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


def describe_table(
    problem: Problem, *, trends: Sequence[Trend] = (), comparisons: Sequence[Comparison] = ()
) -> Description:
    """The statistics that need no model.

    Parameters
    ----------
    problem
        The validated table.
    trends, comparisons
        As in a study.
    """
    return Description(
        columns=summarize(problem),
        correlations=correlations(problem),
        trends=[fit_trend(problem.table, trend) for trend in trends],
        comparisons=[compare_groups(problem.table, asked, name) for asked in comparisons for name in asked.columns],
    )
