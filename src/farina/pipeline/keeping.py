"""Bytes that Farina did not write are never destroyed. They move to the folder kept/, and the user is told."""

import logging
from itertools import count
from pathlib import Path

from farina.pipeline.hashes import file_hash
from farina.pipeline.project import Project

KEPT = "kept"
_LOG = logging.getLogger("farina")


def tell(message: str) -> None:
    """For what happens to a user's files. Without any set-up of logging, it goes to standard error."""
    _LOG.warning(message)


def keep(project: Project, path: Path) -> Path:
    """Copy a file of the project to kept/, under its own path and a free name, and return where."""
    inside = path.absolute().relative_to(project.root.absolute())
    first = project.root / KEPT / inside
    names = (first if k == 1 else first.with_stem(f"{first.stem} ({k})") for k in count(1))
    digest = file_hash(path)
    target = next(name for name in names if not name.exists() or file_hash(name) == digest)
    project.write(target, path.read_bytes())
    return target


def keep_if_foreign(project: Project, path: Path, own_hashes: set[str]) -> None:
    """Before `path` is replaced or removed. Those hashes are of what Farina wrote, or is about to write."""
    digest = file_hash(path)
    if digest is not None and digest not in own_hashes:
        tell(f"{path} was not as Farina wrote it. Your version is kept as {keep(project, path)}.")
