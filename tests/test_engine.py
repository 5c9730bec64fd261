import hashlib
import platform
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numba
import numpy as np
import pytest
import test_gaussian_process
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from support import execute

from farina.engine import functions, lanes
from farina.engine.starts import initial_weights, restarts_task
from farina.engine.tasks import Dataset, Recipe, Stop, Task, split_layers
from farina.engine.training import train
from farina.errors import FarinaError

ACTIVATIONS = {"tanh": np.tanh, "logistic": lambda z: 1 / (1 + np.exp(-z)), "linear": lambda z: z}


def data_of(rows, inputs, outputs, validation=0, seed=0, noise=0.05):
    generator = np.random.default_rng(seed)
    x = generator.uniform(-1, 1, (rows, inputs)).astype(np.float32).astype(float)
    y = np.tanh(x @ generator.normal(size=(inputs, outputs))) + generator.normal(0, noise, (rows, outputs))
    return Dataset(x, y, validation)


def mixed_data(rows=29):
    """A number, with gaps, and a softmax of three classes."""
    data = data_of(rows, 3, 4)
    targets = np.column_stack([data.targets[:, 0], np.eye(3)[data.targets[:, 1:].argmax(axis=1)]])
    targets[::5, 0] = np.nan
    targets[1::7, 1:] = np.nan
    return Dataset(data.inputs, targets, softmax=((1, 4),))


def recipe_of(hidden, algorithm, **changes):
    return replace(Recipe.usual(hidden, algorithm), **changes)


def outputs_of(task, weights):
    values = task.data.inputs
    for layer, activation in zip(split_layers(weights, task.widths), task.recipe.activations, strict=True):
        values = ACTIVATIONS[activation](values @ layer[:, 1:].T + layer[:, 0])
    return values


def loss_of(task, weights, rows=None):
    rows = slice(task.data.training) if rows is None else rows
    values = outputs_of(task, weights)[rows]
    targets = task.data.targets[rows]
    losses = (values - targets) ** 2
    for first, end in task.data.softmax:
        logs = values[:, first:end] - np.log(np.exp(values[:, first:end]).sum(axis=1, keepdims=True))
        losses[:, first] = -2 * (targets[:, first:end] * logs).sum(axis=1)
        losses[:, first + 1 : end] = np.nan
    return np.nanmean(losses)


def derivative(function, weights):
    steps = 1e-6 * np.eye(len(weights))
    return np.array([(function(weights + step) - function(weights - step)) / 2e-6 for step in steps])


@pytest.mark.parametrize(
    ("function", "truth", "grid"),
    [
        (
            lambda x: functions.scaled_tanh(x, 1.0, 0.0),
            np.tanh,
            np.append(np.linspace(-12, 12, 8000), np.logspace(-20, 0, 800)),
        ),
        (lambda x: functions.exp(x), np.exp, np.linspace(-39, 0, 8000)),
        (lambda x: functions.log(x), np.log, np.linspace(1.001, 300, 8000)),
    ],
)
def test_functions_are_accurate_to_float32_rounding(function, truth, grid):
    compiled = numba.njit(function)

    @numba.njit
    def apply(values):
        for k in range(len(values)):
            lanes.store(values, k, compiled(lanes.load(values, k)))

    values = lanes.aligned(len(grid) // lanes.LANES)
    values.ravel()[:] = grid
    expected = truth(values.astype(float))
    apply(values)
    np.testing.assert_allclose(values, expected, rtol=5e-7)


@given(
    hidden=st.lists(st.tuples(st.integers(1, 5), st.sampled_from(list(ACTIVATIONS))), max_size=3),
    seed=st.integers(0, 1000),
    classes=st.booleans(),
)
def test_gradient_matches_finite_differences(hidden, seed, classes):
    depth = len(hidden) + 1
    data = mixed_data() if classes else data_of(7 + seed % 13, 1 + seed % 4, 2)
    activations = (*(name for _, name in hidden), "linear" if classes else list(ACTIVATIONS)[seed % 3])
    recipe = Recipe(tuple(units for units, _ in hidden), activations, "momentum", (0.02,) * depth, (0,) * depth, 1, 9)
    task = restarts_task(recipe, data, 1, seed)
    start = task.starts[0].astype(float)
    gradient = (start - train([task])[0].weights[0]) / 0.02
    np.testing.assert_allclose(gradient, derivative(lambda w: loss_of(task, w) / 2, start), rtol=1e-3, atol=1e-5)


def test_momentum_with_early_stopping_matches_plain_numpy():
    recipe = recipe_of((4, 3), "momentum", steps=(1.0, 0.6, 0.1), momenta=(0.7, 0.5, 0.8), patience=10, max_epochs=400)
    task = restarts_task(recipe, data_of(30, 3, 2, validation=16, noise=0.4), 1, 1)
    sizes = [layer.size for layer in split_layers(task.starts[0], task.widths)]
    weights = task.starts[0].astype(float)
    velocity = 0
    history = []
    while not history or len(history) - 1 - np.argmin([loss for loss, _ in history]) < 10:
        history.append((loss_of(task, weights, slice(14, None)), weights))
        slope = derivative(lambda w: loss_of(task, w) / 2, weights)
        velocity = np.repeat(recipe.momenta, sizes) * velocity - np.repeat(recipe.steps, sizes) * slope
        weights = weights + velocity
    trained = train([task])[0]
    assert (trained.stop[0], trained.epochs[0]) == (Stop.PATIENCE, len(history) - 1)
    np.testing.assert_allclose(trained.weights[0], history[-11][1], atol=1e-4)
    assert trained.score[0] == pytest.approx(history[-11][0], rel=1e-4)


@pytest.mark.parametrize(("rows", "hidden"), [(60, (3, 2)), (110, (4,)), (7, (6, 4))], ids=["deep", "chunks", "dual"])
def test_marquardt_matches_plain_numpy(rows, hidden):
    task = restarts_task(recipe_of(hidden, "lm", max_epochs=2), data_of(rows, 3, 2), 1, 0)
    task.data.targets[::4, 1] = np.nan
    weights = task.starts[0].astype(float)
    damping = 1e-3

    def errors(w):
        return np.nan_to_num(outputs_of(task, w) - task.data.targets).ravel()

    for _ in range(2):
        j = derivative(errors, weights)
        e = errors(weights)
        while True:
            trial = weights - np.linalg.solve(j @ j.T + damping * np.eye(len(j)), j @ e)
            if errors(trial) @ errors(trial) < e @ e:
                break
            damping *= 10
        weights = trial
        damping = damping / 10
    np.testing.assert_allclose(train([task])[0].weights[0], weights, atol=5e-3)


def test_a_linear_network_finds_least_squares():
    data = data_of(50, 4, 2)
    expected = np.linalg.lstsq(np.column_stack([np.ones(50), data.inputs]), data.targets)[0].T.ravel()
    for algorithm in ("lm", "momentum", "adam"):
        trained = train([restarts_task(recipe_of((), algorithm, decay=0, max_epochs=2000), data, 1, 0)])[0]
        np.testing.assert_allclose(trained.weights[0], expected, atol=5e-3)


def test_a_softmax_without_hidden_layers_is_logistic_regression():
    data = data_of(120, 3, 3, noise=0.6)
    labels = data.targets.argmax(axis=1)
    task = restarts_task(
        recipe_of((), "lm", max_epochs=12), Dataset(data.inputs, np.eye(3)[labels], softmax=((0, 3),)), 1, 0
    )
    odds = np.exp(outputs_of(task, train([task])[0].weights[0]))
    expected = LogisticRegression(C=np.inf, tol=1e-10).fit(data.inputs, labels).predict_proba(data.inputs)
    np.testing.assert_allclose(odds / odds.sum(axis=1, keepdims=True), expected, atol=2e-3)


@pytest.mark.parametrize(("rows", "inputs"), [(60, 12), (12, 25)], ids=["primal", "dual"])
def test_bayes_reaches_mackays_fixed_point_on_a_linear_model(rows, inputs):
    data = data_of(rows, inputs, 1, noise=0.5)
    trained = train([restarts_task(recipe_of((), "bayes", patience=300, max_epochs=300), data, 1, 0)])[0]
    x = np.column_stack([np.ones(rows), data.inputs])
    y = data.targets[:, 0]
    ridge = 0.01
    for _ in range(300):
        inverse = np.linalg.inv(x.T @ x + ridge * np.eye(inputs + 1))
        weights = inverse @ x.T @ y
        gamma = inputs + 1 - ridge * np.trace(inverse)
        ridge = np.sum((y - x @ weights) ** 2) / max(rows - gamma, 1) * (gamma + 0.5) / (weights @ weights + 0.125)
    assert trained.effective_weights[0] == pytest.approx(gamma, rel=0.02)
    np.testing.assert_allclose(trained.weights[0], weights, atol=0.01)


def test_priors_per_input_switch_off_a_useless_input():
    x = data_of(80, 3, 1).inputs
    data = Dataset(x[:, :2], np.sin(3 * x[:, :1]) + 0.1 * x[:, 2:])
    task = restarts_task(recipe_of((3,), "bayes", per_input_priors=True), data, 4, 0)
    trained = train([task])[0]
    first = np.abs(split_layers(trained.weights[trained.best], task.widths)[0])
    assert first[:, 2].max() < 0.2 * first[:, 1].max()


def test_every_stop_reason():
    exact = data_of(6, 2, 1, noise=0)
    cases = {
        Stop.GOAL: (recipe_of((4,), "lm", goal=1e-3), exact),
        Stop.PATIENCE: (recipe_of((12,), "lm"), data_of(30, 2, 1, validation=10, noise=1)),
        Stop.EPOCHS: (recipe_of((4,), "momentum", max_epochs=5), exact),
        Stop.DAMPING_LIMIT: (recipe_of((), "lm"), Dataset(exact.inputs, exact.targets * 1e4)),
        Stop.GRADIENT: (recipe_of((), "lm"), Dataset(exact.inputs, exact.targets * 1e-4)),
        Stop.DIVERGED: (recipe_of((4,), "momentum", steps=(50.0, 50.0)), exact),
    }
    results = train([restarts_task(recipe, data, 1, 0) for recipe, data in cases.values()])
    assert [result.stop[0] for result in results] == list(cases)
    assert results[-1].score[0] == np.inf


def test_nguyen_widrow_lengths_and_stable_restarts():
    recipe = Recipe.usual((9,), "lm")
    widths = (2, 9, 1)
    weights = initial_weights(recipe, widths, 5, 3)
    np.testing.assert_allclose(np.linalg.norm(split_layers(weights, widths)[0][..., 1:], axis=2), 0.7 * 3, rtol=1e-5)
    np.testing.assert_array_equal(initial_weights(recipe, widths, 2, 3), weights[:2])


def test_too_many_weights_for_second_order_are_refused():
    with pytest.raises(FarinaError, match="adam"):
        train([restarts_task(Recipe.usual((50, 50), "lm"), data_of(9, 2, 1), 1, 0)])


def crowd():
    """Networks that differ in all that lanes can differ in, one that diverges among them."""
    tasks = []
    for k, algorithm in enumerate(["momentum", "adam", "lm", "bayes"] * 4):
        activations = (("tanh", "logistic")[k // 4 % 2], "tanh", "linear")
        hidden = (3, 4) if algorithm in ("lm", "bayes") else (1 + k % 7, 2 + k % 3)
        recipe = recipe_of(hidden, algorithm, activations=activations, max_epochs=15 + k, per_input_priors=k > 8)
        tasks.append(restarts_task(recipe, data_of(9 + 7 * k, 3, 2, validation=k % 3 * 2, seed=k), 5, k))
        tasks.append(restarts_task(recipe, data_of(6 + k // 4, 3, 2), 2, k))
        tasks.append(restarts_task(recipe, mixed_data(20 + k), 2, k))
    solo = recipe_of((19, 14), "momentum", max_epochs=10)
    tasks.append(restarts_task(solo, data_of(130, 9, 2, validation=20), 2, 0))
    return [restarts_task(recipe_of((2, 2), "momentum", steps=(1e20,) * 3), data_of(50, 3, 2), 3, 0), *tasks]


def fingerprint():
    return hashlib.sha256(b"".join(result.weights.tobytes() for result in train(crowd()))).hexdigest()


def test_a_network_is_the_same_in_any_lane_company_and_thread():
    tasks = crowd()
    together = train(tasks)
    threaded = train(tasks[::-1], threads=3)[::-1]
    for task, one, other in zip(tasks, together, threaded, strict=True):
        alone = train([Task(task.recipe, task.data, task.starts[-1:])])[0]
        assert one.weights.tobytes() == other.weights.tobytes()
        assert one.weights[-1].tobytes() == alone.weights.tobytes()
        assert (one.score[-1], one.epochs[-1]) == (alone.score[0], alone.epochs[0])


def test_callers_in_other_threads_get_the_same_weights():
    with ThreadPoolExecutor(2) as pool:
        calls = [pool.submit(fingerprint) for _ in range(2)]
    assert [call.result() for call in calls] == [fingerprint()] * 2


@pytest.mark.skipif(platform.machine() != "x86_64", reason="compiles for x86")
@pytest.mark.slow
def test_weights_are_the_same_for_avx2_and_for_the_other_vector_width():
    """Sixteen lanes need no AVX-512: LLVM splits them over AVX2 registers."""
    script = f"""
import numba
features = numba.config.CPU_FEATURES
numba.config.CPU_FEATURES = {"+avx512f" if lanes.LANES == 8 else ""!r}
import farina.engine.lanes
numba.config.CPU_FEATURES = features
import test_engine
import test_gaussian_process
print(farina.engine.lanes.LANES, test_engine.fingerprint(), test_gaussian_process.fingerprint())
"""
    avx2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    printed = execute(sys.executable, "-c", script, cwd=Path(__file__).parent, **avx2).stdout.split()
    assert printed == [str(24 - lanes.LANES), fingerprint(), test_gaussian_process.fingerprint()]


def test_cached_kernels_run_without_loading_the_compiler():
    script = """
import sys
import test_engine
import test_gaussian_process
print(test_engine.fingerprint(), test_gaussian_process.fingerprint(), "numba.np.arraymath" in sys.modules)
"""
    expected = [fingerprint(), test_gaussian_process.fingerprint(), "False"]
    assert execute(sys.executable, "-c", script, cwd=Path(__file__).parent).stdout.split() == expected
