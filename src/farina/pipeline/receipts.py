"""A receipt says what a job's files follow from, and what they hold. It is written last."""

import contextlib
import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath

from farina.pipeline.hashes import file_hash
from farina.pipeline.keeping import keep_if_foreign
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
    """Windows paths take both slashes and have drives, so what is safe there is safe anywhere."""
    path = PureWindowsPath(name)
    return not path.anchor and not any(part.strip(" .") == "" or ":" in part for part in path.parts)


def listed_in(receipts: Iterable[Path]) -> set[str]:
    return {name for receipt in filter(None, map(Receipt.read, receipts)) for name in receipt.files}


def _hashes_in(receipts: Iterable[Path]) -> set[str]:
    return {digest for receipt in filter(None, map(Receipt.read, receipts)) for digest in receipt.files.values()}


@dataclass(frozen=True)
class Delivery:
    """Changes the files in a folder, and keeps any that is not as Farina left it."""

    project: Project
    folder: Path
    earlier: list[Path]
    """The receipts that say what Farina has written there."""

    @cached_property
    def _own(self) -> set[str]:
        return _hashes_in(self.earlier)

    def remove(self, names: Iterable[str]) -> None:
        """The files, and the sub-folders that they leave empty."""
        for name in sorted(names):
            keep_if_foreign(self.project, self.folder / name, self._own)
            (self.folder / name).unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                for parent in Path(name).parents[:-2]:
                    (self.folder / parent).rmdir()

    def write(self, files: dict[str, bytes], receipt: Path, key: str) -> None:
        """The `files`, and then their receipt."""
        hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        for name, content in files.items():
            keep_if_foreign(self.project, self.folder / name, self._own | {hashes[name]})
            self.project.write(self.folder / name, content)
        self.project.write(receipt, Receipt(key, hashes).text())
