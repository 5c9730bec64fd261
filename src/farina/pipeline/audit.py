"""Proving that a study's results follow from its table. `results/` is only ever read."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from farina.analysis.process import surfaces_of
from farina.analysis.rivals import rivals_of
from farina.errors import FarinaError
from farina.parallel import one_blas_thread
from farina.pipeline.agreement import TOLERANCE, files_agree
from farina.pipeline.equal_optima import are_equivalent
from farina.pipeline.jobs import Job, StudyJobs
from farina.pipeline.project import SIMULATION_SOURCE, Project
from farina.pipeline.receipts import listed_in
from farina.pipeline.running import Listener, make_sources, run_job, watcher_of
from farina.pipeline.stage import WorkFile
from farina.pipeline.stages import EXPERIMENT, GOALS, PROCESS, SELECTIONS
from farina.pipeline.versioning import differences_from_lock
from farina.pipeline.work_files import from_bytes
from farina.provenance import Provenance


class Outcome(Enum):
    """What the audit says of one file, and whether that passes."""

    IDENTICAL = ("identical", True)
    NEARLY_EQUAL = (f"equal within a relative tolerance of {TOLERANCE:g}", True)
    EQUIVALENT = ("from an optimum that is as good as the one found again", True)
    DIFFERENT = ("different", False)
    MISSING = ("missing", False)
    NO_RECEIPT = ("missing or damaged", False)
    EDITED = ("different from its recorded hash", False)
    OTHER_SOURCE = ("different from the file that the results were made from", False)
    OTHER_SETTINGS = ("different from the settings that the results were made with", False)
    OTHER_SOFTWARE = ("different from the versions in provenance.json; audit with those, or run the study again", False)
    AS_LOCKED = ("agrees", True)
    NOT_AS_LOCKED = ("different from dvc.lock; if that is intended, run 'dvc repro'", False)
    NEWER_THAN_LOCK = ("newer than dvc.lock; 'dvc repro' records it", True)

    def __init__(self, words: str, passes: bool) -> None:
        self.words = words
        self.passes = passes


@dataclass(frozen=True)
class Finding:
    subject: str
    outcome: Outcome


def _recorded_provenance(study: StudyJobs) -> Provenance:
    path = study.folder / "provenance.json"
    try:
        recorded = json.loads(path.read_bytes())
        return Provenance(**{**recorded, "files": dict(recorded["files"])})
    except (OSError, ValueError, TypeError, KeyError):
        raise FarinaError(
            f"{path} is missing or damaged. Run the study, or fetch its results with 'dvc pull'."
        ) from None


def _check_provenance(study: StudyJobs) -> Iterator[Finding]:
    then = _recorded_provenance(study)
    now = study.provenance
    for path, digest in now.files.items():
        if then.files.get(path) != digest:
            yield Finding(path, Outcome.OTHER_SOURCE)
    if then.settings != now.settings:
        yield Finding(str(study.project.study_file(study.name)), Outcome.OTHER_SETTINGS)
    if then.code != now.code or then.packages != now.packages:
        yield Finding("software", Outcome.OTHER_SOFTWARE)


def _check_receipts(study: StudyJobs) -> Iterator[Finding]:
    for job in study.jobs:
        receipt = study.receipt(job)
        if receipt is None:
            yield Finding(str(study.receipt_file(job)), Outcome.NO_RECEIPT)
            continue
        for name in receipt.damaged(study.results):
            yield Finding(f"results/{name}", Outcome.EDITED if (study.results / name).exists() else Outcome.MISSING)


def _check_lock(study: StudyJobs) -> Iterator[Finding]:
    differences = differences_from_lock(study)
    if differences is None:
        return
    for path in differences.sources:
        yield Finding(path, Outcome.NOT_AS_LOCKED)
    # Results that were rebuilt on another machine or after an edit are judged by the recomputation.
    for path in differences.results:
        yield Finding(path, Outcome.NEWER_THAN_LOCK)
    if not differences.sources and not differences.results:
        yield Finding("dvc.lock", Outcome.AS_LOCKED)


def _outcome(kept: Path, again: Path) -> Outcome:
    if not kept.is_file() or not again.is_file():
        return Outcome.DIFFERENT
    if kept.read_bytes() == again.read_bytes():
        return Outcome.IDENTICAL
    return Outcome.NEARLY_EQUAL if files_agree(kept.name, kept.read_bytes(), again.read_bytes()) else Outcome.DIFFERENT


def _read(study: StudyJobs, file: WorkFile) -> dict[str, Any]:
    return from_bytes(file, (study.folder / "work" / file.name).read_bytes())


def _files_of_equivalent_optimum(study: StudyJobs, copy: StudyJobs, job: Job) -> set[str]:
    """The recorded analysis and the tables that follow from it, if it holds; otherwise none."""
    recorded = _read(study, PROCESS)
    again = _read(copy, PROCESS)
    selections = _read(copy, SELECTIONS)
    goals = _read(copy, GOALS)
    experiments = _read(copy, EXPERIMENT)
    if recorded.keys() != again.keys():
        return set()
    names = {f"{study.name}/{job.output}"}
    for part, analysis in recorded.items():
        final = selections[part].final
        rivals = rivals_of(surfaces_of(experiments[part], study.study).between_runs(), final.network_beside)
        if not are_equivalent(analysis, again[part], final.model, rivals, goals[part]):
            return set()
        for table, content in analysis.tables().items():
            path = study.folder / part / "tables" / f"{table}.csv"
            if path.is_file() and path.read_bytes() == content.csv().encode():
                names.add(path.relative_to(study.results).as_posix())
    return names


def _compare(study: StudyJobs, copy: StudyJobs, job: Job) -> dict[str, Outcome]:
    names = sorted(listed_in([study.receipt_file(job), copy.receipt_file(job)]))
    outcomes = {name: _outcome(study.results / name, copy.results / name) for name in names}
    if job.stage.gives == PROCESS and Outcome.DIFFERENT in outcomes.values():
        with suppress(ValueError, IndexError):  # a recorded file that makes no sense stays different
            for name in _files_of_equivalent_optimum(study, copy, job):
                if outcomes.get(name) is Outcome.DIFFERENT:
                    outcomes[name] = Outcome.EQUIVALENT
    return outcomes


def _copy_without_results(study: StudyJobs, scratch: Path) -> StudyJobs:
    sources = list(study.provenance.files)
    # Deep enough that a table given as ../../table.csv still lands inside the scratch folder.
    depth = 1 + max(Path(path).parts.count("..") for path in sources)
    project = Project(scratch.joinpath(*["project"] * depth))
    for path in [f"studies/{study.project.study_file(study.name).name}", SIMULATION_SOURCE, *sources]:
        if not Path(path).is_absolute() and (study.project.root / path).exists():
            project.write(project.root / path, (study.project.root / path).read_bytes())
    return StudyJobs(project, study.name)


def recompute(study: StudyJobs, cores: int, listener: Listener | None = None) -> list[Finding]:
    """Each job starts from the recorded results of those before it, once they have passed.

    Last digits that differ between machines then cannot grow from one step to the next.
    """
    outcomes: dict[str, Outcome] = {}
    with tempfile.TemporaryDirectory(prefix="farina-audit-") as scratch, one_blas_thread():
        copy = _copy_without_results(study, Path(scratch))
        make_sources(copy)
        for job in copy.jobs:
            watcher = watcher_of(copy, job, listener)
            watcher(0.0)
            run_job(copy, job, cores, watcher)
            outcomes |= _compare(study, copy, job)
            if job.stage.gives and outcomes[f"{study.name}/{job.output}"].passes:
                shutil.copyfile(study.folder / job.output, copy.folder / job.output)
    return [Finding(f"results/{name}", outcome) for name, outcome in outcomes.items()]


def audit(study: StudyJobs, cores: int, listener: Listener | None = None) -> list[Finding]:
    """Every recorded hash against what is on the disk now and, if those hold, the results against a new run."""
    findings = [*_check_provenance(study), *_check_receipts(study), *_check_lock(study)]
    if all(finding.outcome.passes for finding in findings):
        findings += recompute(study, cores, listener)
    return findings
