"""Dividing runs into blocks that disturb the effects as little as possible."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from farina.planning.coding import graded, second_order_matrix, varied
from farina.planning.space import Space
from farina.records import Floats, Indices

_MAIN_WEIGHT = 30.0  # a main effect is kept clear of the blocks before any other term
_MOST_STARTS = 600
_EFFORT = 1_500_000  # starts times the square of the runs
_NEGLIGIBLE = 1e-9


def even_blocks(runs: int, blocks: int) -> Indices:
    """From 0, with sizes that differ by one at most."""
    return np.sort(np.arange(runs) % blocks)


def _improved(products: Floats, blocks: Indices) -> tuple[float, Indices]:
    """Swap runs until the squared sums of the centered columns within blocks, 0 if orthogonal, fall no further."""
    lengths = np.diag(products)
    distances = lengths[:, None] + lengths - 2 * products
    while True:
        with_sums = (products @ np.eye(blocks.max() + 1)[blocks])[:, blocks]
        own = np.diag(with_sums)
        moves = with_sums - own[:, None]
        changes = np.where(blocks[:, None] != blocks, moves + moves.T + distances, 0).round(9)
        first, second = np.unravel_index(changes.argmin(), changes.shape)
        if changes[first, second] >= -_NEGLIGIBLE:
            return round(float(own.sum()), 9), blocks
        blocks[[first, second]] = blocks[[second, first]]


def _starts(space: Space, settings: Floats, count: int) -> Iterator[Indices]:
    """Single swaps seldom find the textbooks' orthogonal blocks from a random start, so others are built as theirs are.

    A factorial is split by the signs of interactions, and a Box-Behnken design by which factors leave the center.
    """
    generator = np.random.default_rng(0)
    positions = (space.factors.encode(settings) - 0.5).round(6)
    is_high = positions[:, varied(space)] > 0
    is_moved = positions[:, graded(space)] != 0
    is_center = ~is_moved.any(axis=1) & is_moved.any()
    in_turn = np.arange(len(settings)) % count
    others = np.count_nonzero(~is_center)
    while True:
        yield generator.permutation(in_turn)
        interactions = generator.integers(2, size=(is_high.shape[1], (count - 1).bit_length()))
        for traits in (is_high @ interactions % 2, is_moved):
            groups = np.unique(traits, axis=0, return_inverse=True)[1]
            ranks = generator.permutation(groups.max() + 1)[groups]
            blocks = np.empty_like(in_turn)
            blocks[np.lexsort((ranks, is_center))] = np.concatenate([np.sort(in_turn[:others]), in_turn[others:]])
            yield blocks


def balanced_blocks(space: Space, settings: Floats, count: int) -> Indices:
    """Each run's block, from 0."""
    best = even_blocks(len(settings), count)
    if count == 1:
        return best
    columns, main = second_order_matrix(space, settings)
    columns -= columns.mean(axis=0)
    columns /= np.maximum(np.linalg.norm(columns, axis=0), _NEGLIGIBLE)
    columns[:, :main] *= np.sqrt(_MAIN_WEIGHT)
    products = columns @ columns.T
    least = np.inf
    for start in islice(_starts(space, settings, count), min(_MOST_STARTS, _EFFORT // len(settings) ** 2)):
        overlap, blocks = _improved(products, start)
        if overlap < least:
            least, best = overlap, blocks
        if least <= _NEGLIGIBLE:
            break
    return best
