"""The model as Python, MATLAB, a workbook and equations."""

from farina.exports import export_files
from farina.pipeline.jobs import Job


def main(job: Job) -> None:
    for part in job.parts:
        selection = part.selection()
        for name, content in export_files(selection.model, selection.network, part.problem.samples.given).items():
            part.write(name, content)
