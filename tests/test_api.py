"""`farina.run`."""

import os
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from support import SMALL_STUDY, contents, execute, small_project

import farina
from farina.analysis.process import ProcessAnalysis
from farina.analysis.sensitivity import Sensitivity
from farina.pipeline.stages import STAGES
from farina.study import Study

STUDY = SMALL_STUDY + "genetic: {population: 8, generations: 3}\ngoals: {y: maximize}\noptimize: {generations: 10}\n"


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = small_project(tmp_path_factory.mktemp("api"), STUDY)
    events = []
    results = farina.run(
        folder / "studies/dough.yaml", cores=2, progress=lambda p: events.append((p, threading.get_ident()))
    )
    return folder, results, events


def test_the_results_are_typed_and_equal_the_files(done):
    folder, results, _ = done
    written = pd.read_csv(results.folder / "tables/predictions.csv")
    pd.testing.assert_frame_equal(results.tables["predictions"], written, check_dtype=False)
    assert set(results.tables) == {path.stem for path in results.folder.glob("tables/*.csv")}
    selected = written[written.model == "selected"]
    assert results.metrics["y"]["selected"]["mae"] == pytest.approx(
        (selected.predicted - selected.measured).abs().mean()
    )
    assert results.model.model_dump_json() == farina.load(results.folder / "model.json").model_dump_json()
    assert results.report == folder / "results/dough/report.html"
    assert results.get(ProcessAnalysis).optimum.setting.given.shape == (1, 3)
    assert [column.name for column in results.get(Sensitivity).inputs] == ["a", "b", "kind"]


def test_progress_only_goes_forward_and_comes_in_the_callers_thread(done):
    events, threads = zip(*done[2], strict=True)
    assert set(threads) == {threading.get_ident()}
    assert list(dict.fromkeys(event.stage for event in events)) == [name for name in STAGES if name != "fit_curves"]
    assert [event.fraction for event in events] == sorted(event.fraction for event in events)
    assert 0 == events[0].fraction < events[-1].fraction <= 1


def test_server_threads_run_studies_at_once_without_global_state_or_another_process(done, tmp_path, monkeypatch):
    folders = [small_project(tmp_path / name, STUDY) for name in "ab"]
    monkeypatch.delattr(os, "fork")
    monkeypatch.delattr(subprocess, "Popen")
    before = random.getstate(), np.random.get_state()[1].tolist(), os.getcwd(), list(sys.argv)  # noqa: PTH109
    with ThreadPoolExecutor(2) as server:
        list(server.map(lambda folder: farina.run(folder / "studies/dough.yaml"), folders))
    assert (random.getstate(), np.random.get_state()[1].tolist(), os.getcwd(), sys.argv) == before  # noqa: PTH109
    assert contents(folders[0] / "results") == contents(folders[1] / "results") == contents(done[0] / "results")


def test_an_exception_from_progress_ends_the_run_and_keeps_its_steps(done, tmp_path):
    study = small_project(tmp_path, STUDY) / "studies/dough.yaml"

    def cancel(progress):
        if progress.stage == "evolve_networks" and progress.share > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        farina.run(study, progress=cancel)
    stages = []
    farina.run(study, progress=lambda progress: stages.append(progress.stage))
    assert stages[0] == "evolve_networks"
    assert contents(tmp_path / "results") == contents(done[0] / "results")


def test_a_repeated_study_has_its_models_in_its_parts(tmp_path):
    study = SMALL_STUDY + "repeat: {inputs: {one: [a], two: [a, b]}}\n"
    results = farina.run(small_project(tmp_path, study) / "studies/dough.yaml")
    assert [len(part.model.encoding.given) for part in results.parts.values()] == [1, 2]
    assert results.metrics["two"] == results.parts["two"].metrics
    assert results.parts["two"].report.is_file()
    with pytest.raises(farina.FarinaError, match="Ask one of its parts: 'one', 'two'"):
        _ = results.model


def test_a_stage_cannot_read_a_setting_that_it_does_not_declare():
    handed = STAGES["split_rows"].handed(Study(table="t.csv", inputs="a", outputs="y", seed=4))
    assert handed.seed == 4
    with pytest.raises(AttributeError, match="'split_rows' does not declare the setting 'preset'"):
        _ = handed.preset


def test_a_run_with_nothing_to_do_loads_nothing_that_computes(done):
    command = [sys.executable, "-X", "importtime", "-m", "farina", "run", "studies/dough.yaml"]
    printed = execute(*command, cwd=done[0])
    assert printed.stdout.startswith(done[1].summary)
    assert "numpy" not in printed.stderr
