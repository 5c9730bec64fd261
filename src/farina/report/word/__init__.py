"""The report as two Word files: what a paper needs, and its supplement."""

from collections.abc import Mapping

from farina.report.document import Block, Document
from farina.report.figures.pictures import Picture
from farina.report.word.contents import PAPER, SUPPLEMENT, divide
from farina.report.word.writing import word_file


def word_files(document: Document, pictures: Mapping[Block, Picture]) -> dict[str, bytes]:
    """The content of tables.docx and supplement.docx, by their paths.

    Parameters
    ----------
    document
        The report. Each of its tables and figures goes into one of the files, and keeps its number.
    pictures
        The picture of each of its figures.
    """
    title = document.title
    if document.simulated:
        title += " (simulated data)"
    labels = document.labels()
    paper, supplement = divide(document)
    return {
        f"export/{PAPER}": word_file(title, paper, labels, pictures),
        f"export/{SUPPLEMENT}": word_file(f"Supplement: {title}", supplement, labels, pictures),
    }
