"""The genetic search for a topology, within the training rows of every split."""

from farina.experiment.splitting import Splits
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace
from farina.search.normalization import Normalization
from farina.search.selection import evolve_networks, search_of, training_sets


def main(work: Workspace) -> None:
    search = search_of(work.settings, work.project_folder)
    for part in work.parts:
        sets = training_sets(part.read(Experiment).samples, part.read(Splits).outer, part.read(Normalization))
        journals = [work.journal(f"{part.folder}-{k}") for k in range(len(sets))]
        part.give(evolve_networks(search, sets, threads=work.threads, journals=journals, watcher=part.watcher))
