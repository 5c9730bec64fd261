"""Sensitivity analysis."""

from farina.analysis.sensitivity import rank_inputs
from farina.pipeline.workspace import Workspace
from farina.search.selection import Selections
from farina.tables.problem import Problem
from farina.tables.splitting import Splits


def main(work: Workspace) -> None:
    for part in work.parts:
        samples = part.read(Problem).samples
        part.give(rank_inputs(samples, part.read(Splits), part.read(Selections), seed=work.settings.seed))
