"""Writing a traced computation as assignments, in each language's spelling."""

from collections.abc import Callable
from dataclasses import dataclass

from farina.exports.tracing import Program, Symbol

LONGEST = 1500  # characters in one expression; spreadsheets and parsers have limits
_SUM, _PRODUCT, _ATOM = range(3)
_PRECEDENCE = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}


def _spelling(prefix: str = "", **special: str) -> dict[str, str]:
    plain = {name: f"{prefix}{name}({{}})" for name in ("abs", "tanh", "exp", "log", "log10", "sqrt")}
    pairs = {
        "larger": f"{prefix}max({{}}, {{}})",
        "smaller": f"{prefix}min({{}}, {{}})",
        "arcsinh": f"{prefix}asinh({{}})",
    }
    return plain | pairs | special


PYTHON = _spelling(power="pow({}, {})", square="({})**2", equals="float({} == {})")
MATLAB = _spelling(power="power({}, {})", square="({})^2", equals="double({} == {})")
JAVASCRIPT = _spelling("Math.", power="Math.pow({}, {})", square="({})**2", equals="Number({} === {})")
EXCEL = {
    name: form.upper()
    for name, form in _spelling(log="ln({})", power="power({}, {})", square="({})^2", equals="if({}={}, 1, 0)").items()
}
PLAIN = _spelling(log="ln({})", power="({})^({})", square="({})^2", equals="[{} == {}]")


@dataclass(frozen=True)
class Listing:
    assignments: list[tuple[Symbol, str, str]]
    """A symbol, its variable, and its expression."""
    results: list[str]
    """The variable of each of the program's results."""


def write_out(program: Program, spelling: dict[str, str], inputs: list[str], variable: Callable[[int], str]) -> Listing:
    """A value gets a variable if it is used twice, is a unit's activation, or has grown long."""
    texts = {symbol: (name, _ATOM) for symbol, name in zip(program.inputs, inputs, strict=True)}
    assignments: list[tuple[Symbol, str, str]] = []

    def text_of(operand: Symbol | float, least: int) -> str:
        if isinstance(operand, Symbol):
            text, precedence = texts[operand]
        else:
            text, precedence = repr(float(operand)), _ATOM if operand >= 0 else _SUM
        return text if precedence >= least else f"({text})"

    for step in program.steps:
        operation, precedence = step.operation, _PRECEDENCE.get(step.operation, _ATOM)
        if step.constant is not None:
            text = text_of(step.constant, _ATOM)
        elif operation in _PRECEDENCE:
            left, right = step.operands
            if operation == "*" and not isinstance(right, Symbol):  # a weight reads better in front
                text = f"{float(right)!r} * {text_of(left, _ATOM)}"
            else:
                text = f"{text_of(left, precedence)} {operation} {text_of(right, precedence + 1)}"
        else:
            text = spelling[operation].format(*(text_of(operand, _SUM) for operand in step.operands))
        text = text.replace(" + -", " - ")
        if step.uses > 1 or operation == "tanh" or len(text) > LONGEST:
            assignments.append((step, variable(len(assignments)), text))
            text, precedence = assignments[-1][1], _ATOM
        texts[step] = (text, precedence)
    return Listing(assignments, [texts[result.symbol][0] for result in program.results])
