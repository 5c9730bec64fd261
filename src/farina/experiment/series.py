"""Series: the points of one curve or batch over time.

By its inputs alone, a table of curves is a factorial with many levels of one factor. What sets it apart is that each
curve goes its own way: its points depart together from what its conditions would predict.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import fdtrc

from farina.records import Floats, Indices
from farina.tables.grouping import identical_rows
from farina.tables.hints import suggests_time
from farina.tables.samples import Samples, one_hot

LEAST_CURVES = 3
LEAST_POINTS = 4  # on a curve, along an input that is named as a time
LEAST_LISTED_POINTS = 5  # for the order of the rows to show the curves
LEAST_UNNAMED_POINTS = 7
SURELY_A_CURVE = 8  # points along such an input
SURELY_FROM_ZERO = 6
MOST_ROWS_PER_POINT = 4  # with different inputs
MOST_INPUTS = 30
EARLY = 0.35  # the share of all times among which a whole curve begins
WIDEST_TIME_SPAN = 100  # greatest over least value; doses span more
TESTED_CURVES = 40
TESTED_ROWS = 2000
OWN_TERMS = 3  # of each curve: its level, slope and bend
CHANCE = 1e-3
LEAST_VARIANCE_RATIO = 2  # between the residuals without and with each curve's own course


@dataclass(frozen=True)
class Series:
    time: int
    """Its place among the given columns."""
    curves: Indices
    """Each row's curve."""
    conditions: list[int]
    """The places of the inputs that are constant along every curve."""
    settings: Indices
    """Each row's combination of those."""
    points: float
    """On a typical curve."""
    is_in_order: bool
    """Whether the table lists each curve's points one after another."""


def _count(values: Floats | Indices) -> int:
    return len(np.unique(values))


def points_per_curve(curves: Indices, times: Floats) -> Indices:
    distinct = np.unique(identical_rows(np.column_stack([curves, times])), return_index=True)[1]
    return np.bincount(curves[distinct])


def _typical_points(curves: Indices, times: Floats) -> float:
    return float(np.median(points_per_curve(curves, times)))


def is_constant_along(values: Floats, times: Floats, curves: Indices) -> bool:
    """Whether `values` part the `curves` into whole curves. What is logged along them would cut them into pieces."""
    later = times > np.nanmin(times)  # the start is often measured once for all
    if not later.any() or np.isnan(values[later]).any():
        return False
    parts = identical_rows(np.column_stack([curves[later], values[later]]))
    starts = np.full(parts.max() + 1, np.inf)
    np.minimum.at(starts, parts, times[later])
    start_early = np.mean(starts <= np.quantile(times[later], EARLY)) > 0.9
    return bool(start_early and _typical_points(parts, times[later]) >= 2)


def _combinations(given: Floats, places: list[int]) -> Indices:
    return identical_rows(np.column_stack([np.zeros(len(given)), given[:, places]]))


def _untangled(runs: Indices, times: Floats, others: Floats) -> Indices:
    """A run of rising times may list several curves side by side. Parting those loses none of their points."""
    for values in others.T:
        parted = identical_rows(np.column_stack([runs, values]))
        if _typical_points(parted, times) > 0.75 * _typical_points(runs, times):
            runs = parted
    return runs


def series_along(samples: Samples, time: int) -> Series:
    """The curves that the rows would form along one input, whether or not it is a time."""
    given = samples.given
    times = given[:, time]
    others = [k for k in range(given.shape[1]) if k != time]
    curves: Indices = np.cumsum(np.diff(times, prepend=times[0]) < 0, dtype=np.intp)
    is_in_order = _typical_points(curves, times) >= LEAST_LISTED_POINTS
    if is_in_order:
        curves = _untangled(curves, times, given[:, others])
        conditions = [
            k for k in others if _count(identical_rows(np.column_stack([curves, given[:, k]]))) == _count(curves)
        ]
    if not is_in_order or _count(curves) < LEAST_CURVES:
        is_in_order = False
        conditions = [k for k in others if _count(given[:, k]) <= len(given) / LEAST_POINTS]
        curves = _combinations(given, conditions)
    return Series(
        time, curves, conditions, _combinations(given, conditions), _typical_points(curves, times), is_in_order
    )


def can_be_held_out(samples: Samples, series: Series) -> bool:
    """A curve that is the only one of its category would leave nothing to predict it from."""
    if _count(series.curves) < LEAST_CURVES:
        return False
    first_rows = np.unique(series.curves, return_index=True)[1]
    categories = [k for k in series.conditions if samples.encoding.given[k].levels]
    counts = (np.unique(samples.given[first_rows, k], return_counts=True)[1] for k in categories)
    return all(np.median(curves_per_level) > 1 for curves_per_level in counts)


def _most_crossed_levels(samples: Samples, series: Series) -> int:
    """Of the conditions, if they form a full factorial; else 0."""
    levels = [_count(samples.given[:, k]) for k in series.conditions]
    return max(levels, default=0) if np.prod(levels, dtype=float) == _count(series.settings) else 0


def _has_the_shape(samples: Samples, series: Series, is_named: bool) -> bool:
    if is_named:
        return series.points >= LEAST_POINTS
    levels = _most_crossed_levels(samples, series)
    times = samples.given[:, series.time]
    spans_decades = np.nanmax(times) > WIDEST_TIME_SPAN * times[times > 0].min(initial=np.inf)
    is_like_doses = spans_decades and np.nanmedian(times) < 0.1 * np.nanmax(times)
    return series.points >= max(LEAST_UNNAMED_POINTS, 2 * levels) and not is_like_doses


def _is_plainly_timed(samples: Samples, series: Series) -> bool:
    """Separate runs seldom have many durations, and nobody makes a run of none."""
    starts_at_zero = bool(np.nanmin(samples.given[:, series.time]) == 0)
    return series.is_in_order and series.points >= (SURELY_FROM_ZERO if starts_at_zero else SURELY_A_CURVE)


def _has_few_rows_per_point(samples: Samples, series: Series) -> bool:
    """A survey has many different samples in each year of each kind."""
    points = identical_rows(np.column_stack([series.curves, samples.given[:, series.time]]))
    return _count(identical_rows(samples.given)) <= MOST_ROWS_PER_POINT * _count(points)


def _standardized(values: Floats) -> Floats:
    z: Floats = np.nan_to_num((values - np.nanmean(values)) / (np.nanstd(values) or 1))
    return z


def _crossed(first: Floats, second: Floats) -> Floats:
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)


def _terms(samples: Samples, series: Series, rows: Indices) -> tuple[Floats, Floats]:
    """What any factorial's model would have, and the terms that give each curve a course of its own."""
    given = samples.given[rows]
    ranks = np.unique(given[:, series.time], return_inverse=True)[1]
    degree = min(int(series.points) - 1, ranks.max(), 5)
    time = np.polynomial.legendre.legvander(2 * ranks / max(ranks.max(), 1) - 1, degree)
    straight = {}
    for k, column in enumerate(samples.encoding.given):
        if k != series.time:
            values = given[:, k]
            straight[k] = np.nan_to_num(one_hot(column, values)) if column.levels else _standardized(values)[:, None]
    conditions = [straight[k] for k in series.conditions]
    main_effects = np.hstack([np.ones((len(rows), 1)), *conditions, *map(np.square, conditions)])
    interactions = [_crossed(first, second) for first, second in combinations(conditions, 2)]
    common = np.hstack([_crossed(main_effects, time), *interactions, *straight.values()])
    curves = series.curves[rows]
    own_course = time[:, : min(degree, OWN_TERMS)]
    return common, _crossed((curves[:, None] == np.unique(curves)).astype(float), own_course)


def _residual(x: Floats, y: Floats) -> tuple[float, int]:
    """The sum of squares, and its degrees of freedom."""
    coefficients, _, rank, _ = np.linalg.lstsq(x, y, rcond=1e-9)
    return float(np.square(y - x @ coefficients).sum()), len(y) - int(rank)


def _curves_depart(common: Floats, own: Floats, y: Floats) -> bool:
    """An F test of the curves' own terms, which must also be large enough to matter."""
    without, freedom_without = _residual(common, y)
    left, freedom = _residual(np.hstack([common, own]), y)
    extra = freedom_without - freedom
    if extra < 1 or freedom < 1 or without < 1e-12 * np.square(y - y.mean()).sum():
        return False
    variance = max(left / freedom, 1e-300)
    p = fdtrc(extra, freedom, (without - left) / extra / variance)
    return bool(p < CHANCE and without / freedom_without > LEAST_VARIANCE_RATIO * variance)


def _outputs_show_curves(samples: Samples, series: Series) -> bool:
    tested = np.flatnonzero((series.curves < TESTED_CURVES) & ~np.isnan(samples.given[:, series.time]))
    for k, output in enumerate(samples.outputs):
        rows = samples.with_output(k, tested)
        rows = rows[:: len(rows) // TESTED_ROWS + 1]
        if output.levels or len(rows) < LEAST_CURVES * LEAST_POINTS:
            continue
        y = samples.measured[rows, k]
        common, own = _terms(samples, series, rows)
        scales = [y, np.log(y)] if y.min() > 0 else [y]  # effects that multiply are no curves' own
        if all(_curves_depart(common, own, scaled) for scaled in scales):
            return True
    return False


@dataclass(frozen=True)
class Candidate:
    """Rows that, by their inputs alone, may be curves."""

    series: Series
    is_named: bool
    """Whether its time is named as one."""
    is_certain: bool
    """Whether the outputs need not be asked."""
    can_be_held_out: bool


def shaped_like_series(samples: Samples) -> list[Candidate]:
    """The likeliest first: along a named time, then with most points. No output is read."""
    found = []
    for k, column in enumerate(samples.encoding.given):
        if column.levels or len(samples.encoding.given) > MOST_INPUTS:
            continue
        series = series_along(samples, k)
        is_named = suggests_time(column.name, column.unit)
        if not series.conditions and not series.is_in_order:
            continue
        if not _has_the_shape(samples, series, is_named) or not _has_few_rows_per_point(samples, series):
            continue
        # A measured input differs in every row, so any table would seem to run along it.
        recurs = _count(samples.given[:, k]) <= len(samples.given) / 2
        is_logged = series.is_in_order and bool(series.conditions)
        if is_named or recurs or is_logged:
            is_certain = is_named and _is_plainly_timed(samples, series)
            found.append(Candidate(series, is_named, is_certain, can_be_held_out(samples, series)))
    return sorted(found, key=lambda candidate: (not candidate.is_named, -candidate.series.points))


def likeliest_series(samples: Samples, candidates: list[Candidate]) -> Series | None:
    """The first of `candidates` that is certain, or that the outputs bear out."""
    for candidate in candidates:
        if candidate.is_certain or _outputs_show_curves(samples, candidate.series):
            return candidate.series
    return None
