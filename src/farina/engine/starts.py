"""Initial weights. Restart k of a seed is the same however many restarts are drawn."""

import numpy as np
from numpy.typing import NDArray

from farina.engine.tasks import Dataset, Recipe, Task, count_weights, split_layers


def initial_weights(recipe: Recipe, widths: tuple[int, ...], restarts: int, seed: int) -> NDArray[np.float32]:
    """Nguyen-Widrow for Levenberg-Marquardt; Glorot's smaller weights for the other methods."""
    generator = np.random.Generator(np.random.PCG64([seed, *widths]))
    weights = generator.random((restarts, count_weights(widths)), np.float32) * 2 - 1
    for layer, activation in zip(split_layers(weights, widths), recipe.activations, strict=True):
        units, inputs = layer.shape[1], layer.shape[2] - 1
        if recipe.algorithm in ("lm", "bayes") and activation != "linear" and inputs:
            length = np.float32(0.7 * units ** (1 / inputs))
            layer[..., 1:] /= np.sqrt(np.square(layer[..., 1:]).sum(axis=2, keepdims=True))
            layer *= length
        else:
            layer *= np.float32(np.sqrt(6 / (inputs + units + 2)) / 2)
        if activation == "logistic":
            layer *= 2  # the logistic function is tanh stretched twofold
    return weights


def restarts_task(recipe: Recipe, data: Dataset, restarts: int, seed: int) -> Task:
    return Task(recipe, data, initial_weights(recipe, data.widths(recipe), restarts, seed))
