"""Results to bytes and back. A work file holds a result for each part of a study, by the part's folder."""

import pkgutil
from functools import cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from farina.pipeline.stage import WorkFile
from farina.tables.writing import Result

WHOLE = ""  # the folder of the whole study
ByPart = dict[str, Result]


def result_class(file: WorkFile) -> type[Result]:
    kind: type[Result] = pkgutil.resolve_name(file.holds)
    return kind


def holds(file: WorkFile | None, kind: type[Result]) -> bool:
    return file is not None and file.holds == f"{kind.__module__}:{kind.__name__}"


@cache
def _adapter(file: WorkFile) -> TypeAdapter[Any]:
    kind: Any = result_class(file)
    return TypeAdapter(dict[str, kind], config=ConfigDict(ser_json_inf_nan="constants"))


def to_bytes(file: WorkFile, results: ByPart) -> bytes:
    return _adapter(file).dump_json(results) + b"\n"


def from_bytes(file: WorkFile, content: bytes) -> ByPart:
    results: ByPart = _adapter(file).validate_json(content)
    return results
