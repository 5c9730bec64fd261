"""The workbook as its user meets it. test_exports.py checks its values on trained models."""

import re
import zipfile

import numpy as np
import pytest
from office import converted, recalculated
from python_calamine import CalamineWorkbook
from support import execute, needs

from farina.exports.tracing import trace
from farina.exports.workbook import excel_workbook
from farina.models.model import Model
from farina.models.steps import Dense
from farina.tables.samples import Column, Encoding


def workbook(inputs=2, outputs=1, units=3):
    """Every output is `units` times tanh of the sum of the inputs."""
    given = [Column(name=f"particle_size_{k}") for k in range(inputs)]
    model = Model(
        encoding=Encoding(given=given, inputs=given),
        outputs=[Column(name=f"degree_of_softening_{k}") for k in range(outputs)],
        level=0.9,
        margins=[None] * outputs,
        domain=None,
        steps=[
            Dense(weights=np.ones((units, inputs)), bias=np.zeros(units), function="tanh"),
            Dense(weights=np.ones((outputs, units)), bias=np.zeros(outputs)),
        ],
    )
    return excel_workbook(trace(model), np.full((30, inputs), 0.1), simulated=True)


def saved(folder, **sizes):
    path = folder / "model.xlsx"
    path.write_bytes(workbook(**sizes))
    return path


def rows_of(path, sheet="Model"):
    return CalamineWorkbook.from_path(path).get_sheet_by_name(sheet, load_merged_cells=False).to_python()


def test_it_opens_on_inputs_and_results_alone(tmp_path):
    path = saved(tmp_path, units=700)
    assert CalamineWorkbook.from_path(path).sheet_names == ["Model", "Guide", "Working1", "Levels"]
    header, first, *_ = rows_of(path)
    assert header == ["particle_size_0", "particle_size_1", "degree_of_softening_0_predicted"]
    assert first == pytest.approx([0.1, 0.1, 700 * np.tanh(0.2)])
    assert len(rows_of(path, "Working1")[0]) > 700
    with zipfile.ZipFile(path) as book:
        assert 'tabSelected="1"' in book.read("xl/worksheets/sheet1.xml").decode()
        assert {entry.date_time[0] for entry in book.infolist()} == {1980}
    assert path.read_bytes() == workbook(units=700)


@pytest.mark.slow
@needs("soffice")
def test_typing_into_ready_rows_and_copying_a_row_downwards(tmp_path):
    path = saved(tmp_path)
    assert "down to row 101" in " ".join(row[0] for row in rows_of(path, "Guide"))

    def as_a_user(sheet):
        for cell, value in {"A10": 0.3, "B10": 0.4, "A11": 0.3}.items():
            sheet = re.sub(rf'(<c r="{cell}"[^>]*)/>', rf"\1><v>{value}</v></c>", sheet)
        row = re.search('<row r="10".*?</row>', sheet)[0]
        copies = [re.sub(r'(?<=[A-C"])10\b', str(number), row) for number in (101, 102)]
        return sheet.replace("</sheetData>", "".join(copies) + "</sheetData>")

    anew = recalculated(path, as_a_user)
    results = {number: row[2] for number, row in enumerate(rows_of(anew), 1)}
    assert [results[10], results[101]] == pytest.approx([3 * np.tanh(0.7)] * 2)
    assert [results[12], results[102]] == ["", "see Guide"]
    with zipfile.ZipFile(anew) as book:
        assert re.search('<c r="C11".*?<v>(.*?)</v>', book.read("xl/worksheets/sheet1.xml").decode())[1] == "#N/A"


@pytest.mark.slow
@needs("soffice")
@needs("pdftotext")
def test_the_first_sheet_prints_on_one_page(tmp_path):
    printed = converted(saved(tmp_path, inputs=7, outputs=15), "pdf")
    first, second, *_ = execute("pdftotext", printed, "-", cwd=tmp_path).stdout.split("\f")
    assert {"particle_size_0", "degree_of_softening_14_predicted", "simulated"} <= set(first.split())
    assert "yellow cells" in second
