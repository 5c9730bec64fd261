"""The jobs of one study, and which of them have to run.

Modification times are never trusted. A job's key is a hash of its settings, its code and the content of its inputs.
It is fresh if its receipt holds that key, and the files that the receipt lists have their recorded hashes.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from farina.errors import FarinaError
from farina.pipeline.hashes import code_hash, file_hash, package_versions, script_hashes, software_hash, value_hash
from farina.pipeline.keeping import keep, tell
from farina.pipeline.project import Project, safe_name
from farina.pipeline.receipts import Receipt
from farina.pipeline.stage import Stage
from farina.pipeline.stages import STAGES, WRITE_REPORT
from farina.provenance import Provenance
from farina.study import SIMULATED, Study
from farina.study_file import load_study


@dataclass(frozen=True)
class Job:
    """A stage, or one shard of it."""

    stage: Stage
    shard: int = 0
    shards: int = 1

    @property
    def name(self) -> str:
        return f"{self.stage.name}-{self.shard}" if self.stage.shards else self.stage.name

    @property
    def output(self) -> str:
        """Its main file, by its path in the study's folder."""
        if self.stage.gives is None:
            return self.stage.publishes[0]
        return "work/" + self.stage.gives.name.format(shard=self.shard)

    def __reduce__(self) -> tuple[object, ...]:
        """For another process, which has the declarations itself."""
        return _job_of, (self.stage.name, self.shard, self.shards)


def _job_of(stage: str, shard: int, shards: int) -> Job:
    return Job(STAGES[stage], shard, shards)


class StudyJobs:
    """The study file and its sources are read once, so each run makes a new one of these."""

    def __init__(self, project: Project, name: str) -> None:
        self.project = project
        self.name = name
        self.study: Study = load_study(project.study_file(name))

    @property
    def results(self) -> Path:
        """Receipts list files from here, because the metrics that Git keeps lie beside a study's folder."""
        return self.project.results("")

    @property
    def folder(self) -> Path:
        return self.project.results(self.name)

    @property
    def is_simulated_here(self) -> bool:
        return self.study.table.startswith(f"{SIMULATED}/")

    @property
    def table_bytes(self) -> int:
        """0 for a simulated table, so that the jobs are the same before and after it is made."""
        table = self.project.root / self.study.table
        return table.stat().st_size if table.is_file() and not self.is_simulated_here else 0

    def require_sources(self) -> None:
        sources = {"table": self.study.table, "network": self.study.network}
        if self.study.confirmation_file != self.study.table:
            sources["confirmation table"] = self.study.confirmation_file
        if self.is_simulated_here:
            del sources["table"]
        for setting, path in sources.items():
            if path is not None and not (self.project.root / path).is_file():
                raise FarinaError(
                    f"{self.project.study_file(self.name)}: its {setting} '{path}' does not exist. Give the path from "
                    "the folder that holds studies/, or fetch the file with 'dvc pull'."
                )

    @cached_property
    def jobs(self) -> list[Job]:
        """Each after those that it reads from."""
        jobs = []
        for stage in STAGES.values():
            if stage.is_part_of(self.study):
                shards = stage.shards(self.study, self.table_bytes) if stage.shards else 1
                jobs += [Job(stage, shard, shards) for shard in range(shards)]
        return jobs

    def of_stage(self, name: str) -> list[Job]:
        return [job for job in self.jobs if job.stage.name == name]

    def before(self, job: Job) -> list[Job]:
        return [other for other in self.jobs if other.stage.gives in job.stage.takes]

    @cached_property
    def provenance(self) -> Provenance:
        return Provenance(
            files={path: file_hash(self.project.root / path) for path in self.study.files},
            settings=value_hash(self.study.model_dump(mode="json")),
            code=code_hash(),
            packages=package_versions(),
            seed=self.study.seed,
        )

    def receipt_file(self, job: Job) -> Path:
        return self.folder / "work" / "receipts" / f"{job.name}.json"

    def receipt(self, job: Job) -> Receipt | None:
        return Receipt.read(self.receipt_file(job))

    def _output_hash(self, job: Job) -> str | None:
        receipt = self.receipt(job)
        return receipt.files.get(f"{self.name}/{job.output}") if receipt else None

    def key(self, job: Job) -> str:
        stage = job.stage
        sources = filter(None, (getattr(self.study, setting) for setting in stage.sources))
        return value_hash(
            {
                "job": [job.name, job.shards],
                "settings": stage.values_in(self.study),
                "sources": [self.provenance.files[path] for path in sources],
                "inputs": [self._output_hash(other) for other in self.before(job)],
                "software": software_hash(stage.layer),
                # The report prints the hash of all code.
                "script": self.provenance.code if stage is WRITE_REPORT else script_hashes()[f"{stage.name}.py"],
            }
        )

    def has_current_receipt(self, job: Job) -> bool:
        """Quicker than `is_fresh`, since it does not look at the job's files."""
        receipt = self.receipt(job)
        return receipt is not None and receipt.key == self.key(job)

    def is_fresh(self, job: Job) -> bool:
        """Given the files of the jobs before it as they are now."""
        receipt = self.receipt(job)
        return receipt is not None and receipt.holds(self.key(job), self.results)

    def stale(self) -> list[Job]:
        """The jobs that are not fresh, and all that follow from them."""
        stale: list[Job] = []
        for job in self.jobs:
            if any(other in stale for other in self.before(job)) or not self.is_fresh(job):
                stale.append(job)
        return stale

    def check_unchanged_before(self, job: Job) -> None:
        """For a job in a process of its own, which may have been planned before an edit."""
        needed = [job]
        for other in reversed(self.jobs):
            if any(other in self.before(later) for later in needed):
                needed.append(other)
                if not self.has_current_receipt(other):
                    raise FarinaError(
                        f"The study '{self.name}', its table or the software changed during the run. Run it again."
                    )


def open_study(file: Path, replace: bool = False) -> StudyJobs:
    """A study file that lies outside a folder studies/ is first copied into the current folder's."""
    if not file.is_file():
        raise FarinaError(f"{file}: there is no such file. Check the name and the folder.")
    if own_project := Project.holding(file):
        return StudyJobs(own_project, file.stem)
    load_study(file)
    project = Project()
    target = project.root / "studies" / f"{safe_name(file.stem)}.yaml"
    if file_hash(target) not in (None, file_hash(file)):
        if not replace:
            raise FarinaError(
                f"{target} already exists and is a different study. Rename yours, or pass --force to replace it."
            )
        tell(f"The earlier {target} is kept as {keep(project, target)}.")
    project.write(target, file.read_bytes())
    return StudyJobs(project, target.stem)
