"""Curves with their equations, the Arrhenius plot, and shelf life against temperature."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from farina.analysis.curves.results import ColumnCurves, CurveAnalysis, FittedCurve
from farina.report.curve_findings import conditions_text, limit_text, name_of, value_of
from farina.report.figures.canvas import COLORS, GRAY, MARKERS, legend_below, panels, wrapped

PER_PANEL = 6
MOST_PANELS = 6
LINE_POINTS = 80
_HEADROOM = 4  # times the longest time that is drawn, at which a band without an end is cut off
Setting = tuple[float, ...]


def settings_of(columns: list[ColumnCurves]) -> list[Setting]:
    return sorted({tuple(curve.setting) for found in columns for curve in found.curves})


def _label(analysis: CurveAnalysis, setting: Setting) -> str:
    return ", ".join(map(value_of, analysis.conditions, setting))


def _legend_title(analysis: CurveAnalysis) -> str:
    return ", ".join(map(name_of, analysis.conditions))


def _draw_curve(panel: Any, found: ColumnCurves, curve: FittedCurve, place: int) -> Any:
    (points,) = panel.plot(curve.times, curve.values, MARKERS[place], color=COLORS[place], markersize=2.5)
    if best := curve.best:
        times = np.linspace(curve.times.min(), curve.times.max(), LINE_POINTS)
        panel.plot(times, found.equations[best.equation].line(times, best.values), color=COLORS[place], linewidth=0.9)
    return points


def _draw_panel(panel: Any, analysis: CurveAnalysis, found: ColumnCurves, settings: list[Setting]) -> dict[str, Any]:
    handles = {}
    for curve in found.curves:
        if (setting := tuple(curve.setting)) in settings:
            handles[_label(analysis, setting)] = _draw_curve(panel, found, curve, settings.index(setting))
    if found.limit and found.limit.as_fitted is not None:
        low, high = panel.get_ylim()
        if abs(found.limit.as_fitted - (low + high) / 2) < 1.5 * (high - low):
            panel.axhline(found.limit.as_fitted, color=GRAY, linestyle="--", linewidth=0.7)
    ylabel = "Moisture ratio" if found.is_converted else found.column.label
    panel.set(xlabel=wrapped(analysis.time.label), ylabel=wrapped(ylabel))
    return handles


def few_settings(analysis: CurveAnalysis) -> Figure:
    """A panel for each column."""
    settings = settings_of(analysis.columns)
    figure, axes = panels(len(analysis.columns))
    handles: dict[str, Any] = {}
    for panel, found in zip(axes, analysis.columns, strict=False):
        handles |= _draw_panel(panel, analysis, found, settings)
    if len(settings) > 1:
        legend_below(figure, list(handles.values()), list(handles), _legend_title(analysis))
    return figure


def many_settings(analysis: CurveAnalysis, found: ColumnCurves) -> Figure:
    """A few settings in each panel: those that share their first condition, where that fits."""
    settings = settings_of([found])[: PER_PANEL * MOST_PANELS]
    groups = [[own for own in settings if own[0] == first] for first in dict.fromkeys(own[0] for own in settings)]
    if len(groups) > MOST_PANELS or max(map(len, groups)) > len(COLORS):
        size = math.ceil(len(settings) / math.ceil(len(settings) / PER_PANEL))
        groups = [settings[start : start + size] for start in range(0, len(settings), size)]
    figure, axes = panels(len(groups))
    sketch = found.curves[0].values
    corner = "upper right" if sketch[-1] < sketch[0] else "upper left"
    for panel, group in zip(axes, groups, strict=True):
        handles = _draw_panel(panel, analysis, found, group)
        labels = [wrapped(label, 24, lines=1) for label in handles]
        panel.legend(list(handles.values()), labels, loc=corner, fontsize=6, handletextpad=0.1, labelspacing=0.2)
    return figure


def _without_temperature(analysis: CurveAnalysis, setting: list[float]) -> str:
    places = [k for k in range(len(setting)) if k != analysis.temperature]
    return conditions_text([analysis.conditions[k] for k in places], [setting[k] for k in places])


def _legend_of_others(figure: Figure, handles: dict[str, Any]) -> None:
    if 1 < len(handles) <= len(COLORS):
        legend_below(figure, list(handles.values()), list(handles))


def arrhenius(analysis: CurveAnalysis, columns: list[ColumnCurves]) -> Figure:
    """A line for each combination of the other conditions."""
    assert analysis.temperature is not None
    figure, axes = panels(len(columns))
    handles = {}
    others = list(dict.fromkeys(_without_temperature(analysis, list(own)) for own in settings_of(columns)))
    for panel, found in zip(axes, columns, strict=False):
        assert found.shape
        x = np.array([1000 / analysis.kelvin[curve.setting[analysis.temperature]] for curve in found.curves])
        rates = np.log(np.maximum([(rate.value, rate.lower, rate.upper) for rate in found.shape.rates], 1e-300))
        line = np.log(found.shape.on_the_line)
        for place, name in enumerate(others):
            own = np.flatnonzero([_without_temperature(analysis, curve.setting) == name for curve in found.curves])
            own = own[np.argsort(x[own], kind="stable")]
            color = COLORS[place % len(COLORS)]
            bars = np.abs(rates[own, 1:] - rates[own, :1]).T
            marker = MARKERS[place % len(MARKERS)]
            handles[name] = panel.errorbar(x[own], rates[own, 0], bars, fmt=marker, color=color, elinewidth=0.5)
            panel.plot(x[own], line[own], color=color, linewidth=0.9)
        margin = 0.25 * np.ptp(line) + 0.2
        panel.set_ylim(line.min() - margin, max(line.max(), rates[:, 0].max()) + margin)
        unit = f", {found.shape.rate_unit}" if found.shape.rate_unit else ""
        panel.set(xlabel="1000 / T (1/K)", ylabel=wrapped(f"ln rate ({found.column.name}{unit})"))
    _legend_of_others(figure, handles)
    return figure


def _log_axis(panel: Any, low: float, high: float) -> None:
    """With plain numbers."""
    steps = (1,) if high > 300 * low else (1, 2, 5) if high > 8 * low else (1, 1.5, 2, 3, 5, 7)
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    panel.set(yscale="log", ylim=(low, high))
    panel.yaxis.set_major_locator(FixedLocator([step * 10.0**decade for decade in decades for step in steps]))
    panel.yaxis.set_minor_locator(NullLocator())
    panel.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def shelf_life(analysis: CurveAnalysis, columns: list[ColumnCurves]) -> Figure:
    """Filled points were tested."""
    place = analysis.temperature
    assert place is not None
    figure, axes = panels(len(columns))
    handles = {}
    for panel, found in zip(axes, columns, strict=False):
        assert found.limit
        drawn = [time for band in found.limit.bands for time in band.times if 0 < time < np.inf]
        drawn += [time.time for time in found.limit.times if time.time]
        ends = [end for band in found.limit.bands for end in (*band.lower, *band.upper)]
        high = min(max(*ends, *drawn), _HEADROOM * max(drawn)) * 1.1
        low = max(min(*ends, *drawn), min(drawn) / _HEADROOM) / 1.1
        for k, band in enumerate(found.limit.bands):
            name = _without_temperature(analysis, band.setting)
            lower, upper = np.clip([band.lower, band.upper], low, high)
            panel.fill_between(band.temperatures, lower, upper, color=COLORS[k], alpha=0.15, linewidth=0)
            (handles[name],) = panel.plot(band.temperatures, band.times, color=COLORS[k])
            for time in found.limit.times:
                if time.time and _without_temperature(analysis, time.setting) == name:
                    face = "white" if time.followed_until is None else COLORS[k]
                    panel.plot(time.setting[place], time.time, "o", color=COLORS[k], markerfacecolor=face, markersize=4)
        _log_axis(panel, low, high)
        unit = f" ({analysis.time_unit})" if analysis.time_unit != "time" else ""
        ylabel = f"Time for {found.column.name} to reach {limit_text(found, found.limit)}{unit}"
        panel.set(xlabel=wrapped(analysis.conditions[place].label), ylabel=wrapped(ylabel, 36))
    _legend_of_others(figure, handles)
    return figure
