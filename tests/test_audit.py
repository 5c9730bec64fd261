"""DVC and `farina audit`, in a user's own folder."""

import json
import re
import shutil

import pytest
import yaml
from support import SMALL_STUDY, contents, execute, needs, refused, small_project, stale_stages

from farina.pipeline.audit import Outcome, audit
from farina.pipeline.hashes import file_hash
from farina.pipeline.jobs import StudyJobs
from farina.pipeline.project import Project
from farina.pipeline.receipts import Receipt

pytest.importorskip("dvc", reason="DVC is not installed")
pytestmark = [needs("git"), pytest.mark.slow]


def commit(folder):
    execute("git", "add", "--all", cwd=folder)
    execute("git", "commit", "--quiet", "--message", "Record results", cwd=folder)


def identify(folder):
    for key, value in (("user.name", "Test"), ("user.email", "test@example.invalid")):
        execute("git", "config", key, value, cwd=folder)


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    base = tmp_path_factory.mktemp("dépôt dvc")
    folder = small_project(
        base / "origin", SMALL_STUDY + "goals: {y: maximize}\noptimize: {generations: 10}\ninterval: 0.9\n"
    )
    execute("farina", "init", cwd=folder)
    identify(folder)
    for command in (
        ["add", "data/raw/dough.csv"],
        ["remote", "add", "--default", "shelf", "../shelf"],
        ["repro"],
        ["push"],
    ):
        execute("dvc", *command, cwd=folder)
    commit(folder)
    return folder


@pytest.fixture(scope="module")
def pulled(origin):
    execute("git", "clone", "--quiet", origin, "clone", cwd=origin.parent)
    identify(clone := origin.parent / "clone")
    execute("dvc", "pull", cwd=clone)
    return clone


@pytest.fixture
def clone(pulled, tmp_path):
    return shutil.copytree(pulled, tmp_path / "clone")


def test_a_pulled_clone_is_current_and_passes_the_audit_untouched(clone):
    before = {path: path.stat().st_mtime_ns for path in (clone / "results").rglob("*")}
    printed = execute("farina", "audit", "--all-files", cwd=clone).stdout
    assert "dvc.lock: agrees" in printed
    assert "results/dough/model.json: identical" in printed
    assert "results/dough/export/tables.docx: identical" in printed
    assert {path: path.stat().st_mtime_ns for path in (clone / "results").rglob("*")} == before
    assert "up to date" in execute("dvc", "status", cwd=clone).stdout
    assert "results/dough.metrics.json" in execute("git", "ls-files", cwd=clone).stdout


def change_digit(path, place):
    """The digit at `place` after the point, in the first number that has one there."""
    text = path.read_text()
    at = re.search(rf"\.\d{{{place}}}", text).end() - 1
    path.write_text(text[:at] + str((int(text[at]) + 1) % 10) + text[at + 1 :])


@pytest.mark.parametrize("file", ["data/raw/dough.csv", "results/dough/model.json", "results/dough/metrics.json"])
def test_one_changed_digit_fails_the_audit(clone, file):
    change_digit(clone / file, 2)
    assert f"{file}: different" in refused("farina", "audit", "dough", cwd=clone)


def test_with_forged_hashes_the_recomputation_decides(clone):
    study = StudyJobs(Project(clone), "dough")
    (job,) = study.of_stage("evaluate_models")
    change_digit(clone / "results/dough/tables/predictions.csv", 12)

    def outcomes():
        receipt = study.receipt(job)
        forged = Receipt(receipt.key, {name: file_hash(study.results / name) for name in receipt.files})
        study.receipt_file(job).write_text(forged.text())
        return {
            f.subject: f.outcome for f in audit(study, 2) if f.outcome is not Outcome.IDENTICAL and "." in f.subject
        }

    near = {"results/dough/tables/predictions.csv": Outcome.NEARLY_EQUAL}
    assert outcomes() == near
    change_digit(clone / "results/dough/metrics.json", 2)
    assert outcomes() == near | {"results/dough/metrics.json": Outcome.DIFFERENT}
    assert (Outcome.NEARLY_EQUAL.passes, Outcome.DIFFERENT.passes) == (True, False)


def test_older_results_from_dvc_checkout_are_seen_as_stale(clone):
    study, old = clone / "studies/dough.yaml", contents(clone / "results/dough")
    study.write_text(study.read_text().replace("maximize", "minimize"))
    assert "minimize" in execute("dvc", "params", "diff", cwd=clone).stdout
    execute("dvc", "repro", cwd=clone)
    assert stale_stages(clone) == set()
    execute("git", "checkout", "dvc.lock", cwd=clone)
    execute("dvc", "checkout", cwd=clone)
    assert contents(clone / "results/dough") == old
    assert stale_stages(clone) == {"resolve_goals", "optimize_process", "write_report"}


def test_an_experiment_in_a_temporary_folder_is_really_computed(clone):
    execute("git", "remote", "remove", "origin", cwd=clone)  # DVC cannot put an accented address into its settings
    execute(
        "dvc", "exp", "run", "--temp", "--name", "split", "--set-param", "studies/dough.yaml:split.test=0.4", cwd=clone
    )
    changes = json.loads(execute("dvc", "metrics", "diff", "--json", "HEAD", "split", cwd=clone).stdout)
    assert changes["results/dough.metrics.json"]["y.selected.rmse"]["diff"] != 0
    assert stale_stages(clone) == set()


def test_plots_and_new_studies_join_the_pipeline(clone):
    execute("dvc", "plots", "show", cwd=clone)
    assert "measured" in (clone / "dvc_plots/index.html").read_text()
    shutil.copy(clone / "studies/dough.yaml", clone / "studies/second dough.yaml")
    execute("farina", "run", "studies/dough.yaml", cwd=clone)
    assert list(yaml.safe_load((clone / "dvc.yaml").read_text())["stages"]["study"]["foreach"]) == [
        "dough",
        "second dough",
    ]
    assert "study@second dough" in execute("dvc", "stage", "list", cwd=clone).stdout


def test_git_with_windows_line_ends_leaves_the_audit_passing(origin, tmp_path):
    own = shutil.copytree(origin, tmp_path / "own")
    execute("dvc", "remove", "data/raw/dough.csv.dvc", cwd=own)  # so that Git holds the table
    commit(own)
    execute("git", "clone", "--quiet", "--config", "core.autocrlf=true", own, "windows", cwd=tmp_path)
    clone = tmp_path / "windows"
    assert b"\r\n" in (clone / "studies/dough.yaml").read_bytes()
    shutil.copytree(own / "results/dough", clone / "results/dough")
    assert "dvc.lock: agrees" in execute("farina", "audit", cwd=clone).stdout
