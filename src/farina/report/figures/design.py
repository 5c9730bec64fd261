"""The figures of a design's page."""

from itertools import combinations

import numpy as np
from matplotlib.figure import Figure

from farina.planning.coding import varied
from farina.planning.designs import Plan
from farina.planning.evaluation import Evaluation
from farina.report.figures.canvas import COLORS, GRAY, legend_below, panels, wide, wrapped

MOST_SHOWN_FACTORS = 4
_DOT = 14  # square points for each run


def precision_figure(evaluation: Evaluation, noise: float) -> Figure:
    figure, axes = wide(2.7)
    shares = np.linspace(0, 1, 101)
    styles = [(evaluation.smaller, COLORS[1], "--"), (evaluation.planned, COLORS[0], "-")]
    for budget, color, dashes in [*styles, (evaluation.larger, COLORS[2], ":")]:
        if budget:
            errors = noise * np.sqrt(np.quantile(budget.variances, shares))
            label = f"{budget.runs} runs" + (" (this plan)" if budget is evaluation.planned else "")
            axes.plot(100 * shares, errors, dashes, color=color, linewidth=1.6, label=label)
    axes.set(xlim=(0, 100), ylim=(0, None), xlabel="Share of the region (%)", ylabel="Standard error of a prediction")
    legend_below(figure, *axes.get_legend_handles_labels())
    return figure


def runs_figure(plan: Plan) -> Figure:
    """Needs two varied factors."""
    pairs = list(combinations(varied(plan.space)[:MOST_SHOWN_FACTORS], 2))
    figure, panel_list = panels(len(pairs), height=2.1)
    for axes, pair in zip(panel_list, pairs, strict=True):
        for settings, color in ((plan.existing, GRAY), (plan.settings, COLORS[0])):
            points, counts = np.unique(settings[:, pair], axis=0, return_counts=True)
            axes.scatter(*points.T, s=_DOT * np.minimum(counts, 20), color=color, alpha=0.7, linewidths=0)
        axes.margins(0.12)
        for axis, place in zip((axes.xaxis, axes.yaxis), pair, strict=True):
            column = plan.space.columns[place]
            axis.set_label_text(wrapped(column.label, width=28, lines=2))
            if column.levels:
                width = 14 if axis is axes.yaxis else max(4, 28 // len(column.levels))
                axis.set_ticks(
                    range(len(column.levels)), [wrapped(level, width=width, lines=2) for level in column.levels]
                )
    return figure
