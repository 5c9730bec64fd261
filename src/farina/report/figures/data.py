"""Figures of the table itself."""

import numpy as np
from matplotlib.figure import Figure

from farina.analysis.statistics import Correlation
from farina.analysis.trends import FittedTrend
from farina.records import Floats, Indices
from farina.report.figures.canvas import COLORS, MARKERS, heat_map, legend_below, panels, wrapped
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
        texts[cell] = f"{pair.r:z.2f}{pair.stars}".replace("-", "−")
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
