"""Index tables and buffers for the Gauss-Newton matrix of one topology.

The Jacobian entry of a weight is its unit's delta times its source node's value, so an entry of
J'J is a sum over rows of (a product of two deltas) x (a product of two nodes). Summing the delta
products over outputs first makes the cost independent of the number of outputs, and within a layer
each product serves four entries. When weights outnumber residuals, the smaller JJ' is used instead.
"""

from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farina.engine.algebra import TILE
from farina.engine.lanes import ROWS, STRIP, aligned
from farina.engine.memory import Network
from farina.engine.tasks import Task, count_weights

CHUNK_BLOCKS = 8
CHUNK = CHUNK_BLOCKS * ROWS
# Slots of Plan.shape
DUAL, BAYES, STRIDE, GROUPS = range(4)


class Plan(NamedTuple):
    shape: NDArray[np.int64]
    weights: NDArray[np.int64]  # per weight: its unit, its source node, its prior's group
    unit_pairs: NDArray[np.int64]
    node_pairs: NDArray[np.int64]
    tiles: NDArray[np.int64]  # the first unit pair and node pair of each tile
    places: NDArray[np.int32]  # where the tiles hold each entry of J'J


class Workspace(NamedTuple):
    """Float64 buffers, each with a leading axis for the two halves of the lanes."""

    sums: NDArray[np.float64]  # minus J'J in tiles, or minus JJ'
    factors: NDArray[np.float64]  # a chunk's nodes and deltas, or the whole Jacobian
    products: NDArray[np.float64]
    matrix: NDArray[np.float64]
    vectors: NDArray[np.float64]
    spare: NDArray[np.float32]


def uses_dual(task: Task) -> bool:
    return task.data.training * task.widths[-1] < 0.7 * count_weights(task.widths)


def _pairs(first: range, second: range, multiple: int) -> list[tuple[int, int]]:
    pairs = [(u, v) for u, v in product(first, second) if u >= v]
    return pairs + [pairs[0]] * (-len(pairs) % multiple)


@lru_cache(maxsize=16)
def _tables(widths: tuple[int, ...], per_input: bool, dual: bool) -> tuple[NDArray[Any], ...]:
    starts = np.cumsum([0, *(width + 1 for width in widths)])
    sources = [range(starts[k], starts[k + 1]) for k in range(len(widths) - 1)]
    units = [range(starts[k + 1] + 1, starts[k + 2]) for k in range(len(widths) - 1)]

    def group(layer: int, node: int) -> int:
        """0 is the last layer, whose prior sets the scale. Each input has its own, as has each inner layer."""
        if not per_input or layer == len(units) - 1:
            return 0
        return int(starts[1]) + layer if layer else 1 + node

    weights = np.array([(u, p, group(k, p)) for k in range(len(units)) for u, p in product(units[k], sources[k])])
    unit_pairs: list[tuple[int, int]] = []
    node_pairs: list[tuple[int, int]] = []
    tiles: list[tuple[int, int]] = []
    unit_offset = np.zeros((starts[-1], starts[-1]), np.int32)
    node_offset = np.zeros_like(unit_offset)
    for k, m in [] if dual else zip(*np.tril_indices(len(units)), strict=True):
        these_units, these_nodes = _pairs(units[k], units[m], STRIP), _pairs(sources[k], sources[m], TILE)
        for index, (u, v) in enumerate(these_units):
            unit_offset[u, v] = unit_offset[v, u] = (len(tiles) + index // STRIP) * TILE * STRIP + index % STRIP
        for index, (p, q) in enumerate(these_nodes):
            node_offset[p, q] = node_offset[q, p] = index // TILE * len(these_units) * TILE + index % TILE * STRIP
        tiles += [
            (len(unit_pairs) + s, len(node_pairs) + t)
            for t, s in product(range(0, len(these_nodes), TILE), range(0, len(these_units), STRIP))
        ]
        unit_pairs += these_units
        node_pairs += these_nodes
    unit, node = weights[:, 0], weights[:, 1]
    places = np.ascontiguousarray(unit_offset[np.ix_(unit, unit)] + node_offset[np.ix_(node, node)])
    as_arrays = (np.array(pairs, np.int64).reshape(-1, 2) for pairs in (unit_pairs, node_pairs, tiles))
    return (weights, *as_arrays, places)


def build_plan(tasks: list[Task], net: Network) -> tuple[Plan, Workspace]:
    widths, recipe, dual = tasks[0].widths, tasks[0].recipe, uses_dual(tasks[0])
    tables = _tables(widths, recipe.per_input_priors, dual)
    count, outputs, nodes = count_weights(widths), widths[-1], len(net.gains)
    residuals = -(-max(task.data.training for task in tasks) // ROWS) * ROWS * outputs
    size = residuals if dual else count
    stride = (size + STRIP) | 1  # odd, so that a column does not crowd into one cache set
    groups = tables[0][:, 2].max() + 1
    plan = Plan(np.array([dual, recipe.algorithm == "bayes", stride, groups], np.int64), *tables)
    if dual:
        sums, factors, products = (size + TILE) * stride, (size + TILE) * count, 1
    else:
        sums, factors = len(plan.tiles) * TILE * STRIP, (1 + outputs) * nodes * CHUNK
        products = (TILE + len(plan.unit_pairs)) * CHUNK
    sizes = (sums, factors, products, (size + 1 + count + TILE + STRIP) * stride, 4 * count + 2 * groups + 2)
    buffers = [aligned(2, registers, dtype=np.float64) for registers in sizes]
    return plan, Workspace(*buffers, aligned(count))  # type: ignore[call-arg]
