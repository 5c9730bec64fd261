"""tanh, exp and log on lanes, within a few units in the last place, without libm. Float32 unless named otherwise."""

import math
from typing import Any

from farina.engine.compiling import inlined
from farina.engine.lanes import at_least, at_most, binary_exponent, floor, fma, power_of_two

_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))


@inlined
def scaled_tanh(x: Any, gain: Any, offset: Any) -> Any:
    """gain * tanh(x) + offset, by a minimax rational fit on [-8.6, 8.6] good to 1.4e-8 before rounding."""
    x = at_least(at_most(x, 8.6), -8.6)
    s = x * x
    top = x * fma(fma(fma(s + 1496.57865, s, 249496.0156), s, 9478982.981), s, 70688269.94)
    bottom = fma(fma(fma(s + 412.6201928, s, 32115.1673), s, 577235.6983), s, 1234916.811)
    return fma(top / bottom, gain * 0.01746989723, offset)


@inlined
def exp(x: Any) -> Any:
    """For x <= 0: a power of two times the Taylor series of the remainder."""
    x = at_least(x, -40.0)
    whole = floor(fma(x, 1.4426950408889634, 0.5))
    r = fma(whole, 2.1219444005469e-4, fma(whole, -0.693359375, x))  # ln 2 in two parts
    tail = fma(fma(fma(fma(r, 1 / 5040, 1 / 720), r, 1 / 120), r, 1 / 24), r, 1 / 6)
    return fma(fma(fma(tail, r, 0.5), r, 1.0), r, 1.0) * power_of_two(whole)


@inlined
def double_exp(x: Any) -> Any:
    """The same in float64, for x within 700 of zero."""
    whole = floor(fma(x, 1.4426950408889634, 0.5))
    r = fma(whole, -2.3190468138462996e-17, fma(whole, -0.6931471805599453, x))  # ln 2 in two parts
    series = fma(r, _EXP_SERIES[0], _EXP_SERIES[1])
    for k in range(2, len(_EXP_SERIES)):
        series = fma(series, r, _EXP_SERIES[k])
    return series * power_of_two(whole)


@inlined
def log(x: Any) -> Any:
    """For x > 0: the binary exponent, plus the series of 2 atanh((m - 1) / (m + 1))."""
    whole = binary_exponent(x * 1.4142135623730951)
    mantissa = x * power_of_two(-whole)
    t = (mantissa - 1.0) / (mantissa + 1.0)
    s = t * t
    series = fma(fma(fma(fma(s, 2 / 9, 2 / 7), s, 2 / 5), s, 2 / 3), s, 2.0)
    return fma(whole, 0.6931471805599453, t * series)
