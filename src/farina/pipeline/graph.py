"""What each job's result follows from, as a key; and whether its receipt shows that result to be at hand.

Modification times are never trusted. A job is fresh only if its receipt holds the current key, the files
that it lists have their recorded hashes, and every job before it is fresh.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from farina.errors import FarinaError
from farina.pipeline.project import SIMULATED, SIMULATION_SOURCE, WORKFLOW, Project
from farina.pipeline.provenance import code_hash, file_hash, package_versions, value_hash
from farina.study import Study
from farina.study_file import load_study

PROCESS = ("goals", "optimize", "mixture", "confirmation", "response_surface")
# The settings that a job reads, beyond those of the jobs before it. Any other belongs to validation.
SETTINGS = {
    "split_rows": ("seed",),
    "sweep_candidates": ("preset", "training", "sweep", "network"),
    "evolve_networks": ("preset", "training", "sweep", "genetic"),
    "select_model": ("genetic", "initial_weights", "interval", "simulated"),
    "describe_table": ("trends", "comparisons"),
    "optimize_process": PROCESS,
    "write_report": ("title", "description", *PROCESS),
}
RENDERING = ("export_model", "write_report")
NETWORKS_PER_SHARD, TYPICAL_BYTES, MAX_SHARDS = 2500, 20_000, 64


@dataclass(frozen=True)
class Receipt:
    key: str
    files: dict[str, str]
    """Path from the receipt's folder of results -> SHA-256."""

    @staticmethod
    def read(path: Path) -> "Receipt | None":
        try:
            content = json.loads(path.read_bytes())
            receipt = Receipt(
                str(content["key"]), {str(name): str(digest) for name, digest in content["files"].items()}
            )
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return None
        # Listed files get deleted when they are outdated, so a list that points elsewhere is void.
        inside = all(
            not PurePosixPath(name).is_absolute() and ".." not in PurePosixPath(name).parts for name in receipt.files
        )
        return receipt if inside else None

    def text(self) -> str:
        return json.dumps({"key": self.key, "files": dict(sorted(self.files.items()))}, indent=1) + "\n"

    def damaged(self, folder: Path) -> list[str]:
        return [name for name, digest in self.files.items() if file_hash(folder / name) != digest]

    @staticmethod
    def holds(path: Path, key: str, folder: Path) -> bool:
        receipt = Receipt.read(path)
        return receipt is not None and receipt.key == key and not receipt.damaged(folder)


def simulation_key(project: Project) -> str:
    sources = [WORKFLOW / "workflow/scripts/simulate_tables.py", project.root / SIMULATION_SOURCE]
    return value_hash([*map(file_hash, sources), package_versions()["numpy"]])


@dataclass(frozen=True)
class Graph:
    project: Project
    name: str

    @cached_property
    def study(self) -> Study:
        return load_study(self.project.study_file(self.name))

    @property
    def results(self) -> Path:
        """Receipts list files from here, because the metrics that Git keeps lie beside a study's folder."""
        return self.project.results("")

    @property
    def table(self) -> Path:
        return self.project.root / self.study.table

    @property
    def is_simulated_here(self) -> bool:
        return self.study.table.startswith(f"{SIMULATED}/")

    def require_files(self) -> None:
        for key, path in (
            ("table", None if self.is_simulated_here else self.study.table),
            ("network", self.study.network),
        ):
            if path is not None and not (self.project.root / path).is_file():
                raise FarinaError(
                    f"{self.project.study_file(self.name)}: its {key} '{path}' does not exist. Give the path from the "
                    "folder that holds studies/, or fetch the file with 'dvc pull'."
                )

    @cached_property
    def shards(self) -> int:
        """By the work: networks, and the table's size. Results do not depend on it."""
        study, split = self.study, self.study.split
        size = (
            1.0
            if self.is_simulated_here or not self.table.is_file()
            else max(1.0, self.table.stat().st_size / TYPICAL_BYTES)
        )
        fits = 1 if split.test else (split.folds if isinstance(split.folds, int) else 5) * split.repeats + 1
        if study.sweep or study.network:
            return min(1 + int(study.swept_networks * fits * size / NETWORKS_PER_SHARD), MAX_SHARDS)
        # Small Gaussian processes hold Python's interpreter lock, so two processes beat two threads.
        return min(2 + int(len(study.outputs) * fits * size / 200), MAX_SHARDS)

    @cached_property
    def upstream(self) -> dict[str, list[str]]:
        """Each job, after the jobs that it reads from."""
        sweeps = [f"sweep_candidates-{shard}" for shard in range(self.shards)]
        genetic = ["evolve_networks"] * self.study.has_genetic_search
        process = ["optimize_process"] * bool(
            self.study.goals or self.study.confirmation or self.study.response_surface
        )
        return {
            "validate_table": [],
            "split_rows": ["validate_table"],
            "describe_table": ["validate_table"],
            "normalize_inputs": ["split_rows"],
            "fit_baselines": ["split_rows"],
            **{job: ["normalize_inputs"] for job in sweeps + genetic},
            "select_model": sweeps + genetic,
            "evaluate_models": ["select_model", "fit_baselines"],
            **{job: ["select_model"] for job in ["rank_inputs", *process, "export_model"]},
            "write_report": ["describe_table", "evaluate_models", "rank_inputs", *process, "export_model"],
        }

    @cached_property
    def provenance(self) -> dict[str, Any]:
        study = self.study
        files = {path: file_hash(self.project.root / path) for path in filter(None, [study.table, study.network])}
        settings = value_hash(study.model_dump(mode="json"))
        return {
            "files": files,
            "settings": settings,
            "code": code_hash(),
            "packages": package_versions(),
            "seed": study.seed,
        }

    @cached_property
    def keys(self) -> dict[str, str]:
        settings, later = self.study.model_dump(mode="json"), {name for names in SETTINGS.values() for name in names}
        first = [value for name, value in settings.items() if name not in later]
        root = [first, self.study.used_columns, *(self.provenance[part] for part in ("files", "code", "packages"))]
        keys: dict[str, str] = {}
        for job, before in self.upstream.items():
            own = [settings[name] for name in SETTINGS.get(job.partition("-")[0], ())]
            keys[job] = value_hash([job, self.shards * ("-" in job), own, [keys[other] for other in before] or root])
        return keys

    def receipt(self, job: str) -> Path:
        return self.project.results(self.name) / "work" / "receipts" / f"{job}.json"

    def stale(self) -> set[str]:
        stale: set[str] = set()
        for job, before in self.upstream.items():
            if stale.intersection(before) or not Receipt.holds(self.receipt(job), self.keys[job], self.results):
                stale.add(job)
        return stale
