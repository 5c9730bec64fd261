"""A table of numbers as colored cells, sized to its names."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

from farina.records import Floats
from farina.report.figures.labels import telling_parts, wrapped
from farina.report.figures.style import CHARACTER_WIDTH, DOUBLE, SINGLE

MAX_COLUMN_NAMES = 45  # of more, only every second or third is shown
MAX_WRITTEN_CELLS = 300
MAX_ROOMY_ROWS = 30

# In characters.
_ROW_NAME = 38
_UPRIGHT_NAME = 30
_SHORT_NAME = 2  # fits any column
_WRAPPING_CELL = 9  # under a narrower cell, a wrapped name is hard to read

# In inches.
_ROOMY_ROW = 0.2
_TIGHT_ROW = 0.125
_ROOMY_CELL = 0.55
_WRITTEN_CELL = 0.4  # a narrower one has no room for a number
_COLOR_BAR = 1.2
_SIDE_MARGINS = 0.1
_TOP_MARGINS = 0.3
_LEAST_HEIGHT = 1.5
_LEVEL_NAMES = 0.35
_LEVEL_CHARACTER = 0.068  # more than the average, so that neighbors never touch
_UPRIGHT_CHARACTER = 0.066

_WRAPPED_LINES = 2.2  # a name that needs more stands upright
_BRIGHTNESS = (0.3, 0.6, 0.1)  # of red, green and blue, to the eye


@dataclass(frozen=True)
class _ColumnNames:
    texts: list[str]
    upright: bool

    @property
    def height(self) -> float:
        if self.upright:
            return _UPRIGHT_CHARACTER * max(map(len, self.texts))
        return _LEVEL_NAMES


def heat_map(
    values: Floats,
    rows: Sequence[str],
    columns: Sequence[str],
    label: str,
    texts: Any = None,
    titles: tuple[str, str] = ("", ""),
    texts_are_values: bool = True,
    **colors: Any,
) -> Figure:
    """Draw a matrix as colored cells.

    Parameters
    ----------
    values
        The matrix. A cell that is not finite stays blank.
    rows, columns
        Their names.
    label
        What the colors measure.
    texts
        A matrix of texts, which are written into the cells where they fit.
    titles
        Those of the horizontal and the vertical axis.
    texts_are_values
        Whether the texts say what the colors show. If so, and they fit, a title takes the color bar's place.
    **colors
        `cmap`, `vmin` and `vmax`, as matplotlib takes them.
    """
    row_names = telling_parts(rows, _ROW_NAME)
    beside_cells = CHARACTER_WIDTH * max(map(len, row_names))
    has_texts = texts is not None and values.size <= MAX_WRITTEN_CELLS
    texts_fit = beside_cells + _SIDE_MARGINS + _WRITTEN_CELL * len(columns) < DOUBLE
    has_bar = not (has_texts and texts_fit and texts_are_values)
    if has_bar:
        beside_cells += _COLOR_BAR
    width = DOUBLE if beside_cells + _ROOMY_CELL * len(columns) > SINGLE else SINGLE
    cell_width = (width - beside_cells - _SIDE_MARGINS) / len(columns)
    column_names = _column_names([str(name) for name in columns], cell_width)

    figure = Figure(figsize=(width, _height(len(rows)) + column_names.height), layout="constrained")
    panel = figure.add_subplot()
    cells = panel.pcolormesh(
        np.arange(len(columns) + 1) - 0.5,
        np.arange(len(rows) + 1) - 0.5,
        np.ma.masked_invalid(values),
        **{"cmap": "viridis", **colors},
    )
    _name_cells(panel, row_names, column_names)
    panel.set(xlabel=titles[0], ylabel=titles[1])
    if has_texts and cell_width > _WRITTEN_CELL:
        _write_into_cells(panel, cells, values, texts)
    if not has_bar:
        panel.set_title(label, loc="right")
    else:
        figure.colorbar(cells, label=wrapped(label, width=22, lines=2), aspect=max(8, len(rows)), fraction=0.05)
    return figure


def _height(rows: int) -> float:
    row_height = _ROOMY_ROW if rows <= MAX_ROOMY_ROWS else _TIGHT_ROW
    return max(_LEAST_HEIGHT, row_height * rows + _TOP_MARGINS)


def _column_names(names: list[str], cell_width: float) -> _ColumnNames:
    """As they are if they fit, else wrapped, else upright."""
    longest = max(map(len, names))
    fitting = int(cell_width / _LEVEL_CHARACTER)
    if longest <= max(fitting, _SHORT_NAME):
        return _ColumnNames(names, upright=False)
    if fitting >= _WRAPPING_CELL and longest <= _WRAPPED_LINES * fitting:
        return _ColumnNames([wrapped(name, fitting - 1, lines=4) for name in names], upright=False)
    return _ColumnNames(telling_parts(names, _UPRIGHT_NAME), upright=True)


def _name_cells(panel: Axes, rows: list[str], columns: _ColumnNames) -> None:
    panel.tick_params(bottom=False, left=False, length=0)
    every = math.ceil(len(columns.texts) / MAX_COLUMN_NAMES)
    panel.set_xticks(range(0, len(columns.texts), every), columns.texts[::every], rotation=90 if columns.upright else 0)
    panel.set_yticks(range(len(rows)), rows)
    panel.invert_yaxis()
    panel.spines[:].set_visible(False)


def _write_into_cells(panel: Axes, cells: QuadMesh, values: Floats, texts: Any) -> None:
    red_green_blue = cells.to_rgba(values)[..., :3]
    is_dark = red_green_blue @ _BRIGHTNESS < 0.5
    for (row, column), text in np.ndenumerate(texts):
        if text:
            color = "white" if is_dark[row, column] else "black"
            panel.text(column, row, text, ha="center", va="center", color=color, in_layout=False)
