"""The forward and backward passes, a block of rows at a time. Every algorithm uses these."""

from typing import Any

from farina.engine.compiling import inlined, routine
from farina.engine.functions import exp, log, scaled_tanh
from farina.engine.lanes import (
    add_products,
    add_rows,
    at_least,
    block,
    fma,
    fma_twice,
    is_raised,
    load,
    load_block,
    load_weight,
    single,
    store,
    where,
)
from farina.engine.memory import Network


@inlined
def forward(net: Network, row_block: int) -> Any:
    """Compute all nodes for the block that starts at `row_block`, and the output deltas.

    Returns the block's summed loss: squared error, or twice the cross-entropy of a softmax.
    """
    weights = net.weights
    nodes = net.nodes
    deltas = net.deltas
    rows = net.rows
    features = net.layers[0].inputs
    for i in range(features):
        store(nodes, 1 + i, load_block(rows, row_block + i))
    first_output = outputs = 0
    for k in range(len(net.layers)):
        layer = net.layers[k]
        inputs = layer.inputs
        source = layer.source
        first_output = layer.target
        outputs = layer.units
        row = layer.weights
        stride = layer.stride
        # Two units at a time, so that each block of inputs is loaded once for both.
        for node in range(first_output, first_output + outputs - 1, 2):
            z = block(load_weight(weights, row, 0))
            y = block(load_weight(weights, row + stride, 0))
            for i in range(1, inputs + 1):
                one = load_weight(weights, row, i)
                other = load_weight(weights, row + stride, i)
                z, y = fma_twice(nodes, source + i, one, z, other, y)
            store(nodes, node, z)
            store(nodes, node + 1, y)
            row += 2 * stride
        if outputs % 2 == 1:
            z = block(load_weight(weights, row, 0))
            for i in range(1, inputs + 1):
                z = fma(load_weight(weights, row, i), load_block(nodes, source + i), z)
            store(nodes, first_output + outputs - 1, z)
        if not layer.linear:
            for node in range(first_output, first_output + outputs):
                # logistic(z) = 1/2 + tanh(z/2)/2, so that lanes can differ in activation.
                gain = load(net.gains, node)
                offset = where(gain, 1.0 - gain, 0.0)
                store(nodes, node, scaled_tanh(load_block(nodes, node) * gain, gain, offset))

    loss = single(0.0)
    targets = row_block + features
    for k in range(len(net.heads)):
        head = net.heads[k]
        first = first_output + head.first
        end = first_output + head.end
        to_target = targets - first_output
        measured = load_block(rows, targets + outputs + head.first)
        if not head.softmax:
            error = (load_block(nodes, first) - load_block(rows, first + to_target)) * measured
            store(deltas, first, error)
            loss = add_products(loss, error, error)
            continue
        top = load_block(nodes, first)
        for node in range(first + 1, end):
            top = at_least(load_block(nodes, node), top)
        total = observed = block(0.0)
        for node in range(first, end):
            shifted = load_block(nodes, node) - top
            observed = fma(shifted, load_block(rows, node + to_target), observed)
            odds = exp(shifted)
            store(nodes, node, odds)
            total = total + odds
        loss = add_products(loss, log(total) - observed, measured * 2.0)
        share = 1.0 / total
        for node in range(first, end):
            probability = load_block(nodes, node) * share
            store(nodes, node, probability)
            store(deltas, node, (probability - load_block(rows, node + to_target)) * measured)
    return loss


@inlined
def apply_slopes(net: Network, first: int, units: int) -> None:
    """Take the deltas of a layer's nodes back through their activation."""
    for node in range(first, first + units):
        # The slope is 1 - a*a for tanh and a - a*a for the logistic function.
        gain = load(net.gains, node)
        value = load_block(net.nodes, node)
        logistic = where(gain, 2.0 - gain * 2.0, 0.0)
        slope = fma(value, logistic - value, gain - logistic * 0.5)
        store(net.deltas, node, load_block(net.deltas, node) * slope)


@inlined
def backward(net: Network, gradient: Any) -> None:
    """Propagate the output deltas to all units, and add the block's share to `gradient`."""
    weights = net.weights
    nodes = net.nodes
    deltas = net.deltas
    for k in range(len(net.layers) - 1, -1, -1):
        layer = net.layers[k]
        inputs = layer.inputs
        units = layer.units
        source = layer.source
        target = layer.target
        first = layer.weights
        stride = layer.stride
        if not layer.linear:
            apply_slopes(net, target, units)
        for j in range(units):
            bias = first + j * stride
            store(gradient, bias, add_rows(load(gradient, bias), load_block(deltas, target + j)))
        # Each loaded block of deltas serves twice: for two weights, or for a weight and a delta below.
        paired = inputs - inputs % 2 if k == 0 else 0
        for i in range(1, paired, 2):
            value = load_block(nodes, source + i)
            other = load_block(nodes, source + i + 1)
            place = first + i
            for j in range(target, target + units):
                one, two = fma_twice(deltas, j, value, load(gradient, place), other, load(gradient, place + 1))
                store(gradient, place, one)
                store(gradient, place + 1, two)
                place += stride
        for i in range(paired + 1, inputs + 1):
            value = load_block(nodes, source + i)
            total = block(0.0)
            place = first + i
            for j in range(target, target + units):
                total, one = fma_twice(deltas, j, load(weights, place), total, value, load(gradient, place))
                store(gradient, place, one)
                place += stride
            store(deltas, source + i, total)


@routine
def measure(net: Network, first: int, count: int, columns: int, with_gradient: bool) -> Any:
    """The summed loss of `count` blocks; their gradient of half that sum is added on request."""
    loss = single(0.0)
    for index in range(first, first + count):
        if is_raised(net.stop):
            break
        loss = loss + forward(net, index * columns)
        if with_gradient:
            backward(net, net.gradient)
    return loss
