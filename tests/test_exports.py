"""Every export is executed by its own program, and compared with `predict`."""

import csv
import io
import json
import re
import runpy
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from office import recalculated
from python_calamine import CalamineWorkbook
from support import analysis_of, execute, needs, simulated

from farina.exports import export_model
from farina.models.model import Model
from farina.models.steps import Dense, Unscale
from farina.report.sections.weights import layer_equations, weight_tables
from farina.tables.reading import sheet_of
from farina.tables.samples import Column, Encoding
from farina.tables.scaling import Scale

ODD = ["</script>'x", '=1+"1"*', "${é}\\"]  # text that each language must keep as text


def case_table(name, rows, seed):
    frame = simulated(rows, seed).rename(columns={"b": "b (%) '1'"})
    frame["kind"] = frame.kind.map(dict(zip(["oat", "rye", "wheat"], ODD, strict=True)))
    frame["c"] = np.exp(4 * frame.c)
    if name == "classes":
        fine = np.digitize(frame.y, [-0.2, 0.5, 1.2])
        return frame.assign(y=[f"{ODD[0]}{k}" for k in fine], z=np.take(ODD, fine // 2))
    if name == "steps":
        return frame.assign(y=np.sign(frame.a) + 0.05 * frame.y, z=np.where(frame.c > 1, 3.0, 0) + 0.05 * frame.y)
    if name == "spectra":
        curves = 2 + frame.a.to_numpy()[:, None] * np.sin(np.arange(35) / 20) + frame.c.to_numpy()[:, None] / 50
        return pd.DataFrame(curves + np.arange(35) / 30).add_prefix("nm").assign(y=np.exp(frame.a), z=frame.c)
    return frame.assign(y=np.exp(frame.y), z=np.clip(90 + 30 * frame.a, 0, 100))


CASES = {
    "numbers": {
        "inputs": ["a", "c", "kind", "d"],
        "derived": {"d": "-2^a + log10(abs(`b (%) '1'`) + 1)^2"},
        "columns": {"z": {"max": 100}},
    },
    "classes": {"preset": "quick"},
    "spectra": {"preset": "quick"},
    "steps": {"preset": "quick", "inputs": ["a", "c", "kind"]},
}


@dataclass(frozen=True)
class Case:
    folder: Path
    model: Model
    network: Model
    rows: pd.DataFrame
    given: np.ndarray
    expected: pd.DataFrame


@pytest.fixture(scope="module", params=CASES)
def case(request, tmp_path_factory):
    selection = analysis_of(case_table(request.param, 45, 0), ("y", "z"), **CASES[request.param]).final
    model = selection.model
    assert request.param != "steps" or "boosted trees" in {member.name for member in selection.history.members}
    rows = case_table(request.param, 3, 1)[[column.name for column in model.encoding.given]]
    rows.iloc[2, 0] = 3.0  # an extrapolation
    given = model.given_in(sheet_of(rows))
    exports = export_model(model, selection.network, given)
    folder = tmp_path_factory.mktemp(request.param)
    for name, content in exports.files.items():
        path = folder / Path(name).relative_to("export")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    expected = model.predict(rows).iloc[:, rows.shape[1] :]
    return Case(folder, model, selection.network, rows, given, expected)


def assert_agrees(found, expected):
    assert list(found.columns) == list(expected.columns)
    for name, column in expected.items():
        if column.dtype.kind == "f":
            np.testing.assert_allclose(found[name].astype(float), column, rtol=0, atol=1e-6 * max(np.ptp(column), 0.01))
        else:
            assert [str(cell).lower() for cell in found[name]] == [str(cell).lower() for cell in column]


def test_python_without_any_package(case):
    script = "import json, model, sys; print(json.dumps([model.predict(row) for row in json.loads(sys.argv[1])]))"
    samples = json.dumps(case.rows.to_dict("records"))
    printed = execute(sys.executable, "-S", "-c", script, samples, cwd=case.folder).stdout
    assert_agrees(pd.DataFrame(json.loads(printed)), case.expected)
    if "kind" in case.rows:
        predict = runpy.run_path(str(case.folder / "model.py"))["predict"]
        with pytest.raises(ValueError, match="no category 'corn'"):
            predict({**case.rows.iloc[0], "kind": "corn"})


@needs("octave")
def test_octave(case):
    quoted = case.rows.map(lambda cell: "'" + cell.replace("'", "''") + "'" if isinstance(cell, str) else repr(cell))
    samples = "{" + "; ".join(", ".join(row) for row in quoted.to_numpy()) + "}"
    script = f"[~, details, names] = model({samples});"
    script += "for item = reshape([names; details]', 1, []) disp(num2str(item{1}, 17)); end"
    lines = execute("octave", "--no-gui", "--quiet", "--norc", "--eval", script, cwd=case.folder).stdout.splitlines()
    cells = np.reshape(lines, (len(case.rows) + 1, -1))
    assert_agrees(pd.DataFrame(cells[1:], columns=cells[0]), case.expected)


def cells_of(book, sheet):
    return book.get_sheet_by_name(sheet, load_merged_cells=False).to_python()


def assert_workbook_agrees(path, case):
    """The stored values, and those calculated anew."""
    expected = pd.concat([case.rows, case.expected], axis=1)
    for file in (recalculated(path), path):
        header, *cells = cells_of(CalamineWorkbook.from_path(file), "Model")
        assert_agrees(pd.DataFrame(cells[: len(expected)], columns=header), expected)
        assert not any(cell for row in cells[len(expected) :] for cell in row)


@needs("soffice")
def test_libreoffice_recalculates_the_workbook(case):
    assert_workbook_agrees(case.folder / "model.xlsx", case)


@needs("soffice")
def test_working_that_overflows_a_sheet_continues_on_others(case, monkeypatch, tmp_path):
    monkeypatch.setattr("farina.exports.workbook.formulas.SHEET_COLUMNS", 50)
    path = tmp_path / "model.xlsx"
    path.write_bytes(export_model(case.model, case.network, case.given).files["export/model.xlsx"])
    assert "Working2" in CalamineWorkbook.from_path(path).sheet_names
    assert_workbook_agrees(path, case)


def test_the_printed_equations_reproduce_the_single_network(case):
    _, body, results, *_ = (case.folder / "equations.txt").read_text().split("\n\n")
    names = {
        "ln": np.log,
        "max": np.maximum,
        "min": np.minimum,
        "asinh": np.arcsinh,
        "equal": lambda a, b: np.where(a == b, 1.0, 0.0),
    }
    names |= {name: getattr(np, name) for name in ("tanh", "exp", "sqrt", "log10")}
    names |= {f"x{k + 1}": x for k, x in enumerate(case.given.T)}
    exec(body.replace("^", "**").replace("[", "equal(").replace("]", ")").replace(" == ", ", "), names)
    expected = case.network.predict(case.rows)
    for line in results.splitlines():
        name, variable = re.match(r"(.*?) = (v\d+)", line).groups()
        if expected[name].dtype.kind == "f":
            np.testing.assert_allclose(names[variable], expected[name], rtol=1e-9, atol=1e-12)


def network_of(input_names, steps):
    inputs = [Column(name=name) for name in input_names]
    encoding = Encoding(given=inputs, inputs=inputs)
    return Model(encoding=encoding, outputs=[Column(name="y")], level=0.9, margins=[None], domain=None, steps=steps)


def test_inputs_may_be_named_like_farinas_own_columns():
    layer = Dense(weights=np.array([[2.0, -3.0]]), bias=np.array([0.5]))
    scaling = Unscale(factor=np.array([10.0]), offset=np.array([1.0]))
    network = network_of(["bias", "extrapolated"], [layer, scaling])
    files = export_model(network, network, np.array([[1.0, 2.0]])).files

    assert list(csv.reader(io.StringIO(files["export/weights.csv"]))) == [
        ["network", "layer", "function", "unit", "from", "value"],
        ["all outputs", "layer 1", "linear", "y", "(bias)", "0.5"],
        ["all outputs", "layer 1", "linear", "y", "bias", "2"],
        ["all outputs", "layer 1", "linear", "y", "extrapolated", "-3"],
        ["all outputs", "output scaling", "(x * factor + offset)", "y", "factor", "10"],
        ["all outputs", "output scaling", "(x * factor + offset)", "y", "offset", "1"],
    ]
    printed = weight_tables(network)[0]
    assert printed.header == ["", "(bias)", "bias", "extrapolated"]
    assert printed.rows == [["y", "0.500000", "2.00000", "−3.00000"]]
    module = {}
    exec(files["export/model.py"], module)
    assert module["predict"]({"bias": 1, "extrapolated": 2}) == {"y_predicted": (0.5 + 2 - 6) * 10 + 1}


def test_a_wide_layer_is_printed_in_part_and_a_huge_one_not_at_all():
    def with_hidden_units(count):
        hidden = Dense(weights=np.ones((count, 1)), bias=np.zeros(count), function="tanh")
        return network_of(["a"], [hidden, Dense(weights=np.ones((1, count)), bias=np.zeros(1))])

    hidden, _ = weight_tables(with_hidden_units(200))
    assert len(hidden.rows) == 150
    assert "The first 150 of 200 rows" in hidden.caption
    assert weight_tables(with_hidden_units(900)) == []


def test_a_network_is_given_layer_by_layer():
    steps = [
        Scale(columns=[0], offset=np.zeros(1), divisor=np.ones(1), fill=np.zeros(1)),
        Dense(weights=np.ones((2, 1)), bias=np.zeros(2), function="tanh"),
        Dense(weights=np.ones((1, 2)), bias=np.zeros(1)),
        Unscale(factor=np.ones(1), offset=np.zeros(1), function="exp"),
    ]
    line, _ = layer_equations(network_of(["a"], steps))
    assert line.text.replace("\xa0", " ").removeprefix("Network of all outputs: ").split(";  ") == [
        "h0 = (x − offset) / divisor",
        "h1 = tanh(W1 h0 + b1)",
        "h2 = W2 h1 + b2",
        "y = exp(h2 × factor + offset)",
    ]
