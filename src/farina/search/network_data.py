"""The rows on which single networks are trained and compared: one split into training and validation rows."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from farina.engine.starts import restarts_task
from farina.engine.tasks import Activation, Dataset, Recipe, Task
from farina.experiment.folds import Split, divisible, latest_hold_out, random_hold_out
from farina.experiment.splitting import OuterSplit, row_count
from farina.models.network import fit_targets, network_steps
from farina.models.steps import Chain, run
from farina.records import Indices
from farina.search.input_treatment import InputTreatment, treat_inputs
from farina.search.learners import shuffled
from farina.search.normalization import ScaledRows
from farina.study import Splitting, Training
from farina.tables.samples import Samples
from farina.tables.scaling import Method, fit_scale

USUAL_VALIDATION_SHARE = 0.2
MOST_VALIDATION_SHARE = 0.9


def recipe_of(training: Training, hidden: tuple[int, ...], activations: tuple[Activation, ...]) -> Recipe:
    usual = Recipe.usual(hidden, training.algorithm)
    hidden_steps = (training.step or usual.steps[0],) * len(hidden)
    momenta = usual.momenta if training.momentum is None else (training.momentum,) * (len(hidden) + 1)
    return replace(
        usual,
        activations=(*activations, training.output_activation),
        steps=(*hidden_steps, training.output_step or usual.steps[-1]),
        momenta=momenta,
        max_epochs=training.epochs or usual.max_epochs,
        patience=training.patience or usual.patience,
        goal=training.goal,
    )


def validation_share(samples: Samples, settings: Splitting, split: OuterSplit) -> float:
    """In a hold-out split a fraction refers to the whole table; in cross-validation, to a fold's training rows."""
    if settings.validation is None:
        return USUAL_VALIDATION_SHARE
    total = len(samples.given) if settings.test else len(split.train)
    return min(row_count(settings.validation, total) / len(split.train), MOST_VALIDATION_SHARE)


def with_validation(samples: Samples, rows: Indices, share: float, seed: int) -> Split:
    """The validation rows are the result's `test`."""
    if share == 0:
        return Split(train=rows, test=rows[:0])
    samples = divisible(samples, rows)
    if samples.order is not None:
        latest = latest_hold_out(samples, rows, share * len(rows), samples.order)
        if len(latest.train) > 1:
            return latest
    return random_hold_out(samples, rows, share * len(rows), seed)


def scaled_rows(samples: Samples, split: Split, method: Method) -> ScaledRows:
    x, _ = samples.training(split.train)
    return ScaledRows(train=split.train, validation=split.test, method=method, scale=fit_scale(x, method))


@dataclass(frozen=True)
class NetworkData:
    """Scaled rows for the engine, and the steps that lead there and back."""

    rows: Dataset
    input_steps: Chain
    output_steps: Chain
    seed: int

    def task(self, recipe: Recipe, restarts: int) -> Task:
        return restarts_task(recipe, self.rows, restarts, self.seed)

    def steps(self, task: Task, weights: NDArray[np.float32]) -> Chain:
        return [*self.input_steps, *network_steps(task, weights), *self.output_steps]


def network_data(
    samples: Samples, rows: ScaledRows, *, output_scaling: Method, seed: int, treatment: InputTreatment | None = None
) -> NetworkData:
    """Interpolation and the outputs' scaling see only the rows that train, as the inputs' scaling did."""
    x, y = samples.training(rows.train)
    targets = fit_targets(samples.outputs, y, output_scaling)
    input_steps: Chain = [rows.scale]
    if treatment:
        known = np.nan_to_num(targets.encode(y))
        input_steps = treat_inputs(treatment, x, known, samples.encoding.numeric, rows.scale)
    order = shuffled(len(x), seed)
    inputs = run(input_steps, np.vstack([x[order], samples.x[rows.validation]]))
    outputs = targets.encode(np.vstack([y[order], samples.y[rows.validation]]))
    dataset = Dataset(inputs, outputs, len(rows.validation), targets.softmax)
    return NetworkData(dataset, input_steps, targets.decoding, seed)


def best_restarts(datasets: list[NetworkData], recipe: Recipe, restarts: int, threads: int) -> list[Chain]:
    """The best network of `recipe` on each of the datasets."""
    from farina.engine.training import train

    tasks = [data.task(recipe, restarts) for data in datasets]
    results = zip(datasets, tasks, train(tasks, threads), strict=True)
    return [data.steps(task, trained.weights[trained.best]) for data, task, trained in results]
