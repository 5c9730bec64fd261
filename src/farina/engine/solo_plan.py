"""When networks train one at a time, and the arrays for that."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farina.engine.lanes import LANES, ROWS, TILE, aligned, round_up
from farina.engine.memory import Network, Pack, heads_of, layers_of, widest
from farina.engine.tasks import Dataset, Task, count_weights
from farina.parallel import stop_flag

SOLO_ALGORITHM = "momentum"
# An epoch's cost is counted in multiply-adds of whole registers. These two are for one row.
ACTIVATION_COST = 14
TRANSPOSING_COST = 8
UNEVEN_ALLOWANCE = 1.5  # for the lanes that early stopping soon empties


class Solo(NamedTuple):
    """What a network needs beside its `Network`, whose weights are input x register x unit."""

    best: NDArray[np.float32]
    velocity: NDArray[np.float32]
    turned: NDArray[np.float32]  # block x row x unit: the deltas of one register of units


def _blocks(data: Dataset) -> int:
    return math.ceil(data.training / ROWS) + math.ceil(data.validation / ROWS)


def _pack_cost(widths: tuple[int, ...], data: Dataset) -> float:
    weights = count_weights(widths)
    forward = weights + ACTIVATION_COST * sum(widths[1:-1])
    return len(data.inputs) * forward + data.training * 2 * weights


def _solo_cost(widths: tuple[int, ...], data: Dataset) -> float:
    passes = 2 * count_weights(widths) + ACTIVATION_COST * sum(widths[1:-1])
    gradient = sum(
        math.ceil(units / LANES) * (round_up(inputs, TILE) + TRANSPOSING_COST) for inputs, units in pairwise(widths)
    )
    return math.ceil(_blocks(data) / LANES) * ROWS * passes + data.training * gradient


def most_solo(tasks: Sequence[Task]) -> int:
    """Up to how many networks are faster one after another than side by side. The results are the same either way."""
    if tasks[0].recipe.algorithm != SOLO_ALGORITHM:
        return 0
    widths = widest(tasks)
    data = max((task.data for task in tasks), key=_blocks)
    return min(int(_pack_cost(widths, data) / _solo_cost(widths, data)), LANES - 1)


def starts_solo(tasks: Sequence[Task], threads: int) -> bool:
    """Whether packs would hand over so soon that the threads do better to share the networks out one by one."""
    stop_unevenly = any(task.data.validation and task.recipe.patience < task.recipe.max_epochs for task in tasks)
    most = most_solo(tasks) * (UNEVEN_ALLOWANCE if stop_unevenly else 1)
    return sum(len(task.starts) for task in tasks) <= threads * most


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


def take_over(net: Network, solo: Solo, packed: Network, pack: Pack, lane: int, widths: tuple[int, ...]) -> None:
    """Copy the state of the half-trained network in `lane`, whose layers have `widths`."""
    for target, source in ((net.weights, packed.weights), (solo.best, pack.best), (solo.velocity, pack.history[::2])):
        by_input = target.reshape(len(target), -1)
        by_input[:] = 0
        for own, theirs, (inputs, units) in zip(net.layers, packed.layers, pairwise(widths), strict=True):
            first = own["weights"] // by_input.shape[1]
            by_unit = source[theirs["weights"] :, lane][: units * theirs["stride"]].reshape(units, -1)
            by_input[first : first + inputs + 1, :units] = by_unit[:, : inputs + 1].T
