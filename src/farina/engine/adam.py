"""Adam on mini-batches (Kingma and Ba), with a step that falls linearly to zero: for large tables.

Batches follow the order of the rows, so callers shuffle them. The training loss is the mean over
the epoch's batches, each measured before its update.
"""

import numpy as np
from numpy.typing import NDArray

from farina.engine.lanes import LANES, ROWS, fma, is_raised, load, single, sqrt, store, where
from farina.engine.memory import (
    COLUMNS,
    DECAY,
    FIRST_VALIDATION_BLOCK,
    RATE,
    TRAINING_BLOCKS,
    TRAINING_LOSS,
    VALIDATION_BLOCKS,
    VALIDATION_LOSS,
    Network,
    Pack,
    Queue,
)
from farina.engine.passes import measure
from farina.engine.scheduling import RUNNING, judge, refill

BATCH_BLOCKS = 8
BATCH = BATCH_BLOCKS * ROWS
MEMORY = 0.99  # of the running mean of squared gradients
WARM_UP = 50  # updates over which the step grows; this stands in for the bias correction
LEAST_SQUARE = 1e-12
# Adding and subtracting these rounds far smaller numbers to zero.
TINY = 1e-8
TINY_SQUARE = 1e-20


def train_adam(net: Network, pack: Pack, queue: Queue, ticks: NDArray[np.int64]) -> None:
    extent = pack.extent
    weights = net.weights
    gradient = net.gradient
    history = pack.history
    while refill(net, pack, queue):
        ticks[0] += 1
        columns = extent[COLUMNS]
        blocks = extent[TRAINING_BLOCKS]
        loss = single(0.0)
        for first in range(0, blocks, BATCH_BLOCKS):
            if is_raised(net.stop):
                return
            loss = loss + measure(net, first, min(BATCH_BLOCKS, blocks - first), columns, True)
            for lane in range(LANES):
                job = pack.jobs[lane]
                rows = min(BATCH, job.training - first * ROWS)
                pack.scalars[RATE, lane] = 0
                if job.stop == RUNNING and rows > 0 and job.max_epochs:
                    updates = job.epochs * ((job.training + BATCH - 1) // BATCH) + first // BATCH_BLOCKS
                    warm_up = min(1.0, (updates + 1) / WARM_UP)
                    pack.scalars[RATE, lane] = warm_up * (1 - job.epochs / job.max_epochs)
                    pack.scalars[DECAY, lane] = job.decay * rows / job.training
            rate = load(pack.scalars, RATE)
            decay = load(pack.scalars, DECAY)
            for k in range(len(net.layers)):
                layer = net.layers[k]
                step = load(pack.rates, 2 * k) * rate
                momentum = load(pack.rates, 2 * k + 1)
                for j in range(layer.units):
                    row = layer.weights + j * layer.stride
                    for i in range(row, row + layer.inputs + 1):
                        weight = load(weights, i)
                        mean = load(history, 2 * i)
                        square = load(history, 2 * i + 1)
                        slope = fma(decay, weight, load(gradient, i))
                        mean = where(rate, fma(momentum, mean - slope, slope), mean)
                        square = where(rate, fma(square - slope * slope, MEMORY, slope * slope), square)
                        weight = weight - step * mean / sqrt(square + LEAST_SQUARE)
                        # Decay drives unused weights towards denormal numbers, which are very slow.
                        store(weights, i, (weight + TINY) - TINY)
                        store(history, 2 * i, (mean + TINY) - TINY)
                        store(history, 2 * i + 1, (square + TINY_SQUARE) - TINY_SQUARE)
                        store(gradient, i, single(0.0))
        store(pack.scalars, TRAINING_LOSS, loss)
        validation = measure(net, extent[FIRST_VALIDATION_BLOCK], extent[VALIDATION_BLOCKS], columns, False)
        store(pack.scalars, VALIDATION_LOSS, validation)
        for lane in range(LANES):
            if pack.jobs[lane].max_epochs > 0:
                pack.jobs[lane].epochs += 1
        judge(net, pack, True)
