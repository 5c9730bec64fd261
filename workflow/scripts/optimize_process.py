"""The optimum, the response surface and the confirmation runs."""

from farina.analysis.process import ResolvedGoals, analyze_process
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace
from farina.search.selection import Selections


def main(work: Workspace) -> None:
    for part in work.parts:
        model = part.read(Selections).final.model
        wanted = part.read(ResolvedGoals)
        part.give(analyze_process(part.read(Experiment), model, wanted, work.settings, watcher=part.watcher))
