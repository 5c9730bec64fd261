"""A methods paragraph, written from what really ran."""

from collections import Counter
from collections.abc import Iterator

from farina.analysis.sensitivity import Sensitivity
from farina.analysis.statistics import Description
from farina.experiment.splitting import GivenFolds, HoldOut, OrderedFolds, RandomFolds, Splits
from farina.experiment.units import UnitKind
from farina.report.curve_methods import curve_methods
from farina.report.experiment_notes import question, unit_name
from farina.report.numbers import joined
from farina.report.process_methods import process_methods
from farina.report.results import PartResults
from farina.report.surface_notes import surface_methods
from farina.report.trial_methods import comparison_methods
from farina.report.verdicts import model_name
from farina.search.history import BlendHistory, Contender, PerOutputHistory, SweepHistory, topology
from farina.search.normalization import Normalization
from farina.search.uncertainty import LEVEL
from farina.study import Evolution, Study, Sweep, Training

_ALGORITHMS = {
    "momentum": "batch back-propagation with momentum",
    "lm": "the Levenberg-Marquardt algorithm",
    "bayes": "Levenberg-Marquardt with Bayesian regularization",
    "adam": "Adam",
}
_SCALINGS = {"symmetric": "scaled to [-1, 1]", "unit": "scaled to [0, 1]", "standard": "standardized"}


def _random_folds(scheme: RandomFolds, unit: str) -> str:
    if scheme.one_unit_each:
        text = f"nested cross-validation, leaving out one {unit} at a time"
    else:
        text = f"nested {scheme.folds}-fold cross-validation"
    if scheme.repeats > 1:
        text += f", repeated {scheme.repeats} times"
    if scheme.keeps_center:
        text += ", with the design's center always in training"
    if scheme.keeps_lone_levels:
        text += f", never holding out the only {unit} of a category"
    return text


def validation_method(results: PartResults) -> str:
    splits = results.get(Splits)
    folds = len(splits.judged)
    match splits.scheme:
        case HoldOut() as scheme:
            which = f"the latest {scheme.test_rows}" if scheme.takes_latest else scheme.test_rows
            return f"a single hold-out split, with {which} of {scheme.rows} rows as the test set"
        case GivenFolds(column=column, withholds_twins=withholds_twins):
            text = f"nested cross-validation over the {folds} folds in the column {column}"
            return f"{text}, each trained without the twins of its rows" if withholds_twins else text
        case OrderedFolds(column=column):
            return (
                f"nested cross-validation in the order of {column}, each of {folds} folds predicted from earlier rows"
            )
        case RandomFolds() as scheme:
            return _random_folds(scheme, unit_name(results.experiment))


def _evolution(settings: Evolution) -> str:
    selection = "roulette on rank"
    if settings.selection == "tournament":
        selection = f"tournaments of {settings.tournament_size}"
    return (
        f"{settings.population} individuals, {settings.generations:,} generations, {selection},"
        f" {settings.crossover.replace('_', '-')} crossover {settings.crossover_rate:g}, {settings.mutation} mutation"
        f" {settings.mutation_rate:g}"
    )


def _data(results: PartResults) -> Iterator[str]:
    study = results.study
    problem = results.problem
    outputs = joined([output.name for output in problem.outputs])
    inputs = joined([column.name for column in problem.encoding.inputs], 12)
    verb = "was" if len(problem.outputs) == 1 else "were"
    origin = "simulated" if study.is_simulated else "measured"
    yield (
        f"{outputs} {verb} modelled from {inputs} on {len(problem.table.rows):,} {origin} rows, with Farina"
        f" {results.provenance.packages['farina']} (seed {study.seed})."
    )
    if any(column.levels for column in problem.encoding.inputs):
        yield "Categories were one-hot encoded."
    if cells := results.experiment.screening.set_aside:
        rows = joined([str(row) for row in dict.fromkeys(map(results.experiment.file_row, cells))])
        yield f"Gross odd values (spreadsheet row {rows}) were set aside; each fold screened its own training rows."
    if mixture := results.experiment.mixture:
        yield f"{joined(mixture.components)} were treated as a mixture with a total of {mixture.total:g}."
    if problem.counts.imputed:
        yield f"Missing inputs, in {problem.counts.imputed:,} rows, were replaced by the mean of the training rows."
    if study.exclude_rows:
        yield f"{problem.counts.excluded:,} row(s) were excluded beforehand."
    if study.interpolate:
        yield (
            f"Training rows, but no held-out rows, were interpolated along {study.interpolate.along} in steps of"
            f" {study.interpolate.step:g}."
        )


def _statistics(results: PartResults) -> Iterator[str]:
    description = results.get(Description)
    if description.correlations:
        yield "Correlations are Pearson's."
    if description.trends:
        yield "Trends are least-squares polynomials over all rows."
    yield from comparison_methods(results)
    yield from curve_methods(results)


def _blend(history: BlendHistory) -> Iterator[str]:
    per_output = Counter(candidate.output for candidate in history.candidates)
    yield (
        f"For each output, up to {max(per_output.values())} candidates were compared by cross-validation within the"
        " training rows, on inputs standardized there, and blended by their out-of-fold errors."
    )
    algorithms = {_ALGORITHMS[candidate.algorithm] for candidate in history.candidates if candidate.algorithm}
    yield f"The candidates included committees of small tanh networks, trained by {joined(sorted(algorithms))}."
    if len(per_output) == 1:
        members = [f"{member.name} ({member.weight:.0%})" for member in history.members]
        yield f"The final model consists of {joined(members, 12)}."


def _sweep(history: SweepHistory, study: Study) -> Iterator[str]:
    training = study.training or Training()
    sweep = study.sweep or Sweep()
    yield (
        f"Inputs and numeric outputs were {_SCALINGS[training.scaling]} on the training rows, and networks were"
        f" trained by {_ALGORITHMS[training.algorithm]}, keeping the weights with the least error on validation rows."
    )
    yield (
        f"{len(history.candidates):,} candidates were tried with {sweep.restarts} random starts each, and judged by"
        f" the {sweep.judge_by} validation error of those starts."
    )
    if training.algorithm == "bayes":
        yield "The winning topology was then trained on the training and validation rows together."
    if history.step_grid:
        yield f"On the winner, {len(history.step_grid)} combinations of step size and momentum were tried."
    if study.initial_weights:
        yield f"A genetic search chose initial weights ({_evolution(study.initial_weights)})."


def _shape(history: SweepHistory) -> str:
    recipe = history.selected.recipe
    return f"{topology(recipe)} hidden units ({', '.join(recipe.activations)})"


def _search(results: PartResults) -> Iterator[str]:
    study = results.study
    match results.selection.history:
        case BlendHistory() as history:
            yield from _blend(history)
        case SweepHistory() as history:
            yield from _sweep(history, study)
            yield f"The network with the least validation error had {_shape(history)}."
        case PerOutputHistory(each=each):
            yield "Each output had a search and a network of its own."
            yield from _sweep(next(iter(each.values())), study)
            shapes = [f"{_shape(own)} for {output}" for output, own in each.items()]
            yield f"The networks with the least validation error had {joined(shapes)}."
        case _:
            yield "The network's weights were taken as published and were not trained."
    tuning = results.get(Normalization).per_split[-1].tuning
    if tuning and len(tuning.validation):
        yield f"In the final search, {len(tuning.train):,} rows trained and {len(tuning.validation):,} validated."
    if study.genetic:
        yield f"A genetic search over topologies was run as well ({_evolution(study.genetic)})."
    elif study.has_genetic_search:
        yield "A small genetic search proposed one further topology."


def _judging(results: PartResults) -> Iterator[str]:
    study = results.study
    splits = results.get(Splits)
    yield (
        f"The error {question(results.experiment)} was estimated by {validation_method(results)};"
        " held-out rows took no part in scaling, stopping or selection."
    )
    units = results.experiment.units
    together = {
        UnitKind.SETTINGS: "Rows with identical inputs",
        UnitKind.REPLICATES: "Replicates, recognized by their nearly equal inputs,",
        UnitKind.SERIES: f"The points of each curve along {units.column}",
        UnitKind.GROUPS: f"Rows with the same {units.column}",
    }
    yield f"{together[units.kind]} were kept on one side of every split."
    first = results.evaluated[0]
    baselines = [model_name(name, first.output) for name in first.models if name not in set(Contender)]
    test = "paired t-test" if isinstance(splits.scheme, HoldOut) else "corrected resampled t-test of Nadeau and Bengio"
    yield f"The model was compared on the same rows with: {joined(baselines)} ({test})."
    yield "It counted as better than regression only if it beat each regression at p < 0.05."
    if results.evaluated_numbers:
        yield f"The {LEVEL:.0%} intervals of R² and RMSE come from a jackknife over held-out units, on the log scale."
        yield f"The {study.interval:.0%} prediction intervals come from out-of-fold residuals."


def _uses(results: PartResults) -> Iterator[str]:
    ranked = results.get(Sensitivity)
    rankings = ["their effect about the mean"]
    if ranked.sobol:
        rankings.append("Sobol indices")
    if ranked.permutation is not None:
        rankings.append("permutation on held-out rows")
    yield f"Inputs were ranked by {joined([*rankings, 'the connection weights of Garson and of Olden'])}."
    yield from surface_methods(results)
    yield from process_methods(results)


def methods_paragraph(results: PartResults) -> str:
    return " ".join([*_data(results), *_statistics(results), *_search(results), *_judging(results), *_uses(results)])
