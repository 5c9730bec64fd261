"""Summaries and correlations; for the whole table, also trends and group comparisons."""

from farina.analysis.statistics import describe_table
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace


def main(work: Workspace) -> None:
    settings = work.settings
    work.whole.give(
        describe_table(
            work.whole.read(Experiment).sound_problem, trends=settings.trends, comparisons=settings.comparisons
        )
    )
    for part in work.repeats:
        part.give(describe_table(part.read(Experiment).sound_problem))
