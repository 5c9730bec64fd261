"""Sensitivity analysis."""

from farina.analysis.sensitivity import sensitivity
from farina.pipeline.jobs import Job


def main(job: Job) -> None:
    for part in job.parts:
        selections = [part.selection(k) for k in range(len(part.splits.fits))]
        part.write_tables(sensitivity(part.problem.samples, part.splits.fits, selections, job.study.seed))
