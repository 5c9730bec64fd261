"""The kinds of model that the default search compares. Each fits one output."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from farina.engine.starts import restarts_task
from farina.engine.tasks import Dataset, Recipe
from farina.models.network import Targets, fit_targets, network_steps
from farina.models.regression import fit_discriminant, fit_linear, quadratic_terms
from farina.models.steps import Branch, Chain, Dense, Sum, Unscale, run
from farina.records import Floats, Indices
from farina.search.views import fit_view
from farina.tables.samples import Samples, spans
from farina.tables.scaling import Scale

NETWORK_GAIN = 0.6  # puts standardized inputs at about [-1, 1], which Nguyen-Widrow starts assume
# A design cannot identify a combination of terms that varies less than this, in standardized units.
LEAST_IDENTIFIED = 0.05


@dataclass(frozen=True)
class Learner:
    name: str
    kind: Literal["mean", "linear", "quadratic", "matern", "rough", "committee"]
    recipe: Recipe | None = None
    length_spread: float = 1.0
    log: bool = False
    unskew: bool = False
    snv: bool = False
    whiten: bool = False
    reduce: bool = True
    least_squares: bool = False
    """No ridge, as long as the rows determine the terms."""


@dataclass(frozen=True)
class Fitted:
    steps: Chain
    best_network: Chain | None = None
    networks: int = 0
    epochs: int = 0


@dataclass(frozen=True)
class Prepared:
    x: Floats
    y: Floats
    view: Chain
    targets: Targets
    sources: Indices

    def around(self, core: Chain) -> Chain:
        return [*self.view, *core, *self.targets.decoding]


def measured_rows(samples: Samples, output: int, rows: Indices) -> Indices:
    return rows.compress(~np.isnan(samples.measured[rows, output]))


def prepare(learner: Learner, samples: Samples, output: int, rows: Indices, seed: int) -> Prepared:
    x, y = samples.training(measured_rows(samples, output, rows))
    order = np.random.default_rng([seed, len(x)]).permutation(len(x))
    x, y = x[order], y[order, spans(samples.outputs)[output]]
    targets = fit_targets([samples.outputs[output]], y, "standard", learner.log)
    y = targets.encode(y)
    gain = NETWORK_GAIN if learner.recipe and learner.recipe.algorithm != "adam" else 1.0
    view, scale = fit_view(
        x,
        y,
        samples.encoding.numeric,
        unskew=learner.unskew,
        snv=learner.snv,
        whiten=learner.whiten,
        reduce=learner.reduce,
        gain=gain,
    )
    x = run(view, x)
    sources = samples.encoding.sources[scale.columns] if isinstance(view[-1], Scale) else np.arange(x.shape[1])
    return Prepared(x, y, view, targets, sources)


def _fit_formula(learner: Learner, data: Prepared) -> Chain:
    x, y = data.x, data.y
    if learner.kind == "mean" or not x.shape[1]:
        return [Dense(weights=np.zeros((y.shape[1], x.shape[1])), bias=y.mean(axis=0))]
    if data.targets.softmax:
        return fit_discriminant(x, y)
    if learner.kind == "matern" or learner.kind == "rough":
        from farina.models.gaussian_process import fit_gaussian_process

        return fit_gaussian_process(x, y, learner.kind, learner.length_spread)
    terms: Chain = []
    if learner.kind == "quadratic":
        products = quadratic_terms(data.sources, np.array([len(np.unique(column)) for column in x.T]))
        # Halved, so that the ridge holds back curvature before slope.
        factor = np.append(np.ones(x.shape[1]), np.full(len(products.first), 0.5))
        terms = [products, Unscale(factor=factor, offset=np.zeros(len(factor)))]
        x = run(terms, x)
    if learner.least_squares and x.shape[1] <= 40 and x.shape[1] < len(np.unique(x, axis=0)):
        return [*terms, *fit_linear(x, y, ridge=False)]
    return [*terms, *fit_linear(x, y, ridge=True, least_spread=LEAST_IDENTIFIED if terms else 0.0)]


def fit_learner(
    learner: Learner, samples: Samples, output: int, row_sets: Sequence[Indices], restarts: int, seed: int
) -> list[Fitted]:
    """One model for each set of training rows. A committee's networks for all of them train as one batch."""
    sets = [prepare(learner, samples, output, rows, seed) for rows in row_sets]
    if learner.recipe is None:
        return [Fitted(data.around(_fit_formula(learner, data))) for data in sets]
    from farina.engine.training import train

    tasks = [
        restarts_task(learner.recipe, Dataset(data.x, data.y, softmax=data.targets.softmax), restarts, seed + k)
        for k, data in enumerate(sets)
    ]
    results = []
    for data, task, trained in zip(sets, tasks, train(tasks), strict=True):
        networks = [network_steps(task, weights) for weights in trained.weights]
        sound = [networks[k] for k in np.flatnonzero(np.isfinite(trained.score))] or networks
        committee = Sum(branches=[Branch(weight=1 / len(sound), steps=steps) for steps in sound])
        results.append(
            Fitted(data.around([committee]), data.around(networks[trained.best]), restarts, int(trained.epochs.sum()))
        )
    return results
