"""Figures of which inputs matter."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from farina.analysis.sensitivity import Sensitivity
from farina.report.figures.canvas import heat_map, panels, telling_parts, wrapped
from farina.report.figures.data import MAX_INPUTS
from farina.tables.samples import spans

MOST_CURVES = 12
MOST_CURVES_OF_AN_OUTPUT = 3
_SOBOL = "total Sobol index"


def _bars(ranked: Sensitivity) -> Figure:
    ranking = ranked.ranking_for(0)
    shown = ranking.order[:MAX_INPUTS]
    places = range(len(shown))
    (output,) = ranked.outputs
    effect = f"effect on the probability of {output.name}" if output.levels else f"effect on {output.label}"
    figure, (panel,) = panels(1, height=0.6 + 0.17 * len(shown))
    panel.barh(places, ranking.values[shown], xerr=ranking.margins[shown], error_kw={"linewidth": 0.8})
    panel.set_yticks(places, telling_parts([ranked.inputs[k].name for k in shown], 24))
    panel.set(xlabel=_SOBOL if ranked.ranks_by_sobol else wrapped(effect, 36, 2), ylim=(len(shown) - 0.4, -0.6))
    panel.set_xlim(left=0)
    return figure


def _map(ranked: Sensitivity) -> Figure:
    shown = ranked.overall_ranking.order[:MAX_INPUTS]
    values = ranked.importance.T[shown]
    inputs = [ranked.inputs[k].name for k in shown]
    outputs = [output.name for output in ranked.outputs]
    label = _SOBOL if ranked.ranks_by_sobol else "effect, over the largest"
    return heat_map(values, inputs, outputs, label, np.char.mod("%.2f", values), cmap="Blues", vmin=0, vmax=1)


def importance(ranked: Sensitivity) -> Figure:
    return _map(ranked) if len(ranked.outputs) > 1 else _bars(ranked)


@dataclass(frozen=True)
class OutputCurves:
    output: int
    inputs: list[int]


def curves_to_draw(ranked: Sensitivity) -> list[OutputCurves]:
    """Each numeric output, with as many of its leading numeric inputs as matter and have room."""
    outputs = [k for k, output in enumerate(ranked.outputs) if not output.levels][:MOST_CURVES]
    curves = ranked.about_mean.curves
    moving = [k for k in ranked.separate_inputs if not ranked.inputs[k].levels and np.ptp(curves[k].settings) > 0]
    if not (ranked.has_curves and outputs and moving):
        return []
    mattering = max(sum(map(len, ranked.ranking_for(k).tiers)) for k in outputs)
    each = min(max(mattering, 1), MOST_CURVES_OF_AN_OUTPUT, MOST_CURVES // len(outputs))
    return [
        OutputCurves(k, [place for place in ranked.ranking_for(k).order if place in moving][:each]) for k in outputs
    ]


def response_curves(ranked: Sensitivity, drawn: list[OutputCurves]) -> Figure:
    """The panels of one output share their scale, so that slopes compare."""
    each = len(drawn[0].inputs)
    per_row = 4 if each == 2 and len(drawn) > 1 else 3
    figure, axes = panels(each * len(drawn), height=1.6, per_row=per_row)
    for row, own in enumerate(drawn):
        place = spans(ranked.outputs)[own.output].start
        own_axes = axes[row * each : (row + 1) * each]
        for panel, k in zip(own_axes, own.inputs, strict=True):
            curve = ranked.about_mean.curves[k]
            panel.plot(curve.settings, curve.responses[:, place])
            panel.set_xlabel(wrapped(ranked.inputs[k].label, 26, 2))
        limits = [limit for panel in own_axes for limit in panel.get_ylim()]
        for panel in own_axes:
            panel.set_ylim(min(limits), max(limits))
        own_axes[0].set_ylabel(wrapped(ranked.outputs[own.output].label, 22))
        for panel in own_axes[1:]:
            panel.tick_params(labelleft=False)
    return figure
