"""The files that the browser may have: results, studies, tables and designs' pages, all inside the folder."""

from pathlib import Path, PureWindowsPath
from urllib.parse import quote

from fastapi import HTTPException
from fastapi.responses import FileResponse
from nicegui import context

from farina.pipeline.receiving import TABLE_SUFFIXES

_FOLDERS = ("results", "studies", "data")


def offered(name: str) -> Path | None:
    """The file, if it is one of those."""
    parts = PureWindowsPath(name).parts
    if not parts or PureWindowsPath(name).anchor or any(part.startswith(".") or "\0" in part for part in parts):
        return None
    file = Path(*parts)
    is_loose = len(parts) == 1 and (file.suffix.lower() in TABLE_SUFFIXES or name.endswith("_design.html"))
    if not is_loose and parts[0] not in _FOLDERS:
        return None
    try:
        return file if file.is_file() and file.resolve().is_relative_to(Path.cwd().resolve()) else None
    except OSError:  # a name that no file can have
        return None


def respond(path: str) -> FileResponse:
    file = offered(path)
    if file is None:
        raise HTTPException(404)
    is_page = file.suffix == ".html" and (len(file.parts) == 1 or file.parts[0] == "results")
    is_shown = is_page or file.suffix == ".png"
    return FileResponse(file, filename=None if is_shown else file.name, headers={"cache-control": "no-store"})


def address_of(file: Path) -> str:
    return f"{context.client.request.scope['root_path']}/files/{quote(file.as_posix())}"
