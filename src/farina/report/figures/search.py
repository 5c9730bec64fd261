"""Figures of the search."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from farina.models.steps import Chain, Dense
from farina.report.figures.canvas import COLORS, heat_map, legend_below, panels, telling_parts, wide
from farina.report.results import Results
from farina.tables.scaling import Scale
from farina.tables.writing import Rows

MAX_NODES = 25


def candidates(results: Results) -> Figure:
    rows, outputs = results.rows("sweep"), [output.name for output in results.outputs]
    names = list(dict.fromkeys(row["candidate"] for row in rows))
    values = np.full((len(names), len(outputs)), np.nan)
    for row in rows:
        values[names.index(row["candidate"]), outputs.index(row["output"])] = row["inner_rmse"]
    values /= np.maximum(np.nanmin(values, axis=0), 1e-300)
    texts = np.array([["" if np.isnan(v) else f"{v:.2f}" if v < 100 else ">100" for v in row] for row in values])
    return heat_map(values, names, outputs, "inner error over the best", texts, cmap="viridis_r", vmin=1, vmax=2)


def _loss_map(cells: list[tuple[str, str, float]], titles: tuple[str, str]) -> Figure:
    """Cells are (row, column, loss). Of several in one place the best shows; a diverged one is blank."""

    def ordered(labels: set[Any]) -> list[str]:
        return sorted(
            labels,
            key=lambda label: (
                [float(part) if part[0].isdigit() else -1.0 for part in label.replace("e-", "e").split("-")]
                + [ord(label[0])]
            ),
        )

    rows, columns = (ordered({cell[k] for cell in cells}) for k in (0, 1))
    values = np.full((len(rows), len(columns)), np.inf)
    for row, column, loss in cells:
        place = rows.index(row), columns.index(column)
        values[place] = min(values[place], loss)
    sound = values[np.isfinite(values)]
    top = np.quantile(sound, 0.9) if len(sound) else 1
    return heat_map(values[:70], rows[:70], columns, "validation loss", None, titles, cmap="viridis_r", vmax=top)


def sweep(results: Results) -> Figure:
    rows = results.rows("sweep")
    if all("-" not in row["hidden"] for row in rows):
        return _loss_map(
            [(row["activations"].split()[0], row["hidden"], row["validation_loss"]) for row in rows],
            ("hidden units", ""),
        )
    parts = [(row["hidden"].partition("-"), row["validation_loss"]) for row in rows]
    return _loss_map(
        [(rest or "none", first, loss) for (first, _, rest), loss in parts],
        ("units in the first hidden layer", "units in further layers"),
    )


def step_grid(results: Results) -> Figure:
    cells = [
        (row["momenta"].split()[0], row["steps"].split()[0], row["validation_loss"])
        for row in results.rows("step_grid")
    ]
    return _loss_map(cells, ("step size", "momentum"))


def fitness(history: Rows, label: str) -> Figure:
    figure, (panel,) = panels(1, height=1.8)
    generations = [row["generation"] for row in history]
    lines = [
        panel.plot(generations, [row[key] for row in history], style)[0]
        for key, style in (("best", "-"), ("mean", "--"))
    ]
    panel.set(xlabel="generation", ylabel=label)
    if history[-1]["best"] > 0 and max(row["mean"] for row in history) > 10 * history[-1]["best"]:
        panel.set_yscale("log")
        panel.yaxis.set(
            major_locator=LogLocator(), major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter()
        )
    legend_below(figure, lines, ["best so far", "population's mean"])
    return figure


def diagram(steps: Chain, features: list[str], responses: list[str]) -> Figure:
    layers = [step for step in steps if isinstance(step, Dense)]
    sizes = [layers[0].weights.shape[1], *(len(layer.bias) for layer in layers)]
    shown = [min(size, MAX_NODES) for size in sizes]
    figure, panel = wide(max(2.0, 0.17 * max(shown) + 0.6))
    heights = [(np.arange(count) - (count - 1) / 2) * min(2, max(shown) / count) for count in shown]
    for k, (layer, (left, right)) in enumerate(zip(layers, pairwise(heights), strict=True)):
        weights = layer.weights[: len(right), : len(left)].ravel()
        segments = [[(k, a), (k + 1, b)] for b in right for a in left]
        widths = 0.1 + 1.5 * np.abs(weights) / (np.abs(weights).max(initial=0) or 1)
        panel.add_collection(
            LineCollection(segments, colors=np.where(weights > 0, COLORS[0], COLORS[1]), linewidths=widths, alpha=0.7)
        )
    for k, places in enumerate(heights):
        panel.plot(
            np.full(len(places), k),
            places,
            "o",
            markersize=8,
            markerfacecolor="white",
            markeredgecolor="black",
            clip_on=False,
        )
    kept = [features[k] for k in next(step for step in steps if isinstance(step, Scale)).columns]
    for names, k, shift, side in ((kept, 0, -8, "right"), (responses, len(layers), 8, "left")):
        for name, height in zip(telling_parts(names, 28) if len(names) == sizes[k] else [], heights[k], strict=False):
            panel.annotate(name, (k, height), (shift, 0), textcoords="offset points", ha=side, va="center")
    panel.set_xticks(
        range(len(sizes)),
        [
            f"{size} {kind}" + f"\n(first {MAX_NODES} drawn)" * (size > MAX_NODES)
            for size, kind in zip(sizes, ["input" + "s" * (sizes[0] > 1), *(x.function for x in layers)], strict=True)
        ],
    )
    panel.set(yticks=[], xlim=(-0.02, len(layers) + 0.02), ylim=(max(shown) / 2, -max(shown) / 2))
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    return figure
