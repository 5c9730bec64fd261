"""The optimum, the response surface and the confirmation runs."""

from farina.analysis.process import ResolvedGoals, analyze_process
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace
from farina.search.selection import Selections


def main(work: Workspace) -> None:
    for part in work.parts:
        final = part.read(Selections).final
        asked = part.read(Experiment), final.model, part.read(ResolvedGoals), work.settings
        part.give(analyze_process(*asked, network=final.network_beside, watcher=part.watcher))
