"""Gaussian-process regression with a Matérn kernel, a length per input, a linear trend and noise.

The settings maximize the marginal likelihood (Rasmussen and Williams, chapter 5) under weak priors that
pull the lengths towards each other. Rprop follows only the signs of the gradient, so the result does not
hinge on the last bits of a BLAS library.
"""

from typing import Literal

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dpotrs

from farina.models.steps import FUNCTIONS, Branch, Chain, Dense, Kernel, Sum
from farina.records import Floats

Shape = Literal["matern", "rough"]
TUNING_ROWS = 250  # per block; a larger table is tuned on the product of a few blocks' likelihoods
BLOCKS = 2
ITERATIONS = 30
MIN_NOISE = 1e-6


def _covariance(x: Floats, settings: Floats, shape: Shape) -> tuple[Floats, Floats, Floats]:
    signal, trend, noise = np.exp(settings[:3])
    z = x / np.exp(settings[3:])
    norms = np.square(z).sum(axis=1)
    squares = norms[:, None] + norms - 2 * z @ z.T
    distance = np.sqrt(np.where(squares > 1e-13 * norms, squares, 0))
    smooth = signal * FUNCTIONS[shape](distance)
    covariance = smooth + (trend * x) @ x.T
    covariance.flat[:: len(x) + 1] += noise + MIN_NOISE
    return covariance, smooth, distance


def likelihood_gradient(x: Floats, y: Floats, settings: Floats, shape: Shape) -> Floats:
    """Of the log likelihood, by the logs of signal, trend and noise variance and of each length."""
    covariance, smooth, distance = _covariance(x, settings, shape)
    factor = dpotrf(covariance.T, overwrite_a=True)[0]
    weights = dpotrs(factor, y)[0]
    upper = dpotri(factor, overwrite_c=True)[0]
    surprise = np.outer(weights, weights) - upper - upper.T
    surprise.flat[:: len(x) + 1] += upper.diagonal()
    pull = surprise * smooth
    signal = pull.sum()
    # Minus the kernel's slope over the distance, as a share of the kernel's value.
    if shape == "matern":
        pull *= (1 + distance) / (3 + distance * (3 + distance))
    else:
        pull /= np.where(distance > 0, distance, np.inf)
    z = x / np.exp(settings[3:])
    lengths = 2 * (pull.sum(axis=1) @ np.square(z) - (z * (pull @ z)).sum(axis=0))
    trend, noise = np.exp(settings[1:3]) * ((x * (surprise @ x)).sum(), np.trace(surprise))
    return np.array([slope / 2 for slope in (signal, trend, noise, *lengths)])


def _tune(x: Floats, y: Floats, shape: Shape, spread: float) -> Floats:
    usual_length = np.log(x.shape[1]) / 2 + (0.0 if shape == "matern" else 1.0)
    center = np.array([0.0, np.log(0.1 / x.shape[1]), np.log(0.05), *[usual_length] * x.shape[1]])
    settings, steps, previous = center.copy(), np.full(len(center), 0.4), np.zeros(len(center))
    parts = np.array_split(np.arange(min(len(x), BLOCKS * TUNING_ROWS)), min(BLOCKS, -(-len(x) // TUNING_ROWS)))
    for _ in range(ITERATIONS):
        slope = np.sum([likelihood_gradient(x[rows], y[rows], settings, shape) for rows in parts], axis=0)
        slope[:3] -= (settings[:3] - center[:3]) / 9
        mean = settings[3:].mean()
        slope[3:] -= (settings[3:] - mean) / spread**2 + (mean - usual_length) / (2 * x.shape[1])
        direction = np.sign(slope)
        turned = direction * previous
        steps = np.minimum(steps * np.where(turned > 0, 1.25, np.where(turned < 0, 0.5, 1)), 1.0)
        previous = np.where(turned < 0, 0, direction)
        settings = np.clip(settings + previous * steps, center - 12, center + 8)
        if steps.max() < 0.11:
            break
    return settings


def fit_gaussian_process(x: Floats, y: Floats, shape: Shape, spread: float) -> Chain:
    """`x` and the single column `y` are standardized, and the rows are in random order.

    `spread` is the prior standard deviation of the log lengths about their mean.
    """
    settings = _tune(x, y[:, 0], shape, spread)
    weights = dpotrs(dpotrf(_covariance(x, settings, shape)[0].T, overwrite_a=True)[0], y)[0].T
    signal, trend = np.exp(settings[:2])
    lengths, zero = np.exp(settings[3:]), np.zeros(1)
    kernel = Kernel(lengths=lengths, centers=x / lengths, function=shape)
    smooth = Branch(steps=[kernel, Dense(weights=signal * weights, bias=zero)])
    return [Sum(branches=[smooth, Branch(steps=[Dense(weights=trend * weights @ x, bias=zero)])])]
