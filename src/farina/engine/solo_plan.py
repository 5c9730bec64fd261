"""When networks train one at a time, and the arrays for that."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farina.engine.lanes import LANES, ROWS, TILE, aligned, round_up
from farina.engine.memory import Network, heads_of, layers_of, widest
from farina.engine.tasks import Dataset, Task, count_weights
from farina.parallel import stop_flag

# Costs in multiply-adds of whole registers, for one row.
ACTIVATION_COST = 14
TRANSPOSING_COST = 8
TAIL = 4  # how many mean trainings a lane idles while its pack waits for the slowest network


class Solo(NamedTuple):
    """What a network needs beside its `Network`, whose weights are input x register x unit."""

    best: NDArray[np.float32]
    velocity: NDArray[np.float32]
    turned: NDArray[np.float32]  # block x row x unit: the deltas of one register of units


def _blocks(data: Dataset) -> int:
    return math.ceil(data.training / ROWS) + math.ceil(data.validation / ROWS)


def _pack_cost(widths: tuple[int, ...], data: Dataset) -> float:
    """Of one lane's epoch."""
    weights = count_weights(widths)
    forward = weights + ACTIVATION_COST * sum(widths[1:-1])
    return (len(data.inputs) * forward + data.training * 2 * weights) / LANES


def _solo_cost(widths: tuple[int, ...], data: Dataset) -> float:
    passes = 2 * count_weights(widths) + ACTIVATION_COST * sum(widths[1:-1])
    gradient = sum(
        math.ceil(units / LANES) * (round_up(inputs, TILE) + TRANSPOSING_COST) for inputs, units in pairwise(widths)
    )
    return math.ceil(_blocks(data) / LANES) * ROWS * passes + data.training * gradient


def is_faster_solo(tasks: Sequence[Task], threads: int) -> bool:
    """Whether packs would idle for longer than training one at a time costs. The results are the same either way."""
    if tasks[0].recipe.algorithm != "momentum":
        return False
    networks = sum(len(task.starts) for task in tasks)
    stop_unevenly = any(task.data.validation and task.recipe.patience < task.recipe.max_epochs for task in tasks)
    lanes_taken = networks + TAIL * LANES * threads if stop_unevenly else round_up(networks, LANES)
    in_packs = sum(len(task.starts) * _pack_cost(task.widths, task.data) for task in tasks) * lanes_taken / networks
    return sum(len(task.starts) * _solo_cost(task.widths, task.data) for task in tasks) < in_packs


def build_solo(tasks: Sequence[Task]) -> tuple[Network, Solo]:
    """Room for the largest of `tasks`, for the calling thread.

    Whole tiles and registers reach past a layer's last node. What is computed from there is never used.
    """
    widths = widest(tasks)
    node_count = sum(widths) + len(widths) + max(LANES, TILE)
    registers = math.ceil(max(widths[1:]) / LANES)
    heights = np.array([1 + round_up(inputs, TILE) for inputs in widths[:-1]])
    height = int(heights.sum())
    layers = layers_of(widths, tasks[0].recipe.activations)
    layers["weights"] = (heights.cumsum() - heights) * registers * LANES
    layers["stride"] = 1
    rounds = math.ceil(max(_blocks(task.data) for task in tasks) / LANES)
    network = Network(
        layers=layers,
        heads=heads_of(tasks[0].data),
        weights=aligned(height, registers),
        gradient=aligned(registers, height),
        nodes=aligned(node_count * ROWS),
        deltas=aligned(node_count * ROWS),
        gains=aligned(node_count),
        rows=aligned(rounds * (widths[0] + 2 * widths[-1]) * ROWS),
        stop=np.frombuffer(stop_flag(), np.uint8),
    )
    return network, Solo(aligned(height, registers), aligned(height, registers), aligned(LANES * ROWS))
