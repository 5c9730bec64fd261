"""How models are named, and what their errors allow one to say."""

from dataclasses import dataclass
from enum import Enum, auto

from farina.metrics import RegressionMetrics
from farina.search.baselines import LINEAR, MEAN
from farina.search.evaluation import OutputEvaluation
from farina.search.history import Contender
from farina.search.kinetic import EQUATION
from farina.tables.samples import Column

SIGNIFICANT = 0.05
_MODEL_NAMES = {
    Contender.SELECTED: "selected model",
    Contender.NETWORK: "single network",
    Contender.SWEEP: "sweep's winner",
    Contender.GENETIC: "genetic search's winner",
    Contender.GENETIC_STARTS: "genetic initial weights",
    Contender.RANDOM_STARTS: "random restarts, equal cost",
    LINEAR: "linear regression",
    "quadratic": "quadratic regression",
    EQUATION: "kinetic equation",
    "pls": "PLS",
    "gaussian_process": "Gaussian process",
}
_NAMES_FOR_CLASSES = {MEAN: "commonest class", LINEAR: "linear discriminant analysis"}


class Verdict(Enum):
    BETTER = auto()
    WORSE = auto()
    TIE = auto()


def model_name(model: str, output: Column | None = None) -> str:
    if output and output.levels and model in _NAMES_FOR_CLASSES:
        return _NAMES_FOR_CLASSES[model]
    return _MODEL_NAMES.get(model, model.replace("_", " "))


def best_regression(found: OutputEvaluation) -> str:
    return min((name for name, model in found.models.items() if model.is_regression), key=found.error)


def verdict(found: OutputEvaluation, model: str, against: str) -> Verdict:
    p = found.p(model, against)
    lead = found.error(against) - found.error(model)
    if p is None or p >= SIGNIFICANT or abs(lead) < 1e-6 * found.error(MEAN):
        return Verdict.TIE
    return Verdict.BETTER if lead > 0 else Verdict.WORSE


@dataclass(frozen=True)
class Contest:
    verdict: Verdict
    rival: str
    """The regression that decides it."""


def against_regression(found: OutputEvaluation, model: str) -> Contest:
    """Better than regression means significantly better than each regression, and than the mean."""
    regressions = sorted((name for name, other in found.models.items() if other.is_regression), key=found.error)
    verdicts = {rival: verdict(found, model, rival) for rival in [*regressions, MEAN]}
    for wanted in (Verdict.WORSE, Verdict.TIE):
        if rivals := [rival for rival, outcome in verdicts.items() if outcome is wanted]:
            return Contest(wanted, rivals[0])
    return Contest(Verdict.BETTER, regressions[0])


def is_uninformative(found: OutputEvaluation) -> bool:
    """Held-out error is within 5% of always guessing the mean, or R² is under 0.1; or luck could classify as well."""
    if found.chance:
        return found.chance.p >= SIGNIFICANT
    metrics = found.selected
    if isinstance(metrics, RegressionMetrics) and metrics.r2 is not None and metrics.r2 < 0.1:
        return True
    return metrics.error > 0.95 * found.error(MEAN)
