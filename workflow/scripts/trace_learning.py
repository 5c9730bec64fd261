"""The error by epoch of a sweep's winner, and its predictions for each set of rows."""

from farina.experiment.splitting import Splits
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace
from farina.search.learning import trace_learning
from farina.search.normalization import Normalization
from farina.search.selection import Selections


def main(work: Workspace) -> None:
    for part in work.parts:
        found = part.read(Experiment), part.read(Splits), part.read(Normalization), part.read(Selections)
        part.give(trace_learning(*found, work.settings, threads=work.threads, watcher=part.watcher))
