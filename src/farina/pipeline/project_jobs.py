"""The jobs that serve all studies: the simulated tables, the index of reports, and the replication page."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from farina.pipeline.hashes import code_hash, file_hash, package_versions, script_hashes, value_hash
from farina.pipeline.project import SIMULATION_SOURCE, Project
from farina.pipeline.receipts import Receipt
from farina.study import SIMULATED

REPLICATION_TEMPLATE = "docs/templates/replication.md"


@dataclass(frozen=True, kw_only=True)
class ProjectJob:
    """Its script's `main` takes the project, and returns the content of each file by its path from `folder`."""

    name: str
    folder: str
    receipt: str
    follows_from: Callable[[Project], object]

    def key(self, project: Project) -> str:
        return value_hash(self.follows_from(project))

    def receipt_file(self, project: Project) -> Path:
        return project.root / self.receipt

    def is_fresh(self, project: Project) -> bool:
        receipt = Receipt.read(self.receipt_file(project))
        return receipt is not None and receipt.holds(self.key(project), project.root / self.folder)


def _simulation(project: Project) -> object:
    source = file_hash(project.root / SIMULATION_SOURCE)
    return [script_hashes()["simulate_tables.py"], source, package_versions()["numpy"]]


def _reports(project: Project) -> object:
    receipts = {name: project.results(name) / "work/receipts/write_report.json" for name in project.study_names()}
    return [code_hash(), {name: file_hash(path) for name, path in receipts.items()}]


SIMULATE_TABLES = ProjectJob(
    name="simulate_tables",
    folder=SIMULATED,
    receipt=f"{SIMULATED}/receipt.json",
    follows_from=_simulation,
)
WRITE_INDEX = ProjectJob(
    name="write_index",
    folder=".",
    receipt="results/.write_index.json",
    follows_from=_reports,
)
WRITE_REPLICATION = ProjectJob(
    name="write_replication",
    folder=".",
    receipt="results/.write_replication.json",
    follows_from=lambda project: [_reports(project), file_hash(project.root / REPLICATION_TEMPLATE)],
)
PROJECT_JOBS = {job.name: job for job in (SIMULATE_TABLES, WRITE_INDEX, WRITE_REPLICATION)}
