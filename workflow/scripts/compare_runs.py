"""Each run by the response surface and by the networks, as fitted and held out."""

from farina.analysis.run_by_run import compare_runs
from farina.experiment.splitting import Splits
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace
from farina.search.selection import Selections


def main(work: Workspace) -> None:
    settings = work.settings.response_surface
    for part in work.parts:
        found = part.read(Experiment), part.read(Splits), part.read(Selections)
        part.give(compare_runs(*found, settings=settings, watcher=part.watcher))
