"""Proving that a study's results follow from its table. `results/` is only ever read."""

import json
import math
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from farina.errors import FarinaError
from farina.pipeline.graph import RENDERING, Graph, Receipt
from farina.pipeline.launch import run_workflow
from farina.pipeline.project import SIMULATION_SOURCE, Project
from farina.pipeline.versioning import differences_from_lock

TOLERANCE = 1e-6
_NUMBER = re.compile(rb"(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)")


@dataclass(frozen=True)
class Finding:
    subject: str
    verdict: str
    passes: bool


def _listed(graph: Graph, jobs: list[str]) -> list[str]:
    return sorted(name for job in jobs if (receipt := Receipt.read(graph.receipt(job))) for name in receipt.files)


def check_records(graph: Graph) -> Iterator[Finding]:
    """Every recorded hash against what is on the disk now."""
    folder, now = graph.project.results(graph.name), graph.provenance
    try:
        then = dict(json.loads((folder / "provenance.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        raise FarinaError(
            f"{folder / 'provenance.json'} is missing or damaged. Run the study, or fetch its results with 'dvc pull'."
        ) from None
    recorded = then.get("files")
    for path, digest in now["files"].items():
        if not isinstance(recorded, dict) or recorded.get(path) != digest:
            yield Finding(path, "different from the file that the results were made from", False)
    if then.get("settings") != now["settings"]:
        yield Finding(
            str(graph.project.study_file(graph.name)),
            "different from the settings that the results were made with",
            False,
        )
    if (then.get("code"), then.get("packages")) != (now["code"], now["packages"]):
        yield Finding(
            "software",
            f"different from the versions in {folder / 'provenance.json'}; audit with those, or run the study again",
            False,
        )
    for job in graph.upstream:
        receipt = Receipt.read(graph.receipt(job))
        if receipt is None:
            yield Finding(str(graph.receipt(job)), "missing or damaged", False)
        for name in receipt.damaged(graph.results) if receipt else []:
            yield Finding(
                f"results/{name}",
                "different from its recorded hash" if (graph.results / name).exists() else "missing",
                False,
            )
    if locked := differences_from_lock(graph):
        data, results = locked
        yield from (
            Finding(path, "different from dvc.lock; if that is intended, run 'dvc repro'", False) for path in data
        )
        # Results that were rebuilt on another machine or after an edit are judged by the recomputation.
        yield from (Finding(path, "newer than dvc.lock; 'dvc repro' records it", True) for path in results)
        if not data and not results:
            yield Finding("dvc.lock", "agrees", True)


def _nearly_equal(first: Path, second: Path) -> bool:
    if first.suffix == ".npy":
        import numpy as np

        a, b = np.load(first), np.load(second)
        return a.shape == b.shape and np.allclose(a, b, rtol=TOLERANCE, atol=0, equal_nan=True)
    one, other = _NUMBER.split(first.read_bytes()), _NUMBER.split(second.read_bytes())
    numbers = zip(one[1::2], other[1::2], strict=False)
    return one[::2] == other[::2] and all(
        math.isclose(float(x), float(y), rel_tol=TOLERANCE, abs_tol=1e-12) for x, y in numbers
    )


def _compare(graph: Graph, fresh: Graph, jobs: list[str], tolerant: bool) -> Iterator[Finding]:
    for name in sorted({*_listed(graph, jobs), *_listed(fresh, jobs)}):
        kept, again = graph.results / name, fresh.results / name
        both = kept.is_file() and again.is_file()
        if both and kept.read_bytes() == again.read_bytes():
            yield Finding(f"results/{name}", "identical", True)
        elif both and tolerant and _nearly_equal(kept, again):
            yield Finding(f"results/{name}", f"equal within a relative tolerance of {TOLERANCE:g}", True)
        else:
            yield Finding(f"results/{name}", "different", False)


def recompute(graph: Graph, cores: int) -> list[Finding]:
    with tempfile.TemporaryDirectory(prefix="farina-audit-") as scratch:
        # Deep enough that a table given as ../../table.csv still lands inside the scratch folder.
        depth = max(Path(path).parts.count("..") for path in graph.provenance["files"])
        fresh = Graph(Project(Path(scratch, *["project"] * (depth + 1))), graph.name)
        for path in [
            f"studies/{graph.project.study_file(graph.name).name}",
            SIMULATION_SOURCE,
            *graph.provenance["files"],
        ]:
            if not Path(path).is_absolute() and (graph.project.root / path).exists():
                fresh.project.write(fresh.project.root / path, (graph.project.root / path).read_bytes())
        run_workflow(fresh, cores)
        findings = list(_compare(graph, fresh, [job for job in graph.upstream if job not in RENDERING], tolerant=True))
        if all(f.passes for f in findings) and any(f.verdict != "identical" for f in findings):
            # Pictures and workbooks have no tolerance, so they are drawn again from the recorded numbers.
            shutil.copytree(graph.project.results(graph.name), fresh.project.results(graph.name), dirs_exist_ok=True)
            shutil.copy(graph.results / f"{graph.name}.metrics.json", fresh.results)
            for job in RENDERING:
                fresh.receipt(job).unlink()
            run_workflow(fresh, cores)
        return findings + list(_compare(graph, fresh, list(RENDERING), tolerant=False))


def audit(graph: Graph, cores: int) -> list[Finding]:
    findings = list(check_records(graph))
    return findings + recompute(graph, cores) if all(finding.passes for finding in findings) else findings
