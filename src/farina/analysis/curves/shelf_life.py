"""The time to a limit, at tested and untested conditions."""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from farina.analysis.curves.fits import Attempt, attempts
from farina.analysis.curves.forecasts import Across, Forecast
from farina.analysis.curves.layout import Layout
from farina.analysis.curves.regression import Design
from farina.analysis.factors import parse_setting
from farina.errors import FarinaError
from farina.kinetics.one_curve import Outcome
from farina.kinetics.one_shape import Points
from farina.records import Floats, Record
from farina.tables import limits
from farina.tables.names import resolve

MAX_UNTESTED = 400
BAND_POINTS = 17
MOST_BANDS = 6
POOLED_EQUATIONS = 3


class TimeToLimit(Record):
    setting: list[float]
    """A value for each condition."""
    equation: str
    time: float | None
    """None if the equation never reaches the limit."""
    lower: float | None
    upper: float | None
    """None if it may never be reached."""
    followed_until: float | None
    """None for a setting that was not tested."""
    extrapolated: bool
    """Whether it rests on the equation: it lies after the last measurement, or outside the tested conditions."""
    moves_away: bool
    """Whether the curve starts beyond the limit, seen in the direction in which it runs."""
    by_the_trend: float | None
    """For a tested setting, the time that the trend across all curves gives it, as it would an untested one."""


class Band(Record):
    """The time to a limit along the temperature, with the other conditions as in `setting`."""

    setting: list[float]
    temperatures: list[float]
    times: list[float]
    lower: list[float]
    upper: list[float]


def untested_settings(layout: Layout, at: dict[str, list[str]]) -> Floats:
    """The values `at`, with every tested combination of the other conditions."""
    if not at:
        return layout.settings[:0]
    names = [column.name for column in layout.conditions]
    places = [names.index(resolve(name, names, "condition")) for name in at]
    values = [
        [parse_setting(layout.conditions[k], text) for text in own] for k, own in zip(places, at.values(), strict=True)
    ]
    others = layout.settings.copy()
    others[:, places] = 0
    others = np.unique(others, axis=0)
    count = len(others) * math.prod(map(len, values))
    limits.refuse_above(MAX_UNTESTED, count, "further settings", "Ask for fewer values.")
    settings = np.repeat(others, count // len(others), axis=0)
    settings[:, places] = list(product(*values)) * len(others)
    if layout.scale and layout.scale.kelvin(settings[:, layout.temperature]).min() <= 0:
        raise FarinaError("a temperature that is asked for lies below absolute zero.")
    is_new = [not np.isclose(layout.settings, setting, rtol=1e-9, atol=0).all(axis=1).any() for setting in settings]
    return np.unique(settings[is_new], axis=0)


def _finite(time: float) -> float | None:
    return time if np.isfinite(time) else None


@dataclass(frozen=True)
class Timing:
    """Of one column's curves."""

    design: Design
    curves: list[Points]
    attempts: list[list[Attempt]]
    across: Across | None
    limits: Floats
    """For each curve, on the scale that was fitted."""
    seed: int

    def _own_forecast(self, own: list[int]) -> Forecast | None:
        """From the points at one setting alone."""
        best = self.attempts[own[0]][0]
        if len(own) > 1:
            leading = [attempt.equation for k in own for attempt in self.attempts[k][:POOLED_EQUATIONS]]
            times = np.concatenate([self.curves[k].times for k in own])
            values = np.concatenate([self.curves[k].values for k in own])
            best = attempts(list(dict.fromkeys(leading)), Points(times, values))[0]
        if best.outcome is not Outcome.FITTED or best.solution is None:
            return None
        return Forecast.of_one_fit(best.equation, best.solution, self._longest, self.seed)

    @property
    def _longest(self) -> float:
        return float(max(curve.times.max() for curve in self.curves))

    def _forecast(self, setting: Floats, own: list[int], limit: float, until: float) -> Forecast | None:
        """Curves that reach the limit speak for themselves. Beyond their last point, the other curves help."""
        shared = self.across.forecast(setting) if self.across else None
        alone = self._own_forecast(own) if own else None
        if alone is None or shared is None:
            return alone or shared
        if alone.time_to(limit) > until:
            return shared if shared.time_to(limit) > until else alone
        return replace(shared, equation=alone.equation, values=alone.values) if self.design.has_replicates else alone

    def _is_inside(self, setting: Floats) -> bool:
        tested = self.design.settings
        return bool(((tested.min(axis=0) <= setting) & (setting <= tested.max(axis=0))).all())

    def at(self, setting: Floats) -> TimeToLimit | None:
        """None if no equation is determined there."""
        own = np.flatnonzero(self.design.curves_at(setting)).tolist()
        limit = float(self.limits[own or slice(None)].mean())
        until = max((self.curves[k].times.max() for k in own), default=self._longest)
        forecast = self._forecast(setting, own, limit, until)
        if forecast is None:
            return None
        time = forecast.time_to(limit)
        lower, upper = forecast.interval(limit)
        sketches = [self.curves[k].sketch for k in own or range(len(self.curves))]
        start = np.mean([sketch.first for sketch in sketches])
        change = sum(curve.sketch.change for curve in self.curves)
        passed_by_none = all((curve.values.min() > limit) or (curve.values.max() < limit) for curve in self.curves)
        trend = self.across.forecast(setting, on_the_line=True) if self.across and own else None
        return TimeToLimit(
            setting=setting.tolist(),
            equation=forecast.equation.name,
            time=_finite(time),
            lower=_finite(min(lower, time)),
            upper=_finite(max(upper, time)),
            followed_until=until if own else None,
            extrapolated=time > until or not self._is_inside(setting) or (not own and passed_by_none),
            moves_away=not np.isfinite(time) and (limit - start) * change < 0,
            by_the_trend=_finite(trend.time_to(limit)) if trend else None,
        )

    def bands(self, settings: Floats) -> list[Band]:
        """Over the temperatures of `settings`, for the first few combinations of the other conditions."""
        place = self.design.layout.temperature
        if self.across is None or place is None or not np.ptp(self.design.settings[:, place]):
            return []
        temperatures = np.linspace(settings[:, place].min(), settings[:, place].max(), BAND_POINTS)
        others = settings.copy()
        others[:, place] = temperatures[0]
        limit = float(self.limits.mean())
        bands = []
        for setting in np.unique(others, axis=0)[:MOST_BANDS]:
            along = np.repeat(setting[None], BAND_POINTS, axis=0)
            along[:, place] = temperatures
            forecasts = list(filter(None, (self.across.forecast(point, on_the_line=True) for point in along)))
            if len(forecasts) == BAND_POINTS:
                lower, upper = zip(*(forecast.interval(limit) for forecast in forecasts), strict=True)
                times = [forecast.time_to(limit) for forecast in forecasts]
                bands.append(
                    Band(
                        setting=setting.tolist(),
                        temperatures=temperatures.tolist(),
                        times=times,
                        lower=list(lower),
                        upper=list(upper),
                    )
                )
        return bands
