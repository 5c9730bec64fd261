"""What the engine is asked to do and what it returns. Importing this does not load Numba."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Activation = Literal["tanh", "logistic", "linear"]
Algorithm = Literal["momentum", "adam", "lm", "bayes"]
SECOND_ORDER = ("lm", "bayes")
MAX_SECOND_ORDER_WEIGHTS = 1500


class Stop(IntEnum):
    """Why a network stopped training."""

    RUNNING = 0
    GOAL = 1
    PATIENCE = 2
    EPOCHS = 3
    DAMPING_LIMIT = 4
    GRADIENT = 5
    DIVERGED = 6


@dataclass(frozen=True)
class Recipe:
    """A topology and how to train it. Per-layer tuples end with the output layer."""

    hidden: tuple[int, ...]
    activations: tuple[Activation, ...]
    algorithm: Algorithm
    steps: tuple[float, ...]
    momenta: tuple[float, ...]
    max_epochs: int
    patience: int
    goal: float = 0.0
    decay: float = 0.0
    """Weight of the sum of squared weights against the summed error; `bayes` starts from it."""
    per_input_priors: bool = False

    @classmethod
    def usual(cls, hidden: tuple[int, ...], algorithm: Algorithm, activation: Activation = "tanh") -> "Recipe":
        """The customary settings of each algorithm."""
        inner, last, momentum, epochs, patience, decay = {
            "momentum": (1.0, 0.1, 0.7, 10_000, 100, 0.0),
            "adam": (0.01, 0.01, 0.9, 300, 50, 0.05),
            "lm": (0.0, 0.0, 0.0, 1000, 6, 0.0),
            "bayes": (0.0, 0.0, 0.0, 1000, 6, 0.01),
        }[algorithm]
        depth = len(hidden)
        activations: tuple[Activation, ...] = (*[activation] * depth, "linear")
        steps, momenta = (inner,) * depth + (last,), (momentum,) * (depth + 1)
        return cls(hidden, activations, algorithm, steps, momenta, epochs, patience, decay=decay)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Scaled rows. The last `validation` of them only decide when to stop. NaN targets are masked."""

    inputs: NDArray[np.float64]
    targets: NDArray[np.float64]
    validation: int = 0
    softmax: tuple[tuple[int, int], ...] = ()
    """The (first, end) target columns of each one-hot class output."""

    @property
    def training(self) -> int:
        return len(self.inputs) - self.validation

    def widths(self, recipe: Recipe) -> tuple[int, ...]:
        return (self.inputs.shape[1], *recipe.hidden, self.targets.shape[1])


@dataclass(frozen=True, eq=False)
class Task:
    """Train one network from each row of `starts`."""

    recipe: Recipe
    data: Dataset
    starts: NDArray[np.float32]

    @property
    def widths(self) -> tuple[int, ...]:
        return self.data.widths(self.recipe)


@dataclass(frozen=True)
class Trained:
    """A task's networks, one per row. A loss is the mean squared error, or the deviance for classes."""

    weights: NDArray[np.float32]
    training_loss: NDArray[np.float64]
    score: NDArray[np.float64]
    """Validation loss, else training loss (inflated by the weights in use); infinite if diverged."""
    epochs: NDArray[np.int64]
    best_epoch: NDArray[np.int64]
    effective_weights: NDArray[np.float64]
    stop: NDArray[np.int64]

    @property
    def best(self) -> int:
        return int(np.argmin(self.score))


def count_weights(widths: tuple[int, ...]) -> int:
    return sum((inputs + 1) * units for inputs, units in pairwise(widths))


def split_layers(weights: NDArray[np.float32], widths: tuple[int, ...]) -> list[NDArray[np.float32]]:
    """Views of each layer as (..., units, 1 + inputs): a unit's bias, then its weights."""
    layers, start = [], 0
    for inputs, units in pairwise(widths):
        end = start + (inputs + 1) * units
        layers.append(weights[..., start:end].reshape(*weights.shape[:-1], units, inputs + 1))
        start = end
    return layers
