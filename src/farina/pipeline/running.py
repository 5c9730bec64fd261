"""Running jobs in this process: one, as a rule of the workflow does, or all of a study's in a plain loop."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from typing import TYPE_CHECKING, Any

from farina.parallel import Watcher, available_cores, one_blas_thread, unwatched
from farina.pipeline.jobs import Job, StudyJobs
from farina.pipeline.project import SCRIPTS, Project
from farina.pipeline.project_jobs import SIMULATE_TABLES, WRITE_INDEX, ProjectJob
from farina.pipeline.receipts import Delivery

if TYPE_CHECKING:
    from farina.pipeline.work_files import ByPart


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


def run_job(
    study: StudyJobs, job: Job, threads: int, watcher: Watcher = unwatched, parsed: "dict[Job, ByPart] | None" = None
) -> None:
    from farina.pipeline.workspace import Workspace

    threads = min(threads, available_cores())
    workspace = Workspace(study, job, threads=threads, watcher=watcher, parsed={} if parsed is None else parsed)
    script_main(job.stage.name)(workspace)
    workspace.finish()


def watcher_of(study: StudyJobs, job: Job, listener: Listener | None) -> Watcher:
    """For a job that starts now, which the listener is told."""

    def watcher(share: float) -> None:
        if listener:
            listener(Progress.of(study, job, share))

    watcher(0.0)
    return watcher


def _run_jobs(study: StudyJobs, jobs: list[Job], cores: int, listener: Listener | None) -> None:
    parsed: dict[Job, ByPart] = {}
    for job in jobs:
        if not study.is_fresh(job):  # a job before it may have run, but given the same bytes
            run_job(study, job, cores, watcher_of(study, job, listener), parsed)


def make_sources(study: StudyJobs) -> None:
    study.require_sources()
    if study.is_simulated_here and not SIMULATE_TABLES.is_fresh(study.project):
        run_project_job(study.project, SIMULATE_TABLES)


def run_study(study: StudyJobs, cores: int, listener: Listener | None = None) -> None:
    """Bring a study's results up to date. The caller holds its lock."""
    project = study.project
    make_sources(study)
    if stale := study.stale():
        with one_blas_thread():
            _run_jobs(study, stale, cores, listener)
    if not WRITE_INDEX.is_fresh(project):
        run_project_job(project, WRITE_INDEX)
