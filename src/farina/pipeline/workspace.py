"""All that a stage's script can reach: its settings, the results that it takes, and a place for what it gives."""

import json
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from farina.parallel import Watcher, step_of
from farina.pipeline import receipts, work_files
from farina.pipeline.jobs import Job, StudyJobs
from farina.pipeline.stages import WRITE_REPORT
from farina.pipeline.work_files import WHOLE, ByPart
from farina.provenance import Provenance
from farina.tables.writing import Result

Wanted = TypeVar("Wanted", bound=Result)


def readable_json(value: Any) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


class Workspace:
    """Nothing is written until `finish`, so a job that fails leaves earlier results whole."""

    def __init__(
        self, study: StudyJobs, job: Job, *, threads: int, watcher: Watcher, parsed: dict[Job, ByPart]
    ) -> None:
        """`parsed` keeps the work files that were read, for the later jobs of the same run."""
        self.settings = job.stage.handed(study.study)
        self.project_folder = study.project.root
        self.name = study.name
        self.job = job
        self.threads = threads
        self.watcher = watcher
        self._study = study
        self._key = study.key(job)
        self._parsed = parsed
        self._given: ByPart = {}
        self._files: dict[str, bytes] = {}

    @property
    def provenance(self) -> Provenance:
        assert self.job.stage is WRITE_REPORT, "only the report's key covers all that provenance names"
        return self._study.provenance

    def part(self, folder: str) -> "Part":
        return Part(self, folder, self.watcher)

    @property
    def whole(self) -> "Part":
        return self.part(WHOLE)

    @cached_property
    def repeats(self) -> list["Part"]:
        """The parts of a repeated study."""
        first = self._study.before(self.job)[0]  # the table's own file, which has every part
        folders = [folder for folder in self._read(first) if folder != WHOLE]
        return [Part(self, folder, step_of(self.watcher, k, len(folders))) for k, folder in enumerate(folders)]

    @property
    def parts(self) -> list["Part"]:
        """What gets modelled: the parts of a repeated study, or else the whole."""
        return self.repeats or [self.whole]

    def taken(self, kind: type[Result] | None = None) -> list[ByPart]:
        """The work files that the stage takes, or those of them that hold one kind of result."""
        if kind and not any(work_files.holds(file, kind) for file in self.job.stage.takes):
            raise LookupError(f"the stage '{self.job.stage.name}' does not declare that it takes a {kind.__name__}")
        jobs = self._study.before(self.job)
        return [self._read(job) for job in jobs if kind is None or work_files.holds(job.stage.gives, kind)]

    def _read(self, job: Job) -> ByPart:
        assert job.stage.gives
        if job not in self._parsed:
            self._parsed[job] = work_files.from_bytes(job.stage.gives, (self._study.folder / job.output).read_bytes())
        return self._parsed[job]

    def give(self, folder: str, result: Result) -> None:
        self._given[folder] = result

    def publish(self, folder: str, name: str, content: bytes | str) -> None:
        if not self.job.stage.may_publish(name):
            raise LookupError(f"the stage '{self.job.stage.name}' does not declare that it publishes {name}")
        self._files[Path(self.name, folder, name).as_posix()] = _encoded(content)

    def published(self, folder: str) -> list[str]:
        """The files for people that the jobs before this one wrote, and this one so far, by their paths in `folder`."""
        study = self._study
        names = receipts.listed_in(map(study.receipt_file, study.before(self.job))) | self._files.keys()
        start = Path(self.name, folder).as_posix() + "/"
        inside = [name for name in names if name.startswith(start) and not name.startswith(f"{self.name}/work/")]
        return sorted(name.removeprefix(start) for name in inside)

    def publish_beside(self, suffix: str, content: str) -> None:
        """A file next to the study's folder, where Git can keep it while DVC keeps the folder."""
        self._files[f"{self.name}.{suffix}"] = content.encode()

    @property
    def _journals(self) -> Path:
        return self._study.project.state(self.name) / self.job.name

    def journal(self, name: str) -> Path:
        """Where a search notes its progress, so that it can resume after a kill."""
        return self._journals / f"{self._key[:16]}-{name}.jsonl"

    def files(self) -> dict[str, bytes]:
        """All that the script gave and published, by path from results/."""
        if file := self.job.stage.gives:
            return self._files | {f"{self.name}/{self.job.output}": work_files.to_bytes(file, self._given)}
        return self._files

    def finish(self, files: dict[str, bytes]) -> None:
        """Write the job's `files`, whichever process computed them."""
        study = self._study
        own = study.receipt_file(self.job)
        delivery = receipts.Delivery(study.project, study.results, list(own.parent.glob("*.json")))
        self._remove_outdated(delivery, set(files))
        delivery.write(files, own, self._key)
        self._remove_receipts_of_jobs_gone()
        shutil.rmtree(self._journals, ignore_errors=True)

    @cached_property
    def _gone(self) -> set[Path]:
        """At the study's end, the receipts of jobs that it no longer has."""
        study = self._study
        if self.job != study.jobs[-1]:
            return set()
        return set(study.receipt_file(self.job).parent.glob("*.json")) - set(map(study.receipt_file, study.jobs))

    def _remove_outdated(self, delivery: receipts.Delivery, written: set[str]) -> None:
        """What this job once wrote and no longer does, and what jobs that are gone left behind."""
        study = self._study
        own = study.receipt_file(self.job)
        others = set(map(study.receipt_file, study.jobs)) - {own}
        still_wanted = written | receipts.listed_in(others)
        delivery.remove(receipts.listed_in({own, *self._gone}) - still_wanted)

    def _remove_receipts_of_jobs_gone(self) -> None:
        for path in self._gone:
            path.unlink()


def _encoded(content: bytes | str) -> bytes:
    return content.encode() if isinstance(content, str) else content


@dataclass(frozen=True)
class Part:
    """One folder of results, as a job sees it."""

    workspace: Workspace
    folder: str
    watcher: Watcher

    def read_all(self, kind: type[Wanted]) -> list[Wanted]:
        """One for each shard of the stage that gives it; none if the study has no such stage."""
        results = [by_part.get(self.folder) for by_part in self.workspace.taken(kind)]
        return [result for result in results if isinstance(result, kind)]

    def find(self, kind: type[Wanted]) -> Wanted | None:
        return next(iter(self.read_all(kind)), None)

    def read(self, kind: type[Wanted]) -> Wanted:
        (result,) = self.read_all(kind)
        return result

    def read_everything(self) -> list[Result]:
        return [by_part[self.folder] for by_part in self.workspace.taken() if self.folder in by_part]

    def give(self, result: Result) -> None:
        """Hand `result` to later stages, and publish its tables."""
        self.workspace.give(self.folder, result)
        for name, table in result.tables().items():
            self.publish(f"tables/{name}.csv", table.csv())

    def publish(self, name: str, content: bytes | str) -> None:
        self.workspace.publish(self.folder, name, content)

    def published(self) -> list[str]:
        return self.workspace.published(self.folder)

    def publish_all(self, files: dict[str, bytes | str]) -> None:
        for name, content in files.items():
            self.publish(name, content)
