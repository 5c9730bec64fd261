"""Figures that check a response surface, and those of a screening design's effects."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri

from farina.analysis.screening_effects import Effect
from farina.analysis.surface_diagnostics import POWERS
from farina.analysis.surface_statistics import SurfaceAnalysis
from farina.records import Floats, Indices
from farina.report.figures.canvas import COLORS, GRAY, panels, round_ticks, wrapped

MOST_POINTS = 500
MOST_LABELS = 4
MOST_BARS = 20
MOST_LABELLED_EFFECTS = 8
_MARKED = COLORS[5]
_DOTS: dict[str, Any] = {"marker": "o", "linestyle": "", "alpha": 0.8, "markeredgewidth": 0, "markersize": 3.2}
_GUIDE: dict[str, Any] = {"color": GRAY, "linewidth": 0.7}


def _label(panel: Any, text: str, x: float, y: float, on_left: bool) -> None:
    shift, side = (-4, "right") if on_left else (4, "left")
    note = panel.annotate(text, (x, y), (shift, 0), textcoords="offset points", ha=side, va="center", fontsize=6.5)
    note.set_in_layout(False)


def _drawn(values: Floats) -> Indices:
    """Of many runs, an even sample and the most extreme."""
    known = np.flatnonzero(np.isfinite(values))
    extreme = known[np.argsort(-np.abs(values[known]), kind="stable")[: MOST_POINTS // 10]]
    return np.union1d(known[:: math.ceil(len(values) / MOST_POINTS)], extreme)


def _runs(panel: Any, surface: SurfaceAnalysis, x: Floats, y: Floats) -> None:
    """A point for each run; outliers stand out, with their numbers."""
    drawn = _drawn(y)
    rows = surface.runs.rows
    outlying = [outlier.row for outlier in surface.outliers]
    panel.plot(x[drawn], y[drawn], **_DOTS)
    marked = drawn[np.isin(rows[drawn], outlying)]
    panel.plot(x[marked], y[marked], **_DOTS | {"alpha": 1, "color": _MARKED})
    for k in np.flatnonzero(np.isin(rows, outlying[:MOST_LABELS])):
        _label(panel, str(rows[k]), x[k], y[k], on_left=x[k] > np.nanmean(x))


def normal_scores(values: Floats) -> Floats:
    """Where each value would be expected among as many normal ones, by Blom's rule."""
    known = np.isfinite(values)
    ranks = np.argsort(np.argsort(values, kind="stable"), kind="stable") + 1
    scores: Floats = ndtri(np.where(known, (ranks - 0.375) / (known.sum() + 0.25), np.nan))
    return scores


def _normal_plot(panel: Any, surface: SurfaceAnalysis) -> None:
    residuals = surface.runs.externally_studentized
    scores = normal_scores(residuals)
    ends = [np.nanmin(scores), np.nanmax(scores)]
    panel.plot(ends, ends, **_GUIDE)
    _runs(panel, surface, scores, residuals)
    panel.set(xlabel="normal score", ylabel="studentized residual")
    panel.set_title(wrapped(surface.output.label, 90, 1), loc="left", fontweight="bold").set_in_layout(False)


def _by_run(panel: Any, surface: SurfaceAnalysis, values: Floats, label: str) -> None:
    _runs(panel, surface, surface.runs.rows.astype(float), values)
    panel.xaxis.set_major_locator(round_ticks(5, integer=True))
    panel.set(xlabel="run", ylabel=label)


def _box_cox(panel: Any, surface: SurfaceAnalysis) -> None:
    found = surface.box_cox
    if found is None:
        reason = "No Box-Cox plot"
        if surface.runs.measured.min() <= 0:
            reason += ":\nnot all values\nare above zero"
        panel.text(0.5, 0.5, reason, transform=panel.transAxes, ha="center", va="center", color=GRAY)
        panel.set_axis_off()
        return
    panel.plot(POWERS, found.log_squares)
    panel.axhline(found.limit, linestyle="--", **_GUIDE)
    panel.axvline(1, **_GUIDE)
    panel.plot(found.best, found.log_squares.min(), "o", color=_MARKED)
    panel.set(xlabel="Box-Cox λ", ylabel="ln(residual SS)")


def checks(surfaces: Sequence[SurfaceAnalysis]) -> Figure:
    """A row of four panels for each surface, all of which have an `outlier_limit`."""
    figure, axes = panels(4 * len(surfaces), height=1.75, per_row=4)
    for k, surface in enumerate(surfaces):
        normal, residuals, influence, powers = axes[4 * k : 4 * k + 4]
        runs = surface.runs
        assert runs.outlier_limit is not None
        _normal_plot(normal, surface)
        residuals.set_title(" ")  # keeps room for the row's title, which may be wider than its panel
        for limit in (-runs.outlier_limit, runs.outlier_limit):
            residuals.axhline(limit, linestyle="--", **_GUIDE)
        _by_run(residuals, surface, runs.externally_studentized, "studentized residual")
        _by_run(influence, surface, runs.cooks_distance, "Cook's distance")
        _box_cox(powers, surface)
    return figure


def _with_aliases(effect: Effect) -> str:
    complete = [alias for alias in effect.aliases if alias.is_complete]
    if not complete:
        return wrapped(f"{effect.symbol}: {effect.term}", 28, 1)
    parts = [effect.symbol, *(f"{'+' if alias.weight > 0 else '−'} {alias.symbol}" for alias in complete[:2])]
    return wrapped(" ".join(parts) + (" …" if len(complete) > 2 else ""), 28, 1)


def _pareto(panel: Any, effects: list[Effect]) -> None:
    """Of t values; but of the effects themselves where not all of them can be tested."""
    is_tested = all(effect.t is not None for effect in effects)
    sizes = [abs(effect.t or 0) if is_tested else abs(effect.effect) for effect in effects]
    order = np.argsort(np.negative(sizes), kind="stable")[:MOST_BARS]
    shown = [effects[k] for k in order]
    colors = [COLORS[0] if effect.effect > 0 else COLORS[1] for effect in shown]
    panel.barh(range(len(shown)), np.take(sizes, order), color=colors)
    panel.set_yticks(range(len(shown)), list(map(_with_aliases, shown)), fontsize=6.5)
    panel.set(ylim=(len(shown) - 0.4, -0.6), xlabel="|t|" if is_tested else "|effect|")
    if is_tested:
        edges = np.arange(len(shown) + 1) - 0.5
        limits = {"--": [e.t_limit for e in shown], ":": [e.simultaneous_t_limit for e in shown]}
        for style, values in limits.items():
            panel.stairs(values, edges, orientation="horizontal", baseline=None, color="black", linestyle=style)


def _half_normal(panel: Any, effects: list[Effect]) -> None:
    """`effects` come largest first."""
    sizes = np.abs([effect.effect for effect in effects])
    scores = ndtri(0.5 + 0.5 * (np.arange(len(effects), 0, -1) - 0.5) / len(effects))
    significant = np.array([effect.is_significant for effect in effects])
    panel.plot(sizes[~significant], scores[~significant], **_DOTS)
    panel.plot(sizes[significant], scores[significant], **_DOTS, color=_MARKED)
    if errors := [effect.se for effect in effects if effect.se is not None]:
        panel.plot([0, np.median(errors) * scores[0]], [0, scores[0]], **_GUIDE)
    for k in np.flatnonzero(significant)[:MOST_LABELLED_EFFECTS]:
        _label(panel, _with_aliases(effects[k]), sizes[k], scores[k], on_left=sizes[k] > sizes[0] / 2)
    panel.set(xlabel="|effect|", ylabel="half-normal score", xlim=(0, None), ylim=(0, None))


def effect_plots(surfaces: Sequence[SurfaceAnalysis]) -> Figure:
    """A Pareto chart and a half-normal plot for each surface, all of which have `screening`."""
    figure, axes = panels(2 * len(surfaces), height=2.2, per_row=2)
    for surface, pareto, half_normal in zip(surfaces, axes[::2], axes[1::2], strict=True):
        assert surface.screening is not None
        _pareto(pareto, surface.screening.effects)
        _half_normal(half_normal, surface.screening.effects)
        for panel in (pareto, half_normal):
            panel.set_title(wrapped(surface.output.label, 40))
    return figure
