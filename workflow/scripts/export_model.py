"""The model as Python, MATLAB, a workbook and equations."""

from farina.pipeline.jobs import Job
from farina.report.exports import export_files


def main(job: Job) -> None:
    for part in job.parts:
        selection = part.selection()
        for name, content in export_files(selection.model, selection.network, part.problem.samples.given).items():
            part.write(name, content)
