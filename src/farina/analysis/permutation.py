"""Permutation importance (Breiman 2001), on held-out rows."""

from collections.abc import Sequence

import numpy as np

from farina.experiment.mixtures import FoundMixture
from farina.models.model import Model
from farina.records import Floats, Indices
from farina.tables.samples import Samples

PERMUTED_ROWS = 1000


def permutation_importance(
    samples: Samples, judged: Sequence[tuple[Model, Indices]], *, seed: int = 0, mixture: FoundMixture | None = None
) -> Floats:
    """Outputs x inputs: the rise in RMSE when an input takes the value of a random row.

    Parameters
    ----------
    samples
        The study's rows.
    judged
        Models, each with the rows that it did not see.
    seed
        Of the random rows.
    mixture
        As one of its components changes, the others make up the total.
    """
    generator = np.random.default_rng(seed)
    inputs = samples.given.shape[1]
    # A line for each permuted input, and a last one with none permuted.
    squares = np.zeros((inputs + 1, samples.y.shape[1]))
    counts = np.zeros(samples.y.shape[1])
    for model, test in judged:
        size = int(np.clip(PERMUTED_ROWS // len(judged), min(len(test), 20), 5 * len(test)))
        rows = np.resize(generator.permutation(test), size)
        given = np.tile(samples.given[rows], (inputs + 1, 1, 1))
        for k in range(inputs):
            given[k, :, k] = samples.given[generator.integers(len(samples.given), size=size), k]
            if mixture and k in mixture.places:
                given[k] = mixture.rebalanced(given[k], k)
        errors = model.respond(given.reshape(-1, inputs)).reshape(inputs + 1, size, -1) - samples.y[rows]
        squares += np.nansum(errors**2, axis=1)
        counts += (~np.isnan(samples.y[rows])).sum(axis=0)
    mean_squares = squares / np.maximum(counts, 1)
    rmse = np.sqrt([mean_squares[:, place].sum(axis=1) for place in samples.places])
    rises: Floats = rmse[:, :-1] - rmse[:, -1:]
    return rises
