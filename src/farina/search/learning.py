"""How the selected network of a sweep learned. Nothing here feeds back into a model.

A network depends on its rows, recipe and start alone, so its training is simply gone through again. The test rows meet
only the weights that this leaves behind.
"""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from farina.engine.tasks import Dataset, Task
from farina.experiment.splitting import Splits
from farina.experiment.structure import Experiment
from farina.metrics import RegressionMetrics, regression_metrics
from farina.models.model import Model
from farina.parallel import Watcher, step_of, unwatched
from farina.records import Floats, Indices, Positions, Record, Vector
from farina.search.history import History, Origin, PerOutputHistory, SweepHistory
from farina.search.normalization import Normalization
from farina.search.per_output_search import PerOutputSearch
from farina.search.selection import Selections, training_sets
from farina.search.strategy import TrainingSet
from farina.search.sweep_search import SweepSearch
from farina.study import Study
from farina.tables.samples import Column, Samples
from farina.tables.writing import Result, ResultTable, filled, tabulate

MOST_EPOCHS = 1000  # of a longer training, so many evenly spaced epochs are measured
LEAST_EPOCHS = 50
MOST_PRODUCTS = 10**9  # of weights, rows and measured epochs
MOST_STORED_WEIGHTS = 10**7


class RowSet(StrEnum):
    TRAINING = "training"
    VALIDATION = "validation"
    TEST = "test"
    CROSS_VALIDATED = "cross-validated"
    """Each row as predicted by the network of the fold that held it out."""
    ALL = "all"
    """The training, validation and test rows together."""


class LearningCurve(Record):
    output: str | None
    """None for a network that all outputs share."""
    epochs: Positions
    losses: dict[RowSet, Vector]
    """After each of the epochs: the mean squared error of the scaled outputs, or the deviance for classes."""
    best_epoch: int
    """The one whose weights were kept."""

    def best_loss(self, rows: RowSet) -> float:
        return float(self.losses[rows][self.epochs == self.best_epoch][0])


class Predicted(Record):
    rows: Positions
    """By their numbers among the file's data rows."""
    measured: Vector
    predicted: Vector

    @staticmethod
    def joined(parts: list["Predicted"]) -> "Predicted":
        return Predicted(
            rows=np.concatenate([part.rows for part in parts]),
            measured=np.concatenate([part.measured for part in parts]),
            predicted=np.concatenate([part.predicted for part in parts]),
        )

    @property
    def metrics(self) -> RegressionMetrics:
        """A row that repeated cross-validation predicts several times is still one row."""
        return regression_metrics(self.measured, self.predicted).model_copy(update={"n": len(np.unique(self.rows))})

    @property
    def intercept(self) -> float | None:
        """Of the line of predicted against measured."""
        slope = self.metrics.slope
        return None if slope is None else float(self.predicted.mean() - slope * self.measured.mean())


class Parity(Record):
    output: Column
    sets: dict[RowSet, Predicted]

    @property
    def distinct_sets(self) -> dict[RowSet, Predicted]:
        return {name: found for name, found in self.sets.items() if name is not RowSet.ALL}


class Learning(Result):
    curves: list[LearningCurve]
    parities: list[Parity]
    """Of the numeric outputs."""

    def tables(self) -> dict[str, ResultTable]:
        epochs = [
            {"output": curve.output, "epoch": epoch, "best": epoch == curve.best_epoch}
            | {name.value: float(losses[k]) for name, losses in curve.losses.items()}
            for curve in self.curves
            for k, epoch in enumerate(curve.epochs.tolist())
        ]
        points = [
            (row, parity.output.name, name, measured, predicted)
            for parity in self.parities
            for name, found in parity.distinct_sets.items()
            for row, measured, predicted in zip(found.rows.tolist(), found.measured, found.predicted, strict=True)
        ]
        fits = [
            {"output": parity.output.name, "set": name}
            | found.metrics.model_dump(include={"n", "r", "r2", "rmse", "slope"})
            | {"intercept": found.intercept}
            for parity in self.parities
            for name, found in parity.sets.items()
        ]
        return filled(
            error_by_epoch=tabulate(epochs),
            parity_by_set=ResultTable(["row", "output", "set", "measured", "predicted"], points),
            fit_by_set=tabulate(fits),
        )


def _measured_epochs(origin: Origin, rows: int) -> Indices:
    affordable = min(MOST_PRODUCTS // rows, MOST_STORED_WEIGHTS) // len(origin.start)
    count = min(origin.epochs, max(LEAST_EPOCHS, min(affordable, MOST_EPOCHS)))
    evenly_spaced = np.arange(count + 1) * origin.epochs // max(count, 1)
    return np.union1d(evenly_spaced, [origin.best_epoch])


@dataclass(frozen=True)
class _Network:
    """One of the final model's networks, with the rows that it was made from."""

    search: SweepSearch
    training: TrainingSet
    history: SweepHistory
    places: list[int]
    """Of its outputs, among the study's."""
    name: str | None = None

    @property
    def row_sets(self) -> dict[RowSet, Indices]:
        final = self.training.normalization.final
        return {
            RowSet.TRAINING: final.train,
            RowSet.VALIDATION: final.validation,
            RowSet.TEST: self.training.split.test,
        }

    def _scaled(self, rows: Indices, measured: Floats) -> Dataset:
        """Rows that did not train, with their `measured` outputs, scaled like those that did."""
        samples = self.training.samples
        outputs = samples.measured.copy()
        outputs[rows] = measured[rows][:, self.places]
        training = replace(self.training, samples=samples.with_outputs(samples.outputs, outputs))
        data = self.search.data(training, training.normalization.final.model_copy(update={"validation": rows})).rows
        return Dataset(data.inputs[data.training :], data.targets[data.training :], softmax=data.softmax)

    def curve(self, sound: Samples, threads: int, watcher: Watcher) -> LearningCurve:
        from farina.engine.training import losses_of, weights_after

        recipe = self.history.selected.recipe
        origin = self.history.origin
        data = self.search.data(self.training, self.training.normalization.final).rows
        epochs = _measured_epochs(origin, len(data.inputs))
        weights = weights_after(Task(recipe, data, origin.start[None].astype(np.float32)), epochs, watcher)
        datasets = {
            RowSet.TRAINING: data,
            RowSet.VALIDATION: Dataset(data.inputs[data.training :], data.targets[data.training :], 0, data.softmax),
            RowSet.TEST: self._scaled(self.training.split.test, sound.measured),
        }
        losses = {
            name: losses_of(recipe, rows, weights, threads)
            for name, rows in datasets.items()
            if not np.isnan(rows.targets).all()
        }
        return LearningCurve(output=self.name, epochs=epochs, losses=losses, best_epoch=origin.best_epoch)


def _networks(search: SweepSearch, training: TrainingSet, history: History) -> list[_Network]:
    if isinstance(history, PerOutputHistory):
        return [
            _Network(search, PerOutputSearch(search).of_output(training, k), own, [k], name)
            for k, (name, own) in enumerate(history.each.items())
        ]
    assert isinstance(history, SweepHistory)
    return [_Network(search, training, history, list(range(len(training.samples.outputs))))]


def _parity(experiment: Experiment, network: _Network, output: int, splits: Splits, selections: Selections) -> Parity:
    sound = experiment.sound_samples

    def predicted(model: Model, rows: Indices) -> Predicted:
        rows = np.sort(sound.with_output(output, rows))
        return Predicted(
            rows=experiment.problem.table.rows[rows],
            measured=sound.measured[rows, output],
            predicted=model.respond(experiment.samples.given[rows])[:, sound.places[output].start],
        )

    sets = {name: predicted(selections.final.model, rows) for name, rows in network.row_sets.items()}
    together = Predicted.joined(list(sets.values()))
    if folds := list(zip(splits.outer[:-1], selections.per_split[:-1], strict=True)):
        sets[RowSet.CROSS_VALIDATED] = Predicted.joined([predicted(own.model, fold.test) for fold, own in folds])
    if len(together.rows) > len(sets[RowSet.TRAINING].rows):
        sets[RowSet.ALL] = together
    return Parity(output=sound.outputs[output], sets={name: found for name, found in sets.items() if len(found.rows)})


def trace_learning(
    experiment: Experiment,
    splits: Splits,
    normalization: Normalization,
    selections: Selections,
    study: Study,
    *,
    threads: int = 1,
    watcher: Watcher = unwatched,
) -> Learning:
    """The final network's error by epoch, and its predictions for each set of rows.

    Parameters
    ----------
    experiment, splits, normalization
        The rows, and the part that each played.
    selections
        What the study's sweep found.
    study
        Its `sweep` and `training` are read.
    threads, watcher
        How many threads may work, and whom to tell how far they are.
    """
    assert study.sweep
    training = training_sets(experiment.samples, splits.outer, normalization)[-1]
    networks = _networks(SweepSearch(study, study.sweep), training, selections.final.history)
    sound = experiment.sound_samples
    return Learning(
        curves=[
            network.curve(sound, threads, step_of(watcher, k, len(networks))) for k, network in enumerate(networks)
        ],
        parities=[
            _parity(experiment, network, output, splits, selections)
            for network in networks
            for output in network.places
            if not sound.outputs[output].levels
        ],
    )
