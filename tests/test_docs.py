"""The manual's commands run, and what it states agrees with the project."""

import importlib.util
import re
import runpy
import shlex
import shutil
import sys

import pytest
import yaml
from support import RAW, ROOT, execute, follow_tutorial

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
        assert "conductivity.selected.rmse" in execute("sh", "-ec", blocks("clusters.md", "sh"), cwd=tmp_path).stdout


@pytest.mark.slow
def test_the_page_on_curves_runs(tmp_path):
    shutil.copy(RAW / "extrudate.csv", tmp_path)
    printed = execute(*shlex.split(blocks("curves.md", "sh")), cwd=tmp_path).stdout
    assert "4 °C (not tested): aoa reaches 20" in printed


def test_the_examples_of_a_study_and_a_typed_in_network_open(tmp_path):
    assert parse_study(blocks("study-file.md", "yaml").encode(), "example").optimize.factors["time"].step == 1
    (tmp_path / "network.json").write_text(blocks("new-samples.md", "json"))
    assert farina.load(tmp_path / "network.json").outputs[0].name == "activity"


def test_generated_files_are_current():
    reference = runpy.run_path(str(ROOT / "docs/study_reference.py"))
    assert reference["PAGE"].read_text() == reference["page"]()
    assert (ROOT / "dvc.yaml").read_text() == dvc_pipeline(Project(ROOT))


def test_links_lead_somewhere():
    targets = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text())]
    assert len(targets) > 10
    assert [target for target in targets if not target.exists()] == []


def test_links_within_the_manual_lead_to_headings():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    links = [(page, *link) for page in PAGES for link in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text())]
    assert len(links) > 10
    assert [link for page, *link in links if link[1] not in anchors(page.parent / (link[0] or page.name))] == []


def test_every_picture_is_shown_and_every_page_is_listed():
    manual = "".join(page.read_text() for page in PAGES)
    assert [file for file in (ROOT / "docs/pictures").iterdir() if f"pictures/{file.name}" not in manual] == []
    assert [page for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_the_conda_environment_has_the_pinned_versions():
    pins = yaml.safe_load((ROOT / "envs/farina.yaml").read_text())["dependencies"][-1]["pip"]
    assert set(pins) <= set((ROOT / "envs/requirements.txt").read_text().splitlines())
