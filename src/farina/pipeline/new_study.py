"""From a table and some options to a study file."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from farina.errors import FarinaError
from farina.pipeline.keeping import keep, tell
from farina.pipeline.originals import check_can_copy, copy_table
from farina.pipeline.preview import Proposal, preview
from farina.pipeline.project import Project, safe_name
from farina.pipeline.sealing import is_unedited
from farina.pipeline.study_text import study_text
from farina.report.experiment_notes import design_limits, experiment_notes
from farina.report.role_notes import role_notes, why_left_out
from farina.report.table_notes import row_notes
from farina.study import Study
from farina.study_file import load_study
from farina.tables.names import file_name, find_name

LONGEST_STEM = 60


@dataclass(frozen=True)
class NewStudy:
    file: Path
    notes: list[str]


def _are_same(first: list[str], second: list[str]) -> bool:
    """In any order and spelling."""
    pairs = [(first, second), (second, first)]
    return all(find_name(name, others) for names, others in pairs for name in names)


@dataclass(frozen=True)
class _Question:
    """What a study asks. Effort, seed and folds only change how well it is answered."""

    study: Study
    names_inputs: bool

    def is_asked_by(self, file: Path) -> bool:
        try:
            other = load_study(file)
        except FarinaError:  # an edit in progress, which must be mentioned and not passed over
            return True
        mine = self.study
        if (mine.table, mine.sheet, mine.range) != (other.table, other.sheet, other.range):
            return False
        if (mine.fit_model, bool(mine.curves)) != (other.fit_model, bool(other.curves)):
            return False
        if self.names_inputs and not _are_same(mine.inputs, other.inputs):
            return False
        return _are_same(mine.outputs, other.outputs) and mine.goals == other.goals


def _names(stem: str, outputs: list[str]) -> Iterator[str]:
    yield safe_name(stem)
    longer = f"{stem[:LONGEST_STEM]}_{file_name(outputs[0])[:30]}"
    for number in count(1):
        yield safe_name(longer if number == 1 else f"{longer}_{number}")


def file_of_study(project: Project, name: str) -> Path:
    """Some file systems do not tell upper from lower case."""
    known = {other.casefold(): other for other in project.study_names()}
    if name.casefold() in known:
        return project.study_file(known[name.casefold()])
    return project.root / "studies" / f"{name}.yaml"


def _place(project: Project, question: _Question, stem: str, name: str | None, force: bool) -> Path:
    """Another question becomes another study."""
    if name is None and not force:
        files = (file_of_study(project, free) for free in _names(stem, question.study.outputs))
        return next(file for file in files if not file.exists() or question.is_asked_by(file))
    file = file_of_study(project, safe_name(name or stem))
    if file.exists() and not force and not question.is_asked_by(file):
        raise FarinaError(f"{file} asks another question. Choose another --name, or pass --force to replace it.")
    return file


def _store(project: Project, originals: dict[str, Path], file: Path, content: bytes, force: bool) -> None:
    """`originals` goes by the paths of their copies."""
    is_edited = file.exists() and not is_unedited(file.read_bytes())
    if not force:
        for copy, table in originals.items():
            check_can_copy(project, table, project.root / copy)
    if is_edited and not force:
        raise FarinaError(
            f"{file} already exists and has been edited. Run it with 'farina run {file}', choose another"
            " --name, or pass --force to replace it."
        )
    with project.locked(file.stem):
        for copy, table in originals.items():
            copy_table(project, table, project.root / copy)
        if is_edited:
            tell(f"Your edited {file} is kept as {keep(project, file)}.")
        project.write(file, content)


def _copy_of(table: Path, prefix: str = "") -> str:
    suffix = safe_name("x" + table.suffix)[1:]
    return f"data/raw/{prefix}{safe_name(table.stem)}{suffix}"


def _copy_beside(other: Path, table: Path) -> str:
    """Two files of one name, from different folders, must not share a copy."""
    if other.samefile(table):
        return _copy_of(table)
    is_namesake = _copy_of(other).casefold() == _copy_of(table).casefold()
    return _copy_of(other, "confirmation_" if is_namesake else "")


def write_study(project: Project, table: Path, proposal: Proposal, *, name: str | None, force: bool) -> NewStudy:
    """Copy the table into the project, and write the study beside the others."""
    copy = _copy_of(table)
    originals = {copy: table}
    settings: dict[str, Any] = {"table": copy} | proposal.settings
    if confirmations := settings.get("confirmation_table", {}).get("file"):
        own_copy = _copy_beside(Path(confirmations), table)
        originals[own_copy] = Path(confirmations)
        settings["confirmation_table"] = settings["confirmation_table"] | {"file": own_copy}
    question = _Question(proposal.study.model_copy(update={"table": copy}), proposal.names_inputs)
    file = _place(project, question, table.stem, name, force)
    content = study_text(file.stem, settings, proposal.left_out, proposal.findings)
    _store(project, originals, file, content, force)
    return NewStudy(file, [*proposal.notes, f"The settings are in {file}."])


def propose_model(table: Path, options: dict[str, Any]) -> Proposal:
    """For `farina run TABLE`. `options` are settings of a study."""
    found = preview(table, options)
    return Proposal(
        settings=found.settings,
        study=found.study,
        experiment=found.experiment,
        left_out={column: why_left_out(reason) for column, reason in found.roles.left_out.items()},
        findings=experiment_notes(found.experiment),
        notes=found.notes,
        remarks=[
            *row_notes(found.experiment.problem.counts),
            *role_notes(found.roles),
            *design_limits(found.experiment),
        ],
        names_inputs="inputs" in options,
    )
