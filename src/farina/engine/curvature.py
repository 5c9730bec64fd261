"""Building the Gauss-Newton matrix and solving the damped system; see `curvature_plan`."""

from typing import Any

from farina.engine.algebra import TILE, back_substitute, factorize, subtract_tile
from farina.engine.compiling import inlined, routine
from farina.engine.curvature_plan import (
    CHUNK,
    CHUNK_BLOCKS,
    DUAL,
    LEVERAGE,
    SLOPE,
    SOURCE,
    SPREAD,
    STEP,
    STRIDE,
    UNIT,
    CurvatureBuffers,
    CurvaturePlan,
)
from farina.engine.lanes import (
    ROWS,
    STRIP,
    block,
    double,
    double_block,
    fma,
    is_raised,
    load,
    load_block,
    single,
    sqrt,
    store,
    widen,
)
from farina.engine.memory import Network
from farina.engine.passes import backward, measure


@routine
def _seed_output(net: Network, measured: int, output: int) -> None:
    """Set the output deltas whose back-propagation gives the Jacobian of one output.

    A softmax has curvature diag(p) - pp', the sum over classes c of the squares of sqrt(p_c) (e_c - p).
    """
    last = net.layers[len(net.layers) - 1]
    for node in range(last.target, last.target + last.units):
        store(net.deltas, node, block(0.0))
    weight = load_block(net.rows, measured + output)
    own = last.target + output
    for k in range(len(net.heads)):
        head = net.heads[k]
        if head.softmax and head.first <= output < head.end:
            weight = weight * sqrt(load_block(net.nodes, own))
            for node in range(last.target + head.first, last.target + head.end):
                store(net.deltas, node, -weight * load_block(net.nodes, node))
    store(net.deltas, own, load_block(net.deltas, own) + weight)


@routine
def _add_chunk(
    plan: CurvaturePlan, sums: Any, factors: Any, products: Any, blocks: int, nodes: int, outputs: int
) -> None:
    """Add a chunk of rows to J'J. `products` holds one tile's node pairs, then all unit pairs."""
    for s in range(len(plan.unit_pairs)):
        u = plan.unit_pairs[s, 0]
        v = plan.unit_pairs[s, 1]
        for b in range(blocks):
            total = double_block(0.0)
            for layer in range(nodes, nodes + outputs * nodes, nodes):
                first = load_block(factors, (layer + u) * CHUNK_BLOCKS + b)
                total = fma(first, load_block(factors, (layer + v) * CHUNK_BLOCKS + b), total)
            store(products, (TILE + s) * CHUNK_BLOCKS + b, total)
    ready = -1
    for tile in range(len(plan.tiles)):
        if plan.tiles[tile, 1] != ready:
            ready = plan.tiles[tile, 1]
            for t in range(TILE):
                p = plan.node_pairs[ready + t, 0] * CHUNK_BLOCKS
                q = plan.node_pairs[ready + t, 1] * CHUNK_BLOCKS
                for b in range(blocks):
                    store(products, t * CHUNK_BLOCKS + b, load_block(factors, p + b) * load_block(factors, q + b))
        units = (TILE + plan.tiles[tile, 0]) * CHUNK
        subtract_tile(sums, tile * TILE * STRIP, STRIP, products, 0, products, units, CHUNK, blocks * ROWS)


@routine
def linearize(
    net: Network, plan: CurvaturePlan, work: CurvatureBuffers, blocks: int, columns: int, low: int, high: int
) -> Any:
    """Compute the gradient and, for halves `low` to `high`, the curvature. Returns the loss."""
    count = len(net.weights)
    nodes = len(net.gains)
    dual = plan.shape[DUAL]
    features = net.layers[0].inputs
    outputs = net.layers[len(net.layers) - 1].units
    for i in range(count):
        store(net.gradient, i, single(0.0))
        store(work.spare, i, single(0.0))
    for half in range(low, high):
        sums = work.sums[half]
        for i in range(len(sums)):
            store(sums, i, double(0.0))
    loss = single(0.0)
    for index in range(blocks):
        loss = loss + measure(net, index, 1, columns, True)
        slot = index % CHUNK_BLOCKS
        for output in range(outputs):
            if is_raised(net.stop):
                return loss
            _seed_output(net, index * columns + features + outputs, output)
            backward(net, work.spare)
            for half in range(low, high):
                factors = work.factors[half]
                vectors = work.vectors[half]
                if dual:
                    for r in range(ROWS):
                        row = ((index * ROWS + r) * outputs + output) * count
                        for i in range(count):
                            delta = widen(load(net.deltas, plan.weights[i, UNIT] * ROWS + r), half)
                            value = widen(load(net.nodes, plan.weights[i, SOURCE] * ROWS + r), half)
                            store(factors, row + i, delta * value * load(vectors, SPREAD * count + i))
                    continue
                for node in range(features + 2, nodes):
                    place = ((1 + output) * nodes + node) * CHUNK_BLOCKS + slot
                    store(factors, place, widen(load_block(net.deltas, node), half))
                if output == outputs - 1:
                    for node in range(nodes - outputs - 1):
                        store(factors, node * CHUNK_BLOCKS + slot, widen(load_block(net.nodes, node), half))
                    if slot == CHUNK_BLOCKS - 1 or index == blocks - 1:
                        _add_chunk(plan, work.sums[half], factors, work.products[half], slot + 1, nodes, outputs)
    if dual:
        stride = plan.shape[STRIDE]
        size = blocks * ROWS * outputs
        for half in range(low, high):
            sums = work.sums[half]
            jacobian = work.factors[half]
            for i in range(0, size, TILE):
                if is_raised(net.stop):
                    return loss
                for j in range(0, min(i + TILE, size), STRIP):
                    subtract_tile(sums, i * stride + j, stride, jacobian, i * count, jacobian, j * count, count, count)
    return loss


@inlined
def _fill_primal(plan: CurvaturePlan, work: CurvatureBuffers, half: int, strength: Any, leverage: bool) -> None:
    """Write A to the matrix, SLOPE below it, and for leverages the identity below that."""
    sums = work.sums[half]
    matrix = work.matrix[half]
    vectors = work.vectors[half]
    count = len(plan.weights)
    stride = plan.shape[STRIDE]
    for i in range(count):
        row = i * stride
        for j in range(i + 1):
            store(matrix, row + j, -load(sums, plan.places[i, j]))
        spread = load(vectors, SPREAD * count + i)
        store(matrix, row + i, load(matrix, row + i) + strength / (spread * spread))
    answer = count * stride
    for i in range(count):
        store(matrix, answer + i, load(vectors, SLOPE * count + i))
        if leverage:
            row = answer + (1 + i) * stride
            for j in range(max(0, i - TILE - STRIP), count):
                store(matrix, row + j, double(0.0))
            store(matrix, row + i, double(1.0))


@inlined
def _fill_dual(
    plan: CurvaturePlan, work: CurvatureBuffers, half: int, size: int, strength: Any, leverage: bool
) -> None:
    """Write JJ' + ridge to the matrix, J SLOPE below it, and for leverages J' below that; all scaled by the spreads."""
    sums = work.sums[half]
    jacobian = work.factors[half]
    matrix = work.matrix[half]
    vectors = work.vectors[half]
    count = len(plan.weights)
    stride = plan.shape[STRIDE]
    for i in range(size):
        row = i * stride
        for j in range(i + 1):
            store(matrix, row + j, -load(sums, row + j))
        store(matrix, row + i, load(matrix, row + i) + strength)
    answer = size * stride
    for j in range(size):
        store(matrix, answer + j, double(0.0))
    for i in range(count):
        slope = load(vectors, SLOPE * count + i) * load(vectors, SPREAD * count + i)
        store(vectors, STEP * count + i, slope)
        for j in range(size):
            store(matrix, answer + j, fma(slope, load(jacobian, j * count + i), load(matrix, answer + j)))
        if leverage:
            row = answer + (1 + i) * stride
            for j in range(size):
                store(matrix, row + j, load(jacobian, j * count + i))


@inlined
def _sum_of_squares(matrix: Any, first: int, end: int) -> Any:
    total = double(0.0)
    for place in range(first, end):
        total = fma(load(matrix, place), load(matrix, place), total)
    return total


@inlined
def _read_leverages(plan: CurvaturePlan, work: CurvatureBuffers, half: int, size: int, strength: Any) -> None:
    matrix = work.matrix[half]
    vectors = work.vectors[half]
    count = len(plan.weights)
    for i in range(count):
        row = (size + 1 + i) * plan.shape[STRIDE]
        if plan.shape[DUAL]:
            leverage = _sum_of_squares(matrix, row, row + size)
        else:
            spread = load(vectors, SPREAD * count + i)
            leverage = 1.0 - _sum_of_squares(matrix, row + i, row + size) * strength / (spread * spread)
        store(vectors, LEVERAGE * count + i, leverage)


@inlined
def _read_step(plan: CurvaturePlan, work: CurvatureBuffers, half: int, size: int, strength: Any) -> None:
    jacobian = work.factors[half]
    matrix = work.matrix[half]
    vectors = work.vectors[half]
    count = len(plan.weights)
    answer = size * plan.shape[STRIDE]
    if not plan.shape[DUAL]:
        for i in range(count):
            store(vectors, STEP * count + i, load(matrix, answer + i))
        return
    for j in range(size):
        share = -load(matrix, answer + j)
        for i in range(count):
            place = STEP * count + i
            store(vectors, place, fma(share, load(jacobian, j * count + i), load(vectors, place)))
    for i in range(count):
        scale = load(vectors, SPREAD * count + i) / strength
        store(vectors, STEP * count + i, load(vectors, STEP * count + i) * scale)


@routine
def solve(
    plan: CurvaturePlan, work: CurvatureBuffers, half: int, residuals: int, ridge: int, leverage: bool, stop: Any
) -> None:
    """With A = J'J + ridge / spread^2, write inv(A) SLOPE to STEP, or diag(inv(A) J'J) to LEVERAGE.

    `ridge` is a register of the vectors. The dual form follows from Woodbury's identity.
    """
    matrix = work.matrix[half]
    count = len(plan.weights)
    stride = plan.shape[STRIDE]
    dual = plan.shape[DUAL] > 0
    strength = load(work.vectors[half], ridge)
    if dual:
        size = residuals
        _fill_dual(plan, work, half, size, strength, leverage)
    else:
        size = count
        _fill_primal(plan, work, half, strength, leverage)
    extra_rows = 1 + count if leverage else 1
    factorize(matrix, stride, size, extra_rows, leverage and not dual, stop)
    if leverage:
        _read_leverages(plan, work, half, size, strength)
    else:
        back_substitute(matrix, stride, size)
        _read_step(plan, work, half, size, strength)
