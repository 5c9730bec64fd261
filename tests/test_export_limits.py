"""The exports of the largest models stay within what MATLAB, Excel and Python take, and still agree with `predict`."""

import csv
import io
import re
import runpy
import zipfile
from itertools import accumulate
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies
from office import recalculated
from python_calamine import CalamineWorkbook
from support import execute, needs

from farina.exports import export_model
from farina.exports.code import matlab_function, python_module
from farina.exports.tracing import trace
from farina.models.domain import fit_domain
from farina.models.intervals import Margin
from farina.models.model import Model
from farina.models.nesting import Nesting
from farina.models.steps import Dense, Softmax
from farina.study import MAX_OUTPUTS
from farina.tables.limits import MAX_COLUMNS, MAX_LEVELS
from farina.tables.samples import Column, Encoding, spans

MATLAB_NESTING = 32
MATLAB_LINE = 4096
EXCEL_NESTING = 64
EXCEL_FORMULA = 8192
EXCEL_ARGUMENTS = 255
EXCEL_COLUMNS = 16_384
EXCEL_ROWS = 1_048_576
PYTHON_NESTING = 200


def numbers(name, count):
    return [Column(name=f"{name}{k}") for k in range(count)]


def category(name, levels=MAX_LEVELS):
    return Column(name=name, levels=[f"level {k}" for k in range(levels)])


def random_model(inputs, outputs, nestings=(), units=2):
    """An untrained network with the domain of some random rows, and two of those rows."""
    generator = np.random.default_rng(0)
    rows = MAX_LEVELS if any(column.levels for column in inputs) else 6
    columns = [np.arange(rows) % c.width if c.levels else generator.integers(0, 3, rows) for c in inputs]
    settings = np.column_stack(columns).astype(float)
    encoding = Encoding(given=inputs, inputs=inputs)
    features = len(encoding.feature_names)
    width = sum(output.width for output in outputs)
    hidden = generator.normal(size=(units, features)) / len(inputs) ** 0.5
    steps = [
        Dense(weights=hidden, bias=np.zeros(units), function="tanh"),
        Dense(weights=generator.normal(size=(width, units)), bias=generator.normal(size=width)),
    ]
    steps += [Softmax(first=at.start, end=at.stop) for c, at in zip(outputs, spans(outputs), strict=True) if c.levels]
    model = Model(
        encoding=encoding,
        outputs=outputs,
        level=0.9,
        margins=[None if output.levels else Margin(base=0.5, slope=0.1) for output in outputs],
        nestings=list(nestings),
        domain=fit_domain(encoding, settings),
        steps=steps,
    )
    return model, settings[[0, -1]]


LARGEST = {
    "classes": lambda: random_model(
        numbers("x", 2),
        [category("variety"), category("species", 150)],
        [Nesting(fine=0, coarse=1, parents=np.arange(MAX_LEVELS) // 2)],
    ),
    "levels": lambda: random_model([category("site"), *numbers("x", 2)], numbers("y", 1)),
    "outputs": lambda: random_model(numbers("x", 3), numbers("y", MAX_OUTPUTS)),
    "inputs": lambda: random_model(numbers("x", MAX_COLUMNS - 1), numbers("y", 1)),
    # More results than a sheet has columns
    "all classes": lambda: random_model(numbers("x", 1), [category(f"y{k}") for k in range(MAX_OUTPUTS)], units=1),
}
SLOW = ("inputs", "all classes")


class Exported:
    def __init__(self, model, settings, folder):
        self.folder = folder
        for name, content in export_model(model, model, settings).files.items():
            (folder / name.removeprefix("export/")).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        inputs = model.encoding.given
        self.rows = [{c.name: c.show(value) for c, value in zip(inputs, row, strict=True)} for row in settings]
        self.expected = dict(model.predictions(settings).columns())

    def assert_agrees(self, names, rows):
        assert list(names) == list(self.expected)
        for (name, expected), found in zip(self.expected.items(), zip(*rows, strict=True), strict=True):
            if expected.dtype.kind == "f":
                assert np.abs(np.array(found, float) - expected).max() < 1e-9, name
            else:
                assert [str(cell).lower() for cell in found] == [str(cell).lower() for cell in expected], name


@pytest.fixture(
    scope="module", params=[pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in LARGEST]
)
def largest(request, tmp_path_factory):
    return Exported(*LARGEST[request.param](), tmp_path_factory.mktemp("largest"))


def nesting(code):
    """No name in these models has a bracket."""
    return max(accumulate(1 if bracket in "([{" else -1 for bracket in re.findall(r"[(\[{}\])]", code)), default=0)


def most_arguments(formula):
    counts = [1]
    most = 1
    for mark in re.findall("[(),]", formula):
        if mark == "(":
            counts.append(1)
        elif mark == ",":
            counts[-1] += 1
        else:
            most = max(most, counts.pop())
    return most


def test_matlabs_limits(largest):
    code = (largest.folder / "model.m").read_text("ascii")
    assert nesting(code) <= MATLAB_NESTING
    assert max(map(len, code.splitlines())) <= MATLAB_LINE


def test_excels_limits(largest):
    with zipfile.ZipFile(largest.folder / "model.xlsx") as book:
        sheets = [book.read(name).decode() for name in book.namelist() if name.startswith("xl/worksheets/sheet")]
    formulas = [formula for sheet in sheets for formula in re.findall(r'<c r="[A-Z]+2"[^>]*><f[^>]*>(.*?)</f>', sheet)]
    assert len(formulas) > len(largest.expected)
    assert max(map(nesting, formulas)) <= EXCEL_NESTING
    assert max(map(most_arguments, formulas)) <= EXCEL_ARGUMENTS
    in_last_row = [re.sub(r"(?<=[A-Z])2\b", str(EXCEL_ROWS), formula) for formula in formulas]
    assert max(map(len, in_last_row)) < EXCEL_FORMULA
    columns = {letters for sheet in sheets for letters in re.findall(r"\b([A-Z]+)\$?\d+\b", sheet)} - {"LOG"}
    assert max((len(letters), letters) for letters in columns) <= (3, "XFD")
    for sheet in sheets:
        widths = ElementTree.fromstring(sheet[: sheet.index("<sheetData")] + "</worksheet>").findall(".//{*}col")
        assert all(int(width.get("max")) <= EXCEL_COLUMNS for width in widths)


def test_python_runs_it(largest):
    path = largest.folder / "model.py"
    assert nesting(path.read_text("ascii")) < PYTHON_NESTING
    predict = runpy.run_path(str(path))["predict"]
    found = [predict(row) for row in largest.rows]
    largest.assert_agrees(found[0], [row.values() for row in found])


def run_in_octave(exported):
    """The texts travel in files, as UTF-8."""
    cells = [str(cell) for row in exported.rows for cell in row.values()]
    (exported.folder / "cells.txt").write_bytes("\n".join(cells).encode())
    script = f"""
    cells = reshape(strsplit(fileread('cells.txt'), "\\n"), [], {len(exported.rows)})';
    numbers = str2double(cells);
    cells(~isnan(numbers)) = num2cell(numbers(~isnan(numbers)));
    [~, details, names] = model(cells);
    file = fopen('found.txt', 'w');
    for item = reshape([names; details]', 1, [])
      if ischar(item{{1}}) fprintf(file, '%s\\n', item{{1}}); else fprintf(file, '%.17g\\n', item{{1}}); end
    end
    fclose(file);"""
    execute("octave", "--no-gui", "--quiet", "--norc", "--eval", script, cwd=exported.folder)
    lines = (exported.folder / "found.txt").read_text("utf-8").splitlines()
    names, *rows = np.reshape(lines, (len(exported.rows) + 1, -1)).tolist()
    return names, rows


@pytest.mark.slow
@needs("octave")
def test_octave_runs_it(largest):
    largest.assert_agrees(*run_in_octave(largest))


@pytest.mark.slow
@needs("soffice")
def test_libreoffice_recalculates_it(largest):
    book = CalamineWorkbook.from_path(recalculated(largest.folder / "model.xlsx"))
    computing = [name for name in book.sheet_names if name.startswith("Model")]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in computing]
    first = len(largest.rows[0])
    names, *rows = np.hstack([np.array(sheet, object) for sheet in sheets])[: 1 + len(largest.rows), first:]
    largest.assert_agrees(names, rows)


@given(strategies.integers(2, 90), strategies.integers(0, 40))
def test_any_number_of_classes_and_layers_nests_shallowly(classes, layers):
    model, settings = random_model(numbers("x", 1), [category("y", classes)], units=1)
    chain = [Dense(weights=np.array([[-0.9]]), bias=np.array([0.1]))] * layers
    model = model.model_copy(update={"steps": [*chain, *model.steps]})
    program = trace(model)
    assert nesting(matlab_function(program, simulated=False)) <= MATLAB_NESTING
    module = {}
    exec(python_module(program, simulated=False), module)
    expected = model.predict(pd.DataFrame({"x0": settings[0]})).iloc[0, 1:].to_dict()
    assert module["predict"]({"x0": settings[0, 0]}) == pytest.approx(expected)


@pytest.fixture(scope="module")
def accented(tmp_path_factory):
    inputs = [Column(name="T (°C)"), Column(name="variété", levels=["blé", "小麦", "l'épeautre 🌾"])]
    outputs = [Column(name="ΔE"), Column(name="état", levels=["sûr", "gâté"])]
    return Exported(*random_model(inputs, outputs), tmp_path_factory.mktemp("accented"))


def test_every_code_page_reads_the_same_names(accented):
    assert (accented.folder / "model.m").read_bytes().isascii()
    assert (accented.folder / "model.py").read_bytes().isascii()
    found = [runpy.run_path(str(accented.folder / "model.py"))["predict"](row) for row in accented.rows]
    accented.assert_agrees(found[0], [row.values() for row in found])
    equations, weights = ((accented.folder / name).read_text("utf-8") for name in ("equations.txt", "weights.csv"))
    assert equations.startswith("\ufeffx1 = T (°C)")
    assert weights.startswith("\ufeffnetwork,")
    assert "ΔE" in {row["unit"] for row in csv.DictReader(io.StringIO(weights))}


@needs("octave")
def test_octave_spells_accented_names(accented):
    accented.assert_agrees(*run_in_octave(accented))
