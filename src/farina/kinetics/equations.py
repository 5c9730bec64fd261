"""The equations, each declared once as a formula in the time t."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from farina.errors import FarinaError
from farina.kinetics import parameters as roles
from farina.kinetics.parameters import Role
from farina.records import Floats
from farina.tables import deriving
from farina.tables.names import find_typed_name

MOST_PARAMETERS = 8


class Family(StrEnum):
    DRYING = "drying"
    CHANGE = "change"
    GROWTH = "growth"
    OWN = "own"


@dataclass(frozen=True, eq=False)
class Equation:
    name: str
    family: Family
    formula: str
    """∓ stands for − where the values fall, and for + where they rise; ± for the opposite."""
    roles: dict[str, Role]
    rate: str | None
    """The formula of a rate that doubles if the whole curve runs twice as fast."""
    source: str
    time: str = "t"
    """What the formula calls it."""

    @property
    def parameters(self) -> list[str]:
        return list(self.roles)

    def __call__(self, times: Any, values: Any) -> Any:
        """`values` has an entry for each parameter, which is a number or an array that fits `times`."""
        return deriving.evaluate(self.formula, {self.time: times, **dict(zip(self.roles, values, strict=True))})

    def directed(self, rises: bool) -> "Equation":
        """With its signs settled, so that its rate is positive."""
        signs = {"∓": "+", "±": "-"} if rises else {"∓": "-", "±": "+"}
        formula = self.formula.translate(str.maketrans(signs)).replace("(+", "(")
        return self if formula == self.formula else replace(self, formula=formula)

    def rate_at(self, values: Floats) -> float:
        """1 for a formula that declares none."""
        return float(deriving.evaluate(self.rate, dict(zip(self.roles, values, strict=True)))) if self.rate else 1.0

    @cached_property
    def linear(self) -> list[int]:
        """The places of parameters in which, taken together, it is linear. They need no starting value."""
        generator = np.random.default_rng(0)
        times = generator.uniform(0.2, 0.6, 4)
        one, other = generator.uniform(0.5, 1, (2, len(self.roles)))
        places: list[int] = []
        for place in range(len(self.roles)):
            moves = np.isin(np.arange(len(one)), [*places, place]) * (other - one)
            start, middle, end = (self(times, one + share * moves) for share in (0, 0.5, 1))
            if np.allclose(start + end, 2 * middle, rtol=1e-11, atol=0):
                places.append(place)
        return places


def _drying(name: str, formula: str, rate: str, source: str, **own: Role) -> Equation:
    return Equation(name, Family.DRYING, formula, own, rate, source)


def _change(name: str, formula: str, rate: str, source: str, **own: Role) -> Equation:
    return Equation(name, Family.CHANGE, formula, {"y0": roles.START, **own}, rate, source)


def _growth(name: str, formula: str, rate: str, source: str, **own: Role) -> Equation:
    return Equation(name, Family.GROWTH, formula, {"y0": roles.START, **own}, rate, source)


_PAGE = {"k": roles.RATE_TO_POWER, "n": roles.EXPONENT}
_WEIBULL = {"tau": roles.DURATION, "n": roles.EXPONENT}
_SIGMOID = {"mu": roles.SLOPE, "lag": roles.LAG}
_LABUZA = "Labuza 1984"
_ZWIETERING = "Zwietering et al. 1990"

EQUATIONS = (
    _drying("Lewis", "exp(-k * t)", "k", "Lewis 1921", k=roles.RATE),
    _drying("Page", "exp(-k * t^n)", "k^(1 / n)", "Page 1949", **_PAGE),
    _drying("Henderson-Pabis", "a * exp(-k * t)", "k", "Henderson and Pabis 1961", a=roles.SHARE, k=roles.RATE),
    _drying(
        "logarithmic", "a * exp(-k * t) + c", "k", "Yagcioglu et al. 1999", a=roles.SHARE, k=roles.RATE, c=roles.SHARE
    ),
    _drying(
        "two-term",
        "a * exp(-k0 * t) + b * exp(-k1 * t)",
        "k0",
        "Henderson 1974",
        a=roles.SHARE,
        k0=roles.RATE,
        b=roles.SHARE,
        k1=roles.RATE,
    ),
    _drying(
        "Midilli",
        "a * exp(-k * t^n) + b * t",
        "k^(1 / n)",
        "Midilli et al. 2002",
        a=roles.SHARE,
        **_PAGE,
        b=roles.DRIFT,
    ),
    _drying("Wang-Singh", "1 + a * t + b * t^2", "-a", "Wang and Singh 1978", a=roles.DRIFT, b=roles.BEND),
    _change("zero order", "y0 ∓ k * t", "k", _LABUZA, k=roles.SLOPE),
    _change("first order", "y0 * exp(∓k * t)", "k", _LABUZA, k=roles.DRIFT),
    _change("second order", "y0 / (1 ± k * y0 * t)", "k", _LABUZA, k=roles.RATE_PER_AMOUNT),
    _change(
        "fractional conversion",
        "y_end + (y0 - y_end) * exp(-k * t)",
        "k",
        "Steet and Tong 1996",
        y_end=roles.END,
        k=roles.RATE,
    ),
    _change("Weibull", "y0 * exp(∓(t / tau)^n)", "1 / tau", "van Boekel 2002", **_WEIBULL),
    _change(
        "Weibull with plateau",
        "y_end + (y0 - y_end) * exp(-(t / tau)^n)",
        "1 / tau",
        "Cunha et al. 1998",
        y_end=roles.END,
        **_WEIBULL,
    ),
    _change("Weibull for logarithms", "y0 ∓ (t / tau)^n", "1 / tau", "Mafart et al. 2002", **_WEIBULL),
    _growth("logistic", "y0 + A / (1 + exp(4 * mu / A * (lag - t) + 2))", "mu", _ZWIETERING, A=roles.RISE, **_SIGMOID),
    _growth(
        "modified Gompertz",
        "y0 + A * exp(-exp(mu * exp(1) / A * (lag - t) + 1))",
        "mu",
        _ZWIETERING,
        A=roles.RISE,
        **_SIGMOID,
    ),
    _growth(
        "Baranyi",  # for decimal logarithms of counts
        "y_max - log10(1 + (10^(y_max - y0) - 1) / (1 - 10^(-mu * lag) + 10^(mu * (t - lag))))",
        "mu",
        "Baranyi and Roberts 1994",
        y_max=roles.END,
        **_SIGMOID,
    ),
    _growth("Peleg", "y0 + t / (k1 + k2 * t)", "1 / abs(k1)", "Peleg 1988", k1=roles.SLOWNESS, k2=roles.CAPACITY),
)


def own_equation(name: str, formula: str, time: str) -> Equation:
    """In `formula`, the time is t or the column `time`, and every other name is a parameter."""
    formula = formula.rpartition("=")[2].strip()
    names = deriving.names_in(formula)
    written = time if time in names else "t" if "t" in names else None
    written = written or next((name for name in names if find_typed_name(name, [time])), None)
    if written is None:
        raise FarinaError(f"the formula '{name}' has no time in it. Write t, or the column's name.")
    names.remove(written)
    if not 1 <= len(names) <= MOST_PARAMETERS:
        raise FarinaError(f"the formula '{name}' has {len(names)} parameters; it can have 1 to {MOST_PARAMETERS}.")
    plain = Equation(name, Family.OWN, formula, dict.fromkeys(names, roles.UNKNOWN), None, "", written)
    return replace(plain, roles=plain.roles | {names[place]: roles.UNKNOWN_HEIGHT for place in plain.linear})
