"""Running jobs: one, as a rule of the workflow does, or all of a study's in a plain loop."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from typing import TYPE_CHECKING, Any

from farina.parallel import Watcher, available_cores, one_blas_thread, unwatched
from farina.pipeline.jobs import Job, StudyJobs
from farina.pipeline.project import SCRIPTS, Project
from farina.pipeline.project_jobs import SIMULATE_TABLES, WRITE_INDEX, ProjectJob
from farina.pipeline.receipts import Delivery
from farina.pipeline.second_process import MOST_TABLE_BYTES, Files, SecondProcess

if TYPE_CHECKING:
    from farina.pipeline.work_files import ByPart
    from farina.pipeline.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Progress:
    """How far a run is.

    Attributes
    ----------
    stage
        The name of the stage that is running, such as "sweep_candidates".
    label
        The same in words, such as "training candidates".
    done, total
        How many of the study's steps lie before this one, and how many it has.
    share
        Of this step, from 0 to 1.
    """

    stage: str
    label: str
    done: int
    total: int
    share: float

    @staticmethod
    def of(study: StudyJobs, job: Job, share: float = 0.0) -> "Progress":
        done = study.jobs.index(job)
        return Progress(stage=job.stage.name, label=job.stage.label, done=done, total=len(study.jobs), share=share)

    @property
    def fraction(self) -> float:
        """Of the whole run, with every step counted alike."""
        return (self.done + self.share) / self.total


Listener = Callable[[Progress], object]


@cache
def script_main(name: str) -> Callable[..., Any]:
    """The function `main` of a script in workflow/scripts/. runpy would change sys.argv for all threads."""
    spec = spec_from_file_location(name, SCRIPTS / f"{name}.py")
    assert spec is not None
    assert spec.loader is not None
    script = module_from_spec(spec)
    spec.loader.exec_module(script)
    main: Callable[..., Any] = script.main
    return main


def run_project_job(project: Project, job: ProjectJob) -> None:
    key = job.key(project)
    files = {name: text.encode() for name, text in script_main(job.name)(project).items()}
    receipt = job.receipt_file(project)
    Delivery(project, project.root / job.folder, [receipt]).write(files, receipt, key)


def _workspace(study: StudyJobs, job: Job, threads: int, watcher: Watcher, parsed: "dict[Job, ByPart]") -> "Workspace":
    from farina.pipeline.workspace import Workspace

    return Workspace(study, job, threads=min(threads, available_cores()), watcher=watcher, parsed=parsed)


def computed(study: StudyJobs, job: Job, threads: int, watcher: Watcher, parsed: "dict[Job, ByPart]") -> "Workspace":
    """Nothing is written yet."""
    workspace = _workspace(study, job, threads, watcher, parsed)
    script_main(job.stage.name)(workspace)
    return workspace


def run_job(
    study: StudyJobs, job: Job, threads: int, watcher: Watcher = unwatched, parsed: "dict[Job, ByPart] | None" = None
) -> None:
    workspace = computed(study, job, threads, watcher, {} if parsed is None else parsed)
    workspace.finish(workspace.files())


def watcher_of(study: StudyJobs, job: Job, listener: Listener | None) -> Watcher:
    def watcher(share: float) -> None:
        if listener:
            listener(Progress.of(study, job, share))

    return watcher


@dataclass
class _Run:
    """Jobs in their order. One that is handed to the second process is collected when another needs it."""

    study: StudyJobs
    cores: int
    listener: Listener | None
    second: SecondProcess | None
    _parsed: "dict[Job, ByPart]" = field(default_factory=dict)
    _handed_over: "dict[Job, Future[Files | None]]" = field(default_factory=dict)

    def through(self, jobs: list[Job]) -> None:
        for job in jobs:
            watcher = watcher_of(self.study, job, self.listener)
            self._collect(self.study.before(job), watcher)
            if self.study.is_fresh(job):  # a job before it may have run, but given the same bytes
                continue
            watcher(0.0)
            if self.second and job.stage.runs_aside:
                threads = self.cores if job == jobs[-1] else max(1, self.cores // 2)
                self._handed_over[job] = self.second.submit(self.study, job, threads)
            else:
                run_job(self.study, job, self.cores, watcher, self._parsed)
        self._collect(jobs, watcher_of(self.study, jobs[-1], self.listener))

    def _collect(self, jobs: list[Job], watcher: Watcher) -> None:
        for job in [job for job in jobs if job in self._handed_over]:
            assert self.second
            files = self.second.wait_for(self._handed_over.pop(job), watcher)
            if files is None:
                run_job(self.study, job, self.cores, watcher, self._parsed)
            else:
                _workspace(self.study, job, self.cores, watcher, self._parsed).finish(files)


def make_sources(study: StudyJobs) -> None:
    study.require_sources()
    if study.is_simulated_here and not SIMULATE_TABLES.is_fresh(study.project):
        run_project_job(study.project, SIMULATE_TABLES)


def run_study(
    study: StudyJobs, cores: int, listener: Listener | None = None, second: SecondProcess | None = None
) -> None:
    """Bring a study's results up to date. The caller holds its lock."""
    project = study.project
    make_sources(study)
    if second and study.table_bytes > MOST_TABLE_BYTES:
        second.close()
        second = None
    if stale := study.stale():
        if second:
            second.start()
        with one_blas_thread():
            _Run(study, cores, listener, second).through(stale)
    if not WRITE_INDEX.is_fresh(project):
        run_project_job(project, WRITE_INDEX)
