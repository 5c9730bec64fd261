"""Between the engine's arrays and a model's steps."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from farina.engine.tasks import Task, split_layers
from farina.models.steps import Chain, Clip, Dense, Softmax, Unscale
from farina.records import Floats, Indices, Mask
from farina.tables.samples import Column, spans
from farina.tables.scaling import Method, fit_scale


def network_steps(task: Task, weights: NDArray[np.float32]) -> Chain:
    """The steps of the network that the engine trained for `task`."""
    steps: Chain = []
    for layer, activation in zip(split_layers(weights, task.widths), task.recipe.activations, strict=True):
        steps.append(Dense(weights=layer[:, 1:].astype(float), bias=layer[:, 0].astype(float), function=activation))
    for first, end in task.data.softmax:
        steps.append(Softmax(first=first, end=end))
    return steps


@dataclass(frozen=True)
class Targets:
    """How outputs are scaled for fitting. Classes that the training rows lack get no column."""

    kept: Indices
    """The columns of the one-hot outputs that are fitted."""
    offset: Floats
    divisor: Floats
    log: bool
    softmax: tuple[tuple[int, int], ...]
    """Where each class output begins and ends among the kept columns."""
    decoding: Chain
    """From fitted values back to the outputs."""

    def encode(self, y: Floats) -> Floats:
        """The values to fit for the one-hot outputs `y`. A class that training lacked counts as missing."""
        values = np.log(y) if self.log else y
        scaled: Floats = (values[:, self.kept] - self.offset) / self.divisor
        for first, end in self.softmax:
            is_unseen = scaled[:, first:end].sum(axis=1) == 0
            scaled[is_unseen, first:end] = np.nan
        return scaled


def fit_targets(outputs: list[Column], y: Floats, method: Method, log: bool = False) -> Targets:
    """How to scale outputs for fitting, and how to undo it.

    Parameters
    ----------
    outputs
        The outputs that are fitted together.
    y
        Their training rows, with classes one-hot.
    method
        The scaling of numbers. Classes stay 0 or 1.
    log
        Whether logarithms are fitted. All outputs must then be positive numbers.
    """
    values = np.log(y) if log else y
    is_number = np.repeat([output.levels is None for output in outputs], [output.width for output in outputs])
    is_kept = is_number | (np.nansum(y, axis=0) > 0)
    kept = np.flatnonzero(is_kept)
    scale = fit_scale(values[:, is_kept], method, drop_constant=False)
    offset = np.where(is_number[kept], scale.offset, 0.0)
    divisor = np.where(is_number[kept], scale.divisor, 1.0)
    decoding: Chain = []
    if log:
        decoding.append(_ceiling((values - offset) / divisor))
    if is_number.any():
        decoding.append(Unscale(factor=divisor, offset=offset, function="exp" if log else "linear"))
    if not is_kept.all():
        decoding.append(_restore_dropped_classes(is_kept))
    return Targets(kept, offset, divisor, log, _class_spans(outputs, is_kept), decoding)


def _class_spans(outputs: list[Column], is_kept: Mask) -> tuple[tuple[int, int], ...]:
    found = []
    for output, place in zip(outputs, spans(outputs), strict=True):
        if output.levels and is_kept[place].any():
            first = int(is_kept[: place.start].sum())
            end = int(is_kept[: place.stop].sum())
            found.append((first, end))
    return tuple(found)


def _ceiling(scaled: Floats) -> Clip:
    """A bound above the training rows, since a modest error on the log scale would be a huge one after exp."""
    high = scaled.max(axis=0) + 1
    return Clip(low=[None] * len(high), high=high.tolist())


def _restore_dropped_classes(is_kept: Mask) -> Dense:
    """A step that puts the kept columns back in their places, and gives the others probability 0."""
    width = len(is_kept)
    return Dense(weights=np.eye(width)[:, is_kept], bias=np.zeros(width))
