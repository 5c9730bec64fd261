"""Gaussian-process regression with a Matérn kernel, a length per input, a linear trend and noise.

`engine.gaussian_tuning` finds the settings, and this module solves for the weights.
"""

from typing import Literal

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from farina.engine.gaussian_likelihood import MIN_NOISE
from farina.engine.gaussian_tuning import GaussianSettings, tune_gaussian_process
from farina.models.steps import FUNCTIONS, Branch, Chain, Dense, Kernel, Sum
from farina.records import Floats

Shape = Literal["matern", "rough"]
ROUNDING = 1e-13  # a squared distance below this share of a row's squared norm is a replicate's


def _covariance(x: Floats, settings: GaussianSettings, shape: Shape) -> Floats:
    z = x / settings.lengths
    norms = np.square(z).sum(axis=1)
    squares = norms[:, None] + norms - 2 * z @ z.T
    distance = np.sqrt(np.where(squares > ROUNDING * norms, squares, 0))
    covariance: Floats = settings.signal * FUNCTIONS[shape](distance) + (settings.trend * x) @ x.T
    covariance.flat[:: len(x) + 1] += settings.noise + MIN_NOISE
    return covariance


def fit_gaussian_process(x: Floats, y: Floats, shape: Shape, spread: float) -> Chain:
    """Fit a Gaussian process, and return the steps that predict its mean.

    Parameters
    ----------
    x
        Standardized inputs, with the rows in random order.
    y
        The standardized output, as a single column.
    shape
        The kernel: "matern" is Matérn 5/2, and "rough" is Matérn 1/2.
    spread
        The prior standard deviation of the log lengths about their mean.
    """
    settings = tune_gaussian_process(x, y[:, 0], rough=shape == "rough", spread=spread)
    factor = dpotrf(_covariance(x, settings, shape).T, overwrite_a=True)[0]
    weights = dpotrs(factor, y)[0].T
    no_bias = np.zeros(1)
    kernel = Kernel(lengths=settings.lengths, centers=x / settings.lengths, function=shape)
    smooth = Branch(steps=[kernel, Dense(weights=settings.signal * weights, bias=no_bias)])
    trend = Branch(steps=[Dense(weights=settings.trend * weights @ x, bias=no_bias)])
    return [Sum(branches=[smooth, trend])]
