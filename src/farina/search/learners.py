"""The one interface of every kind of model, candidate or baseline. A learner predicts one output."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from farina.engine.tasks import Recipe
from farina.models.network import Targets, fit_targets
from farina.models.steps import Chain, Dense, run, run_in_blocks
from farina.parallel import check_stop
from farina.records import Floats, Indices
from farina.search.input_treatment import InputTreatment, standardization, treat_inputs
from farina.tables.samples import Samples
from farina.tables.scaling import Scale


def shuffled(count: int, seed: int) -> Indices:
    """Mini-batches and the blocks of a large Gaussian process need their rows in random order."""
    return np.random.default_rng([seed, count]).permutation(count)


@dataclass(frozen=True)
class Prepared:
    """Training rows as a learner sees them, and the steps that lead there and back."""

    x: Floats
    y: Floats
    input_steps: Chain
    targets: Targets
    sources: Indices
    """The input behind each column of `x`."""

    @property
    def has_classes(self) -> bool:
        return bool(self.targets.softmax)

    def around(self, core: Chain) -> Chain:
        return [*self.input_steps, *core, *self.targets.decoding]


@dataclass(frozen=True, eq=False)
class Lesson:
    """What a learner is given to learn from: one output, on some rows."""

    samples: Samples
    output: int
    rows: Indices
    seed: int
    stored_scale: Scale | None = None
    """From the normalization. Without it the rows are standardized here, as an inner fold's must be."""
    fold: int = 0
    """Networks of different inner folds start from different weights."""
    _prepared: dict[tuple[InputTreatment, bool], Prepared] = field(default_factory=dict)

    @cached_property
    def values(self) -> tuple[Floats, Floats]:
        """The features and the output, in their own units."""
        x, y = self.samples.training(self.samples.with_output(self.output, self.rows))
        order = shuffled(len(x), self.seed)
        return x[order], y[order, self.samples.places[self.output]]

    @cached_property
    def _scale(self) -> Scale:
        return self.stored_scale or standardization(self.values[0], self.samples.encoding.numeric)

    def prepared(self, treatment: InputTreatment, log_output: bool = False) -> Prepared:
        """Kept, because many learners ask for the same."""
        check_stop()  # every fit of every learner begins here
        if (treatment, log_output) not in self._prepared:
            self._prepared[treatment, log_output] = self._prepare(treatment, log_output)
        return self._prepared[treatment, log_output]

    def _prepare(self, treatment: InputTreatment, log_output: bool) -> Prepared:
        x, y = self.values
        encoding = self.samples.encoding
        targets = fit_targets([self.samples.outputs[self.output]], y, "standard", log_output)
        y = targets.encode(y)
        steps = treat_inputs(treatment, x, y, encoding.numeric, self._scale)
        x = run(steps, x)
        last = steps[-1]
        sources = encoding.sources[last.columns] if isinstance(last, Scale) else np.arange(x.shape[1])
        return Prepared(x, y, steps, targets, sources)


class Predictor(ABC):
    @abstractmethod
    def predict(self, x: Floats) -> Floats:
        """From features to one column of values, or to a column of probabilities for each class."""


@dataclass(frozen=True)
class StepPredictor(Predictor):
    """A fitted learner that can be stored in model.json and exported."""

    steps: Chain
    best_network: Chain | None = None
    networks: int = 0
    epochs: int = 0

    def predict(self, x: Floats) -> Floats:
        return run_in_blocks(self.steps, x)


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):
    name: str
    inputs: InputTreatment = field(default_factory=InputTreatment)
    log_output: bool = False
    is_regression: ClassVar[bool] = False
    """Whether it is one of the regressions that a network has to beat."""

    @abstractmethod
    def fit(self, lessons: Sequence[Lesson], restarts: int = 1) -> Sequence[Predictor]:
        """A model for each lesson. They come together, so that networks can train as one batch.

        Only a committee is given lessons of several outputs.
        """


@dataclass(frozen=True, kw_only=True)
class StepLearner(Learner):
    """A learner whose models are chains of steps, so that it can join a blend."""

    head_start: float = 0.0
    """Its share of the blend before any is earned on the inner folds."""

    @abstractmethod
    def fit(self, lessons: Sequence[Lesson], restarts: int = 1) -> Sequence[StepPredictor]: ...

    def on_trial(self) -> "StepLearner":
        """As it runs on the inner folds, which only have to rank it."""
        return self

    @property
    def network_recipe(self) -> Recipe | None:
        """Of a learner that trains networks."""
        return None

    @property
    def is_plain_formula(self) -> bool:
        """Whether it is so simple that it replaces a blend which does no better."""
        return False


@dataclass(frozen=True, kw_only=True)
class DirectLearner(StepLearner):
    """A learner without random starts, which needs only to say how it solves one prepared lesson."""

    @abstractmethod
    def solve(self, data: Prepared) -> Chain:
        """The steps from `data.x` to `data.y`."""

    def fit(self, lessons: Sequence[Lesson], restarts: int = 1) -> Sequence[StepPredictor]:
        predictors = []
        for lesson in lessons:
            data = lesson.prepared(self.inputs, self.log_output)
            has_inputs = data.x.shape[1] > 0
            predictors.append(StepPredictor(data.around(self.solve(data) if has_inputs else constant(data))))
        return predictors


def constant(data: Prepared) -> Chain:
    """Always the mean, or the shares of the classes."""
    return [Dense(weights=np.zeros((data.y.shape[1], data.x.shape[1])), bias=data.y.mean(axis=0))]
