"""Garson's and Olden's importances, read from the weights of a single network."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from farina.models.model import Model
from farina.models.steps import Chain, Dense
from farina.records import Floats
from farina.tables.scaling import Scale


@dataclass(frozen=True)
class ConnectionWeights:
    """Matrices of responses x inputs."""

    garson: Floats
    """Shares that sum to one."""
    olden: Floats
    """Products that keep their sign. A category has the size of its largest level's."""


def _layers(steps: Chain, features: int) -> list[Floats]:
    """From the output back to the features."""
    kept = next(step.columns for step in steps if isinstance(step, Scale))
    layers = [np.eye(features)[kept], *(step.weights for step in steps if isinstance(step, Dense))]
    return layers[::-1]


def _shares(weights: Floats) -> Floats:
    shares: Floats = np.abs(weights) / np.maximum(np.abs(weights).sum(axis=1, keepdims=True), 1e-300)
    return shares


def connection_weights(network: Model) -> ConnectionWeights:
    """The importances of the inputs of `network`, after Garson (1991) and Olden and Jackson (2002)."""
    encoding = network.encoding
    chains = [_layers(steps, len(encoding.sources)) for steps in network.chains().values()]
    garson = np.vstack([reduce(np.matmul, map(_shares, layers)) for layers in chains])
    olden = np.vstack([reduce(np.matmul, layers) for layers in chains])
    firsts = np.flatnonzero(np.diff(encoding.sources, prepend=-1))  # each input's first feature
    largest_level = np.maximum.reduceat(np.abs(olden), firsts, axis=1)
    return ConnectionWeights(
        garson=np.add.reduceat(garson, firsts, axis=1),
        olden=np.where(encoding.numeric[firsts], olden[:, firsts], largest_level),
    )
