"""Finding a Gaussian process's settings.

They maximize the marginal likelihood under weak priors that pull the lengths towards each other. Rprop follows
only the signs of the gradient, so the result does not hinge on its last bits. All steps are taken on logs.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farina.engine.compiling import routine, run_kernel
from farina.engine.gaussian_likelihood import (
    FIRST_LENGTH,
    NOISE,
    SIGNAL,
    TREND,
    LikelihoodBuffers,
    RowBlocks,
    build_blocks,
    build_buffers,
    likelihood_gradient,
    multiply_inputs,
)

BLOCK_ROWS = 250  # a larger table is tuned on the product of a few blocks' likelihoods
MAX_BLOCKS = 2
ITERATIONS = 30

USUAL_TREND = 0.1  # variance, of all inputs together; the usual signal is 1
USUAL_NOISE = 0.05
PRIOR_VARIANCE = 9.0  # of the log of each variance
MEAN_LENGTH_VARIANCE = 2.0  # of the mean log length
FARTHEST_BELOW = 12.0  # how far a log may stray from its usual value
FARTHEST_ABOVE = 8.0

FIRST_STEP = 0.4
LARGEST_STEP = 1.0
SETTLED_STEP = 0.11
GROWTH = 1.25  # of a step, while its slope keeps its sign
SHRINKAGE = 0.5


@dataclass(frozen=True)
class GaussianSettings:
    """The variances of the smooth part, of each input's linear slope and of the noise, and a length per input."""

    signal: float
    trend: float
    noise: float
    lengths: NDArray[np.float64]


class Ascent(NamedTuple):
    """The state of Rprop, with an entry for each setting."""

    usual: NDArray[np.float64]  # the priors' centers
    logs: NDArray[np.float64]
    gradient: NDArray[np.float64]
    steps: NDArray[np.float64]
    directions: NDArray[np.float64]  # of the last move: 1, -1, or 0 for none


def start_ascent(usual: NDArray[np.float64]) -> Ascent:
    count = len(usual)
    return Ascent(usual, usual.copy(), np.zeros(count), np.full(count, FIRST_STEP), np.zeros(count))


@routine
def _add_priors(ascent: Ascent, spread: float) -> None:
    logs = ascent.logs
    for k in range(FIRST_LENGTH):
        ascent.gradient[k] -= (logs[k] - ascent.usual[k]) / PRIOR_VARIANCE
    inputs = len(logs) - FIRST_LENGTH
    total = 0.0
    for k in range(FIRST_LENGTH, len(logs)):
        total += logs[k]
    mean = total / inputs
    for k in range(FIRST_LENGTH, len(logs)):
        towards_mean = (logs[k] - mean) / (spread * spread)
        towards_usual = (mean - ascent.usual[k]) / (MEAN_LENGTH_VARIANCE * inputs)
        ascent.gradient[k] -= towards_mean + towards_usual


@routine
def _take_step(ascent: Ascent) -> bool:
    """Move each setting uphill, except that it rests once after its slope has turned. True if all have settled."""
    settled = True
    for k in range(len(ascent.logs)):
        direction = 0.0
        if ascent.gradient[k] > 0:
            direction = 1.0
        elif ascent.gradient[k] < 0:
            direction = -1.0
        step = ascent.steps[k]
        agreement = direction * ascent.directions[k]
        if agreement > 0:
            step = min(step * GROWTH, LARGEST_STEP)
        elif agreement < 0:
            step *= SHRINKAGE
            direction = 0.0
        moved = max(ascent.logs[k] + direction * step, ascent.usual[k] - FARTHEST_BELOW)
        ascent.logs[k] = min(moved, ascent.usual[k] + FARTHEST_ABOVE)
        ascent.steps[k] = step
        ascent.directions[k] = direction
        if step >= SETTLED_STEP:
            settled = False
    return settled


def climb(
    blocks: RowBlocks, work: LikelihoodBuffers, ascent: Ascent, rough: bool, spread: float, iterations: int
) -> None:
    multiply_inputs(blocks)
    for _ in range(iterations):
        likelihood_gradient(blocks, work, rough, ascent.logs, ascent.gradient)
        _add_priors(ascent, spread)
        if _take_step(ascent):
            break


def _usual_logs(inputs: int, rough: bool) -> NDArray[np.float64]:
    length = np.log(inputs) / 2
    if rough:
        length += 1.0
    return np.array([0.0, np.log(USUAL_TREND / inputs), np.log(USUAL_NOISE), *[length] * inputs])


def tune_gaussian_process(
    x: NDArray[np.float64], y: NDArray[np.float64], *, rough: bool, spread: float
) -> GaussianSettings:
    """Find the most probable settings.

    Parameters
    ----------
    x
        Standardized inputs. The rows must be in random order, because only the first ones of a large table count.
    y
        The standardized output of each row.
    rough
        Whether the kernel is Matérn 1/2 rather than 5/2.
    spread
        The prior standard deviation of the log lengths about their mean.
    """
    rows = min(len(x), MAX_BLOCKS * BLOCK_ROWS)
    blocks = build_blocks(x[:rows], y[:rows], math.ceil(rows / BLOCK_ROWS))
    ascent = start_ascent(_usual_logs(x.shape[1], rough))
    run_kernel(climb, blocks, build_buffers(blocks), ascent, rough, float(spread), ITERATIONS)
    values = np.exp(ascent.logs)
    return GaussianSettings(values[SIGNAL], values[TREND], values[NOISE], values[FIRST_LENGTH:])
