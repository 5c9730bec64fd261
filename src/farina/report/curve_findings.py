"""What the curves show, in sentences."""

from collections.abc import Iterator

from farina.analysis.curves.forecasts import BATCH_SPREAD, LEVEL
from farina.analysis.curves.moisture import Basis
from farina.analysis.curves.rates import Bounded, Dependence
from farina.analysis.curves.results import ColumnCurves, CurveAnalysis, Limit, Timed
from farina.analysis.curves.shelf_life import TimeToLimit
from farina.kinetics.one_curve import Outcome
from farina.report.numbers import fraction, joined, number, p_statement, setting
from farina.report.results import PartResults
from farina.report.verdicts import Verdict, verdict
from farina.search.evaluation import Evaluation
from farina.search.history import Contender
from farina.search.kinetic import EQUATION
from farina.study import Moisture
from farina.tables.names import split_off_unit, unit_in
from farina.tables.samples import Column

MOST_LISTED_SETTINGS = 8
MOST_LISTED_COLUMNS = 6
POOR_R2 = 0.7
OFF_THE_TREND = 1.25  # a ratio of times
_COUNTED_UNITS = ("hour", "day", "week", "month", "year")
_READINGS = {
    Basis.MASS: "masses",
    Basis.WET: "moisture on a wet basis",
    Basis.DRY: "moisture on a dry basis",
}
_CONTESTS = {
    Verdict.BETTER: "the network predicts better than the equation",
    Verdict.WORSE: "the equation predicts better than the network",
    Verdict.TIE: "neither the equation nor the network is clearly better",
}


def moment(analysis: CurveAnalysis, time: str) -> str:
    """'day 12' or '45 min'."""
    unit = analysis.time_unit
    if unit.removesuffix("s") in _COUNTED_UNITS:
        return f"{unit.removesuffix('s')} {time}"
    return f"{analysis.time.name} {time}" if unit == "time" else f"{time} {unit}"


def value_of(column: Column, value: float) -> str:
    return f"{setting(column.show(value))} {column.unit or unit_in(column.name)}".strip()


def name_of(column: Column) -> str:
    """Without a unit, which stands beside the value."""
    return split_off_unit(column.name)[0]


def conditions_text(conditions: list[Column], values: list[float]) -> str:
    return ", ".join(f"{name_of(own)} = {value_of(own, value)}" for own, value in zip(conditions, values, strict=True))


def limit_text(found: ColumnCurves, limit: Limit) -> str:
    return f"a moisture ratio of {setting(limit.value)}" if limit.is_ratio else value_of(found.column, limit.value)


def interval_text(time: TimeToLimit) -> str:
    if time.lower is None:
        return ""
    return f"{number(time.lower)} or later" if time.upper is None else f"{number(time.lower)} to {number(time.upper)}"


def _never(time: TimeToLimit) -> str:
    return "by the equation it never will" if time.lower is None else "by the equation it may never do so"


def _reaching(analysis: CurveAnalysis, timed: Timed) -> str:
    found, limit, time = timed
    name = name_of(found.column)
    target = limit_text(found, limit)
    until = time.followed_until
    if time.moves_away:
        return f"{name} moves away from {target}, and is on the far side of it from the start"
    interval = f" ({LEVEL:.0%} interval: {interval_text(time)})" if time.lower is not None else ""
    when = moment(analysis, number(time.time))
    if until is not None and (time.time is None or time.time > until):
        rest = f"the equation alone puts that at {when}" if time.time is not None else _never(time)
        return f"{name} has not reached {target} by {moment(analysis, setting(until))}; {rest}{interval}"
    if time.time is None:
        return f"by the equation, {name} never reaches {target}{interval}"
    resting = ". This lies beyond the data, and rests on the equation" if time.extrapolated else ""
    return f"{name} reaches {target} at {when}{interval}{resting}"


def _time_line(analysis: CurveAnalysis, timed: list[Timed]) -> str:
    first, *others = timed
    time = first[2]
    where = conditions_text(analysis.conditions, time.setting)
    if where and time.followed_until is None:
        where += " (not tested)"
    line = f"At {where}: {_reaching(analysis, first)}." if where else f"{_reaching(analysis, first)}."
    if not others:
        return line
    if time.time is None:
        return f"{line} Nor is any other limit reached."
    latest = float("inf") if time.upper is None else time.upper
    close = [found.column.name for found, _, other in others if other.lower is not None and other.lower < latest]
    return f"{line} It fails first" + (f", though {joined(close)} may do so too." if close else ".")


def _off_the_trend(analysis: CurveAnalysis, tested: list[TimeToLimit]) -> Iterator[str]:
    """Without it, a time at an untested setting could seem to contradict the tested one beside it."""
    ratios = [
        (max(own.time / own.by_the_trend, own.by_the_trend / own.time), own)
        for own in tested
        if own.time and own.by_the_trend and not own.extrapolated
    ]
    ratio, own = max(ratios, key=lambda pair: pair[0], default=(1.0, None))
    if own and ratio > OFF_THE_TREND:
        yield (
            "Untested settings follow the trend across all curves, which the tested ones do not follow closely: at"
            f" {conditions_text(analysis.conditions, own.setting)} it gives"
            f" {moment(analysis, number(own.by_the_trend))}, where the data give {moment(analysis, number(own.time))}."
            " So go by their intervals."
        )


def times_to_limit(analysis: CurveAnalysis) -> list[str]:
    """Those that were asked for come first. Of many tested settings, the first and the last to fail."""
    by_setting = analysis.times_by_setting()
    asked = [timed for timed in by_setting if timed[0][2].followed_until is None]
    tested = [timed for timed in by_setting if timed[0][2].followed_until is not None]
    shown = asked[:MOST_LISTED_SETTINGS]
    mismatch = list(_off_the_trend(analysis, [timed[0][2] for timed in tested])) if asked else []
    if len(tested) > MOST_LISTED_SETTINGS:
        tested.sort(key=lambda timed: float("inf") if timed[0][2].time is None else timed[0][2].time)
        tested = [tested[0], tested[-1]]
    lines = [_time_line(analysis, timed) for timed in shown + tested]
    if len(lines) < len(by_setting):
        lines.append(f"tables/time_to_limit.csv has all {len(by_setting)} settings.")
    return lines + mismatch


def _best_equation(found: ColumnCurves) -> str:
    best = found.standings[0]
    count = len(found.curves)
    name = found.column.name
    if not best.fitted:
        return f"No equation could be determined for {name}."
    quality = f"R² {fraction(best.r2)}, RMSE {number(best.rmse)}"
    if count == 1:
        return f"{name} is described best by the {best.equation} equation ({quality})."
    return (
        f"The {count} curves of {name} are described best by the {best.equation} equation (mean {quality}; first by"
        f" AICc for {best.best_in} of them)."
    )


def best_equations(analysis: CurveAnalysis) -> list[str]:
    return [_best_equation(found) for found in analysis.columns[:MOST_LISTED_COLUMNS]]


def _bounded(bounded: Bounded, unit: str = "") -> str:
    return f"{number(bounded.value)}{unit} ({number(bounded.lower)} to {number(bounded.upper)})"


def _dependence(analysis: CurveAnalysis, subject: str, dependence: Dependence) -> Iterator[str]:
    if law := dependence.arrhenius:
        assert analysis.temperature is not None
        around = value_of(analysis.conditions[analysis.temperature], law.around)
        yield (
            f"{subject} has an activation energy of {_bounded(law.energy, ' kJ/mol')}, and around {around} a Q10 of"
            f" {_bounded(law.q10)}."
        )
    for own in dependence.ratios[:MOST_LISTED_SETTINGS]:
        yield (
            f"{subject} at {conditions_text([own.condition], [own.at])} is {_bounded(own.ratio, ' times')} that at"
            f" {value_of(own.condition, own.against)}."
        )


def rate_findings(analysis: CurveAnalysis) -> list[str]:
    lines: list[str] = []
    for found in analysis.columns[:MOST_LISTED_COLUMNS]:
        if found.shape and found.shape.r2 >= POOR_R2:
            lines += _dependence(analysis, f"The rate of {found.column.name}", found.shape.dependence)
            if found.shape.own_levels:
                levels = joined(found.shape.own_levels)
                lines.append(f"Beside their rate, the curves of {found.column.name} differ in the equation's {levels}.")
        if values := sorted({own.value for own in found.diffusivities}):
            extent = " to ".join(dict.fromkeys(map(number, (values[0], values[-1]))))
            lines.append(f"The effective diffusivity is {extent} m²/s.")
        if found.of_diffusivity and found.of_diffusivity.arrhenius:
            lines.append(next(_dependence(analysis, "The diffusivity", found.of_diffusivity)))
    return lines


def equation_contests(results: PartResults) -> list[str]:
    lines = []
    for found in results.evaluated[:MOST_LISTED_COLUMNS]:
        if EQUATION in found.models:
            errors = f"RMSE {number(found.error(EQUATION))} and {number(found.error(Contender.NETWORK))}"
            p = found.p(Contender.NETWORK, EQUATION)
            detail = f"held out, the equation and the network have {errors}" + (f", {p_statement(p)}" if p else "")
            outcome = _CONTESTS[verdict(found, Contender.NETWORK, EQUATION)]
            lines.append(f"{found.output.name}: {outcome} ({detail}).")
    return lines


def equilibrium_text(found: ColumnCurves, moisture: Moisture) -> str:
    if moisture.equilibrium is not None:
        return setting(moisture.equilibrium)
    if found.basis is not Basis.MASS:
        return "0"
    return "the dry mass" if moisture.initial else "each curve's least mass"


def curve_assumptions(analysis: CurveAnalysis, moisture: Moisture | None) -> list[str]:
    moisture = moisture or Moisture()
    lines = []
    for found in analysis.columns[:MOST_LISTED_COLUMNS]:
        if found.basis in _READINGS:
            assert found.basis
            lines.append(
                f"{found.column.name} is taken as {_READINGS[found.basis]} in drying, and fitted as a moisture ratio"
                f" that ends at {equilibrium_text(found, moisture)} ('moisture' changes that; 'equations: change'"
                " undoes it)."
            )
    return lines


def _cautions(found: ColumnCurves) -> Iterator[str]:
    name = found.column.name
    best = found.standings[0]
    shape = found.shape
    if best.r2 is not None and best.r2 < POOR_R2:
        yield f"No equation follows {name} closely (R² {fraction(best.r2)}), so its rates and times mean little."
    elif shape and shape.r2 < POOR_R2:
        yield f"The curves of {name} do not share one shape (R² {fraction(shape.r2)}), so their rates do not compare."
    elif len(found.curves) > 1 and not shape:
        yield f"No one equation could be determined for all curves of {name}, so their rates are not compared."
    if unfitted := [curve.name for curve in found.curves if curve.fits[0].outcome is not Outcome.FITTED]:
        yield f"No equation is determined for {name} in: {'; '.join(unfitted[:3])}{'; and more' * (len(unfitted) > 3)}."
    if shape and shape.entangled:
        yield f"The curves of {name} cannot tell the effect of {joined(shape.entangled)} from that of other conditions."


def curve_cautions(analysis: CurveAnalysis) -> list[str]:
    lines = [line for found in analysis.columns for line in _cautions(found)]
    shapes = [found.shape for found in analysis.columns if found.shape]
    if any(shape.freedom == 0 for shape in shapes):
        lines.append(
            "No curve is left over to show how batches differ, so intervals across curves assume that their rates"
            f" differ by about {BATCH_SPREAD:.0%}. Replicate curves would measure it."
        )
    return lines


def curve_answers(results: PartResults) -> dict[str, list[str]]:
    """By the question that they answer."""
    analysis = results.find(CurveAnalysis)
    if analysis is None:
        return {}
    return {
        "When is the limit reached?": times_to_limit(analysis),
        "Which equation fits?": best_equations(analysis),
        f"What sets the rate? ({LEVEL:.0%} intervals)": rate_findings(analysis),
    }


def curve_remarks(results: PartResults) -> tuple[list[str], list[str]]:
    """What was assumed, and what to be careful about."""
    analysis = results.find(CurveAnalysis)
    if analysis is None or results.study.curves is None:
        return [], []
    return curve_assumptions(analysis, results.study.curves.moisture), curve_cautions(analysis)


def curve_headlines(results: PartResults) -> list[str]:
    """For the console, after a model's own lines."""
    assumed, careful = curve_remarks(results)
    lines = [line for lines in curve_answers(results).values() for line in lines]
    contests = equation_contests(results) if lines and results.find(Evaluation) else []
    return [*lines, *contests, *assumed, *careful]
