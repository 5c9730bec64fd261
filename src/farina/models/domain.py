"""Where a model has data. Anything else is extrapolation."""

import math

import numpy as np

from farina.models.arithmetic import larger, least
from farina.records import Floats, Matrix, Record, Vector
from farina.tables.samples import Encoding
from farina.tables.scaling import Scale, fit_scale

MAX_AXES = 30
ROWS_PER_AXIS = 3
MAX_ROWS_FOR_AXES = 5000
REFERENCES = 40
FLOOR = 1e-3  # variance allowed in directions where the standardized training rows have none
SLACK = 1.05  # how far the limits lie beyond the farthest training row, in squared distance
_ROUNDING = 1e-9


def _squared_distances(z: Floats, references: Floats) -> Floats:
    """A row for each reference."""
    squares: Floats = (-2 * references) @ z.T
    squares += np.square(references).sum(axis=1)[:, None]
    squares += np.einsum("ij,ij->i", z, z)
    return squares


def _mahalanobis(z: Floats, axes: Floats, variances: Vector) -> Floats:
    """Each row's squared distance from the center, in variances."""
    remaining_variance = variances[-1]
    # All of a row's length is weighed by the remaining variance, and its part along the axes is then corrected.
    correction = np.square(z @ axes.T) @ (1 / variances[:-1] - 1 / remaining_variance)
    distances: Floats = correction + np.einsum("ij,ij->i", z, z) / remaining_variance
    return distances


class Domain(Record):
    """Three tests: each input's range; the rows' ellipsoid, for broken correlations; and gaps between the rows."""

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

    def excess(self, given: Floats, features: Floats) -> Floats:
        """How far each row lies outside; 0 inside. `features` is the encoding of the rows `given`."""
        span = np.where(self.high > self.low, self.high - self.low, 1.0)
        beyond_range = self._beyond_range(given, span)
        z = self.scale.apply(features)
        if not z.shape[1]:
            return beyond_range @ (1 / span)
        from_center = _mahalanobis(z, self.axes, self.variances) / self.ellipsoid
        from_rows = least(_squared_distances(z, self.references)) / self.gap
        excess: Floats = beyond_range @ (1 / span) + larger(larger(from_center, from_rows) - 1, 0.0)
        return excess

    def _beyond_range(self, given: Floats, span: Floats) -> Floats:
        """For each cell, in its column's unit; 0 for a missing one."""
        middle = (self.low + self.high) / 2
        reach = (self.high - self.low) / 2 + _ROUNDING * span
        beyond = larger(abs(given - middle) - reach, 0.0)
        if given.dtype != object:
            np.copyto(beyond, 0, where=np.isnan(beyond))
        return beyond


def fit_domain(encoding: Encoding, given: Floats) -> Domain:
    """The domain of a model's training rows.

    Parameters
    ----------
    encoding
        How the model turns given columns into features.
    given
        The training rows, with a column for each of `encoding.given`.
    """
    features = encoding.features(given)
    scale = _standardize_numbers(encoding, features)
    z = scale.apply(features)
    axes = _principal_axes(z)
    variances = _variances(z, axes)
    farthest = _mahalanobis(z, axes, variances).max(initial=0)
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
        ellipsoid=float(farthest * SLACK + _ROUNDING),
        references=references,
        gap=_allowed_gap(references),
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
    axes = np.linalg.svd(z[::stride], full_matrices=False).Vh[:count]
    # LAPACK's signs are arbitrary, so each axis is turned towards one fixed direction.
    direction = np.cos(np.arange(axes.shape[1]))
    turned: Floats = axes * np.sign(axes @ direction)[:, None]
    return turned


def _variances(z: Floats, axes: Floats) -> Floats:
    along_axes = np.square(z @ axes.T).mean(axis=0)
    total = np.square(z).sum(axis=1).mean()
    remaining = max(total - along_axes.sum(), 0)
    variances: Floats = np.append(along_axes, remaining) + FLOOR
    return variances


def _spread_out(z: Floats) -> Floats:
    """Rows chosen farthest first, so that every row lies near one of them."""
    most_central = int(np.square(z).sum(axis=1).argmin())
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
