"""Writing a traced computation as assignments, in each language's spelling."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from farina.exports import symbols
from farina.exports.symbols import ADD, DIVIDE, MULTIPLY, SUBTRACT, Operation, Symbol
from farina.exports.tracing import Program

LONGEST = 1500  # characters in one expression; spreadsheets and parsers have limits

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
    """Spell a program. A step gets a variable if the program names it, or if its expression has grown long.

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
        writer.written[source.symbol] = (name, _ATOM)
    assignments: list[Assignment] = []
    for step in program.steps:
        text, tightness = writer.expression(step)
        if step in program.named or len(text) > LONGEST:
            name = variable(len(assignments))
            assignments.append(Assignment(step, name, text))
            writer.written[step] = (name, _ATOM)
        else:
            writer.written[step] = (text, tightness)
    return Listing(assignments, [writer.operand(result.symbol, _SUM) for result in program.results])


class _Writer:
    """Builds a step's expression from those of its operands, with no more brackets than it needs."""

    def __init__(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self.written: dict[Symbol, tuple[str, int]] = {}  # each symbol's text, and its tightness

    def operand(self, operand: Symbol | float, least_tightness: int) -> str:
        if isinstance(operand, Symbol):
            text, tightness = self.written[operand]
        else:
            text = repr(float(operand))
            tightness = _ATOM if operand >= 0 else _SUM
        return text if tightness >= least_tightness else f"({text})"

    def expression(self, step: Symbol) -> tuple[str, int]:
        operation = step.operation
        if operation is None:
            assert step.constant is not None
            return self.operand(step.constant, _ATOM), _ATOM
        if operation in self.spelling:
            operands = [self.operand(operand, _SUM) for operand in step.operands]
            return self.spelling[operation].format(*operands), _ATOM
        left, right = step.operands
        if operation in (ADD, SUBTRACT):
            return self._sum(operation, left, right), _SUM
        return self._product(operation, left, right), _PRODUCT

    def _sum(self, operation: Operation, left: Symbol | float, right: Symbol | float) -> str:
        first = self.operand(left, _SUM)
        second = self.operand(right, _PRODUCT)
        if operation is SUBTRACT:
            return f"{first} - {second}"
        if second.startswith("-"):
            return f"{first} - {second[1:]}"
        return f"{first} + {second}"

    def _product(self, operation: Operation, left: Symbol | float, right: Symbol | float) -> str:
        if operation is MULTIPLY and not isinstance(right, Symbol):  # a weight reads better in front
            return f"{float(right)!r} * {self.operand(left, _ATOM)}"
        sign = "/" if operation is DIVIDE else "*"
        return f"{self.operand(left, _PRODUCT)} {sign} {self.operand(right, _ATOM)}"
