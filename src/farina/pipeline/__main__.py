"""`python -m farina.pipeline RULE THREADS [STUDY [SHARD]]` runs one job of the workflow."""

import logging
import sys

from farina.errors import FarinaError
from farina.pipeline.jobs import StudyJobs
from farina.pipeline.project import Project
from farina.pipeline.project_jobs import PROJECT_JOBS
from farina.pipeline.running import run_job, run_project_job
from farina.pipeline.startup import own_process


def main(rule: str, threads: str, study: str | None = None, shard: str = "0") -> None:
    if study is None:
        run_project_job(Project(), PROJECT_JOBS[rule])
        return
    jobs = StudyJobs(Project(), study)
    if not jobs.of_stage(rule):
        raise FarinaError(f"The study '{study}' has no step '{rule}'. Ask for results/{study}/report.html.")
    job = jobs.of_stage(rule)[int(shard)]
    jobs.check_unchanged_before(job)
    run_job(jobs, job, int(threads))


if __name__ == "__main__":
    with own_process():
        logging.getLogger("farina").addHandler(logging.StreamHandler(sys.stdout))  # standard error goes to a log file
        main(*sys.argv[1:])
