"""Stopping networks, and refilling their lanes from the queue."""

import math
from typing import Any

from farina.engine.compiling import inlined, routine
from farina.engine.lanes import LANES, ROWS, is_raised, load, store, take_ticket, where
from farina.engine.memory import (
    CHOSEN,
    COLUMNS,
    FIRST_VALIDATION_BLOCK,
    HANDOVER,
    IDLE,
    TRAINING_BLOCKS,
    TRAINING_LOSS,
    UNWATCHED,
    VALIDATION_BLOCKS,
    VALIDATION_LOSS,
    Network,
    Pack,
    Queue,
)
from farina.engine.tasks import Stop

RUNNING, GOAL, PATIENCE, EPOCHS, DAMPING_LIMIT, GRADIENT, DIVERGED = map(int, Stop)
DIVERGED_LOSS = 1e12


@routine
def _load_rows(net: Network, pack: Pack, queue: Queue, lane: int) -> None:
    job = pack.jobs[lane]
    columns = pack.extent[COLUMNS]
    for k in range(len(net.rows)):
        net.rows[k, lane] = 0
    for row in range(job.training + job.validation):
        place = row
        if row >= job.training:
            place = row - job.training + pack.extent[FIRST_VALIDATION_BLOCK] * ROWS
        start = place // ROWS * columns * ROWS + place % ROWS
        for column in range(columns):
            net.rows[start + column * ROWS, lane] = queue.rows[job.first_row + row, column]


@routine
def _move_weights(net: Network, pack: Pack, queue: Queue, lane: int, incoming: bool) -> None:
    """Copy a job's start into its lane; or copy its best weights out and leave the lane clean."""
    job = pack.jobs[lane]
    place = job.start
    inputs = net.layers[0].inputs
    for k in range(len(net.layers)):
        layer = net.layers[k]
        setting = queue.settings[job.task, k]
        pack.rates[2 * k, lane] = setting.step
        pack.rates[2 * k + 1, lane] = setting.momentum
        for j in range(setting.units):
            net.gains[layer.target + j, lane] = setting.gain if incoming else 0.0
            row = layer.weights + j * layer.stride
            for i in range(inputs + 1):
                if incoming:
                    net.weights[row + i, lane] = pack.best[row + i, lane] = queue.weights[place + i]
                else:
                    queue.weights[place + i] = pack.best[row + i, lane]
            place += inputs + 1
        inputs = setting.units
    if not incoming:
        # A diverged network leaves NaN beyond its own units too.
        for i in range(len(net.weights)):
            net.weights[i, lane] = net.gradient[i, lane] = 0
            pack.history[2 * i, lane] = pack.history[2 * i + 1, lane] = 0


@routine
def _shrink_to_running(net: Network, pack: Pack, queue: Queue) -> None:
    """Make the layers and the rows just large enough for the networks now in the lanes."""
    training = validation = 0
    for k in range(len(net.layers)):
        units = 0
        for lane in range(LANES):
            job = pack.jobs[lane]
            if job.stop == RUNNING:
                units = max(units, queue.settings[job.task, k].units)
                training = max(training, job.training)
                validation = max(validation, job.validation)
        net.layers[k].units = units
        if k + 1 < len(net.layers):
            net.layers[k + 1].inputs = units
    pack.extent[TRAINING_BLOCKS] = (training + ROWS - 1) // ROWS
    pack.extent[VALIDATION_BLOCKS] = (validation + ROWS - 1) // ROWS


@routine
def refill(net: Network, pack: Pack, queue: Queue) -> bool:
    """Swap stopped networks for waiting ones. False once too few are left, or the work is stopped."""
    if is_raised(net.stop):
        return False
    changed = False
    running = 0
    for lane in range(LANES):
        job = pack.jobs[lane]
        if job.stop != RUNNING:
            # The direction of `_move_weights` is computed, because Numba would compile it anew for each constant.
            if job.number != IDLE:
                _move_weights(net, pack, queue, lane, job.stop == RUNNING)
                queue.jobs[job.number] = job
                job.number = IDLE
                job.stop = IDLE
                changed = True
            ticket = queue.ticket[0]
            if ticket < len(queue.jobs):
                ticket = take_ticket(queue.ticket)
            if ticket < len(queue.jobs):
                loaded = job.first_row
                pack.jobs[lane] = queue.jobs[ticket]
                _move_weights(net, pack, queue, lane, job.stop == RUNNING)
                if job.first_row != loaded:
                    _load_rows(net, pack, queue, lane)
                changed = True
        if job.stop == RUNNING:
            running += 1
    if changed:
        _shrink_to_running(net, pack, queue)
    return bool(running > pack.extent[HANDOVER])


@inlined
def judge_job(job: Any, training_sum: float, validation_sum: float, regularized: bool) -> bool:
    """Decide whether a running network stops. True if its present weights are the ones to keep.

    Without validation rows a regularized network keeps its latest weights: its training loss
    may rightly rise.
    """
    loss = score = training_sum / job.training_cells
    if job.validation_cells:
        score = validation_sum / job.validation_cells
    if not (loss < DIVERGED_LOSS and score < DIVERGED_LOSS):
        job.stop = DIVERGED
        job.score = math.inf
        return False
    improved = False
    if score < job.score or (regularized and not job.validation_cells):
        job.score = score
        job.training_loss = loss
        job.best_epoch = job.epochs
        improved = True
    if loss <= job.goal:
        job.stop = GOAL
    elif job.epochs >= job.max_epochs:
        job.stop = EPOCHS
    elif job.validation_cells and job.epochs - job.best_epoch >= job.patience:
        job.stop = PATIENCE
    return improved


@routine
def judge(net: Network, pack: Pack, regularized: bool) -> None:
    """Given the losses in `pack.scalars`, keep each lane's best weights and decide who stops."""
    epoch = pack.jobs[0].epochs
    if epoch < len(pack.snapshot_rows) and pack.snapshot_rows[epoch] != UNWATCHED:
        for i in range(len(net.weights)):
            pack.snapshots[pack.snapshot_rows[epoch], i] = net.weights[i, 0]
    improved = False
    for lane in range(LANES):
        job = pack.jobs[lane]
        pack.scalars[CHOSEN, lane] = 0
        if job.stop != RUNNING:
            continue
        if judge_job(job, pack.scalars[TRAINING_LOSS, lane], pack.scalars[VALIDATION_LOSS, lane], regularized):
            pack.scalars[CHOSEN, lane] = 1
            improved = True
    if improved:
        chosen = load(pack.scalars, CHOSEN)
        for k in range(len(net.layers)):
            layer = net.layers[k]
            for j in range(layer.units):
                row = layer.weights + j * layer.stride
                for i in range(row, row + layer.inputs + 1):
                    store(pack.best, i, where(chosen, load(net.weights, i), load(pack.best, i)))
