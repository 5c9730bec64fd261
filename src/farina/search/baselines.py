"""The models that every study is compared with, on the same folds."""

import numpy as np

from farina.experiment.splitting import OuterSplit
from farina.parallel import Watcher, in_parallel, unwatched
from farina.records import PackedMatrix, Record
from farina.search.formulas import MAX_KERNEL_INPUTS, MAX_KERNEL_ROWS, GaussianProcess, Linear, Mean, Quadratic
from farina.search.input_treatment import InputTreatment, reduced_width
from farina.search.kinetic import equation_learners
from farina.search.learners import Learner, Lesson
from farina.tables.samples import Samples
from farina.tables.writing import Result

MAX_TREE_CELLS = 100_000
ROWS_PER_MEASURED_ROW = 10  # assumed, where rows are interpolated
MEAN = "mean"
LINEAR = "linear"


class Baseline(Record):
    output: int
    name: str
    is_regression: bool
    responses: PackedMatrix
    """For the test rows of all splits, one after another."""


class Baselines(Result):
    models: list[Baseline]

    def of(self, output: int) -> list[Baseline]:
        return [model for model in self.models if model.output == output]


def baseline_learners(samples: Samples, output: int, splits: list[OuterSplit]) -> list[Learner]:
    """A learner's name is its key in metrics.json."""
    # Here, and not where they are fitted: two threads that begin to import scikit-learn at once can break it.
    from farina.search.yardsticks import ExtraTrees, PartialLeastSquares

    every_input = InputTreatment(reduce=False)
    rows, features = samples.x.shape
    learners: list[Learner] = [
        Mean(name=MEAN, inputs=every_input),
        Linear(name=LINEAR, inputs=every_input, least_squares=True),
    ]
    if samples.outputs[output].levels is None:
        if Quadratic.is_affordable(rows, reduced_width(samples.encoding.numeric)):
            learners.append(Quadratic(name="quadratic", least_squares=True))
        learners.append(PartialLeastSquares(name="pls", inputs=every_input))
        training_rows = rows * ROWS_PER_MEASURED_ROW if samples.interpolator else rows
        if training_rows <= MAX_KERNEL_ROWS and features <= MAX_KERNEL_INPUTS:
            learners.append(GaussianProcess(name="gaussian_process", inputs=every_input))
    # Each fold looks for curves in its own training rows, and one that finds none has no equation to judge.
    if all(equation_learners(split.screening.applied_to(samples), output) for split in splits):
        learners += equation_learners(samples, output)
    if samples.x.size <= MAX_TREE_CELLS:
        learners.append(ExtraTrees(name="extra_trees", inputs=every_input))
    return learners


def predict_baselines(
    samples: Samples, splits: list[OuterSplit], *, threads: int = 1, watcher: Watcher = unwatched
) -> Baselines:
    """Predict the test rows of `splits` by the mean, by regressions and by the yardsticks.

    Parameters
    ----------
    samples
        The study's rows.
    splits
        Each baseline is fitted to each one's training rows.
    threads, watcher
        How many threads may work, and whom to tell how far they are.
    """

    def predict(job: tuple[int, Learner]) -> Baseline:
        output, learner = job
        parts = []
        for split in splits:
            screened = split.screening.applied_to(samples)
            (predictor,) = learner.fit([Lesson(screened, output, split.train, split.seed)])
            parts.append(screened.outputs[output].bounded(predictor.predict(samples.x[split.test])))
        responses = np.vstack(parts)
        return Baseline(output=output, name=learner.name, is_regression=learner.is_regression, responses=responses)

    jobs = [(k, learner) for k in range(len(samples.outputs)) for learner in baseline_learners(samples, k, splits)]
    return Baselines(models=in_parallel(predict, jobs, threads, watcher))
