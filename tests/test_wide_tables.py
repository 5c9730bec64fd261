"""Tables with a column of times and a column for each curve."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED, needs_shared

import farina
from farina.errors import FarinaError
from farina.experiment.structure import experiment_of
from farina.pipeline.continuing import continued_table, new_rows
from farina.planning.study_runs import propose_for_study
from farina.report.experiment_notes import odd_cell_notes
from farina.study import Reading, Study, Wide
from farina.tables import limits
from farina.tables.reading import read_as_saved, read_sheet
from farina.tables.validation import validate
from farina.tables.wide import wide_layout

DAYS = [0, 2, 4, 7, 10, 14, 21, 28]
WIDE = {"time": "day", "values": "vitamin C"}


def value(day, curve):
    return round(50 * float(np.exp(-0.01 * (curve + 1) * day)) + 0.1 * curve, 3)


def body(curves):
    return [[day, *(value(day, k) for k in range(curves))] for day in DAYS]


def saved(folder, rows, suffix="csv"):
    path = folder / f"table.{suffix}"
    if suffix == "csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return path
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return path


def long_sheet(path, **wide):
    return read_sheet(path, Reading(wide=WIDE | wide))


def layout(path, output="vitamin C", time="day", headings=None):
    return wide_layout(read_as_saved(path, Reading(), time=time), output=output, time=time, headings=headings)


def by_curve(sheet):
    """Each condition's level for each curve."""
    first = sheet.frame()[sheet.file_rows == sheet.file_rows[0]]
    return {name: first[name].tolist() for name in sheet.stacking.conditions}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("headings", "name", "levels", "unit"),
    [
        (["4 °C", "25°C", "40 ºC", "50C", "-18 °C", "60 ℃"], "temperature", [4, 25, 40, 50, -18, 60], "°C"),
        (["−18 °C", "4 deg C", "37,5 oC"], "temperature", [-18, 4, 37.5], "°C"),
        (["277 K", "298K"], "temperature", [277, 298], "K"),
        (["40 °F", "70F"], "temperature", [40, 70], "°F"),
        (["T=40", "T = 50", "T=-5"], "temperature", [40, 50, -5], ""),
        (["T-18", "T4", "T25"], "temperature", [-18, 4, 25], ""),
        (["4 (°C)", "25 (°C)"], "temperature", [4, 25], "°C"),
        (["Stored (4 °C)", "Stored (25 °C)"], "temperature", [4, 25], "°C"),
        (["Fridge 4 °C", "Room 25 °C"], "temperature", [4, 25], "°C"),
        (["vitamin_C_4C", "vitamin_C_25C"], "temperature", [4, 25], "°C"),
        (["Vitamin C at -18 °C", "Vitamin C at 4 °C"], "temperature", [-18, 4], "°C"),
        (["4 °C mean", "25 °C mean"], "temperature", [4, 25], "°C"),
        ([4, 25, 37.5], "treatment", [4, 25, 37.5], ""),
        ([1.1, 1.2, 2.1, 2.2], "treatment", [1.1, 1.2, 2.1, 2.2], ""),
        (["0", "0.5%", "1 %"], "treatment", [0, 0.5, 1], "%"),
        (["300 W", "450W"], "treatment", [300, 450], "W"),
        (["pH 3", "pH 4.5"], "treatment", [3, 4.5], ""),
    ],
)
def test_headings_that_are_amounts(tmp_path, suffix, headings, name, levels, unit):
    path = saved(tmp_path, [["day", *headings], *body(len(headings))], suffix)
    assert layout(path) == Wide(**WIDE, headings=name)
    sheet = long_sheet(path)
    assert by_curve(sheet) == {name: levels}
    assert sheet.columns[name].values.unit == unit
    assert sheet.stacking.replicates is None


@pytest.mark.parametrize(
    "headings",
    [
        ["Control", "Test"],
        ["A", "B", "C", "D"],
        ["T1", "T2", "T3"],
        ["Sample 4", "Sample 9"],
        ["Control", "Coating 1", "Coating 2"],
        ["Control", "4 °C", "25 °C"],
        ["Control 0%", "Chitosan 1%", "Alginate 2%"],
        ["PLA/PET", "Se 5 ppm", "Blanched 2 min"],
        ["4 °C", "298 K"],
    ],
)
def test_other_headings_are_categories(tmp_path, headings):
    sheet = long_sheet(saved(tmp_path, [["day", *headings], *body(len(headings))]))
    assert by_curve(sheet) == {"treatment": headings}
    assert sheet.stacking.replicates is None


COLD_AND_WARM = {"temperature": [4, 4, 25, 25]}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ([["day", "4 °C rep 1", "4 °C rep 2", "25 °C rep 1", "25 °C rep 2"]], COLD_AND_WARM),
        ([["day", "4C_a", "4C_b", "25C_a", "25C_b"]], COLD_AND_WARM),
        ([["day", "4°C-R1", "4°C-R2", "25°C-R3", "25°C-R4"]], COLD_AND_WARM),
        ([["day", "4 °C (1)", "4 °C (2)", "25 °C (1)", "25 °C (2)"]], COLD_AND_WARM),
        ([["day", "4 °C", "4 °C", "25 °C", "25 °C"]], COLD_AND_WARM),
        ([["day", "4 °C", "4 °C.1", "25 °C", "25 °C.1"]], COLD_AND_WARM),
        ([["day", "4 °C", "", "25 °C", ""]], COLD_AND_WARM),
        ([["day", "4 °C", "", "25 °C", ""], ["", 1, 2, 1, 2]], COLD_AND_WARM),
        ([["day", "4 °C", "", "25 °C", ""], ["day", "a", "b", "a", "b"]], COLD_AND_WARM),
        ([["Juice"], [], ["", "4 °C", "", "25 °C", ""], ["day", "rep 1", "rep 2", "rep 1", "rep 2"]], COLD_AND_WARM),
        ([["", "Temperature (°C)", "", "", ""], ["day", 4, "", 25, ""], ["", "I", "II", "I", "II"]], COLD_AND_WARM),
        ([["day", "Control 1", "Control 2", "Wax 1", "Wax 2"]], {"treatment": ["Control", "Control", "Wax", "Wax"]}),
        ([["day", "rep 1", "rep 2", "rep 3", "rep 4"]], {}),
    ],
)
def test_replicates_share_a_treatment(tmp_path, suffix, header, expected):
    path = saved(tmp_path, [*header, *body(4)], suffix)
    sheet = read_sheet(path, Reading(wide=layout(path)))
    assert by_curve(sheet) == expected
    frame = sheet.frame()
    curves = [curve["vitamin C"].tolist() for _, curve in frame.groupby(sheet.stacking.replicates, sort=False)]
    assert curves == [[value(day, k) for day in DAYS] for k in range(4)]


@pytest.mark.parametrize(
    ("header", "wide", "expected"),
    [
        (
            [["day", "50 °C, 2 mm", "50 °C, 4 mm", "60 °C, 2 mm", "60 °C, 4 mm"]],
            {"headings": "heat (°C)", "further_headings": "thickness"},
            {"heat (°C)": [50, 50, 60, 60], "thickness": [2, 4, 2, 4]},
        ),
        (
            [["day", "50C-2mm", "50C-4mm", "60C-2mm", "60C-4mm"]],
            {"headings": "thickness"},
            {"thickness": [2, 4, 2, 4], "temperature": [50, 50, 60, 60]},
        ),
        (
            [["day", "PLA-4°C", "PLA-25°C", "PET-4°C", "PET-25°C"]],
            {},
            {"temperature": [4, 25, 4, 25], "treatment": ["PLA", "PLA", "PET", "PET"]},
        ),
        (
            [["", "PLA", "", "PET", ""], ["day", "-18 °C", "4 °C", "-18 °C", "4 °C"]],
            {"headings": "film"},
            {"film": ["PLA", "PLA", "PET", "PET"], "temperature": [-18, 4, -18, 4]},
        ),
    ],
)
def test_two_conditions_in_a_heading(tmp_path, header, wide, expected):
    assert by_curve(long_sheet(saved(tmp_path, [*header, *body(4)]), **wide)) == expected


@pytest.mark.parametrize(
    "header",
    [
        [["day", "4 °C (mg/100 g)", "25 °C (mg/100 g)"]],
        [["day", "4 °C", "25 °C"], ["(d)", "mg/100 g", "mg/100 g"]],
        [["day", "Vitamin C (mg/100 g)", ""], ["", "4 °C", "25 °C"]],
        [["Vitamin C (mg/100 g)"], ["day", "4 °C", "25 °C"]],
        [["", "4 °C", "25 °C"], ["day", "Vitamin C (mg/100 g)", "Vitamin C (mg/100 g)"]],
    ],
)
def test_the_values_keep_their_unit(tmp_path, header):
    path = saved(tmp_path, [*header, *body(2)])
    frame = farina.read_table(path, wide=layout(path))
    assert frame.attrs["units"]["vitamin C"] == "mg/100 g"
    assert frame["temperature"].tolist() == [4] * 8 + [25] * 8


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    heats=st.lists(st.integers(-40, 120), min_size=2, max_size=5, unique=True),
    spelling=st.sampled_from(["{} °C", "{}C", "T={}", "{}"]),
    gaps=st.sets(st.tuples(st.integers(1, 7), st.integers(1, 5)), max_size=8),
    mark=st.sampled_from(".,"),
)
def test_the_long_table_is_what_pandas_melts(tmp_path_factory, heats, spelling, gaps, mark):
    table = pd.DataFrame(body(len(heats)), columns=["day", *heats], dtype=float)
    for row, column in gaps:
        table.iloc[row, min(column, len(heats))] = np.nan
    path = tmp_path_factory.mktemp("wide") / "table.csv"
    table.to_csv(path, sep=";", decimal=mark, index=False, header=["day", *map(spelling.format, heats)])
    found = farina.read_table(path, wide=WIDE | {"headings": "temperature"})
    assert found.to_numpy().tolist() == table.melt("day").dropna().to_numpy().tolist()


def test_what_is_no_curve_is_left_out_and_named(tmp_path):
    header = ["No.", "day", "time (h)", "4 °C", "SD", "25 °C", "", "40 °C", "mean", "remarks"]
    rows = [[k + 1, d, 24 * d, a, 0.2, b, 0.3, c, (a + b + c) / 3, "ok"] for k, (d, a, b, c) in enumerate(body(3))]
    path = saved(tmp_path, [header, *rows])
    sheet = long_sheet(path)
    assert by_curve(sheet) == {"temperature": [4, 25, 40]}
    assert "'No.', 'time (h)', 'SD', 'column 7', 'mean', 'remarks'" in sheet.notes[-1]
    assert by_curve(long_sheet(path, columns=["40 °c", "4 °C"])) == {"temperature": [4, 40]}


def test_only_the_columns_of_the_values_are_taken(tmp_path):
    path = saved(tmp_path, [["day", "vitamin C 4 °C", "vitamin C 25 °C", "pH 4 °C", "pH 25 °C"], *body(4)])
    frame = farina.read_table(path, wide=layout(path, "pH"))
    assert frame["pH"].tolist() == [value(day, k) for k in (2, 3) for day in DAYS]


def test_each_curve_may_have_its_own_times(tmp_path):
    rows = [["4 °C", "", "", "25 °C", ""], ["day", "vitamin C", "", "day", "vitamin C"]]
    path = saved(tmp_path, [*rows, [0, 50, "", 0, 51], [7, 45, "", 3, 40], [14, 41, "", "", ""]])
    frame = farina.read_table(path, wide=layout(path))
    assert frame.to_numpy().tolist() == [[0, 4, 50], [7, 4, 45], [14, 4, 41], [0, 25, 51], [3, 25, 40]]


def test_times_in_words_are_no_row_of_units(tmp_path):
    path = saved(tmp_path, [["day", "A", "B"], ["Day 0", 5, 6], ["Day 3", 4, 3]])
    assert long_sheet(path).frame()["vitamin C"].tolist() == [5, 4, 6, 3]


def test_labels_of_rows_stay_with_them(tmp_path):
    rows = [[juice, rep, *row] for juice in ("apple", "pear") for rep in (1, 2) for row in body(2)]
    path = saved(tmp_path, [["juice", "rep", "day", "4 °C", "25 °C"], *rows])
    sheet = read_sheet(path, Reading(wide=layout(path)))
    assert sheet.stacking.conditions == ["temperature", "juice"]
    assert sheet.frame().groupby("curve").size().tolist() == [8] * 8


def test_settings_and_names_on_first_rows_label_rows_too(tmp_path):
    rows = [["" if row[0] else kind, size, *row] for kind in ("apple", "pear") for size in (2, 4) for row in body(2)]
    path = saved(tmp_path, [["fruit", "thickness", "day", "50 °C", "60 °C"], *rows])
    sheet = read_sheet(path, Reading(wide=layout(path)))
    assert sheet.stacking.conditions == ["temperature", "fruit", "thickness"]
    assert sheet.frame().groupby(sheet.stacking.conditions).size().tolist() == [8] * 8


def test_replicates_across_and_treatments_down(tmp_path):
    rows = [[heat, *row] for heat in (4, 25) for row in body(3)]
    path = saved(tmp_path, [["heat", "day", "vitamin C 1", "vitamin C 2", "vitamin C 3"], *rows])
    sheet = read_sheet(path, Reading(wide=layout(path)))
    assert sheet.stacking.conditions == ["heat"]
    assert sheet.frame().groupby(sheet.stacking.replicates).size().tolist() == [8] * 6


@pytest.mark.parametrize(
    ("rows", "output"),
    [
        ([["day", "vitamin C (mg)", "pH"], *body(2)], "Vitamin C"),
        ([["day", "vitamin C", "vitamin E", "pH"], *body(3)], "vitamn C"),
        ([["day", "moisture content", "pH"], *body(2)], "moisture"),
        ([["day", "mass (g)", "moisture (%)"], *body(2)], "firmness"),
        ([["day", "Color", "", "pH"], ["", "L", "b", ""], *body(3)], "L"),
        ([["day", "pH"], *body(1)], "firmness"),
        ([["week", "4 °C", "25 °C"], *body(2)], "firmness"),
        ([["film", "day", "pH", "brix"], *([film, *row] for film in "AB" for row in body(2))], "firmness"),
        ([["dose", "day", "pH"], *([dose, *row] for dose in (5, 10) for row in body(1))], "firmness"),
        ([["temperature", "day", "pH"], *([4, *row] for row in body(1))], "firmness"),
    ],
)
def test_other_tables_are_not_taken_for_wide(tmp_path, rows, output):
    assert layout(saved(tmp_path, rows), output) is None


def test_a_bad_cell_is_named_once_and_as_in_the_file(tmp_path):
    rows = [["Juice"], [], ["day", "4 °C", "25 °C", "25 °C"], *body(3)]
    rows[5][3] = "4o.1"
    rows[7][0] = "ten"
    with pytest.raises(FarinaError, match="has 2 problems") as error:
        farina.read_table(saved(tmp_path, rows), wide=WIDE)
    assert "row 6, column '25 °C, in column D': '4o.1'" in str(error.value)
    assert "row 8, column 'day': 'ten'" in str(error.value)


@pytest.mark.parametrize(
    ("header", "wide", "message"),
    [
        (["day", "4 °C", "25 °C"], {"time": "dya"}, "Did you mean 'day'"),
        (["day", "4 °C", "25 °C"], {"columns": ["26 °C"]}, "no column '26 °C'"),
        (["day", "4 °C", "25 °C"], {"values": "Day"}, "two columns would be called"),
        (["day", "4 °C", "25 °C"], {"further_headings": "film"}, "1 condition"),
        (["day", "4 °C (g)", "25 °C (kg)"], {}, "different units"),
        (["day", "SD", "SE"], {}, "no column beside 'day' holds a curve"),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, header, wide, message):
    with pytest.raises(FarinaError, match=message):
        long_sheet(saved(tmp_path, [header, *body(2)]), **wide)


def test_the_limits_apply_to_the_long_table(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 20)
    with pytest.raises(FarinaError, match="24 rows, and the limit is 20"):
        long_sheet(saved(tmp_path, [["day", 4, 25, 40], *body(3)]))


def storage(**more):
    return Study(table="table.csv", inputs=["day", "temperature"], outputs="vitamin C", wide=WIDE, **more)


STORAGE = ["day", "4 °C", "15 °C", "25 °C", "40 °C"]


def test_rows_are_excluded_and_kept_as_the_spreadsheet_numbers_them(tmp_path):
    rows = [STORAGE, *body(4)]
    rows[2][1] = "spilled"
    rows[5][3] *= 100
    sheet = long_sheet(saved(tmp_path, rows))
    study = storage(exclude_rows=3)
    problem = validate(study, sheet)[""]
    assert sorted(set(problem.table["day"])) == [day for day in DAYS if day != 2]
    (note,) = odd_cell_notes(experiment_of(problem, study))
    assert "set aside: row 6 of column '25 °C'" in note
    assert not experiment_of(problem, storage(exclude_rows=3, keep_rows=6)).screening.set_aside
    with pytest.raises(FarinaError, match=r"row 6, column '25 °C'.*above the declared max"):
        validate(storage(exclude_rows=3, columns={"vitamin C": {"max": 100}}), sheet)


def test_a_confirmation_table_is_wide_only_if_it_says_so():
    assert storage(confirmation_table={"file": "later.csv"}).confirmation_reading.wide is None
    assert storage(confirmation_table={"file": "later.csv", "wide": WIDE}).confirmation_reading.wide == Wide(**WIDE)


def test_next_runs_are_those_of_the_long_table_and_leave_the_wide_one_alone(tmp_path):
    path = saved(tmp_path, [STORAGE, *body(4)])
    study = storage(goals={"vitamin C": "minimize"})
    sheet = read_sheet(path, study)
    sheet.frame().to_csv(tmp_path / "long.csv", index=False)
    proposed = propose_for_study(study, sheet, size=2, seed=0)
    from_long = propose_for_study(study, read_sheet(tmp_path / "long.csv", Reading()), size=2, seed=0)
    assert proposed.pending == 0
    assert proposed.batch.settings.tolist() == from_long.batch.settings.tolist()
    assert continued_table(path, study, sheet, new_rows(study, sheet, proposed)) is None


@needs_shared
def test_drying_curves_that_stand_side_by_side():
    wide = {"time": "Vreme", "values": "Masa"}
    frame = farina.read_table(SHARED / "as_saved/beetroot_drying.xlsx", sheet="Sheet1", range="B4:J20", wide=wide)
    assert frame.groupby("treatment", sort=False)["Masa"].first().round(2).tolist() == [61.62, 96.85]


@pytest.mark.slow
def test_a_wide_study_gives_the_results_of_the_long_one(tmp_path):
    path = saved(tmp_path, [STORAGE, *body(4)])
    farina.read_table(path, wide=WIDE).to_csv(tmp_path / "long.csv", index=False)
    (tmp_path / "studies").mkdir()
    study = {"inputs": ["day", "temperature"], "outputs": "vitamin C", "preset": "quick"}
    tables = []
    for name, own in {"wide": {"table": "table.csv", "wide": WIDE}, "long": {"table": "long.csv"}}.items():
        (tmp_path / f"studies/{name}.yaml").write_text(json.dumps(study | own))
        tables.append(farina.run(tmp_path / f"studies/{name}.yaml", cores=1).tables["predictions"])
    pd.testing.assert_frame_equal(*tables)
