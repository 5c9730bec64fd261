"""Predict the held-out rows by the mean, by regression and by the yardsticks."""

from farina.pipeline.jobs import Job
from farina.search.baselines import predict_baselines
from farina.search.outcomes import Baselines


def main(job: Job) -> None:
    for part in job.parts:
        part.store(
            "work/baselines.json", predict_baselines(part.problem.samples, part.splits.judged, job.threads), Baselines
        )
