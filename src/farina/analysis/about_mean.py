"""Sensitivity about the mean: each input moves alone, while the others stay at their typical values."""

import math
from collections.abc import Sequence

import numpy as np

from farina.experiment.mixtures import FoundMixture
from farina.models.model import Model
from farina.records import Floats, Matrix, Record, Vector
from farina.tables.samples import Column, spans

CURVE_POINTS = 21
MAX_REFITS = 5
INPUTS_AT_A_TIME = 100


class ResponseCurve(Record):
    """Of one input."""

    settings: Vector
    responses: Matrix

    def slope(self, place: int) -> float | None:
        """Per unit of the input, from end to end."""
        span = np.ptp(self.settings)
        return float((self.responses[-1] - self.responses[0])[place] / span) if span else None


class AboutMean(Record):
    curves: list[ResponseCurve]
    swing: Matrix
    """Outputs x inputs: half the range of the output, or of the class probability that moves most."""
    sd_over_refits: Matrix | None = None

    @property
    def shares(self) -> Floats:
        """Each input's share of the swings, averaged over the outputs."""
        shares: Floats = (self.swing / np.maximum(self.swing.sum(axis=1, keepdims=True), 1e-300)).mean(axis=0)
        return shares


def _typical(column: Column, values: Floats) -> float:
    known = values[~np.isnan(values)]
    if not len(known):
        return np.nan
    return float(np.bincount(known.astype(int)).argmax() if column.levels else known.mean())


def typical_row(columns: list[Column], given: Floats) -> Floats:
    """Each number at its mean, each category at its commonest level."""
    return np.array(list(map(_typical, columns, given.T)))


def _path(column: Column, values: Floats, points: int, reach: float) -> Floats:
    """The values that an input takes: its mean ± `reach` SD as far as that was measured, or its levels."""
    known = values[~np.isnan(values)]
    if len(known) < 2:
        known = np.zeros(2)
    if column.levels:
        return np.unique(known)
    low = max(known.mean() - reach * known.std(ddof=1), known.min())
    high = min(known.mean() + reach * known.std(ddof=1), known.max())
    path: Floats = np.linspace(low, high, points)
    return path


def _responses(model: Model, center: Floats, paths: list[Floats], mixture: FoundMixture | None) -> list[Floats]:
    responses: list[Floats] = []
    for first in range(0, len(paths), INPUTS_AT_A_TIME):
        some = paths[first : first + INPUTS_AT_A_TIME]
        lengths = list(map(len, some))
        rows = np.tile(center, (sum(lengths), 1))
        moved_input = first + np.repeat(np.arange(len(some)), lengths)
        rows[np.arange(len(rows)), moved_input] = np.concatenate(some)
        if mixture:
            for place in mixture.places:
                rows[moved_input == place] = mixture.rebalanced(rows[moved_input == place], place)
        responses += np.split(model.respond(rows), np.cumsum(lengths)[:-1])
    return responses


def _swings(model: Model, responses: list[Floats]) -> Floats:
    half_ranges = np.array([np.ptp(curve, axis=0) / 2 for curve in responses]).T
    return np.array([half_ranges[place].max(axis=0) for place in spans(model.outputs)])


def about_mean(
    model: Model,
    given: Floats,
    *,
    refits: Sequence[Model] = (),
    points: int = CURVE_POINTS,
    reach: float = 1.0,
    mixture: FoundMixture | None = None,
) -> AboutMean:
    """How far the prediction moves with each input.

    Parameters
    ----------
    model
        The model to probe.
    given
        Its training rows' inputs.
    refits
        The same model fitted to other rows, to show how stable the result is.
    points
        On the curve of each numeric input.
    reach
        How many standard deviations each numeric input moves to either side.
    mixture
        As one of its components moves, the others make up the total.
    """
    columns = model.encoding.given
    center = typical_row(columns, given)
    paths = [_path(column, values, points, reach) for column, values in zip(columns, given.T, strict=True)]
    responses = _responses(model, center, paths, mixture)
    spread = None
    if len(refits) > 1:
        some = refits[:: math.ceil(len(refits) / MAX_REFITS)]
        spread = np.std([_swings(refit, _responses(refit, center, paths, mixture)) for refit in some], axis=0, ddof=1)
    curves = [ResponseCurve(settings=path, responses=curve) for path, curve in zip(paths, responses, strict=True)]
    return AboutMean(curves=curves, swing=_swings(model, responses), sd_over_refits=spread)
