"""The manual's commands run, and what it states agrees with the project."""

import importlib.util
import re
import runpy
import shutil
import sys

import pytest
import yaml
from support import ROOT, execute, follow_tutorial

import farina
from farina.pipeline.project import Project
from farina.pipeline.versioning import dvc_pipeline
from farina.study_file import parse_study

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return "".join(re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs" / page).read_text()))


@pytest.mark.slow
def test_the_tutorial_the_python_page_and_the_dvc_steps_run(tmp_path):
    printed = follow_tutorial(tmp_path, lambda *command: execute(*command, cwd=tmp_path).stdout)
    assert "The audit passed" in printed
    assert len((tmp_path / "predicted.csv").read_text().splitlines()) == 55
    assert "conductivity_predicted" in execute(sys.executable, "-c", blocks("python.md", "python"), cwd=tmp_path).stdout
    if importlib.util.find_spec("dvc") and shutil.which("git"):
        assert "conductivity.selected.rmse" in execute("sh", "-ec", blocks("audits.md", "sh"), cwd=tmp_path).stdout


def test_the_examples_of_a_study_and_a_typed_in_network_open(tmp_path):
    assert parse_study(blocks("study-file.md", "yaml").encode(), "example").optimize.factors["time"].step == 1
    (tmp_path / "network.json").write_text(blocks("results.md", "json"))
    assert farina.load(tmp_path / "network.json").outputs[0].name == "activity"


def test_generated_files_are_current():
    reference = runpy.run_path(str(ROOT / "docs/study_reference.py"))
    assert reference["PAGE"].read_text() == reference["page"]()
    assert (ROOT / "dvc.yaml").read_text() == dvc_pipeline(Project(ROOT))


def test_links_lead_somewhere():
    targets = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text())]
    assert len(targets) > 10
    assert [target for target in targets if not target.exists()] == []


def test_the_conda_environment_has_the_pinned_versions():
    pins = yaml.safe_load((ROOT / "envs/farina.yaml").read_text())["dependencies"][-1]["pip"]
    assert set(pins) <= set((ROOT / "envs/requirements.txt").read_text().splitlines())
