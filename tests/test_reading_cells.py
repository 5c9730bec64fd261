"""Cells mean what they show, in a text file, a workbook and a DataFrame. All values are simulated."""

import datetime as dt
import re
import struct
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from support import execute, needs

import farina
from farina.analysis.monitoring import predict_sheet
from farina.errors import FarinaError
from farina.experiment.roles import choose_roles
from farina.models.domain import Domain
from farina.models.model import Model
from farina.models.steps import Dense
from farina.report.prediction_notes import prediction_notes
from farina.study import Reading, Study
from farina.tables.reading import read_sheet, sheet_of
from farina.tables.samples import Column, Encoding
from farina.tables.validation import validate


def workbook(path, columns, edit=None):
    """A cell is a value, or a value and its number format."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for k, (name, cells) in enumerate(columns.items()):
            sheet.write(0, k, name)
            for row, cell in enumerate(cells, 1):
                value, code = cell if isinstance(cell, tuple) else (cell, None)
                sheet.write(row, k, value, book.add_format({"num_format": code}) if code else None)
        if edit:
            edit(sheet)
    return path


def shown_as(code, values):
    return [(value, code) for value in values]


def text_file(path, columns):
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["xl/worksheets/sheet1.xml"] = change(parts["xl/worksheets/sheet1.xml"])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def problem_in(path, inputs, outputs=("y",), **settings):
    study = Study(table=str(path), inputs=list(inputs), outputs=list(outputs), **settings)
    return validate(study, read_sheet(path, study))[""]


def echo_model(column, low=0.0, high=1.0, format=2, output="y"):
    """It predicts its input as it takes it, or the index of its level."""
    weights = np.arange(column.width, dtype=float)[None] if column.levels else np.ones((1, 1))
    domain = Domain.model_construct(low=np.array([low]), high=np.array([high]), levels=[None], imputed=[False])
    return _Echo.model_construct(
        format=format,
        encoding=Encoding(given=[column], inputs=[column]),
        outputs=[Column(name=output)],
        level=0.9,
        margins=[None],
        domain=domain,
        steps=[Dense(weights=weights, bias=np.zeros(1))],
    )


class _Echo(Model):
    def standing(self, given):
        return Model.standing(self.model_copy(update={"domain": None}), given)


def taken(model, path):
    """What the command and the Python function make of a file's input, which must agree."""
    by_command = predict_sheet(model, read_sheet(path, Reading())).table.y_predicted.tolist()
    assert model.predict(farina.read_table(path)).y_predicted.tolist() == pytest.approx(by_command)
    return pytest.approx(by_command)


def notes_of(model, path):
    sheet = read_sheet(path, Reading())
    return " ".join(prediction_notes(model, sheet, predict_sheet(model, sheet)))


N = [1, 2, 3]
Y = list(np.arange(12) * 1.5)


@pytest.mark.parametrize(
    ("code", "stored", "expected", "unit"),
    [
        (9, [0.05, 0.07, 1.5], [5, 7, 150], "%"),
        (10, [0.05, -0.0725, 0], [5, -7.25, 0], "%"),
        ("0.0 %;[Red]-0.0 %", [0.05, 0.07, 0.12345], [5, 7, 12.345], "%"),
        ('0.0"%"', [5, 7, 0.5], [5, 7, 0.5], "%"),
        ("0.0\\%", [5, 7, 0.5], [5, 7, 0.5], "%"),
        ("0.00_%", [5, 7, 0.5], [5, 7, 0.5], None),
    ],
)
def test_percent_formats(tmp_path, code, stored, expected, unit):
    frame = farina.read_table(workbook(tmp_path / "t.xlsx", {"x": shown_as(code, stored), "n": N}))
    assert (frame.x.tolist(), frame.attrs["units"].get("x"), frame.n.tolist()) == (expected, unit, N)


@given(st.lists(st.integers(-99_999, 99_999), min_size=3, max_size=8))
def test_a_percentage_has_the_same_bits_in_a_workbook_as_in_text(tmp_path_factory, hundredths):
    folder = tmp_path_factory.getbasetemp()
    book = workbook(folder / "p.xlsx", {"x": shown_as("0.00%", [k / 10_000 for k in hundredths])})
    text = text_file(folder / "p.csv", {"x": [f"{k / 100:.2f}%" for k in hundredths]})
    pd.testing.assert_frame_equal(farina.read_table(book), farina.read_table(text), check_exact=True)


def test_typed_and_formatted_percentages_mix(tmp_path):
    cells = [(0.12345, "0%"), "25,8 %", (7, '0"%"'), 0, (-999, "0%")]
    path = workbook(tmp_path / "t.xlsx", {"x": cells, "n": range(5)})
    np.testing.assert_equal(farina.read_table(path, missing_values=["-999"]).x.values, [12.345, 25.8, 7, 0, np.nan])
    only_formatted = workbook(tmp_path / "u.xlsx", {"x": shown_as("0%", [0.12345, 0.015, 0.2])})
    assert farina.read_table(only_formatted, decimal="comma", range="A1:A4").x.tolist() == [12.345, 1.5, 20]


def test_a_bare_number_among_percentages_is_named(tmp_path):
    path = workbook(tmp_path / "t.xlsx", {"x": [(0.05, "0%"), 0.1, (0.15, "0%")], "n": N})
    with pytest.raises(FarinaError, match=r"row 3, column 'x': '0\.1' has another unit"):
        farina.read_table(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(rb' r="\w+"', b"", xml),
        lambda xml: re.sub(rb'<c (r="\w+") (s="\d+")', rb"<c \2 \1", xml),
        lambda xml: re.sub(rb"<(/?)(\w)", rb"<\1x:\2", xml).replace(b"xmlns=", b"xmlns:x="),
    ],
    ids=["no places", "style first", "prefix"],
)
def test_sheets_as_other_programs_spell_them(tmp_path, change):
    path = workbook(tmp_path / "t.xlsx", {"n": N, "x": shown_as("0%", [0.05, 0.1, 0.2])}, hide_third_row)
    frame = farina.read_table(rewrite(path, change))
    assert (frame.n.tolist(), frame.x.tolist()) == (N, [5, 10, 20])
    assert "Row(s) 3 are hidden" in frame.attrs["notes"][-1]


def hide_third_row(sheet):
    sheet.set_row(2, options={"hidden": True})


@pytest.mark.slow
@needs("soffice")
@pytest.mark.parametrize("kind", ["xls", "ods", "xlsx"])
def test_workbooks_that_libreoffice_saves(tmp_path, kind):
    for name, repeats in {"short": 1, "long": 400}.items():
        columns = {
            "x": shown_as("0.0%", [0.05, 0.05, 0.12345]) * repeats,
            "same": shown_as("0%", [0.05, 0.05, 1]) * repeats,
            "sign": shown_as('0"%"', [5, 6, 7]) * repeats,
            "long": shown_as("[h]:mm", [0.5 / 24, 0.25, 1.25]) * repeats,
            "short": shown_as("mm:ss", [90 / 86400, 360 / 86400, 1800 / 86400]) * repeats,
            "ratio": shown_as("h:mm", [70 / 1440, 80 / 1440, 90 / 1440]) * repeats,
        }
        workbook(tmp_path / f"{name}.xlsx", columns, hide_third_row)
    workbook(tmp_path / "far.xlsx", {"x": N, "n": N}, lambda sheet: sheet.write(60_000, 200, "stray"))
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/profile"
    files = ["short.xlsx", "long.xlsx", "far.xlsx"]
    execute("soffice", profile, "--headless", "--convert-to", kind, "--outdir", "saved", *files, cwd=tmp_path)
    for name in ("short", "long"):
        frame = farina.read_table(tmp_path / "saved" / f"{name}.{kind}")
        assert frame.tail(3).to_dict("list") == {
            "x": [5, 5, 12.345],
            "same": [5, 5, 100],
            "sign": [5, 6, 7],
            "long": [0.5, 6, 30],
            "short": [0.025, 0.1, 0.5],
            "ratio": ["1:10", "1:20", "1:30"],
        }
        assert "Row(s) 3 are hidden" in frame.attrs["notes"][-1]
    assert farina.read_table(tmp_path / "saved" / f"far.{kind}", range="A1:B4").x.tolist() == N


def write_xlsb(path):
    """A column of 5%, 10% and 20% beside one of plain numbers. Its third row is hidden."""

    def record(kind, data=b""):
        start = bytes([kind]) if kind < 0x80 else bytes([kind & 0x7F | 0x80, kind >> 7])
        return start + bytes([len(data)]) + data

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    def style(number_format):
        return record(47, struct.pack("<HH12x", 0, number_format))

    cells = record(0, struct.pack("<I13x", 0))
    cells += record(6, struct.pack("<II", 0, 0) + text("x")) + record(6, struct.pack("<II", 1, 0) + text("n"))
    for row, share in enumerate([0.05, 0.1, 0.2], 1):
        cells += record(0, struct.pack("<I7xB5x", row, 0x10 if row == 2 else 0))
        cells += record(5, struct.pack("<IId", 0, 1, share)) + record(5, struct.pack("<IId", 1, 0, row))
    office = "http://schemas.openxmlformats.org"
    parts = {
        "xl/workbook.bin": record(131)
        + record(143)
        + record(156, bytes(8) + text("rId1") + text("Data"))
        + record(144)
        + record(157, bytes(26))
        + record(132),
        "xl/_rels/workbook.bin.rels": f'<Relationships xmlns="{office}/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{office}/officeDocument/2006/relationships/worksheet"'
        ' Target="worksheets/sheet1.bin"/></Relationships>',
        "_rels/.rels": f'<Relationships xmlns="{office}/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{office}/officeDocument/2006/relationships/officeDocument"'
        ' Target="xl/workbook.bin"/></Relationships>',
        "xl/styles.bin": record(278)
        + record(615, struct.pack("<I", 1))
        + record(44, struct.pack("<H", 164) + text("0.0%"))
        + record(616)
        + record(626, struct.pack("<I", 1))
        + style(0)
        + record(627)
        + record(617, struct.pack("<I", 2))
        + style(0)
        + style(164)
        + record(618)
        + record(279),
        "xl/worksheets/sheet1.bin": record(129)
        + record(148, struct.pack("<4I", 0, 3, 0, 1))
        + record(145)
        + cells
        + record(146)
        + record(130),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def test_a_binary_workbook(tmp_path):
    frame = farina.read_table(write_xlsb(tmp_path / "t.xlsb"))
    assert frame.to_dict("list") == {"x": [5, 10, 20], "n": N}
    assert "Row(s) 3 are hidden" in frame.attrs["notes"][-1]


@pytest.mark.parametrize(
    ("unit", "low", "high", "format", "percentages", "expected"),
    [
        ("", 0.05, 0.25, 1, [5, 15, 25], [0.05, 0.15, 0.25]),
        ("%", 0.05, 0.25, 1, [5, 15, 25], [0.05, 0.15, 0.25]),
        ("g/g", 0.05, 0.25, 1, [5, 15, 40], [0.05, 0.15, 0.4]),
        ("", 0, 0.25, 1, [0, 1, 2], [0, 0.01, 0.02]),
        ("", 1.5, 3, 1, [150, 200, 300], [1.5, 2, 3]),
        ("", 0.001, 0.009, 1, [0.1, 0.5, 0.9], [0.001, 0.005, 0.009]),
        ("", 0.05, 0.25, 2, [5, 15, 25], [0.05, 0.15, 0.25]),
        ("%", 5, 25, 1, [5, 15, 25], [5, 15, 25]),
        ("%", 0, 0.9, 1, [0.1, 0.5, 1.2], [0.1, 0.5, 1.2]),
        ("", 0, 25, 1, [5, 40, 100], [5, 40, 100]),
        ("", 0.1, 0.9, 1, [0.1, 0.5, 0.9], [0.1, 0.5, 0.9]),
        ("%", 0, 25, 1, [5, 10, 15, 20, 500], [5, 10, 15, 20, 500]),
        ("%", 0.05, 0.25, 2, [5, 15, 25], [5, 15, 25]),
        ("% d.b.", 5, 25, 2, [5, 15, 25], [5, 15, 25]),
    ],
)
def test_a_model_takes_percentages_as_it_learned_them(tmp_path, unit, low, high, format, percentages, expected):
    model = echo_model(Column(name="x", unit=unit), low, high, format)
    book = workbook(tmp_path / "t.xlsx", {"x": shown_as("0.0%", [value / 100 for value in percentages])})
    text = text_file(tmp_path / "t.csv", {"x": [f"{value}%" for value in percentages]})
    assert taken(model, book) == expected
    assert taken(model, text) == expected
    assert ("trained on fractions" in notes_of(model, book)) == (expected != percentages)


def test_a_model_of_fractions_is_checked_in_fractions_though_only_some_cells_are_formatted(tmp_path):
    cells = [(0.05, "0%"), 0.1, (0.25, "0%")]
    path = workbook(tmp_path / "t.xlsx", {"x": cells, "y": shown_as("0%", [0.05, 0.1, 0.25])})
    model = echo_model(Column(name="x"), 0.05, 0.25, format=1)
    predicted = predict_sheet(model, read_sheet(path, Reading()))
    assert predicted.table[["x", "y", "y_predicted"]].to_numpy().T.tolist() == [[0.05, 0.1, 0.25]] * 3
    assert predicted.checks[0].metrics.rmse == 0
    assert "predicts 'y' as a fraction" in notes_of(model, path)


def test_levels_that_were_stored_as_fractions(tmp_path):
    path = workbook(tmp_path / "t.xlsx", {"x": shown_as("0%", [0.07, 0.05, 0.1])})
    assert taken(echo_model(Column(name="x", levels=["0.05", "0.07", "0.1"]), format=1), path) == [1, 0, 2]


HOURS = [0, 0.5, 6, 30]
SPELLINGS = {
    "h:mm": ["0:00", "0:30", "6:00", "30:00"],
    "hh:mm:ss": ["00:00:00", "00:30:00", "06:00:00", "30:00:00"],
    "python": [str(dt.timedelta(hours=hours)) for hours in HOURS],
    "pandas": [str(pd.Timedelta(hours=hours)) for hours in HOURS],
    "iso": ["PT0S", "PT30M", "PT6H", "P1DT6H"],
    "words": ["0", "30 min", "6h00", "1 d 6 h"],
    "amounts": ["0 days", "30 min", "6 h", "1.25 days"],
    "near day zero": ["00:00:00", "00:30:00", "06:00:00", "1900-01-01 06:00:00"],
}


def duration_files(folder, name="x"):
    for k, cells in enumerate(SPELLINGS.values()):
        yield text_file(folder / f"{k}.csv", {name: cells, "n": range(4)})
    for k, code in enumerate(["[h]:mm", "[hh]:mm:ss", "h:mm", "h:mm:ss", 46]):
        yield workbook(folder / f"{k}.xlsx", {name: shown_as(code, [hours / 24 for hours in HOURS]), "n": range(4)})
    mixed = [0, "0:30", (0.25, "h:mm"), (1.25, "[h]:mm:ss")]
    yield workbook(folder / "mixed.xlsx", {name: mixed, "n": range(4)})


def test_durations_are_hours_in_every_spelling(tmp_path):
    for path in duration_files(tmp_path):
        frame = farina.read_table(path)
        assert (frame.x.tolist(), frame.attrs["units"]) == (HOURS, {"x": "h"}), path.name


@pytest.mark.parametrize("convert", [pd.to_timedelta, lambda cells: pd.Series(cells, dtype=object)])
def test_durations_in_a_dataframe(convert):
    cells = convert([dt.timedelta(hours=hours) for hours in HOURS] + [None])
    sheet = sheet_of(pd.DataFrame({"x": cells, "t (min)": cells}))
    np.testing.assert_equal(sheet.find("x").values.numbers, [*HOURS, np.nan])
    np.testing.assert_equal(sheet.find("t").values.numbers, [0, 30, 360, 1800, np.nan])


@given(st.lists(st.integers(-(10**6), 10**7), min_size=1, max_size=6))
def test_any_timedelta_reads_back(seconds):
    for kind in (dt.timedelta, pd.Timedelta):
        cells = sheet_of(pd.DataFrame({"x": [str(kind(seconds=k)) for k in seconds]})).find("x")
        assert cells.values.numbers.tolist() == [k / 3600 for k in seconds]


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("time (min)", ["2:30", "0:45", "4"], [2.5, 0.75, 4]),
        ("peak (mm:ss)", ["2:30", "0:45", "1:00:00"], [2.5, 0.75, 60]),
        ("age (days)", ["12:00", "36:00", "2 days"], [0.5, 1.5, 2]),
        ("time", ["1:15", "1:30", "1:45"], [1.25, 1.5, 1.75]),
        ("x", ["12:30 AM", "9:00 am", "1:30 PM"], [0.5, 9, 13.5]),
        ("x", ["1:15", "1:30", "1:45"], None),
        ("x", ["50:50", "70:30", "100:00"], None),
        ("x", ["1:5", "1:10", "2:15"], None),
        ("solid:liquid ratio", ["1:05", "1:10", "2:15"], None),
        ("x", ["T1D", "T2H", "P5M"], None),
    ],
)
def test_the_header_and_the_cells_tell_times_from_ratios(tmp_path, name, cells, expected):
    frame = farina.read_table(text_file(tmp_path / "t.csv", {name: cells, "n": N}))
    assert frame[name].tolist() == (expected or cells)


def test_logged_times_of_day_are_no_input_but_elapsed_times_are():
    columns = {"logged": [f"15:{13 + 3 * k}:06" for k in range(12)], "elapsed": ["0:30", "6:00", "30:00"] * 4}
    sheet = sheet_of(pd.DataFrame({**columns, "y": np.random.default_rng(0).random(12)}))
    assert choose_roles(sheet, outputs=["y"]).inputs == ["elapsed"]


def test_a_number_with_an_exponent_has_no_thousands_separator(tmp_path):
    (tmp_path / "t.csv").write_text("x;y\n2.103E+03;0,5\n1.500E+00;0,25\n")
    assert farina.read_table(tmp_path / "t.csv").x.tolist() == [2103, 1.5]


def test_minutes_and_seconds_that_a_spreadsheet_took_for_hours_and_minutes(tmp_path):
    path = workbook(tmp_path / "t.xlsx", {"time (min)": shown_as("h:mm", [150 / 1440, 45 / 1440, 240 / 1440])})
    assert farina.read_table(path)["time (min)"].tolist() == [2.5, 0.75, 4]


@pytest.mark.parametrize("typo", ["1:75", "6", "abc"])
def test_a_typo_among_durations_is_named(tmp_path, typo):
    path = text_file(tmp_path / "t.csv", {"x": ["0:30", typo, "2:00", "4:00"], "n": range(4)})
    with pytest.raises(FarinaError, match=f"row 3, column 'x': '{typo}' is not a duration"):
        farina.read_table(path)


def test_durations_follow_the_unit_of_the_study_and_of_the_model(tmp_path):
    path = text_file(tmp_path / "t.csv", {"x": [f"{k}:30" for k in range(12)], "y": Y})
    problem = problem_in(path, ["x"], columns={"x": {"unit": "min"}})
    assert problem.table["x"].tolist() == [60 * k + 30 for k in range(12)]
    for new in duration_files(tmp_path):
        assert taken(echo_model(problem.table.column("x")), new) == [60 * hours for hours in HOURS], new.name


def test_a_lone_new_row_is_read_as_the_model_needs(tmp_path):
    sheet = sheet_of(pd.DataFrame({"x": ["1:30"]}))
    assert echo_model(Column(name="x", unit="h")).given_in(sheet).item() == 1.5
    assert echo_model(Column(name="x (mm:ss)", unit="min")).given_in(sheet).item() == 1.5
    assert echo_model(Column(name="x", unit="h")).given_in(sheet_of(pd.DataFrame({"x": ["2 days"]}))).item() == 48
    with pytest.raises(FarinaError, match="numbers without a unit"):
        echo_model(Column(name="x")).given_in(sheet)


@pytest.mark.parametrize("spelling", ["h:mm", "python", "near day zero"])
def test_a_model_that_learned_durations_as_categories(tmp_path, spelling):
    model = echo_model(Column(name="x", levels=SPELLINGS[spelling]), format=1)
    for path in duration_files(tmp_path):
        assert taken(model, path) == [0, 1, 2, 3], path.name


@pytest.mark.parametrize(
    "rows",
    [
        ["run,heat,time,y", "symbol,x1,x2,y", "unit,°C,min,%"],
        ["run,heat,time,y", ",°C,min,%", ",X1,X2,Y"],
        ["run,heat,time,y", ",T,t,Y", "-,(°C),(min),(%)"],
        [",heat,time,y", "Symbol,A,B,R1", "Units,°C,min,%"],
        ["run,heat,time,y", ",oven heat,baking time,share", ",x1,x2,y1", ",°C,min,%"],
    ],
)
def test_rows_of_symbols_and_units(tmp_path, rows):
    (tmp_path / "t.csv").write_text("\n".join(rows + [f"{k},{150 + k},10,2.5" for k in range(1, 10)]), "utf-8")
    frame = farina.read_table(tmp_path / "t.csv")
    assert (len(frame), frame.attrs["units"]) == (9, {"heat": "°C", "time": "min", "y": "%"})


def test_a_failed_first_sample_is_not_a_row_of_symbols(tmp_path):
    (tmp_path / "t.csv").write_text("name,x,y\n,g,min\nA,failed,failed\n" + "B,1,2\n" * 8)
    with pytest.raises(FarinaError, match="row 3, column 'x': 'failed'"):
        farina.read_table(tmp_path / "t.csv")


def test_an_asterisk_is_missing_among_numbers_and_a_label_among_words(tmp_path):
    columns = {"x": ["*", "2", "3"], "code": ["1", "*", "2"], "stars": ["*", "**", "ns"]}
    frame = farina.read_table(text_file(tmp_path / "t.csv", columns), categories=["code"])
    assert frame.isna().to_dict("list") == {"x": [1, 0, 0], "code": [0, 1, 0], "stars": [0, 0, 0]}


@pytest.mark.parametrize("ending", ["(cycles)", "[rinses]", "(per batch)"])
def test_a_name_is_found_without_its_brackets(tmp_path, ending):
    path = text_file(tmp_path / "t.csv", {"Wash time (h)": Y, f"Wash times {ending}": Y[::-1], "y": Y})
    assert problem_in(path, ["Wash times"]).encoding.inputs[0].name == f"Wash times {ending}"


def test_an_output_never_stands_in_for_an_input_of_a_like_name():
    model = echo_model(Column(name="moisture (initial)"), output="moisture")
    with pytest.raises(FarinaError, match=r"no column 'moisture \(initial\)'"):
        model.predict(pd.DataFrame({"moisture": [1.0]}))


@pytest.mark.parametrize("at", [0, 20])
def test_a_table_on_its_side(tmp_path, at):
    rows = [f"{1000 + k},0.5,0.6,0.7" for k in range(20)]
    rows.insert(at, "Protein (%),10,11,12")
    (tmp_path / "t.csv").write_text("\n".join(["nm,S1,S2,S3", *rows]))
    message = f"row {at + 2} is called so.*across.*Transpose"
    with pytest.raises(FarinaError, match=message):
        farina.read_table(tmp_path / "t.csv", columns=["protein"])
    with pytest.raises(FarinaError, match=message):
        problem_in(tmp_path / "t.csv", ["S1"], ["protein"])


def test_months(tmp_path):
    cells = ["Jan-24", "Dec-99", "SEPT 24", "March-2023", "Feb/31", "May24", "5-Jan-24", "#N/A"]
    frame = farina.read_table(text_file(tmp_path / "t.csv", {"x": cells, "n": range(8)}))
    months = ["2024-01-01", "1999-12-01", "2024-09-01", "2023-03-01", "2031-02-01", "2024-05-01", "2024-01-05", None]
    assert frame.x.tolist() == pd.to_datetime(months).tolist()
    assert sheet_of(pd.DataFrame({"x": ["Marker 12", "Decanter 10"]})).find("x").kind == "category"
    days = sheet_of(pd.DataFrame({"x": ["Jan 5", "Jan 15", "Jan 25"]}))
    assert "'Jan 5' has no year" in days.problems([days.find("x")])[0]


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#NAME?", "#SPILL!", "#NV", "#BEZUG!", "Err:502"])
def test_a_spreadsheet_error_is_no_category(tmp_path, error):
    path = text_file(tmp_path / "t.csv", {"x": [error] + ["#1", "#A", "rye"] * 3 + ["rye"] * 2, "n": Y, "y": Y})
    problem = problem_in(path, ["x", "n"])
    assert problem.table.column("x").levels == ["#1", "#A", "rye"]
    assert f"In 'x', '{error}' counts as missing." in problem.reading_notes
    with pytest.raises(FarinaError, match="row 2, column 'x': this cell holds an error"):
        problem_in(path, ["n"], group="x")


def test_an_error_that_a_model_learned_as_a_category_stays_one():
    model = echo_model(Column(name="x", levels=["#N/A", "rye"]), format=1)
    assert model.predict(pd.DataFrame({"x": ["rye", "#N/A"]})).y_predicted.tolist() == [1, 0]


def test_the_reading_of_na_among_classes_is_stated(tmp_path):
    path = text_file(tmp_path / "t.csv", {"x": Y, "y": ["EU", "NA", "SA"] * 4})
    kept = problem_in(path, ["x"])
    assert kept.outputs[0].levels == ["EU", "NA", "SA"]
    assert re.search("'NA' is taken as a category.*--missing", kept.reading_notes[-1])
    assert problem_in(path, ["x"], missing_values=["NA"]).outputs[0].levels == ["EU", "SA"]


@pytest.mark.parametrize("stored", [b"<v>0</v>", b"<v></v>", b"<v />", b""])
def test_formulas_without_values(tmp_path, stored):
    formulas = [f"=A{row}*2" for row in range(2, 14)]
    columns = {"x": Y, "n": Y[::-1], "kind": ["oat", "rye"] * 5 + ["oat", '="rye"'], "y": formulas}
    path = rewrite(workbook(tmp_path / "t.xlsx", columns), lambda xml: xml.replace(b"</f><v>0</v>", b"</f>" + stored))
    with pytest.raises(FarinaError, match="row 2, column 'y': its formula was saved without a value"):
        problem_in(path, ["x"])
    with pytest.raises(FarinaError, match="row 13, column 'kind': its formula"):
        problem_in(path, ["kind"], ["n"])
    assert problem_in(path, ["x"], ["n"]).table["n"].tolist() == Y[::-1]


def test_formulas_with_values(tmp_path):
    def calculate(sheet):
        for row, value in enumerate([0, 0.02, 0.04], 1):
            sheet.write_formula(row, 1, f"=(A{row + 1}-1)/50", None, value)

    path = workbook(tmp_path / "t.xlsx", {"x": N, "y": []}, calculate)
    assert farina.read_table(path).y.tolist() == [0, 0.02, 0.04]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x\ty\n1\t2\n", r"text file.*Rename.*\.txt"),
        ("x\ty\n1\t2\n".encode("utf-16"), "text file"),
        (b"<html><table><tr><td>1</td></tr></table></html>", "web page"),
        (b"", "empty"),
    ],
)
def test_text_that_is_named_like_a_workbook(tmp_path, content, message):
    (tmp_path / "t.xls").write_bytes(content)
    with pytest.raises(FarinaError, match=message):
        farina.read_table(tmp_path / "t.xls")


def test_a_workbook_that_is_named_like_text(tmp_path):
    with pytest.raises(FarinaError, match=r"a workbook.*\.xlsx"):
        farina.read_table(workbook(tmp_path / "t.csv", {"x": N}))


@pytest.mark.parametrize("cells", ["A1:B4", "A1:B"])
def test_a_stray_cell_beyond_the_range(tmp_path, cells):
    columns = {"x": shown_as("0%", [0.01, 0.02, 0.03]), "n": N}
    path = workbook(tmp_path / "t.xlsx", columns, lambda sheet: sheet.write("XFD1048576", "stray"))
    with pytest.raises(FarinaError, match=r"row 1048576 and column XFD.*--range"):
        farina.read_table(path)
    (tmp_path / "t.csv").write_text("x,n\n1,1\n2,2\n3,3\n" + "\n" * 9000 + "," * 9000 + "stray\n")
    for file in (path, tmp_path / "t.csv"):
        assert farina.read_table(file, range=cells).to_dict("list") == {"x": N, "n": N}


def test_a_stray_cell_on_another_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        notes = book.add_worksheet()
        notes.write("A1", "notes")
        notes.write("XFD1048576", "stray")
        data = book.add_worksheet()
        data.write_column("A1", ["x", *N])
        data.write_column("B1", ["n", *N])
    assert farina.read_table(tmp_path / "t.xlsx").x.tolist() == N


def test_a_categorical_of_numbers_is_a_category():
    frame = pd.DataFrame({"x": pd.Categorical([1, 2, 3] * 4), "t": pd.to_timedelta(Y, "h")})
    assert sheet_of(frame).find("x").kind == "category"
    assert echo_model(Column(name="x", levels=["3", "2", "1"])).predict(frame).y_predicted[:3].tolist() == [2, 1, 0]
    assert echo_model(Column(name="x")).predict(frame).y_predicted[:3].tolist() == N
    estimator = farina.NetworkRegressor(hidden=2, restarts=1, max_epochs=20).fit(frame, [1, 9, 2] * 4)
    assert estimator.model_.encoding.given == [Column(name="x", levels=["1", "2", "3"]), Column(name="t", unit="h")]
    np.testing.assert_array_equal(estimator.predict(frame.assign(x=N * 4, t=Y)), estimator.predict(frame))
