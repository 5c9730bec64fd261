"""Try one shard of the candidates, within the training rows of every split."""

from farina.experiment.splitting import Splits
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace
from farina.search.normalization import Normalization
from farina.search.selection import Trials, search_of, training_sets
from farina.search.strategy import Shard


def main(work: Workspace) -> None:
    search = search_of(work.settings, work.project_folder)
    shard = Shard(work.job.shard, work.job.shards)
    for part in work.parts:
        sets = training_sets(part.read(Experiment).samples, part.read(Splits).outer, part.read(Normalization))
        part.give(Trials(trials=search.try_candidates(sets, shard=shard, threads=work.threads, watcher=part.watcher)))
