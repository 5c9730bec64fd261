"""What a reader should be careful about."""

from collections.abc import Iterator

from farina.analysis.sensitivity import Sensitivity
from farina.experiment.splitting import GivenFolds, RandomFolds, Splits
from farina.report.experiment_notes import design_notes, few_units_notes, kept_notes, unit_name
from farina.report.numbers import joined, with_unit
from farina.report.results import PartResults
from farina.report.surface_notes import surface_cautions
from farina.report.table_notes import row_notes
from farina.report.verdicts import Verdict, against_regression, is_uninformative, model_name
from farina.search.baselines import MEAN
from farina.search.history import Contender, PublishedHistory
from farina.search.normalization import Normalization

FEW_HELD_OUT = 30
FEW_HELD_OUT_UNITS = 15
FEW_OF_A_CLASS = 5


def _about_the_rows(results: PartResults) -> Iterator[str]:
    yield from row_notes(results.problem.counts)
    yield from kept_notes(results.experiment)
    yield from design_notes(results.experiment.confounding)
    scheme = results.get(Splits).scheme
    if isinstance(scheme, GivenFolds) and scheme.withholds_twins:
        yield "Some rows share their inputs or group with a row of another fold, and do not train that fold."


def _about_the_model(results: PartResults) -> Iterator[str]:
    if weak := [found.output.name for found in results.evaluated if is_uninformative(found)]:
        yield f"The model of {joined(weak)} is no better than the mean, so its ranking of inputs means little."
    for found in results.evaluated:
        contest = against_regression(found, Contender.SELECTED)
        if contest.verdict is Verdict.WORSE and contest.rival != MEAN:
            rival = model_name(contest.rival, found.output)
            yield f"For {found.output.name}, {rival} predicts better than the selected model."
    ranked = results.get(Sensitivity)
    if ranked.spectrum:
        yield "Neighboring channels move together, so other regions of the spectrum might predict as well as these."
    elif correlated := [pair.input for pair in ranked.correlated]:
        yield f"{joined(correlated, 5)} move together with other inputs, so their ranking is unreliable."


def _about_the_judging(results: PartResults) -> Iterator[str]:
    judged = min(found.selected.n for found in results.evaluated)
    units = min(found.units for found in results.evaluated)
    unit = unit_name(results.experiment)
    if judged < FEW_HELD_OUT:
        yield f"Only {judged} held-out rows judge the model, so the error figures are themselves uncertain."
    elif units < FEW_HELD_OUT_UNITS and not few_units_notes(results.experiment):
        yield f"The held-out rows show a new {unit} only {units} times, so the error figures are themselves uncertain."
    scheme = results.get(Splits).scheme
    if isinstance(scheme, RandomFolds) and scheme.one_unit_each and results.experiment.confounding:
        yield (
            "Each held-out setting lies at the edge of the others, so the error errs on the high side: between the"
            " runs it can be half as large."
        )
    if at_new_settings := results.selection.rmse_at_new_settings:
        errors = [f"{with_unit(rmse, results.column(name))} for {name}" for name, rmse in at_new_settings.items()]
        yield (
            f"The same settings recur in more than one {unit}, so the error for a new {unit} says nothing about a new"
            f" setting. For that, the RMSE within the training rows is {joined(errors)}. The intervals cover both."
        )
    recalls = [recall for found in results.evaluated for recall in found.recalls]
    if rare := [recall.label for recall in recalls if recall.rows < FEW_OF_A_CLASS]:
        classes = "classes" if len(rare) > 1 else "class"
        yield f"Fewer than five held-out rows judge the {classes} {joined(rare, 5)}."


def cautions(results: PartResults) -> list[str]:
    lines = [*_about_the_rows(results), *_about_the_model(results), *_about_the_judging(results)]
    lines += surface_cautions(results)
    if dropped := results.get(Normalization).constant_features:
        lines.append(f"Constant in the training rows, and therefore dropped: {joined(dropped)}.")
    if isinstance(results.selection.history, PublishedHistory):
        lines.append(
            "The network was typed in, not trained here. Rows that its authors trained on are not truly held out."
        )
    return [*lines, "Predictions hold only near the measured settings; others are marked as extrapolated."]
