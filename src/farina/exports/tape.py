"""A traced computation as a list of numbers, which the report's JavaScript plays for many rows at once.

A browser runs a long function slowly until it has compiled it, and never compiles the longest. A few short loops
over a tape are fast from the first move of a slider.
"""

from collections import Counter
from dataclasses import dataclass

from farina.exports import symbols
from farina.exports.languages import JAVASCRIPT, Spelling
from farina.exports.symbols import Operation, Symbol, WeightedSum

_COPY = Operation(lambda value: value)  # of a result that is a constant
OPERATIONS: Spelling = {
    symbols.ADD: "{} + {}",
    symbols.MULTIPLY: "{} * {}",
    symbols.SUBTRACT: "{} - {}",
    symbols.DIVIDE: "{} / {}",
    **JAVASCRIPT,
    _COPY: "{}",
}
_CODES = {operation: code for code, operation in enumerate(OPERATIONS)}


@dataclass(frozen=True)
class Tape:
    """Steps that work on registers, each of which holds a value for every row. The inputs are in the first ones.

    Attributes
    ----------
    steps
        Four numbers for each: its code, the register that it writes, and two operands. The code is four times the
        place in `OPERATIONS`, plus 1 if the first operand is a constant and no register, plus 2 if the second is.
    registers
        How many there are.
    results
        The register that holds each result in the end.
    """

    steps: list[float]
    registers: int
    results: list[int]


def record(inputs: list[Symbol], results: list[Symbol]) -> Tape:
    """A register is used again once its value is spent, so that all of them stay in the processor's cache."""
    order = _depth_first(inputs, results)
    uses = Counter([*results, *(operand for step in order for operand in step.sources)])
    register_of = {symbol: k for k, symbol in enumerate(inputs)}
    registers = len(inputs)
    free: list[int] = []
    steps: list[float] = []

    def take() -> int:
        nonlocal registers
        if free:
            return free.pop()
        registers += 1
        return registers - 1

    def release_operands(step: Symbol) -> None:
        for operand in step.sources:
            uses[operand] -= 1
            if not uses[operand]:
                free.append(register_of[operand])

    for step in order:
        if isinstance(step.operation, WeightedSum):  # it writes before it has read all its operands
            register_of[step], spare = take(), take()
            operands = [register_of[operand] for operand in step.sources]
            steps += _encoded_sum(step.operation.weights, operands, register_of[step], spare)
            free.append(spare)
            release_operands(step)
        else:
            release_operands(step)
            register_of[step] = take()
            steps += _encoded(step, register_of)
    return Tape(steps, registers, [register_of[result] for result in results])


def _depth_first(inputs: list[Symbol], results: list[Symbol]) -> list[Symbol]:
    """Each step as late as it can be. A long sum is too deep for recursion."""
    order = []
    done = set(inputs)
    waiting = results[::-1]
    while waiting:
        step = waiting[-1]
        if step in done:
            waiting.pop()
        elif lacking := [operand for operand in step.sources if operand not in done]:
            waiting += lacking[::-1]
        else:
            done.add(step)
            order.append(step)
    return order


def _encoded_sum(weights: list[float], operands: list[int], total: int, spare: int) -> list[float]:
    times_constant = 4 * _CODES[symbols.MULTIPLY] + 2
    add = 4 * _CODES[symbols.ADD]
    steps: list[float] = [times_constant, total, operands[0], weights[0]]
    for operand, weight in zip(operands[1:], weights[1:], strict=True):
        steps += (times_constant, spare, operand, weight, add, total, total, spare)
    return steps


def _encoded(step: Symbol, register_of: dict[Symbol, int]) -> list[float]:
    operands = step.operands if step.constant is None else (step.constant,)
    code = 4 * _CODES[step.operation or _COPY]
    values: list[float] = [0, 0]
    for k, operand in enumerate(operands):
        if isinstance(operand, Symbol):
            values[k] = register_of[operand]
        else:
            values[k] = float(operand)
            code += 2**k
    return [code, register_of[step], *values]
