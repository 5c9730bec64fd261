"""DVC's side of a project: `farina init`, a dvc.yaml that follows studies/, and the check of dvc.lock."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

import yaml

from farina.errors import FarinaError
from farina.pipeline.graph import Graph
from farina.pipeline.project import PACKAGE, SIMULATED, SIMULATION_SOURCE, WORKFLOW, Project
from farina.pipeline.provenance import code_hash, file_hash, package_versions, value_hash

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
_CODE = ["src/farina", "workflow/scripts", "rules", "envs/requirements.txt"]


def _kept(path: str, **flags: bool) -> dict[str, Any]:
    """DVC would otherwise delete an output before its stage runs, and with it every finished step."""
    return {path: {"persist": True, **flags}}


def dvc_pipeline(project: Project) -> str:
    graphs = []
    for name in project.study_names():
        try:
            (graph := Graph(project, name)).study  # noqa: B018
        except FarinaError:  # its own run will say what is wrong
            continue
        graphs.append(graph)
    is_checkout = project.root.resolve() == PACKAGE.parent.parent or (project.root / _CODE[0]).is_dir()
    # Outside a checkout there is no source to depend on, so the installed software is named in the command.
    software = "" if is_checkout else f" software={value_hash([code_hash(), package_versions()])[:12]}"
    stages: dict[str, Any] = {}
    if any(graph.is_simulated_here for graph in graphs):
        script = ["workflow/scripts/simulate_tables.py", SIMULATION_SOURCE] * is_checkout
        stages["simulate"] = {
            "cmd": "snakemake --cores 1 simulate_tables",
            "deps": script or ["Snakefile"],
            "outs": [_kept(SIMULATED)],
        }
    files = {
        graph.name: {
            "study": project.study_file(graph.name).name,
            "table": graph.study.table,
            "also": graph.study.network or "Snakefile",
        }
        for graph in graphs
    }
    stages["study"] = {
        "foreach": files,
        "do": {
            "cmd": f"snakemake --cores all --config \"study='${{key}}'\"{software}",
            "deps": ["${item.table}", "${item.also}", *_CODE * is_checkout],
            "params": [{"studies/${item.study}": None}],
            "outs": [_kept("results/${key}")],
            "metrics": [_kept("results/${key}.metrics.json", cache=False)],
        },
    }
    parity = {"template": "scatter", "x": "measured", "y": "predicted"}
    plots = [
        {f"results/{graph.name}/tables/predictions.csv": dict(parity)} for graph in graphs if not graph.study.repeat
    ]
    return GENERATED + yaml.safe_dump(
        {"stages": stages, "plots": plots}, sort_keys=False, allow_unicode=True, width=120
    )


def refresh_dvc_pipeline(project: Project) -> None:
    path = project.root / "dvc.yaml"
    if (
        path.exists()
        and (old := path.read_text("utf-8")).startswith(GENERATED)
        and old != (new := dvc_pipeline(project))
    ):
        project.write(path, new)


def initialize(project: Project) -> list[str]:
    """Add what is missing and leave what exists. Returns what was added."""
    root = project.root
    files = {
        "Snakefile": _SNAKEFILE,
        "dvc.yaml": dvc_pipeline(project),
        ".dvc/config": _DVC_CONFIG,
        ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
    }
    files |= {
        path.relative_to(WORKFLOW).as_posix(): path.read_text() for path in sorted(WORKFLOW.glob("profiles/*/*.yaml"))
    }
    added = [name for name in files if not (root / name).exists()]
    for name in added:
        project.write(root / name, files[name])
    refresh_dvc_pipeline(project)
    for folder in ("studies", "data/raw"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    ignore = root / ".gitignore"
    present = ignore.read_bytes().splitlines() if ignore.exists() else []
    if missing := [line.encode() for line in _IGNORED if line.encode() not in present]:
        project.write(ignore, b"\n".join([*present, *missing, b""]))
    if (
        shutil.which("git")
        and subprocess.run(["git", "rev-parse"], cwd=root, capture_output=True, check=False).returncode
    ):
        subprocess.run(["git", "init", "--quiet"], cwd=root, capture_output=True, check=False)
        added.append("a Git repository, which DVC needs")
    return added


def _dvc_hash(path: Path) -> str | None:
    if not path.is_dir():
        return file_hash(path, "md5")
    files = sorted((file.relative_to(path).as_posix(), file) for file in path.rglob("*") if file.is_file())
    entries = [{"md5": file_hash(file, "md5"), "relpath": name} for name, file in files]
    return hashlib.md5(json.dumps(entries, sort_keys=True).encode(), usedforsecurity=False).hexdigest() + ".dir"


def differences_from_lock(graph: Graph) -> tuple[list[str], list[str]] | None:
    """The data files, and the results, that are not as dvc.lock records them. None if it lacks the study."""
    path = graph.project.root / "dvc.lock"
    try:
        stage = yaml.safe_load(path.read_bytes())["stages"].get(f"study@{graph.name}") if path.exists() else None
        if stage is None:
            return None
        data = [entry for entry in stage["deps"] if entry["path"] in graph.provenance["files"]]
        changed = [
            [e["path"] for e in entries if _dvc_hash(graph.project.root / e["path"]) != e["md5"]]
            for entries in (data, stage["outs"])
        ]
    except (yaml.YAMLError, KeyError, TypeError, AttributeError):
        raise FarinaError(f"{path} is damaged. Restore it from Git, or write it again with 'dvc repro'.") from None
    return changed[0], changed[1]
