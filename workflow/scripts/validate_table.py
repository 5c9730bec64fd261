"""Read the table and check it against the study."""

from farina.pipeline.checking import store_problems, validate_study
from farina.pipeline.jobs import Job
from farina.tables.reading import read_sheet


def main(job: Job) -> None:
    store_problems(job, validate_study(job.study, read_sheet(job.graph.table, job.study)))
