"""Writing a traced computation as assignments, in each language's spelling."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from farina.exports import symbols
from farina.exports.symbols import ADD, DIVIDE, MULTIPLY, SUBTRACT, Operation, Symbol, WeightedSum
from farina.exports.tracing import Program

# An expression past either of these gets a variable, so none is much more than twice as long, or two levels deeper.
LONGEST = 1500  # characters; Excel takes 8,192 in a formula
DEEPEST = 20  # levels of brackets; MATLAB takes 32, Excel 64 and Python 200

Spelling = Mapping[Operation, str]
"""How a language writes each function, with {} for an operand. All write + - * / alike."""

PYTHON: Spelling = {
    symbols.ABS: "abs({})",
    symbols.TANH: "tanh({})",
    symbols.EXP: "exp({})",
    symbols.LOG: "log({})",
    symbols.LOG10: "log10({})",
    symbols.SQRT: "sqrt({})",
    symbols.ARCSINH: "asinh({})",
    symbols.LARGER: "max({}, {})",
    symbols.SMALLER: "min({}, {})",
    symbols.POWER: "pow({}, {})",
    symbols.SQUARE: "({})**2",
    symbols.EQUALS: "float({} == {})",
}
JAVASCRIPT: Spelling = {
    **{operation: f"Math.{form}" for operation, form in PYTHON.items()},
    symbols.SQUARE: "({})**2",
    symbols.EQUALS: "Number({} === {})",
}
MATLAB: Spelling = {
    **PYTHON,
    symbols.POWER: "power({}, {})",
    symbols.SQUARE: "({})^2",
    symbols.EQUALS: "double({} == {})",
}
EXCEL: Spelling = {
    **{operation: form.upper() for operation, form in MATLAB.items()},
    symbols.LOG: "LN({})",
    symbols.EQUALS: "IF({}={}, 1, 0)",
}
PLAIN: Spelling = {
    **MATLAB,
    symbols.LOG: "ln({})",
    symbols.POWER: "({})^({})",
    symbols.EQUALS: "[{} == {}]",
}

# How tightly a piece of text holds together. It needs brackets where something tighter is asked for.
_SUM = 0
_PRODUCT = 1
_ATOM = 2


@dataclass(frozen=True)
class Assignment:
    """``variable = expression``, which computes `symbol`."""

    symbol: Symbol
    variable: str
    expression: str


@dataclass(frozen=True)
class Listing:
    """A program in one language: its assignments in order, and the variable of each of its results."""

    assignments: list[Assignment]
    results: list[str]


def write_out(program: Program, spelling: Spelling, inputs: Sequence[str], variable: Callable[[int], str]) -> Listing:
    """Spell a program. A step gets a variable if the program names it, or if its expression has grown long or deep.

    Parameters
    ----------
    program
        The traced model.
    spelling
        The language.
    inputs
        What the language calls each input.
    variable
        What it calls its variables, counted from 0.
    """
    writer = _Writer(spelling)
    for source, name in zip(program.inputs, inputs, strict=True):
        writer.variables[source.symbol] = _Expression(name)
    assignments: list[Assignment] = []
    for step in program.steps:
        expression = writer.expression(step)
        if step in program.named or len(expression.text) > LONGEST or expression.depth >= DEEPEST:
            name = variable(len(assignments))
            assignments.append(Assignment(step, name, expression.text))
            writer.variables[step] = _Expression(name)
        else:
            writer.pending[step] = expression
    return Listing(assignments, [writer.variables[result.symbol].text for result in program.results])


class _Expression(NamedTuple):
    text: str
    tightness: int = _ATOM
    depth: int = 0
    """At least that of its brackets, apart from any in the names of variables."""


class _Writer:
    """Builds a step's expression from those of its operands, with no more brackets than it needs."""

    def __init__(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self.variables: dict[Symbol, _Expression] = {}
        self.pending: dict[Symbol, _Expression] = {}  # each is used once, and then dropped to save memory

    def operand(self, operand: Symbol | float, least_tightness: int) -> _Expression:
        if isinstance(operand, Symbol):
            found = self.variables.get(operand) or self.pending.pop(operand)
        else:
            found = _Expression(repr(float(operand)), _ATOM if operand >= 0 else _SUM)
        if found.tightness >= least_tightness:
            return found
        return _Expression(f"({found.text})", _ATOM, found.depth + 1)

    def expression(self, step: Symbol) -> _Expression:
        operation = step.operation
        if operation is None:
            assert step.constant is not None
            return self.operand(step.constant, _ATOM)
        if isinstance(operation, WeightedSum):
            return _Expression(operation.form.format(*[self.variables[x].text for x in step.sources]), _SUM)
        if operation in self.spelling:
            operands = [self.operand(operand, _SUM) for operand in step.operands]
            text = self.spelling[operation].format(*(operand.text for operand in operands))
            return _Expression(text, _ATOM, 1 + max(operand.depth for operand in operands))
        left, right = step.operands
        if operation in (ADD, SUBTRACT):
            return self._sum(operation, left, right)
        return self._product(operation, left, right)

    def _sum(self, operation: Operation, left: Symbol | float, right: Symbol | float) -> _Expression:
        first = self.operand(left, _SUM)
        second = self.operand(right, _PRODUCT)
        if operation is SUBTRACT:
            text = f"{first.text} - {second.text}"
        elif second.text.startswith("-"):
            text = f"{first.text} - {second.text[1:]}"
        else:
            text = f"{first.text} + {second.text}"
        return _Expression(text, _SUM, max(first.depth, second.depth))

    def _product(self, operation: Operation, left: Symbol | float, right: Symbol | float) -> _Expression:
        if operation is MULTIPLY and not isinstance(right, Symbol):  # a weight reads better in front
            weighted = self.operand(left, _ATOM)
            return _Expression(f"{float(right)!r} * {weighted.text}", _PRODUCT, weighted.depth)
        first = self.operand(left, _PRODUCT)
        second = self.operand(right, _ATOM)
        sign = "/" if operation is DIVIDE else "*"
        return _Expression(f"{first.text} {sign} {second.text}", _PRODUCT, max(first.depth, second.depth))
