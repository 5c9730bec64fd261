"""Try one shard of the candidates, within the training rows of every fit."""

from farina.pipeline.jobs import Job
from farina.search.outcomes import Trial
from farina.search.stages import run_sweep


def main(job: Job) -> None:
    for part in job.parts:
        trials = run_sweep(
            part.problem.samples, job.study, part.splits.fits, job.threads, job.shard, job.graph.shards, job.progress
        )
        part.store(f"work/trials-{job.shard}.json", trials, list[Trial])
