"""The last digits of a single optimum that lies on limits, by SciPy's differential evolution (Storn and Price 1997).

NSGA-II varies each gene by itself, and so creeps along a limit that runs aslant. Differences between good settings
point along it.
"""

from dataclasses import replace

import numpy as np

from farina.analysis.nsga2 import Evaluate, Population, SearchedFront
from farina.records import Floats

POPULATION = 40
GENERATIONS = 120
SPREAD = 0.05  # of the first generation, in genes
TOLERANCE = 1e-9  # in the objective


def refined(found: SearchedFront, evaluate: Evaluate, *, seed: int) -> SearchedFront:
    """`found` has one objective, and its archive holds the best setting."""
    from scipy.optimize import differential_evolution

    (start,) = found.archive.genes
    worse_than_start = found.archive.objectives[0, 0] + 1

    def score(genes: Floats) -> Floats:
        objectives, violation = evaluate(genes.T)
        return np.where(violation <= 0, objectives[:, 0], worse_than_start + np.nan_to_num(violation, nan=np.inf))

    generator = np.random.default_rng(seed)
    neighbors = np.clip(generator.normal(start, SPREAD, (POPULATION - 1, len(start))), 0, 1)
    best = differential_evolution(
        score,
        [(0, 1)] * len(start),
        init=np.vstack([start, neighbors]),
        maxiter=GENERATIONS,
        recombination=0.9,
        tol=0,
        atol=TOLERANCE,
        polish=False,
        vectorized=True,
        updating="deferred",
        rng=generator,
    ).x[None]
    candidate = Population(best, *evaluate(best))
    is_better = candidate.violation[0] <= 0 and candidate.objectives[0, 0] < found.archive.objectives[0, 0]
    return replace(found, archive=candidate) if is_better else found
