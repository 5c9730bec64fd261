"""What a reader should be careful about."""

from collections.abc import Iterator

from farina.analysis.sensitivity import Sensitivity
from farina.report.numbers import joined
from farina.report.results import PartResults
from farina.report.table_notes import row_notes
from farina.report.verdicts import Verdict, best_regression, is_uninformative, model_name, verdict
from farina.search.history import Contender, PublishedHistory
from farina.search.normalization import Normalization
from farina.tables.splitting import GivenFolds, Splits

FEW_HELD_OUT = 30
FEW_OF_A_CLASS = 5


def _about_the_rows(results: PartResults) -> Iterator[str]:
    yield from row_notes(results.problem.counts)
    scheme = results.get(Splits).scheme
    if isinstance(scheme, GivenFolds) and scheme.withholds_twins:
        yield "Some rows share their inputs or group with a row of another fold, and do not train that fold."


def _about_the_model(results: PartResults) -> Iterator[str]:
    if weak := [found.output.name for found in results.evaluated if is_uninformative(found)]:
        yield f"The model of {joined(weak)} is no better than the mean, so its ranking of inputs means little."
    for found in results.evaluated:
        rival = best_regression(found)
        if verdict(found, Contender.SELECTED, rival) is Verdict.WORSE:
            yield f"For {found.output.name}, {model_name(rival, found.output)} predicts better than the selected model."
    if correlated := [pair.input for pair in results.get(Sensitivity).correlated]:
        yield f"{joined(correlated, 5)} move together with other inputs, so their ranking is unreliable."


def _about_the_judging(results: PartResults) -> Iterator[str]:
    judged = min(found.selected.n for found in results.evaluated)
    if judged < FEW_HELD_OUT:
        yield f"Only {judged} held-out rows judge the model, so the error figures are themselves uncertain."
    recalls = [recall for found in results.evaluated for recall in found.recalls]
    if rare := [recall.label for recall in recalls if recall.rows < FEW_OF_A_CLASS]:
        classes = "classes" if len(rare) > 1 else "class"
        yield f"Fewer than five held-out rows judge the {classes} {joined(rare, 5)}."


def cautions(results: PartResults) -> list[str]:
    lines = [*_about_the_rows(results), *_about_the_model(results), *_about_the_judging(results)]
    if dropped := results.get(Normalization).constant_features:
        lines.append(f"Constant in the training rows, and therefore dropped: {joined(dropped)}.")
    if isinstance(results.selection.history, PublishedHistory):
        lines.append(
            "The network was typed in, not trained here. Rows that its authors trained on are not truly held out."
        )
    return [*lines, "Predictions hold only near the measured settings; others are marked as extrapolated."]
