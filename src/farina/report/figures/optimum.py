"""Figures of the optimization."""

from itertools import combinations, pairwise

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from farina.models.model import Model
from farina.report.document import number
from farina.report.figures.canvas import COLORS, legend_below, panels, wide, wrapped
from farina.report.results import Results
from farina.tables.samples import Column

GRID = 36


def contour_factors(results: Results) -> list[int]:
    """The two numeric inputs that matter most, as positions among the given columns."""
    columns, given = results.problem.roles.encoding.given, results.problem.samples.given
    places = {
        c.name: k for k, c in enumerate(columns) if not c.levels and len(np.unique(np.nan_to_num(given[:, k]))) > 1
    }
    return [places[row["input"]] for row in results.rows("sensitivity_overall") if row["input"] in places][:2]


def contours(results: Results, model: Model, goals: list[Column]) -> Figure:
    columns, given, choice = model.encoding.given, results.problem.samples.given, results.rows("choices")[0]
    center = np.array([c.levels.index(choice[c.name]) if c.levels else choice[c.name] for c in columns], float)
    pair = contour_factors(results)
    x, y = np.meshgrid(*(np.linspace(np.nanmin(given[:, k]), np.nanmax(given[:, k]), GRID) for k in pair))
    settings = np.tile(center, (x.size, 1))
    settings[:, pair] = np.column_stack([x.ravel(), y.ravel()])
    values, outside = model.decide(model.respond(settings)), model.excess(settings).reshape(x.shape)
    figure, axes = panels(len(goals))
    for panel, output in zip(axes, goals, strict=False):
        surface = values[:, model.outputs.index(output)].reshape(x.shape)
        figure.colorbar(panel.contourf(x, y, surface, 8), ticks=MaxNLocator(5))
        if outside.max() > 0.05:
            panel.contourf(x, y, outside, [0.05, np.inf], colors="white", alpha=0.6)
        panel.plot(
            *center[pair],
            "*",
            markersize=10,
            color=COLORS[5],
            markeredgecolor="white",
            markeredgewidth=0.6,
            clip_on=False,
            in_layout=False,
        )
        panel.set(
            xlabel=wrapped(columns[pair[0]].label, 26),
            ylabel=wrapped(columns[pair[1]].label, 26),
            title=wrapped(output.label, 26),
        )
    return figure


def trade_offs(results: Results, goals: list[Column]) -> Figure:
    pairs = list(combinations(goals, 2) if len(goals) <= 4 else pairwise([*goals, goals[0]]))[:6]
    (figure, axes), front, choice = panels(len(pairs), height=2.0), results.rows("pareto"), results.rows("optimum")
    for panel, pair in zip(axes, pairs, strict=True):
        handles = [
            panel.plot(
                *([row[f"{o.name}_predicted"] for row in rows] for o in pair), marker, color=color, markersize=size
            )[0]
            for rows, marker, color, size in ((front, "o", COLORS[0], 3), (choice, "*", COLORS[5], 10))
        ]
        panel.set(xlabel=wrapped(pair[0].label, 28), ylabel=wrapped(pair[1].label, 24))
    legend_below(figure, handles, ["Pareto front", "recommended"])
    return figure


def parallel_coordinates(results: Results, goals: list[Column]) -> Figure:
    axes = [(c, c.name) for c in results.problem.roles.encoding.given[:7]] + [
        (o, f"{o.name}_predicted") for o in goals[:7]
    ]
    rows = results.rows("pareto") + results.rows("optimum")
    values = np.array([[c.levels.index(row[key]) if c.levels else row[key] for c, key in axes] for row in rows], float)
    low, high = values.min(axis=0), values.max(axis=0)
    scaled = np.where(high > low, (values - low) / np.where(high > low, high - low, 1), 0.5)
    figure, panel = wide(3.2)
    panel.plot(scaled[:-1].T, color=COLORS[0], alpha=0.35, linewidth=0.8)
    panel.plot(scaled[-1], color=COLORS[5], linewidth=2)
    room = int(88 / len(axes))
    for k, (column, _) in enumerate(axes):
        panel.plot([k, k], [0, 1], color="black", linewidth=0.6)
        codes = np.unique(values[:, k]) if column.levels else np.empty(0)
        for code in codes[1:-1][:8]:
            height, backing = (code - low[k]) / (high[k] - low[k]), {"facecolor": "white", "linewidth": 0, "pad": 1}
            panel.text(k, height, wrapped(column.text(code), room + 4, 1), ha="center", va="center", bbox=backing)
        for value, height, side in ((low[k], -0.02, "top"), (high[k], 1.02, "bottom")):
            panel.text(k, height, wrapped(number(column.show(value)), room + 4, 1), ha="center", va=side)
    panel.set_xticks(range(len(axes)), [wrapped(column.label, room + 3, 5) for column, _ in axes])
    panel.set(yticks=[], ylim=(-0.1, 1.1), xlim=(-0.5, len(axes) - 0.5))
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    return figure


def hypervolume(results: Results) -> Figure:
    figure, (panel,) = panels(1, height=1.6)
    panel.plot(*zip(*((row["generation"], row["hypervolume"]) for row in results.rows("hypervolume")), strict=True))
    panel.set(xlabel="generation", ylabel="hypervolume", ylim=(0, None))
    return figure
