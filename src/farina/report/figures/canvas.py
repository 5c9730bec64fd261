"""The style of all figures, and their rendering to bytes that never vary."""

import base64
import io
import re
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from farina.records import Floats

SINGLE, DOUBLE = 3.5, 7.1  # inches: 90 and 180 mm
MAX_PANELS = 24
COLORS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999"]  # Okabe and Ito
MARKERS = "os^DvP<>"
GRAY = "#666666"
_STYLE: Any = {
    "font.size": 7.5,
    "axes.titlesize": 8,
    "axes.titley": 1.0,  # spares matplotlib measuring every axis to place the title
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={COLORS})",
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 7),
    "figure.constrained_layout.hspace": 0.07,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3,
    "text.parse_math": False,  # a $ in a column's name is a dollar sign
    "svg.fonttype": "none",
    "svg.hashsalt": "farina",
}


def wrapped(text: str, width: int = 30, lines: int = 3) -> str:
    """A name that is too long loses its middle: its end often tells it from its neighbors."""
    text = "".join(character if character.isprintable() else " " for character in str(text))
    for room in range(width * lines, 4, -2):
        short = text if len(text) <= room else f"{text[: room // 2]}…{text[1 - room // 2 :]}"
        # textwrap breaks after a hyphen between letters; hyphens stand in for underscores while it runs.
        lengths = [len(line) for line in textwrap.wrap(short.replace("_", "-"), width, drop_whitespace=False)]
        if len(lengths) <= lines:
            return "\n".join(
                short[end - length : end].strip() for length, end in zip(lengths, accumulate(lengths), strict=True)
            )
    return text[:width]


def _shared(names: list[list[str]]) -> int:
    """How many words all names begin with."""
    return sum(1 for _ in takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False)))


def telling_parts(names: Sequence[str], width: int) -> list[str]:
    """Names on one line each. Long ones first lose the words that they all begin or end with."""
    words = [re.findall(r"[^ _]+[ _]*", str(name)) for name in names]
    if len(set(names)) > 1 and max(map(len, map(str, names))) > width:
        start = max(_shared(words) - 1, 0)
        end = min(_shared([name[::-1] for name in words]), min(map(len, words)) - start - 1)
        names = ["…" * bool(start) + "".join(name[start : len(name) - end]) + "…" * bool(end) for name in words]
    return [wrapped(name, width, 1) for name in names]


def panels(count: int, height: float = 2.3, per_row: int = 3) -> tuple[Figure, list[Any]]:
    count = min(count, MAX_PANELS)
    columns = 2 if count == 4 and per_row == 3 else min(count, per_row)
    rows = -(-count // columns)
    figure = Figure(
        figsize=(SINGLE if count == 1 else DOUBLE, rows * height * (1.2 if columns < 3 else 1)), layout="constrained"
    )
    grid = figure.add_gridspec(rows, columns)
    axes = [figure.add_subplot(grid[divmod(k, columns)]) for k in range(count)]
    for panel in axes:
        panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        panel.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return figure, axes


def wide(height: float) -> tuple[Figure, Any]:
    figure = Figure(figsize=(DOUBLE, height), layout="constrained")
    return figure, figure.add_subplot()


def legend_below(figure: Figure, handles: Sequence[Any], labels: Sequence[str], title: str | None = None) -> None:
    labels = telling_parts(labels, 34)
    columns = max(1, min(len(labels), int(figure.get_figwidth() / (0.55 + 0.065 * max(map(len, labels))))))
    figure.set_figheight(figure.get_figheight() + 0.17 * (-(-len(labels) // columns) + bool(title)))
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, title=title and wrapped(title, 40, 1))


def heat_map(
    values: Floats,
    rows: Sequence[str],
    columns: Sequence[str],
    label: str,
    texts: Any = None,
    titles: tuple[str, str] = ("", ""),
    **colors: Any,
) -> Figure:
    """`texts` are written into the cells where they fit."""
    rows, columns = telling_parts(rows, 38), [str(name) for name in columns]
    left, longest = 0.065 * max(map(len, rows)), max(map(len, columns))
    width = DOUBLE if left + 1.2 + 0.55 * len(columns) > SINGLE else SINGLE
    cell = (width - left - 1.3) / len(columns)
    fitting = max(int(cell / 0.068), 1)
    upright = longest > (fitting if fitting < 9 else 2.2 * fitting) and longest > 2
    if longest > max(fitting, 2):
        columns = telling_parts(columns, 30) if upright else [wrapped(name, fitting - 1, 4) for name in columns]
        longest = max(map(len, columns))
    row_height = 0.2 if len(rows) <= 30 else 0.125
    figure = Figure(
        figsize=(width, max(1.5, row_height * len(rows) + 0.3) + (0.066 * min(longest, 30) if upright else 0.35)),
        layout="constrained",
    )
    panel = figure.add_subplot()
    image = panel.pcolormesh(
        np.arange(len(columns) + 1) - 0.5,
        np.arange(len(rows) + 1) - 0.5,
        np.ma.masked_invalid(values),
        **{"cmap": "viridis", **colors},
    )
    every = -(-len(columns) // 45)
    panel.set_xticks(range(0, len(columns), every), columns[::every], rotation=90 if upright else 0)
    panel.set_yticks(range(len(rows)), rows)
    panel.invert_yaxis()
    panel.set(xlabel=titles[0], ylabel=titles[1])
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    for (row, column), text in np.ndenumerate(texts) if texts is not None and cell > 0.4 and values.size <= 300 else []:
        if text:
            is_dark = np.dot(image.cmap(image.norm(values[row, column]))[:3], (0.3, 0.6, 0.1)) < 0.5
            panel.text(
                column, row, text, ha="center", va="center", color="white" if is_dark else "black", in_layout=False
            )
    figure.colorbar(image, label=wrapped(label, 22, 2), aspect=max(8, len(rows)), fraction=0.05)
    return figure


@dataclass(frozen=True)
class Picture:
    svg: bytes
    png: bytes
    inches: float

    @property
    def base64(self) -> str:
        return base64.b64encode(self.svg).decode()


def take_picture(draw: Callable[[], Figure]) -> Picture:
    svg, png = io.BytesIO(), io.BytesIO()
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # a user's own matplotlibrc would change the bytes
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = draw()
        figure.set_dpi(300)
        if engine := figure.get_layout_engine():  # once, instead of once for each format
            engine.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(png, format="png", dpi=300, metadata={"Software": None}, pil_kwargs={"compress_level": 3})
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return Picture(svg.getvalue(), png.getvalue(), figure.get_figwidth())
