"""What `farina next` does: propose runs for a study, and write their sheet."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pandas as pd

from farina.errors import FarinaError, listing
from farina.pipeline.continuing import NewRows, continued_table, new_rows, sheet_of_new_rows
from farina.pipeline.jobs import StudyJobs
from farina.pipeline.keeping import keep, tell
from farina.pipeline.originals import follow_original, name_successor, waiting_successor, was_original
from farina.pipeline.project import Project
from farina.pipeline.running import make_sources
from farina.planning.next_runs import batch_frame
from farina.planning.study_runs import StudyBatch, allowing_failures, propose_for_study
from farina.report.next_notes import batch_notes
from farina.study import Study
from farina.tables.reading import Sheet, read_sheet

COPIES = "data/raw"
DIGITS = 6  # of expected results


@dataclass(frozen=True, kw_only=True)
class NextRuns:
    table: pd.DataFrame
    """The columns of the study's table, so that rows can be added to it; then the expected results and the reason."""
    sheet: Path
    is_worth_running: bool
    remarks: list[str]
    instruction: str
    """What to do with the sheet, at the command line."""

    @property
    def notes(self) -> list[str]:
        return [*self.remarks, self.instruction]


def _sheet_names(project: Project, name: str, suffix: str) -> Iterator[Path]:
    return (project.root / f"{name}_round_{number}{suffix}" for number in count(2))


def _write_successor(jobs: StudyJobs, copy: Path, content: bytes) -> Path:
    """In place of an earlier proposal that the user has left untouched."""
    project = jobs.project
    file = waiting_successor(project, copy)
    if file is None:
        names = _sheet_names(project, jobs.name, copy.suffix)
        file = next(name for name in names if not name.exists() and not was_original(project, copy, name))
    elif file.read_bytes() != content:
        tell(f"{file} held an earlier proposal, which is kept as {keep(project, file)}.")
    if not file.exists() or file.read_bytes() != content:
        project.write(file, content)
    name_successor(project, copy, file)
    return file


def _write_apart(jobs: StudyJobs, content: bytes) -> Path:
    names = _sheet_names(jobs.project, jobs.name, ".xlsx")
    file = next(name for name in names if not name.exists() or name.read_bytes() == content)
    if not file.exists():
        jobs.project.write(file, content)
    return file


def _write_sheet(jobs: StudyJobs, sheet: Sheet, rows: NewRows) -> tuple[Path, str]:
    """The file, and what to do with it. Only a table among the project's copies is ever replaced by it."""
    study = jobs.study
    copy = jobs.project.root / study.table
    again = f'farina run "{jobs.project.study_file(jobs.name)}"'
    is_copy = Path(study.table).parent == Path(COPIES)
    if is_copy and (content := continued_table(copy, study, sheet, rows)):
        file = _write_successor(jobs, copy, content)
        return file, f"{file} holds all runs so far, and the new ones at its end. Fill it in, save it, and: {again}"
    file = _write_apart(jobs, sheet_of_new_rows(study, sheet, rows))
    return file, f"{file} holds the new runs. Add them, with their results, to your own table, and: {again}"


def _left_to_fill(study: Study, sheet: Sheet, rows: NewRows) -> list[str]:
    names = [sheet.find(name).name for name in study.labelling_columns if name not in study.derived]
    empty = [name for name in names if rows[name][0] == ""]
    return [f"The new runs also need their {listing(empty)} filled in."] if empty else []


def _shown(rows: NewRows, proposed: StudyBatch) -> pd.DataFrame:
    expected = batch_frame(proposed.batch, proposed.space, proposed.goals).iloc[:, len(proposed.space.columns) :]
    rounded = expected.map(lambda value: float(f"{value:.{DIGITS}g}") if isinstance(value, float) else value)
    return pd.concat([pd.DataFrame(rows), rounded], axis=1)


def propose_next(jobs: StudyJobs, *, runs: int, seed: int | None, force: bool) -> NextRuns:
    """The caller holds the study's lock."""
    study = jobs.study
    if not study.goals:
        raise FarinaError(
            f"{jobs.project.study_file(jobs.name)} has no goal, so no run is better than another. Add a line such as:"
            f" goals: {{{study.outputs[0]}: maximize}}"
        )
    follow_original(jobs.project, study.table, force)
    make_sources(jobs)
    lenient = allowing_failures(study)
    sheet = read_sheet(jobs.project.root / study.table, lenient)
    proposed = propose_for_study(lenient, sheet, size=runs, seed=study.seed if seed is None else seed)
    rows = new_rows(study, sheet, proposed)
    file, instruction = _write_sheet(jobs, sheet, rows)
    notes = batch_notes(proposed, wanted=runs, is_simulated=study.is_simulated)
    return NextRuns(
        table=_shown(rows, proposed),
        sheet=file,
        is_worth_running=proposed.batch.is_worth_running,
        remarks=[*notes, *_left_to_fill(study, sheet, rows)],
        instruction=instruction,
    )
