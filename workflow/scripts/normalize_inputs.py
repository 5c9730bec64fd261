"""Measure each split's training rows: the scaling that its models apply, and the region that they cover."""

from farina.pipeline.workspace import Workspace
from farina.search.selection import normalize, search_of
from farina.tables.problem import Problem
from farina.tables.splitting import Splits


def main(work: Workspace) -> None:
    search = search_of(work.settings, work.project_folder)
    for part in work.parts:
        part.give(normalize(search, part.read(Problem).samples, part.read(Splits).outer))
