"""Index tables and buffers for the Gauss-Newton matrix of one topology.

The Jacobian entry of a weight is its unit's delta times its source node's value, so an entry of
J'J is a sum over rows of (a product of two deltas) x (a product of two nodes). Summing the delta
products over outputs first makes the cost independent of the number of outputs, and within a layer
each product serves four entries. When weights outnumber residuals, the smaller JJ' is used instead.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farina.engine.algebra import TILE
from farina.engine.lanes import ROWS, STRIP, aligned, round_up
from farina.engine.memory import Network
from farina.engine.tasks import Task, count_weights

CHUNK_BLOCKS = 8
CHUNK = CHUNK_BLOCKS * ROWS
DUAL_SHARE = 0.7  # the dual form pays where the residuals number less than this share of the weights
# Slots of CurvaturePlan.shape
DUAL, BAYES, STRIDE, GROUPS = range(4)
# Columns of CurvaturePlan.weights
UNIT, SOURCE, GROUP = range(3)
# CurvatureBuffers.vectors starts with these, each a register per weight. The prior precision of a weight is
# the pack's strength divided by the square of its spread. Two sums per group follow, and the ridge comes last.
WEIGHT_VECTORS = 4
SPREAD, SLOPE, STEP, LEVERAGE = range(WEIGHT_VECTORS)


class CurvaturePlan(NamedTuple):
    shape: NDArray[np.int64]
    weights: NDArray[np.int64]  # per weight: its unit, its source node, its prior's group
    unit_pairs: NDArray[np.int64]
    node_pairs: NDArray[np.int64]
    tiles: NDArray[np.int64]  # the first unit pair and node pair of each tile
    places: NDArray[np.int32]  # where the tiles hold each entry of J'J


class CurvatureBuffers(NamedTuple):
    """Float64 buffers, each with a leading axis for the two halves of the lanes."""

    sums: NDArray[np.float64]  # minus J'J in tiles, or minus JJ'
    factors: NDArray[np.float64]  # a chunk's nodes and deltas, or the whole Jacobian
    products: NDArray[np.float64]
    matrix: NDArray[np.float64]
    vectors: NDArray[np.float64]
    spare: NDArray[np.float32]


def uses_dual(task: Task) -> bool:
    return task.data.training * task.widths[-1] < DUAL_SHARE * count_weights(task.widths)


@dataclass(frozen=True)
class _Layer:
    """The numbers of a layer's nodes. Its sources begin with the constant 1."""

    sources: range
    units: range


@dataclass(frozen=True)
class _Tiling:
    """The tables of the same names in `CurvaturePlan`."""

    unit_pairs: NDArray[np.int64]
    node_pairs: NDArray[np.int64]
    tiles: NDArray[np.int64]
    places: NDArray[np.int32]


def _number_nodes(widths: tuple[int, ...]) -> list[_Layer]:
    layers = []
    first = 0
    for inputs, units in pairwise(widths):
        sources = range(first, first + 1 + inputs)
        first = sources.stop
        layers.append(_Layer(sources, range(first + 1, first + 1 + units)))
    return layers


def _prior_group(layers: list[_Layer], depth: int, source: int) -> int:
    """0 is the last layer, whose prior sets the scale. Each input has its own, as has each inner layer."""
    if depth == len(layers) - 1:
        return 0
    if depth == 0:
        return 1 + source
    return len(layers[0].sources) + depth


@lru_cache(maxsize=16)
def _weight_table(widths: tuple[int, ...], per_input_priors: bool) -> NDArray[np.int64]:
    layers = _number_nodes(widths)
    rows = []
    for depth, layer in enumerate(layers):
        for unit, source in product(layer.units, layer.sources):
            group = _prior_group(layers, depth, source) if per_input_priors else 0
            rows.append((unit, source, group))
    return np.array(rows, np.int64)


def _pairs(first: range, second: range, multiple: int) -> list[tuple[int, int]]:
    """Each pair once, and then the first again until they fill whole tiles."""
    pairs = [(u, v) for u, v in product(first, second) if u >= v]
    padding = round_up(len(pairs), multiple) - len(pairs)
    return pairs + [pairs[0]] * padding


def _pair_table(pairs: list[tuple[int, int]]) -> NDArray[np.int64]:
    return np.array(pairs, np.int64).reshape(-1, 2)


_NO_TILING = _Tiling(_pair_table([]), _pair_table([]), _pair_table([]), np.zeros((0, 0), np.int32))


@lru_cache(maxsize=16)
def _tiling(widths: tuple[int, ...]) -> _Tiling:
    """For every two layers, a grid of tiles: TILE node pairs by STRIP unit pairs each."""
    layers = _number_nodes(widths)
    unit_pairs: list[tuple[int, int]] = []
    node_pairs: list[tuple[int, int]] = []
    tiles: list[tuple[int, int]] = []
    node_count = layers[-1].units.stop
    # An entry's place is the offset of its two units plus the offset of its two source nodes.
    unit_offset = np.zeros((node_count, node_count), np.int32)
    node_offset = np.zeros_like(unit_offset)
    for depth, later in enumerate(layers):
        for earlier in layers[: depth + 1]:
            these_units = _pairs(later.units, earlier.units, STRIP)
            these_nodes = _pairs(later.sources, earlier.sources, TILE)
            for index, (u, v) in enumerate(these_units):
                grid_column, column = divmod(index, STRIP)
                unit_offset[u, v] = unit_offset[v, u] = (len(tiles) + grid_column) * TILE * STRIP + column
            for index, (p, q) in enumerate(these_nodes):
                grid_row, row = divmod(index, TILE)
                node_offset[p, q] = node_offset[q, p] = grid_row * len(these_units) * TILE + row * STRIP
            for first_node_pair in range(0, len(these_nodes), TILE):
                for first_unit_pair in range(0, len(these_units), STRIP):
                    tiles.append((len(unit_pairs) + first_unit_pair, len(node_pairs) + first_node_pair))
            unit_pairs += these_units
            node_pairs += these_nodes
    weights = _weight_table(widths, per_input_priors=False)
    units = weights[:, UNIT]
    sources = weights[:, SOURCE]
    places = np.ascontiguousarray(unit_offset[np.ix_(units, units)] + node_offset[np.ix_(sources, sources)])
    return _Tiling(_pair_table(unit_pairs), _pair_table(node_pairs), _pair_table(tiles), places)


def _halves(registers: int) -> NDArray[np.float64]:
    return aligned(2, registers, dtype=np.float64)


def plan_curvature(tasks: list[Task], net: Network) -> tuple[CurvaturePlan, CurvatureBuffers]:
    """For tasks of one topology and one algorithm."""
    widths = tasks[0].widths
    recipe = tasks[0].recipe
    dual = uses_dual(tasks[0])
    weights = _weight_table(widths, recipe.per_input_priors)
    count = len(weights)
    groups = int(weights[:, GROUP].max()) + 1
    outputs = widths[-1]
    residuals = round_up(max(task.data.training for task in tasks), ROWS) * outputs
    size = residuals if dual else count
    stride = (size + STRIP) | 1  # odd, so that a column does not crowd into one cache set
    if dual:
        tiling = _NO_TILING
        sums = (size + TILE) * stride
        factors = (size + TILE) * count
        products = 1
    else:
        tiling = _tiling(widths)
        sums = len(tiling.tiles) * TILE * STRIP
        factors = (1 + outputs) * len(net.gains) * CHUNK
        products = (TILE + len(tiling.unit_pairs)) * CHUNK
    shape = np.array([dual, recipe.algorithm == "bayes", stride, groups], np.int64)
    plan = CurvaturePlan(shape, weights, tiling.unit_pairs, tiling.node_pairs, tiling.tiles, tiling.places)
    buffers = CurvatureBuffers(
        sums=_halves(sums),
        factors=_halves(factors),
        products=_halves(products),
        matrix=_halves((size + 1 + count + TILE + STRIP) * stride),
        vectors=_halves(WEIGHT_VECTORS * count + 2 * groups + 2),
        spare=aligned(count),
    )
    return plan, buffers
