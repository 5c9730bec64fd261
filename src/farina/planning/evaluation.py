"""What a plan will be able to tell, worked out before any run is done."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product

import numpy as np

from farina.errors import FarinaError
from farina.experiment.aliasing import Confounding, Separable, separable_terms
from farina.experiment.terms import CONSTANT, CodedFactor, Design, Term, is_square
from farina.parallel import one_blas_thread
from farina.planning.coding import coded_design, even_settings, model_matrix, varied
from farina.planning.designs import MAX_RUNS, Plan, plan_design
from farina.records import Floats

SIGNIFICANCE = 0.05
_SLIGHT_BIAS = 0.1  # of a left-out term's coefficient


@dataclass(frozen=True)
class TermPower:
    name: str
    """With the terms that it cannot be told from."""
    has_aliases: bool
    power: float | None
    """None if no runs are left to measure the noise."""
    is_biased: bool
    """Whether terms that are left out would shift its estimate."""


@dataclass(frozen=True)
class Budget:
    """One number of runs, judged on the model that the plan supports."""

    title: str
    runs: int
    residual_df: int
    variances: Floats
    """Of the predicted mean at random settings, ascending, in units of the noise's variance."""
    terms: list[TermPower]


@dataclass(frozen=True)
class Evaluation:
    confounding: Confounding
    at_two_levels: list[str]
    """The numeric factors in which no curve can be seen."""
    pure_error_df: int
    planned: Budget
    smaller: Budget | None
    """None if fewer runs cannot fit the same model."""
    larger: Budget | None

    @property
    def budgets(self) -> list[Budget]:
        return [budget for budget in (self.smaller, self.planned, self.larger) if budget]


def design_of(plan: Plan) -> Design:
    """With the existing runs, which are a block of their own if there are blocks."""
    earlier = np.full(len(plan.existing), 0 if plan.blocks.max() > 1 else 1)
    return coded_design(plan.space, np.vstack([plan.existing, plan.settings]), np.concatenate([earlier, plan.blocks]))


def _separable(design: Design) -> Separable:
    """A run is left for the residual, as in the analysis, unless the main effects need them all."""
    is_saturated = model_matrix(design, design.main_effects).shape[1] >= len(design.values)
    return separable_terms(design, spare_rows=0 if is_saturated else 1)


def _swings(factor: CodedFactor) -> list[Floats]:
    """Coefficients that move the response from -1 to 1: over a range, or between each two levels of a category."""
    if not factor.is_category:
        return [np.ones(1)]
    return [(first - second)[:-1] for first, second in combinations(np.eye(len(factor.levels)), 2)]


def _hypotheses(design: Design, term: Term, owners: list[Term]) -> tuple[Floats, list[Floats]]:
    """The contrasts that a term's test examines, and their values if the term changes the response by 1.

    `owners` holds the term of each column of the model.
    """
    factors = [design.factors[k] for k in term]
    contrasts = np.eye(len(owners))[[owner == term for owner in owners]]
    if is_square(term):
        return contrasts, [np.ones(1)]
    if not factors[0].is_component:
        return contrasts, [reduce(np.outer, swings).ravel() / 2 for swings in product(*map(_swings, factors))]
    width = min(np.ptp(factor.levels) / factor.half_range for factor in factors) or 1.0
    if len(term) == 2:
        return contrasts, [np.array([4 / width**2])]  # a blend departs most from a straight line halfway along
    # A component can only rise at the others' expense.
    others = np.array([len(own) == 1 and own != term and design.factors[own[0]].is_component for own in owners])
    return contrasts - others / max(others.sum(), 1), [np.array([1 / width])]


def _power(contrasts: Floats, values: list[Floats], covariance: Floats, residual_df: int) -> float | None:
    """Of the F test, for the least favorable of the `values`."""
    from scipy import stats

    if not residual_df:
        return None
    precision = np.linalg.inv(contrasts @ covariance @ contrasts.T)
    noncentrality = min(min(value @ precision @ value for value in values), 1e6)  # SciPy's series fails far beyond
    critical = stats.f.isf(SIGNIFICANCE, len(contrasts), residual_df)
    return float(stats.ncf.sf(critical, len(contrasts), residual_df, noncentrality))


@dataclass(frozen=True)
class Judge:
    """Judges plans on the terms that one plan can separate."""

    separable: Separable
    points: Floats
    signal: float
    """The effect, in standard deviations of the noise."""

    @staticmethod
    def of(plan: Plan, signal: float) -> "Judge":
        points = even_settings(plan.space)[:, varied(plan.space)]
        return Judge(_separable(design_of(plan)), points, signal)

    def budget(self, plan: Plan) -> Budget | None:
        """None if the plan cannot fit the model."""
        design = design_of(plan)
        own = self.separable.design
        if any(
            a.is_category and len(a.levels) != len(b.levels) for a, b in zip(own.factors, design.factors, strict=True)
        ):
            return None
        terms = self.separable.terms
        matrix = model_matrix(design, terms)
        if np.linalg.matrix_rank(matrix) < matrix.shape[1]:
            return None
        solver = np.linalg.pinv(matrix)
        covariance = solver @ solver.T
        residual_df = len(matrix) - matrix.shape[1]
        owners = [term for term in terms for _ in range(design.columns(term).shape[1])]
        leaks = solver @ np.hstack([matrix[:, :0], *map(design.columns, self.separable.left_out)])
        # Components are tested before their blends. After them, the test would concern pure components, far away.
        is_blend = [len(owner) == 2 and design.factors[owner[0]].is_component for owner in owners]
        unblended_solver = np.linalg.pinv(np.where(is_blend, 0, matrix))
        unblended = unblended_solver @ unblended_solver.T
        powers = []
        for term in terms:
            if term == CONSTANT or design.is_block(term):
                continue
            contrasts, values = _hypotheses(design, term, owners)
            is_component = len(term) == 1 and design.factors[term[0]].is_component
            tested_in = unblended if is_component else covariance
            power = _power(contrasts, [self.signal * value for value in values], tested_in, residual_df)
            is_biased = bool((np.abs(contrasts @ leaks) > _SLIGHT_BIAS).any())
            powers.append(TermPower(self.separable.name(term), term in self.separable.aliases, power, is_biased))
        at_points = model_matrix(design, terms, np.column_stack([self.points, np.zeros(len(self.points))]))
        at_points[:, [design.is_block(owner) for owner in owners]] = 0  # the mean over the blocks
        variances = np.sort(((at_points @ covariance) * at_points).sum(axis=1))
        return Budget(plan.title, len(plan.settings), residual_df, variances, powers)

    def first_that_fits(self, plans: Iterator[Plan]) -> Budget | None:
        return next((budget for budget in map(self.budget, plans) if budget and budget.residual_df), None)


def _other_plans(plan: Plan, runs: int) -> Iterator[Plan]:
    """Of the same kind where that is possible, and optimal otherwise."""
    if runs == len(plan.settings):
        return
    blocks = int(plan.blocks.max())
    for kind in dict.fromkeys([plan.kind, "optimal"]):
        try:
            yield plan_design(plan.space, runs=runs, kind=kind, blocks=blocks, existing=plan.existing, seed=plan.seed)
        except FarinaError:
            continue


def evaluate(plan: Plan, *, effect: float = 2.0, noise: float = 1.0) -> Evaluation:
    """`effect` is the smallest change that matters, and `noise` the standard deviation between repeated runs."""
    if not (0 < effect < np.inf and 0 < noise < np.inf):
        raise FarinaError(f"The effect and the noise must be positive numbers, not {effect:g} and {noise:g}.")
    design = design_of(plan)
    runs = len(plan.settings)
    with one_blas_thread():
        judge = Judge.of(plan, effect / noise)
        planned = judge.budget(plan)
        assert planned
        fewer = max(round(0.75 * runs), min(runs - planned.residual_df + 1, runs))
        return Evaluation(
            confounding=judge.separable.confounding,
            at_two_levels=[
                f.column.name for f in design.factors if not (f.is_category or f.is_component or f.can_curve)
            ],
            pure_error_df=len(design.values) - len(np.unique(design.values, axis=0)),
            planned=planned,
            smaller=judge.first_that_fits(_other_plans(plan, fewer)),
            larger=judge.first_that_fits(_other_plans(plan, min(runs + (runs + 1) // 2, MAX_RUNS))),
        )
