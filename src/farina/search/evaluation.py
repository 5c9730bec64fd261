"""Judging models on held-out rows. Nothing here feeds back into a model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from farina.experiment.splitting import OuterSplit, Splits
from farina.experiment.structure import Experiment
from farina.metrics import (
    ClassMetrics,
    Metrics,
    RegressionMetrics,
    class_metrics,
    confusion_matrix,
    f1_scores,
    regression_metrics,
)
from farina.models.model import Model
from farina.records import Floats, Indices, Matrix, Positions, Record, Vector
from farina.search.baselines import LINEAR, Baselines
from farina.search.history import Contender
from farina.search.selection import Selection, Selections
from farina.search.significance import Chance, against_chance, difference_p_value
from farina.search.uncertainty import Uncertainty, uncertainty
from farina.tables.samples import Column, Samples
from farina.tables.writing import Result, ResultTable, filled, tabulate

_TESTED = (Contender.SELECTED, Contender.NETWORK, Contender.GENETIC_STARTS)


class HeldOut(Record):
    """One model's predictions of one output, for rows that it did not see."""

    predicted: Vector
    """A value, or the index of a class."""
    metrics: Metrics
    is_regression: bool = False
    uncertainty: Uncertainty | None = None


class InSample(Record):
    model: Contender
    rows: Literal["training", "all"]
    metrics: Metrics


class Difference(Record):
    """Between two models' losses on the same rows: squared errors, or mistakes."""

    model: str
    against: str
    mean_loss_difference: float
    p: float | None


class Recall(Record):
    label: str
    rows: int
    recall: float
    precision: float | None
    """None if the class was never predicted."""
    f1: float


class HeldOutRows(Record):
    """Held-out rows in which one output was measured, with what each model says of them."""

    rows: Positions
    """By their numbers among the file's data rows."""
    folds: list[str]
    measured: Vector
    models: dict[str, HeldOut]


class OutputEvaluation(HeldOutRows):
    """Its rows are the sound ones."""

    output: Column
    units: int
    """How many samples, curves or groups they belong to."""
    with_odd_cells: HeldOutRows | None = None
    """Those and the ones that are set aside, if any is."""
    chance: Chance | None = None
    in_sample: list[InSample]
    differences: list[Difference]
    coverage: float | None = None
    """The share of rows inside the selected model's intervals."""
    confusion: Matrix | None = None
    """Of the selected model, with a row for each measured class."""

    @property
    def selected(self) -> Metrics:
        return self.models[Contender.SELECTED].metrics

    def error(self, model: str) -> float:
        return self.models[model].metrics.error

    def p(self, model: str, against: str) -> float | None:
        return next(d.p for d in self.differences if (d.model, d.against) == (model, against))

    @property
    def recalls(self) -> list[Recall]:
        if self.confusion is None:
            return []
        right = self.confusion.diagonal()
        totals = self.confusion.sum(axis=1)
        named = self.confusion.sum(axis=0)
        f1 = f1_scores(self.confusion)
        return [
            Recall(
                label=label,
                rows=int(totals[k]),
                recall=right[k] / totals[k],
                precision=right[k] / named[k] if named[k] else None,
                f1=f1[k],
            )
            for k, label in enumerate(self.output.levels or [])
            if totals[k]
        ]

    def figures(self) -> dict[str, dict[str, float | None]]:
        """Each model's metrics by name."""
        found = {name: dict(model.metrics) for name, model in self.models.items()}
        if self.coverage is not None:
            found[Contender.SELECTED]["coverage"] = self.coverage
        for name, model in self.models.items():
            for metric, interval in model.uncertainty or ():
                if interval:
                    found[name] |= {f"{metric}_lower": interval.lower, f"{metric}_upper": interval.upper}
        if self.with_odd_cells:
            error = "error_rate" if self.output.levels else "rmse"
            for name, model in self.with_odd_cells.models.items():
                found[name][f"{error}_with_odd_cells"] = model.metrics.error
        return found


class Evaluation(Result):
    outputs: list[OutputEvaluation]

    def of(self, output: Column) -> OutputEvaluation:
        return next(found for found in self.outputs if found.output.name == output.name)

    @property
    def metrics(self) -> dict[str, dict[str, dict[str, float | None]]]:
        """{output: {model: {metric: value}}}, as in metrics.json."""
        return {found.output.name: found.figures() for found in self.outputs}

    def tables(self) -> dict[str, ResultTable]:
        predictions: list[tuple[Any, ...]] = []
        metrics: list[dict[str, Any]] = []
        differences: list[dict[str, Any]] = []
        confusion: list[tuple[Any, ...]] = []
        recalls: list[tuple[Any, ...]] = []
        for found in self.outputs:
            name = found.output.name
            predictions += _prediction_rows(found.output, found.with_odd_cells or found)
            metrics += _metrics_rows(found)
            differences += [{"output": name, **dict(difference)} for difference in found.differences]
            confusion += _confusion_rows(found)
            recalls += [(name, row.label, row.rows, row.recall, row.precision, row.f1) for row in found.recalls]
        return filled(
            predictions=ResultTable(["row", "fold", "output", "model", "measured", "predicted"], predictions),
            metrics=tabulate(metrics),
            comparison=tabulate(differences),
            confusion=ResultTable(["output", "measured", "predicted", "rows"], confusion),
            recall=ResultTable(["output", "class", "rows", "recall", "precision", "f1"], recalls),
        )


def _prediction_rows(output: Column, found: HeldOutRows) -> Iterator[tuple[Any, ...]]:
    measured = [output.show(value) for value in found.measured]
    for name, model in found.models.items():
        for row, fold, truth, value in zip(found.rows.tolist(), found.folds, measured, model.predicted, strict=True):
            yield row, fold, output.name, name, truth, output.show(value)


def _metrics_rows(found: OutputEvaluation) -> Iterator[dict[str, Any]]:
    for model, figures in found.figures().items():
        yield {"output": found.output.name, "model": model, "rows": "held-out", **figures}
    for seen in found.in_sample:
        yield {"output": found.output.name, "model": seen.model, "rows": seen.rows, **dict(seen.metrics)}


def _confusion_rows(found: OutputEvaluation) -> Iterator[tuple[Any, ...]]:
    if found.confusion is None:
        return
    output = found.output
    for measured, predicted in np.argwhere(found.confusion):
        yield output.name, output.show(measured), output.show(predicted), int(found.confusion[measured, predicted])


@dataclass(frozen=True)
class _Predicted:
    """One model's predictions of one output."""

    responses: Floats
    values: Floats
    """The prediction, or the index of the predicted class."""

    def take(self, rows: Indices) -> "_Predicted":
        return _Predicted(self.responses[rows], self.values[rows])

    def scored(self, output: Column, measured: Floats) -> Metrics:
        known = ~np.isnan(measured)
        if output.levels is None:
            return regression_metrics(measured[known], self.values[known])
        return class_metrics(measured[known], self.values[known], self.responses[known])


@dataclass(frozen=True)
class _Answers:
    """One model's predictions of all outputs."""

    responses: Floats
    values: Floats

    @staticmethod
    def of(model: Model, given: Floats) -> "_Answers":
        responses = model.respond(given)
        return _Answers(responses, model.decide(responses))

    @staticmethod
    def stacked(parts: list["_Answers"]) -> "_Answers":
        return _Answers(np.vstack([part.responses for part in parts]), np.vstack([part.values for part in parts]))

    def of_output(self, samples: Samples, output: int) -> _Predicted:
        return _Predicted(self.responses[:, samples.places[output]], self.values[:, output])


def _contenders(selection: Selection) -> dict[Contender, Model]:
    rivals = {name: selection.variant(steps) for name, steps in selection.rivals.items()}
    return {Contender.SELECTED: selection.model, **rivals}


class _Jury:
    """The test rows of all splits, one after another, with what the search's models say of them."""

    def __init__(self, experiment: Experiment, splits: Splits, selections: Selections) -> None:
        self.row_numbers = experiment.problem.table.rows
        self.samples = experiment.samples
        self.sound = experiment.sound_samples
        pairs = zip(splits.outer, selections.per_split, strict=True)
        judged = [(split, selection) for split, selection in pairs if len(split.test)]
        self.splits: list[OuterSplit] = [split for split, _ in judged]
        self.rows = np.concatenate([split.test for split in self.splits])
        self.folds = np.repeat(np.arange(len(self.splits)), [len(split.test) for split in self.splits])

        per_split = [self._answers(selection, split.test) for split, selection in judged]
        self.held_out = {name: _Answers.stacked([answers[name] for answers in per_split]) for name in per_split[0]}
        intervals = [
            selection.model.interval(
                answers[Contender.SELECTED].responses, selection.model.standing(self.samples.given[split.test])
            )
            for (split, selection), answers in zip(judged, per_split, strict=True)
        ]
        self.lower = np.vstack([lower for lower, _ in intervals])
        self.upper = np.vstack([upper for _, upper in intervals])

        self.seen: dict[Literal["training", "all"], Indices] = {"training": splits.final.train}
        if len(splits.final.test):
            self.seen["all"] = self.samples.all_rows
        self.in_sample = {which: self._answers(selections.final, rows) for which, rows in self.seen.items()}

    def _answers(self, selection: Selection, rows: Indices) -> dict[Contender, _Answers]:
        return {name: _Answers.of(model, self.samples.given[rows]) for name, model in _contenders(selection).items()}

    def judge(self, k: int, baselines: Baselines) -> OutputEvaluation:
        output = self.sound.outputs[k]
        known = np.flatnonzero(~np.isnan(self.sound.measured[self.rows, k]))
        as_read = np.flatnonzero(~np.isnan(self.samples.measured[self.rows, k]))
        held = self._held_out(k, baselines, known)
        units = self.samples.count_groups(self.rows[known])
        coverage = confusion = chance = None
        if output.levels:
            confusion = confusion_matrix(held.measured, held.models[Contender.SELECTED].predicted, output.width)
            chance = against_chance(confusion, units, self.sound.measured[:, k])
        else:
            place = self.samples.places[k].start
            coverage = np.mean(
                (self.lower[known, place] <= held.measured) & (held.measured <= self.upper[known, place])
            )
        return OutputEvaluation(
            **dict(held),
            output=output,
            units=units,
            with_odd_cells=self._held_out(k, baselines, as_read) if len(as_read) > len(known) else None,
            in_sample=self._in_sample(k),
            differences=self._differences(output, held.models, known, held.measured),
            coverage=coverage,
            confusion=confusion,
            chance=chance,
        )

    def _held_out(self, k: int, baselines: Baselines, known: Indices) -> HeldOutRows:
        output = self.samples.outputs[k]
        rows = self.rows[known]
        measured = self.samples.measured[rows, k]

        def judged(predicted: _Predicted, is_regression: bool = False) -> HeldOut:
            predicted = predicted.take(known)
            # A row that repeated cross-validation predicts several times is still one row.
            metrics = predicted.scored(output, measured).model_copy(update={"n": len(np.unique(rows))})
            spread = None
            if not output.levels:
                spread = uncertainty(measured, predicted.values, self.samples.groups[rows], metrics.n)
            return HeldOut(predicted=predicted.values, metrics=metrics, is_regression=is_regression, uncertainty=spread)

        models = {name.value: judged(answers.of_output(self.samples, k)) for name, answers in self.held_out.items()}
        for baseline in baselines.of(k):
            responses = baseline.responses
            values = responses.argmax(axis=1).astype(float) if output.levels else responses[:, 0]
            models[baseline.name] = judged(_Predicted(responses, values), baseline.is_regression)
        folds = [self.splits[fold].name for fold in self.folds[known]]
        return HeldOutRows(rows=self.row_numbers[rows], folds=folds, measured=measured, models=models)

    def _in_sample(self, k: int) -> list[InSample]:
        found = []
        for which, rows in self.seen.items():
            for model in (Contender.SELECTED, Contender.NETWORK):
                predicted = self.in_sample[which][model].of_output(self.samples, k)
                metrics = predicted.scored(self.samples.outputs[k], self.sound.measured[rows, k])
                found.append(InSample(model=model, rows=which, metrics=metrics))
        return found

    def _differences(
        self, output: Column, models: dict[str, HeldOut], known: Indices, measured: Floats
    ) -> list[Difference]:
        errors = {name: model.predicted - measured for name, model in models.items()}
        losses = {name: (error != 0).astype(float) if output.levels else error**2 for name, error in errors.items()}
        test_over_train = float(np.mean([len(split.test) / len(split.train) for split in self.splits]))
        groups = self.samples.groups[self.rows[known]]
        found = []
        for model in _TESTED:
            for other in losses:
                if model in losses and other not in (Contender.SELECTED, model):
                    gaps = losses[model] - losses[other]
                    p = difference_p_value(gaps, self.folds[known], groups, test_over_train)
                    found.append(Difference(model=model.value, against=other, mean_loss_difference=gaps.mean(), p=p))
        return found


def evaluate(experiment: Experiment, splits: Splits, selections: Selections, baselines: Baselines) -> Evaluation:
    """Score the search's models and the baselines on the held-out rows.

    Parameters
    ----------
    experiment
        The table, with its units and odd cells.
    splits
        Which rows judge which model.
    selections
        The models of each of those splits.
    baselines
        Their predictions for the same rows.
    """
    jury = _Jury(experiment, splits, selections)
    return Evaluation(outputs=[jury.judge(k, baselines) for k in range(len(experiment.problem.outputs))])


def _brief(metrics: Metrics) -> dict[str, float]:
    figures: dict[str, float | None] = {}
    if isinstance(metrics, RegressionMetrics):
        figures = {"rmse": metrics.rmse, "r2": metrics.r2}
    if isinstance(metrics, ClassMetrics):
        figures = {"error_rate": metrics.error_rate}
    return {name: float(f"{value:.6g}") for name, value in figures.items() if value is not None}


def _briefly(evaluation: Evaluation) -> dict[str, Any]:
    models = (Contender.SELECTED, Contender.NETWORK, LINEAR)
    return {
        found.output.name: {name: _brief(found.models[name].metrics) for name in models} for found in evaluation.outputs
    }


def headline_metrics(parts: dict[str, Evaluation]) -> dict[str, Any]:
    """The few figures worth comparing between commits, to six digits. A study that is not repeated has the part ''."""
    if "" in parts:
        return _briefly(parts[""])
    return {folder: _briefly(evaluation) for folder, evaluation in parts.items()}
