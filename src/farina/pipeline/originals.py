"""A study reads a copy of the user's table, in data/raw/. A note beside the copy lets it follow the original."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from farina.errors import FarinaError
from farina.pipeline.hashes import file_hash
from farina.pipeline.keeping import keep, tell
from farina.pipeline.project import Project


@dataclass(frozen=True)
class _Successor:
    """A sheet with further runs. It becomes the original once the user has edited it."""

    sheet: Path
    written: str
    """Its hash, as Farina wrote it."""
    extends: str
    """The hash of the table whose rows it repeats."""


@dataclass(frozen=True)
class _Origin:
    original: Path | None = None
    copied: str | None = None
    """The hash that both files had when they last agreed."""
    successor: _Successor | None = None
    retired: dict[Path, str] = field(default_factory=dict)
    """Earlier originals, with their last hashes."""


def _note_of(copy: Path) -> Path:
    return copy.with_name(f".{copy.name}.origin.json")


def _origin_of(project: Project, copy: Path) -> _Origin:
    try:
        noted = json.loads(_note_of(copy).read_bytes())
        original = project.root / noted["original"] if noted["original"] else None
        retired = {project.root / path: digest for path, digest in noted.get("retired", {}).items()}
        successor = None
        if later := noted.get("successor"):
            successor = _Successor(project.root / later["sheet"], later["written"], later["extends"])
        return _Origin(original, noted["sha256"], successor, retired)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return _Origin()


def _noted_path(project: Project, path: Path) -> str:
    """A path inside the project is noted from there, so that the folder can move."""
    place = path.resolve()
    if place.is_relative_to(project.root.resolve()):
        place = place.relative_to(project.root.resolve())
    return place.as_posix()


def _write_note(project: Project, copy: Path, origin: _Origin) -> None:
    noted: dict[str, Any] = {
        "original": _noted_path(project, origin.original) if origin.original else None,
        "sha256": origin.copied,
    }
    if origin.successor:
        noted["successor"] = asdict(origin.successor) | {"sheet": _noted_path(project, origin.successor.sheet)}
    if origin.retired:
        noted["retired"] = {_noted_path(project, path): digest for path, digest in origin.retired.items()}
    project.write(_note_of(copy), json.dumps(noted) + "\n")


def _take(project: Project, original: Path, copy: Path, origin: _Origin) -> None:
    digest = file_hash(original)
    if file_hash(copy) != digest:
        if copy.exists():
            tell(f"{copy} now follows {original}, which differs. The earlier copy is kept as {keep(project, copy)}.")
        project.write(copy, original.read_bytes())
    _write_note(project, copy, replace(origin, original=original, copied=digest))


def _is_original(origin: _Origin, file: Path) -> bool:
    return origin.original is not None and origin.original.resolve() == file.resolve()


def check_can_copy(project: Project, original: Path, copy: Path) -> None:
    """A copy may be replaced unasked only by a newer state of its own original."""
    if file_hash(copy) in (None, file_hash(original)):
        return
    origin = _origin_of(project, copy)
    if _is_original(origin, original) and origin.copied == file_hash(copy):
        return
    raise FarinaError(
        f"{copy} already exists and holds a different table. Rename yours, or pass --force to replace it."
    )


def copy_table(project: Project, original: Path, copy: Path) -> None:
    if original.resolve() != copy.resolve():
        origin = _origin_of(project, copy)
        _take(project, original, copy, origin if _is_original(origin, original) else _Origin())


def start_afresh(project: Project, original: Path, copy: Path) -> None:
    """As `copy_table`, for a new experiment, which no sheet of an earlier one may succeed."""
    _take(project, original, copy, _Origin())


def waiting_successor(project: Project, copy: Path) -> Path | None:
    """The sheet that was last offered, if it is still as Farina wrote it."""
    successor = _origin_of(project, copy).successor
    return successor.sheet if successor and file_hash(successor.sheet) == successor.written else None


def current_sheet(project: Project, table: str) -> Path:
    """The file in which a study's owner is to type further results."""
    copy = project.root / table
    origin = _origin_of(project, copy)
    sheets = [origin.successor.sheet if origin.successor else None, origin.original]
    return next((sheet for sheet in sheets if sheet and sheet.is_file()), copy)


def has_news(project: Project, table: str) -> bool:
    """Whether a file that the study's `table` follows was edited since it last ran."""
    origin = _origin_of(project, project.root / table)
    if origin.successor and file_hash(origin.successor.sheet) not in (None, origin.successor.written):
        return True
    return origin.original is not None and file_hash(origin.original) not in (None, origin.copied)


def was_original(project: Project, copy: Path, file: Path) -> bool:
    """Now or earlier. A new sheet must not take such a name, even if that file is gone."""
    origin = _origin_of(project, copy)
    return _is_original(origin, file) or file in origin.retired


def name_successor(project: Project, copy: Path, sheet: Path) -> None:
    """`sheet` holds the rows of `copy` as it is now, and further ones."""
    successor = _Successor(sheet, file_hash(sheet) or "", file_hash(copy) or "")
    _write_note(project, copy, replace(_origin_of(project, copy), successor=successor))


def _succeed(project: Project, copy: Path, origin: _Origin, successor: _Successor, force: bool) -> None:
    unchanged = (None, successor.extends, file_hash(successor.sheet))
    rival = copy if file_hash(copy) not in unchanged else None
    if origin.original and file_hash(origin.original) not in unchanged:
        has_news = file_hash(origin.original) != origin.copied or file_hash(origin.original) == file_hash(copy)
        rival = origin.original if has_news else rival
    if rival and not force:
        raise FarinaError(
            f"Both {rival} and the newer run sheet {successor.sheet} were edited. Put all results into one of them."
            f" To go on with {successor.sheet}, pass --force; to go on with {rival}, rename {successor.sheet}."
        )
    retired = dict(origin.retired)
    if origin.original and (digest := file_hash(origin.original)):
        retired[origin.original] = digest
    tell(f"From now on, the study takes its rows from {successor.sheet}.")
    _take(project, successor.sheet, copy, _Origin(retired=retired))


def _mention_retired(origin: _Origin) -> None:
    for sheet, digest in origin.retired.items():
        if file_hash(sheet) not in (None, digest):
            tell(
                f"{sheet} was edited, but is no longer read. Make that change in {origin.original}, and rename or"
                " remove the old sheet."
            )


def _mention_namesake(project: Project, copy: Path) -> None:
    """Without a note, nothing says which of the two is newer."""
    namesake = project.root / copy.name
    if copy.is_file() and file_hash(namesake) not in (None, file_hash(copy)):
        tell(f"The study reads {copy}, which differs from {namesake}. To use that one, copy it there.")


def follow_original(project: Project, table: str, force: bool = False) -> None:
    """Bring a study's `table` up to date with the file that it was copied from. With `force`, even if both changed."""
    copy = project.root / table
    origin = _origin_of(project, copy)
    _mention_retired(origin)
    if origin.successor and file_hash(origin.successor.sheet) not in (None, origin.successor.written):
        _succeed(project, copy, origin, origin.successor, force)
        return
    if origin.original is None:
        _mention_namesake(project, copy)
        return
    now = file_hash(origin.original)
    if now is None:
        tell(f"{origin.original} is no longer there, so its copy {copy} is used as it is.")
        return
    if now == origin.copied and copy.exists():
        return
    if not force and file_hash(copy) not in (None, origin.copied, now):
        raise FarinaError(
            f"Both {origin.original} and its copy {copy} were edited, and they differ. Copy the right one over the"
            " other, or pass --force to go on with the original."
        )
    _take(project, origin.original, copy, origin)
