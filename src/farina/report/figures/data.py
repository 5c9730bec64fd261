"""Figures of the table itself."""

import numpy as np
from matplotlib.figure import Figure

from farina.analysis.trends import trend_groups
from farina.report.figures.canvas import COLORS, MARKERS, heat_map, legend_below, panels, telling_parts, wrapped
from farina.report.results import Results
from farina.study import Trend
from farina.tables.writing import Rows

MAX_INPUTS = 25


def strongest(rows: Rows, key: str) -> tuple[list[str], list[str], dict[tuple[str, str], dict[str, float]]]:
    """The inputs with the largest values, the outputs, and the rows by both."""
    peaks: dict[str, float] = {}
    for row in rows:
        peaks[row["input"]] = max(peaks.get(row["input"], 0), abs(row[key]))
    inputs = sorted(peaks, key=lambda name: -peaks[name])[:MAX_INPUTS]
    return (
        inputs,
        list(dict.fromkeys(row["output"] for row in rows)),
        {(row["input"], row["output"]): row for row in rows},
    )


def correlations(results: Results) -> Figure:
    inputs, outputs, cells = strongest(results.rows("correlations"), "r")
    grid = [[cells.get((source, output)) for output in outputs] for source in inputs]
    values = np.array([[cell["r"] if cell else np.nan for cell in row] for row in grid])
    texts = np.array([[f"{cell['r']:z.2f}{cell['stars']}" if cell else "" for cell in row] for row in grid])
    return heat_map(values, inputs, outputs, "Pearson's r", texts, cmap="RdBu_r", vmin=-1, vmax=1)


def trend(results: Results, settings: Trend) -> Figure:
    table, (figure, axes), handles = results.problem.table, panels(len(settings.y)), {}
    for panel, name in zip(axes, settings.y, strict=False):
        for k, (level, rows) in enumerate(trend_groups(table, settings, name)[:16]):
            x, y, color = table[settings.x][rows], table[name][rows], COLORS[k % 8]
            bars = np.abs(table.numbers(settings.sd[name])[rows]) if name in settings.sd else None
            handles[level] = panel.errorbar(x, y, bars, fmt=MARKERS[(k + k // 8) % 8], color=color, elinewidth=0.5)
            fits = results.rows(
                "trends", x=table.column(settings.x).name, y=table.column(name).name, by=settings.by, level=level
            )
            fit = next(row for row in fits if f"c{settings.degree}" in row and f"c{settings.degree + 1}" not in row)
            grid = np.linspace(x.min(), x.max(), 50)
            panel.plot(
                grid,
                np.polynomial.polynomial.polyval(grid, [fit[f"c{p}"] for p in range(settings.degree + 1)]),
                color=color,
            )
        panel.set(xlabel=wrapped(results.label(settings.x)), ylabel=wrapped(results.label(name)))
    if settings.by:
        legend_below(figure, list(handles.values()), list(handles), results.label(settings.by))
    return figure


def group_means(results: Results, by: str) -> Figure:
    columns = list(dict.fromkeys(row["column"] for row in results.rows("group_means", by=by)))
    levels = len({row["level"] for row in results.rows("group_means", by=by)})
    figure, axes = panels(len(columns), height=0.8 + 0.16 * levels)
    for panel, name in zip(axes, columns, strict=False):
        rows = list({row["level"]: row for row in results.rows("group_means", by=by, column=name)}.values())
        means, errors = (np.array([row[key] for row in rows]) for key in ("mean", "se"))
        panel.errorbar(means, range(len(rows)), xerr=errors, fmt="o", elinewidth=0.8)
        for k, row in enumerate(rows):
            panel.annotate(
                row["letters"][:8], (means[k] + errors[k], k), (4, 0), textcoords="offset points", va="center"
            )
        panel.set_yticks(range(len(rows)), telling_parts([row["level"] for row in rows], 16))
        panel.margins(x=0.2)
        panel.set(xlabel=wrapped(results.label(name), 24), ylim=(len(rows) - 0.5, -0.5))
    return figure
