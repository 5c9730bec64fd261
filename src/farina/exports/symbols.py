"""Values that remember how they were computed. NumPy calls their methods on arrays of them."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from farina.records import Floats

TERMS = 50  # in one `WeightedSum`, which has to fit a line of MATLAB and a cell of Excel


@dataclass(frozen=True, eq=False)
class Operation:
    """Something that every language of `languages` can spell, and how to do it to numbers."""

    compute: Callable[..., Any]


@dataclass(frozen=True, eq=False)
class WeightedSum(Operation):
    """The sum of its operands, each times its weight. In a large layer it stands for all those products and sums."""

    weights: list[float]

    @staticmethod
    def of(weights: Floats) -> "WeightedSum":
        return WeightedSum(lambda *values: weights @ np.array(values), weights.tolist())

    @cached_property
    def form(self) -> str:
        """With {} for each operand. It is the same in every language, and writing the digits is most of the work."""
        return " + ".join([f"{weight!r} * {{}}" for weight in self.weights]).replace("+ -", "- ")


ADD = Operation(operator.add)
SUBTRACT = Operation(operator.sub)
MULTIPLY = Operation(operator.mul)
DIVIDE = Operation(operator.truediv)
POWER = Operation(np.power)
SQUARE = Operation(np.square)
LARGER = Operation(np.maximum)
SMALLER = Operation(np.minimum)
EQUALS = Operation(lambda a, b: np.where(a == b, 1.0, 0.0))
ABS = Operation(np.abs)
TANH = Operation(np.tanh)
EXP = Operation(np.exp)
LOG = Operation(np.log)
LOG10 = Operation(np.log10)
SQRT = Operation(np.sqrt)
ARCSINH = Operation(np.arcsinh)


def _unary(operation: Operation) -> Callable[["Symbol"], "Symbol"]:
    def method(self: "Symbol") -> "Symbol":
        if self.constant is not None:
            return _constant(self.tape, operation.compute(self.constant))
        return Symbol(self.tape, operation, (self,))

    return method


def _binary(operation: Operation) -> Callable[["Symbol", Any], Any]:
    return lambda self, other: _combine(self.tape, operation, self, other)


def _reflected(operation: Operation) -> Callable[["Symbol", Any], Any]:
    return lambda self, other: _combine(self.tape, operation, other, self)


class Symbol:
    """An input, a constant, or the result of an operation.

    Parameters
    ----------
    tape
        All symbols of the computation, in the order in which they were made. This one joins them.
    operation, operands
        What was done, and to which symbols and numbers. Inputs and constants have neither.
    constant
        The value, if it does not depend on the inputs.
    """

    __slots__ = ("constant", "operands", "operation", "tape")

    def __init__(
        self,
        tape: list["Symbol"],
        operation: Operation | None = None,
        operands: tuple["Symbol | float", ...] = (),
        constant: float | None = None,
    ) -> None:
        self.tape = tape
        self.operation = operation
        self.operands = operands
        self.constant = constant
        tape.append(self)

    @property
    def sources(self) -> list["Symbol"]:
        """The operands that are symbols."""
        return [operand for operand in self.operands if isinstance(operand, Symbol)]

    __add__ = _binary(ADD)
    __sub__ = _binary(SUBTRACT)
    __mul__ = _binary(MULTIPLY)
    __truediv__ = _binary(DIVIDE)
    __pow__ = _binary(POWER)
    larger = _binary(LARGER)
    smaller = _binary(SMALLER)
    equals = _binary(EQUALS)

    __radd__ = _reflected(ADD)
    __rsub__ = _reflected(SUBTRACT)
    __rmul__ = _reflected(MULTIPLY)
    __rtruediv__ = _reflected(DIVIDE)
    __rpow__ = _reflected(POWER)

    __abs__ = _unary(ABS)
    tanh = _unary(TANH)
    exp = _unary(EXP)
    log = _unary(LOG)
    log10 = _unary(LOG10)
    sqrt = _unary(SQRT)
    arcsinh = _unary(ARCSINH)

    def __neg__(self) -> Any:
        return self * -1.0

    def weighted_sum(self, symbols: Any, weights: Floats) -> "Symbol":
        """Of an array of symbols that are on this one's tape."""
        used = np.flatnonzero(weights)
        total = _constant(self.tape, 0.0)
        for first in range(0, len(used), TERMS):
            some = used[first : first + TERMS]
            total += Symbol(self.tape, WeightedSum.of(weights[some]), tuple(symbols[some]))
        return total


def _constant(tape: list[Symbol], value: float) -> Symbol:
    return Symbol(tape, constant=float(value))


def _combine(tape: list[Symbol], operation: Operation, left: Any, right: Any) -> Any:
    """Constants fold, and zero weights vanish, so that exports hold only what matters."""
    if isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
        return NotImplemented  # NumPy then goes through the array's elements
    if isinstance(left, Symbol) and left.constant is not None:
        left = left.constant
    if isinstance(right, Symbol) and right.constant is not None:
        right = right.constant

    simpler = None
    if not isinstance(left, Symbol) and not isinstance(right, Symbol):
        simpler = _constant(tape, operation.compute(left, right))
    elif not isinstance(right, Symbol):
        simpler = _shortcut(operation, left, right)
    elif not isinstance(left, Symbol) and operation in (ADD, MULTIPLY):
        simpler = _shortcut(operation, right, left)
    elif left is right and operation is MULTIPLY:
        simpler = Symbol(tape, SQUARE, (left,))
    return simpler or Symbol(tape, operation, (left, right))


def _shortcut(operation: Operation, symbol: Symbol, number: float) -> Symbol | None:
    """The result of x + 0, x - 0, x * 1, x / 1 and x * 0, which need no arithmetic."""
    if number == 0 and operation in (ADD, SUBTRACT):
        return symbol
    if number == 1 and operation in (MULTIPLY, DIVIDE):
        return symbol
    if number == 0 and operation is MULTIPLY:
        return _constant(symbol.tape, 0.0)
    return None
