"""Tables that reach the folder as bytes and a name: dropped, pasted or brought back from the lab."""

from itertools import count
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from farina.errors import FarinaError
from farina.pipeline.jobs import StudyJobs
from farina.pipeline.keeping import keep
from farina.pipeline.originals import current_sheet
from farina.pipeline.project import Project, safe_name
from farina.planning.study_runs import allowing_failures
from farina.tables import limits
from farina.tables.reading import read_sheet
from farina.tables.sources import WORKBOOKS
from farina.tables.study_columns import StudyColumns

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".tab", *sorted(WORKBOOKS))
LONGEST_STEM = 80


def tables_in(project: Project) -> list[Path]:
    """Those that lie in the folder itself, the newest first. Excel's lock files begin with ~."""
    files = [path for path in project.root.iterdir() if path.suffix.lower() in TABLE_SUFFIXES]
    own = [path for path in files if path.is_file() and not path.is_symlink() and not path.name.startswith((".", "~"))]
    return sorted(own, key=lambda path: (-path.stat().st_mtime, path.name))


def _checked_name(name: str, content: bytes) -> tuple[str, str]:
    """A stem and a suffix that are harmless on every system, whatever the sender called the file."""
    given = PureWindowsPath(name)
    suffix = given.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise FarinaError(f"'{given.name}' is no table. Farina reads {', '.join(TABLE_SUFFIXES)}.")
    if not content.strip():
        raise FarinaError(f"'{given.name}' is empty.")
    try:
        limits.refuse_above(limits.MAX_FILE_BYTES, len(content), "bytes")
    except FarinaError as error:
        raise FarinaError(f"{given.name}: {error}") from None
    stem = safe_name(given.stem.encode()[:LONGEST_STEM].decode(errors="ignore"))
    return f"_{stem}" if PureWindowsPath(stem + suffix).is_reserved() else stem, suffix


def receive_table(project: Project, name: str, content: bytes) -> Path:
    """Store it in the folder. It never takes the place of a file that differs."""
    stem, suffix = _checked_name(name, content)
    files = (project.root / (f"{stem} ({k}){suffix}" if k > 1 else stem + suffix) for k in count(1))
    for file in files:
        if file.is_symlink():
            continue
        if not file.exists():
            project.write(file, content)
        if file.is_file() and file.read_bytes() == content:
            break
    return file


def _check_suits(jobs: StudyJobs, name: str, content: bytes) -> None:
    """Whether it has the study's columns. Its cells are judged when the study runs."""
    study = allowing_failures(jobs.study)
    with TemporaryDirectory() as folder:
        file = Path(folder, name)
        file.write_bytes(content)
        try:
            StudyColumns(study, read_sheet(file, study)).find_all(study.used_columns)
        except FarinaError as error:
            raise FarinaError(f"{name} is not this study's sheet: {str(error).removeprefix(f'{file}: ')}") from None


def receive_sheet(jobs: StudyJobs, name: str, content: bytes) -> list[str]:
    """Put a filled run sheet in the place of the one that the study waits for, and say what became of that."""
    project = jobs.project
    stem, suffix = _checked_name(name, content)
    sheet = current_sheet(project, jobs.study.table)
    if not sheet.resolve().is_relative_to(project.root.resolve()):
        raise FarinaError(f"This study follows {sheet}, outside this folder. Fill in that file, and run it again.")
    if suffix != sheet.suffix.lower():
        raise FarinaError(f"Save the sheet as {sheet.suffix}, as {sheet.name} was, and bring it back again.")
    _check_suits(jobs, stem + suffix, content)
    if sheet.exists() and sheet.read_bytes() == content:
        return [f"That is the same as {sheet.name}. Was it saved after the results were typed in?"]
    notes = [f"The earlier {sheet.name} is kept as {keep(project, sheet)}."] if sheet.exists() else []
    project.write(sheet, content)
    return notes
