"""Curves over time: equations, rates, and the time to a limit."""

import math
from functools import partial

from farina.analysis.curves.diffusivity import Diffusivity
from farina.analysis.curves.fits import CurveFit, Standing
from farina.analysis.curves.forecasts import LEVEL
from farina.analysis.curves.rates import Bounded
from farina.analysis.curves.results import ColumnCurves, CurveAnalysis, FittedCurve, Timed
from farina.kinetics.one_curve import Outcome
from farina.report.curve_findings import interval_text, limit_text, moment, value_of
from farina.report.document import Block, Blocks, Figure, Folded, TableColumn, Text, csv_files, table
from farina.report.figures import curves as figures
from farina.report.figures.style import COLORS
from farina.report.numbers import fraction, joined, number, setting
from farina.report.results import PartResults

MOST_DETAILED_COLUMNS = 6
MOST_RANKED_CURVES = 6
Fitted = tuple[FittedCurve, CurveFit]
Named = tuple[str, str, Bounded]


def _curve_figures(analysis: CurveAnalysis) -> Blocks:
    caption = "The measured points, each curve with the equation that fits it best."
    if any(found.limit for found in analysis.columns):
        caption += " A dashed line is the limit."
    sources = csv_files("curve_parameters")
    count = len(figures.settings_of(analysis.columns))
    if count <= len(COLORS):
        yield Figure("curves_1", caption, partial(figures.few_settings, analysis), sources)
        return
    caption += f" Legends give {joined([column.name for column in analysis.conditions])}."
    if count > (most := figures.PER_PANEL * figures.MOST_PANELS):
        caption += f" The first {most} of {count} settings are drawn."
    for k, found in enumerate(analysis.columns[:MOST_DETAILED_COLUMNS], 1):
        draw = partial(figures.many_settings, analysis, found)
        yield Figure(f"curves_{k}", f"{found.column.name}. {caption}", draw, sources)


def _standing_of_time(analysis: CurveAnalysis, timed: Timed) -> str:
    time = timed[2]
    if time.followed_until is None:
        return "not tested; rests on the equation" if time.extrapolated else "not tested"
    if time.moves_away:
        return "moves away from the limit"
    return f"not reached by {moment(analysis, setting(time.followed_until))}" if time.extrapolated else "reached"


def _times(analysis: CurveAnalysis) -> Blocks:
    rows = [timed for at_setting in analysis.times_by_setting() for timed in at_setting]
    if not rows:
        return

    def condition(place: int) -> TableColumn[Timed]:
        column = analysis.conditions[place]
        return TableColumn(column.label, lambda timed: column.show(timed[2].setting[place]), setting)

    unit = f" ({analysis.time_unit})" if analysis.time_unit != "time" else ""
    columns: list[TableColumn[Timed]] = [
        *map(condition, range(len(analysis.conditions))),
        TableColumn("Column", lambda timed: timed[0].column.name),
        TableColumn("Limit", lambda timed: limit_text(timed[0], timed[1])),
        TableColumn(f"Time{unit}", lambda timed: "never" if timed[2].time is None else timed[2].time),
        TableColumn(f"{LEVEL:.0%} interval", lambda timed: interval_text(timed[2])),
        TableColumn("In the data", partial(_standing_of_time, analysis)),
        TableColumn("Equation", lambda timed: timed[2].equation),
    ]
    yield Text("Time to the limit", "heading")
    caption = (
        "The time to each limit; at each setting, the first to fail comes first. An interval is for a new batch, except"
        " at a tested setting where no curve was replicated: there it is for the measured curve."
    )
    yield table(caption, rows, columns, csv_files("time_to_limit"))
    drawable = [
        found
        for found in analysis.columns
        if found.limit and any(0 < time < math.inf for band in found.limit.bands for time in band.times)
    ]
    if drawable:
        caption = (
            f"The time to the limit against temperature, with its {LEVEL:.0%} band for a new batch. Filled points were"
            " tested, and open ones were not. Where the line ends, the equation never reaches the limit."
        )
        yield Figure("shelf_life", caption, partial(figures.shelf_life, analysis, drawable), csv_files("time_to_limit"))


def _standings(found: ColumnCurves) -> Block:
    count = len(found.curves)
    mean = "Mean " if count > 1 else ""
    columns: list[TableColumn[Standing]] = [
        TableColumn("Equation", lambda own: own.equation),
        TableColumn("Formula", lambda own: found.equations[own.equation].formula.replace(" * ", "·")),
        TableColumn("Source", lambda own: found.equations[own.equation].source),
        TableColumn("Determined", lambda own: f"{own.fitted} of {count}" if count > 1 else bool(own.fitted)),
        TableColumn("Best in", lambda own: own.best_in if count > 1 else None),
        TableColumn(f"{mean}R²", lambda own: own.r2, fraction),
        TableColumn(f"{mean}RMSE", lambda own: own.rmse),
        TableColumn(f"{mean}reduced χ²" if mean else "Reduced χ²", lambda own: own.chi2),
        TableColumn(f"{mean}AICc", lambda own: own.aicc),
    ]
    what = f"the moisture ratio of {found.column.name}" if found.is_converted else found.column.name
    caption = f"The equations for {what}, by their rank in AICc. The figures are of the fitted points themselves."
    return table(caption, found.standings, columns, csv_files("curve_fits"))


def _with_error(fit: CurveFit, place: int) -> str:
    value = number(fit.values[place], 4)
    return f"{value} ± {number(fit.errors[place], 2)}" if fit.errors else value


def _parameters_text(found: ColumnCurves, fitted: Fitted) -> str:
    fit = fitted[1]
    if fit.outcome is not Outcome.FITTED:
        return fit.outcome.value
    units = found.equations[fit.equation].units
    return "; ".join(f"{name} = {_with_error(fit, k)} {unit}".strip() for k, (name, unit) in enumerate(units.items()))


def _parameters(found: ColumnCurves) -> Block:
    """Every equation for a few curves; for many, the best overall."""
    best = found.standings[0].equation
    are_few = len(found.curves) <= MOST_RANKED_CURVES
    rows = [(curve, fit) for curve in found.curves for fit in curve.fits if are_few or fit.equation == best]

    def if_fitted(fit: CurveFit, value: float | None) -> float | None:
        return value if fit.outcome is Outcome.FITTED else None

    columns: list[TableColumn[Fitted]] = [
        TableColumn("Curve", lambda row: row[0].name if len(found.curves) > 1 else None),
        TableColumn("Equation", lambda row: row[1].equation if are_few else None),
        TableColumn("Parameters ± standard error", partial(_parameters_text, found)),
        TableColumn("R²", lambda row: if_fitted(row[1], row[1].r2), fraction),
        TableColumn("RMSE", lambda row: if_fitted(row[1], row[1].rmse)),
        TableColumn("Reduced χ²", lambda row: if_fitted(row[1], row[1].chi2)),
        TableColumn("AICc", lambda row: if_fitted(row[1], row[1].aicc)),
    ]
    which = "Each equation, the best first," if are_few else f"The {best} equation"
    caption = f"{which} on each curve of {found.column.name}."
    return table(caption, rows, columns, csv_files("curve_parameters", "curve_fits"))


def _effects(analysis: CurveAnalysis, found: ColumnCurves) -> list[Named]:
    rows = []
    dependences = {found.column.name: found.shape and found.shape.dependence, "diffusivity": found.of_diffusivity}
    for subject, dependence in dependences.items():
        if dependence and (law := dependence.arrhenius):
            assert analysis.temperature is not None
            rows.append((subject, "Activation energy (kJ/mol)", law.energy))
            rows.append(
                (subject, f"Q10 around {value_of(analysis.conditions[analysis.temperature], law.around)}", law.q10)
            )
        for own in dependence.ratios if dependence else []:
            ends = [value_of(own.condition, value) for value in (own.at, own.against)]
            rows.append((subject, f"Ratio, {own.condition.name} {ends[0]} to {ends[1]}", own.ratio))
    return rows


def _shape_text(found: ColumnCurves) -> str:
    shape = found.shape
    assert shape
    rate = f"rate ({shape.rate})" if shape.rate else "rate"
    own = joined([rate, *shape.own_levels])
    return (
        f"{found.column.name}: the {shape.equation} equation, each curve with its own {own} (R² {fraction(shape.r2)})"
    )


def _rates(analysis: CurveAnalysis) -> Blocks:
    rows = [row for found in analysis.columns for row in _effects(analysis, found)]
    if not rows:
        return
    yield Text("Rates", "heading")
    if shapes := [_shape_text(found) for found in analysis.columns if found.shape]:
        yield Text(f"To compare their rates, the curves were fitted together. {'. '.join(shapes)}.")
    columns: list[TableColumn[Named]] = [
        TableColumn("Of", lambda row: row[0]),
        TableColumn("Effect", lambda row: row[1]),
        TableColumn("Estimate", lambda row: row[2].value),
        TableColumn(f"{LEVEL:.0%} interval", lambda row: f"{number(row[2].lower)} to {number(row[2].upper)}"),
    ]
    caption = "How the rates depend on the conditions. The intervals count curves, not points."
    yield table(caption, rows, columns, csv_files("curve_effects"))
    if drawable := [found for found in analysis.columns if found.shape and found.shape.dependence.arrhenius]:
        caption = f"The Arrhenius plot: each curve's rate with its {LEVEL:.0%} interval, and the fitted line."
        yield Figure("arrhenius", caption, partial(figures.arrhenius, analysis, drawable), csv_files("curve_rates"))


def _diffusivities(found: ColumnCurves) -> Blocks:
    columns: list[TableColumn[Diffusivity]] = [
        TableColumn("Curve", lambda own: own.curve),
        TableColumn("Effective diffusivity (m²/s)", lambda own: own.value),
        TableColumn("Standard error", lambda own: own.se, partial(number, digits=2)),
        TableColumn("Points", lambda own: own.points),
    ]
    if found.diffusivities:
        caption = "Effective diffusivity, from the slope of ln MR."
        if lacking := len(found.curves) - len(found.diffusivities):
            caption += f" {lacking} curve(s) have too few falling points for one."
        yield table(caption, found.diffusivities, columns, csv_files("curve_diffusivity"))


def curves(results: PartResults) -> Blocks:
    analysis = results.find(CurveAnalysis)
    if analysis is None:
        return
    yield from _curve_figures(analysis)
    yield from _times(analysis)
    yield Text("Equations", "heading")
    for place, found in enumerate(analysis.columns):
        if place < MOST_DETAILED_COLUMNS:
            yield _standings(found)
            yield Folded(f"Parameters for {found.column.name}", [_parameters(found)], is_for_paper=True)
        else:
            yield Folded(f"Equations for {found.column.name}", [_standings(found)])
        yield from _diffusivities(found)
    yield from _rates(analysis)
