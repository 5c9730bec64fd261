"""A report's list of files."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath

_DESCRIPTIONS = {
    "export/tables.docx": "The tables, figures and methods, for a paper",
    "export/supplement.docx": "The details, for a paper's supplement",
    "export/model.xlsx": "The model as a workbook: type inputs, and read predictions",
    "export/model.py": "The model in Python",
    "export/model.m": "The model in MATLAB or Octave",
    "model.json": "The model, for farina predict",
    "export/equations.txt": "The single network as equations",
    "export/weights.csv": "The single network's weights",
    "export/network.json": "The single network, for farina predict",
    "summary.txt": "The headline, as text",
    "metrics.json": "Each model's errors",
    "provenance.json": "The hashes and versions that the results follow from",
}


@dataclass(frozen=True)
class Downloads:
    """Files by their paths from the report."""

    described: dict[str, str]
    tables: list[str]
    figures: list[str]


def downloads_of(files: Collection[str]) -> Downloads:
    """Of a report's own folder. A file that has no description is listed all the same."""

    def within(*folders: str) -> list[str]:
        return sorted(file for file in files if str(PurePosixPath(file).parent) in folders)

    described = {file: text for file, text in _DESCRIPTIONS.items() if file in files}
    described |= {file: "" for file in within(".", "export") if file not in described}
    return Downloads(described, tables=within("tables"), figures=within("figures"))
