"""I- and D-optimal designs: runs that make a polynomial's predictions, or its coefficients, as precise as can be."""

from typing import Literal

import numpy as np

from farina.engine.exchange import Criterion, Exchange
from farina.errors import FarinaError
from farina.experiment.terms import effect_codes
from farina.parallel import one_blas_thread
from farina.planning.polynomial import Polynomial, independent_columns
from farina.planning.region import Region, products
from farina.planning.space import Space
from farina.records import Floats, Indices

MOST_RUNS = 1000
DESCENTS_PER_TERM = 12
USUAL_DESCENTS = 200  # however few the terms
MOST_WORK = 1e8  # in the units of `_descents`; a few seconds
FRESH_SHARE = 0.2  # of the descents, which begin with random runs; the others begin near the best design so far
MOST_SHAKEN = 4
RIDGE = 1e-6  # runs spread over the region, which let the search leave a design that does not determine the model
SINGULAR = 1e-7
PURPOSES = {"linear": "the main effects", "interactions": "interactions too", "quadratic": "curvature too"}


def _usable(space: Space, existing: Floats | None) -> Floats:
    """The earlier runs that say something about this space: those without a gap, or a level that it lacks."""
    if existing is None:
        return np.empty((0, len(space.columns)))
    usable = np.isfinite(existing).all(axis=1)
    for k, own in enumerate(space.factors.ranges):
        if own.choices is not None:
            usable &= np.isin(existing[:, k], own.choices)
    return existing[usable]


def _block_codes(earlier: int, runs: int, blocks: Indices | None) -> Floats:
    """For the earlier runs, then the new. If the new ones are split into blocks, the earlier ones are another."""
    if blocks is not None and len(blocks) != runs:
        raise FarinaError(f"Give a block for each of the {runs} runs, not for {len(blocks)}.")
    if blocks is None or len(np.unique(blocks)) < 2:
        return np.empty((earlier + runs, 0))
    every = np.concatenate([np.full(earlier, np.min(blocks) - 1), blocks]).astype(float)
    return effect_codes(every, np.unique(every))


def _choose_model(region: Region, runs: int, existing: Floats, codes: Floats) -> Polynomial:
    """Earlier runs count only as far as they differ from one another."""
    chosen = None
    needs = {}
    for model in Polynomial.each(region):
        if model.size == 1:
            raise FarinaError("The ranges, steps and constraints leave only one setting, so there is nothing to plan.")
        known = np.hstack([model.matrix(existing), codes[: len(existing)]])
        needs[model.name] = max(known.shape[1] - len(independent_columns(known)), 1)
        if needs[model.name] <= runs:
            chosen = model
        elif chosen:
            break
    if chosen:
        return chosen
    least = min(needs.values())
    offers = ", ".join(f"{needed} for {PURPOSES[name]}" for name, needed in needs.items())
    kind = "more runs" if len(existing) else "runs"
    blocked = " in these blocks" if codes.size else ""
    raise FarinaError(f"Too few runs: these factors need at least {least} {kind}{blocked}, not {runs} ({offers}).")


def _criterion(region: Region, pairs: Indices, earlier: Floats, is_determinant: bool) -> Criterion:
    """The points' coordinates beyond the region's are blocks. Predictions are for the mean of all blocks."""
    block_terms = np.array([(0, place) for place in range(region.size, earlier.shape[1])], np.int64).reshape(-1, 2)
    moments = np.pad(region.moments(pairs), (0, len(block_terms)))
    pairs = np.vstack([pairs, block_terms])
    terms = products(earlier, pairs)
    is_block = pairs[:, 1] >= region.size
    known = terms.T @ terms + RIDGE * (moments + np.diag(np.where(is_block, 1, 1e-4)))
    return Criterion(pairs, np.ascontiguousarray(known), np.ascontiguousarray(moments), is_determinant)


def _repair(points: Floats, earlier: Floats, pairs: Indices, candidates: Floats) -> bool:
    """Replace runs that add nothing, until the model is determined. Returns whether any had to be."""
    terms = products(np.vstack([earlier, points]), pairs)
    useful = independent_columns(terms.T, SINGULAR)
    if len(useful) == len(pairs):
        return False
    unknown = np.linalg.qr(terms[useful].T, mode="complete").Q[:, len(useful) :]
    idle = np.setdiff1d(np.arange(len(points)), useful - len(earlier))
    for row in idle[: unknown.shape[1]]:
        options = np.tile(points[row], (len(candidates), 1))
        options[:, : candidates.shape[1]] = candidates
        news = products(options, pairs) @ unknown
        pick = np.square(news).sum(axis=1).argmax()
        points[row] = options[pick]
        unknown = unknown @ np.linalg.qr(news[pick][:, None], mode="complete").Q[:, 1:]
    return True


def _descents(runs: int, terms: int, lines: int) -> int:
    """A count, never a time, so that every machine finds the same design."""
    work = runs * (terms**2 + lines * (200 + 10 * terms))
    return int(np.clip(MOST_WORK / work, 1, max(USUAL_DESCENTS, DESCENTS_PER_TERM * terms)))


def _search(
    region: Region, criterion: Criterion, earlier: Floats, codes: Floats, generator: np.random.Generator
) -> Floats:
    """Iterated local search: descend from random designs, then from the best with a few of its runs drawn anew."""
    runs = len(codes)
    lines = region.lines
    widened = ((0, 0), (0, codes.shape[1]))
    exchange = Exchange(
        criterion, lines._replace(directions=np.pad(lines.directions, widened), weights=np.pad(lines.weights, widened))
    )
    pool = region.starting_points(generator)
    descents = _descents(runs, len(criterion.pairs), len(lines.anchors))
    best, least = np.hstack([np.ones((runs, region.size)), codes]), np.inf
    for descent in range(descents):
        order = generator.permutation(runs)
        is_fresh = descent <= FRESH_SHARE * descents
        drawn = order if is_fresh else order[-generator.integers(2, MOST_SHAKEN + 1) :]
        points = best.copy()
        if codes.size and not is_fresh and descent % 2:  # runs change blocks
            points[drawn, : region.size] = best[np.roll(drawn, 1), : region.size]
        else:
            points[drawn, : region.size] = pool[generator.integers(len(pool), size=len(drawn))]
        if 0 < (loss := exchange.descend(points, order)) < least:
            best, least = points, loss
    candidates = np.vstack([pool, region.probes(len(criterion.pairs))])
    if _repair(best, earlier, criterion.pairs, candidates):
        exchange.descend(best, np.arange(runs, dtype=np.int64))
        _repair(best, earlier, criterion.pairs, candidates)
    return best


def optimal_design(
    space: Space,
    runs: int,
    *,
    criterion: Literal["I", "D"] = "I",
    existing: Floats | None = None,
    blocks: Indices | None = None,
    seed: int = 0,
) -> Floats:
    """The settings of so many new runs, for the fullest polynomial that they determine with the `existing` ones.

    An I-optimal design has the least mean variance of prediction over the space, and a D-optimal one the smallest
    joint confidence region for the coefficients. `blocks` gives each new run's block, whose effect is estimated too.
    """
    if criterion not in ("I", "D"):
        raise FarinaError(f"The criterion is 'I' or 'D', not '{criterion}'.")
    if runs > MOST_RUNS:
        raise FarinaError(f"An optimal design can have at most {MOST_RUNS} new runs, not {runs}.")
    existing = _usable(space, existing)
    codes = _block_codes(len(existing), max(runs, 0), blocks)
    with one_blas_thread():
        region = Region(space)
        pairs = _choose_model(region, runs, existing, codes).pairs
        earlier = np.hstack([region.points(existing), codes[: len(existing)]])
        goal = _criterion(region, pairs, earlier, criterion == "D")
        return region.settings(_search(region, goal, earlier, codes[len(existing) :], np.random.default_rng(seed)))
