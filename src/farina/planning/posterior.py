"""What a few runs say of one output everywhere: Gaussian processes, averaged over their uncertain settings.

The output, warped by Yeo and Johnson's power, is a smooth part plus a cubic trend with interactions, plus noise. Each
factor has one relevance, which shortens its length in the smooth part and enlarges its terms in the trend. A dozen
runs cannot fix those settings, so several are drawn from their posterior, by Markov chains that run side by side.
Where the runs were made in blocks, each block adds a shift of its own, and the values are those of an average block.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from farina.records import Floats, Indices, Mask

CHAINS = 16
PRIOR_DRAWS = 160
STEPS = 50
STRIDE = 0.35  # of a chain's step, in the prior's standard deviations
JITTER = 1e-6

# The medians of the log-normal priors, and the standard deviations of their logs. Factors run from -1 to 1.
LENGTH = (1.0, 0.35)
RELEVANCE_SPREAD = 0.75
SMOOTH_SIZE = (0.8, 0.5)
TREND_SIZE = (0.35, 0.9)
NOISE = (0.1, 0.7)
BLOCK_SIZE = (0.25, 1.0)
WARP_SPREAD = 0.8
TERM_VARIANCES = (1.0, 0.6, 0.1)  # by degree
INTERACTION_VARIANCE = 0.5
DOME = 0.15  # ranges are chosen around the best guess, so their ends are expected to be a little worse
_SHARED = 5  # settings besides the relevances


@dataclass(frozen=True)
class Coding:
    """Settings as coordinates: a number from -1 to 1, and a category as a column for each level."""

    sources: Indices
    """The factor behind each coordinate."""
    is_number: Mask

    @cached_property
    def _pairs(self) -> tuple[Indices, Indices]:
        first, second = np.triu_indices(len(self.sources), 1)
        apart = self.sources[first] != self.sources[second]
        return first[apart], second[apart]

    def terms(self, x: Floats) -> Floats:
        """Legendre's polynomials, and the interactions."""
        numbers = x[:, self.is_number]
        first, second = self._pairs
        return np.hstack([x, 1.5 * numbers**2 - 0.5, (2.5 * numbers**2 - 1.5) * numbers, x[:, first] * x[:, second]])

    def term_variances(self, relevances: Floats) -> Floats:
        """`relevances` has a row for each chain, and a column for each coordinate."""
        numbers = relevances[:, self.is_number]
        first, second = self._pairs
        linear, square, cube = TERM_VARIANCES
        crossed = INTERACTION_VARIANCE * relevances[:, first] * relevances[:, second] / self.sources.max(initial=1)
        return np.hstack([linear * relevances, square * numbers, cube * numbers, crossed])


def _warped(y: Floats, power: Floats) -> Floats:
    own = np.where(y >= 0, power, 2 - power)
    warped: Floats = np.sign(y) * np.expm1(own * np.log1p(np.abs(y))) / own
    return warped


def _unwarped(z: Floats, power: Floats) -> Floats:
    own = np.where(z >= 0, power, 2 - power).astype(z.dtype)
    y: Floats = np.copysign(np.expm1(np.log1p(own * np.abs(z)) / own), z)
    return y


@dataclass(frozen=True)
class _Kernels:
    """One set of settings for each chain. Arrays have the chains along their first axis."""

    coding: Coding
    scales: Floats
    smooth: Floats
    term_variances: Floats
    noise: Floats
    between_blocks: Floats
    power: Floats
    dome: Floats

    @staticmethod
    def of(normals: Floats, coding: Coding, aim: float) -> "_Kernels":
        """From standard normal numbers, so that the prior is theirs. The size of any blocks comes last."""

        def log_normal(prior: tuple[float, float], place: int) -> Floats:
            values: Floats = prior[0] * np.exp(prior[1] * normals[:, [place]])
            return values

        factors = coding.sources.max() + 1
        own = np.exp(RELEVANCE_SPREAD * normals[:, _SHARED : _SHARED + factors])
        relevances = (own / np.sqrt(np.square(own).mean(axis=1, keepdims=True)))[:, coding.sources]
        has_blocks = normals.shape[1] > _SHARED + factors
        return _Kernels(
            coding=coding,
            scales=relevances / log_normal(LENGTH, 0) / np.sqrt(factors),
            smooth=log_normal(SMOOTH_SIZE, 1) ** 2,
            term_variances=coding.term_variances(relevances**2) * log_normal(TREND_SIZE, 2) ** 2,
            noise=log_normal(NOISE, 3) ** 2,
            between_blocks=log_normal(BLOCK_SIZE, -1) ** 2 if has_blocks else np.zeros((len(normals), 1)),
            power=1 + 0.8 * np.tanh(WARP_SPREAD * normals[:, [4]]),
            dome=-aim * DOME * relevances * coding.is_number,
        )

    def mean(self, x: Floats) -> Floats:
        means: Floats = self.dome @ (x**2 - 1 / 3).T
        return means

    def variance(self, x: Floats) -> Floats:
        variances: Floats = self.smooth + 1 + self.term_variances @ np.square(self.coding.terms(x)).T
        return variances

    def between(self, first: Floats, second: Floats) -> Floats:
        """Matérn 5/2, the trend, and an unknown level."""
        steps = np.square(first[:, None] - second).reshape(-1, first.shape[1])
        distances = np.sqrt(5 * np.square(self.scales) @ steps.T).reshape(-1, len(first), len(second))
        covariance: Floats = (1 + distances * (1 + distances / 3)) * np.exp(-distances) * self.smooth[:, :, None]
        covariance += (self.term_variances[:, None] * self.coding.terms(first)) @ self.coding.terms(second).T
        return covariance + 1

    def of_measurements(self, x: Floats, blocks: Indices) -> Floats:
        """Their covariance, with their noise and their blocks' shifts."""
        shared = self.between_blocks[:, :, None] * (blocks[:, None] == blocks)
        covariance: Floats = self.between(x, x) + self.noise[:, :, None] * np.eye(len(x)) + shared
        return covariance


def _log_likelihoods(kernels: _Kernels, x: Floats, y: Floats, blocks: Indices) -> Floats:
    """With the residuals as a last row, one factorization also solves for them."""
    rows = len(y)
    residuals = _warped(y, kernels.power) - kernels.mean(x)
    bordered = np.empty((len(residuals), rows + 1, rows + 1))
    bordered[:, :rows, :rows] = kernels.of_measurements(x, blocks)
    bordered[:, rows, :rows] = bordered[:, :rows, rows] = residuals
    bordered[:, rows, rows] = 1e12
    factor = np.linalg.cholesky(bordered)
    stretch = (kernels.power[:, 0] - 1) * np.sum(np.sign(y) * np.log1p(np.abs(y)))
    log_determinant = np.log(np.einsum("cii->ci", factor)[:, :rows]).sum(axis=1)
    likelihoods: Floats = stretch - log_determinant - np.square(factor[:, rows, :rows]).sum(axis=1) / 2
    return likelihoods


def _draw_kernels(
    x: Floats, y: Floats, blocks: Indices, coding: Coding, aim: float, generator: np.random.Generator
) -> _Kernels:
    """Chains start from likely draws of the prior, and take Crank-Nicolson steps, which leave the prior as it is."""

    def judge(normals: Floats) -> Floats:
        return _log_likelihoods(_Kernels.of(normals, coding, aim), x, y, blocks)

    has_blocks = len(np.unique(blocks)) > 1
    drawn = generator.normal(size=(PRIOR_DRAWS, _SHARED + coding.sources.max() + 1 + has_blocks))
    scores = np.concatenate([judge(part) for part in np.split(drawn, PRIOR_DRAWS // CHAINS)])
    chosen = np.argsort(-(scores + generator.gumbel(size=PRIOR_DRAWS)))[:CHAINS]
    normals, scores = drawn[chosen], scores[chosen]
    for _ in range(STEPS):
        proposed = np.sqrt(1 - STRIDE**2) * normals + STRIDE * generator.normal(size=normals.shape)
        new_scores = judge(proposed)
        accepted = new_scores - scores > np.log(generator.random(CHAINS))
        normals[accepted] = proposed[accepted]
        scores[accepted] = new_scores[accepted]
    return _Kernels.of(normals, coding, aim)


class Posterior:
    """Possible true values of one output, `draws` of them for each chain, which stay consistent from call to call.

    Parameters
    ----------
    x, y
        The coordinates of the measured runs, and their results.
    coding
        What the coordinates are.
    blocks
        Each run's block; by default, there is one.
    aim
        1 if the output is to be raised, -1 if lowered, and otherwise 0.
    draws
        For each chain.
    generator
        Of every random choice.
    """

    def __init__(
        self,
        x: Floats,
        y: Floats,
        coding: Coding,
        *,
        blocks: Indices | None = None,
        aim: float,
        draws: int,
        generator: np.random.Generator,
    ) -> None:
        if blocks is None:
            blocks = np.zeros(len(y), int)
        self._center = float(y.mean())
        self._spread = float(y.std()) or 1.0
        scaled = (y - self._center) / self._spread
        self._kernels = kernels = _draw_kernels(x, scaled, blocks, coding, aim, generator)
        self._generator = generator
        self._draws = draws
        # The runs, and later each setting that is fixed, are made independent by the rows of one Cholesky factor.
        factor = np.linalg.cholesky(kernels.of_measurements(x, blocks))
        self._known = x
        self._whitening: Floats = np.linalg.inv(factor)
        residuals = _warped(scaled, kernels.power) - kernels.mean(x)
        self._innovations: Floats = np.repeat(self._whitening @ residuals[:, :, None], draws, axis=2)
        self._normals = self._stratified_normals()

    @property
    def noise(self) -> float:
        """The standard deviation of a measurement near the mean."""
        return float(np.sqrt(np.median(self._kernels.noise)) * self._spread)

    @property
    def scatter(self) -> float:
        """The same, in a new block."""
        return float(np.sqrt(np.median(self._kernels.noise) + np.median(self._kernels.between_blocks)) * self._spread)

    def _stratified_normals(self) -> Floats:
        strata = self._generator.permuted(np.tile(np.arange(self._draws), (CHAINS, 1)), axis=1)
        within = (self._generator.permutation(CHAINS)[:, None] + 0.5) / CHAINS
        normals: Floats = ndtri((strata + within) / self._draws)
        return normals

    def _conditional(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """By chain and setting: its weights on the innovations, its mean in each draw, and its remaining spread."""
        kernels = self._kernels
        weights = kernels.between(x, self._known) @ self._whitening.transpose(0, 2, 1)
        means = weights @ self._innovations + kernels.mean(x)[:, :, None]
        spreads = np.sqrt(np.maximum(kernels.variance(x) - np.square(weights).sum(axis=2), 0) + JITTER)
        return weights, means, spreads

    def _as_output(self, warped: Floats) -> Floats:
        """A row for each setting, and a column for each draw of each chain."""
        values = _unwarped(warped.astype(np.float32), self._kernels.power[:, :, None]) * self._spread
        return values.transpose(1, 0, 2).reshape(warped.shape[1], -1) + np.float64(self._center)

    def values(self, x: Floats) -> Floats:
        """At each setting by itself, given the runs and the settings that were fixed."""
        _, means, spreads = self._conditional(x)
        return self._as_output(means + spreads[:, :, None] * self._normals[:, None])

    def fix(self, setting: Floats) -> Floats:
        """The values at one setting. All later ones agree with them, as if it had been run without noise."""
        weights, means, spreads = self._conditional(setting[None])
        values = self._as_output(means + spreads[:, :, None] * self._normals[:, None])
        new_row = np.concatenate([-weights @ self._whitening, np.ones((CHAINS, 1, 1))], axis=2) / spreads[:, :, None]
        self._whitening = np.concatenate([np.pad(self._whitening, [(0, 0), (0, 0), (0, 1)]), new_row], axis=1)
        self._innovations = np.concatenate([self._innovations, self._normals[:, None]], axis=1)
        self._known = np.vstack([self._known, setting])
        self._normals = self._stratified_normals()
        first: Floats = values[0]
        return first
