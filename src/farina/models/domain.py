"""Where a model has data. Anything else is extrapolation."""

import numpy as np

from farina.models.arithmetic import larger, least
from farina.records import Floats, Matrix, Record, Vector
from farina.tables.samples import Encoding
from farina.tables.scaling import Scale, fit_scale

MAX_AXES, REFERENCES = 30, 40
FLOOR = 1e-3  # variance allowed in directions where the standardized training rows have none
SLACK = 1.05


def _squared_distances(z: Floats, references: Floats) -> Floats:
    """A row for each reference."""
    squares: Floats = (-2 * references) @ z.T
    squares += np.square(references).sum(axis=1)[:, None]
    squares += np.einsum("ij,ij->i", z, z)
    return squares


def _mahalanobis(z: Floats, axes: Floats, variances: Vector) -> Floats:
    scores = np.square(z @ axes.T)
    distances: Floats = scores @ (1 / variances[:-1] - 1 / variances[-1]) + np.einsum("ij,ij->i", z, z) / variances[-1]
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
    references: Matrix
    gap: float

    def excess(self, given: Floats, features: Floats) -> Floats:
        """How far each row lies outside; 0 inside."""
        span = np.where(self.high > self.low, self.high - self.low, 1.0)
        beyond = larger(abs(given - (self.low + self.high) / 2) - ((self.high - self.low) / 2 + 1e-9 * span), 0.0)
        if given.dtype != object:
            np.copyto(beyond, 0, where=np.isnan(beyond))
        z = self.scale.apply(features)
        if not z.shape[1]:
            return beyond @ (1 / span)
        outside = _mahalanobis(z, self.axes, self.variances) / self.ellipsoid
        apart = least(_squared_distances(z, self.references)) / self.gap
        excess: Floats = beyond @ (1 / span) + larger(larger(outside, apart) - 1, 0.0)
        return excess


def _spread_out(z: Floats) -> Floats:
    """Rows chosen farthest first, so that every row lies near one of them."""
    chosen, nearest = [int(np.square(z).sum(axis=1).argmin())], np.full(len(z), np.inf)
    while len(chosen) < REFERENCES:
        nearest = np.minimum(nearest, np.square(z - z[chosen[-1]]).sum(axis=1).round(9))
        if nearest.max() == 0:
            break
        chosen.append(int(nearest.argmax()))
    return z[chosen]


def fit_domain(encoding: Encoding, given: Floats) -> Domain:
    features = encoding.features(given)
    scale = fit_scale(features, "standard")
    # A rare category would otherwise lie so far out that the limits stretch to hide everything else.
    scale = scale.model_copy(update={"divisor": np.where(encoding.numeric[scale.columns], scale.divisor, 1.0)})
    z = scale.apply(features)
    axes = np.linalg.svd(z[:: -(-len(z) // 5000)], full_matrices=False)[2]
    axes = axes[: min(MAX_AXES, max(len(z) // 3, 1))]
    axes = axes * np.sign(axes @ np.cos(np.arange(axes.shape[1])))[:, None]  # LAPACK's signs are arbitrary
    along = np.square(z @ axes.T).mean(axis=0)
    variances = np.append(along, max(np.square(z).sum(axis=1).mean() - along.sum(), 0)) + FLOOR
    references = _spread_out(z)
    between = _squared_distances(references, references) + np.diag(np.full(len(references), np.inf))
    known = ~np.isnan(given)
    return Domain(
        low=np.where(known.any(axis=0), np.where(known, given, np.inf).min(axis=0), 0),
        high=np.where(known.any(axis=0), np.where(known, given, -np.inf).max(axis=0), 0),
        levels=[
            None if column.levels is None else np.unique(given[known[:, k], k]).astype(int).tolist()
            for k, column in enumerate(encoding.given)
        ],
        imputed=[not column.all() for column in known.T],
        scale=scale,
        axes=axes,
        variances=variances,
        ellipsoid=float(_mahalanobis(z, axes, variances).max(initial=0) * SLACK + 1e-9),
        references=references,
        gap=float(between.min(axis=0).max() * SLACK) if len(references) > 1 else 1.0,
    )


def box_domain(low: Floats, high: Floats) -> Domain:
    """A domain of which only the ranges are known."""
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
