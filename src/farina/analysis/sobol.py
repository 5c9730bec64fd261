"""Sobol's first-order and total indices, by SciPy's Saltelli estimators on a Sobol sequence."""

from collections.abc import Callable

import numpy as np

from farina.records import Floats

BATCHES = 8
T_95 = 2.365  # Student's t for BATCHES - 1 degrees of freedom


def sobol_indices(
    respond: Callable[[Floats], Floats], inputs: int, outputs: list[slice], points: int, seed: int
) -> tuple[Floats, Floats]:
    """The indices, as (first-order or total) x output x input, and the half-widths of their 95% intervals.

    `respond` maps points of the unit cube to responses; those of one output, its classes, are pooled by their
    variances. `points` is a power of two. The intervals cover the sampling error, seen between batches.
    """
    from scipy import stats

    both = stats.qmc.Sobol(2 * inputs, rng=seed).random(points)
    a, b = both[:, :inputs], both[:, inputs:]
    at_a, at_b = respond(a).T, respond(b).T
    mixed = np.array([respond(np.where(np.arange(inputs) == k, b, a)).T for k in range(inputs)])

    def estimate(rows: slice) -> Floats:
        # SciPy squeezes its results; doubling the responses and inputs keeps them matrices.
        values = {"f_A": np.tile(at_a[:, rows], (2, 1)), "f_B": np.tile(at_b[:, rows], (2, 1))}
        result = stats.sobol_indices(
            func={**values, "f_AB": np.tile(mixed[..., rows], (2, 2, 1))}, n=values["f_A"].shape[1]
        )
        indices = np.array([result.first_order, result.total_order])[..., :inputs]
        variances = np.hstack([at_a[:, rows], at_b[:, rows]]).var(axis=1) + 1e-300
        return np.stack([np.average(indices[:, place], 1, variances[place]) for place in outputs], axis=1)

    size = points // BATCHES
    batches = np.array([estimate(slice(start, start + size)) for start in range(0, points, size)])
    return estimate(slice(None)), T_95 * batches.std(axis=0, ddof=1) / np.sqrt(BATCHES)
