"""Training networks side by side although their folds differ in width.

A fold drops the levels that its rows lack, and the engine packs only networks with equally many inputs. An input of
zeros whose weights start at zero changes nothing that Adam computes.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from farina.engine.tasks import Task, Trained
from farina.records import Mask


def _own_weights(task: Task, inputs: int) -> Mask:
    """Which weights belong to `task`, once it has that many `inputs`."""
    own_inputs, units, *_ = task.widths
    first_layer = np.tile(np.arange(1 + inputs) <= own_inputs, units)
    later_weights = task.starts.shape[1] - units * (1 + own_inputs)
    return np.append(first_layer, np.ones(later_weights, bool))


def _padded(task: Task, inputs: int) -> Task:
    is_own = _own_weights(task, inputs)
    starts = np.zeros((len(task.starts), len(is_own)), np.float32)
    starts[:, is_own] = task.starts
    rows = np.pad(task.data.inputs, [(0, 0), (0, inputs - task.widths[0])])
    return Task(task.recipe, replace(task.data, inputs=rows), starts)


def train_side_by_side(tasks: Sequence[Task]) -> list[Trained]:
    """What `engine.training.train` gives, to the bit."""
    from farina.engine.training import train

    widths = {task.widths[0] for task in tasks}
    if len(widths) < 2 or any(task.recipe.algorithm != "adam" for task in tasks):
        return train(tasks)
    inputs = max(widths)
    results = train([_padded(task, inputs) for task in tasks])
    return [
        replace(trained, weights=trained.weights[:, _own_weights(task, inputs)])
        for task, trained in zip(tasks, results, strict=True)
    ]
