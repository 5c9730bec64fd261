"""Levenberg-Marquardt, alone or with MacKay's Bayesian regularization.

An epoch solves (J'J + (strength + damping) P) d = -(J'e + strength P w), raising the damping tenfold
until the step lowers |e|^2 + strength w'Pw and lowering it tenfold afterwards. P is diagonal.

`bayes` then re-estimates each group's prior: with g its effective number of weights and G the sum of
all g, the noise variance is |e|^2 / (n - G), and the group's weight variance is |w|^2 / g. A few
imaginary weights and residuals keep both finite when there are more weights than residuals.
"""

import math

import numpy as np
from numpy.typing import NDArray

from farina.engine.compiling import routine
from farina.engine.curvature import LEVERAGE, SLOPE, SPREAD, STEP, linearize, solve
from farina.engine.curvature_plan import BAYES, GROUPS, Plan, Workspace
from farina.engine.lanes import HALF, LANES, load, store
from farina.engine.memory import (
    CHOSEN,
    COLUMNS,
    FIRST_DAMPING,
    FIRST_VALIDATION_BLOCK,
    OBJECTIVE,
    TRAINING_BLOCKS,
    TRAINING_LOSS,
    TRIAL_LOSS,
    VALIDATION_BLOCKS,
    VALIDATION_LOSS,
    Network,
    Pack,
    Queue,
)
from farina.engine.passes import measure
from farina.engine.scheduling import DAMPING_LIMIT, GRADIENT, PATIENCE, RUNNING, judge, refill

MAX_DAMPING, MIN_DAMPING, MIN_GRADIENT = 1e10, 1e-12, 1e-7
WARM_UP = 5  # epochs before the first re-estimate, which at random weights would shrink them all to zero
SETTLED = 1e-3  # relative fall of the objective below which an epoch counts against the patience
PRIOR_WEIGHTS, PRIOR_VARIANCE, PRIOR_RESIDUALS = 0.5, 0.25, 1.0


@routine
def _penalty(net: Network, work: Workspace, lane: int, strength: float) -> float:
    vectors, count, total = work.vectors[lane // HALF], len(net.weights), 0.0
    for i in range(count if strength else 0):
        scaled = net.weights[i, lane] / vectors[SPREAD * count + i, lane % HALF]
        total += scaled * scaled
    return strength * total


@routine
def _update_priors(net: Network, pack: Pack, plan: Plan, work: Workspace, lane: int) -> None:
    job, vectors, column = pack.jobs[lane], work.vectors[lane // HALF], lane % HALF
    count, groups = len(net.weights), plan.shape[GROUPS]
    used, squares, effective = 4 * count, 4 * count + groups, 0.0
    for k in range(used, squares + groups):
        vectors[k, column] = 0
    for i in range(count):
        leverage, weight = vectors[LEVERAGE * count + i, column], net.weights[i, lane]
        effective += leverage
        vectors[used + plan.weights[i, 2], column] += leverage
        vectors[squares + plan.weights[i, 2], column] += weight * weight
    if not effective >= 0:  # the factorization failed
        return
    job.effective_weights = effective
    noise = pack.scalars[TRAINING_LOSS, lane] / max(job.training_cells - effective, PRIOR_RESIDUALS)
    if net.heads[len(net.heads) - 1].softmax:
        noise = 1.0  # a likelihood of classes has no scale to estimate
    for k in range(groups):
        total = vectors[squares + k, column] + PRIOR_WEIGHTS * PRIOR_VARIANCE
        vectors[squares + k, column] = total / (vectors[used + k, column] + PRIOR_WEIGHTS)
    reference = vectors[squares, column]
    job.decay = max(noise / reference, 1e-9)
    for i in range(count):
        vectors[SPREAD * count + i, column] = math.sqrt(vectors[squares + plan.weights[i, 2], column] / reference)


@routine
def _begin_step(net: Network, pack: Pack, plan: Plan, work: Workspace, lane: int) -> None:
    """Write the objective's slope, and mark the lane as pending unless the slope has vanished."""
    job, vectors, column = pack.jobs[lane], work.vectors[lane // HALF], lane % HALF
    count, length = len(net.weights), 0.0
    for i in range(count):
        spread = vectors[SPREAD * count + i, column]
        slope = net.gradient[i, lane] + job.decay * net.weights[i, lane] / (spread * spread)
        vectors[SLOPE * count + i, column] = slope
        length += slope * slope
    if 2 * math.sqrt(length) < MIN_GRADIENT * job.training_cells and not plan.shape[BAYES]:
        job.stop = GRADIENT
    pack.scalars[CHOSEN, lane] = job.stop == RUNNING
    pack.scalars[OBJECTIVE, lane] = pack.scalars[TRAINING_LOSS, lane] + _penalty(net, work, lane, job.decay)


@routine
def _review_step(net: Network, pack: Pack, plan: Plan, work: Workspace, lane: int) -> None:
    job, before = pack.jobs[lane], pack.scalars[OBJECTIVE, lane]
    after = pack.scalars[TRIAL_LOSS, lane] + _penalty(net, work, lane, job.decay)
    if after < before:
        pack.scalars[TRAINING_LOSS, lane] = pack.scalars[TRIAL_LOSS, lane]
        job.damping = max(job.damping / 10, MIN_DAMPING)
    else:
        job.damping *= 10
        if job.damping <= MAX_DAMPING:
            return
        if not plan.shape[BAYES]:
            job.stop, pack.scalars[CHOSEN, lane] = DAMPING_LIMIT, 0
            return
        # A minimum for these priors need not be one for the next, so the epoch passes without a step.
        job.damping, after = FIRST_DAMPING, before
        for i in range(len(net.weights)):
            net.weights[i, lane] = pack.history[i, lane]
    pack.scalars[CHOSEN, lane] = 0
    job.epochs += 1
    if plan.shape[BAYES] and job.epochs > WARM_UP:
        job.failures = job.failures + 1 if before - after <= SETTLED * before else 0


def train_marquardt(
    net: Network, pack: Pack, queue: Queue, ticks: NDArray[np.int64], plan: Plan, work: Workspace
) -> None:
    extent, scalars, count, bayes = pack.extent, pack.scalars, len(net.weights), plan.shape[BAYES] > 0
    ridge = work.vectors.shape[1] - 1
    while refill(net, pack, queue):
        ticks[0] += 1
        columns, blocks, low, high = extent[COLUMNS], extent[TRAINING_BLOCKS], 2, 0
        residuals = 0
        for lane in range(LANES):
            job = pack.jobs[lane]
            if job.stop == RUNNING:
                low, high = min(low, lane // HALF), lane // HALF + 1
                residuals = max(residuals, job.training * net.layers[len(net.layers) - 1].units)
                for i in range(0 if job.epochs else count):
                    work.vectors[lane // HALF, SPREAD * count + i, lane % HALF] = 1
        store(scalars, TRAINING_LOSS, linearize(net, plan, work, blocks, columns, low, high))
        validation = measure(net, extent[FIRST_VALIDATION_BLOCK], extent[VALIDATION_BLOCKS], columns, False)
        store(scalars, VALIDATION_LOSS, validation)
        judge(net, pack, bayes)
        for lane in range(LANES):
            job = pack.jobs[lane]
            if job.stop == RUNNING and job.failures >= job.patience:
                job.stop = PATIENCE
            scalars[CHOSEN, lane] = 0
            if job.stop == RUNNING:
                _begin_step(net, pack, plan, work, lane)
        for i in range(count):
            store(pack.history, i, load(net.weights, i))

        # Lanes marked CHOSEN still seek a step. A last round gives `bayes` its leverages.
        leverage = False
        while not leverage:
            leverage = True
            for lane in range(LANES):
                leverage &= not scalars[CHOSEN, lane]
            for half in range(low, high):
                needed = False
                for lane in range(half * HALF, half * HALF + HALF):
                    job = pack.jobs[lane]
                    needed |= (bayes and job.epochs >= WARM_UP) if leverage else scalars[CHOSEN, lane] > 0
                    work.vectors[half, ridge, lane % HALF] = job.decay + (0.0 if leverage else job.damping)
                if needed:
                    solve(plan, work, half, residuals, ridge, leverage)
            for lane in range(LANES):
                if scalars[CHOSEN, lane]:
                    for i in range(count):
                        step = work.vectors[lane // HALF, STEP * count + i, lane % HALF]
                        net.weights[i, lane] = pack.history[i, lane] - step
            if not leverage:
                store(scalars, TRIAL_LOSS, measure(net, 0, blocks, columns, False))
            for lane in range(LANES):
                job = pack.jobs[lane]
                if scalars[CHOSEN, lane]:
                    _review_step(net, pack, plan, work, lane)
                elif leverage and bayes and job.stop == RUNNING and job.epochs >= WARM_UP:
                    _update_priors(net, pack, plan, work, lane)
