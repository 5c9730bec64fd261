"""Dividing runs into blocks that disturb the effects as little as possible."""

import numpy as np

from farina.planning.coding import second_order_matrix
from farina.planning.space import Space
from farina.records import Floats, Indices

_MAIN_WEIGHT = 30.0  # a main effect is kept clear of the blocks before any other term
_EFFORT = 4000  # runs times starts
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


def balanced_blocks(space: Space, settings: Floats, count: int) -> Indices:
    """Each run's block, from 0."""
    start = even_blocks(len(settings), count)
    if count == 1:
        return start
    columns, main = second_order_matrix(space, settings)
    columns -= columns.mean(axis=0)
    columns /= np.maximum(np.linalg.norm(columns, axis=0), _NEGLIGIBLE)
    columns[:, :main] *= np.sqrt(_MAIN_WEIGHT)
    products = columns @ columns.T
    generator = np.random.default_rng(0)
    least, best = np.inf, start
    for _ in range(max(1, _EFFORT // len(settings))):
        overlap, blocks = _improved(products, generator.permutation(start))
        if overlap < least:
            least, best = overlap, blocks
        if least <= _NEGLIGIBLE:
            break
    return best
