"""The bench on which a study's own searches train single networks: one split into training and validation rows."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from farina.engine.starts import restarts_task
from farina.engine.tasks import Activation, Dataset, Recipe, Task
from farina.models.network import fit_targets, network_steps
from farina.models.steps import Chain, run
from farina.records import Indices
from farina.search.learners import NETWORK_GAIN
from farina.search.views import fit_view
from farina.study import Study, Training
from farina.tables.samples import Samples
from farina.tables.scaling import fit_scale
from farina.tables.splitting import Fit, Split, hold_out, row_count
from farina.tables.writing import Rows

VALIDATION_SHARE = 0.2


def recipe_of(training: Training, hidden: tuple[int, ...], activations: tuple[Activation, ...]) -> Recipe:
    usual, depth = Recipe.usual(hidden, training.algorithm), len(hidden)
    return replace(
        usual,
        activations=(*activations, training.output_activation),
        steps=(training.step or usual.steps[0],) * depth + (training.output_step or usual.steps[-1],),
        momenta=usual.momenta if training.momentum is None else (training.momentum,) * (depth + 1),
        max_epochs=training.epochs or usual.max_epochs,
        patience=training.patience or usual.patience,
        goal=training.goal,
    )


def describe(recipe: Recipe) -> dict[str, str]:
    """A recipe as cells of a table."""
    cells = {
        "hidden": "-".join(map(str, recipe.hidden)),
        "activations": " ".join(recipe.activations),
        "algorithm": recipe.algorithm,
    }
    if recipe.algorithm in ("momentum", "adam"):
        cells |= {name: " ".join(f"{value:.3g}" for value in getattr(recipe, name)) for name in ("steps", "momenta")}
    return cells


@dataclass(frozen=True)
class Bench:
    data: Dataset
    before: Chain
    after: Chain
    seed: int

    def task(self, recipe: Recipe, restarts: int) -> Task:
        return restarts_task(recipe, self.data, restarts, self.seed)

    def steps(self, task: Task, weights: NDArray[np.float32]) -> Chain:
        return [*self.before, *network_steps(task, weights), *self.after]


def set_bench(samples: Samples, study: Study, rows: Indices, validation: float, seed: int) -> Bench:
    """`validation` of `rows` are set aside; scaling and interpolation see only the others."""
    split = hold_out(samples, rows, validation, seed) if validation else Split(train=rows, test=rows[:0])
    x, y = samples.training(split.train)
    order = np.random.default_rng([seed, len(x)]).permutation(len(x))  # for mini-batches
    method = (study.training or Training()).scaling
    targets = fit_targets(samples.outputs, y, method)
    before: Chain = [fit_scale(x, method)]
    if study.sweep is None:  # beside the default search, which may have many inputs to reduce
        before = fit_view(x, np.nan_to_num(targets.encode(y)), samples.encoding.numeric, gain=NETWORK_GAIN)[0]
    inputs = run(before, np.vstack([x[order], samples.x[split.test]]))
    data = Dataset(
        inputs, targets.encode(np.vstack([y[order], samples.y[split.test]])), len(split.test), targets.softmax
    )
    return Bench(data, before, targets.decoding, seed)


def validation_share(samples: Samples, study: Study, fit: Fit) -> float:
    """In a hold-out split a fraction refers to the whole table; in cross-validation, to a fold's training rows."""
    size = study.split.validation
    total = len(samples.given) if study.split.test else len(fit.train)
    return VALIDATION_SHARE if size is None else min(row_count(size, total) / len(fit.train), 0.9)


def bench_of(samples: Samples, study: Study, fit: Fit) -> Bench:
    return set_bench(samples, study, fit.train, validation_share(samples, study, fit) * len(fit.train), fit.seed)


def scaling_table(samples: Samples, study: Study, fit: Fit) -> Rows:
    """Each feature over one fit's training rows. Every learner scales anew, on the part of them that it trains on."""
    method = (study.training or Training()).scaling if study.sweep else "standard"
    x, names = samples.x[fit.train], samples.encoding.feature_names
    scale = fit_scale(x, method)
    kept = {
        int(k): {"offset": float(a), "divisor": float(b)}
        for k, a, b in zip(scale.columns, scale.offset, scale.divisor, strict=True)
    }
    return [
        {"feature": name, "method": method if k in kept else "dropped: constant", **kept.get(k, {})}
        for k, name in enumerate(names)
    ]
