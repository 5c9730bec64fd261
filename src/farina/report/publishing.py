"""Putting a study's report together: which sections, and which files."""

from collections.abc import Callable

from farina.report.document import Block, Blocks, Document, Figure, Section
from farina.report.figures.pictures import Picture, take_pictures
from farina.report.findings import summary_text
from farina.report.pages import render
from farina.report.results import Results
from farina.report.sections import data, models, optimum, reuse, search, sensitivity, summary
from farina.report.word import word_file

_SECTIONS: dict[str, Callable[[Results], Blocks]] = {
    "Summary": summary.summary,
    "Data": data.data,
    "Statistics": data.statistics,
    "Models": models.models,
    "Search": search.search,
    "Diagnostics": models.diagnostics,
    "Sensitivity": sensitivity.sensitivity,
    "Optimum": optimum.optimum,
    "Response surface": optimum.response_surface,
    "Calculator": reuse.calculator,
    "Equations": reuse.equations,
    "Methods": reuse.methods,
    "Provenance": reuse.provenance,
}
_WITHOUT_MODEL = ("Data", "Statistics", "Provenance")


def build_document(results: Results, parts: dict[str, Results]) -> Document:
    sections = [Section("Summary", list(summary.comparison_of_parts(parts)))] if parts else []
    sections += [
        Section(title, list(blocks(results)), has_text_for_paper=blocks is reuse.methods)
        for title, blocks in _SECTIONS.items()
        if not parts or title in _WITHOUT_MODEL
    ]
    study = results.study
    return Document(
        results.title, study.description, study.is_simulated, [section for section in sections if section.blocks]
    )


def _take_pictures(figures: list[Figure], workers: int) -> list[Picture]:
    return take_pictures([figure.draw for figure in figures], workers)


def report_files(whole: Results, parts: dict[str, Results], workers: int) -> dict[str, bytes | str]:
    documents = {"": build_document(whole, parts)} | {
        f"{folder}/": build_document(results, {}) for folder, results in parts.items()
    }
    placed = {
        block: folder
        for folder, document in documents.items()
        for block in document.blocks()
        if isinstance(block, Figure)
    }
    pictures: dict[Block, Picture] = dict(zip(placed, _take_pictures(list(placed), workers), strict=True))
    files: dict[str, bytes | str] = {"summary.txt": summary_text(whole, parts)}
    for figure, folder in placed.items():
        files |= {
            f"{folder}figures/{figure.name}.svg": pictures[figure].svg,
            f"{folder}figures/{figure.name}.png": pictures[figure].png,
        }
    for folder, document in documents.items():
        files[f"{folder}report.html"] = render(
            "report.html.j2", title=document.title, document=document, labels=document.labels(), pictures=pictures
        )
        files[f"{folder}export/tables.docx"] = word_file(document, pictures)
    return files
