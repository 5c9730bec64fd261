"""The models that every study is compared with, on the same folds."""

import warnings

import numpy as np

from farina.models.steps import run, run_in_blocks
from farina.parallel import in_parallel
from farina.records import Floats, Indices
from farina.search.learners import Learner, Prepared, fit_learner, measured_rows, prepare
from farina.search.outcomes import Baselines
from farina.search.roster import MAX_KERNEL_INPUTS, MAX_KERNEL_ROWS, quadratic_fits, reduced_width
from farina.tables.samples import Samples
from farina.tables.splitting import Fit, random_folds

MAX_TREE_CELLS, MAX_COMPONENTS, TREES = 100_000, 20, 100
_FORMULAS = {
    "mean": Learner("mean", "mean", reduce=False),
    "linear": Learner("linear", "linear", reduce=False, least_squares=True),
    "quadratic": Learner("quadratic", "quadratic", least_squares=True),
    "gaussian_process": Learner("Gaussian process", "matern", reduce=False),
}


def baseline_names(samples: Samples, output: int) -> list[str]:
    rows, numeric = len(samples.given), samples.outputs[output].levels is None
    applies = {
        "mean": True,
        "linear": True,
        "quadratic": numeric and quadratic_fits(rows, reduced_width(samples)),
        "pls": numeric,
        "gaussian_process": numeric
        and samples.x.shape[1] <= MAX_KERNEL_INPUTS
        and rows <= MAX_KERNEL_ROWS * (1 if samples.series is None else 0.1),
        "extra_trees": samples.x.size <= MAX_TREE_CELLS,
    }
    return [name for name, wanted in applies.items() if wanted]


def _pls_predictions(data: Prepared, x: Floats) -> Floats:
    """A column of scaled predictions for each number of components, from 1 to MAX_COMPONENTS."""
    from sklearn.cross_decomposition import PLSRegression

    count = min(MAX_COMPONENTS, int(np.linalg.matrix_rank(data.x[:500] - data.x[:500].mean(axis=0))))
    if count == 0:
        return np.zeros((len(x), MAX_COMPONENTS))
    with np.errstate(invalid="ignore"):  # its unused y scores are 0/0 once nothing is left to explain
        pls = PLSRegression(count, scale=False).fit(data.x, data.y)
    running: Floats = np.cumsum(pls.transform(run(data.view, x)) * pls.y_loadings_, axis=1)
    return running[:, np.minimum(np.arange(MAX_COMPONENTS), count - 1)]


def _pls(samples: Samples, output: int, fit: Fit) -> Floats:
    def predict(train: Indices, test: Indices) -> Floats:
        data = prepare(_FORMULAS["linear"], samples, output, train, fit.seed)
        return _pls_predictions(data, samples.x[test]) * data.targets.divisor + data.targets.offset

    folds = random_folds(samples, measured_rows(samples, output, fit.train), 4, fit.seed)
    errors = sum(
        np.square(predict(f.train, f.test) - samples.measured[f.test, output, None]).sum(axis=0) for f in folds
    )
    return predict(fit.train, fit.test)[:, [int(np.nanargmin(errors))]]


def _extra_trees(samples: Samples, output: int, fit: Fit) -> Floats:
    """Averaged here, because on small tables scikit-learn's forest spends most of its time checking settings."""
    from sklearn import config_context
    from sklearn.tree import ExtraTreeRegressor

    data = prepare(_FORMULAS["linear"], samples, output, fit.train, fit.seed)
    x, test = (
        np.pad(rows, [(0, 0), (0, 1)]).astype(np.float32) for rows in (data.x, run(data.view, samples.x[fit.test]))
    )
    # On one-hot classes the squared error is the Gini impurity, so one kind of tree serves both.
    features = "sqrt" if data.targets.softmax else None
    tree = ExtraTreeRegressor(max_features=features, random_state=np.random.RandomState(0))
    with config_context(skip_parameter_validation=True):
        total = sum(tree.fit(x, data.y, check_input=False).predict(test, check_input=False) for _ in range(TREES))
    return run(data.targets.decoding, np.reshape(total, (len(test), -1)) / TREES)


def predict_baselines(samples: Samples, fits: list[Fit], threads: int) -> Baselines:
    def predict(job: tuple[int, str]) -> Floats:
        output, name = job
        if name not in _FORMULAS:
            return np.vstack([(_pls if name == "pls" else _extra_trees)(samples, output, fit) for fit in fits])
        chains = [fit_learner(_FORMULAS[name], samples, output, [fit.train], 0, fit.seed)[0].steps for fit in fits]
        return np.vstack([run_in_blocks(steps, samples.x[fit.test]) for fit, steps in zip(fits, chains, strict=True)])

    jobs = [(k, name) for k in range(len(samples.outputs)) for name in baseline_names(samples, k)]
    results: Baselines = {output.name: {} for output in samples.outputs}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "y residual is constant")
        for (k, name), responses in zip(jobs, in_parallel(predict, jobs, threads), strict=True):
            output = samples.outputs[k]
            results[output.name][name] = responses if output.levels else np.clip(responses, output.low, output.high)
    return results
