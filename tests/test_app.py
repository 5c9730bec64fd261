"""The app, driven in a real browser. Tables are simulated, unless their file is named."""

import io
import re
import shlex
import shutil

import lab_tables as lab
import numpy as np
import pandas as pd
import pytest
from browsing import chromium
from clicking import PATIENCE, opened, serving
from playwright.sync_api import expect
from support import SHARED, contents, execute, needs, needs_shared, simulated
from xlsxwriter import Workbook

pytestmark = [pytest.mark.slow, needs("chromium")]

PREDICTED = "What do you want to predict?"
INPUTS = "From which columns?"
# In pixels, along the chart's horizontal axis; nothing until it is drawn.
GAPS_BETWEEN_TICK_LABELS = """() => {
  const drawn = getElement(document.querySelector(".parity"))?.chart?.getZr().storage.getDisplayList() ?? [];
  const numbers = drawn.filter((shape) => shape.type === "tspan" && !isNaN(shape.style.text));
  const boxes = numbers.map((shape) => {
    const box = shape.getBoundingRect().clone();
    box.applyTransform(shape.transform);
    return box;
  });
  const lowest = Math.max(...boxes.map((box) => box.y));
  const row = boxes.filter((box) => box.y > lowest - 1).sort((a, b) => a.x - b.x);
  return row.length > 1 && row.slice(1).map((box, k) => box.x - row[k].x - row[k].width);
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mes études").mkdir()
    return tmp_path / "mes études"


@pytest.fixture
def tab(browser, folder):
    with serving(folder) as address, opened(browser, address) as tab:
        yield tab


def workbook(**sheets):
    """As people save one: with a title above the table, and a remark below it."""
    file = io.BytesIO()
    with Workbook(file, {"nan_inf_to_errors": True}) as book:
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.write(0, 0, "Trial of March")
            for row, cells in enumerate([list(table.columns), *table.astype(object).fillna("").to_numpy().tolist()], 2):
                sheet.write_row(row, 0, cells)
            sheet.write(len(table) + 4, 0, "Measured in the new lab")
    return file.getvalue()


def study_files(folder):
    return {name: content for name, content in contents(folder).items() if name.startswith(("studies", "results"))}


def assert_equals_the_commands(folder, command, table=None):
    """The command that the page showed gives the same bytes in another folder, and the audit passes."""
    typed = folder.parent / "typed"
    typed.mkdir()
    if table:
        shutil.copy(folder / table, typed)
    execute(*shlex.split(command), cwd=typed)
    assert study_files(folder) == study_files(typed)
    if table:
        assert "The audit passed" in execute("farina", "audit", cwd=folder).stdout


def test_a_newcomer_gets_the_example_by_keyboard_and_predicts_with_it(tab, folder):
    def press(name):
        target = tab.button(name)
        expect(target).to_be_enabled()
        for _ in range(60):
            tab.page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return tab.page.keyboard.press("Enter")
        raise AssertionError(f"the keyboard does not reach {name}")

    press("Try the flatbread example")
    tab.arrives_at("table").says("The rows form 9 curves along time")
    tab.has_picked(INPUTS, ["cultivar", "oven_temperature", "time", "moisture", "density"])
    command = tab.command()
    press("Fit the model")
    expect(tab.arrives_at("study").report().locator("#summary")).to_contain_text("conductivity is predicted")
    assert_equals_the_commands(folder, command, "flatbread.csv")
    assert tab.download(tab.report().get_by_role("link", name="export/tables.docx")).startswith(b"PK")

    tab.tab("Predict")
    table = pd.read_csv(folder / "flatbread.csv")
    tab.drop("later.xlsx", workbook(March=table.assign(conductivity=table.conductivity + 1)))
    tab.arrives_at("predict").says("The model does not hold for these samples")
    downloaded = tab.download(tab.button("Download them")).decode("utf-8-sig")
    assert downloaded == execute(*shlex.split(tab.command()), cwd=folder).stdout
    tab.link("Back to flatbread").click()
    tab.arrives_at("study").drop("again.csv", table[table.oven_temperature == 249].to_csv(index=False).encode())
    gaps = tab.arrives_at("predict").page.wait_for_function(GAPS_BETWEEN_TICK_LABELS).json_value()
    assert min(gaps) > 10
    tab.home().says("conductivity is predicted")


def test_open_questions_get_buttons_and_findings_get_switches(tab, folder):
    table = lab.replicated_signal(np.random.default_rng(0)).table.astype(object)
    table.loc[4, "ash"] = "<0.5"
    table.loc[9, "moisture"] = "n.d."
    table.loc[20, "volume"] *= 10
    tab.bring("flours.xlsx", workbook(Pilot=simulated(12), Main=table))
    tab.click("Main", within="Which sheet")
    tab.click("Half the limit", within="Row 8 of ash")
    tab.click("Yes, not measured", within="Row 13 of moisture")
    expect(tab.page.locator(".question")).to_have_count(0)
    expect(tab.page.locator("td.odd")).to_have_count(1)

    tab.ask("Predict")
    tab.pick(PREDICTED, "volume")
    tab.says("replicates of")
    tab.says("Set aside row 24")
    tab.pick(INPUTS, "damaged_starch")
    tab.page.get_by_role("checkbox", name="Never predict").click()
    tab.unfold("More options")
    tab.choose("Effort", "Quick look")
    command = tab.command("--ignore bounds --preset quick")
    assert "--sheet Main" in command
    tab.reload().has_picked(INPUTS, ["protein", "moisture", "ash"])
    assert tab.another().command() == command
    assert "row 24" in tab.run("Fit the model")
    assert_equals_the_commands(folder, command, "flours.xlsx")


def test_the_best_setting_follows_a_changed_goal_without_training(tab, folder):
    tab.bring("extraction.xlsx", workbook(Runs=lab.box_behnken(np.random.default_rng(0)).table))
    tab.ask("Find the best setting")
    tab.pick("What matters", "yield")
    tab.has_picked("What can you set?", ["temp", "time", "ethanol"])
    command = tab.command("--maximize yield")
    assert "Run temp" in tab.run("Find the setting")
    assert_equals_the_commands(folder, command, "extraction.xlsx")

    study = folder / "studies/extraction.yaml"
    study.write_text(study.read_text() + "# My own remark\noptimize: {generations: 120}  # enough\n")
    comments = re.findall("#.*", study.read_text())
    trained = (folder / "results/extraction/work/selections.json").stat().st_mtime_ns
    tab.tab("Goals and limits")
    tab.choose("should be", "at a target", within="Goal for yield")
    tab.type("target", 45, within="Goal for yield")
    tab.says("Expect yield = 45")
    tab.type("at least", 60, within="Goal for yield")
    tab.type("at most", 50, within="Goal for yield")
    tab.says("min is above max", within="What matters")
    tab.type("at least", 40, within="Goal for yield")
    expect(tab.page.get_by_role("alert").locator("visible=true")).to_have_count(0)
    expect(tab.button("Cancel")).to_be_hidden()
    expect(tab.reload().field("at most", "Goal for yield")).to_have_value("50")
    assert re.findall("#.*", study.read_text()) == comments
    assert "optimize: {generations: 120}" in study.read_text()
    assert (folder / "results/extraction/work/selections.json").stat().st_mtime_ns == trained
    expect(tab.button("Cancel")).to_be_hidden()
    assert "The audit passed" in execute("farina", "audit", cwd=folder).stdout


def test_pasted_cells_with_an_open_decimal_mark_are_compared(tab, folder):
    table = lab.factorial(block=["I", "II", "III", "IV"], cultivar=["Ada", "Bea", "Cleo"])
    grams = 1200 + 90 * (table.cultivar == "Cleo") + np.random.default_rng(0).integers(0, 40, 12)
    tab.unfold("Or paste cells")
    tab.click("Use these cells")
    tab.says("Paste some cells first")
    tab.page.locator("textarea").fill(table.assign(mass=grams.map("{:,}".format)).to_csv(sep="\t", index=False))
    tab.click("Use these cells")
    tab.arrives_at("table").click("A comma: 1,5 is one and a half")
    expect(tab.page.locator(".question")).to_have_count(0)
    tab.ask("Compare treatments")
    tab.pick("What did you measure?", "mass")
    tab.pick("Which columns hold the treatments?", "cultivar")
    expect(tab.group("How was it laid out?")).to_contain_text(re.compile("Column of blocks\\s*block"))
    command = tab.command()
    assert "Cleo" in tab.run("Compare them")
    assert_equals_the_commands(folder, command, "pasted.txt")


@pytest.mark.parametrize("is_wide", [False, True])
def test_curves_give_a_shelf_life_that_follows_its_limit(tab, folder, is_wide):
    table = lab.factorial(temp=[25, 35, 45], day=[0, 3, 7, 14, 21, 28])
    table["vitamin"] = (100 * np.exp(-0.02 * 2 ** ((table.temp - 35) / 10) * table.day) + table.day % 2 / 5).round(1)
    wide = table.pivot(index="day", columns="temp", values="vitamin").add_suffix(" °C").reset_index()
    tab.bring("storage.xlsx", workbook(Storage=wide if is_wide else table))
    tab.ask("Follow curves")
    layout = tab.page.get_by_text("A row for each measurement")
    assert layout.evaluate("text => text.scrollWidth <= text.clientWidth")
    if is_wide:
        tab.choose("The table has", "A column for each curve")
        tab.type("What was measured", "vitamin")
    else:
        tab.pick("What did you follow?", "vitamin")
        tab.has_picked("In what do the curves differ?", ["temp"])
    tab.has_picked("Which column is the time?", ["day"])
    tab.type("Also at this untested temperature", 15)
    tab.says("there is no limit", within="When has it gone too far?")
    tab.type("Limit of vitamin", 70)
    command = tab.command("=15")
    assert "15 °C (not tested): vitamin reaches 70" in tab.run("Fit the curves")
    assert_equals_the_commands(folder, command, "storage.xlsx")
    tab.tab("Goals and limits")
    tab.type("Limit of vitamin", 80)
    tab.says("vitamin reaches 80")


def filled(content):
    table = pd.read_excel(io.BytesIO(content), engine="calamine")
    heat, time = table["heat (°C)"], table["time"]
    measured = (60 - (heat - 68) ** 2 / 40 - (time - 45) ** 2 / 90 + table.run % 3 / 4).round(2)
    return table.assign(**{"yield": table["yield"].fillna(measured)})


def as_saved(table):
    file = io.BytesIO()
    table.to_excel(file, index=False, engine="xlsxwriter")
    return file.getvalue()


def test_the_loop_goes_from_a_plan_to_its_next_runs_and_round_again(tab, folder):
    tab.click("Plan an experiment")
    tab.arrives_at("plan")
    for label, text in {"Name": "heat", "Unit": "°C", "from": 40, "to": 80, "in steps of": 1}.items():
        tab.type(label, text, within="Factor 1")
    for label, text in {"Name": "time", "from": 60, "to": 10}.items():
        tab.type(label, text, within="Factor 2")
    tab.type("Name", "yield", within="Result 1")
    tab.says("from the lower value to a higher one")
    tab.type("from", 5, within="Factor 2")
    tab.type("to", 60, within="Factor 2")
    tab.says("13 runs")
    tab.type("Runs", 2)
    tab.says("at least", within="What can you afford?")
    tab.type("Runs", 12)
    command = tab.command("--runs 12")
    tab.click("Make the run sheet")
    first = filled(tab.download(tab.arrives_at("study").link("Download experiment.xlsx")))
    assert_equals_the_commands(folder, command)

    tab.drop("other.xlsx", as_saved(simulated(12)))
    tab.says("is not this study's sheet")
    tab.drop("experiment (1).xlsx", as_saved(first.astype(object).mask(first == first["yield"].min(), "<25")))
    tab.click("The limit", within="holds “<25”")
    tab.says("Run heat")
    tab.click("Propose the next runs")
    tab.says("holds these runs")
    expect(tab.page.get_by_role("link", name="Download")).to_have_count(1)
    second = filled(tab.download(tab.link("Download experiment_round_2.xlsx")))
    assert len(second) == 16
    tab.drop("round 2.xlsx", as_saved(second))
    tab.says("takes its rows from experiment_round_2.xlsx")
    assert pd.read_csv(folder / "results/experiment/tables/summary.csv").n.max() == 16
    assert "The audit passed" in execute("farina", "audit", cwd=folder).stdout


def test_a_run_can_be_cancelled_and_goes_on_after_a_restart(browser, folder):
    with serving(folder) as address, opened(browser, address) as tab:
        tab.bring("dough.csv", simulated(200).to_csv(index=False).encode())
        tab.ask("Predict")
        tab.pick(PREDICTED, "y")
        tab.click("Fit the model")
        tab.arrives_at("study").says("training candidates")
        tab.reload().click("Cancel")
        tab.says("Cancelled")
    starter = folder / "Start Farina.sh"
    with serving(folder, starter, "--no-browser") as address, opened(browser, address) as tab:
        tab.link("dough.csv").click()
        tab.arrives_at("table").has_picked(PREDICTED, ["y"])
        tab.home().says("Not run yet")
        tab.page.get_by_role("link", name="dough", exact=True).click()
        tab.arrives_at("study").click("Run it")
        tab.report()
        tab.click("Quit")
        tab.says("Farina has closed")


def test_what_cannot_be_used_is_refused_beside_its_field(tab, folder):
    for name, content, refusal in [("Snakefile", b"a,b\n1,2", "is no table"), ("empty.csv", b" ", "is empty")]:
        tab.drop(name, content)
        tab.says(refusal)
    tab.bring("damaged.xlsx", b"PK no workbook")
    expect(tab.page.get_by_role("alert").first).to_contain_text("damaged.xlsx")
    tab.home().drag("few.csv", simulated(5).to_csv(index=False))
    tab.arrives_at("table").ask("Predict")
    tab.pick(PREDICTED, "y")
    tab.says("too few rows", within=PREDICTED)
    expect(tab.button("Fit the model")).to_be_disabled()
    (folder / "studies").mkdir()
    (folder / "studies/broken.yaml").write_text("table: x.csv\ninputs: [a\n")
    tab.home().link("broken").click()
    tab.says("Check the indentation")
    tab.page.goto(tab.address + "study?name=../gone")
    tab.says("Not found")


def test_names_stay_text(tab, folder):
    names = {"a": "<img src=x onerror=alert(1)>", "b": "{{ 6 * 7 }} `$(x)`", "y": "<b>'y'</b> ${alert(1)}"}
    tab.page.on("dialog", lambda dialog: pytest.fail("a name ran as a script"))
    tab.bring("<i> & $x.csv", simulated(24).drop(columns="c").rename(columns=names).to_csv(index=False).encode())
    tab.ask("Compare treatments")
    tab.pick("What did you measure?", names["y"])
    tab.pick("Which columns hold the treatments?", "kind")
    expect(tab.reload().page.locator(".grid th", has_text=names["b"])).to_be_visible()
    expect(tab.page.locator("main img")).to_have_count(0)
    command = tab.command()
    assert names["y"] in tab.run("Compare them")
    tab.home().says(names["y"])
    assert_equals_the_commands(folder, command, "_i_ _ _x.csv")


@needs_shared
def test_real_workbooks_get_their_questions(tab):
    tab.bring("beetroot.xlsx", (SHARED / "as_saved/beetroot_drying.xlsx").read_bytes())
    tab.click("Sheet1")
    tab.type("Cells, with their header", "B5:E40")
    tab.click("Use these")
    tab.ask("Follow curves")
    tab.pick("What did you follow?", "Masa (g)")
    assert "Midilli" in tab.run("Fit the curves")


def test_a_plan_takes_a_target(tab, folder):
    tab.click("Plan an experiment")
    tab.arrives_at("plan")
    for label, text in {"Name": "heat", "from": 40, "to": 80}.items():
        tab.type(label, text, within="Factor 1")
    tab.type("Name", "color", within="Result 1")
    tab.choose("should be", "at a target", within="Result 1")
    tab.says("Give the target of color.")
    tab.type("target", 55, within="Result 1")
    command = tab.command("--target color=55")
    tab.click("Make the run sheet")
    tab.arrives_at("study")
    assert_equals_the_commands(folder, command)


def test_confirmation_runs_are_added_to_a_finished_study_which_is_then_audited(tab, folder):
    table = lab.box_behnken(np.random.default_rng(0)).table
    tab.bring("extraction.csv", table.to_csv(index=False).encode())
    tab.ask("Find the best setting")
    tab.pick("What matters", "yield")
    tab.command("--maximize yield")
    tab.run("Find the setting")

    table.head(2).to_csv(folder / "later.csv", index=False)
    tab.home().link("extraction.csv").click()
    tab.arrives_at("table").unfold("More options")
    tab.type("Their sheet", "none such")
    expect(tab.group("Confirmation runs").get_by_role("alert")).to_contain_text("sheet")
    tab.type("Their sheet", "")
    tab.choose("Their file", "later.csv")
    tab.command("--confirmation later.csv")
    tab.click("Find the setting")
    expect(tab.arrives_at("study").report().locator("body")).to_contain_text("2 confirmation runs", timeout=PATIENCE)
    expect(tab.button("Cancel")).to_be_hidden()

    tab.tab("Files")
    tab.click("Audit the study")
    tab.says("The audit passed.")
    (folder / "results/extraction/metrics.json").write_text("{}")
    tab.click("Audit the study")
    tab.says("The audit failed.")
    tab.says("results/extraction/metrics.json: different from its recorded hash")
