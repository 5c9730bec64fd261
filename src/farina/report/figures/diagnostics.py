"""Figures of held-out predictions."""

import numpy as np
from matplotlib.figure import Figure

from farina.records import Floats
from farina.report.document import fraction
from farina.report.figures.canvas import COLORS, GRAY, MARKERS, heat_map, legend_below, panels, wrapped
from farina.report.results import Results, model_name
from farina.tables.samples import Column


def _pairs(results: Results, output: Column, model: str) -> Floats:
    rows = results.rows("predictions", output=output.name, model=model)
    return np.array([[row["measured"], row["predicted"]] for row in rows]).reshape(-1, 2).T


def parity(results: Results, models: list[str]) -> Figure:
    (figure, axes), handles = panels(len(results.numeric_outputs)), {}
    for panel, output in zip(axes, results.numeric_outputs, strict=False):
        for k, model in enumerate(models):
            measured, predicted = _pairs(results, output, model)
            metrics = results.held_out[output.name][model]
            (handles[model],) = panel.plot(
                measured, predicted, MARKERS[k], color=COLORS[k], alpha=0.75, markeredgewidth=0, markersize=3.5
            )
            if metrics.get("slope") is not None and len(measured):
                ends = np.array([measured.min(), measured.max()])
                panel.plot(
                    ends, predicted.mean() + metrics["slope"] * (ends - measured.mean()), color=COLORS[k], linewidth=0.8
                )
            panel.text(
                0.04,
                0.97 - 0.09 * k,
                f"R² {fraction(metrics['r2'])}",
                transform=panel.transAxes,
                va="top",
                color=COLORS[k] if k else "black",
            )
        span = (min(*panel.get_xlim(), *panel.get_ylim()), max(*panel.get_xlim(), *panel.get_ylim()))
        panel.plot(span, span, "--", color=GRAY, linewidth=0.7, zorder=0)
        panel.set(xlim=span, ylim=span, xlabel="measured", ylabel="predicted", title=wrapped(output.label))
    if len(models) > 1:
        legend_below(figure, list(handles.values()), [model_name(model) for model in handles])
    return figure


def residual_panels(series: dict[str, Floats], xlabel: str, ylabel: str) -> Figure:
    figure, axes = panels(len(series), height=1.9)
    for panel, (title, (x, y)) in zip(axes, series.items(), strict=False):
        panel.axhline(0, color=GRAY, linewidth=0.7)
        panel.plot(x, y, "o", alpha=0.75, markeredgewidth=0, markersize=3.5)
        panel.set(xlabel=xlabel, ylabel=ylabel, title=wrapped(title))
    return figure


def residuals(results: Results) -> Figure:
    pairs = {output.label: _pairs(results, output, "selected") for output in results.numeric_outputs}
    return residual_panels(
        {label: np.array([p, m - p]) for label, (m, p) in pairs.items()}, "predicted", "measured − predicted"
    )


def confusion(results: Results, output: Column) -> Figure:
    rows = results.rows("confusion", output=output.name)
    levels = [
        level for level in output.levels or [] if any(level in (row["measured"], row["predicted"]) for row in rows)
    ][:70]
    counts = np.zeros((len(levels), len(levels)))
    for row in rows:
        if row["measured"] in levels and row["predicted"] in levels:
            counts[levels.index(row["measured"]), levels.index(row["predicted"])] = row["rows"]
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    texts = np.where(counts > 0, counts.astype(int).astype(str), "")
    return heat_map(
        shares,
        levels,
        levels,
        "% of the measured class",
        texts,
        ("predicted", "measured"),
        cmap="Blues",
        vmin=0,
        vmax=100,
    )
