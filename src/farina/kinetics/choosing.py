"""Which equations are tried on some curves."""

import re

import numpy as np

from farina.errors import FarinaError, suggestion
from farina.kinetics.equations import EQUATIONS, Equation, Family, own_equation
from farina.kinetics.parameters import Sketch
from farina.study import Curves

RATIO_SLACK = 0.06  # how far from 1 a moisture ratio may start
MOST_DECADES = 15  # that logarithms of counts can span
_ALIASES = {"newton": "lewis", "gompertz": "modifiedgompertz", "order0": "zeroorder", "order1": "firstorder"}
_ALIASES |= {"order2": "secondorder", "hendersonandpabis": "hendersonpabis", "wangandsingh": "wangsingh"}


def _key(name: str) -> str:
    key = re.sub(r"[\W_]", "", name.lower())
    return _ALIASES.get(key, key)


def named_equations(names: list[str]) -> list[Equation]:
    """Each name is that of an equation or of a family."""
    chosen = []
    for name in names:
        found = [equation for equation in EQUATIONS if _key(name) in (_key(equation.name), equation.family)]
        if not found:
            known = [equation.name for equation in EQUATIONS] + [Family.DRYING, Family.CHANGE, Family.GROWTH]
            raise FarinaError(f"there is no equation '{name}'. {suggestion(name, list(map(str, known)))}")
        chosen += found
    return list(dict.fromkeys(chosen))


def rises(sketches: list[Sketch]) -> bool:
    return sum(sketch.last - sketch.first for sketch in sketches) > 0


def look_like_ratios(sketches: list[Sketch]) -> bool:
    """Whether the curves fall from 1 towards 0."""
    start_at_one = all(abs(sketch.first - 1) < RATIO_SLACK for sketch in sketches)
    return start_at_one and not rises(sketches) and min(sketch.last for sketch in sketches) > -RATIO_SLACK


def _suited(sketches: list[Sketch], is_drying: bool) -> list[Equation]:
    if is_drying:
        return named_equations([Family.DRYING])
    if not rises(sketches):
        drying = [Family.DRYING] if look_like_ratios(sketches) else []
        return named_equations([*drying, Family.CHANGE])
    equations = named_equations([Family.CHANGE, Family.GROWTH])
    heights = np.abs([(sketch.first, sketch.last) for sketch in sketches])
    unsuited = named_equations(["Baranyi", "Weibull for logarithms"]) if heights.max() > MOST_DECADES else []
    return [equation for equation in equations if equation not in unsuited]


def equations_for(settings: Curves, sketches: list[Sketch], *, is_drying: bool) -> list[Equation]:
    """Those that `settings` name, or else those that suit the curves. `is_drying` if the values are moisture ratios."""
    own = [own_equation(name, formula, settings.time) for name, formula in settings.formulas.items()]
    known = named_equations(settings.equations) if settings.equations or own else _suited(sketches, is_drying)
    if clash := {equation.name for equation in known} & set(settings.formulas):
        raise FarinaError(f"'{min(clash)}' is the name of an equation. Give your formula another.")
    return [equation.directed(rises(sketches)) for equation in known] + own
