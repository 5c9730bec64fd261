"""Which learners the default search tries, by the size and kind of its training rows."""

from dataclasses import dataclass, replace

import numpy as np

from farina.engine.tasks import Recipe, count_weights
from farina.records import Indices
from farina.search.learners import Learner, measured_rows
from farina.search.views import SCREENED, WIDE, is_spectrum
from farina.tables.samples import Samples

MAX_KERNEL_ROWS = 1500
LARGE = 300  # rows, from which larger networks trained by Adam join


@dataclass(frozen=True)
class Effort:
    inner_restarts: int
    final_restarts: int
    step_cost: float
    """The most multiplications that one Levenberg-Marquardt step may take."""
    row_visits: float
    """About how many rows Adam visits in training one network."""


EFFORT = {
    "quick": Effort(2, 4, 5e6, 2e5),
    "default": Effort(3, 8, 2e7, 8e5),
    "thorough": Effort(8, 16, 1e8, 2e6),
}


def inner_fold_count(settings: int) -> int:
    return 10 if settings <= 30 else 5 if settings <= 3000 else 3


def quadratic_fits(rows: int, features: int) -> bool:
    terms = features * (features + 3) // 2
    return terms <= 500 and rows * terms <= 1e7


def reduced_width(samples: Samples) -> int:
    numeric = samples.encoding.numeric
    return len(numeric) if numeric.sum() <= WIDE else SCREENED + int((~numeric).sum())


def committee(recipe: Recipe, suffix: str = "", **view: bool) -> Learner:
    details = ", priors per input" * recipe.per_input_priors + ", Adam" * (recipe.algorithm == "adam")
    return Learner(f"networks {'-'.join(map(str, recipe.hidden))}{details}{suffix}", "committee", recipe, **view)


def _bayes(hidden: tuple[int, ...], per_input: bool) -> Recipe:
    return replace(Recipe.usual(hidden, "bayes"), max_epochs=60, patience=3, per_input_priors=per_input)


def roster(samples: Samples, output: int, rows: Indices, preset: str) -> list[Learner]:
    """Simplest first. Only the given training rows are looked at."""
    rows, effort, is_class = measured_rows(samples, output, rows), EFFORT[preset], bool(samples.outputs[output].levels)
    x, _ = samples.training(rows)
    count, features = len(x), min(reduced_width(samples), int((np.ptp(np.nan_to_num(x), axis=0) > 0).sum()))
    classes = len(np.unique(samples.measured[rows, output])) if is_class else 1
    log = not is_class and bool(samples.measured[rows, output].min() > 0)
    skewed = ", log scales" if log else ", unskewed inputs"
    learners = [Learner("mean", "mean"), Learner("linear", "linear", reduce=False)]
    if not is_class:
        if quadratic_fits(count, features):
            learners.append(Learner("quadratic", "quadratic"))
        if log:
            learners.append(Learner("linear, log output", "linear", log=True, reduce=False))
        if count <= MAX_KERNEL_ROWS:
            learners.append(Learner("Gaussian process", "matern", length_spread=0.4))
        if count <= MAX_KERNEL_ROWS and preset != "quick":
            learners.append(Learner(f"Gaussian process{skewed}", "matern", log=log, unskew=True))
            learners.append(Learner("Gaussian process, rough", "rough", unskew=True))

    networks = [committee(_bayes((3,), True)), committee(_bayes((8,), False))]
    if preset != "quick":
        networks += [committee(_bayes((5, 5), True)), committee(_bayes((8,), False), skewed, log=log, unskew=True)]
    if preset == "thorough":
        networks += [committee(_bayes((14,), True)), committee(_bayes((8, 8), False))]
    if is_spectrum(x, samples.encoding.numeric):
        networks.append(committee(_bayes((3,), True), ", SNV", snv=True))
        if not is_class and count <= MAX_KERNEL_ROWS:
            learners.append(Learner("Gaussian process, SNV", "matern", snv=True))

    def affordable(learner: Learner) -> bool:
        hidden = learner.recipe.hidden if learner.recipe else ()
        weights = count_weights((features, *hidden, classes))
        return count * (weights**2 + (sum(hidden) + classes) ** 2 * classes) / 2 + weights**3 <= effort.step_cost

    second_order = list(filter(affordable, networks))
    sizes = [(16, 16)] * (count > LARGE or len(second_order) < 2) + [(48, 48)] * (
        count > 4 * LARGE and preset != "quick"
    )
    epochs = int(np.clip(effort.row_visits / count, 5, 400))
    first_order = [
        committee(
            replace(Recipe.usual(hidden, "adam"), max_epochs=epochs, decay=0.1),
            unskew=True,
            reduce=count < 20 * x.shape[1],
        )
        for hidden in sizes
    ]
    return learners + second_order + first_order
