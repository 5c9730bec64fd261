"""Hashes of everything that a result follows from."""

import hashlib
import json
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from farina import __version__
from farina.pipeline.project import PACKAGE, WORKFLOW

# Those that can change a number or a rendered byte.
PACKAGES = [
    *("numpy", "scipy", "pandas", "numba", "scikit-learn", "deap", "moocore", "pandera", "pydantic", "simpleeval"),
    *("clevercsv", "chardet", "python-calamine", "matplotlib", "pillow", "jinja2", "xlsxwriter", "python-docx"),
]


def file_hash(path: Path, algorithm: str = "sha256") -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def value_hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


@cache
def code_hash() -> str:
    """The same for a checkout and for the wheel built from it."""
    library = [
        p
        for p in PACKAGE.rglob("*")
        if p.suffix in (".py", ".j2", ".css", ".js") and "_workflow" not in p.parts[len(PACKAGE.parts) :]
    ]
    names = {path.relative_to(PACKAGE).as_posix(): path for path in library}
    names |= {f"scripts/{path.name}": path for path in (WORKFLOW / "workflow" / "scripts").glob("*.py")}
    return value_hash([(name, file_hash(names[name])) for name in sorted(names)])


@cache
def package_versions() -> dict[str, str]:
    versions = {"farina": __version__}
    for name in PACKAGES:
        try:
            versions[name] = version(name)
        except PackageNotFoundError:
            versions[name] = "absent"
    return versions
