"""The report, its figures and its Word tables."""

from dataclasses import asdict

from farina.pipeline.workspace import Part, Workspace, readable_json
from farina.report.publishing import report_files, summary_text
from farina.report.report_page import Place
from farina.report.results import PartResults


def main(work: Workspace) -> None:
    def results_of(part: Part) -> PartResults:
        return PartResults(work.name, work.settings, work.provenance, part.read_everything())

    whole = results_of(work.whole)
    repeats = {part.folder: results_of(part) for part in work.repeats}
    names = {folder: results.problem.name for folder, results in repeats.items()}
    for part in work.repeats:
        place = Place(folder=part.folder, parts=names, files=part.published())
        part.publish_all(report_files(repeats[part.folder], {}, work.threads, place))
        part.watcher(1.0)
    work.whole.publish("summary.txt", summary_text(whole, repeats))
    work.whole.publish("provenance.json", readable_json(asdict(work.provenance)))
    work.whole.publish_all(report_files(whole, repeats, work.threads, Place(parts=names, files=work.whole.published())))
