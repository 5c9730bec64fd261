"""One description of a model's computation for every export, recorded by running the model on symbols."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partialmethod
from typing import Any

import numpy as np

from farina.models.model import Model
from farina.records import Floats
from farina.tables.samples import Column, spans

OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "power": np.power,
    "square": np.square,
    "larger": np.maximum,
    "smaller": np.minimum,
    "equals": lambda a, b: (a == b) * 1.0,
    **{name: getattr(np, name) for name in ("abs", "tanh", "exp", "log", "log10", "sqrt", "arcsinh")},
}


class Symbol:
    """A value that remembers how it was computed. NumPy calls its methods on arrays of them."""

    __slots__ = ("constant", "operands", "operation", "tape", "uses")

    def __init__(
        self, tape: list["Symbol"], operation: str, operands: tuple[Any, ...] = (), constant: float | None = None
    ) -> None:
        self.tape, self.operation, self.operands, self.constant, self.uses = tape, operation, operands, constant, 0
        tape.append(self)

    def _apply(self, operation: str, *operands: Any) -> Any:
        """Constants fold, and zero weights vanish, so that exports hold only what matters."""
        operands = tuple(x.constant if type(x) is Symbol and x.constant is not None else x for x in operands)
        a, b = operands[0], operands[-1]
        if type(b) is np.ndarray or type(a) is np.ndarray:
            return NotImplemented
        if type(a) is not Symbol and type(b) is not Symbol:
            return Symbol(self.tape, "constant", (), float(OPERATIONS[operation](*operands)))
        if operation in "+*" and type(a) is not Symbol:
            a, b = b, a
        if type(b) is not Symbol:
            if (b == 0 and operation in "+-") or (b == 1 and operation in "*/"):
                return a
            if b == 0 and operation == "*":
                return Symbol(self.tape, "constant", (), 0.0)
        return (
            Symbol(self.tape, "square", (a,)) if a is b and operation == "*" else Symbol(self.tape, operation, operands)
        )

    def _left(self, operation: str, *others: Any) -> Any:
        return self._apply(operation, self, *others)

    def _right(self, operation: str, other: Any) -> Any:
        return self._apply(operation, other, self)

    __add__, __sub__, __mul__, __truediv__, __pow__ = map(partialmethod, [_left] * 5, ("+", "-", "*", "/", "power"))
    __radd__, __rsub__, __rmul__, __rtruediv__, __rpow__ = map(
        partialmethod, [_right] * 5, ("+", "-", "*", "/", "power")
    )
    __abs__, larger, smaller, equals = map(partialmethod, [_left] * 4, ("abs", "larger", "smaller", "equals"))
    tanh, exp, log, log10, sqrt, arcsinh = map(
        partialmethod, [_left] * 6, ("tanh", "exp", "log", "log10", "sqrt", "arcsinh")
    )
    __neg__ = partialmethod(_left, "*", -1.0)


@dataclass(frozen=True)
class Result:
    """A column of `predict`. With `levels`, the symbol is an index into them."""

    name: str
    symbol: Symbol
    levels: list[str] | None = None
    is_prediction: bool = False


@dataclass(frozen=True)
class Program:
    columns: list[Column]
    known_levels: list[list[int] | None]
    inputs: list[Symbol]
    """A category's symbol is the index of its level."""
    steps: list[Symbol]
    """In order, each that a result needs."""
    results: list[Result]

    def allowed(self, k: int) -> dict[str, int] | None:
        levels = self.columns[k].levels
        return {levels[code]: code for code in self.known_levels[k] or range(len(levels))} if levels else None

    def evaluate(self, given: Floats) -> dict[Symbol, Any]:
        values: dict[Any, Any] = dict(zip(self.inputs, given.T, strict=True))
        with np.errstate(all="ignore"):
            for step in self.steps:
                operands = [values[x] if type(x) is Symbol else x for x in step.operands]
                values[step] = OPERATIONS[step.operation](*operands) if operands else np.full(len(given), step.constant)
        return values


def trace(model: Model, predictions_only: bool = False) -> Program:
    tape: list[Symbol] = []
    inputs = [Symbol(tape, "input") for _ in model.encoding.given]
    given: Any = np.array([inputs], object)
    responses = model.respond(given)
    (lower, upper), decided, results = model.interval(responses), model.decide(responses), []
    for k, (output, place) in enumerate(zip(model.outputs, spans(model.outputs), strict=True)):
        results.append(Result(f"{output.name}_predicted", decided[0, k], output.levels, is_prediction=True))
        if output.levels:
            results += [
                Result(f"{output.name}_p_{level}", p)
                for level, p in zip(output.levels, responses[0, place], strict=True)
            ]
        elif model.margins[k] and not predictions_only:
            results += [
                Result(f"{output.name}_lower", lower[0, place.start]),
                Result(f"{output.name}_upper", upper[0, place.start]),
            ]
    if model.domain and not predictions_only:
        results.append(Result("extrapolated", 1 - model.excess(given)[0].equals(0.0), ["false", "true"]))
    for result in results:
        result.symbol.uses += 2  # so that it gets a name of its own
    for symbol in reversed(tape):
        for operand in symbol.operands if symbol.uses else ():
            if type(operand) is Symbol:
                operand.uses += 1
    return Program(
        model.encoding.given, model.known_levels, inputs, [s for s in tape[len(inputs) :] if s.uses], results
    )
