"""Each equation on each curve, ranked."""

from dataclasses import dataclass

import numpy as np

from farina.kinetics.equations import Equation
from farina.kinetics.one_curve import Outcome, fit_curve, outcome_of
from farina.kinetics.one_shape import Points
from farina.kinetics.solving import Solution
from farina.records import Floats, Record
from farina.tables import deriving


class StatedEquation(Record):
    name: str
    formula: str
    source: str
    """Empty for the study's own."""
    time: str
    units: dict[str, str]
    """By parameter."""

    @staticmethod
    def of(equation: Equation, value_unit: str, time_unit: str) -> "StatedEquation":
        units = {name: unit_of(role.unit, value_unit, time_unit) for name, role in equation.roles.items()}
        return StatedEquation(
            name=equation.name, formula=equation.formula, source=equation.source, time=equation.time, units=units
        )

    def line(self, times: Floats, values: list[float]) -> Floats:
        line: Floats = deriving.evaluate(self.formula, {self.time: times, **dict(zip(self.units, values, strict=True))})
        return line


def unit_of(pattern: str, value_unit: str, time_unit: str) -> str:
    """A value without a unit has that of 1."""
    if not value_unit:
        pattern = pattern.replace("({y}·{t})", "{t}").replace("{y}/", "1/").replace("/{y}", "").removeprefix("{y}")
        return "" if pattern == "1" else pattern.format(t=time_unit)
    is_compound = "/" in value_unit and pattern != "{y}"
    return pattern.format(y=f"({value_unit})" if is_compound else value_unit, t=time_unit)


class CurveFit(Record):
    equation: str
    outcome: Outcome
    values: list[float] = []
    errors: list[float] = []
    """Standard errors; none if the points do not determine the parameters at all."""
    r2: float | None = None
    rmse: float | None = None
    chi2: float | None = None
    """Reduced: the sum of squares over its degrees of freedom."""
    aicc: float | None = None


@dataclass(frozen=True)
class Attempt:
    equation: Equation
    outcome: Outcome
    solution: Solution | None

    @property
    def rank(self) -> tuple[float, ...]:
        """Where there are too few points for AICc, the reduced χ² decides."""
        solution = self.solution
        if solution is None:
            return (2,)
        return self.outcome is not Outcome.FITTED, solution.aicc, solution.squares / solution.freedom

    def stated(self, curve: Points) -> CurveFit:
        solution = self.solution
        if solution is None or self.outcome is Outcome.FAILED:
            return CurveFit(equation=self.equation.name, outcome=self.outcome)
        total = np.var(curve.values) * solution.rows
        return CurveFit(
            equation=self.equation.name,
            outcome=self.outcome,
            values=solution.coefficients.tolist(),
            errors=[] if solution.covariance is None else np.sqrt(np.diag(solution.covariance)).tolist(),
            r2=1 - solution.squares / total if total else None,
            rmse=np.sqrt(solution.squares / solution.rows),
            chi2=solution.squares / solution.freedom,
            aicc=solution.aicc if np.isfinite(solution.aicc) else None,
        )


def attempts(equations: list[Equation], curve: Points) -> list[Attempt]:
    """The best first."""
    found = []
    for equation in equations:
        solution = fit_curve(equation, curve.times, curve.values)
        found.append(Attempt(equation, outcome_of(equation, curve.times, solution), solution))
    return sorted(found, key=lambda attempt: attempt.rank)


class Standing(Record):
    """Of one equation over all curves. The means are over those that it could be fitted to."""

    equation: str
    fitted: int
    best_in: int
    r2: float | None
    rmse: float | None
    chi2: float | None
    aicc: float | None


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known and len(known) == len(values) else None


def standings(equations: list[Equation], by_curve: list[list[CurveFit]]) -> list[Standing]:
    """The best first, by mean rank. A mean of AICc would favor an equation that fails on the hard curves."""

    def mean_rank(equation: Equation) -> float:
        return float(np.mean([[fit.equation for fit in fits].index(equation.name) for fits in by_curve]))

    winners = [fits[0].equation for fits in by_curve if fits[0].outcome is Outcome.FITTED]
    found = []
    for equation in sorted(equations, key=mean_rank):
        own = [fit for fits in by_curve for fit in fits if fit.equation == equation.name]
        fitted = [fit for fit in own if fit.outcome is Outcome.FITTED]
        found.append(
            Standing(
                equation=equation.name,
                fitted=len(fitted),
                best_in=winners.count(equation.name),
                r2=_mean([fit.r2 for fit in fitted]),
                rmse=_mean([fit.rmse for fit in fitted]),
                chi2=_mean([fit.chi2 for fit in fitted]),
                aicc=_mean([fit.aicc for fit in fitted]),
            )
        )
    return found
