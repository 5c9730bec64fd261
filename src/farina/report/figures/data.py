"""Figures of the table itself."""

import numpy as np
from matplotlib.figure import Figure

from farina.analysis.comparisons import GroupComparison
from farina.analysis.statistics import Correlation
from farina.analysis.trends import FittedTrend
from farina.records import Floats, Indices
from farina.report.figures.canvas import COLORS, MARKERS, heat_map, legend_below, panels, telling_parts, wrapped
from farina.tables.samples import Table

MAX_INPUTS = 25
MAX_SERIES = 16


def strongest(values: Floats) -> Indices:
    """Of the lines of `values`, one per input, those with the largest entries, largest first."""
    return np.argsort(-np.nanmax(np.abs(values), axis=1), kind="stable")[:MAX_INPUTS]


def correlations(pairs: list[Correlation]) -> Figure:
    inputs = {name: k for k, name in enumerate(dict.fromkeys(pair.input for pair in pairs))}
    outputs = {name: k for k, name in enumerate(dict.fromkeys(pair.output for pair in pairs))}
    values = np.full((len(inputs), len(outputs)), np.nan)
    texts = np.full(values.shape, "", object)
    for pair in pairs:
        cell = inputs[pair.input], outputs[pair.output]
        values[cell] = pair.r
        texts[cell] = f"{pair.r:z.2f}{pair.stars}"
    shown = strongest(values)
    names = np.array(list(inputs), object)[shown].tolist()
    return heat_map(values[shown], names, list(outputs), "Pearson's r", texts[shown], cmap="RdBu_r", vmin=-1, vmax=1)


def trend(table: Table, fitted: FittedTrend) -> Figure:
    columns = {fit.y.name: fit.y for fit in fitted.polynomials}
    figure, axes = panels(len(columns))
    handles = {}
    for panel, column in zip(axes, columns.values(), strict=False):
        fits = [fit for fit in fitted.polynomials if fit.y == column]
        for k, fit in enumerate(fits[:MAX_SERIES]):
            x = table[fitted.x.name][fit.rows]
            y = table[column.name][fit.rows]
            bars = np.abs(table.numbers(fit.error_bars.name)[fit.rows]) if fit.error_bars else None
            turn, place = divmod(k, len(COLORS))
            marker = MARKERS[(place + turn) % len(MARKERS)]
            handles[fit.level] = panel.errorbar(x, y, bars, fmt=marker, color=COLORS[place], elinewidth=0.5)
            grid = np.linspace(x.min(), x.max(), 50)
            panel.plot(grid, np.polynomial.polynomial.polyval(grid, fit.coefficients), color=COLORS[place])
        panel.set(xlabel=wrapped(fitted.x.label), ylabel=wrapped(column.label))
    if fitted.by:
        legend_below(figure, list(handles.values()), list(handles), fitted.by.label)
    return figure


def group_means(comparisons: list[GroupComparison]) -> Figure:
    levels = max(len(found.means) for found in comparisons)
    figure, axes = panels(len(comparisons), height=0.8 + 0.16 * levels)
    for panel, found in zip(axes, comparisons, strict=False):
        groups = found.means
        places = range(len(groups))
        panel.errorbar([g.mean for g in groups], places, xerr=[g.se for g in groups], fmt="o", elinewidth=0.8)
        for k, group in enumerate(groups):
            panel.annotate(
                group.letters[:8], (group.mean + group.se, k), (4, 0), textcoords="offset points", va="center"
            )
        panel.set_yticks(places, telling_parts([group.level for group in groups], 16))
        panel.margins(x=0.2)
        panel.set(xlabel=wrapped(found.column.label, 24), ylim=(len(groups) - 0.5, -0.5))
    return figure
