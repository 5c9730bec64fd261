"""Choose and fit the model of every split. The last one is the study's model."""

from farina.experiment.splitting import Splits
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace
from farina.search.normalization import Normalization
from farina.search.selection import EvolvedNetworks, Trials, search_of, select_models, training_sets


def main(work: Workspace) -> None:
    search = search_of(work.settings, work.project_folder)
    for part in work.parts:
        sets = training_sets(part.read(Experiment).samples, part.read(Splits).outer, part.read(Normalization))
        trials = [trial for shard in part.read_all(Trials) for trial in shard.trials]
        evolved = part.find(EvolvedNetworks)
        selections = select_models(
            search, sets, trials, evolved, work.settings, threads=work.threads, watcher=part.watcher
        )
        part.give(selections)
        part.publish("model.json", selections.final.model.model_dump_json() + "\n")
        part.publish("export/network.json", selections.final.network.model_dump_json() + "\n")
