"""What the Snakefile asks: which studies and files, which of them are outdated, and what resources they need."""

import atexit
import re
import sys
from contextlib import ExitStack, suppress
from functools import cached_property

from farina.pipeline.jobs import Job, StudyJobs
from farina.pipeline.project import PACKAGE, SIMULATION_SOURCE, Project
from farina.pipeline.project_jobs import REPLICATION_TEMPLATE, SIMULATE_TABLES, WRITE_INDEX, WRITE_REPLICATION
from farina.pipeline.stages import STAGES
from farina.study import SIMULATED

INDEX = "results/index.html"
REPLICATION = "docs/replication.md"


def _path(study: StudyJobs, job: Job) -> str:
    return (study.folder / job.output).as_posix()


def _pattern(published: str) -> str:
    """A regular expression for a published file of a study, or of one of its parts."""
    return "(?:[^/]+/)?" + re.escape(published).replace(r"\*", "[^/]*")


def job_command(is_in_conda: bool) -> list[str]:
    """With -P, a script in the user's folder cannot pass for a library."""
    if is_in_conda:
        return ["python", "-P", str(PACKAGE / "pipeline" / "standalone.py")]
    return [sys.executable, "-P", "-m", "farina.pipeline"]


def _study_called(chosen: object, names: list[str]) -> str:
    """Snakemake turns `--config study=007` into the number 7."""
    if str(chosen) in names:
        return str(chosen)
    for name in names:
        with suppress(ValueError):
            if float(name) == float(str(chosen)):
                return name
    return str(chosen)


class Studies:
    def __init__(self, chosen: object = None) -> None:
        """Every study of the current folder, or the `chosen` one. It writes nothing."""
        self.project = Project()
        self._is_complete = chosen is None
        names = self.project.study_names()
        self.names = names if chosen is None else [_study_called(chosen, names)]
        self._studies = {name: StudyJobs(self.project, name) for name in self.names}
        for study in self._studies.values():
            study.require_sources()

    def lock(self) -> None:
        """Until this process ends."""
        locks = ExitStack()
        atexit.register(locks.close)
        for name in self.names:
            locks.enter_context(self.project.locked(name))

    @property
    def pages(self) -> list[str]:
        has_replication = self._is_complete and (self.project.root / REPLICATION_TEMPLATE).exists()
        return [INDEX, REPLICATION] if has_replication else [INDEX]

    @property
    def simulation_sources(self) -> list[str]:
        return [SIMULATION_SOURCE] if (self.project.root / SIMULATION_SOURCE).exists() else []

    @property
    def simulated_tables(self) -> list[str]:
        names = ["farinograph", "walnut", "grain"] if self.simulation_sources else ["farinograph", "walnut"]
        return [f"{SIMULATED}/{name}_simulated.csv" for name in names]

    def table(self, study: str) -> str:
        return self._studies[study].study.table

    def network(self, study: str) -> list[str]:
        path = self._studies[study].study.network
        return [path] if path else []

    def confirmations(self, study: str) -> list[str]:
        path = self._studies[study].study.confirmation_file
        return [path] if path else []

    def outputs(self, study: str, stage: str) -> list[str]:
        """A file for each shard of the stage; none if the study has no such stage."""
        jobs = self._studies[study]
        return [_path(jobs, job) for job in jobs.of_stage(stage)]

    def inputs(self, study: str, stage: str) -> list[str]:
        jobs = self._studies[study]
        return [_path(jobs, job) for job in jobs.before(jobs.of_stage(stage)[0])]

    def everywhere(self, stage: str) -> list[str]:
        return [path for name in self.names for path in self.outputs(name, stage)]

    @property
    def published_pattern(self) -> str:
        """Matches what the stages publish, except the study's own report, which is a rule's output."""
        patterns = [_pattern(published) for stage in STAGES.values() for published in stage.publishes]
        return rf"(?!report\.html)(?:{'|'.join(patterns)})"

    def publisher(self, study: str, file: str) -> list[str]:
        """The outputs of the stage that publishes `file`."""
        stages = [stage for stage in STAGES.values() if any(re.fullmatch(_pattern(p), file) for p in stage.publishes)]
        return self.outputs(study, stages[0].name)

    @cached_property
    def outdated(self) -> list[str]:
        """The outputs of every job that has to run."""
        files = []
        is_simulated = SIMULATE_TABLES.is_fresh(self.project)
        for study in self._studies.values():
            stale = study.jobs if study.is_simulated_here and not is_simulated else study.stale()
            files += [_path(study, job) for job in stale]
        pages = {INDEX: WRITE_INDEX, REPLICATION: WRITE_REPLICATION}
        files += [page for page, job in pages.items() if files or not job.is_fresh(self.project)]
        return files if is_simulated else files + self.simulated_tables

    def shard_threads(self, study: str, cores: int) -> int:
        return max(1, cores // len(self.outputs(study, "sweep_candidates")))

    def _megabytes(self, study: str) -> float:
        return self._studies[study].table_bytes / 2**20

    def memory_mb(self, study: str, attempt: int) -> int:
        return int((1500 + 200 * self._megabytes(study)) * attempt)

    def minutes(self, study: str, attempt: int) -> int:
        searching = self._studies[study].study.networks_per_search / 2000
        return int((15 + searching) * (1 + self._megabytes(study)) * attempt)

    def headlines(self) -> str:
        return "\n".join(map(self.project.headline, self.names))
