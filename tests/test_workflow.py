"""Freshness, interruption and the cluster."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
from support import ROOT, SMALL_STUDY, contents, execute, needs, refused, small_project

from farina.pipeline import graph as graph_module
from farina.pipeline.graph import Graph
from farina.pipeline.project import Project

STUDY = SMALL_STUDY + "genetic: {population: 8, generations: 3}\ngoals: {y: maximize}\noptimize: {generations: 10}\n"
RUN = [sys.executable, "-m", "farina", "run", "studies/dough.yaml"]
AFTER_SELECTION = {"select_model", "evaluate_models", "rank_inputs", "optimize_process", "export_model", "write_report"}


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
    return set(re.findall(r"(?m)^(?:local)?rule (\w+):", result.stdout + result.stderr)) - {"studies", "write_index"}


def every_rule(project):
    return {job.partition("-")[0] for job in Graph(Project(project), "dough").upstream}


def edit(path, old, new):
    """With the old modification time, which must not matter."""
    before = path.stat()
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def forget(project):
    for folder in (".snakemake", ".farina"):
        shutil.rmtree(project / folder)


def test_editing_nothing_runs_nothing(project):
    edit(project / "studies/dough.yaml", "table:", "# a comment\ntable:")
    (project / "data/raw/dough.csv").touch()
    forget(project)
    assert "Nothing to be done" in execute("snakemake", "--cores", "1", cwd=project).stderr


def test_a_goal_edit_without_bookkeeping_reruns_only_optimization_and_the_report(project):
    edit(project / "studies/dough.yaml", "maximize", "minimize")
    forget(project)
    assert planned(project) == planned(project, "results/dough/report.html") == {"optimize_process", "write_report"}


def test_a_changed_table_with_an_old_time_reruns_everything(project):
    edit(project / "data/raw/dough.csv", "oat", "rye")
    assert planned(project) == every_rule(project)


def test_a_library_edit_reruns_everything(project, tmp_path):
    for name in ("src", "rules", "workflow", "envs"):
        shutil.copytree(ROOT / name, tmp_path / "checkout" / name)
    shutil.copy(ROOT / "Snakefile", tmp_path / "checkout")
    library = {"PYTHONPATH": str(tmp_path / "checkout/src")}
    assert planned(project, **library) == set()
    edit(tmp_path / "checkout/src/farina/metrics.py", "100 *", "101 *")
    assert planned(project, **library) == every_rule(project)


def test_a_new_dependency_version_makes_everything_stale(project, monkeypatch):
    versions = graph_module.package_versions() | {"numpy": "99"}
    monkeypatch.setattr(graph_module, "package_versions", lambda: versions)
    assert (graph := Graph(Project(project), "dough")).stale() == set(graph.upstream)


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
    assert Graph(Project(project), "dough").stale() == stale


def test_results_of_removed_settings_go_away(project):
    edit(project / "studies/dough.yaml", "goals: {y: maximize}\n", "")
    execute(*RUN, cwd=project)
    assert not [name for name in contents(project / "results") if re.search("optim|pareto|contours|surface", name)]


def test_runs_killed_at_each_stage_finish_with_the_same_bytes(done, tmp_path):
    project = small_project(tmp_path, STUDY)
    receipts, finished = project / "results/dough/work/receipts", {}
    for job in ("validate_table", "sweep_candidates-0", "select_model", "export_model"):
        process = subprocess.Popen(RUN, cwd=project, start_new_session=True, stderr=subprocess.DEVNULL)
        while not (receipts / f"{job}.json").exists():
            assert process.poll() is None
            time.sleep(0.02)
        if job == "sweep_candidates-0":
            assert "already running" in refused(*RUN, cwd=project)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        finished = {path: path.stat().st_mtime_ns for path in receipts.iterdir()} | finished
    execute(*RUN, cwd=project)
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
