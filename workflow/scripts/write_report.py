"""The report, its figures and its Word tables."""

from farina.pipeline.jobs import Job, Part
from farina.report.publishing import report_files
from farina.report.results import Fitted, Results


def results_of(part: Part, is_modelled: bool = True) -> Results:
    graph, fitted = part.job.graph, None
    if is_modelled:
        selection = part.selection()
        fitted = Fitted(
            part.splits, selection.model, selection.network, part.path("work/calculator.js").read_text("utf-8")
        )
    return Results(graph.name, part.problem, part.tables(), graph.provenance, fitted)


def main(job: Job) -> None:
    parts = {part.folder: results_of(part) for part in job.repeats}
    for name, content in report_files(results_of(job.whole, not parts), parts, job.threads).items():
        job.whole.write(name, content)
    job.whole.write_json("provenance.json", job.graph.provenance)
