"""Sensitivity analysis."""

from farina.analysis.sensitivity import rank_inputs
from farina.experiment.splitting import Splits
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace
from farina.search.selection import Selections


def main(work: Workspace) -> None:
    for part in work.parts:
        experiment = part.read(Experiment)
        part.give(rank_inputs(experiment, part.read(Splits), part.read(Selections), seed=work.settings.seed))
