"""The genetic search for a topology, within the training rows of every fit."""

from farina.pipeline.jobs import Job
from farina.search.outcomes import Evolved
from farina.search.stages import run_genetic


def main(job: Job) -> None:
    for part in job.parts:
        results = [
            run_genetic(part.problem.samples, job.study, fit, job.threads, part.journal(k), job.progress)
            for k, fit in enumerate(part.splits.fits)
        ]
        part.store("work/evolved.json", results, list[Evolved])
