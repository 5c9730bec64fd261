"""The settings to run, and the confirmation runs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from farina.analysis.goals import ColumnGoal, Goals
from farina.analysis.optimum import Offer, Optimum, Reason
from farina.analysis.process import ProcessAnalysis
from farina.analysis.rivals import Predictor
from farina.records import Floats
from farina.report.advice import predictor_names, recommendation
from farina.report.document import Block, Blocks, Figure, Folded, Points, TableColumn, Text, csv_files, table
from farina.report.figures import optimum as figures
from farina.report.numbers import fraction, joined, setting
from farina.report.results import PartResults
from farina.report.sections.confirmation import MOST_PRINTED_FACTORS, confirmation
from farina.report.sections.maps import maps_of_model
from farina.tables.samples import Column


def _wish(wanted: ColumnGoal) -> str:
    goal = wanted.goal
    name = wanted.column.name
    aims = {
        "minimize": f"minimize {name}",
        "maximize": f"maximize {name}",
        "target": f"bring {name} to {goal.target}",
        "within": f"keep {name}",
    }
    details = []
    if goal.min is not None:
        details.append(f"at least {goal.min:g}")
    if goal.max is not None:
        details.append(f"at most {goal.max:g}")
    if goal.weight != 1:
        details.append(f"weight {goal.weight:g}")
    return f"{aims[goal.aim]} ({', '.join(details)})" if details else aims[goal.aim]


@dataclass(frozen=True, kw_only=True)
class _Line:
    """Of a table of settings. A second opinion on the line above has no setting of its own."""

    title: str = ""
    given: Floats | None = None
    outputs: Floats
    desirability: float | None = None
    is_extrapolated: bool = False

    def input(self, place: int, column: Column) -> float | str | None:
        return None if self.given is None else column.show(self.given[place])

    def output(self, place: int) -> float:
        return float(self.outputs[place])


def _printed_inputs(optimum: Optimum) -> list[tuple[int, Column]]:
    """The first ones and all that have a goal, by their places in `Goals.with_formulas`."""
    aimed_at = [wanted.column.name for wanted in optimum.goals.on_inputs]
    inputs = optimum.goals.with_formulas(optimum.setting).inputs
    return [(k, column) for k, column in enumerate(inputs) if k < MOST_PRINTED_FACTORS or column.name in aimed_at]


def _lines_of(offer: Offer, goals: Goals) -> list[_Line]:
    (given,) = goals.with_formulas(offer.setting).given
    (predicted,) = offer.setting.decided
    outside = bool(offer.setting.extrapolated[0])
    if offer.measured is not None:
        return [
            _Line(title=f"{offer.name}, as predicted", given=given, outputs=predicted),
            _Line(title="…as measured", outputs=offer.measured, desirability=offer.desirability),
        ]
    return [
        _Line(
            title=offer.name, given=given, outputs=predicted, desirability=offer.desirability, is_extrapolated=outside
        )
    ]


def _settings_table(caption: str, lines: list[_Line], optimum: Optimum, sources: list[str]) -> Block:
    columns: list[TableColumn[_Line]] = [TableColumn("Choice", lambda line: line.title)]
    for place, column in _printed_inputs(optimum):
        columns.append(TableColumn(column.label, partial(_Line.input, place=place, column=column), setting))
    for output in optimum.goals.outputs:
        place = optimum.setting.place(output)
        columns.append(TableColumn(output.label, partial(_Line.output, place=place), setting))
    columns.append(TableColumn("Desirability", lambda line: line.desirability, fraction))
    columns.append(TableColumn("Extrapolated", lambda line: line.is_extrapolated or None))
    return table(caption, lines, columns, sources)


def _choices(optimum: Optimum) -> Blocks:
    lines = [line for offer in optimum.offers if offer.by_rival is None for line in _lines_of(offer, optimum.goals)]
    caption = "Settings to choose from, with the selected model's predictions. Desirability scores them from 0 to 1."
    if any(offer.reason is Reason.KNEE for offer in optimum.offers):
        caption += " The knee is the compromise past which a small gain in one goal costs much in another."
    if optimum.with_margin:
        caption += " With a margin, the prediction intervals meet the limits too."
    yield _settings_table(caption, lines, optimum, csv_files("choices"))
    if optimum.front is not None and len(optimum.front) > 1:
        front = optimum.goals.with_formulas(optimum.front)
        lines = [
            _Line(given=front.given[k], outputs=front.decided[k], is_extrapolated=bool(front.extrapolated[k]))
            for k in range(len(front))
        ]
        caption = "The Pareto front: no goal can improve here unless another suffers."
        yield Folded(
            f"The Pareto front, {len(front)} settings", [_settings_table(caption, lines, optimum, csv_files("pareto"))]
        )


@dataclass(frozen=True)
class _Aspect:
    """A line of the table that has a column for each model's optimum."""

    title: str
    text: Callable[[Offer], str]


def _factor_aspect(place: int, column: Column, goals: Goals) -> _Aspect:
    return _Aspect(column.label, lambda offer: setting(column.show(goals.with_formulas(offer.setting).given[0, place])))


def _output_aspects(output: Column, place: int, selected: str) -> tuple[_Aspect, _Aspect]:
    return (
        _Aspect(f"{output.label}, by that model", lambda offer: setting(offer.own_predictions[place])),
        _Aspect(f"{output.label}, by the {selected}", lambda offer: setting(offer.setting.decided[0, place])),
    )


def _column_of(name: str, offer: Offer) -> TableColumn[_Aspect]:
    return TableColumn(name.capitalize(), lambda aspect: aspect.text(offer))


def _side_by_side(results: PartResults, optimum: Optimum) -> Blocks:
    names = predictor_names(results)
    offers = optimum.by_model
    selected = names[Predictor.SELECTED]
    if len(offers) > 1:
        pairs = [_output_aspects(output, optimum.setting.place(output), selected) for output in optimum.goals.outputs]
        aspects = [
            *(_factor_aspect(place, column, optimum.goals) for place, column in _printed_inputs(optimum)),
            *(own for own, _ in pairs),
            *(by_selected for _, by_selected in pairs),
            _Aspect(f"Desirability, by the {selected}", lambda offer: fraction(offer.desirability)),
        ]
        if any(offer.setting.extrapolated[0] for offer in offers.values()):
            aspects.append(_Aspect("Extrapolated", lambda offer: setting(bool(offer.setting.extrapolated[0]))))
        columns: list[TableColumn[_Aspect]] = [TableColumn("Optimum of the", lambda aspect: aspect.title)]
        columns += [_column_of(names[model], offer) for model, offer in offers.items()]
        yield table(
            "Each model's own optimum, under the same goals and limits.", aspects, columns, sources=csv_files("optima")
        )
    for rival in optimum.rivals:
        if rival not in offers:
            yield Text(f"By the {names[rival]}, no setting meets the limits.")
    if not optimum.obstacles and Predictor.SURFACE not in optimum.rivals:
        yield Text("The response surface has no optimum here, because these rows do not determine its shape.")


def _front_figures(optimum: Optimum) -> Blocks:
    front = optimum.front
    if front is None or len(front) < 2 or len(optimum.goals.each) < 2:
        return
    yield Figure(
        "trade_offs",
        "What one goal costs another along the front.",
        partial(figures.trade_offs, optimum, front),
        sources=csv_files("pareto"),
    )
    yield Figure(
        "parallel_coordinates",
        "Each line is a setting of the front; the thick one is recommended.",
        partial(figures.parallel_coordinates, optimum, front),
        sources=csv_files("pareto"),
    )
    yield Figure(
        "hypervolume",
        "The search has converged where the population's hypervolume levels off.",
        partial(figures.hypervolume, optimum),
        sources=csv_files("hypervolume"),
    )


def optimum(results: PartResults) -> Blocks:
    process = results.find(ProcessAnalysis)
    if process is None:
        return
    if found := process.optimum:
        yield Text(f"The goals: {joined(list(map(_wish, found.goals.each)), 20)}.")
        yield Points(recommendation(results))
        yield from _choices(found)
        yield from _side_by_side(results, found)
        yield from maps_of_model(results, found)
        yield from _front_figures(found)
    if process.confirmed:
        yield from confirmation(results, process.confirmed)
