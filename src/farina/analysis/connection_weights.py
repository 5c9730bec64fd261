"""Garson's and Olden's importances, read from the weights of a single network."""

from functools import reduce

import numpy as np

from farina.models.model import Model
from farina.models.steps import Chain, Dense
from farina.records import Floats
from farina.tables.scaling import Scale


def _importances(steps: Chain, features: int) -> tuple[Floats, Floats]:
    """Matrices of responses x features. Garson's shares sum to one; Olden's products keep their sign."""
    kept = next(step.columns for step in steps if isinstance(step, Scale))
    layers = [np.eye(features)[kept], *(step.weights for step in steps if isinstance(step, Dense))]
    shares = [np.abs(w) / np.maximum(np.abs(w).sum(axis=1, keepdims=True), 1e-300) for w in layers]
    return reduce(np.matmul, shares[::-1]), reduce(np.matmul, layers[::-1])


def connection_weights(network: Model) -> dict[str, Floats]:
    """Matrices of responses x inputs. A category's Olden value is the size of its largest level's."""
    encoding, chains = network.encoding, network.chains().values()
    garson, olden = (
        np.vstack(parts)
        for parts in zip(*(_importances(steps, len(encoding.sources)) for steps in chains), strict=True)
    )
    starts = np.flatnonzero(np.diff(encoding.sources, prepend=-1))
    signed = np.where(encoding.numeric[starts], olden[:, starts], np.maximum.reduceat(np.abs(olden), starts, axis=1))
    return {"garson": np.add.reduceat(garson, starts, axis=1), "olden": signed}
