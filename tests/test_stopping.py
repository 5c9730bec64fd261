"""Ctrl-C, and an exception from a watcher. The work here would take days, so a test that ends has stopped it."""

import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from support import SMALL_STUDY, environment, execute, small_project, stale_stages

import farina
from farina.engine.starts import restarts_task
from farina.engine.tasks import Dataset, Recipe
from farina.engine.training import train
from farina.parallel import check_stop, in_parallel
from farina.pipeline.interruption import MESSAGE

HUNG = 120  # seconds
NEVER_DONE = "training: {algorithm: adam, epochs: 1000000, patience: 1000000}\n"
ENDLESS = {
    "sweep_candidates": SMALL_STUDY.replace("[2, 3], restarts: 2", "[[400, 400]], restarts: 20") + NEVER_DONE,
    "evolve_networks": SMALL_STUDY.split("sweep")[0] + "genetic: {units: [300, 400]}\npreset: quick\n" + NEVER_DONE,
}
sends_signals = pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")


class CancelledError(Exception):
    pass


def cancel_at_call(count):
    calls = iter(range(count - 1))

    def watcher(*_):
        if next(calls, None) is None:
            raise CancelledError

    return watcher


def spin(_):
    while True:
        check_stop()
        time.sleep(0.001)


@pytest.fixture(autouse=True)
def hears_ctrl_c():
    """A shell's background job ignores it, and so would the job's children."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


@pytest.fixture(autouse=True)
def leaves_no_thread():
    before = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize("outer", [1, 2])
@pytest.mark.parametrize("inner", [1, 2])
def test_a_watchers_exception_stops_nested_workers(outer, inner):
    with pytest.raises(CancelledError):
        in_parallel(lambda _: in_parallel(spin, range(3), inner), range(3), outer, cancel_at_call(1))
    assert in_parallel(abs, [-1, -2], outer) == [1, 2]


def test_a_workers_error_stops_the_others_and_is_the_one_raised():
    def work(item):
        return spin(item) if item else in_parallel(lambda k: 1 / k, [1, 0], 2)

    with pytest.raises(ZeroDivisionError):
        in_parallel(work, range(4), 2)


def test_stopping_one_caller_leaves_another_alone():
    def cancelled_elsewhere():
        with pytest.raises(CancelledError):
            in_parallel(spin, [0], 1, cancel_at_call(1))

    def outlast(other):
        other.join()
        check_stop()
        return "done"

    other = threading.Thread(target=cancelled_elsewhere)
    other.start()
    assert in_parallel(outlast, [other], 1) == ["done"]


@pytest.mark.parametrize(
    ("algorithm", "networks"), [("adam", 40), ("momentum", 40), ("momentum", 1), ("lm", 40), ("bayes", 40)]
)
def test_a_kernel_stops_within_its_networks_and_trains_as_before_afterwards(algorithm, networks):
    generator = np.random.default_rng(0)
    x = generator.normal(size=(20_000, 40))
    y = generator.normal(size=(20_000, 1))
    small = restarts_task(Recipe.usual((2,), algorithm), Dataset(x[:20, :2], y[:20]), 2, seed=0)
    (before,) = train([small])
    recipe = Recipe(**vars(Recipe.usual((16,), algorithm)) | {"max_epochs": 10**9, "patience": 10**9})
    with pytest.raises(CancelledError):
        train([restarts_task(recipe, Dataset(x, y), networks, seed=0)], 2, watcher=cancel_at_call(2))
    np.testing.assert_array_equal(train([small])[0].weights, before.weights)


@pytest.mark.parametrize("stage", ENDLESS)
def test_progress_can_cancel_in_the_middle_of_a_search(stage, tmp_path):
    cancel = cancel_at_call(4)
    study = small_project(tmp_path, ENDLESS[stage]) / "studies/dough.yaml"
    with pytest.raises(CancelledError):
        farina.run(study, progress=lambda progress: progress.stage == stage and cancel())
    assert stage in stale_stages(tmp_path)
    assert "split_rows" not in stale_stages(tmp_path)
    assert not list(tmp_path.rglob("*.jsonl"))  # no half-trained network is noted for a later run


@sends_signals
def test_ctrl_c_stops_an_estimator():
    X = np.random.default_rng(0).normal(size=(2000, 3))
    network = farina.NetworkRegressor((200, 200), algorithm="adam", max_epochs=10**6, n_jobs=1)
    ctrl_c = threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        ctrl_c.start()
        network.fit(X, X[:, 0])
    ctrl_c.join()
    assert not hasattr(network, "model_")


@pytest.mark.slow
@sends_signals
def test_one_ctrl_c_ends_the_command(tmp_path):
    small_project(tmp_path, ENDLESS["sweep_candidates"])
    command = [sys.executable, "-m", "farina", "run", "studies/dough.yaml"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment(), stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            assert any("training candidates" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert process.wait(HUNG) == 130
            assert process.stderr.read().splitlines() == [MESSAGE]
        finally:
            process.kill()
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    assert "split_rows" not in stale_stages(tmp_path)


@pytest.mark.parametrize(
    "handling", ["raise", "raise ImportError", "exec('raise KeyboardInterrupt')", "threading.Event().wait()"]
)
def test_ctrl_c_ends_the_process_whatever_a_library_makes_of_it(handling, tmp_path):
    script = f"""
import signal, threading
from farina.pipeline.startup import own_process
with own_process():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        {handling}
"""
    (tmp_path / "program.py").write_text(script)
    result = execute(sys.executable, "-m", "program", cwd=tmp_path, check=False)
    assert (result.returncode, result.stderr.splitlines()) == (130, [MESSAGE])
