"""The Word files are read back, and their words measured in real fonts."""

import io
import re
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import docx
import matplotlib
import numpy as np
import pytest
from docx.enum.section import WD_ORIENTATION
from docx.enum.text import WD_ALIGN_PARAGRAPH
from fontTools.afmLib import AFM
from fontTools.agl import UV2AGL
from fontTools.ttLib import TTFont
from hypothesis import given, settings, strategies
from office import converted, labels_in
from PIL import Image
from support import execute, needs

from farina.report.document import Document, Figure, Folded, Points, Section, Text, TextTable
from farina.report.figures.pictures import Picture
from farina.report.word import word_files

FONTS = Path(matplotlib.get_data_path()) / "fonts"
LETTERS = "".join(map(chr, range(33, 127))) + "²³°±×−µéÖßΔλ\xa0"


def written(*sections, pictures=None, simulated=False):
    return word_files(Document("Dough", None, simulated, list(sections)), pictures or {})


def read_back(*sections, **options):
    files = written(*sections, **options)
    return [docx.Document(io.BytesIO(files[f"export/{name}.docx"])) for name in ("tables", "supplement")]


def texts(file):
    return [paragraph.text for paragraph in file.paragraphs if paragraph.text]


def cells(grid):
    return [[cell.text for cell in row.cells] for row in grid.rows]


def numbers(columns, rows=3, caption="Weights."):
    header = ["Unit", *(f"RMSE{k}" for k in range(columns))]
    lines = [[f"unit{row}", *(f"−0.00{row:03}{k:03}" for k in range(columns))] for row in range(rows)]
    return TextTable(caption, header, lines, [False] + [True] * columns)


def blank_picture(width, height):
    png = io.BytesIO()
    Image.new("RGB", (int(10 * width), int(10 * height))).save(png, format="png")
    return Picture(b"", png.getvalue(), inches=width)


@cache
def widths_in_fonts():
    """Of each letter, in ems: in DejaVu Sans, and in Helvetica, whose widths are Arial's."""
    font = TTFont(FONTS / "ttf/DejaVuSans.ttf")
    dejavu = {c: font["hmtx"][font.getBestCmap()[ord(c)]][0] / font["head"].unitsPerEm for c in LETTERS}
    metrics = AFM(FONTS / "afm/phvr8a.afm")
    helvetica = {c: metrics[name][1] / 1000 for c in LETTERS if metrics.has_char(name := UV2AGL.get(ord(c)))}
    return dejavu, dejavu | helvetica


def test_the_paper_starts_with_the_methods_and_holds_tables_and_figures():
    rows = [["</w:t>'x", "1.5"], ["bell\x07\ttab\nline", "−2"]]
    table = TextTable("R & D <1>.", ["name", "value"], rows, [False, True])
    small = Figure("small", "A small one.", draw=None)
    tall = Figure("tall", "A tall one.", draw=None)
    pictures = {small: blank_picture(3.5, 2), tall: blank_picture(7, 14)}
    file, supplement = read_back(
        Section("Data", [Text("Its heading", "heading"), Text("Left out."), table, small, tall]),
        Section("Procedure", [Text("We mixed.")], has_text_for_paper=True),
        pictures=pictures,
        simulated=True,
    )

    assert [(paragraph.style.name, paragraph.text) for paragraph in file.paragraphs if paragraph.text] == [
        ("Heading 1", "Dough (simulated data)"),
        ("Heading 2", "Procedure"),
        ("Normal", "We mixed."),
        ("Heading 2", "Data"),
        ("Caption", "Table 1. R & D <1>."),
        ("Caption", "Figure 1. A small one."),
        ("Caption", "Figure 2. A tall one."),
    ]
    assert texts(supplement) == ["Supplement: Dough (simulated data)"]
    (grid,) = file.tables
    assert cells(grid) == [["name", "value"], ["</w:t>'x", "1.5"], ["bell \ttab\nline", "−2"]]
    assert [cell.paragraphs[0].alignment for cell in grid.rows[1].cells] == [None, WD_ALIGN_PARAGRAPH.RIGHT]
    sizes = [(shape.width.cm, shape.height.cm) for shape in file.inline_shapes]
    np.testing.assert_allclose(sizes, [(3.5 * 2.54, 2 * 2.54), (11, 22)])
    images = [file.part.related_parts[name].blob for name in file.element.xpath("//a:blip/@r:embed")]
    assert images == [pictures[small].png, pictures[tall].png]


def test_tables_have_three_rules_one_type_size_and_a_repeated_header():
    file, _ = read_back(Section("Data", [numbers(2), numbers(10), numbers(30, rows=40)]))
    for grid in file.tables:
        rules = grid._tbl.xpath(".//w:tblBorders/* | .//w:tcBorders/*")
        assert [rule.tag.split("}")[1] for rule in rules] == ["top", "bottom"] + ["bottom"] * len(grid.columns)
        assert len(grid._tbl.xpath("w:tr[1]//w:tcBorders")) == len(grid.columns)
        assert not grid._tbl.xpath(".//w:tblStyle | .//w:sz")
        assert [bool(row._tr.xpath("w:trPr/w:tblHeader")) for row in grid.rows] == [True] + [False] * len(grid.rows[1:])
        assert set(grid._tbl.xpath(".//w:pStyle/@w:val")) == {"TableText"}
    assert file.styles["Table Text"].font.size.pt == 8
    assert min(style.font.size.pt for style in file.styles) == 8


def test_a_wide_table_turns_the_page_and_a_wider_one_is_split():
    file, _ = read_back(Section("Data", [numbers(2), numbers(10), numbers(2), numbers(21), numbers(2)]))
    upright, landscape = WD_ORIENTATION.PORTRAIT, WD_ORIENTATION.LANDSCAPE
    assert [page.orientation for page in file.sections] == [upright, landscape, upright]
    assert [len(grid.columns) for grid in file.tables] == [3, 11, 3, 12, 11, 3]
    assert texts(file)[-3:-1] == ["Table 4. Weights. Part 1 of 2.", "Table 4, continued. Part 2 of 2."]


@strategies.composite
def tables(draw):
    width = draw(strategies.integers(1, 30))
    phrases = strategies.lists(strategies.text(LETTERS, max_size=30), max_size=4).map(" ".join)
    some = strategies.sampled_from(draw(strategies.lists(phrases, min_size=1, max_size=6)))
    row = strategies.lists(some, min_size=width, max_size=width)
    header = [f"{k} {text}" for k, text in enumerate(draw(row))]
    numeric = draw(strategies.lists(strategies.booleans(), min_size=width, max_size=width))
    return TextTable("Any.", header, draw(strategies.lists(row, max_size=2)), numeric)


@settings(max_examples=30)
@given(tables())
def test_any_table_fits_its_page_whole_and_breaks_no_word(table):
    file, _ = read_back(Section("Data", [table]))
    (page,) = file.sections
    printed = set()
    for grid in file.tables:
        assert sum(column.width for column in grid.columns) <= page.page_width - page.left_margin - page.right_margin
        margins = sum(map(int, grid._tbl.xpath(".//w:tblCellMar/*/@w:w"))) / 20
        assert grid.cell(0, 0).text == table.header[0]
        for column, content in zip(grid.columns, zip(*cells(grid), strict=True), strict=True):
            printed.add(content)
            words = " ".join(content).split(" ")
            longest = max(8 * sum(font[letter] for letter in word) for word in words for font in widths_in_fonts())
            assert longest <= column.width.pt - margins
    assert printed == set(zip(table.header, *table.rows, strict=True))


def test_a_word_wider_than_the_page_is_kept():
    table = TextTable("Long.", ["W" * 300] * 3, [["1", "2", "3"]], [False] * 3)
    file, _ = read_back(Section("Data", [table]))
    assert [cells(grid)[1] for grid in file.tables] == [["1", "2"], ["1", "3"]]


def test_every_table_is_in_one_of_the_two_files():
    @dataclass(eq=False)
    class ForThePage:
        pass

    paper, supplement = read_back(
        Section("Data", [numbers(2), numbers(2, rows=51), ForThePage(), TextTable("None.", [], [], [])]),
        Section("Fit", [Text("Yield", "heading"), Folded("a", [numbers(40)]), Folded("b", [numbers(2)], True)]),
        Section("Origin", [numbers(2)], is_supplementary=True),
    )
    assert labels_in(paper) == ["Table 1", "Table 3", "Table 5"]
    assert labels_in(supplement) == ["Table 2", "Table 4", "Table 6"]
    assert texts(paper)[-3:] == ["Data: Table 2.", "Fit: Table 4.", "Origin: Table 6."]
    assert "Yield" in texts(paper)
    assert "Yield" in texts(supplement)


def test_equations_come_with_their_cautions():
    equations = Text("y = 2 + 3 A\n\nrice-2 = (-1e-05) * B", "code")
    file, _ = read_back(Section("Surface", [Text("For the average block."), Points(["It lacks fit."]), equations]))
    assert [(paragraph.style.name, paragraph.text) for paragraph in file.paragraphs[2:]] == [
        ("Normal", "For the average block."),
        ("List Bullet", "It lacks fit."),
        ("Equation", "y = 2 + 3 A"),
        ("Equation", "rice-2 = (−1e−05) * B"),
    ]


def test_the_bytes_never_vary():
    files = written(Section("Data", [numbers(30)]))
    assert files == written(Section("Data", [numbers(30)]))
    for content in files.values():
        assert {entry.date_time[0] for entry in zipfile.ZipFile(io.BytesIO(content)).infolist()} == {2000}


@pytest.mark.slow
@needs("soffice")
@needs("pdftotext")
def test_libreoffice_prints_every_word_whole_under_its_header(tmp_path):
    table = numbers(21, rows=50)
    path = tmp_path / "tables.docx"
    path.write_bytes(written(Section("Data", [table]))["export/tables.docx"])
    printed = execute("pdftotext", "-layout", converted(path, "pdf"), "-", cwd=tmp_path).stdout
    assert {cell for row in [table.header, *table.rows] for cell in row} <= set(printed.split())
    pages = [page for page in printed.split("\f") if "unit" in page]
    assert len(pages) > 2
    assert all(re.search(r"Unit +RMSE", page.partition("unit")[0]) for page in pages)
