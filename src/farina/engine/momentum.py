"""Batch back-propagation with momentum: v = m v - s dE/dw and w += v, for E half the mean loss."""

import numpy as np
from numpy.typing import NDArray

from farina.engine.lanes import LANES, fma, load, single, store
from farina.engine.memory import (
    COLUMNS,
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


def train_momentum(net: Network, pack: Pack, queue: Queue, ticks: NDArray[np.int64]) -> None:
    extent = pack.extent
    weights = net.weights
    gradient = net.gradient
    velocity = pack.history
    while refill(net, pack, queue):
        ticks[0] += 1
        columns = extent[COLUMNS]
        store(pack.scalars, TRAINING_LOSS, measure(net, 0, extent[TRAINING_BLOCKS], columns, True))
        validation = measure(net, extent[FIRST_VALIDATION_BLOCK], extent[VALIDATION_BLOCKS], columns, False)
        store(pack.scalars, VALIDATION_LOSS, validation)
        judge(net, pack, False)
        for lane in range(LANES):
            job = pack.jobs[lane]
            if job.stop == RUNNING:
                pack.scalars[RATE, lane] = -1 / job.training_cells
                job.epochs += 1
            else:
                pack.scalars[RATE, lane] = 0
        for k in range(len(net.layers)):
            layer = net.layers[k]
            step = load(pack.rates, 2 * k) * load(pack.scalars, RATE)
            momentum = load(pack.rates, 2 * k + 1)
            for j in range(layer.units):
                row = layer.weights + j * layer.stride
                for i in range(row, row + layer.inputs + 1):
                    move = fma(momentum, load(velocity, 2 * i), step * load(gradient, i))
                    store(velocity, 2 * i, move)
                    store(weights, i, load(weights, i) + move)
                    store(gradient, i, single(0.0))
