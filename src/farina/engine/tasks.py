"""What the engine is asked to do and what it returns. Importing this does not load Numba."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import Literal, NamedTuple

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


class _Custom(NamedTuple):
    max_epochs: int
    patience: int
    hidden_step: float = 0.0
    output_step: float = 0.0
    momentum: float = 0.0
    decay: float = 0.0


_CUSTOMS: dict[Algorithm, _Custom] = {
    "momentum": _Custom(max_epochs=10_000, patience=100, hidden_step=1.0, output_step=0.1, momentum=0.7),
    "adam": _Custom(max_epochs=300, patience=50, hidden_step=0.01, output_step=0.01, momentum=0.9, decay=0.05),
    "lm": _Custom(max_epochs=1000, patience=6),
    "bayes": _Custom(max_epochs=1000, patience=6, decay=0.01),
}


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
        usual = _CUSTOMS[algorithm]
        depth = len(hidden)
        return cls(
            hidden=hidden,
            activations=(*[activation] * depth, "linear"),
            algorithm=algorithm,
            steps=(*[usual.hidden_step] * depth, usual.output_step),
            momenta=(usual.momentum,) * (depth + 1),
            max_epochs=usual.max_epochs,
            patience=usual.patience,
            decay=usual.decay,
        )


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
    layers = []
    start = 0
    for inputs, units in pairwise(widths):
        end = start + (inputs + 1) * units
        layers.append(weights[..., start:end].reshape(*weights.shape[:-1], units, inputs + 1))
        start = end
    return layers
