"""Predictions over a mixture's triangle."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from farina.analysis.maps import Map
from farina.records import Floats
from farina.report.figures.canvas import GRAY, panels, wrapped
from farina.report.figures.contours import draw_map, mark_runs
from farina.report.figures.optimum import mark_chosen
from farina.report.numbers import setting

_CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]])
_TICK = 0.025  # of a side
_TILTS = (60, 0, -60)  # of the side that carries each component's scale, in degrees


def on_triangle(found: Map, amounts: Floats) -> Floats:
    """Where blends lie, by their proportions beyond the least amounts."""
    beyond = amounts - found.grid.min(axis=0)
    with np.errstate(all="ignore"):
        places: Floats = beyond / beyond.sum(axis=-1, keepdims=True) @ _CORNERS
    return places


def _scale(panel: Any, found: Map, k: int) -> None:
    """A component's scale rises along one side to its corner. Ticks point along its lines of equal amount."""
    corner, start, opposite = _CORNERS[[k, k - 1, k - 2]]
    low = found.grid[:, k].min()
    high = found.grid[:, k].max()
    outwards = start - opposite
    lines = []
    for amount in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high):
        share = (amount - low) / (high - low)
        if -1e-9 <= share <= 1 + 1e-9:
            on_side = start + share * (corner - start)
            lines += [on_side + _TICK * outwards, opposite + share * (corner - opposite), [np.nan, np.nan]]
            text = setting(float(amount))
            panel.text(*(on_side + 3.3 * _TICK * outwards), text, ha="center", va="center", fontsize=6)
    panel.plot(*np.array(lines).T, color=GRAY, linewidth=0.3, zorder=1.5)
    middle = (start + corner) / 2
    place = middle + 0.22 * (middle - opposite)
    name = wrapped(found.factors[k].label, 26, 1)
    panel.text(*place, name, rotation=_TILTS[k], ha="center", va="center")


def triangles(maps: Sequence[Map]) -> Figure:
    figure, axes = panels(len(maps), height=2.4)
    for panel, found in zip(axes, maps, strict=False):
        panel.set(aspect="equal", xlim=(-0.14, 1.14), ylim=(-0.25, 0.98))
        panel.set_axis_off()
        draw_map(panel, found, *on_triangle(found, found.grid).T)
        panel.plot(*_CORNERS[[0, 1, 2, 0]].T, color="black", linewidth=0.6)
        for k in range(3):
            _scale(panel, found, k)
        mark_runs(panel, found, on_triangle(found, found.points))
        if found.chosen is not None:
            mark_chosen(panel, on_triangle(found, found.chosen))
    return figure
