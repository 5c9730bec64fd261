"""Operations that work on arrays of numbers and on the arrays of symbols that exports pass in."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from farina.records import Floats

_TANH_SATURATES = 20  # from here on tanh is 1 in float64, so exp need not overflow


def _holds_symbols(x: Floats) -> bool:
    return x.dtype == object


def _elementwise(on_symbols: Callable[[Any, Any], Any], on_numbers: Any, x: Floats, y: Any) -> Floats:
    function = np.frompyfunc(on_symbols, 2, 1) if _holds_symbols(x) else on_numbers
    result: Floats = function(x, y)
    return result


def larger(x: Floats, y: Any) -> Floats:
    return _elementwise(lambda a, b: a.larger(b), np.maximum, x, y)


def smaller(x: Floats, y: Any) -> Floats:
    return _elementwise(lambda a, b: a.smaller(b), np.minimum, x, y)


def equal(x: Floats, y: Any) -> Floats:
    """1 or 0."""
    return _elementwise(lambda a, b: a.equals(b), lambda a, b: (a == b).astype(float), x, y)


def least(x: Floats) -> Floats:
    """Along the first axis."""
    return reduce(smaller, x) if _holds_symbols(x) else x.min(axis=0)


def first_largest(x: Floats) -> Floats:
    """Each row's argmax."""
    width = x.shape[1]
    largest = -least(-x.T)
    is_largest = equal(x, largest[:, None])
    # A symbol cannot be branched on, so the other columns' positions are pushed past the end.
    positions = np.arange(width) + (1 - is_largest) * width
    return least(positions.T)


def tanh(x: Floats) -> Floats:
    """Through exp, which without AVX-512 is three times as fast as NumPy's tanh, and within 3e-16 of it."""
    if _holds_symbols(x):
        return np.tanh(x)
    # 1 - 2 / (exp(2x) + 1), in place
    result: Floats = np.exp(2 * np.minimum(x, _TANH_SATURATES))
    result += 1
    np.divide(2, result, out=result)
    np.subtract(1, result, out=result)
    return result
