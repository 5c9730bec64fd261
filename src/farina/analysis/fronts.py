"""Measuring and thinning a Pareto front. Objectives are minimized."""

import moocore
import numpy as np

from farina.records import Floats, Indices, Mask

POOL = 600
VOLUME_POINTS = 30_000
REFERENCE = 1.1  # of the hypervolume, where the front spans 0 to 1
MOST_EXACT_OBJECTIVES = 5


def non_dominated(objectives: Floats) -> Mask:
    """Of equal rows, the first is kept."""
    mask = np.zeros(len(objectives), bool)
    if len(objectives):
        mask[objectives.argmin() if objectives.shape[1] == 1 else moocore.is_nondominated(objectives)] = True
    return mask


def _farthest_first(scaled: Floats, first: list[int], count: int) -> Indices:
    chosen = list(first)
    nearest = np.min([np.square(scaled - scaled[k]).sum(axis=1) for k in chosen], axis=0)
    while len(chosen) < count:
        chosen.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, np.square(scaled - scaled[chosen[-1]]).sum(axis=1))
    return np.array(chosen)


def thin(objectives: Floats, count: int) -> Indices:
    """The best row for each objective, then from an evenly spaced pool always the row that adds most hypervolume.

    Even spacing alone spends rows on the edges of a front with many goals. Volumes are counted in random points.
    """
    if len(objectives) <= count:
        return np.arange(len(objectives))
    scaled = (objectives - objectives.min(axis=0)) / np.maximum(np.ptp(objectives, axis=0), 1e-300)
    with_tie_breaker = scaled + 1e-3 * scaled.sum(axis=1, keepdims=True)
    extremes = list(dict.fromkeys(with_tie_breaker.argmin(axis=0).tolist()))
    pool = _farthest_first(scaled, extremes, min(len(scaled), max(POOL, count)))
    points = REFERENCE * np.random.default_rng(0).random((scaled.shape[1], VOLUME_POINTS))
    covers = np.array([(points >= row[:, None]).all(axis=0) for row in scaled[pool]])
    gains = covers.sum(axis=1)
    is_open = np.ones(VOLUME_POINTS, bool)
    chosen = []
    for turn in range(count):
        row = turn if turn < len(extremes) else int(gains.argmax())  # the pool begins with the extremes
        chosen.append(row)
        gains -= covers[:, covers[row] & is_open].sum(axis=1)
        is_open &= ~covers[row]
        gains[row] = -1
    return pool.take(chosen)


def hypervolume(objectives: Floats, best: Floats, worst: Floats) -> float:
    """With `best` and `worst` scaled to 0 and 1."""
    if not len(objectives):
        return 0.0
    scaled = (objectives - best) / np.maximum(worst - best, 1e-300)
    reference = np.full(len(best), REFERENCE)
    if len(best) == 1:
        return float(max(REFERENCE - scaled.min(), 0))
    if len(best) <= MOST_EXACT_OBJECTIVES:
        return float(moocore.hypervolume(scaled, ref=reference))
    return float(moocore.hv_approx(scaled, ref=reference, nsamples=4096))
