"""Figures of held-out predictions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from farina.metrics import RegressionMetrics
from farina.records import Floats
from farina.report.figures.canvas import COLORS, GRAY, MARKERS, heat_map, legend_below, panels, wrapped
from farina.report.numbers import fraction
from farina.report.verdicts import model_name
from farina.search.evaluation import OutputEvaluation
from farina.search.history import Contender

MOST_POINTS = 4000  # in one figure; but a panel may always have LEAST_POINTS
LEAST_POINTS = 1000
MOST_CLASSES = 70
_DOTS: dict[str, Any] = {"alpha": 0.75, "markeredgewidth": 0, "markersize": 3.5}


@dataclass(frozen=True)
class Scatter:
    title: str
    x: Floats
    y: Floats


def _drawn(found: OutputEvaluation, series: int) -> slice:
    """Which rows to draw, in a figure with so many series."""
    room = max(LEAST_POINTS, MOST_POINTS // series)
    return slice(None, None, math.ceil(len(found.measured) / room))


def _parity_series(panel: Any, found: OutputEvaluation, model: str, k: int, drawn: slice) -> Any:
    measured = found.measured
    predicted = found.models[model].predicted
    metrics = found.models[model].metrics
    assert isinstance(metrics, RegressionMetrics)
    (points,) = panel.plot(measured[drawn], predicted[drawn], MARKERS[k], color=COLORS[k], **_DOTS)
    if metrics.slope is not None:
        ends = np.array([measured.min(), measured.max()])
        panel.plot(ends, predicted.mean() + metrics.slope * (ends - measured.mean()), color=COLORS[k], linewidth=0.8)
    color = COLORS[k] if k else "black"
    panel.text(0.04, 0.97 - 0.09 * k, f"R² {fraction(metrics.r2)}", transform=panel.transAxes, va="top", color=color)
    return points


def parity(evaluated: list[OutputEvaluation], models: Sequence[str]) -> Figure:
    figure, axes = panels(len(evaluated))
    handles = []
    for panel, found in zip(axes, evaluated, strict=False):
        drawn = _drawn(found, len(axes) * len(models))
        handles = [_parity_series(panel, found, model, k, drawn) for k, model in enumerate(models)]
        limits = [*panel.get_xlim(), *panel.get_ylim()]
        span = (min(limits), max(limits))
        panel.plot(span, span, "--", color=GRAY, linewidth=0.7, zorder=0)
        panel.set(xlim=span, ylim=span, xlabel="measured", ylabel="predicted", title=wrapped(found.output.label))
    if len(models) > 1:
        legend_below(figure, handles, [model_name(model) for model in models])
    return figure


def residual_panels(scatters: list[Scatter], xlabel: str, ylabel: str) -> Figure:
    figure, axes = panels(len(scatters), height=1.9)
    for panel, scatter in zip(axes, scatters, strict=False):
        panel.axhline(0, color=GRAY, linewidth=0.7)
        panel.plot(scatter.x, scatter.y, "o", **_DOTS)
        panel.set(xlabel=xlabel, ylabel=ylabel, title=wrapped(scatter.title))
    return figure


def residuals(evaluated: list[OutputEvaluation]) -> Figure:
    scatters = []
    for found in evaluated:
        drawn = _drawn(found, len(evaluated))
        predicted = found.models[Contender.SELECTED].predicted[drawn]
        scatters.append(Scatter(found.output.label, predicted, found.measured[drawn] - predicted))
    return residual_panels(scatters, "predicted", "measured − predicted")


def confusion(found: OutputEvaluation) -> Figure:
    assert found.confusion is not None
    occurring = np.flatnonzero(found.confusion.sum(axis=0) + found.confusion.sum(axis=1))[:MOST_CLASSES]
    counts = found.confusion[np.ix_(occurring, occurring)]
    levels = [found.output.text(code) for code in occurring]
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    texts = np.where(counts > 0, counts.astype(int).astype(str), "")
    titles = ("predicted", "measured")
    label = "% of the measured class"
    return heat_map(
        shares, levels, levels, label, texts, titles, texts_are_values=False, cmap="Blues", vmin=0, vmax=100
    )
