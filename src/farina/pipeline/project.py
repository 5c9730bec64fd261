"""Where things lie in a user's folder, and in Farina's own installation."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from farina.errors import FULL_DISK, FarinaError, suggestion

PACKAGE = Path(__file__).resolve().parent.parent
# An editable install leaves a frozen copy of the workflow behind, so a checkout's live one comes first.
CHECKOUT = PACKAGE.parent.parent
WORKFLOW = CHECKOUT if (CHECKOUT / "rules" / "common.smk").exists() else PACKAGE / "_workflow"
SCRIPTS = WORKFLOW / "workflow" / "scripts"
EXAMPLE_TABLE = WORKFLOW / "data" / "raw" / "flatbread.csv"
SIMULATION_SOURCE = "data/raw/grain_species.csv"
LEAST_FREE_BYTES = 2**20
_UNSAFE = re.compile(r"[^\w .()+,\u0300-\u036f-]|^[ .-]|[ .]$")


def safe_name(name: str) -> str:
    """Without what a shell, DVC or a wildcard would act on. Spaces and accents stay."""
    return _UNSAFE.sub("_", name[:100]) or "_"


def write_atomically(path: Path, content: bytes, staging: Path) -> None:
    """A kill leaves the old file or the new one, and no litter beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    staging.mkdir(parents=True, exist_ok=True)
    if path.parent.stat().st_dev != staging.stat().st_dev:
        staging = path.parent
    partial = staging / f".{os.urandom(8).hex()}.partial"
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@dataclass(frozen=True)
class Project:
    root: Path = Path()

    @staticmethod
    def holding(study_file: Path) -> "Project | None":
        """The folder whose studies/ holds the file, if one does."""
        for folder in (study_file.parent, study_file.absolute().parent):
            if folder.name == "studies":
                return Project(folder.parent)
        return None

    @staticmethod
    def around(study_file: Path) -> "Project":
        """The folder that holds the study; for a file that lies elsewhere, the current one."""
        return Project.holding(study_file) or Project()

    def study_names(self) -> list[str]:
        return sorted({path.stem for path in (self.root / "studies").glob("[!.]*.y*ml")})

    def study_file(self, name: str) -> Path:
        for suffix in (".yaml", ".yml"):
            path = self.root / "studies" / f"{name}{suffix}"
            if not path.is_file():
                continue
            if name != safe_name(name):
                raise FarinaError(
                    f"{path}: rename it to '{safe_name(name)}{suffix}'; its name holds a special character."
                )
            return path
        names = self.study_names()
        hint = suggestion(name, names) if names else "Start one with 'farina run TABLE -y OUTPUT'."
        raise FarinaError(f"There is no study '{name}' in {self.root / 'studies'}. {hint}")

    def results(self, name: str) -> Path:
        return self.root / "results" / name

    def summary(self, name: str) -> str:
        """Empty for a study that has no report yet."""
        path = self.results(name) / "summary.txt"
        return path.read_text("utf-8") if path.exists() else ""

    def headline(self, name: str) -> str:
        summary = self.summary(name)
        return f"{summary}Report: {self.results(name) / 'report.html'}\n" if summary else ""

    def design_page(self, name: str) -> Path:
        return self.root / f"{name}_design.html"

    def logs(self, name: str) -> Path:
        return self.root / "logs" / name

    def state(self, name: str = "") -> Path:
        """Bookkeeping that may be deleted at any time between runs."""
        return self.root / ".farina" / name

    def write(self, path: Path, content: bytes | str) -> None:
        write_atomically(path, content.encode() if isinstance(content, str) else content, self.state(".staging"))

    def require_free_space(self) -> None:
        """For after a job has failed: on a full disk it could not say why in its log."""
        if shutil.disk_usage(self.root).free < LEAST_FREE_BYTES:
            raise FarinaError(FULL_DISK)

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """The system releases the lock however the process ends."""
        self.state(name).mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.state(name) / "lock", timeout=0).acquire()
        except Timeout:
            raise FarinaError(
                f"The study '{name}' is already running in this folder. Wait for that run, or stop it."
            ) from None
        with held:
            yield
