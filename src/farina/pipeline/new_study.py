"""`farina run TABLE`: from a table and some options to a study file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from farina.analysis.process import resolve_goals
from farina.errors import FarinaError, listing
from farina.pipeline.hashes import file_hash
from farina.pipeline.project import Project, safe_name
from farina.pipeline.study_text import is_unedited, study_text
from farina.report.table_notes import table_notes
from farina.study import Reading, Study
from farina.study_file import parse_study
from farina.tables.problem import Problem
from farina.tables.reading import Sheet, read_sheet
from farina.tables.roles import choose_inputs, replicated_sample
from farina.tables.splitting import split_rows
from farina.tables.validation import validate


@dataclass(frozen=True)
class NewStudy:
    file: Path
    notes: list[str]


def _with_roles(sheet: Sheet, options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """The options with inputs and a group where the user named none, and why other columns are no inputs."""
    settings = dict(options)
    skipped: dict[str, str] = {}
    if "inputs" not in settings:
        named = (settings.get("group"), settings.get("split", {}).get("folds"))
        reserved = [column for column in named if isinstance(column, str)]
        settings["inputs"], skipped = choose_inputs(
            sheet, settings["outputs"], reserved, settings.get("categories", [])
        )
    if "group" not in settings and (group := replicated_sample(sheet, settings["inputs"] + settings["outputs"])):
        settings["group"] = group
    return settings, skipped


def _checked(study: Study, sheet: Sheet) -> Problem:
    """Every check that can be made before any training."""
    problem = validate(study, sheet)[""]
    split_rows(problem, study.split, seed=study.seed)
    resolve_goals(problem.samples, study)
    return problem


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
    sheet = read_sheet(table, Reading(**{key: value for key, value in options.items() if key in Reading.model_fields}))
    settings, skipped = _with_roles(sheet, options)
    content = study_text(name, {"table": copy, "inputs": None, "outputs": None} | settings, skipped)
    problem = _checked(parse_study(content, "The options"), sheet)
    study_file = project.root / "studies" / f"{name}.yaml"
    _store(project, table, project.root / copy, study_file, content, force)

    notes = [*table_notes(problem), f"Inputs: {listing([column.name for column in problem.encoding.inputs])}."]
    notes += [f"'{column}' is not used as an input: it is {reason}." for column, reason in skipped.items()]
    if problem.group and "group" not in options:
        notes.append(
            f"Rows with the same '{problem.group}' are taken as replicates, and stay on one side of every split."
        )
    return NewStudy(study_file, [*notes, f"The settings are in {study_file}."])
