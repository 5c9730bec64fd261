"""Inverting one positive definite matrix, with neighboring columns in the lanes.

Matrices come from `aligned_matrix`, with their rows padded to whole tiles. With K = U'U and U upper triangular,
the row operations that turn K into U turn the identity into W = inv(U'). Then inv(K) = W'W.
"""

import math
from typing import Any

from farina.engine.algebra import TILE
from farina.engine.compiling import inlined, routine
from farina.engine.lanes import SPAN, double_span, fma, load_cell, load_span, store_span


@inlined
def span_start(column: int) -> int:
    return column - column % SPAN


@inlined
def add_tile(out: Any, i: int, j: int, sign: float, left: Any, right: Any, first: int, end: int) -> None:
    """Add `sign` times left'right, summed over rows `first` to `end`, to the TILE x SPAN cells from out[i, j] on."""
    c0 = c1 = c2 = c3 = double_span(0.0)
    for k in range(first, end):
        span = load_span(right, k, j)
        c0 = fma(load_cell(left, k, i), span, c0)
        c1 = fma(load_cell(left, k, i + 1), span, c1)
        c2 = fma(load_cell(left, k, i + 2), span, c2)
        c3 = fma(load_cell(left, k, i + 3), span, c3)
    store_span(out, i, j, fma(sign, c0, load_span(out, i, j)))
    store_span(out, i + 1, j, fma(sign, c1, load_span(out, i + 1, j)))
    store_span(out, i + 2, j, fma(sign, c2, load_span(out, i + 2, j)))
    store_span(out, i + 3, j, fma(sign, c3, load_span(out, i + 3, j)))


@inlined
def _eliminate(matrix: Any, i: int, j: int, scale: float, factor: Any, tile_end: int) -> None:
    """Scale the span at matrix[i, j], and subtract it from the tile's later rows."""
    finished = load_span(matrix, i, j) * scale
    store_span(matrix, i, j, finished)
    for row in range(i + 1, tile_end):
        store_span(matrix, row, j, fma(-load_cell(factor, i, row), finished, load_span(matrix, row, j)))


@routine
def factorize_and_invert(factor: Any, inverse: Any, size: int) -> None:
    """Replace the upper triangle of K in `factor` by U, and write W to `inverse`.

    Cells of `factor` outside that triangle end with no meaning. W is zero beyond its diagonal, to the span's end.
    """
    for top in range(0, size, TILE):
        diagonal = span_start(top)
        tile_end = top + TILE
        for j in range(diagonal, size, SPAN):
            add_tile(factor, top, j, -1.0, factor, factor, 0, top)
        for j in range(0, tile_end, SPAN):
            for i in range(top, tile_end):
                store_span(inverse, i, j, double_span(0.0))
            add_tile(inverse, top, j, -1.0, factor, inverse, j, top)
        for i in range(top, min(tile_end, size)):
            scale = 1 / math.sqrt(load_cell(factor, i, i))
            # The diagonal's span comes first, because it holds the multiples for all the others.
            for j in range(diagonal, size, SPAN):
                _eliminate(factor, i, j, scale, factor, tile_end)
            inverse[i, i] = 1.0
            for j in range(0, tile_end, SPAN):
                _eliminate(inverse, i, j, scale, factor, tile_end)


@routine
def solve_factorized(factor: Any, inverse: Any, size: int, remainder: Any, answer: Any) -> None:
    """Write inv(K) b = W' inv(U') b to the single row `answer`. The single row `remainder` starts as b."""
    for j in range(0, size, SPAN):
        store_span(answer, 0, j, double_span(0.0))
    for i in range(size):
        share = load_cell(remainder, 0, i) * load_cell(inverse, i, i)
        for j in range(span_start(i), size, SPAN):
            store_span(remainder, 0, j, fma(-share, load_span(factor, i, j), load_span(remainder, 0, j)))
        for j in range(0, i + 1, SPAN):
            store_span(answer, 0, j, fma(share, load_span(inverse, i, j), load_span(answer, 0, j)))
