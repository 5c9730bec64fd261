"""Decide which rows judge which fit."""

from farina.pipeline.jobs import Job


def main(job: Job) -> None:
    for part in job.parts:
        part.store("work/splits.json", part.problem.split())
