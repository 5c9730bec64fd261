"""Freshness, interruption and the cluster."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import ROOT, SMALL_STUDY, contents, environment, execute, needs, refused, small_project, stale_stages

from farina.pipeline import hashes
from farina.pipeline.jobs import StudyJobs
from farina.pipeline.project import Project

pytestmark = pytest.mark.slow
STUDY = SMALL_STUDY + "genetic: {population: 8, generations: 3}\ngoals: {y: maximize}\noptimize: {generations: 10}\n"
RUN = [sys.executable, "-m", "farina", "run", "studies/dough.yaml"]
AFTER_GOALS = {"resolve_goals", "optimize_process", "write_report"}
AFTER_SELECTION = {
    *("select_model", "evaluate_models", "rank_inputs", "optimize_process", "compare_runs", "trace_learning"),
    *("export_model", "write_report"),
}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = small_project(tmp_path_factory.mktemp("done"), STUDY)
    execute("farina", "init", cwd=folder)
    execute("snakemake", "--cores", "8", cwd=folder)
    return folder


@pytest.fixture
def project(done, tmp_path):
    return shutil.copytree(done, tmp_path / "project")


def planned(project, *targets, **environment):
    result = execute("snakemake", "--dry-run", "--cores", "1", *targets, cwd=project, **environment)
    return set(re.findall(r"(?m)^(?:local)?rule (\w+):", result.stdout + result.stderr)) - {
        "studies",
        "write_index",
        "published_file",
    }


def every_rule(project):
    return {job.stage.name for job in StudyJobs(Project(project), "dough").jobs}


def edit(path, old, new):
    """With the old modification time, which must not matter."""
    before = path.stat()
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def forget(project):
    for folder in (".snakemake", ".farina"):
        shutil.rmtree(project / folder, ignore_errors=True)


def test_editing_nothing_runs_nothing(project):
    edit(project / "studies/dough.yaml", "table:", "# a comment\ntable:")
    (project / "data/raw/dough.csv").touch()
    forget(project)
    assert "Nothing to be done" in execute("snakemake", "--cores", "1", cwd=project).stderr


def test_a_goal_edit_without_bookkeeping_reruns_only_optimization_and_the_report(project):
    edit(project / "studies/dough.yaml", "maximize", "minimize")
    forget(project)
    assert planned(project) == planned(project, "results/dough/report.html") == AFTER_GOALS


def test_a_changed_table_with_an_old_time_reruns_everything(project):
    edit(project / "data/raw/dough.csv", "oat", "rye")
    assert planned(project) == every_rule(project)


def test_a_library_edit_reruns_the_stages_that_reach_its_layer(project, tmp_path):
    for name in ("src", "rules", "workflow", "envs"):
        shutil.copytree(ROOT / name, tmp_path / "checkout" / name)
    shutil.copy(ROOT / "Snakefile", tmp_path / "checkout")
    library = {"PYTHONPATH": str(tmp_path / "checkout/src")}
    assert planned(project, **library) == set()
    edit(tmp_path / "checkout/src/farina/report/sections/models.py", "Held-out residuals.", "Residuals.")
    assert planned(project, **library) == {"export_model", "write_report"}
    edit(tmp_path / "checkout/src/farina/analysis/nsga2.py", "15.0", "16.0")
    assert planned(project, **library) == {
        "describe_table",
        "rank_inputs",
        "compare_runs",
        "export_model",
        *AFTER_GOALS,
    }
    edit(tmp_path / "checkout/src/farina/metrics.py", "100 *", "101 *")
    assert planned(project, **library) == every_rule(project)


def test_a_new_dependency_version_makes_its_users_stale(project, monkeypatch):
    installed = hashes._version
    monkeypatch.setattr(hashes, "_version", lambda name: "99" if name == "matplotlib" else installed(name))
    assert stale_stages(project) == {"export_model", "write_report"}
    monkeypatch.setattr(hashes, "_version", lambda name: "99" if name == "numpy" else installed(name))
    assert stale_stages(project) == every_rule(project)


@pytest.mark.parametrize(
    ("file", "old", "new", "stale"),
    [
        ("studies/dough.yaml", "table:", "title: Dough\ntable:", {"write_report"}),
        ("studies/dough.yaml", "population: 8", "population: 9", {"evolve_networks", *AFTER_SELECTION}),
        ("results/dough/metrics.json", "rmse", "RMSE", {"evaluate_models", "write_report"}),
        ("results/dough/model.json", "1", "2", AFTER_SELECTION),
    ],
)
def test_an_edit_makes_exactly_its_consequences_stale(project, file, old, new, stale):
    edit(project / file, old, new)
    assert stale_stages(project) == stale


def test_a_forced_rule_does_not_hide_a_later_edit(project):
    edit(project / "studies/dough.yaml", "maximize", "minimize")
    assert planned(project, "--forcerun", "select_model") >= AFTER_GOALS | AFTER_SELECTION


def test_a_dry_run_writes_nothing_of_farinas(project):
    edit(project / "studies/dough.yaml", "table:", "seed: 3\ntable:")
    forget(project)
    before = contents(project)
    assert "select_model" in planned(project)
    shutil.rmtree(project / ".snakemake")
    assert contents(project) == before


def test_a_published_file_is_a_target_and_is_never_left_outdated(done, tmp_path):
    project = small_project(tmp_path, STUDY)
    execute("farina", "init", cwd=project)
    model = "results/dough/model.json"
    execute("snakemake", "--cores", "2", model, cwd=project)
    assert (project / model).read_bytes() == (done / model).read_bytes()
    assert not (project / "results/dough/metrics.json").exists()
    assert "Nothing to be done" in execute("snakemake", "--cores", "2", model, cwd=project).stderr
    edit(project / "studies/dough.yaml", "table:", "interval: 0.8\ntable:")
    execute("snakemake", "--cores", "2", model, cwd=project)
    assert '"level":0.8' in (project / model).read_text()


def test_rules_name_the_files_that_their_stages_declare(project):
    printed = execute("snakemake", "--dry-run", "--forceall", "--cores", "1", cwd=project)
    rules = re.findall(r"(?m)^(?:local)?rule (\w+):\n +input: (.*)\n +output: (.*)", printed.stdout + printed.stderr)
    named = {rule: [set(re.findall(r"work/[\w.-]+|report.html", text)) for text in files] for rule, *files in rules}
    study = StudyJobs(Project(project), "dough")
    for job in study.jobs:
        assert named[job.stage.name] == [{other.output for other in study.before(job)}, {job.output}]


def test_a_failing_job_leaves_the_earlier_results_whole(project):
    before = contents(project / "results")
    edit(project / "data/raw/dough.csv", "0.", "oops")
    assert "row 2, column 'a'" in refused("snakemake", "--cores", "1", cwd=project)
    assert contents(project / "results") == before


def test_a_folder_of_the_first_release_keeps_working(done, tmp_path):
    archive = execute("git", "archive", "--output", tmp_path / "old.zip", "6e700f4", cwd=ROOT, check=False)
    if archive.returncode:
        pytest.skip("the checkout lacks the first release's commit")
    shutil.unpack_archive(tmp_path / "old.zip", tmp_path / "old")
    project = small_project(tmp_path / "project", STUDY)
    for command in (["init"], ["run", "studies/dough.yaml"]):
        execute(sys.executable, "-m", "farina", *command, cwd=project, PYTHONPATH=str(tmp_path / "old/src"))
    assert (project / "results/dough/work/values.npy").exists()
    metrics = json.loads((project / "results/dough/metrics.json").read_text())["y"]
    execute(
        *(["dvc", "repro"] if shutil.which("dvc", path=Path(sys.executable).parent) else ["snakemake", "-c2"]),
        cwd=project,
    )
    assert contents(project / "results/dough") == contents(done / "results/dough")
    for model, figures in json.loads((project / "results/dough/metrics.json").read_text())["y"].items():
        assert figures["rmse"] == pytest.approx(metrics[model]["rmse"])


def test_results_of_removed_settings_go_away(project):
    edit(project / "studies/dough.yaml", "goals: {y: maximize}\n", "")
    execute(*RUN, cwd=project)
    assert not [name for name in contents(project / "results") if re.search("optim|pareto|contours|surface", name)]


@pytest.mark.parametrize("command", [RUN, ["snakemake", "--cores", "2"]])
def test_runs_killed_at_each_stage_finish_with_the_same_bytes(done, tmp_path, command):
    project = small_project(tmp_path, STUDY)
    execute("farina", "init", cwd=project)
    receipts, finished = project / "results/dough/work/receipts", {}
    for job in ("validate_table", "sweep_candidates-0", "select_model", "export_model"):
        process = subprocess.Popen(
            command, cwd=project, env=environment(), start_new_session=True, stderr=subprocess.DEVNULL
        )
        while not (receipts / f"{job}.json").exists():
            assert process.poll() is None
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGSTOP)
        if job == "sweep_candidates-0":
            assert "already running" in refused(*RUN, cwd=project)
            assert "already running" in refused("snakemake", "--cores", "1", cwd=project)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        finished = {path: path.stat().st_mtime_ns for path in receipts.iterdir()} | finished
    execute(*command, cwd=project)
    assert contents(project / "results") == contents(done / "results")
    assert {path: path.stat().st_mtime_ns for path in finished} == finished


def test_snakemakes_own_report(project):
    execute("snakemake", "--report", "workflow.html", cwd=project)
    assert "report.html" in (project / "workflow.html").read_text()


@needs("slurmd")
@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="starting Slurm needs root")
def test_a_two_node_slurm_gives_the_same_bytes(done, tmp_path):
    project = small_project(tmp_path, STUDY)
    profile = (ROOT / "profiles/slurm/config.yaml").read_text() + "seconds-between-status-checks: 1\n"
    (project / "cluster").mkdir()
    (project / "cluster/config.yaml").write_text(re.sub(r"(before-status-checks:) \d+", r"\1 1", profile))
    jobs = execute(ROOT / "tests/local_slurm.sh", *RUN, "--profile", "cluster", "--cores", "1", cwd=project).stdout
    assert set(re.findall(r"JobState=COMPLETED .*NodeList=(\w+)", jobs)) == {"node1", "node2"}
    assert contents(project / "results") == contents(done / "results")
