"""A file in the folder that opens the app by a double click."""

import shlex
import sys
from pathlib import Path

from farina.pipeline.project import Project

_MARK = "Written by Farina. Remove this line to keep your own edits."
_START = "-P -m farina app"  # -P keeps the folder's own files from being imported


def batch_file(python: str, code_page: str) -> bytes:
    """cmd reads it in the console's `code_page`, and must be told of UTF-8 where that lacks a letter of the path."""
    command = f'"{python.replace("%", "%%")}" {_START} %* || pause'
    fits = command.encode(code_page, "replace").decode(code_page) == command
    lines = ["@echo off", f"rem {_MARK}", *([] if fits else ["chcp 65001 > nul"])]
    lines += ['pushd "%~dp0"', command, ""]  # cd could not enter a network share
    return "\r\n".join(lines).encode(code_page if fits else "utf-8")


def shell_script(python: str) -> bytes:
    lines = ["#!/bin/sh", f"# {_MARK}", 'cd "$(dirname "$0")" || exit', f'exec {shlex.quote(python)} {_START} "$@"', ""]
    return "\n".join(lines).encode()


def leave_starter(project: Project) -> Path:
    """It is written again if Python has moved, unless its owner has made it their own."""
    suffix = {"win32": ".cmd", "darwin": ".command"}.get(sys.platform, ".sh")
    content = batch_file(sys.executable, "oem") if suffix == ".cmd" else shell_script(sys.executable)
    file = project.root / f"Start Farina{suffix}"
    present = file.read_bytes() if file.exists() else _MARK.encode()
    if _MARK.encode() in present and present != content:
        project.write(file, content)
        file.chmod(0o755)
    return file
