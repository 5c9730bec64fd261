"""The optimum, the response surface and the confirmation runs."""

from farina.analysis.process import analyze_process
from farina.pipeline.jobs import Job


def main(job: Job) -> None:
    for part in job.parts:
        model = part.selection().model
        part.write_tables(
            analyze_process(part.problem, model), header=list(model.result_rows(part.problem.samples.given[:1])[0])
        )
