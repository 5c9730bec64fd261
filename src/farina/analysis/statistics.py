"""What the table says by itself, before any model: summaries, correlations, trends and group comparisons."""

from itertools import product

import numpy as np

from farina.analysis.comparisons import compare_groups
from farina.analysis.least_squares import two_sided_p
from farina.analysis.trends import fit_trend
from farina.tables.problem import Problem
from farina.tables.writing import Rows


def summarize(problem: Problem) -> Rows:
    roles, rows = problem.roles, []
    for role, columns in (("input", roles.encoding.inputs), ("output", roles.outputs)):
        for column in columns:
            values = problem.table[column.name]
            known = values[~np.isnan(values)]
            row: dict[str, object] = {
                "column": column.name,
                "role": role,
                "unit": column.unit,
                "n": len(known),
                "missing": len(values) - len(known),
            }
            if column.levels:
                row["levels"] = len(column.levels)
            elif len(known) > 1:
                row |= {
                    "min": float(known.min()),
                    "mean": float(known.mean()),
                    "max": float(known.max()),
                    "sd": float(known.std(ddof=1)),
                }
            rows.append(row)
    return rows


def correlations(problem: Problem) -> Rows:
    """Pearson's r of each numeric input with each numeric output, starred at 0.05 and 0.01."""
    rows = []
    for source, output in product(problem.roles.encoding.inputs, problem.roles.outputs):
        x, y = problem.table[source.name], problem.table[output.name]
        both = ~np.isnan(x + y)
        if source.levels or output.levels or both.sum() < 3 or not (np.ptp(x[both]) and np.ptp(y[both])):
            continue
        r, freedom = float(np.corrcoef(x[both], y[both])[0, 1]), int(both.sum()) - 2
        p = float(two_sided_p(r * np.sqrt(freedom / max(1 - r * r, 1e-300)), freedom))
        rows.append(
            {"input": source.name, "output": output.name, "r": r, "p": p, "stars": "*" * ((p < 0.05) + (p < 0.01))}
        )
    return rows


def describe_table(problem: Problem) -> dict[str, Rows]:
    """Trends and comparisons belong to the whole table, and are not repeated in a study's parts."""
    tables = {
        "summary": summarize(problem),
        "correlations": correlations(problem),
        "trends": [],
        "anova": [],
        "group_means": [],
    }
    if not problem.roles.name:
        tables["trends"] = [
            row for trend in problem.study.trends for name in trend.y for row in fit_trend(problem.table, trend, name)
        ]
        for settings in problem.study.comparisons:
            for name in settings.columns:
                anova, means = compare_groups(problem.table, settings, name)
                tables["anova"] += anova
                tables["group_means"] += means
    return {name: rows for name, rows in tables.items() if rows}
