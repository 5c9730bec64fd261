"""Whether a trial's residuals are normal and evenly spread, and the scale on which they are."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import chdtrc

from farina.analysis.least_squares import ErrorTerm
from farina.analysis.strata import Estimates, StrataFit, fit_in_strata
from farina.errors import FarinaError
from farina.records import Floats, Indices, Record

FAILS_BELOW = 0.01
LEAST_FREEDOM = 5
MOST_FOR_SHAPIRO = 5000  # its p is not known beyond
# By how much a transformation must raise the least p: if the checks then pass, and if they still fail.
CLEAR_GAIN = 30
OVERWHELMING_GAIN = 1e6


class Scale(StrEnum):
    MEASURED = "measured"
    ROOT = "sqrt"
    LOG = "log"
    LOG_PLUS_ONE = "log(y + 1)"


_FUNCTIONS: dict[Scale, Callable[[Floats], Floats]] = {
    Scale.MEASURED: np.asarray,
    Scale.ROOT: np.sqrt,
    Scale.LOG: np.log,
    Scale.LOG_PLUS_ONE: np.log1p,
}
# Of the way back to the measured scale, at a transformed value.
_SLOPES: dict[Scale, Callable[[Floats], Floats]] = {
    Scale.MEASURED: np.ones_like,
    Scale.ROOT: lambda roots: 2 * np.abs(roots),
    Scale.LOG: np.exp,
    Scale.LOG_PLUS_ONE: np.exp,
}


class ResidualChecks(Record):
    """p values; None where there are too few residuals to tell."""

    normality: float | None = None
    """Shapiro and Wilk's test."""
    equal_spread: float | None = None
    """Levene's test about the treatments' medians (Brown and Forsythe 1974)."""
    steady_spread: float | None = None
    """Whether the spread changes with the fitted value (Breusch and Pagan 1979)."""

    @property
    def least_p(self) -> float:
        return min((p for p in dict(self).values() if p is not None), default=1.0)

    @property
    def fail(self) -> bool:
        return self.least_p < FAILS_BELOW


def _normality(residuals: Floats) -> float:
    from scipy.stats import shapiro

    sample = residuals[:: -(-len(residuals) // MOST_FOR_SHAPIRO)]
    return float(shapiro(sample / residuals.std()).pvalue) if np.ptp(sample) else 1.0


def _equal_spread(residuals: Floats, treatments: Indices) -> float | None:
    """Two values are always equally far from their median, so a treatment needs three."""
    order = np.argsort(treatments, kind="stable")
    parts = np.split(residuals[order], np.cumsum(np.bincount(treatments))[:-1])
    distances = [np.abs(part - np.median(part)) for part in parts if len(part) > 2]
    if len(distances) < 2:
        return None
    pooled = np.concatenate(distances)
    within = sum(float(part.var()) * len(part) for part in distances)
    between = float(pooled.var()) * len(pooled) - within
    return ErrorTerm(within, len(pooled) - len(distances)).test("", between, len(distances) - 1).p


def _steady_spread(residuals: Floats, fitted: Floats) -> float | None:
    if fitted.std() <= 1e-9 * residuals.std():
        return None
    standard = (fitted - fitted.mean()) / fitted.std()
    score = np.square(standard @ (np.square(residuals) / np.square(residuals).mean())) / (2 * len(fitted))
    return float(chdtrc(1, score))


def check_residuals(fit: StrataFit) -> ResidualChecks:
    """Those of the replicates, since subsamples have no say in any test."""
    layout = fit.layout
    stratum = fit.stratum_of(tuple(layout.factors))
    if stratum.error.freedom < LEAST_FREEDOM or not stratum.error.squares:
        return ResidualChecks()
    residuals = stratum.residuals
    treatments = np.zeros(len(residuals), np.intp)
    treatments[layout.replicates.of_row] = layout.treatments
    return ResidualChecks(
        normality=_normality(residuals),
        equal_spread=_equal_spread(residuals, treatments),
        steady_spread=_steady_spread(residuals, stratum.observed - residuals),
    )


@dataclass(frozen=True)
class ScaledFit:
    scale: Scale
    y: Floats
    fit: StrataFit
    checks: ResidualChecks

    def measured_errors(self, means: Estimates) -> Floats:
        """The standard errors of `means` in the measured unit, by the delta method."""
        return means.standard_errors * _SLOPES[self.scale](means.values)

    def on(self, scale: Scale) -> "ScaledFit":
        """The same terms, fitted to the transformed values."""
        y = _FUNCTIONS[scale](self.y)
        fit = fit_in_strata(self.fit.layout, self.fit.terms, y)
        return ScaledFit(scale, y, fit, check_residuals(fit))


def choose_scale(measured: ScaledFit, transform: str) -> ScaledFit:
    """The scale that `transform` names. 'auto' leaves the measured one only if it fails, and another clearly helps."""
    scales = {"log": Scale.LOG if measured.y.min() > 0 else Scale.LOG_PLUS_ONE, "sqrt": Scale.ROOT}
    if transform in scales:
        if measured.y.min() < 0:
            raise FarinaError(f"it has negative values, which have no {transform}. Remove 'transform'.")
        return measured.on(scales[transform])
    if transform == "none" or not measured.checks.fail or measured.y.min() < 0:
        return measured
    helpful = []
    for scaled in map(measured.on, scales.values()):
        gain = OVERWHELMING_GAIN if scaled.checks.fail else CLEAR_GAIN
        if scaled.checks.least_p > gain * measured.checks.least_p:
            helpful.append(scaled)
    # Where both pass, the logarithm is the one that a reader can interpret.
    return max(helpful, key=lambda scaled: min(scaled.checks.least_p, FAILS_BELOW), default=measured)
