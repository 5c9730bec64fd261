"""Measure each split's training rows: the scaling that its models apply, and the region that they cover."""

from farina.experiment.splitting import Splits
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace
from farina.search.selection import normalize, search_of


def main(work: Workspace) -> None:
    search = search_of(work.settings, work.project_folder)
    for part in work.parts:
        part.give(normalize(search, part.read(Experiment).samples, part.read(Splits).outer))
