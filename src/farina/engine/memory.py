"""The arrays that kernels work on: a queue that threads share, and a pack of lanes for each thread."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farina.engine.lanes import LANES, ROWS, aligned
from farina.engine.tasks import Activation, Dataset, Task, count_weights
from farina.parallel import stop_flag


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
IDLE = -1  # the number, first row and stop of a lane without a job
UNWATCHED = -1
LOGISTIC_GAIN = 0.5
# Registers of Pack.scalars
SCALARS = 7
TRAINING_LOSS, VALIDATION_LOSS, CHOSEN, RATE, DECAY, OBJECTIVE, TRIAL_LOSS = range(SCALARS)
# Slots of Pack.extent
TRAINING_BLOCKS, VALIDATION_BLOCKS, FIRST_VALIDATION_BLOCK, COLUMNS, HANDOVER = range(5)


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
    stop: NDArray[np.uint8]  # once this flag is raised, every long loop ends early and the results are dropped


class Pack(NamedTuple):
    jobs: NDArray[Any]  # the job in each lane
    extent: NDArray[np.int64]
    scalars: NDArray[np.float32]
    best: NDArray[np.float32]
    history: NDArray[np.float32]  # two registers per weight, for the optimizer's running averages
    rates: NDArray[np.float32]  # step and momentum of each layer
    snapshot_rows: NDArray[np.int64]  # by epoch, the row of `snapshots` for the first lane's weights, or UNWATCHED
    snapshots: NDArray[np.float32]


def _rows(data: Dataset) -> NDArray[np.float32]:
    measured = ~np.isnan(data.targets)
    return np.concatenate([data.inputs, np.where(measured, data.targets, 0), measured], axis=1, dtype=np.float32)


def _measured_cells(data: Dataset) -> tuple[int, int]:
    """Measured outputs in the training and validation rows; a class output counts once."""
    measured = ~np.isnan(data.targets)
    for first, end in data.softmax:
        measured[:, first + 1 : end] = False
    return int(np.count_nonzero(measured[: data.training])), int(np.count_nonzero(measured[data.training :]))


def _layer_settings(task: Task) -> list[tuple[int, float, float, float]]:
    recipe = task.recipe
    gains = [LOGISTIC_GAIN if activation == "logistic" else 1.0 for activation in recipe.activations]
    return list(zip(task.widths[1:], gains, recipe.steps, recipe.momenta, strict=True))


def _first_rows(datasets: list[Dataset]) -> dict[Dataset, int]:
    first_rows = {}
    row = 0
    for data in datasets:
        first_rows[data] = row
        row += len(data.inputs)
    return first_rows


def _jobs(tasks: Sequence[Task], datasets: list[Dataset]) -> NDArray[Any]:
    """A job for each start of each task."""
    first_rows = _first_rows(datasets)
    cells = {data: _measured_cells(data) for data in datasets}
    per_task = np.zeros(len(tasks), JOB)
    per_task["task"] = np.arange(len(tasks))
    per_task["first_row"] = [first_rows[task.data] for task in tasks]
    per_task["training"] = [task.data.training for task in tasks]
    per_task["validation"] = [task.data.validation for task in tasks]
    per_task[["training_cells", "validation_cells"]] = [cells[task.data] for task in tasks]
    per_task["max_epochs"] = [task.recipe.max_epochs for task in tasks]
    per_task["patience"] = [task.recipe.patience for task in tasks]
    per_task["goal"] = [task.recipe.goal for task in tasks]
    per_task["decay"] = [task.recipe.decay for task in tasks]
    per_task["score"] = np.inf
    per_task["damping"] = FIRST_DAMPING

    restarts = [len(task.starts) for task in tasks]
    jobs = per_task.repeat(restarts)
    sizes = np.array([task.starts.shape[1] for task in tasks]).repeat(restarts)
    jobs["number"] = np.arange(len(jobs))
    jobs["start"] = sizes.cumsum() - sizes
    return jobs


def build_queue(tasks: Sequence[Task]) -> Queue:
    datasets = list(dict.fromkeys(task.data for task in tasks))
    return Queue(
        ticket=np.zeros(1, np.int64),
        jobs=_jobs(tasks, datasets),
        settings=np.array([_layer_settings(task) for task in tasks], SETTING),
        weights=np.concatenate([task.starts.ravel() for task in tasks], dtype=np.float32),
        rows=np.ascontiguousarray(np.concatenate([_rows(data) for data in datasets])),
    )


def heads_of(data: Dataset) -> NDArray[Any]:
    class_columns = {column for first, end in data.softmax for column in range(first, end)}
    numbers = [(k, k + 1, False) for k in range(data.targets.shape[1]) if k not in class_columns]
    classes = [(first, end, True) for first, end in data.softmax]
    return np.array(numbers + classes, HEAD)


def layers_of(widths: tuple[int, ...], activations: Sequence[Activation]) -> NDArray[Any]:
    layers = []
    first_weight = 0
    source = 0
    for (inputs, units), activation in zip(pairwise(widths), activations, strict=True):
        stride = 1 + inputs
        target = source + stride + 1
        layers.append((inputs, units, stride, first_weight, source, target, activation == "linear"))
        first_weight += stride * units
        source += stride
    return np.array(layers, LAYER)


def widest(tasks: Sequence[Task]) -> tuple[int, ...]:
    """The widths of a network that has room for any of `tasks`."""
    return tuple(max(layer) for layer in zip(*(task.widths for task in tasks), strict=True))


def build_pack(tasks: Sequence[Task], handover: int = 0) -> tuple[Network, Pack]:
    """Empty lanes with room for the largest of `tasks`, for the calling thread.

    The pack's work ends when no more than `handover` networks are left in it.
    """
    widths = widest(tasks)
    node_count = sum(widths) + len(widths)
    weight_count = count_weights(widths)
    training_blocks = math.ceil(max(task.data.training for task in tasks) / ROWS)
    validation_blocks = math.ceil(max(task.data.validation for task in tasks) / ROWS)
    columns = widths[0] + 2 * widths[-1]
    network = Network(
        layers=layers_of(widths, tasks[0].recipe.activations),
        heads=heads_of(tasks[0].data),
        weights=aligned(weight_count),
        gradient=aligned(weight_count),
        nodes=aligned(node_count * ROWS),
        deltas=aligned(node_count * ROWS),
        gains=aligned(node_count),
        rows=aligned((training_blocks + validation_blocks) * columns * ROWS),
        stop=np.frombuffer(stop_flag(), np.uint8),
    )
    network.nodes[:] = 1
    pack = Pack(
        jobs=np.zeros(LANES, JOB),
        extent=np.array([0, 0, training_blocks, columns, handover], np.int64),
        scalars=aligned(SCALARS),
        best=aligned(weight_count),
        history=aligned(2 * weight_count),
        rates=aligned(2 * len(network.layers)),
        snapshot_rows=np.empty(0, np.int64),
        snapshots=np.empty((0, weight_count), np.float32),
    )
    for field in ("number", "first_row", "stop"):
        pack.jobs[field] = IDLE
    return network, pack
