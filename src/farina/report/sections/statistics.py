"""The statistics that need no model: trends and group comparisons."""

from functools import partial

from farina.analysis.least_squares import AnovaRow
from farina.analysis.statistics import Description
from farina.analysis.trends import FittedTrend
from farina.report.document import Blocks, Figure, Points, TableColumn, TextTable, csv_files, table
from farina.report.figures import data as figures
from farina.report.numbers import equation, fraction, p_value
from farina.report.results import PartResults
from farina.report.sections.trials import trials
from farina.report.trial_findings import trial_assumptions, trial_cautions, trial_findings
from farina.tables.samples import Table

_POWERS = ["", "x", "x²", "x³", "x⁴", "x⁵", "x⁶"]


def anova_table(caption: str, rows: list[tuple[str, AnovaRow]]) -> TextTable:
    """Each row comes with the name of its column, or with '' if the caption gives that."""
    return table(
        caption,
        rows,
        [
            TableColumn("Column", lambda row: row[0]),
            TableColumn("Source", lambda row: row[1].source),
            TableColumn("df", lambda row: row[1].df),
            TableColumn("Sum of squares", lambda row: row[1].sum_of_squares),
            TableColumn("Mean square", lambda row: row[1].mean_square),
            TableColumn("F", lambda row: row[1].f),
            TableColumn("p", lambda row: row[1].p, p_value),
        ],
        sources=csv_files("surface_anova"),
    )


def _trends(trends: list[FittedTrend], values: Table) -> Blocks:
    fits = [(trend, fit) for trend in trends for fit in trend.polynomials]
    yield table(
        "Least-squares trends, over all rows.",
        fits,
        [
            TableColumn("y", lambda row: row[1].y.name),
            TableColumn("x", lambda row: row[0].x.name),
            TableColumn(trends[0].by.name if trends[0].by else "Level", lambda row: row[1].level),
            TableColumn("y =", lambda row: equation(list(zip(row[1].coefficients, _POWERS, strict=False)))),
            TableColumn("R²", lambda row: row[1].r2, fraction),
            TableColumn("Adjusted R²", lambda row: row[1].adjusted_r2, fraction),
            TableColumn("Accuracy factor", lambda row: row[1].accuracy_factor, fraction),
        ],
        sources=csv_files("trends"),
    )
    for count, trend in enumerate(trends, 1):
        kind = "Lines" if trend.degree == 1 else f"Polynomials of degree {trend.degree}"
        caption = f"{kind} in {trend.x.name}."
        if any(fit.error_bars for fit in trend.polynomials):
            caption += " Bars are standard deviations."
        yield Figure(f"trend_{count}", caption, partial(figures.trend, values, trend), sources=csv_files("trends"))


def statistics(results: PartResults) -> Blocks:
    description = results.get(Description)
    comparisons = description.comparisons
    if description.trends:
        yield from _trends(description.trends, results.problem.table)
    if comparisons and results.study.fit_model:  # otherwise the summary says this
        yield Points([*trial_findings(comparisons), *trial_assumptions(comparisons), *trial_cautions(comparisons)])
    yield from trials(comparisons)
