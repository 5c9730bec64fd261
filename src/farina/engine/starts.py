"""Initial weights. Restart k of a seed is the same however many restarts are drawn."""

import numpy as np
from numpy.typing import NDArray

from farina.engine.tasks import SECOND_ORDER, Dataset, Recipe, Task, count_weights, split_layers

NGUYEN_WIDROW_SCALE = 0.7


def initial_weights(recipe: Recipe, widths: tuple[int, ...], restarts: int, seed: int) -> NDArray[np.float32]:
    """Nguyen-Widrow for Levenberg-Marquardt; Glorot's smaller weights for the other methods."""
    generator = np.random.Generator(np.random.PCG64([seed, *widths]))
    weights = generator.random((restarts, count_weights(widths)), np.float32) * 2 - 1
    for layer, activation in zip(split_layers(weights, widths), recipe.activations, strict=True):
        units = layer.shape[1]
        inputs = layer.shape[2] - 1
        if recipe.algorithm in SECOND_ORDER and activation != "linear" and inputs:
            length = np.float32(NGUYEN_WIDROW_SCALE * units ** (1 / inputs))
            layer[..., 1:] /= np.sqrt(np.square(layer[..., 1:]).sum(axis=2, keepdims=True))
            layer *= length
        else:
            layer *= np.float32(np.sqrt(6 / (inputs + units + 2)) / 2)
        if activation == "logistic":
            layer *= 2  # the logistic function is tanh stretched twofold
    return weights


def restarts_task(recipe: Recipe, data: Dataset, restarts: int, seed: int) -> Task:
    return Task(recipe, data, initial_weights(recipe, data.widths(recipe), restarts, seed))
