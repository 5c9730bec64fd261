"""Figures of the search."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from farina.engine.tasks import Recipe
from farina.report.figures.canvas import COLORS, GRAY, heat_map, legend_below, panels, round_ticks, wrapped
from farina.report.numbers import number
from farina.search.history import BlendCandidate, Generation, SweptRecipe
from farina.search.learning import LearningCurve, RowSet

MOST_MAP_ROWS = 70
# Blue, green and red, as MATLAB has them.
SET_COLORS = {
    RowSet.TRAINING: COLORS[0],
    RowSet.VALIDATION: COLORS[2],
    RowSet.TEST: COLORS[5],
    RowSet.CROSS_VALIDATED: COLORS[5],
}
_SET_LINES = {RowSet.TRAINING: "-", RowSet.VALIDATION: "--", RowSet.TEST: "-."}


def _ratio_text(ratio: float) -> str:
    if np.isnan(ratio):
        return ""
    return f"{ratio:.2f}" if ratio < 100 else ">100"


def candidates(tried: list[BlendCandidate]) -> Figure:
    names = list(dict.fromkeys(candidate.name for candidate in tried))
    outputs = list(dict.fromkeys(candidate.output for candidate in tried))
    values = np.full((len(names), len(outputs)), np.nan)
    for candidate in tried:
        values[names.index(candidate.name), outputs.index(candidate.output)] = candidate.inner_rmse
    values /= np.maximum(np.nanmin(values, axis=0), 1e-300)
    texts = np.vectorize(_ratio_text)(values)
    return heat_map(values, names, outputs, "inner error over the best", texts, cmap="viridis_r", vmin=1, vmax=2)


def _label(key: Any) -> str:
    if isinstance(key, tuple):
        return "-".join(map(str, key)) or "none"
    return f"{key:.3g}" if isinstance(key, float) else str(key)


def _loss_map(
    tried: list[SweptRecipe], across: Callable[[Recipe], Any], down: Callable[[Recipe], Any], titles: tuple[str, str]
) -> Figure:
    """Of several recipes in one cell the best shows; a diverged one is blank."""
    columns = sorted({across(candidate.recipe) for candidate in tried})
    rows = sorted({down(candidate.recipe) for candidate in tried})
    values = np.full((len(rows), len(columns)), np.inf)
    for candidate in tried:
        cell = rows.index(down(candidate.recipe)), columns.index(across(candidate.recipe))
        values[cell] = min(values[cell], candidate.validation_loss)
    sound = values[np.isfinite(values)]
    top = np.quantile(sound, 0.9) if len(sound) else 1
    row_labels = [_label(row) for row in rows[:MOST_MAP_ROWS]]
    column_labels = [_label(column) for column in columns]
    shown = values[:MOST_MAP_ROWS]
    return heat_map(shown, row_labels, column_labels, "validation loss", None, titles, cmap="viridis_r", vmax=top)


def sweep(tried: list[SweptRecipe]) -> Figure:
    if all(len(candidate.recipe.hidden) == 1 for candidate in tried):
        titles = ("hidden units", "")
        return _loss_map(tried, lambda recipe: recipe.hidden[0], lambda recipe: recipe.activations[0], titles)
    titles = ("units in the first hidden layer", "units in further layers")
    return _loss_map(tried, lambda recipe: recipe.hidden[0], lambda recipe: recipe.hidden[1:], titles)


def step_grid(tried: list[SweptRecipe]) -> Figure:
    return _loss_map(tried, lambda recipe: recipe.steps[0], lambda recipe: recipe.momenta[0], ("step size", "momentum"))


def _logarithmic(panel: Any, ticks: tuple[float, ...] = (1.0,)) -> None:
    panel.set_yscale("log")
    panel.yaxis.set(
        major_locator=LogLocator(subs=ticks), major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter()
    )


def fitness(generations: list[Generation], label: str) -> Figure:
    figure, (panel,) = panels(1, height=1.8)
    numbers = [generation.generation for generation in generations]
    best = [generation.best for generation in generations]
    means = [generation.mean for generation in generations]
    lines = panel.plot(numbers, best, "-") + panel.plot(numbers, means, "--")
    panel.set(xlabel="generation", ylabel=label)
    panel.xaxis.set_major_locator(round_ticks(6, integer=True))
    if best[-1] > 0 and max(means) > 10 * best[-1]:
        _logarithmic(panel)
    legend_below(figure, lines, ["best so far", "population's mean"])
    return figure


def error_by_epoch(curves: list[LearningCurve], label: str) -> Figure:
    figure, axes = panels(len(curves), height=2.0)
    handles = {}
    for panel, curve in zip(axes, curves, strict=True):
        for name, losses in curve.losses.items():
            (handles[name],) = panel.plot(curve.epochs, losses, _SET_LINES[name], color=SET_COLORS[name])
        decisive = RowSet.VALIDATION if RowSet.VALIDATION in curve.losses else RowSet.TRAINING
        best = curve.best_loss(decisive)
        panel.axvline(curve.best_epoch, color=GRAY, linestyle=":", linewidth=0.7)
        panel.plot(curve.best_epoch, best, "o", color="black", markerfacecolor="none", markersize=7, clip_on=False)
        kept = f"{decisive} {number(best)} at epoch {curve.best_epoch:,}"
        panel.set(
            xlabel="epoch", ylabel=label, title=f"{wrapped(curve.output, lines=1)}\n{kept}" if curve.output else kept
        )
        panel.xaxis.set_major_locator(round_ticks(5, integer=True))
        values = np.concatenate(list(curve.losses.values()))
        least, most = np.nanmin(values), np.nanmax(values)
        if most > 20 * least > 0:
            _logarithmic(panel, (1.0,) if most > 300 * least else (1.0, 3.0))
    legend_below(figure, list(handles.values()), [name.value for name in handles])
    return figure
