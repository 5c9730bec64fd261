"""The gradient of a Gaussian process's log marginal likelihood (Rasmussen and Williams, chapter 5).

The covariance of rows i and j, at distance d once each input is divided by its length, is
K = signal m(d) + trend x_i'x_j, plus the noise if i = j. The Matérn function m is (1 + d + d^2/3) exp(-d),
or exp(-d) if rough. With the weights a = inv(K) y and the surprise S = aa' - inv(K), the slope by any
setting is half the sum of the cells of S times the slope of K. Both are symmetric, so upper triangles suffice.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farina.engine.algebra import TILE
from farina.engine.compiling import inlined, pasted, routine
from farina.engine.functions import double_exp
from farina.engine.inversion import add_tile, factorize_and_invert, solve_factorized
from farina.engine.lanes import (
    SPAN,
    aligned_matrix,
    at_least,
    at_most,
    double_span,
    fma,
    load_cell,
    load_span,
    round_up,
    sqrt,
    store_span,
    where,
)

# The order of the settings: three variances, then a length for each input.
SIGNAL, TREND, NOISE, FIRST_LENGTH = range(4)
MIN_NOISE = 1e-6
FARTHEST = 80.0  # rows so far apart are independent, and going on would reach denormal numbers, which are very slow


class RowBlocks(NamedTuple):
    """Sets of rows that count as independent of each other. Each array has a leading axis for them."""

    sizes: NDArray[np.int64]
    inputs: NDArray[np.float64]  # input x row
    targets: NDArray[np.float64]
    products: NDArray[np.float64]  # x_i'x_j, which `multiply_inputs` fills in


class LikelihoodBuffers(NamedTuple):
    """What the gradient of one block needs. Vectors are matrices with a single row."""

    settings: NDArray[np.float64]  # not as logs
    scaled: NDArray[np.float64]  # the inputs over their lengths
    smooth: NDArray[np.float64]  # signal m(d)
    decline: NDArray[np.float64]  # -signal m'(d) / d
    factor: NDArray[np.float64]  # K, then its Cholesky factor, then S
    inverse: NDArray[np.float64]
    remainder: NDArray[np.float64]
    weights: NDArray[np.float64]
    columns: NDArray[np.float64]  # 0, 1, 2, ...
    totals: NDArray[np.float64]  # for each setting, a span of partial sums of its slope


def build_blocks(x: NDArray[np.float64], y: NDArray[np.float64], count: int) -> RowBlocks:
    """Split the rows, in their order, into `count` blocks of nearly equal size."""
    sizes = np.full(count, len(x) // count, np.int64)
    sizes[: len(x) % count] += 1
    largest = int(sizes[0])
    inputs = aligned_matrix(count, x.shape[1], largest)
    targets = aligned_matrix(count, largest)
    first = 0
    for block, size in enumerate(sizes.tolist()):
        inputs[block, :, :size] = x[first : first + size].T
        targets[block, :size] = y[first : first + size]
        first += size
    return RowBlocks(sizes, inputs, targets, aligned_matrix(count, round_up(largest, TILE), largest))


def build_buffers(blocks: RowBlocks) -> LikelihoodBuffers:
    inputs = blocks.inputs.shape[1]
    _, rows, width = blocks.products.shape
    smooth, decline, factor, inverse = aligned_matrix(4, rows, width)
    remainder, weights, columns = aligned_matrix(3, 1, width)
    columns[0] = np.arange(width)
    return LikelihoodBuffers(
        settings=aligned_matrix(1, FIRST_LENGTH + inputs),
        scaled=aligned_matrix(inputs, width),
        smooth=smooth,
        decline=decline,
        factor=factor,
        inverse=inverse,
        remainder=remainder,
        weights=weights,
        columns=columns,
        totals=aligned_matrix(FIRST_LENGTH + inputs, SPAN),
    )


@inlined
def _rows_above(j: int, size: int) -> int:
    """How many rows reach the upper triangle in the span of columns from `j` on."""
    return min(j + SPAN, size)


@routine
def multiply_inputs(blocks: RowBlocks) -> None:
    for block in range(len(blocks.sizes)):
        inputs = blocks.inputs[block]
        size = blocks.sizes[block]
        for j in range(0, size, SPAN):
            for i in range(0, _rows_above(j, size), TILE):
                add_tile(blocks.products[block], i, j, 1.0, inputs, inputs, 0, len(inputs))


@inlined
def _difference(scaled: Any, k: int, i: int, j: int) -> Any:
    """In input `k`, between row `i` and the span of rows from `j` on."""
    return load_span(scaled, k, j) - load_cell(scaled, k, i)


@routine
def _measure_distances(work: LikelihoodBuffers, inputs: Any, size: int) -> None:
    """Leave the squared distances in `work.factor`."""
    scaled = work.scaled
    for k in range(len(inputs)):
        scale = 1 / load_cell(work.settings, 0, FIRST_LENGTH + k)
        for j in range(0, size, SPAN):
            store_span(scaled, k, j, load_span(inputs, k, j) * scale)
    for j in range(0, size, SPAN):
        for i in range(0, _rows_above(j, size), TILE):
            c0 = c1 = c2 = c3 = double_span(0.0)
            for k in range(len(inputs)):
                d0 = _difference(scaled, k, i, j)
                d1 = _difference(scaled, k, i + 1, j)
                d2 = _difference(scaled, k, i + 2, j)
                d3 = _difference(scaled, k, i + 3, j)
                c0 = fma(d0, d0, c0)
                c1 = fma(d1, d1, c1)
                c2 = fma(d2, d2, c2)
                c3 = fma(d3, d3, c3)
            store_span(work.factor, i, j, c0)
            store_span(work.factor, i + 1, j, c1)
            store_span(work.factor, i + 2, j, c2)
            store_span(work.factor, i + 3, j, c3)


@routine
def _fill_covariance(work: LikelihoodBuffers, products: Any, size: int, rough: bool) -> None:
    """Replace the squared distances by K."""
    signal = load_cell(work.settings, 0, SIGNAL)
    trend = load_cell(work.settings, 0, TREND)
    for j in range(0, size, SPAN):
        for i in range(_rows_above(j, size)):
            distance = at_most(sqrt(load_span(work.factor, i, j)), FARTHEST)
            falloff = signal * double_exp(-distance)
            if rough:
                smooth = falloff
                decline = where(distance, falloff / distance, 0.0)
            else:
                slope = fma(distance, 1 / 3, 1 / 3)
                smooth = falloff * fma(distance, slope + 2 / 3, 1.0)
                decline = falloff * slope
            store_span(work.smooth, i, j, smooth)
            store_span(work.decline, i, j, decline)
            store_span(work.factor, i, j, fma(trend, load_span(products, i, j), smooth))
    for i in range(size):
        work.factor[i, i] += load_cell(work.settings, 0, NOISE) + MIN_NOISE


@routine
def _fill_surprise(work: LikelihoodBuffers, size: int) -> None:
    """Replace the Cholesky factor by S, which is zero in the padding."""
    for j in range(0, size, SPAN):
        weights = load_span(work.weights, 0, j)
        for top in range(0, _rows_above(j, size), TILE):
            for i in range(top, top + TILE):
                store_span(work.factor, i, j, load_cell(work.weights, 0, i) * weights)
            add_tile(work.factor, top, j, -1.0, work.inverse, work.inverse, j, size)


@inlined
def _add_total(totals: Any, setting: int, span: Any) -> None:
    store_span(totals, setting, 0, load_span(totals, setting, 0) + span)


@routine
def _add_variance_slopes(work: LikelihoodBuffers, products: Any, size: int) -> None:
    """Also multiply `work.decline` by S, and clear it below the diagonal, for the slopes by the lengths."""
    signal = trend = double_span(0.0)
    for j in range(0, size, SPAN):
        columns = load_span(work.columns, 0, j)
        for i in range(_rows_above(j, size)):
            # Half the sum over all cells counts those above the diagonal once, and those on it half.
            share = at_least(at_most(columns - (i - 0.5), 1.0), 0.0)
            surprise = share * load_span(work.factor, i, j)
            signal = fma(surprise, load_span(work.smooth, i, j), signal)
            trend = fma(surprise, load_span(products, i, j), trend)
            store_span(work.decline, i, j, surprise * load_span(work.decline, i, j))
    _add_total(work.totals, SIGNAL, signal)
    _add_total(work.totals, TREND, trend * load_cell(work.settings, 0, TREND))
    trace = 0.0
    for i in range(size):
        trace += load_cell(work.factor, i, i)
    work.totals[NOISE, 0] += trace * load_cell(work.settings, 0, NOISE) / 2


@routine
def _add_length_slopes(work: LikelihoodBuffers, size: int) -> None:
    """The slope of K by an input's log length is the decline times that input's squared difference."""
    for j in range(0, size, SPAN):
        rows = _rows_above(j, size)
        for k in range(len(work.scaled)):
            # Two sums, so that neither waits for the other. An odd row is left over only on the diagonal.
            even = odd = double_span(0.0)
            for i in range(0, rows - 1, 2):
                d0 = _difference(work.scaled, k, i, j)
                d1 = _difference(work.scaled, k, i + 1, j)
                even = fma(d0 * d0, load_span(work.decline, i, j), even)
                odd = fma(d1 * d1, load_span(work.decline, i + 1, j), odd)
            _add_total(work.totals, FIRST_LENGTH + k, even + odd)


@pasted
def likelihood_gradient(blocks: RowBlocks, work: LikelihoodBuffers, rough: bool, logs: Any, gradient: Any) -> None:
    """Write the slopes by `logs`, the logs of the settings, to `gradient`."""
    for k in range(len(logs)):
        work.settings[0, k] = logs[k]
        store_span(work.totals, k, 0, double_span(0.0))
    for k in range(0, len(logs), SPAN):
        store_span(work.settings, 0, k, double_exp(load_span(work.settings, 0, k)))
    for k in range(len(logs), work.settings.shape[1]):
        work.settings[0, k] = 0.0  # or the padding would be exponentiated over and over
    for block in range(len(blocks.sizes)):
        size = blocks.sizes[block]
        _measure_distances(work, blocks.inputs[block], size)
        _fill_covariance(work, blocks.products[block], size, rough)
        factorize_and_invert(work.factor, work.inverse, size)
        for j in range(0, size, SPAN):
            store_span(work.remainder, 0, j, load_span(blocks.targets, block, j))
        solve_factorized(work.factor, work.inverse, size, work.remainder, work.weights)
        _fill_surprise(work, size)
        _add_variance_slopes(work, blocks.products[block], size)
        _add_length_slopes(work, size)
    for k in range(len(logs)):
        gradient[k] = 0.0
        for j in range(SPAN):
            gradient[k] += load_cell(work.totals, k, j)
