"""Check the goals, factors and confirmation runs against the table, before any training."""

from farina.analysis.process import resolve_goals
from farina.pipeline.workspace import Workspace
from farina.tables.problem import Problem


def main(work: Workspace) -> None:
    for part in work.parts:
        part.give(resolve_goals(part.read(Problem).samples, work.settings))
