"""The first screen."""

from dataclasses import replace
from functools import partial

from farina.metrics import RegressionMetrics
from farina.report import findings
from farina.report.advice import optimum_of, recommendation
from farina.report.cautions import cautions
from farina.report.curve_findings import curve_answers, curve_remarks, equation_contests
from farina.report.document import Block, Blocks, Figure, Links, Points, TableColumn, Text, table
from farina.report.figures import parts as figures
from farina.report.numbers import fraction
from farina.report.results import PartResults
from farina.report.sections.scores import ERROR_RATE, OUTPUT, R2, RMSE, Score
from farina.report.verdicts import Verdict, against_regression, best_regression, model_name
from farina.search.history import Contender
from farina.search.uncertainty import LEVEL

_WHICH_SETTING = "Which setting should I run?"
_ASSUMED = "What was set aside or assumed?"
_CAREFUL = "What should I be careful about?"
_VERDICTS = {Verdict.BETTER: "better", Verdict.WORSE: "worse", Verdict.TIE: "no better"}


def _answer(question: str, lines: list[str]) -> Blocks:
    if lines:
        yield Text(question, "heading")
        yield Points(lines)


def _about_curves(results: PartResults) -> Blocks:
    for question, lines in curve_answers(results).items():
        yield from _answer(question, lines)


def _contests(results: PartResults) -> Blocks:
    """Only a reader who asked about curves knows of an equation. To others it is one more rival, which needs a word."""
    with_regression = findings.contests(results)
    with_equation = equation_contests(results)
    if results.study.curves:
        yield from _answer("Does a network beat regression?", with_regression)
        yield from _answer("Does a network beat the equation?", with_equation)
        return
    if with_equation and (curves := results.experiment.samples.curves):
        introduction = (
            f"The rows are curves along {curves.time}, so a kinetic equation was tried too, of the"
            " kind that describes drying, storage or growth."
        )
        with_equation = [f"{introduction} For {with_equation[0]}", *with_equation[1:]]
    yield from _answer("Does a network beat regression?", [*with_regression, *with_equation])


def summary(results: PartResults) -> Blocks:
    """A study with goals asks for a setting, so that comes first."""
    advice = list(_answer(_WHICH_SETTING, recommendation(results)))
    accuracy = list(_answer("How well is it predicted?", findings.accuracies(results)))
    curves = list(_about_curves(results))
    yield from advice + accuracy + curves if optimum_of(results) else curves + accuracy + advice
    assumed, careful = curve_remarks(results)
    yield from _answer(_ASSUMED, [*findings.assumptions(results), *assumed])
    yield from _answer("Which inputs matter?", findings.leading_inputs(results))
    yield from _contests(results)
    yield from _answer(_CAREFUL, [*careful, *cautions(results)])


def _r2_on_all_rows(score: Score) -> float | None:
    widest = [sample for sample in score.found.in_sample if sample.model is Contender.SELECTED][-1]
    return widest.metrics.r2 if isinstance(widest.metrics, RegressionMetrics) else None


def _against_regression(score: Score) -> str:
    return _VERDICTS[against_regression(score.found, Contender.SELECTED).verdict]


def _parts_table(parts: list[PartResults], sources: list[str]) -> Block:
    scores = [
        replace(Score.held_out(found, Contender.SELECTED), part=part.problem.name)
        for part in parts
        for found in part.evaluated
    ]
    columns: list[TableColumn[Score]] = [
        TableColumn("Part", lambda score: score.part),
        OUTPUT,
        TableColumn("Held-out rows", lambda score: score.metrics.n),
        replace(R2, heading="Held-out R²"),
        TableColumn("R², all rows", _r2_on_all_rows, fraction),
        replace(RMSE, heading="Held-out RMSE"),
        ERROR_RATE,
        TableColumn("Best regression", lambda score: model_name(best_regression(score.found), score.found.output)),
        TableColumn("Its error", lambda score: score.found.error(best_regression(score.found))),
        TableColumn("Model against it", _against_regression),
    ]
    return table("The selected model of each part.", scores, columns, sources)


def comparison_of_parts(whole: PartResults, parts: dict[str, PartResults]) -> Blocks:
    advice = [f"{part.problem.name}: {line}" for part in parts.values() for line in recommendation(part)]
    yield from _answer(_WHICH_SETTING, advice)
    yield Text("How well is each part predicted?", "heading")
    yield Text(
        f"The study was run {len(parts)} times. Held-out figures tell how well new samples are predicted; those over"
        " all rows include rows that the model was trained on."
    )
    caption = f"The held-out error of each part, with its {LEVEL:.0%} interval. Lower is better."
    if len(parts) > figures.MOST_PARTS:
        caption += f" The first {figures.MOST_PARTS} parts are drawn."
    evaluated = {part.problem.name: part.evaluated for part in parts.values()}
    yield Figure("parts", caption, partial(figures.errors, evaluated))
    yield _parts_table(list(parts.values()), [f"{folder}/tables/metrics.csv" for folder in parts])
    yield Text("Each part's own report", "heading")
    yield Links({part.problem.name: f"{folder}/report.html" for folder, part in parts.items()})
    yield from _about_curves(whole)
    assumed, careful = curve_remarks(whole)
    assumed += [f"{part.problem.name}: {line}" for part in parts.values() for line in findings.assumptions(part)]
    careful += [line for part in parts.values() for line in cautions(part)]
    yield from _answer(_ASSUMED, assumed)
    yield from _answer(_CAREFUL, list(dict.fromkeys(careful)))
