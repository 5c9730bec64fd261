"""The diagram of a single network."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from farina.models.steps import Chain, Dense
from farina.records import Floats
from farina.report.figures.canvas import COLORS, telling_parts, wide
from farina.tables.scaling import Scale

MAX_NODES = 25
_NODE: dict[str, Any] = {"markersize": 8, "markerfacecolor": "white", "markeredgecolor": "black", "clip_on": False}


def _connections(place: int, layer: Dense, left: Floats, right: Floats) -> LineCollection:
    """`left` and `right` are the heights of the nodes on either side."""
    weights = layer.weights[: len(right), : len(left)].ravel()
    segments = [[(place, start), (place + 1, end)] for end in right for start in left]
    widths = 0.1 + 1.5 * np.abs(weights) / (np.abs(weights).max(initial=0) or 1)
    return LineCollection(segments, colors=np.where(weights > 0, COLORS[0], COLORS[1]), linewidths=widths, alpha=0.7)


def _name_nodes(panel: Any, names: list[str], place: int, heights: Floats, side: str) -> None:
    shift = -8 if side == "right" else 8
    for name, height in zip(telling_parts(names, 28), heights, strict=False):
        panel.annotate(name, (place, height), (shift, 0), textcoords="offset points", ha=side, va="center")


def _layer_label(size: int, kind: str) -> str:
    return f"{size} {kind}\n(first {MAX_NODES} drawn)" if size > MAX_NODES else f"{size} {kind}"


def diagram(steps: Chain, features: list[str], responses: list[str]) -> Figure:
    layers = [step for step in steps if isinstance(step, Dense)]
    sizes = [layers[0].weights.shape[1], *(len(layer.bias) for layer in layers)]
    shown = [min(size, MAX_NODES) for size in sizes]
    tallest = max(shown)
    heights = [(np.arange(count) - (count - 1) / 2) * min(2, tallest / count) for count in shown]
    figure, panel = wide(max(2.0, 0.17 * tallest + 0.6))
    for place, layer in enumerate(layers):
        panel.add_collection(_connections(place, layer, heights[place], heights[place + 1]))
    for place, nodes in enumerate(heights):
        panel.plot(np.full(len(nodes), place), nodes, "o", **_NODE)

    scale = next(step for step in steps if isinstance(step, Scale))
    if len(scale.columns) == sizes[0]:
        _name_nodes(panel, [features[k] for k in scale.columns], 0, heights[0], "right")
    if len(responses) == sizes[-1]:
        _name_nodes(panel, responses, len(layers), heights[-1], "left")
    kinds = ["inputs" if sizes[0] > 1 else "input", *(layer.function for layer in layers)]
    panel.set_xticks(range(len(sizes)), list(map(_layer_label, sizes, kinds)))
    panel.set(yticks=[], xlim=(-0.02, len(layers) + 0.02), ylim=(tallest / 2, -tallest / 2))
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    return figure
