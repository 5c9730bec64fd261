"""Operations that work on arrays of numbers and on the arrays of symbols that exports pass in."""

from functools import reduce
from typing import Any

import numpy as np

from farina.records import Floats


def _elementwise(method: str, numeric: Any, x: Floats, y: Any) -> Floats:
    function = np.frompyfunc(lambda a, b: getattr(a, method)(b), 2, 1) if x.dtype == object else numeric
    result: Floats = function(x, y)
    return result


def larger(x: Floats, y: Any) -> Floats:
    return _elementwise("larger", np.maximum, x, y)


def smaller(x: Floats, y: Any) -> Floats:
    return _elementwise("smaller", np.minimum, x, y)


def equal(x: Floats, y: Any) -> Floats:
    """1 or 0."""
    return _elementwise("equals", lambda a, b: (a == b) * 1.0, x, y)


def least(x: Floats) -> Floats:
    """Along the first axis."""
    return reduce(smaller, x) if x.dtype == object else x.min(axis=0)


def first_largest(x: Floats) -> Floats:
    """Each row's argmax."""
    is_top = equal(x, -least(-x.T)[:, None])
    return least((np.arange(x.shape[1]) + (1 - is_top) * x.shape[1]).T)


def tanh(x: Floats) -> Floats:
    """Through exp, which without AVX-512 is three times as fast as NumPy's tanh, and within 3e-16 of it."""
    if x.dtype == object:
        return np.tanh(x)
    grown: Floats = np.exp(2 * np.minimum(x, 20))
    grown += 1
    np.subtract(1, np.divide(2, grown, out=grown), out=grown)
    return grown
