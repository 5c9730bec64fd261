"""How a rate depends on the conditions, in the figures that papers give."""

import numpy as np

from farina.analysis.curves.fits import unit_of
from farina.analysis.curves.forecasts import LEVEL, Across
from farina.analysis.curves.regression import Design, Estimate, Regression
from farina.kinetics.conditions import GAS_CONSTANT
from farina.kinetics.parameters import DURATION, RATE, RATE_PER_AMOUNT, SLOPE, SLOWNESS
from farina.records import Floats, Record
from farina.tables.samples import Column

LARGEST_EXPONENT = 300


class Bounded(Record):
    """A value with its interval."""

    value: float
    lower: float
    upper: float

    @staticmethod
    def of(estimate: Estimate, factor: float = 1.0) -> "Bounded":
        lower, upper = estimate.value + np.quantile(estimate.deviations, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
        return Bounded(value=estimate.value * factor, lower=lower * factor, upper=upper * factor)

    def exponential(self, factor: float = 1.0) -> "Bounded":
        value, lower, upper = np.exp(
            np.minimum(factor * np.array([self.value, self.lower, self.upper]), LARGEST_EXPONENT)
        )
        return Bounded(value=value, lower=lower, upper=upper)


class Arrhenius(Record):
    energy: Bounded
    """In kJ/mol."""
    q10: Bounded
    around: float
    """The reading in the middle of the tested ones, for which Q10 holds."""


class RateRatio(Record):
    """The rate at one value of a condition, over that at another."""

    condition: Column
    at: float
    against: float
    ratio: Bounded


class Dependence(Record):
    arrhenius: Arrhenius | None
    ratios: list[RateRatio]

    @staticmethod
    def of(design: Design, logarithm: Regression) -> "Dependence":
        layout = design.layout
        arrhenius = None
        ratios = []
        for column, (effect, spread) in enumerate(design.effects, 1):
            slope = Bounded.of(logarithm.coefficient(column), 1 / spread)
            tested = design.settings[:, effect.condition]
            low = float(tested.min())
            high = float(tested.max())
            condition = layout.conditions[effect.condition]
            if effect.level is not None:
                ratios.append(RateRatio(condition=condition, at=effect.level, against=low, ratio=slope.exponential()))
            elif effect.condition == layout.temperature and layout.scale:
                middle = layout.scale.kelvin(tested[[tested.argmin(), tested.argmax()]]).mean()
                ten_degrees = (1 / (middle - 5) - 1 / (middle + 5)) / GAS_CONSTANT
                arrhenius = Arrhenius(energy=slope, q10=slope.exponential(ten_degrees), around=(low + high) / 2)
            else:
                ratios.append(RateRatio(condition=condition, at=high, against=low, ratio=slope.exponential(high - low)))
        return Dependence(arrhenius=arrhenius, ratios=ratios)


class SharedShape(Record):
    """The one equation that describes all curves of a column."""

    equation: str
    own_levels: list[str]
    """The parameters that each curve has for itself, beside its rate."""
    r2: float
    rate: str | None
    """Its formula; None if rates are only relative to that of the curve which runs farthest."""
    rate_unit: str
    rates: list[Bounded]
    """Of each curve."""
    on_the_line: list[float]
    """For each curve, the rate that its conditions lead one to expect."""
    dependence: Dependence
    entangled: list[str]
    """Conditions whose effect the curves cannot tell from that of others."""
    freedom: int
    """The curves that are left over to show how far they scatter about the line."""


def _rate_unit(across: Across, value_unit: str, time_unit: str) -> str:
    equation = across.shape.equation
    if equation.rate is None:
        return ""
    role = equation.roles.get(equation.rate, DURATION)
    if SLOWNESS in equation.roles.values():
        role = SLOPE
    return unit_of((role if role in (SLOPE, RATE_PER_AMOUNT) else RATE).unit, value_unit, time_unit)


def _log_rates(across: Across) -> tuple[float, Floats]:
    """The leading curve's, and its draws. Through the rate's formula they are taken to first order."""
    shape = across.shape
    count = len(shape.equation.roles)
    leader = int(shape.places[-1].argmin())
    values = shape.quantities[:count, leader]
    rate = abs(shape.equation.rate_at(values)) or 1e-300
    gradient = [abs(shape.equation.rate_at(values + step)) - rate for step in 1e-6 * np.diag(values)]
    relative = np.array(gradient) / np.where(values == 0, 1, 1e-6 * values) / rate
    return float(np.log(rate)), relative @ across.errors[:count, leader]


def shared_shape(across: Across, values: Floats, value_unit: str) -> SharedShape:
    """`values` are all that were fitted."""
    shape = across.shape
    design = across.design
    log_rate, deviations = _log_rates(across)
    coefficients = [across.speed.coefficient(column).value for column in range(design.matrix.shape[1])]
    return SharedShape(
        equation=shape.equation.name,
        own_levels=[shape.equation.parameters[place] for place in shape.levels],
        r2=1 - shape.solution.squares / (np.var(values) * len(values) or 1),
        rate=shape.equation.rate,
        rate_unit=_rate_unit(across, value_unit, design.layout.time_unit),
        rates=[
            Bounded.of(Estimate(log_rate + speed, deviations + errors)).exponential()
            for speed, errors in zip(shape.quantities[-1], across.errors[-1], strict=True)
        ],
        on_the_line=np.exp(log_rate + design.matrix @ coefficients).tolist(),
        dependence=Dependence.of(design, across.speed),
        entangled=[design.layout.conditions[place].name for place in design.entangled],
        freedom=design.freedom,
    )
