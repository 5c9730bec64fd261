"""Whether a plan's runs are enough to find an effect, and what would be."""

from dataclasses import dataclass, replace

from farina.errors import FarinaError
from farina.parallel import one_blas_thread
from farina.planning.designs import Plan, plan_design
from farina.planning.evaluation import Budget, Judge

ENOUGH_POWER = 0.8
MOST_ADVISED_RUNS = 60  # larger plans take seconds each to find
_LARGER_BY = (1.25, 1.5, 1.75, 2, 2.5, 3)
_HALVINGS = 8
_PLAIN_TO_SEE = 100.0  # standard deviations of the noise


@dataclass(frozen=True, kw_only=True)
class Sufficiency:
    effect: float
    noise: float
    planned: Budget
    """The plan, judged for that effect and noise."""
    found_effect: float | None = None
    """If some term lacks power: the least effect for which none does."""
    enough_runs: int | None = None
    """If some term lacks power: the first of a few larger budgets in which none does."""


def _is_enough(budget: Budget | None) -> bool:
    return budget is not None and all(term.power is not None and term.power >= ENOUGH_POWER for term in budget.terms)


def _found_signal(plan: Plan, judge: Judge) -> float | None:
    """Power rises with the effect, so it is found by bisection, on the log scale."""

    def shows(signal: float) -> bool:
        return _is_enough(replace(judge, signal=signal).budget(plan))

    too_little = max(judge.signal, 1 / _PLAIN_TO_SEE)
    enough = _PLAIN_TO_SEE
    if not shows(enough):
        return None
    for _ in range(_HALVINGS):
        middle = (too_little * enough) ** 0.5
        if shows(middle):
            enough = middle
        else:
            too_little = middle
    return enough


def _enough_runs(plan: Plan, judge: Judge) -> int | None:
    """Each budget is planned and judged as it would be if it were asked for, so its own page bears the advice out."""
    blocks = int(plan.blocks.max())
    for runs in sorted({round(factor * len(plan.settings)) for factor in _LARGER_BY}):
        if runs > MOST_ADVISED_RUNS:
            break
        try:
            larger = plan_design(
                plan.space, runs=runs, kind=plan.asked_kind, blocks=blocks, existing=plan.existing, seed=plan.seed
            )
        except FarinaError:
            continue
        own_judge = Judge.of(larger, judge.signal)
        keeps_terms = len(own_judge.separable.terms) >= len(judge.separable.terms)  # or power comes of asking less
        if keeps_terms and _is_enough(own_judge.budget(larger)):
            return runs
    return None


def sufficiency(plan: Plan, *, effect: float, noise: float) -> Sufficiency:
    """No remedy is sought where factors move together, since there even a good design has little power."""
    with one_blas_thread():
        judge = Judge.of(plan, effect / noise)
        planned = judge.budget(plan)
        assert planned
        found = Sufficiency(effect=effect, noise=noise, planned=planned)
        if _is_enough(planned) or not planned.residual_df or plan.space.factors.limits:
            return found
        signal = _found_signal(plan, judge)
        found_effect = None if signal is None else signal * noise
        return replace(found, found_effect=found_effect, enough_runs=_enough_runs(plan, judge))
