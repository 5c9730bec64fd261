"""What has been clicked but not yet run. It is kept in a file, so that a reload or a restart loses nothing."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from farina.pipeline.hashes import value_hash
from farina.pipeline.project import Project


@dataclass(frozen=True)
class Draft:
    subject: tuple[str, ...]
    """Such as a table's name, and the question asked of it."""

    @property
    def _file(self) -> Path:
        return Project().state(".drafts") / f"{value_hash(self.subject)[:16]}.json"

    def read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._file.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def set(self, field: str, value: Any) -> None:
        """The other fields stay as they are, even if another tab has changed them."""
        Project().write(self._file, json.dumps(self.read() | {field: value}))
