"""Factors, constraints and limits as people type them: heat=40..80, solvent=water,ethanol, sugar + 2*fat <= 40."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from farina.errors import FarinaError
from farina.tables import deriving
from farina.tables.names import resolve, tidy
from farina.tables.numerals import without_noise

_RELATION = re.compile(r"(<=|>=|==|[<>=≤≥])")
_AT_MOST = r"<=|=<|≤|<"
_AT_LEAST = r">=|=>|≥|>"
_VALUE = r"[^<>=≤≥]"
_LIMIT_FORMS = [  # a name may itself hold such signs, as 'particles < 1 mm' does
    re.compile(rf"(?P<min>[-−+.\deE ]*\d[. ]*)(?:{_AT_MOST})(?P<name>.+?)(?:{_AT_MOST})(?P<max>{_VALUE}+)"),
    re.compile(rf"(?P<name>.+?)(?:{_AT_MOST})(?P<max>{_VALUE}+)"),
    re.compile(rf"(?P<name>.+?)(?:{_AT_LEAST})(?P<min>{_VALUE}+)"),
    re.compile(rf"(?P<name>.+?)=(?P<min>{_VALUE}*?)(?<!\.)\.\.(?!\.)(?P<max>{_VALUE}*)"),
]
_AIMED = {"minimize": "minimized", "maximize": "maximized", "target": "aimed at a target"}
_EXAMPLE = 'Write it as in "sugar + 2*fat <= 40".'


def _number(text: str) -> float | None:
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _assignment(text: str, example: str) -> tuple[str, str]:
    name, _, value = map(tidy, text.partition("="))
    if not name or not value:
        raise FarinaError(f"'{text}' needs a name and a value, as in {example}.")
    return name, value


def by_name(texts: Sequence[str], names: Sequence[str], example: str) -> dict[str, str]:
    """Texts of the form name=value, by the one of `names` that each means."""
    pairs = (_assignment(text, example) for text in texts)
    return {resolve(name, names, "factor or result called"): value for name, value in pairs}


def parse_factor(text: str) -> tuple[str, tuple[float, ...] | list[Any]]:
    """A name, with a range or a list of levels."""
    name, value = _assignment(text, "heat=40..80 or solvent=water,ethanol")
    if ".." in value:
        low, _, high = map(_number, value.partition(".."))
        if low is None or high is None or "..." in value:
            raise FarinaError(f"'{text}': a range is two plain numbers, with decimal points, as in {name}=0.5..2.")
        if low >= high:
            raise FarinaError(f"'{text}': a range goes from the lower value to a higher one.")
        return name, (low, high)
    levels = [level.strip() for level in value.split(",")]
    if len(levels) < 2 or not all(levels):
        raise FarinaError(f"'{text}': give a range, as in {name}=40..80, or several levels, as in {name}=oat,rye.")
    numbers = list(map(_number, levels))
    return name, levels if None in numbers else numbers


def with_steps(factors: dict[str, Any], texts: Sequence[str]) -> dict[str, Any]:
    """`texts` are such as heat=5."""
    stepped = dict(factors)
    for name, text in by_name(texts, list(factors), "heat=5").items():
        if isinstance(factors[name], list):
            raise FarinaError(f"'{name}' has levels, so it takes no step.")
        low, high = factors[name]
        step = _number(text)
        if step is None or not 0 < step <= without_noise(high - low):
            raise FarinaError(f"The step of '{name}' must be a number above 0 and at most {high - low:g}.")
        stepped[name] = (low, high, step)
    return stepped


def _linear(formula: str, names: Sequence[str]) -> tuple[dict[str, float], float]:
    """Its coefficients and its constant, from its values at zero and at each unit vector."""
    used = deriving.columns_in(formula, names)
    trials = np.random.default_rng(0).uniform(-2, 2, (8, len(used)))
    points = np.vstack([np.zeros(len(used)), np.eye(len(used)), trials])
    values = deriving.evaluate(formula, dict.fromkeys(names) | dict(zip(used, points.T, strict=True)))
    weights = values[1 : len(used) + 1] - values[0] if np.isfinite(values).all() else np.zeros(len(used))
    if not weights.any() or not np.allclose(points @ weights + values[0], values):
        raise FarinaError(f"A constraint can only add up factors, each times a number. {_EXAMPLE}")
    return {name: float(f"{weight:.12g}") for name, weight in zip(used, weights, strict=True)}, float(values[0])


def parse_constraint(text: str, names: Sequence[str]) -> list[dict[str, Any]]:
    """As under `optimize` in a study. A chain such as 10 <= a + b <= 40 gives two."""
    parts = _RELATION.split(text)
    if len(parts) < 3 or not all(part.strip() for part in parts):
        raise FarinaError(f"The constraint '{text}' needs two sides, with <=, >= or = between them. {_EXAMPLE}")
    constraints = []
    for (left, right), relation in zip(pairwise(parts[::2]), parts[1::2], strict=True):
        weights, constant = _linear(f"({left.strip()}) - ({right.strip()})", names)
        bound = without_noise(-constant) + 0.0
        constraint: dict[str, Any] = {"sum": weights}
        if relation[0] not in "<≤":
            constraint["min"] = bound
        if relation[0] not in ">≥":
            constraint["max"] = bound
        constraints.append(constraint)
    return constraints


def parse_limit(text: str) -> tuple[str, dict[str, float]]:
    """A name, with its `min`, its `max` or both."""
    found = next(filter(None, (form.fullmatch(text.strip()) for form in _LIMIT_FORMS)), None)
    parts = {key: tidy(part) for key, part in found.groupdict().items() if part.strip()} if found else {}
    name = parts.pop("name", "")
    if not name or not parts:
        raise FarinaError(
            f"The limit '{text}' needs a column, a side and a value: MR=..0.1 for at most, pH=5.. for at least, or"
            ' pH=5..8 for both. "MR<=0.1" and "pH>=5" work too, but only in quotes.'
        )
    ends = {end: value for end, part in parts.items() if (value := _number(part)) is not None}
    if len(ends) < len(parts):
        raise FarinaError(f"The limit '{text}' needs a plain number, with a decimal point and no unit, such as 0.5.")
    return name, ends


def parse_target(text: str) -> tuple[str, dict[str, Any]]:
    """A name, with the value that it should hit."""
    name, _, value = map(tidy, text.rpartition("="))
    target = _number(value)
    if not name or target is None:
        raise FarinaError(f"The target '{text}' needs a column and a plain number, as in color=55.")
    return name, {"aim": "target", "target": target}


def one_goal_each(wishes: Iterable[tuple[str, Any]], column_of: Callable[[str], str] = str) -> dict[str, Any]:
    """As under `goals` in a study. All that is wished of one column makes one goal, under the first of its names."""
    names: dict[str, str] = {}
    goals: dict[str, dict[str, Any]] = {}
    for name, wish in wishes:
        goal = goals.setdefault(names.setdefault(column_of(name), name), {})
        for part, value in ({"aim": wish} if isinstance(wish, str) else wish).items():
            if goal.setdefault(part, value) == value:
                continue
            if part == "aim":
                raise FarinaError(f"'{name}' cannot be both {_AIMED[goal[part]]} and {_AIMED[value]}.")
            raise FarinaError(f"'{name}' has two limits on one side, {goal[part]:g} and {value:g}. Keep one.")
        if goal.get("min", -math.inf) > goal.get("max", math.inf):
            raise FarinaError(f"'{name}' cannot be both at least {goal['min']:g} and at most {goal['max']:g}.")
    return {name: goal["aim"] if list(goal) == ["aim"] else goal for name, goal in goals.items()}
