"""A study reads a copy of the user's table, in data/raw/. A note beside the copy lets it follow the original."""

import json
from dataclasses import dataclass
from pathlib import Path

from farina.errors import FarinaError
from farina.pipeline.hashes import file_hash
from farina.pipeline.keeping import keep, tell
from farina.pipeline.project import Project


@dataclass(frozen=True)
class _Origin:
    original: Path
    copied: str
    """The hash that both files had when they last agreed."""


def _note_of(copy: Path) -> Path:
    return copy.with_name(f".{copy.name}.origin.json")


def _origin_of(project: Project, copy: Path) -> _Origin | None:
    try:
        noted = json.loads(_note_of(copy).read_bytes())
        return _Origin(project.root / noted["original"], noted["sha256"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _take(project: Project, original: Path, copy: Path) -> None:
    """A path inside the project is noted from there, so that the folder can move."""
    digest = file_hash(original)
    if file_hash(copy) != digest:
        if copy.exists():
            tell(f"{copy} now follows {original}, which differs. The earlier copy is kept as {keep(project, copy)}.")
        project.write(copy, original.read_bytes())
    place = original.resolve()
    if place.is_relative_to(project.root.resolve()):
        place = place.relative_to(project.root.resolve())
    project.write(_note_of(copy), json.dumps({"original": place.as_posix(), "sha256": digest}) + "\n")


def check_can_copy(project: Project, original: Path, copy: Path) -> None:
    """A copy may be replaced unasked only by a newer state of its own original."""
    if file_hash(copy) in (None, file_hash(original)):
        return
    origin = _origin_of(project, copy)
    if origin and origin.original.resolve() == original.resolve() and origin.copied == file_hash(copy):
        return
    raise FarinaError(
        f"{copy} already exists and holds a different table. Rename yours, or pass --force to replace it."
    )


def copy_table(project: Project, original: Path, copy: Path) -> None:
    if original.resolve() != copy.resolve():
        _take(project, original, copy)


def _mention_namesake(project: Project, copy: Path) -> None:
    """Without a note, nothing says which of the two is newer."""
    namesake = project.root / copy.name
    if copy.is_file() and file_hash(namesake) not in (None, file_hash(copy)):
        tell(f"The study reads {copy}, which differs from {namesake}. To use that one, copy it there.")


def follow_original(project: Project, table: str, force: bool = False) -> None:
    """Bring a study's `table` up to date with the file that it was copied from. With `force`, even if both changed."""
    copy = project.root / table
    origin = _origin_of(project, copy)
    if origin is None:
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
    _take(project, origin.original, copy)
