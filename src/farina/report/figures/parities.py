"""Predicted against measured: of the response surface beside the networks, and of a sweep's sets of rows."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from farina.analysis.rivals import Predictor
from farina.analysis.run_by_run import OutputRuns
from farina.records import Floats
from farina.report.figures.canvas import COLORS, GRAY, MARKERS, legend_below, panels, wrapped
from farina.report.figures.search import SET_COLORS
from farina.report.numbers import equation, fraction
from farina.search.learning import Parity, RowSet

MOST_POINTS = 400  # of one series
_HEADROOM = 0.05  # of the range


def _points(panel: Any, measured: Floats, predicted: Floats, marker: str, color: str) -> Any:
    known = np.flatnonzero(~np.isnan(measured + predicted))
    drawn = known[:: max(1, math.ceil(len(known) / MOST_POINTS))]
    style = {"color": color, "markerfacecolor": "none", "markeredgewidth": 0.7, "markersize": 3.5}
    return panel.plot(measured[drawn], predicted[drawn], marker, **style)[0]


def _on_one_scale(axes: list[Any], values: list[Floats]) -> None:
    """With the line of equality."""
    low, high = np.nanmin(np.concatenate(values)), np.nanmax(np.concatenate(values))
    margin = _HEADROOM * ((high - low) or 1.0)
    span = (low - margin, high + margin)
    for panel in axes:
        panel.plot(span, span, "--", color=GRAY, linewidth=0.7, zorder=0)
        panel.set(xlim=span, ylim=span, xlabel="measured")


def _note(panel: Any, line: int, text: str, color: str = "black") -> None:
    panel.text(0.04, 0.97 - 0.08 * line, text, transform=panel.transAxes, va="top", color=color)


def surface_against_networks(outputs: list[OutputRuns], names: dict[Predictor, str]) -> Figure:
    figure, axes = panels(2 * len(outputs), height=2.0, per_row=2)
    handles = {}
    for found, left, right in zip(outputs, axes[::2], axes[1::2], strict=True):
        measured = np.where(found.set_aside, np.nan, found.measured)
        values = [measured]
        for k, (model, runs) in enumerate(found.models.items()):
            for panel, own in ((left, runs.fitted), (right, runs.held_out)):
                handles[model] = _points(panel, measured, own.values, MARKERS[k], COLORS[k])
                values.append(own.values[~np.isnan(measured)])
                if own.metrics and own.metrics.r2 is not None:
                    _note(panel, k, f"R² {fraction(own.metrics.r2)}", COLORS[k])
        _on_one_scale([left, right], values)
        left.set(title=wrapped(found.output.label), ylabel="predicted, as fitted")
        right.set(title=wrapped(found.output.label), ylabel="predicted, held out")
    legend_below(figure, list(handles.values()), [names[model] for model in handles])
    return figure


def _set_panel(panel: Any, parity: Parity, name: RowSet) -> None:
    found = parity.sets[name]
    shown = [own for own in parity.distinct_sets if own is not RowSet.CROSS_VALIDATED] if name is RowSet.ALL else [name]
    for own in shown:
        _points(panel, parity.sets[own].measured, parity.sets[own].predicted, "o", SET_COLORS[own])
    metrics, intercept = found.metrics, found.intercept
    panel.set_title(name.value if metrics.r is None else f"{name}: R = {fraction(metrics.r)}")
    if metrics.r is not None and metrics.slope is not None and intercept is not None:
        ends = np.array([found.measured.min(), found.measured.max()])
        panel.plot(ends, intercept + metrics.slope * ends, color="black", linewidth=0.8)
        _note(panel, 0, f"y = {equation([(metrics.slope, 'x'), (intercept, '')], 2)}")


def by_set(parities: list[Parity]) -> Figure:
    """A row of panels for each output."""
    names = [name for name in RowSet if any(name in parity.sets for parity in parities)]
    figure, axes = panels(len(names) * len(parities), height=1.85, per_row=len(names))
    for k, parity in enumerate(parities):
        row = axes[k * len(names) : (k + 1) * len(names)]
        for panel, name in zip(row, names, strict=True):
            if name in parity.sets:
                _set_panel(panel, parity, name)
            else:
                panel.set_title(f"{name}: no rows")
        _on_one_scale(row, [values for own in parity.sets.values() for values in (own.measured, own.predicted)])
        row[0].set_ylabel(f"{wrapped(parity.output.label)}\npredicted")
    return figure
