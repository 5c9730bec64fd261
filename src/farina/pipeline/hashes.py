"""Hashes of files, settings and software."""

import hashlib
import json
from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from farina import __version__
from farina.pipeline.project import PACKAGE, SCRIPTS


class Layer(IntEnum):
    """How far up the library a stage reaches. It depends on that layer and on those below, and on no other code."""

    MODELLING = 1
    ANALYSIS = 2
    RENDERING = 3


_UPPER_PACKAGES = {
    "analysis": Layer.ANALYSIS,
    "planning": Layer.RENDERING,
    "exports": Layer.RENDERING,
    "report": Layer.RENDERING,
    "api.py": Layer.RENDERING,
    "app": Layer.RENDERING,
    "cli": Layer.RENDERING,
}
# The libraries that can change a number or a rendered byte.
_LIBRARIES = {
    Layer.MODELLING: [
        *("numpy", "scipy", "pandas", "numba", "scikit-learn", "deap", "pandera", "pydantic", "simpleeval"),
        *("clevercsv", "chardet", "python-calamine"),
    ],
    Layer.ANALYSIS: ["moocore"],
    Layer.RENDERING: ["matplotlib", "pillow", "jinja2", "xlsxwriter", "python-docx"],
}
_SOURCE_SUFFIXES = (".py", ".j2", ".css", ".js")


def file_hash(path: Path, algorithm: str = "sha256") -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def value_hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _hashes(folder: Path, paths: Iterable[Path]) -> dict[str, str | None]:
    by_name = {path.relative_to(folder).as_posix(): path for path in paths}
    return {name: file_hash(by_name[name]) for name in sorted(by_name)}


@cache
def _library_hashes() -> dict[str, str | None]:
    packaged_workflow = PACKAGE / "_workflow"
    paths = (path for path in PACKAGE.rglob("*") if path.suffix in _SOURCE_SUFFIXES)
    return _hashes(PACKAGE, (path for path in paths if not path.is_relative_to(packaged_workflow)))


@cache
def script_hashes() -> dict[str, str | None]:
    return _hashes(SCRIPTS, SCRIPTS.glob("*.py"))


@cache
def _version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return "absent"


def package_versions(reach: Layer = Layer.RENDERING) -> dict[str, str]:
    libraries = [library for layer in Layer if layer <= reach for library in _LIBRARIES[layer]]
    return {"farina": __version__} | {library: _version(library) for library in libraries}


def software_hash(reach: Layer) -> str:
    """Of Farina's own code and the libraries' versions, up to a layer."""
    code = {
        name: digest
        for name, digest in _library_hashes().items()
        if _UPPER_PACKAGES.get(name.partition("/")[0], Layer.MODELLING) <= reach
    }
    return value_hash([code, package_versions(reach)])


def code_hash() -> str:
    """Of all of Farina's code. It is the same for a checkout and for the wheel built from it."""
    return value_hash([_library_hashes(), script_hashes()])
