import hashlib
import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from farina.engine.compiling import run_kernel
from farina.engine.gaussian_likelihood import build_blocks, build_buffers
from farina.engine.gaussian_tuning import climb, start_ascent, tune_gaussian_process
from farina.models.gaussian_process import fit_gaussian_process
from farina.models.steps import run

SHAPES = pytest.mark.parametrize("rough", [False, True], ids=["matern", "rough"])


def table_of(rows, inputs, seed=0):
    """Only the first input matters."""
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(rows, inputs))
    return x, np.sin(2 * x[:, 0]) + generator.normal(0, 0.1, rows)


def replicated_factorial():
    x = np.array(list(itertools.product([-1.2, 0.0, 1.2], repeat=2)) * 3)
    return x, x[:, 0] ** 2 - 1 + np.random.default_rng(0).normal(0, 0.1, len(x))


def compiled_gradient(x, y, logs, rough, block_count=1):
    """The priors add nothing at their own center, as long as the lengths are free to differ."""
    blocks = build_blocks(x, y, block_count)
    ascent = start_ascent(logs.copy())
    ascent.usual[3:] = logs[3:].mean()
    run_kernel(climb, blocks, build_buffers(blocks), ascent, rough, math.inf, 1)
    return ascent.gradient


def reference_process(x, y, logs, rough):
    signal, trend, noise, *lengths = np.exp(logs)
    nu = 0.5 if rough else 2.5
    smooth = signal * kernels.Matern(np.array(lengths) * math.sqrt(2 * nu), nu=nu)
    kernel = smooth + trend * kernels.DotProduct(0, "fixed") + kernels.WhiteKernel(noise)
    return GaussianProcessRegressor(kernel, alpha=1e-6, optimizer=None).fit(x, y)


def reference_gradient(x, y, logs, rough):
    process = reference_process(x, y, logs, rough)
    signal, *lengths, trend, noise = process.log_marginal_likelihood(process.kernel.theta, eval_gradient=True)[1]
    return np.array([signal, trend, noise, *lengths])


def some_logs(inputs):
    return np.log([1.3, 0.2, 0.1, *np.linspace(0.7, 1.9, inputs)])


def logs_of(settings):
    return np.log([settings.signal, settings.trend, settings.noise, *settings.lengths])


@SHAPES
@pytest.mark.parametrize(("rows", "inputs"), [(1, 1), (2, 3), (7, 2), (8, 5), (9, 6), (12, 1), (30, 2), (101, 14)])
def test_the_gradient_agrees_with_scikit_learn(rows, inputs, rough):
    x, y = table_of(rows, inputs)
    logs = some_logs(inputs)
    expected = reference_gradient(x, y, logs, rough)
    np.testing.assert_allclose(compiled_gradient(x, y, logs, rough), expected, rtol=1e-9, atol=1e-12)


@SHAPES
def test_the_gradient_copes_with_replicates_and_with_a_distant_row(rough):
    x, y = replicated_factorial()
    x[-1, 0] = 2000.0
    logs = some_logs(2)
    np.testing.assert_allclose(compiled_gradient(x, y, logs, rough), reference_gradient(x, y, logs, rough), rtol=1e-6)


@pytest.mark.parametrize("rows", [17, 25, 32])
def test_the_gradients_of_blocks_add_up(rows):
    x, y = table_of(rows, 3)
    logs = some_logs(3)
    halves = np.array_split(np.arange(rows), 2)
    expected = sum(reference_gradient(x[half], y[half], logs, rough=False) for half in halves)
    np.testing.assert_allclose(compiled_gradient(x, y, logs, rough=False, block_count=2), expected, rtol=1e-9)


@SHAPES
@pytest.mark.parametrize("table", [table_of(40, 3), replicated_factorial()], ids=["scattered", "factorial"])
def test_tuning_matches_plain_rprop_on_scikit_learns_gradient(table, rough):
    x, y = table
    inputs = x.shape[1]
    usual_length = np.log(inputs) / 2 + (1 if rough else 0)
    usual = np.array([0, np.log(0.1 / inputs), np.log(0.05), *[usual_length] * inputs])
    logs = usual
    steps = np.full(len(usual), 0.4)
    previous = np.zeros(len(usual))
    for _ in range(30):
        slope = reference_gradient(x, y, logs, rough)
        mean = logs[3:].mean()
        slope[:3] -= (logs[:3] - usual[:3]) / 9
        slope[3:] -= (logs[3:] - mean) / 0.7**2 + (mean - usual_length) / (2 * inputs)
        agreement = np.sign(slope) * previous
        steps = np.minimum(steps * np.select([agreement > 0, agreement < 0], [1.25, 0.5], 1), 1)
        previous = np.where(agreement < 0, 0, np.sign(slope))
        logs = np.clip(logs + previous * steps, usual - 12, usual + 8)
        if steps.max() < 0.11:
            break
    np.testing.assert_allclose(logs_of(tune_gaussian_process(x, y, rough=rough, spread=0.7)), logs, atol=1e-12)


def test_tuning_finds_the_noise_and_the_input_that_matters():
    settings = tune_gaussian_process(*table_of(600, 3), rough=False, spread=3)
    assert settings.noise == pytest.approx(0.1**2, rel=0.3)
    assert settings.lengths[1:].min() > 10 * settings.lengths[0]


@SHAPES
def test_predictions_agree_with_scikit_learn(rough):
    x, y = table_of(35, 2)
    new_rows, _ = table_of(10, 2, seed=1)
    logs = logs_of(tune_gaussian_process(x, y, rough=rough, spread=1))
    steps = fit_gaussian_process(x, y[:, None], "rough" if rough else "matern", 1)
    expected = reference_process(x, y, logs, rough).predict(new_rows)
    np.testing.assert_allclose(run(steps, new_rows)[:, 0], expected, atol=1e-7)


def test_threads_do_not_disturb_each_other():
    def tune(seed):
        return logs_of(tune_gaussian_process(*table_of(60, 4, seed), rough=False, spread=1)).tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tune, range(12))) == [tune(seed) for seed in range(12)]


def fingerprint():
    """Of a gradient's exact bits, for the test of other processors in test_engine.py."""
    x = np.random.default_rng(0).uniform(-2, 2, (45, 7))
    logs = np.arange(9) / 8 - 0.5
    gradients = [compiled_gradient(x[:, 1:], x[:, 0], logs, rough) for rough in (False, True)]
    return hashlib.sha256(np.array(gradients).tobytes()).hexdigest()
