"""A file in the folder that opens the app by a double click."""

import shlex
import sys
from pathlib import Path

from farina.pipeline.project import Project

_MARK = "Written by Farina. Remove this line to keep your own edits."
_START = "-P -m farina app"  # -P keeps the folder's own files from being imported


def starter_text(python: str, platform: str) -> tuple[str, str]:
    """The file's name and its content."""
    if platform == "win32":
        command = f'"{python.replace("%", "%%")}" {_START}'
        # pushd, because cd cannot enter a network share.
        lines = ["@echo off", f"rem {_MARK}", "chcp 65001 > nul", 'pushd "%~dp0"', f"{command} %* || pause", ""]
        return "Start Farina.cmd", "\r\n".join(lines)
    lines = ["#!/bin/sh", f"# {_MARK}", 'cd "$(dirname "$0")" || exit', f'exec {shlex.quote(python)} {_START} "$@"', ""]
    return "Start Farina.command" if platform == "darwin" else "Start Farina.sh", "\n".join(lines)


def leave_starter(project: Project) -> Path:
    """It is written again if Python has moved, unless its owner has made it their own."""
    name, text = starter_text(sys.executable, sys.platform)
    file = project.root / name
    present = file.read_bytes() if file.exists() else _MARK.encode()
    if _MARK.encode() in present and present != text.encode():
        project.write(file, text)
        file.chmod(0o755)
    return file
