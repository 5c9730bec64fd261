"""Check the goals, factors and confirmation runs against the table, before any training."""

from farina.analysis.confirmation_table import read_confirmations
from farina.analysis.process import resolve_goals
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace


def main(work: Workspace) -> None:
    confirmations = read_confirmations(work.settings, work.whole.read(Experiment).problem, work.project_folder)
    for part in work.parts:
        part.give(resolve_goals(part.read(Experiment), work.settings, confirmations))
