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
from farina.engine.curvature import linearize, solve
from farina.engine.curvature_plan import (
    BAYES,
    GROUP,
    GROUPS,
    LEVERAGE,
    SLOPE,
    SPREAD,
    STEP,
    WEIGHT_VECTORS,
    CurvatureBuffers,
    CurvaturePlan,
)
from farina.engine.lanes import HALF, LANES, is_raised, load, store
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

MAX_DAMPING = 1e10
MIN_DAMPING = 1e-12
MIN_GRADIENT = 1e-7
MIN_STRENGTH = 1e-9
WARM_UP = 5  # epochs before the first re-estimate, which at random weights would shrink them all to zero
SETTLED = 1e-3  # relative fall of the objective below which an epoch counts against the patience
PRIOR_WEIGHTS = 0.5
PRIOR_VARIANCE = 0.25
PRIOR_RESIDUALS = 1.0


@routine
def _penalty(net: Network, work: CurvatureBuffers, lane: int, strength: float) -> float:
    if not strength:
        return 0.0
    vectors = work.vectors[lane // HALF]
    count = len(net.weights)
    total = 0.0
    for i in range(count):
        scaled = net.weights[i, lane] / vectors[SPREAD * count + i, lane % HALF]
        total += scaled * scaled
    return strength * total


@routine
def _update_priors(net: Network, pack: Pack, plan: CurvaturePlan, work: CurvatureBuffers, lane: int) -> None:
    job = pack.jobs[lane]
    vectors = work.vectors[lane // HALF]
    column = lane % HALF
    count = len(net.weights)
    groups = plan.shape[GROUPS]
    used = WEIGHT_VECTORS * count
    squares = WEIGHT_VECTORS * count + groups
    effective = 0.0
    for k in range(used, squares + groups):
        vectors[k, column] = 0
    for i in range(count):
        leverage = vectors[LEVERAGE * count + i, column]
        weight = net.weights[i, lane]
        effective += leverage
        vectors[used + plan.weights[i, GROUP], column] += leverage
        vectors[squares + plan.weights[i, GROUP], column] += weight * weight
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
    job.decay = max(noise / reference, MIN_STRENGTH)
    for i in range(count):
        vectors[SPREAD * count + i, column] = math.sqrt(vectors[squares + plan.weights[i, GROUP], column] / reference)


@routine
def _begin_step(net: Network, pack: Pack, plan: CurvaturePlan, work: CurvatureBuffers, lane: int) -> None:
    """Write the objective's slope, and mark the lane as pending unless the slope has vanished."""
    job = pack.jobs[lane]
    vectors = work.vectors[lane // HALF]
    column = lane % HALF
    count = len(net.weights)
    length = 0.0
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
def _review_step(net: Network, pack: Pack, plan: CurvaturePlan, work: CurvatureBuffers, lane: int) -> None:
    job = pack.jobs[lane]
    before = pack.scalars[OBJECTIVE, lane]
    after = pack.scalars[TRIAL_LOSS, lane] + _penalty(net, work, lane, job.decay)
    if after < before:
        pack.scalars[TRAINING_LOSS, lane] = pack.scalars[TRIAL_LOSS, lane]
        job.damping = max(job.damping / 10, MIN_DAMPING)
    else:
        job.damping *= 10
        if job.damping <= MAX_DAMPING:
            return
        if not plan.shape[BAYES]:
            job.stop = DAMPING_LIMIT
            pack.scalars[CHOSEN, lane] = 0
            return
        # A minimum for these priors need not be one for the next, so the epoch passes without a step.
        job.damping = FIRST_DAMPING
        after = before
        for i in range(len(net.weights)):
            net.weights[i, lane] = pack.history[i, lane]
    pack.scalars[CHOSEN, lane] = 0
    job.epochs += 1
    if plan.shape[BAYES] and job.epochs > WARM_UP:
        if before - after <= SETTLED * before:
            job.failures += 1
        else:
            job.failures = 0


def train_marquardt(
    net: Network, pack: Pack, queue: Queue, ticks: NDArray[np.int64], plan: CurvaturePlan, work: CurvatureBuffers
) -> None:
    extent = pack.extent
    scalars = pack.scalars
    count = len(net.weights)
    bayes = plan.shape[BAYES] > 0
    ridge = work.vectors.shape[1] - 1
    while refill(net, pack, queue):
        ticks[0] += 1
        columns = extent[COLUMNS]
        blocks = extent[TRAINING_BLOCKS]
        # Only the halves of the lanes from `low` to `high` hold running networks.
        low = 2
        high = 0
        residuals = 0
        for lane in range(LANES):
            job = pack.jobs[lane]
            if job.stop == RUNNING:
                low = min(low, lane // HALF)
                high = lane // HALF + 1
                residuals = max(residuals, job.training * net.layers[len(net.layers) - 1].units)
                if job.epochs == 0:
                    for i in range(count):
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
        while not leverage and not is_raised(net.stop):
            leverage = True
            for lane in range(LANES):
                if scalars[CHOSEN, lane]:
                    leverage = False
            for half in range(low, high):
                needed = False
                for lane in range(half * HALF, half * HALF + HALF):
                    job = pack.jobs[lane]
                    if leverage:
                        needed |= bayes and job.epochs >= WARM_UP
                        work.vectors[half, ridge, lane % HALF] = job.decay
                    else:
                        needed |= scalars[CHOSEN, lane] > 0
                        work.vectors[half, ridge, lane % HALF] = job.decay + job.damping
                if needed:
                    solve(plan, work, half, residuals, ridge, leverage, net.stop)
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
