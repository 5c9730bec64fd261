"""Back-propagation with momentum for one network at a time, to the same bits as in a pack.

In the passes each lane holds a block of the network's rows; a round is as many blocks as there are lanes.
In the gradient each lane holds a unit, so that its sums still run over the rows in their order.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from farina.engine.compiling import inlined, routine
from farina.engine.lanes import (
    LANES,
    ROWS,
    TILE,
    add_rows,
    block,
    fma,
    fma_twice,
    is_raised,
    load,
    load_across,
    load_block,
    load_tile,
    load_weight,
    single,
    store,
    take_ticket,
    transpose,
)
from farina.engine.memory import IDLE, Network, Queue
from farina.engine.passes import apply_slopes, forward
from farina.engine.scheduling import RUNNING, judge_job
from farina.engine.solo_plan import Solo


@inlined
def _count(items: int, size: int) -> int:
    """How many groups of `size` hold the items."""
    return (items + size - 1) // size


@inlined
def _bias_row(net: Network, layer: Any) -> int:
    return int(layer.weights // (net.weights.shape[1] * LANES))


@routine
def _clear(array: NDArray[np.float32]) -> None:
    for i in range(array.size // LANES):
        store(array, i, single(0.0))


@routine
def _load_rows(net: Network, queue: Queue, job: Any) -> None:
    columns = queue.rows.shape[1]
    _clear(net.rows)
    for row in range(job.training + job.validation):
        place = row
        if row >= job.training:
            place = row - job.training + _count(job.training, ROWS) * ROWS
        start = place // (ROWS * LANES) * columns * ROWS + place % ROWS
        for column in range(columns):
            net.rows[start + column * ROWS, place // ROWS % LANES] = queue.rows[job.first_row + row, column]


@routine
def _shape_layers(net: Network, queue: Queue, job: Any) -> None:
    """Give the layers the job's sizes and activations."""
    for k in range(len(net.layers)):
        layer = net.layers[k]
        setting = queue.settings[job.task, k]
        layer.units = setting.units
        if k > 0:
            layer.inputs = net.layers[k - 1].units
        for j in range(layer.units):
            store(net.gains, layer.target + j, single(setting.gain))


@routine
def _move_weights(net: Network, solo: Solo, queue: Queue, job: Any) -> None:
    """Copy a running job's start in, or a stopped one's best weights out."""
    place = job.start
    for k in range(len(net.layers)):
        layer = net.layers[k]
        first = _bias_row(net, layer)
        for j in range(layer.units):
            for i in range(first, first + layer.inputs + 1):
                cell = (i, j // LANES, j % LANES)
                if job.stop == RUNNING:
                    net.weights[cell] = solo.best[cell] = queue.weights[place]
                else:
                    queue.weights[place] = solo.best[cell]
                place += 1


@inlined
def _add_gradient(net: Network, solo: Solo, layer: Any, blocks: int) -> None:
    """Add the share of the first `blocks` lanes."""
    gradient = net.gradient
    turned = solo.turned
    nodes = net.nodes
    source = layer.source
    for register in range(_count(layer.units, LANES)):
        for row in range(ROWS):
            transpose(net.deltas, layer.target + register * LANES, row, turned)
        bias = register * gradient.shape[1] + _bias_row(net, layer)
        total = load(gradient, bias)
        for lane in range(blocks):
            total = add_rows(total, load_block(turned, lane))
        store(gradient, bias, total)
        for i in range(1, layer.inputs + 1, TILE):
            tile = load_tile(gradient, bias + i)
            for lane in range(blocks):
                for row in range(ROWS):
                    tile = fma(load_across(nodes, source + i, row, lane), load(turned, lane * ROWS + row), tile)
            store(gradient, bias + i, tile)


@inlined
def _propagate(net: Network, layer: Any) -> None:
    """From a layer's deltas to those of its inputs, two at a time. One too many lands on an unused node."""
    weights = net.weights
    deltas = net.deltas
    first = layer.weights
    target = layer.target
    for i in range(1, layer.inputs + 1, 2):
        total = next_total = block(0.0)
        for j in range(layer.units):
            one = load_weight(weights, first + j, i)
            other = load_weight(weights, first + j, i + 1)
            total, next_total = fma_twice(deltas, target + j, one, total, other, next_total)
        store(deltas, layer.source + i, total)
        store(deltas, layer.source + i + 1, next_total)


@routine
def _measure(net: Network, solo: Solo, job: Any, columns: int) -> tuple[Any, Any]:
    """The summed losses of the training and the validation rows. The gradient of the former is added."""
    training = _count(job.training, ROWS)
    blocks = training + _count(job.validation, ROWS)
    training_loss = validation_loss = np.float32(0)
    for first in range(0, blocks, LANES):
        if is_raised(net.stop):
            break
        store(solo.turned, 0, forward(net, first // LANES * columns))
        for lane in range(min(LANES, blocks - first)):
            if first + lane < training:
                training_loss += solo.turned[0, lane]
            else:
                validation_loss += solo.turned[0, lane]
        if first >= training:
            continue
        for k in range(len(net.layers) - 1, -1, -1):
            layer = net.layers[k]
            if not layer.linear:
                apply_slopes(net, layer.target, layer.units)
            if k > 0:
                _propagate(net, layer)
            _add_gradient(net, solo, layer, min(LANES, training - first))
    return training_loss, validation_loss


@routine
def _step(net: Network, solo: Solo, queue: Queue, job: Any, keep: bool) -> None:
    """Move the weights, after keeping them as the best on request."""
    height, registers, _ = net.weights.shape
    for k in range(len(net.layers)):
        layer = net.layers[k]
        setting = queue.settings[job.task, k]
        step = single(setting.step) * single(-1 / job.training_cells)
        momentum = single(setting.momentum)
        first = _bias_row(net, layer)
        for register in range(_count(layer.units, LANES)):
            for i in range(first, first + layer.inputs + 1):
                place = i * registers + register
                weight = load(net.weights, place)
                if keep:
                    store(solo.best, place, weight)
                move = fma(momentum, load(solo.velocity, place), step * load(net.gradient, register * height + i))
                store(solo.velocity, place, move)
                store(net.weights, place, weight + move)
                store(net.gradient, register * height + i, single(0.0))


def train_solo(net: Network, solo: Solo, queue: Queue, ticks: NDArray[np.int64]) -> None:
    loaded = IDLE
    while True:
        ticket = take_ticket(queue.ticket)
        if ticket >= len(queue.jobs):
            return
        job = queue.jobs[ticket]
        if job.first_row != loaded:
            _load_rows(net, queue, job)
            loaded = job.first_row
        _shape_layers(net, queue, job)
        _clear(net.gradient)
        if job.epochs == 0:  # otherwise it was taken over from a pack, and is in place
            _clear(net.weights)
            _clear(solo.velocity)
            _move_weights(net, solo, queue, job)
        while job.stop == RUNNING:
            if is_raised(net.stop):
                return
            ticks[0] += 1
            training_loss, validation_loss = _measure(net, solo, job, queue.rows.shape[1])
            improved = judge_job(job, training_loss, validation_loss, False)
            _step(net, solo, queue, job, improved)
            if job.stop == RUNNING:
                job.epochs += 1
        _move_weights(net, solo, queue, job)
