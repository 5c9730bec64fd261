"""Summaries, correlations, trends and group comparisons."""

from farina.analysis.statistics import describe_table
from farina.pipeline.jobs import Job


def main(job: Job) -> None:
    for part in [job.whole, *job.repeats]:
        part.write_tables(describe_table(part.problem))
