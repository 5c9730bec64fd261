"""A receipt says what a job's files follow from, and what they hold. It is written last."""

import contextlib
import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from farina.pipeline.hashes import file_hash
from farina.pipeline.project import Project


@dataclass(frozen=True)
class Receipt:
    key: str
    files: dict[str, str]
    """Path from the job's folder -> SHA-256."""

    @staticmethod
    def read(path: Path) -> "Receipt | None":
        try:
            content = json.loads(path.read_bytes())
            files = {str(name): str(digest) for name, digest in content["files"].items()}
            receipt = Receipt(str(content["key"]), files)
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return None
        # Listed files get deleted when they are outdated, so a list that points elsewhere is void.
        return receipt if all(map(_stays_inside, files)) else None

    def text(self) -> str:
        return json.dumps({"key": self.key, "files": dict(sorted(self.files.items()))}, indent=1) + "\n"

    def damaged(self, folder: Path) -> list[str]:
        return [name for name, digest in self.files.items() if file_hash(folder / name) != digest]

    def holds(self, key: str, folder: Path) -> bool:
        return self.key == key and not self.damaged(folder)


def _stays_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not path.is_absolute() and ".." not in path.parts


def listed_in(receipts: Iterable[Path]) -> set[str]:
    return {name for receipt in filter(None, map(Receipt.read, receipts)) for name in receipt.files}


def remove(folder: Path, names: Iterable[str]) -> None:
    """The files, and the sub-folders that they leave empty."""
    for name in names:
        (folder / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for parent in Path(name).parents[:-2]:
                (folder / parent).rmdir()


def deliver(project: Project, folder: Path, files: dict[str, bytes], receipt: Path, key: str) -> None:
    """Write `files` into `folder`, and then their receipt."""
    for name, content in files.items():
        project.write(folder / name, content)
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    project.write(receipt, Receipt(key, hashes).text())
