"""Matrix products and Cholesky factors in float64 lanes. Matrices are row-major, `stride` apart."""

from typing import Any

from farina.engine.compiling import inlined, routine
from farina.engine.lanes import STRIP, double_strip, fma, is_raised, load, load_strip, sqrt, store

TILE = 4  # rows of a register tile


@inlined
def subtract_tile(
    out: Any, corner: int, out_stride: int, left: Any, a: int, right: Any, b: int, stride: int, count: int
) -> None:
    """Subtract from a TILE x STRIP tile the dot products of the rows that start at `a` and `b`."""
    c0 = c1 = c2 = c3 = double_strip(0.0)
    for k in range(count):
        strip = load_strip(right, b + k, stride)
        c0 = fma(load(left, a + k), strip, c0)
        c1 = fma(load(left, a + stride + k), strip, c1)
        c2 = fma(load(left, a + 2 * stride + k), strip, c2)
        c3 = fma(load(left, a + 3 * stride + k), strip, c3)
    store(out, corner, load_strip(out, corner, 1) - c0)
    store(out, corner + out_stride, load_strip(out, corner + out_stride, 1) - c1)
    store(out, corner + 2 * out_stride, load_strip(out, corner + 2 * out_stride, 1) - c2)
    store(out, corner + 3 * out_stride, load_strip(out, corner + 3 * out_stride, 1) - c3)


@routine
def factorize(matrix: Any, stride: int, size: int, extra: int, identity: bool, stop: Any) -> None:
    """Replace the lower triangle by its Cholesky factor L, with reciprocals on the diagonal.

    Each of the `extra` rows b below it becomes inv(L) b at no further cost in code. With `identity`,
    those after the first are unit vectors, whose leading zeros are skipped. A lane whose matrix is
    not positive definite ends with NaN.
    """
    for j0 in range(0, size, STRIP):
        if is_raised(stop):
            return
        j1 = min(j0 + STRIP, size)
        end = size + (1 + j1 if identity else extra)
        for i in range(j0, end, TILE):
            skip = max(0, i - size - 1) if identity else 0
            a = i * stride + skip
            b = j0 * stride + skip
            subtract_tile(matrix, i * stride + j0, stride, matrix, a, matrix, b, stride, j0 - skip)
        for j in range(j0, j1):
            pivot = 1.0 / sqrt(load(matrix, j * stride + j))
            store(matrix, j * stride + j, pivot)
            for i in range(j + 1, end):
                row = i * stride
                value = load(matrix, row + j) * pivot
                store(matrix, row + j, value)
                for k in range(j + 1, min(j1, i + 1)):
                    store(matrix, row + k, fma(-value, load(matrix, k * stride + j), load(matrix, row + k)))


@inlined
def back_substitute(matrix: Any, stride: int, size: int) -> None:
    """Finish the solve that `factorize` began for the first extra row, in place."""
    answer = size * stride
    for j in range(size - 1, -1, -1):
        value = load(matrix, answer + j) * load(matrix, j * stride + j)
        store(matrix, answer + j, value)
        for k in range(j):
            store(matrix, answer + k, fma(-value, load(matrix, j * stride + k), load(matrix, answer + k)))
