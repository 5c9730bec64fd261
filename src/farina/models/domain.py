"""Where a model has data. Anything else is extrapolation."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from farina.experiment.spectra import is_spectrum
from farina.models.arithmetic import larger, least
from farina.models.axes import principal_axes
from farina.models.matrices import product
from farina.records import Floats, Indices, Matrix, Record, Vector
from farina.tables.samples import Encoding, Samples
from farina.tables.scaling import Scale, fit_scale

if TYPE_CHECKING:  # predicting needs no SciPy, which splitting imports
    from farina.experiment.splitting import OuterSplit

MAX_AXES = 30
ROWS_PER_AXIS = 3
MAX_ROWS_FOR_AXES = 5000
REFERENCES = 40
FLOOR = 1e-3  # variance allowed in directions where the standardized training rows have none
SLACK = 1.05  # how far the limits lie beyond the farthest training row, in squared distance
RESIDUAL_FOLDS = 5
RESIDUAL_SLACK = 2.0
MOST_LEVERAGE = 0.15
MOST_SET_LEVELS = 6
_ROUNDING = 1e-9


def _squared_distances(z: Floats, references: Floats) -> Floats:
    """A row for each reference."""
    squares = product(-2 * references, z.T)
    squares += np.square(references).sum(axis=1)[:, None]
    squares += np.einsum("ij,ij->i", z, z)
    return squares


def _lengths(z: Floats, axes: Floats) -> tuple[Floats, Floats]:
    """Each row's squared length along each axis, and in all."""
    return np.square(product(z, axes.T)), np.einsum("ij,ij->i", z, z)


def _mahalanobis(along: Floats, length: Floats, variances: Vector) -> Floats:
    """Each row's squared distance from the center, in variances."""
    remaining_variance = variances[-1]
    # All of a row's length is weighed by the remaining variance, and its part along the axes is then corrected.
    distances: Floats = along @ (1 / variances[:-1] - 1 / remaining_variance) + length / remaining_variance
    return distances


def _is_absent(value: object) -> bool:
    """A model of format 1 is stored again as it was."""
    return value is None


class Thinning(Record):
    """How intervals widen where the training rows are thin: at the edge, at a rare level, between a factor's levels.

    A quadratic's leverage grows with the fourth power of the distance from the center. With r the squared Mahalanobis
    distance over its mean in training, the variance of an error is taken to grow as 1 + leverage * r². A factor with k
    levels adds 2 / k times the square of the distance to its nearest level, in half steps between levels.
    """

    typical_distance: float
    leverage: float
    levels: list[list[float] | None]
    """Per given column, the values of a factor that was set to a few only."""

    def widening(self, given: Floats, distances: Floats) -> Floats:
        """The factor on each row's half-width; never below 1."""
        ratio = distances / self.typical_distance
        variance = (ratio * ratio * self.leverage + 1) / (1 + self.leverage)
        untested = distances * 0.0
        for values, levels in zip(given.T, self.levels, strict=True):
            if levels:
                half_steps = _to_nearest(values, np.array(levels))
                untested = larger(untested, half_steps * half_steps * (2 / len(levels)))
        return np.sqrt(larger(variance, 1.0) + untested)


def _to_nearest(values: Floats, levels: Floats) -> Floats:
    """In halves of the wider step beside that level, since doses often rise by factors."""
    steps = np.diff(levels)
    half_steps = np.maximum(np.append(steps, 0), np.append(0, steps)) / 2
    distances = least(abs(values - levels[:, None]) / half_steps[:, None])
    return distances if values.dtype == object else np.nan_to_num(distances)


@dataclass(frozen=True)
class Standing:
    """Where some rows lie among the training rows."""

    excess: Floats
    """How far outside; 0 inside."""
    widening: Floats
    """The factor on their intervals."""


class Domain(Record):
    """Each input's range; the rows' ellipsoid, for broken correlations; gaps between rows; a spectrum's residual."""

    low: Vector
    high: Vector
    levels: list[list[int] | None]
    """Per given column, the categories that were trained on."""
    imputed: list[bool]
    """Per given column, whether training rows lacked it, so that the error estimate covers imputation."""
    scale: Scale
    axes: Matrix
    variances: Vector
    """Along each axis, then in all remaining directions together."""
    ellipsoid: float
    """The greatest squared Mahalanobis distance that is inside."""
    references: Matrix
    """Standardized training rows that are spread over all the others."""
    gap: float
    """The greatest squared distance to the nearest reference that is inside."""
    residual: float | None = Field(default=None, exclude_if=_is_absent)
    """Of spectra: the greatest squared length beside the axes that is inside."""
    thinning: Thinning | None = Field(default=None, exclude_if=_is_absent)

    def standing(self, given: Floats, features: Floats) -> Standing:
        """`features` is the encoding of the rows `given`."""
        span = np.where(self.high > self.low, self.high - self.low, 1.0)
        beyond_ranges = self._beyond_range(given, span) @ (1 / span)
        z = self.scale.apply(features)
        if not z.shape[1]:
            return Standing(beyond_ranges, np.ones(len(given)))
        along, length = _lengths(z, self.axes)
        distances = _mahalanobis(along, length, self.variances)
        farthest = larger(distances / self.ellipsoid, least(_squared_distances(z, self.references)) / self.gap)
        if self.residual is not None:
            farthest = larger(farthest, (length - along.sum(axis=1)) / self.residual)
        widening = self.thinning.widening(given, distances) if self.thinning else np.ones(len(given))
        return Standing(beyond_ranges + larger(farthest - 1, 0.0), widening)

    def _beyond_range(self, given: Floats, span: Floats) -> Floats:
        """For each cell, in its column's unit; 0 for a missing one."""
        middle = (self.low + self.high) / 2
        reach = (self.high - self.low) / 2 + _ROUNDING * span
        beyond = larger(abs(given - middle) - reach, 0.0)
        if given.dtype != object:
            np.copyto(beyond, 0, where=np.isnan(beyond))
        return beyond


def fit_domain(encoding: Encoding, given: Floats, groups: Indices | None = None) -> Domain:
    """The domain of a model's training rows.

    Parameters
    ----------
    encoding
        How the model turns given columns into features.
    given
        The training rows, with a column for each of `encoding.given`.
    groups
        A number for each row, which repeated scans of one sample share.
    """
    features = encoding.features(given)
    scale = _standardize_numbers(encoding, features)
    z = scale.apply(features)
    axes = _principal_axes(z)
    variances = _variances(z, axes)
    distances = _mahalanobis(*_lengths(z, axes), variances)
    references = _spread_out(z)
    low, high = _ranges(given)
    return Domain(
        low=low,
        high=high,
        levels=_levels_seen(encoding, given),
        imputed=[bool(np.isnan(values).any()) for values in given.T],
        scale=scale,
        axes=axes,
        variances=variances,
        ellipsoid=float(distances.max(initial=0) * SLACK + _ROUNDING),
        references=references,
        gap=_allowed_gap(references),
        residual=_allowed_residual(z, groups) if is_spectrum(features, encoding.numeric) else None,
        thinning=_thinning(encoding, given, distances),
    )


def domain_of(samples: Samples, split: "OuterSplit") -> Domain:
    """The domain of the model that `split` trains."""
    rows = split.screening.inside_region(split.train)
    return fit_domain(samples.encoding, samples.given[rows], samples.groups[rows])


def _allowed_residual(z: Floats, groups: Indices | None) -> float:
    """The axes fit their own spectra too well, so the limit comes from spectra that were held out of them."""
    stride = math.ceil(len(z) / MAX_ROWS_FOR_AXES)
    folds = (np.arange(len(z)) if groups is None else np.unique(groups, return_inverse=True)[1]) % RESIDUAL_FOLDS
    largest = 0.0
    for fold in np.unique(folds):
        others = z[folds != fold][::stride]
        along, length = _lengths(z[folds == fold], _principal_axes(others if len(others) else z))
        largest = max(largest, (length - along.sum(axis=1)).max())
    return float(largest * RESIDUAL_SLACK + _ROUNDING)


def _thinning(encoding: Encoding, given: Floats, distances: Floats) -> Thinning:
    inputs = len(encoding.inputs)
    levels: list[list[float] | None] = []
    for column, values in zip(encoding.given, given.T, strict=True):
        distinct = np.unique(values[~np.isnan(values)])
        is_set = not column.levels and 2 <= len(distinct) <= min(MOST_SET_LEVELS, len(values) / 2)
        levels.append(distinct.tolist() if is_set else None)
    return Thinning(
        typical_distance=float(distances.mean() + _ROUNDING),
        leverage=min(inputs * (inputs + 3) / 2 / len(given), MOST_LEVERAGE),
        levels=levels,
    )


def _standardize_numbers(encoding: Encoding, features: Floats) -> Scale:
    """Categories are only centered: a rare one would lie so far out that the limits stretch to hide all else."""
    scale = fit_scale(features, "standard")
    divisor = np.where(encoding.numeric[scale.columns], scale.divisor, 1.0)
    return scale.model_copy(update={"divisor": divisor})


def _principal_axes(z: Floats) -> Floats:
    """A row for each axis."""
    stride = math.ceil(len(z) / MAX_ROWS_FOR_AXES)
    count = min(MAX_AXES, max(len(z) // ROWS_PER_AXIS, 1))
    return principal_axes(z[::stride])[1][:count]


def _variances(z: Floats, axes: Floats) -> Floats:
    along_axes = np.square(z @ axes.T).mean(axis=0)
    total = np.square(z).sum(axis=1).mean()
    remaining = max(total - along_axes.sum(), 0)
    variances: Floats = np.append(along_axes, remaining) + FLOOR
    return variances


def _spread_out(z: Floats) -> Floats:
    """Rows chosen farthest first, so that every row lies near one of them."""
    most_central = int(np.square(z).sum(axis=1).round(9).argmin())
    chosen = [most_central]
    to_nearest = np.full(len(z), np.inf)
    while len(chosen) < REFERENCES:
        to_last = np.square(z - z[chosen[-1]]).sum(axis=1).round(9)  # so that the last bits do not break ties
        to_nearest = np.minimum(to_nearest, to_last)
        if to_nearest.max() == 0:
            break
        chosen.append(int(to_nearest.argmax()))
    return z[chosen]


def _allowed_gap(references: Floats) -> float:
    """A little more than the loneliest reference's squared distance to its nearest neighbour."""
    if len(references) < 2:
        return 1.0
    between = _squared_distances(references, references)
    np.fill_diagonal(between, np.inf)
    return float(between.min(axis=0).max() * SLACK)


def _ranges(given: Floats) -> tuple[Floats, Floats]:
    """Each column's least and greatest value; 0 for a column without any."""
    known = ~np.isnan(given)
    has_values = known.any(axis=0)
    low = np.where(known, given, np.inf).min(axis=0)
    high = np.where(known, given, -np.inf).max(axis=0)
    return np.where(has_values, low, 0), np.where(has_values, high, 0)


def _levels_seen(encoding: Encoding, given: Floats) -> list[list[int] | None]:
    levels: list[list[int] | None] = []
    for column, values in zip(encoding.given, given.T, strict=True):
        if column.levels is None:
            levels.append(None)
        else:
            levels.append(np.unique(values[~np.isnan(values)]).astype(int).tolist())
    return levels


def box_domain(low: Floats, high: Floats) -> Domain:
    """A domain of which only the ranges, `low` to `high` for each input, are known."""
    return Domain(
        low=low,
        high=high,
        levels=[None] * len(low),
        imputed=[False] * len(low),
        scale=fit_scale(np.zeros((1, len(low))), "standard"),
        axes=np.zeros((0, 0)),
        variances=np.ones(1),
        ellipsoid=1.0,
        references=np.zeros((1, 0)),
        gap=1.0,
    )
