"""Derived columns. Formulas are evaluated by simpleeval, which is given arithmetic and nothing else."""

import ast
import operator
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from simpleeval import InvalidExpression, SimpleEval

from farina.errors import FarinaError
from farina.tables.names import resolve

_FUNCTIONS = {"sqrt": np.sqrt, "exp": np.exp, "ln": np.log, "log": np.log, "log10": np.log10, "abs": np.abs}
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


def _parse(formula: str, columns: Sequence[str]) -> tuple[ast.expr, dict[str, str]]:
    """The formula's tree, and the column behind each of its names."""
    quoted = re.findall(r"`([^`]*)`", formula)
    source = re.sub(r"`([^`]*)`", lambda match: f" _{quoted.index(match[1])} ", formula).replace("^", "**")
    try:
        tree = ast.parse(source.strip()[:1001], mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise FarinaError(f"The formula '{formula[:80]}' cannot be read. {_HELP}") from None
    nodes = list(ast.walk(tree))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    if (
        len(source) > 1000
        or len(nodes) > 600
        or not all(isinstance(node, _NODES) for node in nodes)
        or any(getattr(call.func, "id", "") not in _FUNCTIONS or len(call.args) != 1 for call in calls)
        or any(
            isinstance(node, ast.Constant) and not (isinstance(node.value, int | float) and abs(node.value) < 1e300)
            for node in nodes
        )
    ):
        raise FarinaError(f"The formula '{formula[:80]}' is too long or is not plain arithmetic. {_HELP}")
    aliases, names = {f"_{k}": name for k, name in enumerate(quoted)}, {}
    for node in nodes:
        if isinstance(node, ast.Constant):
            node.value = np.float64(
                ast.literal_eval(node)
            )  # so that a huge power overflows instead of growing for ever
        elif isinstance(node, ast.Name) and node.id != "pi" and all(node is not call.func for call in calls):
            try:
                names[node.id] = resolve(aliases.get(node.id, node.id), columns)
            except FarinaError as error:
                raise FarinaError(f"In the formula '{formula[:80]}', {error}") from None
    if not names:
        raise FarinaError(f"The formula '{formula[:80]}' uses no column.")
    return tree.body, names


def columns_in(formula: str, columns: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(_parse(formula, columns)[1].values()))


def evaluate(formula: str, columns: Mapping[str, Any]) -> Any:
    tree, names = _parse(formula, list(columns))
    values = {"pi": np.float64(np.pi), **{name: columns[column] for name, column in names.items()}}
    try:
        with np.errstate(all="ignore"):
            return SimpleEval(_OPERATORS, _FUNCTIONS, values).eval(formula, tree)
    except InvalidExpression as error:
        raise FarinaError(f"The formula '{formula[:80]}' failed: {error}") from None
