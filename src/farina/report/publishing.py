"""Putting a study's report together: which sections, and which files."""

from collections.abc import Callable
from dataclasses import dataclass

from farina.report import findings, without_model
from farina.report.curve_findings import curve_headlines
from farina.report.document import Block, Blocks, Document, Figure, Section
from farina.report.figures.pictures import Picture, take_pictures
from farina.report.report_page import Place, report_page
from farina.report.results import PartResults
from farina.report.sections import (
    curves,
    data,
    models,
    optimum,
    profiler,
    reuse,
    run_by_run,
    search,
    sensitivity,
    statistics,
    summary,
    surface,
)
from farina.report.word import word_files


@dataclass(frozen=True)
class _Chapter:
    title: str
    blocks: Callable[[PartResults], Blocks]
    needs_model: bool = True
    has_text_for_paper: bool = False
    is_supplementary: bool = False
    sources: tuple[str, ...] = ()


_CHAPTERS = [
    _Chapter("Summary", summary.summary),
    _Chapter("Data", data.data, needs_model=False),
    _Chapter("Statistics", statistics.statistics, needs_model=False),
    _Chapter("Curves", curves.curves, needs_model=False),
    _Chapter("Models", models.models),
    _Chapter("Search", search.search),
    _Chapter("Diagnostics", models.diagnostics),
    _Chapter("Sensitivity", sensitivity.sensitivity),
    _Chapter("Optimum", optimum.optimum),
    _Chapter("Response surface", surface.response_surface),
    _Chapter("Surface against network", run_by_run.run_by_run),
    _Chapter("Profiler", profiler.profiler),
    _Chapter("Equations", reuse.equations, sources=("export/weights.csv", "export/equations.txt")),
    _Chapter("Methods", reuse.methods, has_text_for_paper=True),
    _Chapter("Provenance", reuse.provenance, needs_model=False, is_supplementary=True),
]
_CHAPTERS_WITHOUT_MODEL = [
    _Chapter("Summary", without_model.summary),
    _Chapter("Curves", curves.curves),
    _Chapter("Statistics", statistics.statistics),
    _Chapter("Data", data.data),
    _Chapter("Methods", without_model.methods, has_text_for_paper=True),
    _Chapter("Provenance", reuse.provenance, is_supplementary=True),
]


def summary_text(whole: PartResults, parts: dict[str, PartResults]) -> str:
    """The content of summary.txt."""
    if not whole.study.fit_model:
        return without_model.summary_text(whole)
    return findings.summary_text(whole, parts) + "".join(f"  {line}\n" for line in curve_headlines(whole))


def build_document(results: PartResults, parts: dict[str, PartResults]) -> Document:
    """The whole of a repeated study has no model of its own, and compares its `parts` instead."""
    sections = []
    if parts:
        sections.append(Section("Summary", list(summary.comparison_of_parts(results, parts))))
    for chapter in _CHAPTERS if results.study.fit_model else _CHAPTERS_WITHOUT_MODEL:
        if parts and chapter.needs_model:
            continue
        if blocks := list(chapter.blocks(results)):
            sections.append(
                Section(chapter.title, blocks, chapter.has_text_for_paper, chapter.is_supplementary, chapter.sources)
            )
    return Document(results.title, results.study.description, results.study.is_simulated, sections)


def report_files(
    results: PartResults, parts: dict[str, PartResults], threads: int, place: Place | None = None
) -> dict[str, bytes | str]:
    """The page, the Word file and the figures, by their paths. `parts` goes by the parts' folders."""
    document = build_document(results, parts)
    figures = [block for block in document.blocks() if isinstance(block, Figure)]
    taken = take_pictures([figure.draw for figure in figures], threads)
    pictures: dict[Block, Picture] = dict(zip(figures, taken, strict=True))
    files: dict[str, bytes | str] = {**word_files(document, pictures)}
    for figure in figures:
        files[f"figures/{figure.name}.svg"] = pictures[figure].svg
        files[f"figures/{figure.name}.png"] = pictures[figure].png
    files["report.html"] = report_page(document, pictures, place or Place(), own_files=files)
    return files
