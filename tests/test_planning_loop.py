"""`farina design` and `farina next`: their sheets, their study, and the loop. All results are simulated."""

import io
import re
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from support import ROOT, contents, execute, refused
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_cell_to_rowcol

from farina.analysis.process import resolve_goals
from farina.api import next_sheet, run
from farina.errors import FarinaError
from farina.experiment.structure import experiment_of
from farina.pipeline.design_request import DesignRequest
from farina.pipeline.new_design import start_design
from farina.pipeline.originals import follow_original
from farina.pipeline.project import Project
from farina.planning.notation import parse_constraint
from farina.study import Reading
from farina.study_file import load_study
from farina.tables.reading import read_sheet
from farina.tables.validation import validate

STUDY = Path("studies/tea.yaml")
SHEET = Path("tea.xlsx")
COPY = Path("data/raw/tea.xlsx")
SECOND = Path("tea_round_2.xlsx")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def design(force=False, **options):
    usual = {"name": "tea", "factors": ["heat=40..80", "time=10..60"], "maximize": ["yield"], "runs": 12}
    return start_design(Project(), DesignRequest(**usual | options), force=force)


def true_yield(heat, time):
    return 60 - (heat - 68) ** 2 / 40 - (time - 45) ** 2 / 90


def cells_of(file):
    return (
        CalamineWorkbook.from_filelike(io.BytesIO(Path(file).read_bytes()))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )


def frame_of(file):
    header, *rows = cells_of(file)
    return pd.DataFrame([[np.nan if cell == "" else cell for cell in row] for row in rows], columns=header)


def save(file, rows):
    with Workbook(file) as book:
        sheet = book.add_worksheet()
        for k, row in enumerate(rows):
            sheet.write_row(k, 0, row)


def fill(file, leave=()):
    """Types a simulated yield into each empty cell, except in the spreadsheet's rows `leave`."""
    header, *rows = cells_of(file)
    heat, time, result = map(header.index, ["heat", "time", "yield"])
    for number, row in enumerate(rows, 2):
        if row[result] == "" and number not in leave:
            noise = np.random.default_rng(number).normal(0, 0.5)
            row[result] = round(true_yield(row[heat], row[time]) + noise, 2)
    save(file, [header, *rows])


def type_into(file, cell, value):
    rows = cells_of(file)
    row, column = xl_cell_to_rowcol(cell)
    rows[row][column] = value
    save(file, rows)


def problem_now():
    study = load_study(STUDY)
    follow_original(Project(), study.table)
    return validate(study, read_sheet(Path(study.table), study))[""]


def users_files():
    return {name: content for name, content in contents(Path()).items() if not name.startswith(".farina")}


def study_of_text(text, name="own.csv", more=""):
    Path("data/raw").mkdir(parents=True)
    Path("studies").mkdir()
    Path("data/raw", name).write_text(text)
    STUDY.write_text(
        f"table: data/raw/{name}\ninputs: [heat, time]\noutputs: yield\ngoals: {{yield: maximize}}\n{more}"
    )


def grid_table():
    table = pd.DataFrame([(h, t) for h in (40, 50, 60, 70) for t in (10.5, 20.5, 30.5, 40.5)], columns=["heat", "time"])
    return table.assign(**{"yield": (true_yield(table.heat, table.time) + np.resize([0.2, -0.1, -0.2], 16)).round(2)})


def test_a_design_declares_all_that_was_asked_for():
    factors = ["a=0..100", "b=0..100", "c=10..60", "heat=40..80", "flour=oat,rye"]
    options = {"steps": ["heat=5"], "units": ["heat=°C"], "constraints": ["a + 2*b <= 120"], "mixture": "a,b,c"}
    design(factors=factors, minimize=["cost"], runs=24, blocks=2, **options)
    study = load_study(STUDY)
    heat = study.optimize.factors["heat (°C)"]
    assert (heat.min, heat.max, heat.step) == (40, 80, 5)
    assert study.optimize.factors["flour"].levels == ["oat", "rye"]
    assert (study.mixture.total, study.surface_block, study.goals["cost"].aim) == (100, "block", "minimize")
    table = frame_of(SHEET)
    assert list(table) == ["run", "block", "a", "b", "c", "heat (°C)", "flour", "yield", "cost"]
    assert table.run.tolist() == list(range(1, 25))
    assert np.allclose(table.a + table.b + table.c, 100)
    assert (table.a + 2 * table.b <= 120 + 1e-6).all()
    assert (table["heat (°C)"] % 5 == 0).all()
    assert table[["yield", "cost"]].isna().all(axis=None)


def test_a_design_is_reproducible_and_replaces_nothing_unasked():
    design()
    first = users_files()
    design()
    assert users_files() == first
    fill(SHEET)
    filled = users_files()
    with pytest.raises(FarinaError, match=r"tea\.xlsx already exists"):
        design()
    assert users_files() == filled
    design(force=True, runs=14)
    assert Path("kept/tea.xlsx").read_bytes() == filled["tea.xlsx"]


def test_text_stays_text_and_names_do_not_collide():
    design(factors=["run=1..9", "block==1+1,@SUM(A1)"], runs=8, blocks=2)
    header, *rows = cells_of(SHEET)
    assert header == ["run order", "block number", "run", "block", "yield"]
    assert {row[3] for row in rows} == {"=1+1", "@SUM(A1)"}
    with zipfile.ZipFile(SHEET) as workbook:
        assert b"<f>" not in workbook.read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"factors": ["heat"]}, "needs a name and a value"),
        ({"factors": ["heat=80..40"]}, "lower value"),
        ({"factors": ["heat=0,5..2"]}, "decimal points"),
        ({"factors": ["heat=40-80"]}, "give a range"),
        ({"factors": ["heat=1..2", "Heat=3..4"]}, "named twice"),
        ({"factors": ["heat=1..2", "state=ok,Failed"]}, "another name"),
        ({"maximize": []}, "what you will measure"),
        ({"minimize": ["yield"]}, "both maximized and minimized"),
        ({"steps": ["heet=5"]}, "Did you mean 'heat'"),
        ({"steps": ["heat=50"]}, "at most 40"),
        ({"constraints": ["heat * time <= 900"]}, "only add up"),
        ({"constraints": ["heat + time"]}, "two sides"),
        ({"noise": 0.0}, "above 0"),
    ],
)
def test_a_bad_request_is_explained_and_writes_nothing(options, message):
    with pytest.raises(FarinaError, match=message):
        design(**options)
    assert not users_files()


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(st.integers(1, 99), st.integers(-99, -1), st.integers(-500, 500))
def test_a_constraint_keeps_its_coefficients(first, second, bound):
    found = parse_constraint(f"{first / 10}*a + 3 <= {bound} - {second}*`b c`", ["a", "b c", "d"])
    assert found == [{"sum": {"a": first / 10, "b c": second}, "max": bound - 3}]


def test_an_augmented_design_begins_with_the_earlier_runs():
    earlier = grid_table().iloc[::3].astype({"yield": object})
    earlier.iloc[0, 2] = "failed"
    earlier.to_csv("pilot.csv", index=False)
    design(augment=Path("pilot.csv"), runs=6, outputs=["yield", "color"])
    table = frame_of(SHEET)
    assert table[list(earlier)].head(6).to_numpy().tolist() == earlier.to_numpy().tolist()
    assert len(table) == 12
    assert table["yield"].tail(6).isna().all()


def test_an_empty_sheet_gets_a_plain_message():
    design()
    for read in (problem_now, lambda: next_sheet(STUDY)):
        with pytest.raises(FarinaError, match="no results yet"):
            read()


def test_a_level_without_results_is_not_recommended_but_may_be_proposed():
    design(factors=["heat=40..80", "time=10..60", "leaf=green,black,white"], runs=18)
    fill(SHEET, leave=np.flatnonzero(frame_of(SHEET).leaf == "white") + 2)
    study = load_study(STUDY)
    experiment = experiment_of(problem_now(), study)
    assert len(resolve_goals(experiment, study).factors.ranges[2].choices) == 2
    declared = "    leaf: {levels: [green, black, white]}"
    STUDY.write_text(STUDY.read_text().replace(declared, "    leaf: {levels: [white]}"))
    assert set(next_sheet(STUDY, runs=2).table.leaf) == {"white"}


@pytest.mark.parametrize("filled", [SHEET, COPY])
def test_the_study_takes_over_the_new_sheet_once_it_is_edited(filled, caplog):
    design(blocks=2)
    fill(filled, leave=[5, 6])
    type_into(filled, "E6", "Failed")
    own = filled.read_bytes()
    proposed = next_sheet(STUDY, runs=3)
    assert filled.read_bytes() == COPY.read_bytes() == own
    assert "Pending: 1 run " in proposed.notes[0]
    assert "Failed: 1 run." in proposed.notes[1]
    second = frame_of(SECOND)
    pd.testing.assert_frame_equal(second.head(12), frame_of(filled), check_dtype=False)
    assert second[["run", "block"]].tail(3).to_numpy().tolist() == [[13, 3], [14, 3], [15, 3]]
    assert np.allclose(second[["heat", "time"]].tail(3), proposed.table[["heat", "time"]])

    before = users_files()
    next_sheet(STUDY, runs=3)
    assert users_files() == before
    assert len(problem_now().table.rows) == 10

    fill(SECOND)
    assert len(problem_now().table.rows) == 14
    assert "takes its rows from tea_round_2.xlsx" in caplog.text
    assert own in contents(Path("kept")).values()
    assert next_sheet(STUDY, runs=1).sheet == Path("tea_round_3.xlsx")
    type_into(SHEET, "E2", 1)
    problem_now()
    assert "tea.xlsx was edited, but is no longer read" in caplog.text


@pytest.mark.parametrize("earlier", [SHEET, COPY])
@pytest.mark.parametrize("runs_between", [False, True])
def test_two_edited_sheets_stop_the_study(earlier, runs_between):
    design()
    fill(SHEET)
    next_sheet(STUDY, runs=1)
    type_into(earlier, "D2", 50)
    if runs_between:
        problem_now()
    fill(SECOND)
    before = users_files()
    with pytest.raises(FarinaError, match=f"Both {re.escape(str(earlier))} and the newer run sheet"):
        next_sheet(STUDY)
    assert users_files() == before
    follow_original(Project(), COPY.as_posix(), force=True)
    assert COPY.read_bytes() == SECOND.read_bytes()
    assert before[earlier.as_posix()] in users_files().values()


def test_printed_rows_can_be_added_to_ones_own_sheet():
    design(blocks=2)
    fill(SHEET)
    proposed = next_sheet(STUDY, runs=2)
    first_proposal = SECOND.read_bytes()
    save(SHEET, cells_of(SHEET) + proposed.table.to_numpy().tolist())
    fill(SHEET)
    assert len(problem_now().table.rows) == 14
    assert next_sheet(STUDY, runs=2).sheet == SECOND
    assert len(frame_of(SECOND)) == 16
    assert (Path("kept") / SECOND).read_bytes() == first_proposal


def test_a_text_table_is_continued_in_its_own_layout():
    text = "Tea trial\n\n" + grid_table().to_csv(index=False, sep=";", decimal=",") + "Mean;25,5;50\n"
    study_of_text(text, more="exclude_rows: [4]")
    proposed = next_sheet(STUDY, runs=2)
    continued = read_sheet(proposed.sheet, Reading())
    assert continued.file_rows.tolist() == list(range(4, 22))
    assert np.allclose(continued.frame().head(16), grid_table())
    assert np.allclose(continued.frame().time.tail(2), proposed.table.time)
    assert proposed.table.heat.between(40, 70).all()
    assert proposed.table.time.between(10.5, 40.5).all()


@pytest.mark.parametrize("more", ["", "exclude_rows: [3]"])
def test_a_wrong_cell_does_not_steer_the_next_runs(more):
    table = grid_table()
    table.loc[1, "yield"] *= 100
    study_of_text(table.to_csv(index=False), more=more)
    proposed = next_sheet(STUDY, runs=2)
    assert proposed.table.yield_upper.max() < 70
    assert proposed.table.heat[0] > 55
    assert not any("Pending" in note for note in proposed.notes)
    assert any("set aside: row 3" in note for note in proposed.notes) == (not more)


def test_a_table_within_a_range_gets_a_sheet_that_never_replaces_it():
    study_of_text(grid_table().to_csv(index=False), more="range: A1:C5")
    assert len(frame_of(next_sheet(STUDY, runs=2).sheet)) == 2
    before = users_files()
    next_sheet(STUDY, runs=2)
    assert users_files() == before
    fill(SECOND)
    follow_original(Project(), "data/raw/own.csv")
    assert users_files()["data/raw/own.csv"] == before["data/raw/own.csv"]


def test_a_derived_output_can_be_the_goal():
    study_of_text(grid_table().rename(columns={"yield": "mass"}).to_csv(index=False), more="derived: {yield: 2 * mass}")
    assert 100 < next_sheet(STUDY, runs=1).table.yield_predicted[0] < 130


def test_percentages_stay_percentages_in_the_new_sheet():
    study_of_text("", name="own.xlsx")
    with Workbook("data/raw/own.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.set_column(0, 0, None, book.add_format({"num_format": "0%"}))
        sheet.write_row(0, 0, ["heat", "time", "yield"])
        for k, (heat, time, result) in enumerate(grid_table().to_numpy().tolist(), 1):
            sheet.write_row(k, 0, [heat / 100, time, result])
    heat = read_sheet(next_sheet(STUDY, runs=2).sheet, Reading()).find("heat").values
    assert heat.unit == "%"
    assert heat.numbers[:16].tolist() == grid_table().heat.tolist()
    assert ((heat.numbers >= 40) & (heat.numbers <= 70)).all()


def test_three_results_are_enough_and_a_group_is_left_to_the_user():
    study_of_text("lot,heat,time,yield\na,40,10,30\nb,60,50,58\nc,80,20,49\nd,50,50,failed\n", more="group: lot")
    proposed = next_sheet(STUDY, runs=2)
    assert proposed.table.lot.tolist() == ["", ""]
    assert "The new runs also need their 'lot' filled in." in proposed.notes


def test_a_study_without_goals_is_told_what_to_add():
    design(maximize=[], outputs=["yield"])
    with pytest.raises(FarinaError, match=re.escape("goals: {yield: maximize}")):
        next_sheet(STUDY)


@pytest.mark.slow
def test_half_of_a_small_design_gets_a_first_look():
    design(kind="composite", runs=13)
    fill(COPY, leave=range(8, 15))
    assert "Only 6 runs have results so far" in run(STUDY).summary


def test_a_block_that_shifts_its_results_is_not_taken_for_a_better_setting():
    study_of_text("", more="response_surface: {block: day}")
    first = grid_table().query("heat >= 60").assign(day=1)
    second = pd.concat([grid_table().query("heat < 60"), first.head(3)]).assign(day=2)
    second["yield"] += 30
    pd.concat([first, second]).to_csv("data/raw/own.csv", index=False)
    proposed = next_sheet(STUDY, runs=2).table
    assert proposed.heat[0] > 62
    assert (proposed.yield_upper - proposed.yield_lower).min() > 10


@pytest.mark.slow
def test_a_half_filled_sheet_that_lacks_a_level_gets_its_report():
    design(factors=["heat=40..80", "time=10..60", "leaf=green,black"], runs=20)
    fill(COPY, leave=np.flatnonzero(frame_of(COPY).leaf == "black") + 2)
    assert "leaf = green" in run(STUDY).summary


@pytest.mark.slow
def test_the_page_on_planning_runs(tmp_path):
    page = (ROOT / "docs/planning.md").read_text()
    plan, analyze, propose, analyze_again, audit = map(shlex.split, re.findall(r"(?s)```sh\n(.*?)```", page))
    for file in re.findall(
        r"(?m)^(?:Run sheet|What the design can tell|Study): (.*)", execute(*plan, cwd=tmp_path).stdout
    ):
        assert f"`{Path(file).as_posix()}`" in page
        assert Path(file).exists()
    assert "no results yet" in refused(*analyze, cwd=tmp_path)
    fill("extraction.xlsx")
    execute(*analyze, cwd=tmp_path)
    proposed = pd.read_csv(io.StringIO(execute(*propose, cwd=tmp_path).stdout))
    assert proposed.run.tolist() == [17, 18, 19, 20]
    assert true_yield(proposed.heat, proposed.time).max() > 59
    fill("extraction_round_2.xlsx")
    assert "extraction_round_2.xlsx" in execute(*analyze_again, cwd=tmp_path).stderr
    assert pd.read_csv("results/extraction/tables/predictions.csv").row.nunique() == 20
    assert "The audit passed" in execute(*audit, cwd=tmp_path).stdout


def test_a_design_takes_a_target_as_a_run_does(tmp_path):
    options = ["-x", "heat=40..80", "-x", "time=10..60", "--target", "color=55", "--unit", "color=L"]
    execute("farina", "design", "tea", *options, "--limit", "color=50..60", cwd=tmp_path)
    goal = load_study(STUDY).goals["color (L)"]
    assert (goal.aim, goal.target, goal.min, goal.max) == ("target", 55, 50, 60)
    assert cells_of(SHEET)[0][-1] == "color (L)"


@pytest.mark.parametrize(("target", "message"), [("color", "a plain number"), ("yield=50", "cannot be both")])
def test_a_target_that_makes_no_sense_is_refused(target, message):
    with pytest.raises(FarinaError, match=message):
        design(targets=[target])


def test_the_usual_budget_says_how_many_runs_would_be_enough():
    usual = design(runs=None)
    (advice,) = (note for note in usual.notes if "below 80%" in note)
    assert advice in usual.page.read_text("utf-8")
    runs = int(re.search(r"plan (\d+) runs", advice)[1])
    assert "Each term has a chance of 80% or more" in " ".join(design(name="more", runs=runs).notes)
