"""Which learners the default search tries, by the size and kind of its training rows."""

from dataclasses import dataclass, replace

import numpy as np

from farina.engine.tasks import Recipe, count_weights
from farina.records import Indices
from farina.search.learners import Learner, measured_rows
from farina.search.views import SCREENED, WIDE, is_spectrum, skewed_columns
from farina.tables.samples import Samples
from farina.tables.scaling import fit_scale

MAX_KERNEL_ROWS, MAX_KERNEL_INPUTS = 1500, 300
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


@dataclass(frozen=True)
class Traits:
    """Of one output's training rows."""

    rows: int
    features: int
    reduced_features: int
    classes: int
    """0 for a number."""
    is_positive: bool
    is_skewed: bool
    is_spectrum: bool

    @staticmethod
    def of(samples: Samples, output: int, rows: Indices) -> "Traits":
        rows, numeric = measured_rows(samples, output, rows), samples.encoding.numeric
        x, y = samples.training(rows)[0], samples.measured[rows, output]
        features, classes = (
            len(fit_scale(x, "unit").columns),
            len(np.unique(y)) if samples.outputs[output].levels else 0,
        )
        looks = (not classes and bool(y.min() > 0), len(skewed_columns(x, numeric)) > 0, is_spectrum(x, numeric))
        return Traits(len(x), features, min(features, reduced_width(samples)), classes, *looks)

    @property
    def loses_inputs(self) -> bool:
        """Reduction suits spectra; other wide tables may need every input."""
        return self.features > self.reduced_features and not self.is_spectrum

    @property
    def transformed(self) -> str:
        return ", log scales" if self.is_positive else ", unskewed inputs" * self.is_skewed


def _formulas(traits: Traits, preset: str) -> list[Learner]:
    learners = [Learner("mean", "mean", reduce=False), Learner("linear", "linear", reduce=False)]
    if traits.classes:
        return learners
    log, full = traits.is_positive, preset != "quick"
    learners += [Learner("quadratic", "quadratic")] * quadratic_fits(traits.rows, traits.reduced_features)
    learners += [Learner("linear, log output", "linear", log=True, reduce=False)] * log
    if traits.rows <= MAX_KERNEL_ROWS:
        name, takes_all = "Gaussian process", traits.loses_inputs and traits.features <= MAX_KERNEL_INPUTS
        learners += [Learner(name, "matern", length_spread=0.4)]
        learners += [Learner(name + traits.transformed, "matern", log=log, unskew=True)] * (
            full and bool(traits.transformed)
        )
        learners += [Learner(f"{name}, free lengths", "matern")] * (full and not traits.transformed)
        learners += [Learner(f"{name}, rough", "rough", unskew=True)] * full
        learners += [Learner(f"{name}, SNV", "matern", snv=True)] * traits.is_spectrum
        learners += [Learner(f"{name}, all inputs", "matern", reduce=False)] * takes_all
    return learners


def _committees(traits: Traits, preset: str) -> list[Learner]:
    effort, full, outputs = EFFORT[preset], preset != "quick", max(traits.classes, 1)
    networks = [committee(_bayes((3,), True)), committee(_bayes((8,), False))]
    networks += [committee(_bayes((5, 5), True))] * full
    networks += [committee(_bayes((8,), False), traits.transformed, log=traits.is_positive, unskew=True)] * (
        full and bool(traits.transformed)
    )
    networks += [committee(_bayes((4,), False), ", decorrelated inputs", whiten=True)] * bool(traits.classes)
    networks += [committee(_bayes((3,), True), ", SNV", snv=True)] * traits.is_spectrum
    networks += [committee(_bayes((3,), False), ", all inputs", reduce=False)] * traits.loses_inputs
    networks += [committee(_bayes((14,), True)), committee(_bayes((8, 8), False))] * (preset == "thorough")

    def affordable(learner: Learner) -> bool:
        hidden = learner.recipe.hidden if learner.recipe else ()
        weights = count_weights((traits.reduced_features if learner.reduce else traits.features, *hidden, outputs))
        return traits.rows * (weights**2 + (sum(hidden) + outputs) ** 2 * outputs) / 2 + weights**3 <= effort.step_cost

    networks = list(filter(affordable, networks))
    sizes = [(16, 16)] * (traits.rows > LARGE or len(networks) < 2) + [(48, 48)] * (traits.rows > 4 * LARGE and full)
    epochs, reduce = (
        int(np.clip(effort.row_visits / traits.rows, 5, 400)),
        traits.is_spectrum or traits.rows < 5 * traits.features,
    )
    recipes = [replace(Recipe.usual(hidden, "adam"), max_epochs=epochs, decay=0.1) for hidden in sizes]
    return networks + [committee(recipe, unskew=True, reduce=reduce) for recipe in recipes]


def roster(samples: Samples, output: int, rows: Indices, preset: str) -> list[Learner]:
    """Simplest first. Only the given training rows are looked at."""
    traits = Traits.of(samples, output, rows)
    return _formulas(traits, preset) + _committees(traits, preset)
