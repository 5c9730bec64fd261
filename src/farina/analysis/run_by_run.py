"""Each run's measurement, beside what the response surface and the networks make of it: as fitted, and held out."""

from dataclasses import dataclass

import numpy as np

from farina.analysis.rivals import Predictor, Respond, Surfaces, responder, rivals_of
from farina.experiment.splitting import OuterSplit, Splits
from farina.experiment.structure import Experiment
from farina.metrics import RegressionMetrics, regression_metrics
from farina.models.headings import beside
from farina.parallel import Watcher, unwatched
from farina.records import Flags, Floats, Indices, Mask, Matrix, Positions, Record, Vector
from farina.search.selection import Selection, Selections
from farina.search.uncertainty import Uncertainty, uncertainty
from farina.study import Surface
from farina.tables.problem import Problem
from farina.tables.samples import Column
from farina.tables.writing import Result, ResultTable, filled


class Estimates(Record):
    """One model's predictions of one output."""

    values: Vector
    """For each row; NaN where there is none. Of a row that was held out several times, the mean."""
    metrics: RegressionMetrics | None
    uncertainty: Uncertainty | None = None


class ModelRuns(Record):
    fitted: Estimates
    """For the rows that the final model was fitted to."""
    held_out: Estimates
    """Each from a model that was made without that row."""


class OutputRuns(Record):
    output: Column
    measured: Vector
    """As read."""
    set_aside: Flags
    """These count in no measure of fit."""
    models: dict[Predictor, ModelRuns]

    @property
    def measured_rows(self) -> list[int]:
        rows: list[int] = np.flatnonzero(~np.isnan(self.measured)).tolist()
        return rows


class RunByRun(Result):
    rows: Positions
    """By their numbers among the file's data rows."""
    inputs: list[Column]
    given: Matrix
    outputs: list[OutputRuns]
    """Those that have a response surface."""

    def tables(self) -> dict[str, ResultTable]:
        return filled(run_by_run=self._runs(), run_by_run_fit=self._fits()) if self.outputs else {}

    def _runs(self) -> ResultTable:
        predictions = [f"{model}_{kind}" for model in self.outputs[0].models for kind in ("fitted", "held_out")]
        inputs = [column.name for column in self.inputs]
        first, *rest = beside(inputs, ["row", "output", "measured", *predictions, "set_aside"])
        settings = [[c.show(value) for c, value in zip(self.inputs, line, strict=True)] for line in self.given]
        rows = []
        for found in self.outputs:
            values = [own.values for runs in found.models.values() for own in (runs.fitted, runs.held_out)]
            numbers = np.column_stack([found.measured, *values]).tolist()
            rows += [
                [int(self.rows[k]), *settings[k], found.output.name, *numbers[k], bool(found.set_aside[k])]
                for k in found.measured_rows
            ]
        return ResultTable([first, *inputs, *rest], rows)

    def _fits(self) -> ResultTable:
        rows = [
            (found.output.name, model, kind, metrics.n, metrics.r2, metrics.rmse, metrics.mre_percent)
            for found in self.outputs
            for model, runs in found.models.items()
            for kind, metrics in (("fitted", runs.fitted.metrics), ("held-out", runs.held_out.metrics))
            if metrics
        ]
        return ResultTable(["output", "model", "predictions", "n", "r2", "rmse", "mre_percent"], rows)


@dataclass(frozen=True)
class _Answers:
    """A model's predictions of all outputs, for rows that may recur."""

    rows: Indices
    values: Floats

    def only(self, kept: Mask) -> "_Answers":
        return _Answers(self.rows[kept], self.values[kept])

    def estimates(self, output: int, measured: Floats, units: Indices | None = None) -> Estimates:
        """`measured` has a value for each row of the table. With its `units`, the errors get their intervals."""
        values = self.values[:, output]
        known = ~np.isnan(values)
        sums = np.bincount(self.rows[known], values[known], len(measured))
        counts = np.bincount(self.rows[known], minlength=len(measured))
        means = np.divide(sums, counts, out=np.full(len(measured), np.nan), where=counts > 0)
        counted = ~np.isnan(values + measured[self.rows])
        if not counted.any():
            return Estimates(values=means, metrics=None)
        rows = self.rows[counted]
        distinct = len(np.unique(rows))
        return Estimates(
            values=means,
            metrics=regression_metrics(measured[rows], values[counted]).model_copy(update={"n": distinct}),
            uncertainty=None if units is None else uncertainty(measured[rows], values[counted], units[rows], distinct),
        )


def _training_problem(experiment: Experiment, split: OuterSplit) -> Problem:
    """With measurements in the split's training rows alone, and with the odd cells and bounds that it found there."""
    problem = experiment.problem
    measured = np.full_like(experiment.samples.measured, np.nan)
    measured[split.train] = split.screening.applied_to(experiment.samples).measured[split.train]
    values = problem.table.values.copy()
    values[:, [problem.table.index(output.name) for output in problem.outputs]] = measured
    return problem.with_table(problem.table.with_values(values), split.screening.outputs)


def _models(surfaces: Surfaces, selection: Selection) -> dict[Predictor, Respond]:
    rivals = rivals_of(surfaces, selection.network_beside)
    return {Predictor.SURFACE: surfaces.predict, **rivals, Predictor.SELECTED: responder(selection.model)}


def _held_out(
    experiment: Experiment, splits: Splits, selections: Selections, settings: Surface | None, watcher: Watcher
) -> dict[Predictor, _Answers]:
    per_split = []
    for split, selection in zip(splits.outer, selections.per_split, strict=True):
        if len(split.test):
            surfaces = Surfaces.of(_training_problem(experiment, split), settings, experiment)
            given = experiment.samples.given[split.test]
            per_split.append({model: respond(given) for model, respond in _models(surfaces, selection).items()})
            watcher(len(per_split) / len(splits.outer))
    rows = np.concatenate([split.test for split in splits.judged])
    return {model: _Answers(rows, np.vstack([own[model] for own in per_split])) for model in per_split[0]}


def compare_runs(
    experiment: Experiment,
    splits: Splits,
    selections: Selections,
    *,
    settings: Surface | None = None,
    watcher: Watcher = unwatched,
) -> RunByRun:
    """Predict every run by the response surface, the single network and the selected model.

    Parameters
    ----------
    experiment
        The runs.
    splits, selections
        The models of each split. The response surface is fitted again to each one's training rows, with its terms
        chosen there too.
    settings
        Of the response surface.
    watcher
        Told how far the refitting is.
    """
    samples = experiment.samples
    surfaces = Surfaces.of(experiment.sound_problem, settings, experiment)
    if not surfaces.each:
        return RunByRun(rows=np.arange(0), inputs=[], given=np.empty((0, 0)), outputs=[])
    fitted = {}
    for model, respond in _models(surfaces, selections.final).items():
        rows = samples.all_rows if model is Predictor.SURFACE else splits.final.train
        fitted[model] = _Answers(rows, respond(samples.given[rows]))
    held_out = _held_out(experiment, splits, selections, settings, watcher)

    outputs = []
    for k in surfaces.each:
        sound = experiment.sound_samples.measured[:, k]
        set_aside = np.isnan(sound) & ~np.isnan(samples.measured[:, k])
        # The held-out errors can be compared only on rows that every model predicts.
        by_all = ~np.isnan(np.sum([answers.values[:, k] for answers in held_out.values()], axis=0))
        models = {
            model: ModelRuns(
                fitted=answers.only(~np.isnan(sound[answers.rows])).estimates(k, sound),
                held_out=held_out[model].only(by_all).estimates(k, sound, samples.groups),
            )
            for model, answers in fitted.items()
        }
        output = experiment.sound_problem.outputs[k]
        outputs.append(OutputRuns(output=output, measured=samples.measured[:, k], set_aside=set_aside, models=models))
    rows = experiment.problem.table.rows
    return RunByRun(rows=rows, inputs=samples.encoding.given, given=samples.given, outputs=outputs)
