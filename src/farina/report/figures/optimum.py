"""Figures of the optimization."""

from itertools import combinations, pairwise
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from farina.analysis.goals import ColumnGoal, Goals
from farina.analysis.optimum import Optimum
from farina.models.predictions import Predictions
from farina.records import Floats
from farina.report.figures.canvas import COLORS, legend_below, panels, round_ticks, wide, wrapped
from farina.report.numbers import number
from farina.tables.samples import Column

MOST_AXES = 7  # of inputs, and of goals, in parallel coordinates
LEAST_SPAN = 0.05  # of the measured range
_FRONT_COLOR = COLORS[0]
_CHOSEN_COLOR = COLORS[5]
_STAR: dict[str, Any] = {"marker": "*", "linestyle": "", "markersize": 10, "color": _CHOSEN_COLOR}


def mark_chosen(panel: Any, point: Floats) -> None:
    panel.plot(*point, **_STAR, markeredgecolor="white", markeredgewidth=0.6, clip_on=False, in_layout=False, zorder=4)


def _drawn(goals: Goals, front: Predictions) -> list[ColumnGoal]:
    """Inputs first. A limit along which the whole front runs is left out: it would show only the search's scatter."""
    spans = np.ptp(goals.predicted(front), axis=0)
    aimed_at = [aim.place for aim in goals.aims]
    moving = [own for own in goals.each if own.place in aimed_at or spans[own.place] > LEAST_SPAN * own.measured_range]
    return sorted(moving, key=lambda wanted: (not wanted.is_input, wanted.place))


def trade_offs(optimum: Optimum, front: Predictions) -> Figure:
    goals = _drawn(optimum.goals, front)
    values = optimum.goals.predicted(front)
    pairs = list(combinations(goals, 2) if len(goals) <= 4 else pairwise([*goals, goals[0]]))[:6]
    figure, axes = panels(len(pairs), height=2.0)
    handles = []
    for panel, (across, up) in zip(axes, pairs, strict=True):
        handles = panel.plot(values[:, across.place], values[:, up.place], "o", color=_FRONT_COLOR, markersize=3)
        handles += panel.plot(optimum.value_of(across), optimum.value_of(up), **_STAR)
        panel.set(xlabel=wrapped(across.column.label, 28), ylabel=wrapped(up.column.label, 24))
    legend_below(figure, handles, ["Pareto front", "recommended"])
    return figure


def _vertical_axis(panel: Any, place: int, column: Column, values: Floats, room: int) -> None:
    low = values.min()
    high = values.max()
    panel.plot([place, place], [0, 1], color="black", linewidth=0.6)
    if column.levels:
        backing = {"facecolor": "white", "linewidth": 0, "pad": 1}
        for code in np.unique(values)[1:-1][:8]:
            text = wrapped(column.text(code), room, 1)
            panel.text(place, (code - low) / (high - low), text, ha="center", va="center", bbox=backing)
    panel.text(place, -0.02, wrapped(number(column.show(low)), room, 1), ha="center", va="top")
    panel.text(place, 1.02, wrapped(number(column.show(high)), room, 1), ha="center", va="bottom")


def parallel_coordinates(optimum: Optimum, front: Predictions) -> Figure:
    inputs = front.inputs[:MOST_AXES]
    drawn = [column.name for column in inputs]
    goals = [wanted for wanted in _drawn(optimum.goals, front) if wanted.column.name not in drawn][:MOST_AXES]
    columns = inputs + [wanted.column for wanted in goals]

    def lines(settings: Predictions) -> Floats:
        of_goals = optimum.goals.predicted(settings)[:, [wanted.place for wanted in goals]]
        return np.hstack([settings.given[:, :MOST_AXES], of_goals])

    values = np.vstack([lines(front), lines(optimum.setting)])
    span = np.ptp(values, axis=0)
    scaled = np.where(span > 0, (values - values.min(axis=0)) / np.where(span > 0, span, 1), 0.5)
    figure, panel = wide(3.2)
    panel.plot(scaled[:-1].T, color=_FRONT_COLOR, alpha=0.35, linewidth=0.8)
    panel.plot(scaled[-1], color=_CHOSEN_COLOR, linewidth=2)
    room = 88 // len(columns) + 4  # characters
    for place, column in enumerate(columns):
        _vertical_axis(panel, place, column, values[:, place], room)
    panel.set_xticks(range(len(columns)), [wrapped(column.label, room - 1, 5) for column in columns])
    panel.set(yticks=[], ylim=(-0.1, 1.1), xlim=(-0.5, len(columns) - 0.5))
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    return figure


def hypervolume(optimum: Optimum) -> Figure:
    figure, (panel,) = panels(1, height=1.6)
    panel.plot(list(optimum.hypervolumes), list(optimum.hypervolumes.values()))
    panel.set(xlabel="generation", ylabel="hypervolume", ylim=(0, None))
    panel.xaxis.set_major_locator(round_ticks(6, integer=True))
    return figure
