"""The arrays that kernels work on: a queue that threads share, and a pack of lanes for each thread."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farina.engine.lanes import LANES, ROWS, aligned
from farina.engine.tasks import Dataset, Task, count_weights


def _record(integers: str, floats: str = "") -> np.dtype[Any]:
    fields = [(name, "i8") for name in integers.split()] + [(name, "f8") for name in floats.split()]
    return np.dtype(fields, align=True)


JOB = _record(
    "number task start first_row training validation max_epochs patience stop epochs best_epoch failures",
    "goal decay training_cells validation_cells training_loss score effective_weights damping",
)
SETTING = _record("units", "gain step momentum")
# `stride` and the offsets fit the largest job; `inputs` and `units` shrink to the jobs now in the lanes.
LAYER = _record("inputs units stride weights source target linear")
HEAD = _record("first end softmax")
FIRST_DAMPING = 1e-3
# Registers of Pack.scalars
TRAINING_LOSS, VALIDATION_LOSS, CHOSEN, RATE, DECAY, OBJECTIVE, TRIAL_LOSS = range(7)
# Slots of Pack.extent
TRAINING_BLOCKS, VALIDATION_BLOCKS, FIRST_VALIDATION_BLOCK, COLUMNS = range(4)


class Queue(NamedTuple):
    ticket: NDArray[np.int64]
    jobs: NDArray[Any]
    settings: NDArray[Any]  # task x layer
    weights: NDArray[np.float32]  # every job's start, replaced by its result
    rows: NDArray[np.float32]  # inputs, targets, and 1 or 0 for each target that is measured or not


class Network(NamedTuple):
    """What the forward and backward passes need. Each layer's nodes start with a constant 1."""

    layers: NDArray[Any]
    heads: NDArray[Any]
    weights: NDArray[np.float32]
    gradient: NDArray[np.float32]
    nodes: NDArray[np.float32]
    deltas: NDArray[np.float32]
    gains: NDArray[np.float32]  # per node: 1 for tanh, 1/2 for logistic, 0 for a unit that the lane lacks
    rows: NDArray[np.float32]  # block x column x row


class Pack(NamedTuple):
    jobs: NDArray[Any]  # the job in each lane
    extent: NDArray[np.int64]
    scalars: NDArray[np.float32]
    best: NDArray[np.float32]
    history: NDArray[np.float32]  # two registers per weight, for the optimizer's running averages
    rates: NDArray[np.float32]  # step and momentum of each layer


def _rows(data: Dataset) -> NDArray[np.float32]:
    measured = ~np.isnan(data.targets)
    return np.hstack([data.inputs, np.where(measured, data.targets, 0), measured], dtype=np.float32)


def _measured_cells(data: Dataset) -> tuple[float, float]:
    """Measured outputs in the training and validation rows; a class output counts once."""
    measured = ~np.isnan(data.targets)
    for first, end in data.softmax:
        measured[:, first + 1 : end] = False
    return float(measured[: data.training].sum()), float(measured[data.training :].sum())


def build_queue(tasks: Sequence[Task]) -> Queue:
    datasets = list(dict.fromkeys(task.data for task in tasks))
    first_rows = dict(zip(datasets, np.cumsum([0, *(len(d.inputs) for d in datasets)]), strict=False))
    cells = {data: _measured_cells(data) for data in datasets}
    per_task = np.zeros(len(tasks), JOB)
    per_task["task"] = np.arange(len(tasks))
    per_task["first_row"] = [first_rows[task.data] for task in tasks]
    per_task["training_cells"], per_task["validation_cells"] = zip(*(cells[t.data] for t in tasks), strict=True)
    for name in ("training", "validation"):
        per_task[name] = [getattr(task.data, name) for task in tasks]
    for name in ("max_epochs", "patience", "goal", "decay"):
        per_task[name] = [getattr(task.recipe, name) for task in tasks]
    per_task["score"], per_task["damping"] = np.inf, FIRST_DAMPING

    restarts = [len(task.starts) for task in tasks]
    jobs = np.repeat(per_task, restarts)
    sizes = np.repeat([task.starts.shape[1] for task in tasks], restarts)
    jobs["number"], jobs["start"] = np.arange(len(jobs)), np.cumsum(sizes) - sizes
    settings = [
        [
            (units, 0.5 if activation == "logistic" else 1.0, step, momentum)
            for units, activation, step, momentum in zip(
                task.widths[1:], task.recipe.activations, task.recipe.steps, task.recipe.momenta, strict=True
            )
        ]
        for task in tasks
    ]
    weights = np.concatenate([task.starts.ravel() for task in tasks], dtype=np.float32)
    rows = np.ascontiguousarray(np.vstack([_rows(data) for data in datasets]))
    return Queue(np.zeros(1, np.int64), jobs, np.array(settings, SETTING), weights, rows)


def _heads(data: Dataset) -> NDArray[Any]:
    classes = {column for first, end in data.softmax for column in range(first, end)}
    numbers = [(k, k + 1, 0) for k in range(data.targets.shape[1]) if k not in classes]
    return np.array(numbers + [(first, end, 1) for first, end in data.softmax], HEAD)


def build_pack(tasks: Sequence[Task]) -> tuple[Network, Pack]:
    """Empty lanes with room for the largest of `tasks`."""
    widths = tuple(map(max, zip(*(task.widths for task in tasks), strict=True)))
    layers = np.zeros(len(widths) - 1, LAYER)
    layers["inputs"], layers["units"] = widths[:-1], widths[1:]
    layers["stride"] = layers["inputs"] + 1
    sizes = layers["stride"] * layers["units"]
    layers["weights"] = np.cumsum(sizes) - sizes
    layers["source"] = np.cumsum(layers["stride"]) - layers["stride"]
    layers["target"] = layers["source"] + layers["stride"] + 1
    layers["linear"] = [activation == "linear" for activation in tasks[0].recipe.activations]

    node_count, weight_count = sum(widths) + len(widths), count_weights(widths)
    nodes = aligned(node_count * ROWS)
    nodes[:] = 1
    training = -(-max(task.data.training for task in tasks) // ROWS)
    validation = -(-max(task.data.validation for task in tasks) // ROWS)
    columns = widths[0] + 2 * widths[-1]
    network = Network(
        layers,
        _heads(tasks[0].data),
        aligned(weight_count),
        aligned(weight_count),
        nodes,
        aligned(node_count * ROWS),
        aligned(node_count),
        aligned((training + validation) * columns * ROWS),
    )
    jobs = np.zeros(LANES, JOB)
    jobs["number"], jobs["first_row"], jobs["stop"] = -1, -1, -1
    extent = np.array([0, 0, training, columns], np.int64)
    history, rates = aligned(2 * weight_count), aligned(2 * len(layers))
    return network, Pack(jobs, extent, aligned(7), aligned(weight_count), history, rates)
