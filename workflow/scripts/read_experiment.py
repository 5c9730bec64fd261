"""Find out how the rows came about."""

from farina.experiment.structure import experiment_of
from farina.pipeline.workspace import Workspace
from farina.tables.problem import Problem


def main(work: Workspace) -> None:
    for part in [work.whole, *work.repeats]:
        part.give(experiment_of(part.read(Problem), work.settings))
