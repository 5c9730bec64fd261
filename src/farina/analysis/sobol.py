"""Sobol's first-order and total indices, by SciPy's Saltelli estimators on a Sobol sequence."""

from collections.abc import Callable

import numpy as np

from farina.experiment.mixtures import FoundMixture
from farina.models.model import Model
from farina.records import Floats, Matrix, Record
from farina.tables.samples import Column, spans

BATCHES = 8
T_95 = 2.365  # Student's t for BATCHES - 1 degrees of freedom
RESPONSES_AT_A_TIME = 20  # SciPy makes several copies of them
EVALUATIONS = 25_000  # about how many are spent on a model


class SobolEstimate(Record):
    """Matrices of outputs x inputs."""

    value: Matrix
    margin: Matrix
    """Half the width of the 95% interval, which covers the sampling error seen between batches."""


class SobolIndices(Record):
    first: SobolEstimate
    total: SobolEstimate


def sobol_indices(
    respond: Callable[[Floats], Floats], inputs: int, outputs: list[slice], *, points: int, seed: int
) -> SobolIndices:
    """The share of a function's variance that is due to each input, alone and with its interactions.

    Parameters
    ----------
    respond
        Maps points of the unit cube, a line each, to responses.
    inputs
        The cube's dimension.
    outputs
        Which responses belong to each output. Several, its classes, are pooled by their variances.
    points, seed
        Of the Sobol sequence; `points` is a power of two.
    """
    from scipy import stats

    a, b = np.hsplit(stats.qmc.Sobol(2 * inputs, rng=seed).random(points), 2)
    at_a = respond(a).T
    at_b = respond(b).T
    mixed = np.array([respond(np.where(np.arange(inputs) == k, b, a)).T for k in range(inputs)])

    def by_response(some: slice, rows: slice) -> Floats:
        # SciPy squeezes its results; doubling the responses and inputs keeps them matrices.
        values = {
            "f_A": np.tile(at_a[some, rows], (2, 1)),
            "f_B": np.tile(at_b[some, rows], (2, 1)),
            "f_AB": np.tile(mixed[:, some, rows], (2, 2, 1)),
        }
        result = stats.sobol_indices(func=values, n=values["f_A"].shape[1])
        return np.array([result.first_order, result.total_order])[:, : len(at_a[some]), :inputs]

    def estimate(rows: slice) -> Floats:
        firsts = range(0, len(at_a), RESPONSES_AT_A_TIME)
        indices = np.hstack([by_response(slice(first, first + RESPONSES_AT_A_TIME), rows) for first in firsts])
        variances = np.hstack([at_a[:, rows], at_b[:, rows]]).var(axis=1) + 1e-300
        return np.stack([np.average(indices[:, place], 1, variances[place]) for place in outputs], axis=1)

    size = points // BATCHES
    batches = np.array([estimate(slice(start, start + size)) for start in range(0, points, size)])
    first_margin, total_margin = T_95 * batches.std(axis=0, ddof=1) / np.sqrt(BATCHES)
    first, total = estimate(slice(None))
    return SobolIndices(
        first=SobolEstimate(value=first, margin=first_margin), total=SobolEstimate(value=total, margin=total_margin)
    )


def _quantiles(column: Column, measured: Floats, shares: Floats) -> Floats:
    known = np.sort(measured[~np.isnan(measured)])
    if not len(known):
        return np.zeros(len(shares))
    if column.levels:
        return known.take((shares * len(known)).astype(int))
    return np.interp(shares * (len(known) - 1), np.arange(len(known)), known)


def sobol_of_model(model: Model, given: Floats, *, seed: int = 0, mixture: FoundMixture | None = None) -> SobolIndices:
    """Of `model`, with each input drawn independently from its own column of `given`. A `mixture` keeps its total."""
    columns = model.encoding.given

    def respond(points: Floats) -> Floats:
        drawn = np.column_stack(list(map(_quantiles, columns, given.T, points.T)))
        return model.respond(mixture.rebalanced(drawn) if mixture else drawn)

    affordable = 2 ** np.floor(np.log2(EVALUATIONS / (len(columns) + 2)))
    points = int(np.clip(affordable, 128, 4096))
    return sobol_indices(respond, len(columns), spans(model.outputs), points=points, seed=seed)
