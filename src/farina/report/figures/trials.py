"""A trial's means: bars with letters, and interaction plots. Each response has a panel."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from farina.analysis.trial_means import GroupMean, MeanSet
from farina.report.figures.canvas import COLORS, MARKERS, legend_below, panels, telling_parts, wrapped
from farina.tables.samples import Column

Responses = list[tuple[Column, MeanSet]]
MOST_LETTERS = 8
_MOST_BARS_IN_NARROW_PANEL = 9
_LETTER_POINTS = 6.5
_CHARACTERS_ACROSS = 34  # of a narrow panel


def _panels(responses: Responses, bars: int) -> tuple[Figure, list[Any]]:
    return panels(len(responses), per_row=3 if bars <= _MOST_BARS_IN_NARROW_PANEL else 2)


def _name_levels(panel: Any, levels: list[str], title: str, response: Column) -> None:
    names = telling_parts(levels, 18)
    is_crowded = len(names) * (max(map(len, names)) + 1) > _CHARACTERS_ACROSS
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    panel.set_xticks(range(len(levels)), names, **slant)
    panel.set(xlabel=wrapped(title), ylabel=wrapped(response.label, 28), xlim=(-0.6, len(levels) - 0.4))


def _lettered_bars(panel: Any, places: list[float], means: list[GroupMean], width: float, color: str) -> Any:
    heights = [mean.mean for mean in means]
    errors = [mean.se for mean in means]
    bars = panel.bar(places, heights, width, yerr=errors, color=color, error_kw={"elinewidth": 0.7, "capsize": 1.5})
    is_narrow = width * _CHARACTERS_ACROSS < max(len(mean.letters) for mean in means) * np.ptp(panel.get_xlim())
    letters = [mean.letters[:MOST_LETTERS] for mean in means]
    panel.bar_label(bars, letters, padding=1.5, fontsize=_LETTER_POINTS, rotation=90 if is_narrow else 0)
    panel.margins(y=0.15)
    return bars


def _label(columns: list[Column]) -> str:
    return " × ".join(column.label for column in columns)


def _distinct(labels: list[str]) -> list[str]:
    return list(dict.fromkeys(labels))


def _levels(responses: Responses) -> list[str]:
    """In the order of the fullest list, since some levels may be missing within a level of another factor."""
    lists = [
        [mean.level for mean in means.means if mean.within == within]
        for _, means in responses
        for within in map(list, dict.fromkeys(tuple(mean.within) for mean in means.means))
    ]
    return _distinct([level for levels in sorted(lists, key=len, reverse=True) for level in levels])


def bars(responses: Responses) -> Figure:
    """Of one factor's levels."""
    figure, axes = _panels(responses, len(_levels(responses)))
    for panel, (response, means) in zip(axes, responses, strict=False):
        _name_levels(panel, [mean.level for mean in means.means], _label(means.by), response)
        _lettered_bars(panel, list(range(len(means.means))), means.means, 0.7, COLORS[4])
    return figure


def clustered_bars(responses: Responses) -> Figure:
    """Letters compare the bars of one cluster."""
    levels = _levels(responses)
    width = 0.8 / len(levels)
    figure, axes = _panels(responses, max(len(means.means) for _, means in responses))
    handles = {}
    for panel, (response, means) in zip(axes, responses, strict=False):
        clusters = _distinct([mean.within_level for mean in means.means])
        _name_levels(panel, clusters, _label(means.within), response)
        for k, level in enumerate(levels):
            if own := [mean for mean in means.means if mean.level == level]:
                places = [clusters.index(mean.within_level) - 0.4 + (k + 0.5) * width for mean in own]
                handles[level] = _lettered_bars(panel, places, own, width, COLORS[k])
    legend_below(figure, list(handles.values()), list(handles), _label(responses[0][1].by))
    return figure


def interaction(responses: Responses) -> Figure:
    """A line for each level of `within`, along the levels of `by`."""
    lines = _distinct([mean.within_level for _, means in responses for mean in means.means])
    figure, axes = _panels(responses, len(_levels(responses)))
    handles = {}
    for panel, (response, means) in zip(axes, responses, strict=False):
        levels = _levels([(response, means)])
        _name_levels(panel, levels, _label(means.by), response)
        for k, line in enumerate(lines):
            points = np.full((len(levels), 2), np.nan)
            for mean in means.means:
                if mean.within_level == line:
                    points[levels.index(mean.level)] = mean.mean, mean.se
            style = {"marker": MARKERS[k], "color": COLORS[k], "elinewidth": 0.7, "capsize": 1.5}
            handles[line] = panel.errorbar(range(len(levels)), *points.T, **style)
    legend_below(figure, list(handles.values()), list(handles), _label(responses[0][1].within))
    return figure
