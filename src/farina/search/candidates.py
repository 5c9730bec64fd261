"""Which learners the default search tries, by the size and kind of its training rows."""

from dataclasses import dataclass, replace

import numpy as np

from farina.engine.tasks import Recipe, count_weights
from farina.records import Indices
from farina.search.committee import Committee
from farina.search.formulas import (
    MAX_KERNEL_INPUTS,
    MAX_KERNEL_ROWS,
    BoostedTrees,
    GaussianProcess,
    Linear,
    Mean,
    Quadratic,
    RobustLinear,
    SparsePolynomial,
)
from farina.search.history import topology
from farina.search.input_treatment import NETWORK_GAIN, InputTreatment
from farina.search.kinetic import equation_learners
from farina.search.learners import StepLearner
from farina.search.traits import LARGE, Traits
from farina.tables.samples import Samples

ROWS_FOR_ROUGH_KERNEL = 100
FEW_FEATURES = 10
# Without one of its few runs a design no longer separates its terms, so inner folds underrate polynomials.
HEAD_START_IN_DESIGNS = 0.8
BAYES_EPOCHS = 60
THIN_SHARE_OF_VISITS = 0.375
LEAST_THIN_VISITS = 2e5
STANDARDIZED = InputTreatment()
EVERY_INPUT = InputTreatment(reduce=False)
UNSKEWED = InputTreatment(unskew=True)
SNV = InputTreatment(snv=True)


@dataclass(frozen=True, kw_only=True)
class Effort:
    inner_restarts: int
    final_restarts: int
    step_cost: float
    """The most multiplications that one Levenberg-Marquardt step may take."""
    row_visits: float
    """About how many rows Adam visits in training one network."""
    tries_variants: bool = True
    tries_larger_networks: bool = False


EFFORTS = {
    "quick": Effort(inner_restarts=2, final_restarts=4, step_cost=5e6, row_visits=2e5, tries_variants=False),
    "default": Effort(inner_restarts=3, final_restarts=8, step_cost=2e7, row_visits=8e5),
    "thorough": Effort(inner_restarts=8, final_restarts=16, step_cost=1e8, row_visits=2e6, tries_larger_networks=True),
}


def committee(
    recipe: Recipe, variant: str | None = None, inputs: InputTreatment = STANDARDIZED, log_output: bool = False
) -> Committee:
    words = [f"networks {topology(recipe)}"]
    if recipe.per_input_priors:
        words.append("priors per input")
    if recipe.algorithm == "adam":
        words.append("Adam")
    else:
        inputs = replace(inputs, gain=NETWORK_GAIN)
    if variant:
        words.append(variant)
    return Committee(name=", ".join(words), recipe=recipe, inputs=inputs, log_output=log_output)


def _regressions(traits: Traits, equations: list[StepLearner]) -> list[StepLearner]:
    learners: list[StepLearner] = [Mean(name="mean", inputs=EVERY_INPUT), Linear(name="linear", inputs=EVERY_INPUT)]
    if not traits.classes and Quadratic.is_affordable(traits.rows, traits.reduced_features):
        learners.append(Quadratic(name="quadratic"))
    learners += equations
    if traits.is_positive:
        learners.append(Linear(name="linear, log output", inputs=EVERY_INPUT, log_output=True))
    if traits.suits_robust_regression:
        learners.append(RobustLinear(name="linear, robust"))
    if traits.is_small_design:
        learners.append(SparsePolynomial(name="sparse polynomials", may_bend=True, head_start=HEAD_START_IN_DESIGNS))
    elif traits.suits_sparse_polynomials:
        learners.append(SparsePolynomial(name="sparse polynomials"))
    return learners


def _gaussian_processes(traits: Traits, effort: Effort) -> list[StepLearner]:
    if traits.classes or traits.rows > MAX_KERNEL_ROWS:
        return []
    learners: list[StepLearner] = [GaussianProcess(name="Gaussian process", length_spread=0.4)]
    if effort.tries_variants:
        if traits.invites_transformation:
            name = f"Gaussian process, {traits.transformation}"
            learners.append(GaussianProcess(name=name, inputs=UNSKEWED, log_output=traits.is_positive))
        elif not traits.has_thin_categories:
            learners.append(GaussianProcess(name="Gaussian process, free lengths"))
    if effort.tries_variants and traits.rows > ROWS_FOR_ROUGH_KERNEL and not traits.has_thin_categories:
        learners.append(GaussianProcess(name="Gaussian process, rough", shape="rough", inputs=UNSKEWED))
    if traits.is_spectrum:
        learners.append(GaussianProcess(name="Gaussian process, SNV", inputs=SNV))
    if traits.loses_inputs and traits.features <= MAX_KERNEL_INPUTS:
        learners.append(GaussianProcess(name="Gaussian process, all inputs", inputs=EVERY_INPUT))
    return learners


def _bayes(*hidden: int, per_input_priors: bool = False) -> Recipe:
    usual = Recipe.usual(hidden, "bayes")
    return replace(usual, max_epochs=BAYES_EPOCHS, patience=3, per_input_priors=per_input_priors)


def _step_cost(learner: Committee, traits: Traits) -> float:
    """Multiplications to build the Gauss-Newton matrix and to solve it."""
    hidden = learner.recipe.hidden
    outputs = max(traits.classes, 1)
    inputs = traits.reduced_features if learner.inputs.reduce else traits.features
    weights = count_weights((inputs, *hidden, outputs))
    per_row = (weights**2 + (sum(hidden) + outputs) ** 2 * outputs) / 2
    return traits.rows * per_row + weights**3


def _bayesian_committees(traits: Traits, effort: Effort) -> list[Committee]:
    smallest = committee(_bayes(3, per_input_priors=True))
    two_layers = committee(_bayes(5, 5, per_input_priors=True))
    learners = [smallest, committee(_bayes(8))]
    if effort.tries_variants:
        learners.append(two_layers)
    if effort.tries_variants and traits.invites_transformation:
        learners.append(committee(_bayes(8), traits.transformation, UNSKEWED, log_output=traits.is_positive))
    if traits.classes:
        learners.append(committee(_bayes(4), "decorrelated inputs", InputTreatment(decorrelate=True)))
    if traits.is_spectrum:
        learners.append(committee(_bayes(3, per_input_priors=True), "SNV", SNV))
    if traits.loses_inputs:
        learners.append(committee(_bayes(3), "all inputs", EVERY_INPUT))
    if effort.tries_larger_networks:
        learners += [committee(_bayes(14, per_input_priors=True)), committee(_bayes(8, 8))]
    affordable = [learner for learner in learners if _step_cost(learner, traits) <= effort.step_cost]
    # Beside two layers with the same priors, the smallest networks add only on tables with many inputs.
    is_outdone = effort.tries_variants and affordable == learners and traits.features <= FEW_FEATURES
    if is_outdone and not traits.classes:
        affordable.remove(smallest)
    if traits.is_small_design and two_layers in affordable:  # its few levels show no shape that needs them
        affordable.remove(two_layers)
    return affordable


def _adam_epochs(row_visits: float, rows: int) -> int:
    return int(np.clip(row_visits / rows, 5, 400))


def _adam_committee(hidden: tuple[int, ...], traits: Traits, effort: Effort) -> Committee:
    epochs = _adam_epochs(effort.row_visits, traits.rows)
    recipe = replace(Recipe.usual(hidden, "adam"), max_epochs=epochs, decay=0.1)
    if traits.has_thin_categories:  # fewer and longer steps then do as well
        visits = max(THIN_SHARE_OF_VISITS * effort.row_visits, LEAST_THIN_VISITS)
        if traits.has_thin_classes:  # their network is larger
            visits *= THIN_SHARE_OF_VISITS
        fewer = _adam_epochs(visits, traits.rows)
        recipe = replace(recipe, max_epochs=fewer, steps=tuple(step * epochs / fewer for step in recipe.steps))
    has_few_rows = traits.rows < 5 * traits.features
    return committee(recipe, inputs=InputTreatment(unskew=True, reduce=traits.is_spectrum or has_few_rows))


def _committees(traits: Traits, effort: Effort) -> list[Committee]:
    learners = _bayesian_committees(traits, effort)
    if traits.has_thin_classes:  # 16 units cannot keep so many apart
        return [*learners, _adam_committee((48, 48), traits, effort)]
    if traits.rows > LARGE or len(learners) < 2:
        learners.append(_adam_committee((16, 16), traits, effort))
    if traits.rows > 4 * LARGE and effort.tries_variants and not traits.has_thin_categories:
        learners.append(_adam_committee((48, 48), traits, effort))
    return learners


def candidate_learners(samples: Samples, output: int, rows: Indices, effort: Effort) -> list[StepLearner]:
    """Simplest first. Only the given training rows are looked at."""
    traits = Traits.of(samples, output, rows)
    equations = equation_learners(samples, output)
    trees = [BoostedTrees(name="boosted trees")] if traits.suits_trees else []
    return [
        *_regressions(traits, equations),
        *_gaussian_processes(traits, effort),
        *trees,
        *_committees(traits, effort),
    ]


def evolved_committee(recipe: Recipe) -> Committee:
    """A committee has no validation rows to stop on, so an evolved topology is regularized instead."""
    if recipe.algorithm != "adam":
        recipe = replace(Recipe.usual(recipe.hidden, "bayes"), activations=recipe.activations, max_epochs=BAYES_EPOCHS)
    return committee(recipe, "from the genetic search")
