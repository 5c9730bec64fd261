"""DVC's side of a project: `farina init`, a dvc.yaml that follows studies/, and the check of dvc.lock."""

import contextlib
import hashlib
import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from farina.errors import FarinaError
from farina.pipeline.hashes import code_hash, file_hash, package_versions, value_hash
from farina.pipeline.jobs import StudyJobs
from farina.pipeline.keeping import keep, tell
from farina.pipeline.project import CHECKOUT, SIMULATION_SOURCE, WORKFLOW, Project
from farina.pipeline.sealing import is_unedited, sealed
from farina.study import SIMULATED

GENERATED = "# Written by Farina from studies/ after each run. Delete this line to keep your own edits.\n"
_SNAKEFILE = """# Runs every study in studies/ with the workflow of the installed Farina: snakemake --cores 8
from farina.pipeline.project import WORKFLOW


include: WORKFLOW / "Snakefile"


rule studies:
    input:
        rules.all.input,
"""
_DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"
_IGNORED = ["/.farina/", "/.snakemake/", "/logs/", "/results/index.html", "/results/.write_*.json"]
# With autocrlf, Git would change the line ends of files that are known by their hashes.
_HASHED = ["/Snakefile", "/data/**", "/results/**", "*.csv", "*.tsv", "*.txt", "*.json"]
# Every study has as many dependencies, and none twice. One with fewer files names some that each project has.
_FURTHER_FILES = ["also", "besides"]
_STAND_INS = ["Snakefile", ".gitattributes"]
_CODE = ["src/farina", "workflow/scripts", "rules", "envs/requirements.txt"]


def _kept(path: str, **flags: bool) -> dict[str, Any]:
    """DVC would otherwise delete an output before its stage runs, and with it every finished step."""
    return {path: {"persist": True, **flags}}


def _readable_studies(project: Project) -> list[StudyJobs]:
    studies = []
    for name in project.study_names():
        with contextlib.suppress(FarinaError):  # its own run will say what is wrong
            studies.append(StudyJobs(project, name))
    return studies


def _simulation_stage(is_checkout: bool) -> dict[str, Any]:
    sources = ["workflow/scripts/simulate_tables.py", SIMULATION_SOURCE] if is_checkout else ["Snakefile"]
    return {"cmd": "snakemake --cores 1 simulate_tables", "deps": sources, "outs": [_kept(SIMULATED)]}


def _study_stages(studies: list[StudyJobs], is_checkout: bool) -> dict[str, Any]:
    command = "snakemake --cores all --config \"study='${key}'\""
    further = _FURTHER_FILES[: max([1, *(len(jobs.study.files) - 1 for jobs in studies)])]
    dependencies = [f"${{item.{key}}}" for key in ["table", *further]]
    if is_checkout:
        dependencies += _CODE
    else:  # there is no source to depend on, so the installed software is named in the command
        command += f" software={value_hash([code_hash(), package_versions()])[:12]}"
    items = {
        jobs.name: {
            "study": jobs.project.study_file(jobs.name).name,
            "table": jobs.study.table,
            **dict(zip(further, [*jobs.study.files[1:], *_STAND_INS], strict=False)),
        }
        for jobs in studies
    }
    stage = {
        "cmd": command,
        "deps": dependencies,
        "params": [{"studies/${item.study}": None}],
        "outs": [_kept("results/${key}")],
        "metrics": [_kept("results/${key}.metrics.json", cache=False)],
    }
    return {"foreach": items, "do": stage}


def _parity_plot(study: str) -> dict[str, Any]:
    return {f"results/{study}/tables/predictions.csv": {"template": "scatter", "x": "measured", "y": "predicted"}}


def dvc_pipeline(project: Project) -> str:
    studies = _readable_studies(project)
    is_checkout = project.root.resolve() == CHECKOUT or (project.root / _CODE[0]).is_dir()
    stages = {}
    if any(jobs.is_simulated_here for jobs in studies):
        stages["simulate"] = _simulation_stage(is_checkout)
    stages["study"] = _study_stages(studies, is_checkout)
    plots = [_parity_plot(jobs.name) for jobs in studies if jobs.study.fit_model and not jobs.study.repeat]
    pipeline = {"stages": stages, "plots": plots}
    return sealed(GENERATED + yaml.safe_dump(pipeline, sort_keys=False, allow_unicode=True, width=120))


def refresh_dvc_pipeline(project: Project) -> None:
    path = project.root / "dvc.yaml"
    old = path.read_text("utf-8") if path.exists() else ""
    if not old.startswith(GENERATED):
        return
    new = dvc_pipeline(project)
    if new == old:
        return
    if not is_unedited(old.encode()):
        tell(f"{path} follows studies/ until you delete its first line. It was kept as {keep(project, path)}.")
    project.write(path, new)


def _add_lines(project: Project, name: str, lines: list[str]) -> None:
    path = project.root / name
    present = path.read_bytes().splitlines() if path.exists() else []
    if missing := [line.encode() for line in lines if line.encode() not in present]:
        project.write(path, b"\n".join([*present, *missing, b""]))


def _git_succeeds(project: Project, *arguments: str) -> bool:
    return subprocess.run(["git", *arguments], cwd=project.root, capture_output=True, check=False).returncode == 0


def initialize(project: Project) -> list[str]:
    """Add what is missing and leave what exists. Returns what was added."""
    files = {
        "Snakefile": _SNAKEFILE,
        "dvc.yaml": dvc_pipeline(project),
        ".dvc/config": _DVC_CONFIG,
        ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
    }
    for path in sorted(WORKFLOW.glob("profiles/*/*.yaml")):
        files[path.relative_to(WORKFLOW).as_posix()] = path.read_text("utf-8")
    added = [name for name in files if not (project.root / name).exists()]
    for name in added:
        project.write(project.root / name, files[name])
    refresh_dvc_pipeline(project)
    for folder in ("studies", "data/raw"):
        (project.root / folder).mkdir(parents=True, exist_ok=True)
    _add_lines(project, ".gitignore", _IGNORED)
    _add_lines(project, ".gitattributes", [f"{pattern} -text" for pattern in _HASHED])
    if shutil.which("git") and not _git_succeeds(project, "rev-parse") and _git_succeeds(project, "init", "--quiet"):
        added.append("a Git repository, which DVC needs")
    return added


def _dvc_hash(path: Path) -> str | None:
    if not path.is_dir():
        return file_hash(path, "md5")
    files = sorted((file.relative_to(path).as_posix(), file) for file in path.rglob("*") if file.is_file())
    entries = [{"md5": file_hash(file, "md5"), "relpath": name} for name, file in files]
    return hashlib.md5(json.dumps(entries, sort_keys=True).encode(), usedforsecurity=False).hexdigest() + ".dir"


@dataclass(frozen=True)
class LockDifferences:
    """The paths that are not as dvc.lock records them."""

    sources: list[str]
    results: list[str]


def differences_from_lock(study: StudyJobs) -> LockDifferences | None:
    """None if there is no dvc.lock, or if it lacks the study."""
    root = study.project.root
    path = root / "dvc.lock"
    if not path.exists():
        return None

    def changed(entries: list[dict[str, str]]) -> list[str]:
        return [entry["path"] for entry in entries if _dvc_hash(root / entry["path"]) != entry["md5"]]

    try:
        stage = yaml.safe_load(path.read_bytes())["stages"].get(f"study@{study.name}")
        if stage is None:
            return None
        sources = [entry for entry in stage["deps"] if entry["path"] in study.provenance.files]
        return LockDifferences(changed(sources), changed(stage["outs"]))
    except (yaml.YAMLError, KeyError, TypeError, AttributeError):
        raise FarinaError(f"{path} is damaged. Restore it from Git, or write it again with 'dvc repro'.") from None
