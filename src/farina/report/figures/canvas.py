"""What figures are drawn with: empty panels of the right size, a legend, and the helpers that go with them."""

import math
import string
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from farina.report.figures.heat_maps import heat_map
from farina.report.figures.labels import telling_parts, wrapped
from farina.report.figures.style import CHARACTER_WIDTH, COLORS, DOUBLE, GRAY, MARKERS, SINGLE

__all__ = [
    "COLORS",
    "DOUBLE",
    "GRAY",
    "MARKERS",
    "MAX_PANELS",
    "SINGLE",
    "heat_map",
    "legend_below",
    "panel_letter",
    "panels",
    "round_ticks",
    "telling_parts",
    "wide",
    "wrapped",
]

MAX_PANELS = 24

_LEAST_TICKS = 3
_ROUND_STEPS = [1, 2, 2.5, 5, 10]  # between ticks, times a power of ten
_TALL = 2.3  # inches
_TALLER = 1.2  # for the wider panels of a row of one or two
_LEGEND_KEY = 0.55  # inches for an entry's symbol and the gaps around it
_LEGEND_LINE = 0.17  # inches
_LETTER_SHIFT = (-0.04, 0.08)  # inches, from a panel's top left corner


def round_ticks(most_gaps: int, *, integer: bool = False) -> MaxNLocator:
    """Never fewer than three, from which a scale can be read and checked."""
    steps = [step for step in _ROUND_STEPS if not integer or step == int(step)]
    return MaxNLocator(most_gaps, steps=steps, integer=integer, min_n_ticks=2 if integer else _LEAST_TICKS)


def panel_letter(place: int) -> dict[str, Any]:
    """As arguments of `text`. The brackets tell it from the letters of means that differ."""
    return {"s": f"({string.ascii_lowercase[place]})", "fontweight": "bold", "fontsize": 8}


def panels(count: int, height: float = 2.3, per_row: int = 3) -> tuple[Figure, list[Any]]:
    """A figure and its empty panels, which have letters if there are several.

    Parameters
    ----------
    count
        How many panels are wanted. At most `MAX_PANELS` are made.
    height
        That of a row of three, in inches.
    per_row
        The most panels side by side.
    """
    count = min(count, MAX_PANELS)
    columns = min(count, per_row)
    if count == 4 and per_row == 3:
        columns = 2  # a square, and not three and one
    rows = math.ceil(count / columns)
    figure_height = rows * height
    if columns < 3:
        figure_height *= _TALLER
    figure = Figure(figsize=(SINGLE if count == 1 else DOUBLE, figure_height), layout="constrained")
    grid = figure.add_gridspec(rows, columns)
    axes = [figure.add_subplot(grid[k]) for k in range(count)]
    shift = ScaledTranslation(*_LETTER_SHIFT, figure.dpi_scale_trans)
    for k, panel in enumerate(axes):
        panel.xaxis.set_major_locator(round_ticks(4 if columns > 2 else 6))
        panel.yaxis.set_major_locator(round_ticks(6 if columns < 3 and height >= _TALL else 5))
        if count > 1:
            panel.text(0, 1, **panel_letter(k), ha="right", transform=panel.transAxes + shift)
    return figure, axes


def wide(height: float) -> tuple[Figure, Any]:
    """A figure as wide as the page and `height` inches tall, and its one panel."""
    figure = Figure(figsize=(DOUBLE, height), layout="constrained")
    return figure, figure.add_subplot()


def legend_below(figure: Figure, handles: Sequence[Any], labels: Sequence[str], title: str | None = None) -> None:
    """Add a legend under the panels, and make the figure taller by as much.

    Parameters
    ----------
    figure
        One from `panels` or `wide`.
    handles, labels
        What was drawn, and its names.
    title
        What the names are levels of.
    """
    labels = telling_parts(labels, width=34)
    entry_width = _LEGEND_KEY + CHARACTER_WIDTH * max(map(len, labels))
    fitting = int(figure.get_figwidth() / entry_width)
    columns = max(1, min(len(labels), fitting))
    lines = math.ceil(len(labels) / columns)
    if title:
        title = wrapped(title, width=40, lines=1)
        lines += 1
    figure.set_figheight(figure.get_figheight() + _LEGEND_LINE * lines)
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, title=title)
