"""Replicates and repeated scans, found from their inputs: rows far closer to each other than to the rest."""

from typing import Any

import numpy as np

from farina.records import Floats, Indices, Mask
from farina.tables.grouping import identical_rows
from farina.tables.scaling import fit_scale

LEAST_SAMPLES = 4
MOST_REPLICATES = 32
MOST_DIMENSIONS = 10
PROBED_ROWS = 500
WIDE_SPAN = 30  # greatest over least value, from which an input is compared on a log scale
# Among independent rows, the next neighbor is R times as far with a chance of at most 1/R. Each pair is such a
# ratio, and the share of the rows that must show it.
_EVIDENCE = ((3, 0.8), (5, 0.5), (20, 0.15))
_EVIDENCE_IN_SPACE = (2.1, 0.8)  # in d dimensions that chance is 1/R to the d
LONGEST_RUN = 6
RUN_RATIO = 2.5  # of the steps between runs of replicates to those within them


def _comparable(values: Floats) -> Floats:
    """Doses of 0.1 and 1 are not close to each other just because another is 100."""
    positive = values[values > 0]
    if len(positive) and np.nanmin(values) >= 0 and positive.max() > WIDE_SPAN * positive.min():
        logs: Floats = np.arcsinh(values / np.quantile(positive, 0.1))
        return logs
    return values


def _points(x: Floats, numeric: Mask) -> Floats:
    """The rows, in units of each input's spread. A typo does not squeeze the others together."""
    columns = np.column_stack([_comparable(values) for values in x.T])
    filled = np.where(np.isnan(columns), fit_scale(columns, "standard", drop_constant=False).fill, columns)
    low, middle, high = np.quantile(filled, [0.1, 0.5, 0.9], axis=0)
    spread = np.where(high > low, high - low, np.ptp(filled, axis=0))
    points: Floats = (filled - middle) / np.where(numeric & (spread > 0), spread, 1)
    if points.shape[1] > MOST_DIMENSIONS:
        sample = points[:: len(points) // PROBED_ROWS + 1]
        points = points @ np.linalg.svd(sample, full_matrices=False).Vh[: 3 * MOST_DIMENSIONS].T
    return points


def _dimensions(points: Floats) -> int:
    """In how many directions the rows spread widely."""
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return int(np.count_nonzero(spreads > 0.3 * spreads[0]))


def _twin_distance(tree: Any, points: Floats) -> float | None:
    """The distance within which rows are replicates; None if the rows lie like independent ones."""
    probes = points[:: len(points) // PROBED_ROWS + 1]
    neighbors = min(MOST_REPLICATES, len(points) // LEAST_SAMPLES)
    distances = np.maximum(tree.query(probes, neighbors + 1)[0][:, 1:], 1e-12)
    ratios = distances[:, 1:] / distances[:, :-1]
    evidence = (*_EVIDENCE, _EVIDENCE_IN_SPACE) if _dimensions(probes) >= 3 else _EVIDENCE
    for ratio, share in evidence:
        jumps = ratios > ratio
        has_twins = jumps.any(axis=1)
        if has_twins.mean() >= share and has_twins.sum() >= 2 * LEAST_SAMPLES:
            last_twin = ratios[has_twins].argmax(axis=1)
            near = np.median(distances[has_twins, last_twin])
            far = np.median(distances[has_twins, last_twin + 1])
            return float(min(np.sqrt(near * far), 4 * near))
    return None


def _by_distance(points: Floats) -> Indices | None:
    from scipy.sparse import coo_array, csgraph
    from scipy.spatial import KDTree

    tree = KDTree(points)
    distance = _twin_distance(tree, points)
    if distance is None:
        return None
    distances, neighbors = tree.query(points, min(MOST_REPLICATES, len(points)), distance_upper_bound=distance)
    rows, places = np.nonzero(np.isfinite(distances))
    links = coo_array((np.ones(len(rows)), (rows, neighbors[rows, places])), shape=(len(points), len(points)))
    labels: Indices = csgraph.connected_components(links, directed=False)[1]
    return labels


def _by_position(points: Floats) -> Indices | None:
    """Runs of equal length down the table. Their order shows replicates that distance alone would not."""
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    for length in range(LONGEST_RUN, 1, -1):
        if len(points) % length or len(points) < 2 * LEAST_SAMPLES * length:
            continue
        within = max(np.median(steps[place::length]) for place in range(length - 1))
        between = np.quantile(steps[length - 1 :: length], 0.3)  # not the median, or runs of 8 would pass as runs of 4
        if between > RUN_RATIO * within > 0:
            return np.arange(len(points)) // length
    return None


def _is_measured(x: Floats, numeric: Mask, samples: int) -> bool:
    """Replicates of measured inputs differ at random, where the close levels of a set factor only recur."""
    return any(len(np.unique(values)) > samples for values in x[:, numeric].T)


def near_replicates(x: Floats, numeric: Mask) -> Indices | None:
    """A number for each sample, or None if no rows but identical ones belong together.

    Parameters
    ----------
    x
        The features, a line for each row.
    numeric
        Which of them are numbers, and not the levels of a category.
    """
    settings = identical_rows(x)
    first_rows = np.unique(settings, return_index=True)[1]
    if len(first_rows) < 2 * LEAST_SAMPLES or not numeric.any():
        return None
    points = _points(x, numeric)
    by_distance = _by_distance(points[first_rows])
    candidates = [_by_position(points), None if by_distance is None else by_distance[settings]]
    for samples in candidates:
        if samples is None:
            continue
        count = samples.max() + 1
        keeps_settings_whole = len(np.unique(np.column_stack([settings, samples]), axis=0)) == len(first_rows)
        if keeps_settings_whole and LEAST_SAMPLES <= count < len(first_rows) and _is_measured(x, numeric, count):
            return samples
    return None
