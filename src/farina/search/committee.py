"""The learner that averages several networks of one topology."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from farina.engine.starts import restarts_task
from farina.engine.tasks import Dataset, Recipe, Task, Trained
from farina.models.network import network_steps
from farina.models.steps import Branch, Sum
from farina.search.learners import Lesson, Prepared, StepLearner, StepPredictor
from farina.search.padding import train_side_by_side

TRIAL_EPOCHS = 30  # later steps of Bayesian regularization polish a network, and rarely change its rank


def _averaged(data: Prepared, task: Task, trained: Trained) -> StepPredictor:
    networks = [network_steps(task, weights) for weights in trained.weights]
    sound = [networks[k] for k in np.flatnonzero(np.isfinite(trained.score))] or networks
    average = Sum(branches=[Branch(weight=1 / len(sound), steps=steps) for steps in sound])
    return StepPredictor(
        steps=data.around([average]),
        best_network=data.around(networks[trained.best]),
        networks=len(networks),
        epochs=int(trained.epochs.sum()),
    )


@dataclass(frozen=True, kw_only=True)
class Committee(StepLearner):
    recipe: Recipe

    @property
    def network_recipe(self) -> Recipe:
        return self.recipe

    def on_trial(self) -> "Committee":
        if self.recipe.algorithm != "bayes":
            return self
        return replace(self, recipe=replace(self.recipe, max_epochs=min(self.recipe.max_epochs, TRIAL_EPOCHS)))

    def fit(self, lessons: Sequence[Lesson], restarts: int = 1) -> Sequence[StepPredictor]:
        prepared = [lesson.prepared(self.inputs, self.log_output) for lesson in lessons]
        tasks = []
        for lesson, data in zip(lessons, prepared, strict=True):
            rows = Dataset(data.x, data.y, softmax=data.targets.softmax)
            tasks.append(restarts_task(self.recipe, rows, restarts, lesson.seed + lesson.fold))
        return list(map(_averaged, prepared, tasks, train_side_by_side(tasks)))
