"""Decide which rows judge which model."""

from farina.experiment.splitting import split_rows
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace


def main(work: Workspace) -> None:
    for part in work.parts:
        part.give(split_rows(part.read(Experiment), work.settings.split, seed=work.settings.seed))
