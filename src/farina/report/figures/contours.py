"""Maps of predictions, as contours and as surfaces in perspective. Labelled lines spare each panel a color bar."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from farina.analysis.maps import GRID, Map
from farina.records import Floats
from farina.report.figures.canvas import COLORS, DOUBLE, GRAY, SINGLE, panel_letter, panels, round_ticks, wrapped
from farina.report.figures.optimum import mark_chosen
from farina.report.numbers import number

PALE_FROM = 0.05  # how far outside the data a contour turns pale
_SHADES: dict[str, Any] = {"cmap": "YlGnBu", "alpha": 0.55}  # light enough for black labels
_ROUND_STEPS = [1, 2, 2.5, 5, 10]
_RUN: dict[str, Any] = {"marker": "o", "linestyle": "", "markersize": 3.2, "markeredgewidth": 0.6, "clip_on": False}
_FACETS = 12  # along a side of a surface


def _levels(values: Floats) -> Floats:
    """Round values that span the predictions; none if these are all the same."""
    known = values[np.isfinite(values)]
    if not len(known) or np.ptp(known) <= 1e-9 * np.abs(known).max():
        return np.empty(0)
    return np.asarray(MaxNLocator(9, steps=_ROUND_STEPS).tick_values(known.min(), known.max()), float)


def level_texts(levels: Floats) -> dict[float, str]:
    """Evenly spaced levels, without the stray digits of floating point."""
    step = levels[1] - levels[0]
    rounded = np.round(levels / step) * step
    return {level: f"{value + 0.0:.10g}".replace("-", "−") for level, value in zip(levels, rounded, strict=True)}


def draw_map(panel: Any, found: Map, x: Floats, y: Floats) -> None:
    """The contours of `found`, whose grid lies at `x` and `y`. The panel's limits must be set, for the labels."""
    fill, trace = (panel.tricontourf, panel.tricontour) if found.is_ternary else (panel.contourf, panel.contour)
    values = found.values.reshape(x.shape)
    levels = _levels(values)
    if len(levels) and (np.isfinite(values).all() or not found.is_ternary):
        fill(x, y, values, levels, **_SHADES)
        lines = trace(x, y, values, levels, colors="black", linewidths=0.5, linestyles="solid", zorder=1.6)
        for label in panel.clabel(lines, fmt=level_texts(levels), fontsize=6, inline_spacing=2):
            label.set(clip_on=False, in_layout=False)
        if crossed := sorted({limit for limit in found.limits if np.nanmin(values) < limit < np.nanmax(values)}):
            trace(x, y, values, crossed, colors=COLORS[5], linewidths=1.2, linestyles="dashed", zorder=1.7)
    else:
        panel.text(0.5, 0.4, number(float(found.values[0])), transform=panel.transAxes, ha="center")
    if found.outside is not None and np.isfinite(found.outside).all() and found.outside.max() > PALE_FROM:
        fill(x, y, found.outside.reshape(x.shape), [PALE_FROM, found.outside.max()], colors="white", alpha=0.65)
    panel.set_title(wrapped(found.output.label, 26))


def mark_runs(panel: Any, found: Map, points: Floats) -> None:
    """The runs lie at `points`. Those that the map passes through are filled."""
    for rows, color in ((~found.in_plane, "white"), (found.in_plane, "black")):
        distinct = np.unique(points[rows], axis=0)
        panel.plot(*distinct.T, **_RUN, markerfacecolor=color, markeredgecolor="black", in_layout=False, zorder=3)


def _mesh(found: Map) -> tuple[Floats, Floats]:
    x, y = found.grid.T.reshape(2, GRID, GRID)
    return x, y


def contours(maps: Sequence[Map]) -> Figure:
    figure, axes = panels(len(maps), height=2.15)
    for panel, found in zip(axes, maps, strict=False):
        x, y = _mesh(found)
        xlabel, ylabel = (wrapped(factor.label, 28) for factor in found.factors)
        panel.set(xlim=(x.min(), x.max()), ylim=(y.min(), y.max()), xlabel=xlabel, ylabel=ylabel)
        draw_map(panel, found, x, y)
        mark_runs(panel, found, found.points)
        if found.chosen is not None:
            mark_chosen(panel, found.chosen)
    return figure


def _surface(panel: Any, found: Map) -> None:
    x, y = _mesh(found)
    heights = found.values.reshape(x.shape)
    measured = found.measured[found.in_plane]
    low, high = MaxNLocator().nonsingular(np.nanmin([*found.values, *measured]), np.nanmax([*found.values, *measured]))
    floor = low - 0.2 * (high - low)
    panel.plot(*np.unique(found.points, axis=0).T, floor, **_RUN, color="white", markeredgecolor=GRAY, zorder=1)
    mesh: dict[str, Any] = {"rcount": _FACETS, "ccount": _FACETS, "edgecolor": GRAY, "linewidth": 0.2}
    panel.plot_surface(x, y, heights, cmap=_SHADES["cmap"], alpha=0.85, zorder=2, **mesh)
    panel.plot(*found.points[found.in_plane].T, measured, **_RUN, color=COLORS[5], markeredgecolor="white", zorder=3)
    panel.set(xlim=(x.min(), x.max()), ylim=(y.min(), y.max()), zlim=(floor, high))
    for axis, factor in zip((panel.xaxis, panel.yaxis), found.factors, strict=True):
        axis.set_label_text(wrapped(factor.label, 20, 2), fontsize=6.5)
        axis.labelpad = -4
    for axis in (panel.xaxis, panel.yaxis, panel.zaxis):
        axis.set_major_locator(round_ticks(4))
    panel.tick_params(pad=-2, labelsize=6.5)
    panel.set_title(wrapped(found.output.label, 30, 2), pad=-2)
    # Seen from its lowest corner, a surface hides least of itself.
    corners = {-130: heights[0, 0], -50: heights[0, -1], 50: heights[-1, -1], 130: heights[-1, 0]}
    panel.view_init(elev=24, azim=min(corners, key=lambda angle: float(corners[angle])))


def perspectives(maps: Sequence[Map]) -> Figure:
    """Panels are placed by hand, since measuring axes in perspective is slow."""
    columns = 2 if len(maps) == 4 else min(len(maps), 3)
    rows = math.ceil(len(maps) / columns)
    width = SINGLE if columns == 1 else DOUBLE
    figure = Figure(figsize=(width, rows * (2.3 if columns == 3 else 3.0)))
    for k, found in enumerate(maps):
        row, column = divmod(k, columns)
        place = ((column + 0.11) / columns, (rows - row - 0.87) / rows, 0.78 / columns, 0.76 / rows)
        _surface(figure.add_axes(place, projection="3d", computed_zorder=False), found)
        if len(maps) > 1:
            figure.text((column + 0.04) / columns, (rows - row - 0.1) / rows, **panel_letter(k))
    return figure
