"""The summary and the methods of a study that fits no model. Each analysis that needs none adds its lines here."""

from farina.analysis.statistics import Description
from farina.report.curve_findings import curve_answers, curve_remarks
from farina.report.curve_methods import curve_methods
from farina.report.document import Blocks, Points, Text
from farina.report.experiment_notes import kept_notes, set_aside_notes
from farina.report.numbers import joined
from farina.report.results import PartResults
from farina.report.table_notes import row_notes
from farina.report.trial_findings import trial_assumptions, trial_cautions, trial_findings
from farina.report.trial_methods import comparison_methods


def _answers(results: PartResults) -> dict[str, list[str]]:
    comparisons = results.get(Description).comparisons
    experiment = results.experiment
    assumed, careful = curve_remarks(results)
    return {
        **curve_answers(results),
        "Which treatments differ?": trial_findings(comparisons),
        "What was set aside or assumed?": [
            *set_aside_notes(experiment),
            *row_notes(results.problem.counts),
            *trial_assumptions(comparisons),
            *assumed,
        ],
        "What should I be careful about?": [*kept_notes(experiment), *trial_cautions(comparisons), *careful],
    }


def summary(results: PartResults) -> Blocks:
    for question, lines in _answers(results).items():
        if lines:
            yield Text(question, "heading")
            yield Points(lines)


def summary_text(results: PartResults) -> str:
    """For the terminal and the index page: a title, then a line per finding."""
    title = f"{results.title} (simulated data)" if results.study.is_simulated else results.title
    return title + "\n" + "".join(f"  {line}\n" for lines in _answers(results).values() for line in lines)


def methods(results: PartResults) -> Blocks:
    experiment = results.experiment
    origin = "simulated" if results.study.is_simulated else "measured"
    version = results.provenance.packages["farina"]
    sentences = [f"{len(results.problem.table.rows):,} {origin} rows were analyzed with Farina {version}."]
    if cells := experiment.screening.set_aside:
        rows = joined([str(row) for row in dict.fromkeys(map(experiment.file_row, cells))])
        sentences.append(f"Gross odd values (spreadsheet row {rows}) were set aside.")
    sentences += curve_methods(results)
    sentences += comparison_methods(results)
    if results.get(Description).trends:
        sentences.append("Trends were fitted by least squares.")
    yield Text(" ".join(sentences))
