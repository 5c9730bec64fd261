"""`farina run TABLE`: from a table and some options to a study file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from farina.errors import FarinaError
from farina.pipeline.hashes import file_hash
from farina.pipeline.preview import preview
from farina.pipeline.project import Project, safe_name
from farina.pipeline.study_text import is_unedited, study_text
from farina.report.experiment_notes import experiment_notes
from farina.report.role_notes import why_left_out


@dataclass(frozen=True)
class NewStudy:
    file: Path
    notes: list[str]


def _store(project: Project, table: Path, copy: Path, study_file: Path, content: bytes, force: bool) -> None:
    has_this_table = file_hash(copy) == file_hash(table)
    if copy.exists() and not has_this_table and not force:
        raise FarinaError(
            f"{copy} already exists and holds a different table. Rename yours, or pass --force to replace it."
        )
    if study_file.exists() and not is_unedited(study_file.read_bytes()) and not force:
        raise FarinaError(
            f"{study_file} already exists and has been edited. Run it with 'farina run {study_file}', choose another"
            " --name, or pass --force to replace it."
        )
    with project.locked(study_file.stem):
        if not has_this_table:
            project.write(copy, table.read_bytes())
        project.write(study_file, content)


def start_study(project: Project, table: Path, name: str | None, options: dict[str, Any], force: bool) -> NewStudy:
    """Nothing is written unless the table passes validation."""
    name = safe_name(name or table.stem)
    suffix = safe_name("x" + table.suffix)[1:]
    copy = f"data/raw/{safe_name(table.stem)}{suffix}"
    found = preview(table, options)
    left_out = {column: why_left_out(reason) for column, reason in found.roles.left_out.items()}
    content = study_text(name, {"table": copy} | found.settings, left_out, experiment_notes(found.experiment))
    study_file = project.root / "studies" / f"{name}.yaml"
    _store(project, table, project.root / copy, study_file, content, force)
    return NewStudy(study_file, [*found.notes, f"The settings are in {study_file}."])
