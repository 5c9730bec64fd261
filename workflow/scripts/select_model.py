"""Choose and fit the model of every fit. The last one is the study's model."""

from farina.models.domain import Domain
from farina.models.loading import load_published
from farina.pipeline.jobs import Job
from farina.search.outcomes import Evolved, Trial
from farina.search.stages import select_all


def main(job: Job) -> None:
    study = job.study
    published = load_published(job.graph.project.root / study.network) if study.network else None
    for part in job.parts:
        trials = [trial for k in range(job.graph.shards) for trial in part.read(f"work/trials-{k}.json", list[Trial])]
        evolved = part.read("work/evolved.json", list[Evolved]) if study.has_genetic_search else []
        domains = part.read("work/domains.json", list[Domain])
        selections = select_all(
            part.problem.samples, study, part.splits.fits, trials, evolved, domains, job.threads, published
        )
        for k, selection in enumerate(selections):
            part.store(f"work/selection-{k}.json", selection)
        part.store("model.json", selections[-1].model)
        part.store("export/network.json", selections[-1].network)
        part.write_tables(selections[-1].tables)
