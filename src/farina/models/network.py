"""Between the engine's arrays and a model's steps."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from farina.engine.tasks import Task, split_layers
from farina.models.steps import Chain, Clip, Dense, Softmax, Unscale
from farina.records import Floats, Indices
from farina.tables.samples import Column, spans
from farina.tables.scaling import Method, fit_scale


def network_steps(task: Task, weights: NDArray[np.float32]) -> Chain:
    layers = split_layers(weights, task.widths)
    dense = [
        Dense(weights=layer[:, 1:].astype(float), bias=layer[:, 0].astype(float), function=activation)
        for layer, activation in zip(layers, task.recipe.activations, strict=True)
    ]
    return [*dense, *(Softmax(first=first, end=end) for first, end in task.data.softmax)]


@dataclass(frozen=True)
class Targets:
    """How outputs are scaled for fitting. Classes that the training rows lack get no column."""

    kept: Indices
    offset: Floats
    divisor: Floats
    log: bool
    softmax: tuple[tuple[int, int], ...]
    decoding: Chain

    def encode(self, y: Floats) -> Floats:
        scaled: Floats = ((np.log(y) if self.log else y)[:, self.kept] - self.offset) / self.divisor
        for first, end in self.softmax:
            scaled[scaled[:, first:end].sum(axis=1) == 0, first:end] = np.nan
        return scaled


def fit_targets(outputs: list[Column], y: Floats, method: Method, log: bool = False) -> Targets:
    values = np.log(y) if log else y
    numeric = np.repeat([output.levels is None for output in outputs], [output.width for output in outputs])
    keep = numeric | (np.nansum(y, axis=0) > 0)
    kept, scale = np.flatnonzero(keep), fit_scale(values[:, keep], method, drop_constant=False)
    offset, divisor = np.where(numeric[kept], scale.offset, 0.0), np.where(numeric[kept], scale.divisor, 1.0)
    softmax = tuple(
        (int(keep[: place.start].sum()), int(keep[: place.stop].sum()))
        for output, place in zip(outputs, spans(outputs), strict=True)
        if output.levels and keep[place].any()
    )
    decoding: Chain = []
    if log:  # a modest error on the log scale would be a huge one after exp
        scaled = (values - offset) / divisor
        decoding.append(Clip(low=[None] * len(kept), high=(scaled.max(axis=0) + 1).tolist()))
    if numeric.any():
        decoding.append(Unscale(factor=divisor, offset=offset, function="exp" if log else "linear"))
    if not keep.all():
        decoding.append(Dense(weights=np.eye(len(keep))[:, kept], bias=np.zeros(len(keep))))
    return Targets(kept, offset, divisor, log, softmax, decoding)
