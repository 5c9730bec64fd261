"""Every export is executed by its own program, and compared with `predict`."""

import html
import json
import os
import re
import runpy
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from support import execute, final_selection, needs, problem_of, simulated

from farina.exports import export_files
from farina.report.document import Calculator, Document, Section
from farina.report.pages import render
from farina.tables.reading import sheet_of

ODD = ["</script>'x", '=1+"1"*', "${é}\\"]  # text that each language must keep as text


def case_table(name, rows, seed):
    frame = simulated(rows, seed).rename(columns={"b": "b (%) '1'"})
    frame["kind"] = frame.kind.map(dict(zip(["oat", "rye", "wheat"], ODD, strict=True)))
    frame["c"] = np.exp(4 * frame.c)
    if name == "classes":
        fine = np.digitize(frame.y, [-0.2, 0.5, 1.2])
        return frame.assign(y=[f"{ODD[0]}{k}" for k in fine], z=np.take(ODD, fine // 2))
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
}


@pytest.fixture(scope="module", params=CASES)
def case(request, tmp_path_factory):
    selection = final_selection(problem_of(case_table(request.param, 45, 0), ("y", "z"), **CASES[request.param]))
    model, folder = selection.model, tmp_path_factory.mktemp(request.param)
    rows = case_table(request.param, 3, 1)[[column.name for column in model.encoding.given]]
    rows.iloc[2, 0] = 3.0  # an extrapolation
    given = model.given_in(sheet_of(rows))
    for name, content in export_files(model, selection.network, given).items():
        (folder / name.partition("/")[2]).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder, rows, given, model.predict(rows).iloc[:, rows.shape[1] :], selection.network


def assert_agrees(found, expected):
    assert list(found.columns) == list(expected.columns)
    for name, column in expected.items():
        if column.dtype.kind == "f":
            np.testing.assert_allclose(found[name].astype(float), column, rtol=0, atol=1e-6 * max(np.ptp(column), 0.01))
        else:
            assert [str(cell).lower() for cell in found[name]] == [str(cell).lower() for cell in column]


def test_python_without_any_package(case):
    folder, rows, _, expected, _ = case
    script = "import json, model, sys; print(json.dumps([model.predict(row) for row in json.loads(sys.argv[1])]))"
    printed = execute(sys.executable, "-S", "-c", script, json.dumps(rows.to_dict("records")), cwd=folder).stdout
    assert_agrees(pd.DataFrame(json.loads(printed)), expected)
    if "kind" in rows:
        with pytest.raises(ValueError, match="no category 'corn'"):
            runpy.run_path(str(folder / "model.py"))["predict"]({**rows.iloc[0], "kind": "corn"})


@needs("octave")
def test_octave(case):
    folder, rows, _, expected, _ = case
    quoted = rows.map(lambda cell: "'" + cell.replace("'", "''") + "'" if isinstance(cell, str) else repr(cell))
    samples = "{" + "; ".join(", ".join(row) for row in quoted.to_numpy()) + "}"
    script = f"[~, details, names] = model({samples});"
    script += "for item = reshape([names; details]', 1, []) disp(num2str(item{1}, 17)); end"
    lines = execute("octave", "--no-gui", "--quiet", "--norc", "--eval", script, cwd=folder).stdout.splitlines()
    cells = np.reshape(lines, (len(rows) + 1, -1))
    assert_agrees(pd.DataFrame(cells[1:], columns=cells[0]), expected)


@needs("soffice")
def test_libreoffice_recalculates_the_workbook(case):
    folder, rows, _, expected, _ = case
    # LibreOffice trusts stored values unless told to recalculate, so they are stripped as well as checked.
    with zipfile.ZipFile(folder / "model.xlsx") as source, zipfile.ZipFile(folder / "bare.xlsx", "w") as bare:
        for name in source.namelist():
            bare.writestr(name, re.sub(rb"</f><v>[^<]*</v>", b"</f>", source.read(name)))
    execute(
        "soffice",
        f"-env:UserInstallation={folder.parent.as_uri()}/office",
        "--headless",
        "--convert-to",
        "ods",
        "bare.xlsx",
        cwd=folder,
    )
    for name in ("bare.ods", "model.xlsx"):
        header, *cells = (
            CalamineWorkbook.from_path(folder / name).get_sheet_by_name("Model", load_merged_cells=False).to_python()
        )
        frame = pd.DataFrame(cells, columns=header)
        assert_agrees(frame.iloc[:, : rows.shape[1] + expected.shape[1]], pd.concat([rows, expected], axis=1))


@needs("chromium")
def test_the_calculator_in_chromium(case):
    folder, rows, given, expected, _ = case
    fields = [{"label": name, "value": 0, "levels": {}} for name in rows.columns]
    document = Document(
        "Test", None, False, [Section("Calculator", [Calculator(fields, (folder / "calculator.js").read_text())])]
    )
    typing = f"""<script>
    document.title = JSON.stringify({given.tolist()}.map((row) => {{
      row.forEach((value, k) => form.elements[k].value = value);
      form.dispatchEvent(new Event("input"));
      return Object.fromEntries(Array.from(document.querySelectorAll("#calculator tbody tr"), (line, k) =>
        [line.cells[0].textContent, RESULTS[k].levels ? line.cells[1].textContent : line.dataset.value]));
    }}));</script>"""
    (folder / "page.html").write_text(
        render("report.html.j2", title="", document=document, labels={}, pictures={}) + typing
    )
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += [
        "--disable-component-update",
        "--disable-sync",
        f"--user-data-dir={folder}/browser",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]
    page = execute("chromium", *flags, "--dump-dom", (folder / "page.html").as_uri(), cwd=folder).stdout
    assert_agrees(pd.DataFrame(json.loads(html.unescape(re.search("<title>(.*)</title>", page)[1]))), expected)


def test_the_printed_equations_reproduce_the_single_network(case):
    folder, rows, given, _, network = case
    _, body, results, *_ = (folder / "equations.txt").read_text().split("\n\n")
    names = {
        "ln": np.log,
        "max": np.maximum,
        "min": np.minimum,
        "asinh": np.arcsinh,
        "equal": lambda a, b: (a == b) * 1.0,
    }
    names |= {name: getattr(np, name) for name in ("tanh", "exp", "sqrt", "log10")} | {
        f"x{k + 1}": x for k, x in enumerate(given.T)
    }
    exec(body.replace("^", "**").replace("[", "equal(").replace("]", ")").replace(" == ", ", "), names)
    expected = network.predict(rows)
    for line in results.splitlines():
        name, variable = re.match(r"(.*?) = (v\d+)", line).groups()
        if expected[name].dtype.kind == "f":
            np.testing.assert_allclose(names[variable], expected[name], rtol=1e-9, atol=1e-12)
