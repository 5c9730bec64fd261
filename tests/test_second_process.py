"""The command's second process changes how long a run takes, and nothing else."""

import sys
from contextlib import closing

import psutil
import pytest
from support import contents, execute, small_project, stale_stages

from farina.errors import FarinaError
from farina.pipeline import running, second_process
from farina.pipeline.jobs import StudyJobs
from farina.pipeline.project import Project
from farina.pipeline.second_process import SecondProcess
from farina.pipeline.stages import STAGES

pytestmark = pytest.mark.slow
ASIDE = {name for name, stage in STAGES.items() if stage.runs_aside}


@pytest.fixture
def run_here(monkeypatch):
    """The stages that this process computes."""
    stages = set()
    run_job = running.run_job

    def noting(study, job, *rest):
        stages.add(job.stage.name)
        run_job(study, job, *rest)

    monkeypatch.setattr(running, "run_job", noting)
    return stages


def run_with_second(folder, listener=None):
    with closing(SecondProcess()) as second:
        running.run_study(StudyJobs(Project(folder), "dough"), 2, listener, second)


def second_processes():
    return [child for child in psutil.Process().children() if "farina.pipeline.serving" in child.cmdline()]


def test_the_command_writes_the_same_bytes_with_and_without_it(tmp_path):
    folders = [small_project(tmp_path / cores) for cores in "12"]
    for folder in folders:
        execute("farina", "run", "dough", "--cores", folder.name, cwd=folder)
    alone, with_second = (contents(folder / "results") for folder in folders)
    assert "dough/report.html" in alone
    assert alone == with_second


def test_it_computes_its_stages_and_ends_with_the_run(tmp_path, run_here):
    run_with_second(small_project(tmp_path))
    assert "select_model" in run_here
    assert not ASIDE & run_here
    assert not stale_stages(tmp_path)
    assert not second_processes()


@pytest.mark.parametrize(
    "command", [["no such program"], [sys.executable, "-c", "pass"], [sys.executable, "-c", "print('Welcome!')"]]
)
def test_a_run_does_without_one_that_does_not_work(command, tmp_path, run_here, monkeypatch):
    monkeypatch.setattr(second_process, "COMMAND", command)
    run_with_second(small_project(tmp_path))
    assert run_here >= ASIDE
    assert not stale_stages(tmp_path)


def test_a_run_goes_on_when_it_is_killed(tmp_path, run_here):
    def kill(progress):
        if progress.stage == "export_model":
            for process in second_processes():
                process.kill()

    run_with_second(small_project(tmp_path), kill)
    assert "fit_baselines" not in run_here
    assert "write_report" in run_here
    assert not stale_stages(tmp_path)


def test_a_cancelled_run_leaves_no_process_and_no_report(tmp_path):
    def cancel(progress):
        if progress.stage == "write_report":
            raise FarinaError("cancelled")

    with pytest.raises(FarinaError, match="cancelled"):
        run_with_second(small_project(tmp_path), cancel)
    assert not second_processes()
    assert "write_report" in stale_stages(tmp_path)


def test_a_large_table_does_without_it(tmp_path, run_here, monkeypatch):
    monkeypatch.setattr(running, "MOST_TABLE_BYTES", 100)
    with closing(SecondProcess()) as second:
        second.start()
        running.run_study(StudyJobs(Project(small_project(tmp_path)), "dough"), 2, None, second)
        assert not second_processes()
    assert run_here >= ASIDE
