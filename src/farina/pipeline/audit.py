"""Proving that a study's results follow from its table. `results/` is only ever read."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from farina.errors import FarinaError
from farina.pipeline.agreement import TOLERANCE, nearly_equal
from farina.pipeline.hashes import Layer
from farina.pipeline.jobs import Job, StudyJobs
from farina.pipeline.project import SIMULATION_SOURCE, Project
from farina.pipeline.receipts import listed_in
from farina.pipeline.running import Listener, run_study
from farina.pipeline.versioning import differences_from_lock
from farina.provenance import Provenance


class Outcome(Enum):
    """What the audit says of one file, and whether that passes."""

    IDENTICAL = ("identical", True)
    NEARLY_EQUAL = (f"equal within a relative tolerance of {TOLERANCE:g}", True)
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


def _outcome(kept: Path, again: Path, is_tolerant: bool) -> Outcome:
    if not kept.is_file() or not again.is_file():
        return Outcome.DIFFERENT
    if kept.read_bytes() == again.read_bytes():
        return Outcome.IDENTICAL
    return Outcome.NEARLY_EQUAL if is_tolerant and nearly_equal(kept, again) else Outcome.DIFFERENT


def _compare(study: StudyJobs, copy: StudyJobs, jobs: list[Job], is_tolerant: bool) -> list[Finding]:
    names = listed_in(side.receipt_file(job) for side in (study, copy) for job in jobs)
    return [
        Finding(f"results/{name}", _outcome(study.results / name, copy.results / name, is_tolerant))
        for name in sorted(names)
    ]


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
    rendering = [job for job in study.jobs if job.stage.layer is Layer.RENDERING]
    computing = [job for job in study.jobs if job not in rendering]
    with tempfile.TemporaryDirectory(prefix="farina-audit-") as scratch:
        copy = _copy_without_results(study, Path(scratch))
        run_study(copy, cores, listener)
        findings = _compare(study, copy, computing, is_tolerant=True)
        outcomes = {finding.outcome for finding in findings}
        if Outcome.NEARLY_EQUAL in outcomes and Outcome.DIFFERENT not in outcomes:
            # Pictures and workbooks have no tolerance, so they are drawn again from the recorded numbers.
            shutil.copytree(study.folder, copy.folder, dirs_exist_ok=True)
            shutil.copy(study.results / f"{study.name}.metrics.json", copy.results)
            for job in rendering:
                copy.receipt_file(job).unlink()
            run_study(copy, cores, listener)
        return findings + _compare(study, copy, rendering, is_tolerant=False)


def audit(study: StudyJobs, cores: int, listener: Listener | None = None) -> list[Finding]:
    """Every recorded hash against what is on the disk now and, if those hold, the results against a new run."""
    findings = [*_check_provenance(study), *_check_receipts(study), *_check_lock(study)]
    if all(finding.outcome.passes for finding in findings):
        findings += recompute(study, cores, listener)
    return findings
