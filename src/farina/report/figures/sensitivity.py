"""Figures of which inputs matter."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from farina.analysis.sensitivity import Sensitivity
from farina.analysis.sobol import SobolEstimate
from farina.records import Floats
from farina.report.figures.canvas import COLORS, heat_map, legend_below, panels, telling_parts, wrapped
from farina.report.figures.data import strongest
from farina.tables.samples import spans

MOST_CURVES = 7
_LINE_STYLES = ("-", "--", "-.")


def _bars(ranked: Sensitivity, values: Floats, margins: Floats, label: str) -> Figure:
    shown = strongest(values[:, None])
    places = range(len(shown))
    figure, (panel,) = panels(1, height=0.6 + 0.17 * len(shown))
    panel.barh(places, values[shown], xerr=margins[shown], error_kw={"linewidth": 0.8})
    panel.set_yticks(places, telling_parts([ranked.inputs[k].name for k in shown], 24))
    panel.set(xlabel=label, ylim=(len(shown) - 0.4, -0.6))
    return figure


def _map(ranked: Sensitivity, shares: Floats, label: str) -> Figure:
    shown = strongest(shares.T)
    values = shares.T[shown]
    inputs = [ranked.inputs[k].name for k in shown]
    outputs = [output.name for output in ranked.outputs]
    return heat_map(values, inputs, outputs, label, np.char.mod("%.2f", values), cmap="Blues", vmin=0, vmax=1)


def sobol_totals(ranked: Sensitivity, total: SobolEstimate) -> Figure:
    label = "total Sobol index"
    if len(ranked.outputs) > 1:
        return _map(ranked, total.value, label)
    return _bars(ranked, total.value[0], total.margin[0], label)


def effects_about_mean(ranked: Sensitivity) -> Figure:
    label = "effect about the mean"
    swing = ranked.about_mean.swing
    if len(ranked.outputs) > 1:
        return _map(ranked, swing / np.maximum(swing.max(axis=1, keepdims=True), 1e-300), label)
    return _bars(ranked, swing[0], np.zeros(len(ranked.inputs)), label)


def curve_inputs(ranked: Sensitivity) -> list[int]:
    """The places of the leading numeric inputs."""
    return [k for k in ranked.ranking if not ranked.inputs[k].levels][:MOST_CURVES]


def response_curves(ranked: Sensitivity) -> Figure:
    pairs = zip(ranked.outputs, spans(ranked.outputs), strict=True)
    numeric = [(output, place.start) for output, place in pairs if not output.levels]
    inputs = curve_inputs(ranked)
    figure, axes = panels(len(numeric), height=2.0)
    handles: list[Line2D] = []
    for panel, (output, place) in zip(axes, numeric, strict=False):
        handles = []
        for turn, k in enumerate(inputs):
            curve = ranked.about_mean.curves[k].responses[:, place]
            style = _LINE_STYLES[turn % len(_LINE_STYLES)]
            handles += panel.plot(np.linspace(-1, 1, len(curve)), curve, color=COLORS[turn], linestyle=style)
        panel.set(xlabel="input", title=wrapped(output.label))
        panel.set_xticks([-1, 1], ["low", "high"])
    legend_below(figure, handles, [ranked.inputs[k].name for k in inputs])
    return figure
