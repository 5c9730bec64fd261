"""The model as Python, MATLAB, a workbook and equations."""

from farina.exports import export_model
from farina.pipeline.jobs import Job


def main(job: Job) -> None:
    for part in job.parts:
        selection = part.selection()
        exports = export_model(selection.model, selection.network, part.problem.samples.given)
        for name, content in exports.files.items():
            part.write(name, content)
        part.write("work/calculator.js", exports.calculator)
