"""Farina never destroys bytes that it did not write, and follows the user's own table."""

import errno
import shutil
from pathlib import Path

import pytest
from support import SMALL_STUDY, contents, execute, refused, simulated, small_project, start_study

import farina
from farina.errors import describe_failure
from farina.pipeline import launch
from farina.pipeline.jobs import StudyJobs
from farina.pipeline.originals import follow_original
from farina.pipeline.project import Project
from farina.pipeline.receipts import Receipt
from farina.pipeline.versioning import initialize, refresh_dvc_pipeline
from farina.study_file import load_study

EDITED = ["results/dough/export/tables.docx", "results/dough/export/model.xlsx", "results/index.html"]
COPY = "data/raw/dough.csv"


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = small_project(tmp_path_factory.mktemp("done"), SMALL_STUDY + "goals: {y: maximize}\n")
    initialize(Project(folder))
    farina.run(folder / "studies/dough.yaml")
    return folder


@pytest.fixture
def project(done, tmp_path):
    return shutil.copytree(done, tmp_path / "project")


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [["farina", "run", "studies/dough.yaml"], ["snakemake", "-c2", "all", EDITED[0]]],
    ids=["farina", "snakemake"],
)
def test_edited_results_are_kept_and_the_run_says_where(done, project, command):
    for name in EDITED:
        (project / name).write_text(f"my {name}")
    (project / "results/dough/notes.txt").write_text("mine")
    result = execute(*command, cwd=project)
    assert contents(project / "kept") == {name: f"my {name}".encode() for name in EDITED}
    assert all(f"kept/{name}" in result.stdout + result.stderr for name in EDITED)
    assert contents(project / "results") == contents(done / "results") | {"dough/notes.txt": b"mine"}


@pytest.mark.slow
def test_a_second_edit_and_an_edited_file_that_is_no_longer_made_are_kept_too(project):
    study = project / "studies/dough.yaml"
    for text in ("first", "second"):
        (project / "results/dough/summary.txt").write_text(text)
        farina.run(study)
    (project / "results/dough/tables/optimum.csv").write_text("third")
    study.write_text(SMALL_STUDY)
    farina.run(study)
    assert sorted(contents(project / "kept").values()) == [b"first", b"second", b"third"]


def test_an_edited_dvc_pipeline_is_kept(tmp_path):
    project = Project(small_project(tmp_path))
    initialize(project)
    shutil.copy(tmp_path / "studies/dough.yaml", tmp_path / "studies/second.yaml")
    refresh_dvc_pipeline(project)
    assert not (tmp_path / "kept").exists()
    edited = (tmp_path / "dvc.yaml").read_bytes() + b"params: [mine.yaml]\n"
    (tmp_path / "dvc.yaml").write_bytes(edited)
    refresh_dvc_pipeline(project)
    assert contents(tmp_path / "kept") == {"dvc.yaml": edited}


@pytest.mark.parametrize("name", ["../a", "/a", r"..\..\thesis.docx", "C:/a", "C:a", r"\\host\a", "a/.. /b", "a:b"])
def test_a_receipt_that_points_outside_is_void(tmp_path, name):
    (tmp_path / "receipt.json").write_text(Receipt("key", {name: "0"}).text())
    assert Receipt.read(tmp_path / "receipt.json") is None


@pytest.fixture
def start(tmp_path):
    """`farina run dough.csv`, as far as the study file. It returns the study's name."""
    simulated(30).assign(z=range(30)).to_csv(tmp_path / "dough.csv", index=False)

    def start_with(*outputs, name=None, force=False, **options):
        options = {"outputs": list(outputs), **options}
        return start_study(Project(tmp_path), tmp_path / "dough.csv", name, options, force).file.stem

    return start_with


def test_another_question_becomes_another_study(start, tmp_path):
    assert start("y") == "dough"
    first = (tmp_path / "studies/dough.yaml").read_bytes()
    assert start("z") == "dough_z"
    assert start("y", inputs=["a", "b"]) == "dough_y"
    assert start("y", inputs=["a", "b"], goals={"y": "maximize"}) == "dough_y_2"
    assert (tmp_path / "studies/dough.yaml").read_bytes() == first
    assert start("Z", preset="quick") == "dough_z"
    assert start("y", inputs=["B", "a"], seed=3) == "dough_y"
    with pytest.raises(farina.FarinaError, match="asks another question"):
        start("z", name="dough")


def test_force_keeps_what_it_replaces(start, tmp_path):
    start("y")
    edited = {name: (tmp_path / name).read_bytes() + b"\n" for name in ("studies/dough.yaml", COPY)}
    for name, content in edited.items():
        (tmp_path / name).write_bytes(content)
    assert start("z", force=True) == "dough"
    assert load_study(tmp_path / "studies/dough.yaml").outputs == ["z"]
    assert contents(tmp_path / "kept") == edited


def append_row(path, value):
    with path.open("a") as file:
        file.write(f"{value},0,0,oat,1,1\n")
    return path.read_bytes()


@pytest.mark.parametrize("again", ["the study", "the table"])
def test_a_corrected_original_is_followed_and_the_earlier_copy_kept(start, tmp_path, caplog, again):
    start("y")
    earlier = (tmp_path / COPY).read_bytes()
    corrected = append_row(tmp_path / "dough.csv", 0.1)
    if again == "the study":
        follow_original(Project(tmp_path), COPY)
    else:
        start("y")
    assert (tmp_path / COPY).read_bytes() == corrected
    assert contents(tmp_path / "kept") == {COPY: earlier}
    assert "now follows" in caplog.text


def test_an_edited_copy_is_used_until_the_original_changes_too(start, tmp_path):
    start("y")
    project = Project(tmp_path)
    edited = append_row(tmp_path / COPY, 0.1)
    follow_original(project, COPY)
    corrected = append_row(tmp_path / "dough.csv", 0.2)
    with pytest.raises(farina.FarinaError, match=r"Both .* were edited"):
        follow_original(project, COPY)
    assert (tmp_path / COPY).read_bytes() == edited
    follow_original(project, COPY, force=True)
    assert (tmp_path / COPY).read_bytes() == corrected
    assert contents(tmp_path / "kept") == {COPY: edited}


@pytest.mark.slow
def test_the_command_follows_the_original_and_snakemake_and_audits_do_not(tmp_path):
    simulated(30).to_csv(tmp_path / "007.csv", index=False)
    before = execute("farina", "run", "007.csv", "-y", "y", "--preset", "quick", "--folds", "2", cwd=tmp_path).stdout
    execute("farina", "init", cwd=tmp_path)
    simulated(30, noise=1).to_csv(tmp_path / "007.csv", index=False)
    assert "Nothing to be done" in execute("snakemake", "-c1", "--config", "study=007", cwd=tmp_path).stderr
    assert "The audit passed" in execute("farina", "audit", cwd=tmp_path).stdout
    after = execute("farina", "run", "studies/007.yaml", cwd=tmp_path)
    assert "kept/data/raw/007.csv" in after.stderr
    assert after.stdout != before
    assert "already exists" in refused(
        "farina", "predict", "results/007/model.json", "007.csv", "--save", "007.csv", cwd=tmp_path
    )
    assert "Name it new.csv" in refused(
        "farina", "predict", "results/007/model.json", "007.csv", "--save", "new.xlsx", cwd=tmp_path
    )


@pytest.mark.parametrize("name", ["simulated_digestion", "2024_05_17", "1.10"])
def test_a_tables_name_says_nothing_of_its_rows(tmp_path, name):
    simulated(30).to_csv(tmp_path / f"{name}.csv", index=False)
    start_study(Project(tmp_path), tmp_path / f"{name}.csv", None, {"outputs": ["y"]}, force=False)
    assert not StudyJobs(Project(tmp_path), name).study.is_simulated


def test_a_full_disk_says_so_and_leaves_the_earlier_file(tmp_path, monkeypatch):
    project = Project(small_project(tmp_path))
    before = contents(tmp_path)
    write = Path.write_bytes

    def write_half(path, content):
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(OSError, match="No space") as failure:
        project.write(tmp_path / COPY, "new")
    assert "the disk is full" in describe_failure(failure.value)
    assert contents(tmp_path) == before


def test_a_workflow_that_could_not_write_its_logs_blames_the_full_disk(tmp_path, monkeypatch):
    study = StudyJobs(Project(small_project(tmp_path)), "dough")
    monkeypatch.setattr(launch.sys, "executable", shutil.which("false"))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: shutil._ntuple_diskusage(10**9, 10**9, 0))
    with pytest.raises(farina.FarinaError, match="the disk is full"):
        launch.run_with_profile(study, "default", 1, lambda _: None)
