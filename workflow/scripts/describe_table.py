"""Summaries and correlations; for the whole table, also trends and group comparisons."""

from farina.analysis.statistics import describe_table
from farina.pipeline.workspace import Workspace
from farina.tables.problem import Problem


def main(work: Workspace) -> None:
    settings = work.settings
    work.whole.give(describe_table(work.whole.read(Problem), trends=settings.trends, comparisons=settings.comparisons))
    for part in work.repeats:
        part.give(describe_table(part.read(Problem)))
