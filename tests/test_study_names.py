"""What a command's argument stands for."""

from pathlib import Path

import pytest
from support import SMALL_STUDY, execute, small_project

from farina.cli.naming import file_or_study, model_file
from farina.errors import FarinaError

STUDY = Path("studies/dough.yaml")


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(small_project(tmp_path))


def touch(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("content")


@pytest.mark.parametrize("argument", ["dough", "dough.yaml", "studies/dough.yaml"])
def test_a_study_is_found_by_its_name_or_its_file(argument):
    assert file_or_study(Path(argument)) == STUDY


def test_a_name_may_hold_a_dot():
    touch("studies/pH 4.5.yml")
    assert file_or_study(Path("pH 4.5")) == Path("studies/pH 4.5.yml")


def test_a_file_of_that_name_wins_and_a_folder_does_not():
    Path("dough").mkdir()
    assert file_or_study(Path("dough")) == STUDY
    Path("dough").rmdir()
    touch("dough")
    assert file_or_study(Path("dough")) == model_file(Path("dough")) == Path("dough")


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("duogh", "Did you mean 'dough'"),
        ("dough.csv", "no such file. Check"),
        ("other/dough.yaml", "no such file. Check"),
    ],
)
def test_what_is_neither_is_refused(argument, message):
    with pytest.raises(FarinaError, match=message):
        file_or_study(Path(argument))


@pytest.mark.parametrize(
    ("file", "message"),
    [("work/problem.json", "no model yet"), ("summary.txt", "fits no model"), ("rye/model.json", "rye/model.json")],
)
def test_a_study_without_one_model_says_why(file, message):
    touch(f"results/dough/{file}")
    with pytest.raises(FarinaError, match=message):
        model_file(Path("dough"))


def test_the_model_of_another_folders_study_is_that_folders():
    for file in ("other/studies/dough.yaml", "other/results/dough/model.json", "results/dough/model.json"):
        touch(file)
    assert model_file(Path("other/studies/dough.yaml")) == Path("other/results/dough/model.json")


def test_a_check_says_where_a_run_of_the_study_would_stop(tmp_path):
    STUDY.write_text(SMALL_STUDY.replace("[y]", "[volume]"))
    checked = execute("farina", "check", "dough", cwd=tmp_path)
    assert len(checked.stdout.splitlines()) == 41
    assert "would stop here" in checked.stderr
    assert "volume" in checked.stderr
