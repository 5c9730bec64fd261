"""Derived columns. Formulas are evaluated by simpleeval, which is given arithmetic and nothing else."""

import ast
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from simpleeval import InvalidExpression, SimpleEval

from farina.errors import FarinaError
from farina.tables.names import resolve


def _absolute(x: Any) -> Any:
    """Curves are differentiated by a step along the imaginary axis, which a modulus would lose."""
    return x * np.sign(x.real) if np.iscomplexobj(x) else np.abs(x)


_FUNCTIONS = {"sqrt": np.sqrt, "exp": np.exp, "ln": np.log, "log": np.log, "log10": np.log10, "abs": _absolute}
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: lambda value: value,
}
_NODES = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Load, ast.Constant, *_OPERATORS)
_HELP = "Use numbers, column names (in `backticks` if they hold spaces), + - * / ^, pi, sqrt, exp, ln, log10 and abs."
_BACKTICKED = re.compile(r"`([^`]*)`")
_MAX_CHARACTERS = 1000
_MAX_NODES = 600
_MAX_CONSTANT = 1e300
_QUOTED_LENGTH = 80


@dataclass(frozen=True)
class _Parsed:
    tree: ast.expr
    columns: dict[str, str]
    """The column behind each of the tree's variables."""


def columns_in(formula: str, columns: Sequence[str]) -> list[str]:
    """Those of `columns` that the formula uses, each once. A formula that cannot be used is an error."""
    used = _parse(formula, tuple(columns)).columns.values()
    return list(dict.fromkeys(used))


def names_in(formula: str) -> list[str]:
    """Its variables as they are written, each once, from left to right."""
    return list(dict.fromkeys(_syntax(formula).columns.values()))


def evaluate(formula: str, columns: Mapping[str, Any]) -> Any:
    """The formula's value for each row.

    Parameters
    ----------
    formula
        Arithmetic on column names, such as "sqrt(length * `seed width`)".
    columns
        An array for each name: of numbers, or of the symbols with which exports trace a model.
    """
    parsed = _parse(formula, tuple(columns))
    variables = {variable: columns[column] for variable, column in parsed.columns.items()}
    variables["pi"] = np.float64(np.pi)
    try:
        with np.errstate(all="ignore"):
            return SimpleEval(_OPERATORS, _FUNCTIONS, variables).eval(formula, parsed.tree)
    except InvalidExpression as error:
        raise FarinaError(f"The formula {_quoted(formula)} failed: {error}") from None
    finally:
        variables.clear()  # the evaluator refers to itself, and would hold the arrays until the next collection


def _quoted(formula: str) -> str:
    return f"'{formula[:_QUOTED_LENGTH]}'"


def _syntax(formula: str) -> _Parsed:
    """With its columns as they are written."""
    source, aliases = _as_python(formula)
    try:
        tree = ast.parse(source.strip()[: _MAX_CHARACTERS + 1], mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise FarinaError(f"The formula {_quoted(formula)} cannot be read. {_HELP}") from None
    nodes = list(ast.walk(tree))
    too_long = len(source) > _MAX_CHARACTERS or len(nodes) > _MAX_NODES
    if too_long or not all(map(_is_arithmetic, nodes)):
        raise FarinaError(f"The formula {_quoted(formula)} is too long or is not plain arithmetic. {_HELP}")
    _make_constants_floats(nodes)
    return _Parsed(tree.body, {variable: aliases.get(variable, variable) for variable in _variables(nodes)})


@lru_cache(maxsize=256)
def _parse(formula: str, columns: tuple[str, ...]) -> _Parsed:
    written = _syntax(formula)
    try:
        used = {variable: resolve(name, columns) for variable, name in written.columns.items()}
    except FarinaError as error:
        raise FarinaError(f"In the formula {_quoted(formula)}, {error}") from None
    if not used:
        raise FarinaError(f"The formula {_quoted(formula)} uses no column.")
    return _Parsed(written.tree, used)


def _as_python(formula: str) -> tuple[str, dict[str, str]]:
    """The formula in Python's syntax, and the name behind each alias that replaces one in backticks."""
    names = _BACKTICKED.findall(formula)
    aliases = {f"_{k}": name for k, name in enumerate(names)}
    source = _BACKTICKED.sub(lambda match: f" _{names.index(match[1])} ", formula)
    return source.replace("^", "**"), aliases


def _is_arithmetic(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and node.func.id in _FUNCTIONS and len(node.args) == 1
    if isinstance(node, ast.Constant):
        return isinstance(node.value, int | float) and abs(node.value) < _MAX_CONSTANT
    return isinstance(node, _NODES)


def _make_constants_floats(nodes: list[ast.AST]) -> None:
    """So that a huge power overflows instead of growing for ever."""
    for node in nodes:
        if isinstance(node, ast.Constant):
            node.value = np.float64(ast.literal_eval(node))


def _variables(nodes: list[ast.AST]) -> list[str]:
    """The names that are neither a called function nor pi."""
    functions = {node.func for node in nodes if isinstance(node, ast.Call)}
    names = [node for node in nodes if isinstance(node, ast.Name) and node not in functions]
    return [name.id for name in sorted(names, key=lambda name: name.col_offset) if name.id != "pi"]
