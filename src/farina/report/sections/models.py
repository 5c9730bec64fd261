"""The models side by side, and the diagnostics of the selected one."""

from dataclasses import replace
from functools import partial

from farina.report.document import Block, Blocks, Figure, Folded, TableColumn, Text, csv_files, table
from farina.report.experiment_notes import question
from farina.report.figures import diagnostics as figures
from farina.report.methods import validation_method
from farina.report.numbers import fraction, p_value, percent
from farina.report.results import PartResults
from farina.report.sections.scores import ERRORS, OUTPUT, Score
from farina.report.verdicts import model_name
from farina.search.evaluation import OutputEvaluation
from farina.search.history import Contender
from farina.search.uncertainty import LEVEL

MOST_UNFOLDED_OUTPUTS = 5
MOST_UNFOLDED_CLASSES = 12


def _against_selected(score: Score) -> float | None:
    return None if score.model == Contender.SELECTED else score.found.p(Contender.SELECTED, score.model)


def _contest(found: OutputEvaluation, is_blend: bool) -> Block:
    """Outside a blend, the single network is the selected model."""
    scores = [Score.held_out(found, model) for model in found.models if is_blend or model != Contender.NETWORK]
    caption = (
        f"{found.output.label}, on {found.selected.n:,} held-out rows, with {LEVEL:.0%} intervals in brackets."
        " A p below 0.05 means that the difference from"
        " the selected model is larger than the noise."
    )
    columns: list[TableColumn[Score]] = [
        TableColumn("Model", lambda score: model_name(score.model, found.output)),
        *ERRORS,
        TableColumn("p", _against_selected, p_value),
    ]
    return table(caption, scores, columns, csv_files("metrics", "comparison"))


def _seen_and_unseen(evaluated: list[OutputEvaluation]) -> Block:
    scores = []
    for found in evaluated:
        scores.append(replace(Score.held_out(found, Contender.SELECTED), coverage=found.coverage))
        if found.with_odd_cells:
            metrics = found.with_odd_cells.models[Contender.SELECTED].metrics
            scores.append(Score(found, Contender.SELECTED, metrics, "held-out, with odd cells"))
        seen = [sample for sample in found.in_sample if sample.model is Contender.SELECTED]
        scores += [Score(found, sample.model, sample.metrics, sample.rows) for sample in seen]
    caption = (
        "The selected model on rows that it has and has not seen. Only the held-out figures tell how well it predicts."
        " Coverage is the share of rows inside their interval."
    )
    columns: list[TableColumn[Score]] = [
        OUTPUT,
        TableColumn("Rows", lambda score: score.rows),
        TableColumn("n", lambda score: score.metrics.n),
        *ERRORS,
        TableColumn("Coverage", lambda score: score.coverage, percent),
    ]
    return table(caption, scores, columns, csv_files("metrics"))


def models(results: PartResults) -> Blocks:
    yield Text(
        f"Every model is judged {question(results.experiment)}, by {validation_method(results)}."
        " The selected model is the one in model.json; its figures cover the whole search that chose it."
    )
    contests = [_contest(found, results.selection.is_blend) for found in results.evaluated]
    yield from contests[:MOST_UNFOLDED_OUTPUTS]
    if others := contests[MOST_UNFOLDED_OUTPUTS:]:
        yield Folded(f"The other {len(others)} outputs", others)
    yield _seen_and_unseen(results.evaluated)


def _classes(found: OutputEvaluation, count: int) -> Blocks:
    name = found.output.name
    yield Figure(
        f"confusion_{count}",
        f"Held-out rows by measured and predicted {name}.",
        partial(figures.confusion, found),
        sources=csv_files("confusion"),
    )
    recalls = table(
        f"How often each {name} is recognized (recall), and how often it is right when named (precision).",
        found.recalls,
        [
            TableColumn("Class", lambda row: row.label),
            TableColumn("Held-out rows", lambda row: row.rows),
            TableColumn("Recall", lambda row: row.recall, percent),
            TableColumn("Precision", lambda row: row.precision, percent),
            TableColumn("F1", lambda row: row.f1, fraction),
        ],
        sources=csv_files("recall"),
    )
    yield Folded(f"Recall of each {name}", [recalls]) if len(found.recalls) > MOST_UNFOLDED_CLASSES else recalls


def diagnostics(results: PartResults) -> Blocks:
    if numbers := results.evaluated_numbers:
        yield Figure(
            "parity",
            "Held-out predictions against measurements, with their fitted line. The dashed line is perfect agreement.",
            partial(figures.parity, numbers, [Contender.SELECTED]),
            sources=csv_files("predictions"),
        )
        yield Figure(
            "residuals",
            "Held-out residuals. A pattern here is something that the model misses.",
            partial(figures.residuals, numbers),
            sources=csv_files("predictions"),
        )
    for count, found in enumerate((found for found in results.evaluated if found.output.levels), 1):
        yield from _classes(found, count)
