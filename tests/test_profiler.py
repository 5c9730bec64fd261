"""The profiler, driven in Chromium as a reader would, and compared with `predict`."""

import io
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from browsing import as_excel_copies, chromium, visit, write_profiler
from hypothesis import given
from hypothesis import strategies as st
from support import RAW, ROOT, analysis_of, execute, needs, simulated
from test_exports import CASES, case_table

import farina
from farina.analysis.goals import Goals
from farina.analysis.process import ProcessAnalysis
from farina.study import Goal
from farina.tables.numerals import parse_numeral

pytestmark = [pytest.mark.slow, needs("chromium")]

SMALL_SEARCH = {"split": {"test": 0.25}, "sweep": {"topologies": [3], "restarts": 2}}
DRYING = """\
table: data/raw/drying.csv
simulated: true
inputs: [heat, air, kind]
outputs: [time, quality]
columns: {heat: {unit: °C}, air: {unit: m/s, min: 0}, time: {unit: min}, quality: {unit: "%", max: 100}}
split: {test: 0.2}
sweep: {topologies: [3], restarts: 2}
goals: {time: minimize, quality: maximize}
optimize: {generations: 20, population: 40}
"""
HEAT, AIR, KIND = range(3)
HEADINGS = "heat\tair\tkind\n"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def drying(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drying")
    levels = [[40, 45, 50, 55], [1, 2, 3, 4], ["oat", "rye"]]
    frame = pd.MultiIndex.from_product(levels, names=["heat", "air", "kind"]).to_frame(index=False)
    frame = pd.concat([frame, frame], ignore_index=True)
    noise = np.random.default_rng(0).normal(size=(2, len(frame)))
    frame["time"] = 900 - 8 * frame.heat - 90 * np.sqrt(frame.air) + 30 * (frame.kind == "rye") + 8 * noise[0]
    frame["quality"] = 101 - 0.1 * (frame.heat - 38) ** 2 - 2 * frame.air + noise[1]
    frame["quality"] = frame.quality.clip(upper=100)
    (folder / "data/raw").mkdir(parents=True)
    (folder / "studies").mkdir()
    frame.round(2).to_csv(folder / "data/raw/drying.csv", index=False)
    (folder / "studies/drying.yaml").write_text(DRYING, "utf-8")
    return farina.run(folder / "studies/drying.yaml")


@pytest.fixture
def profiler(browser, drying):
    with visit(browser, drying.report) as opened:
        yield opened


def assert_agrees(found, expected):
    assert list(found.columns) == list(expected.columns)
    for name, column in expected.items():
        if column.dtype.kind == "f":
            np.testing.assert_allclose(found[name], column, rtol=1e-7, atol=1e-7)
        else:  # a text that would start a formula is marked as text
            assert [str(cell).removeprefix("'") for cell in found[name]] == list(map(str, column))


def test_it_opens_on_a_typical_setting_with_ranges_units_and_intervals(profiler, drying):
    assert profiler.page.get_by_role("heading", name="Profiler", exact=True).count() == 1
    assert re.fullmatch(r"\d{3} min \(\d{3} to \d{3}\)", profiler.results[0])
    assert "measured 40 to 55 °C" in profiler.part("inputs").text_content()
    assert profiler.notes == ""
    profiler.assert_shows(drying.model, profiler.setting)


def test_pasted_rows_come_back_as_farina_predict_gives_them(profiler, drying, tmp_path):
    generator = np.random.default_rng(1)
    rows = pd.DataFrame({"sample": range(300), "kind": generator.choice(["oat", "rye"], 300)})
    rows["air"] = generator.uniform(0.5, 4.5, 300).round(2)
    rows["heat"] = generator.uniform(35, 60, 300).round(1)
    rows.to_csv(tmp_path / "new.csv", index=False)
    printed = execute("farina", "predict", drying.report.with_name("model.json"), "new.csv", cwd=tmp_path).stdout
    expected = pd.read_csv(io.StringIO(printed))
    assert expected.extrapolated.nunique() == 2
    assert (expected.quality_upper == 100).any()
    assert profiler.paste(as_excel_copies(rows)).startswith("300 rows predicted. Do not rely on rows")
    assert_agrees(profiler.copied(), expected)
    profiler.paste(as_excel_copies(rows, decimal=","))
    assert_agrees(profiler.copied(decimal=","), expected)
    profiler.paste(profiler.copied_text())
    assert_agrees(profiler.copied(decimal=","), expected)


@pytest.mark.parametrize("name", CASES)
def test_blends_formulas_classes_and_spectra_equal_predict(browser, name, tmp_path):
    analysis = analysis_of(case_table(name, 45, 0), ("y", "z"), **CASES[name])
    model = analysis.final.model
    rows = case_table(name, 20, 1)[[column.name for column in model.encoding.given]]
    rows.iloc[2, 0] = 3.0  # an extrapolation
    expected = model.predict(rows)
    with visit(browser, write_profiler(tmp_path / "page.html", analysis)) as profiler:
        profiler.paste(as_excel_copies(rows))
        assert_agrees(profiler.copied(), expected)
        assert not re.search(r'(^|\t)"?=', profiler.copied_text(), re.MULTILINE)
        assert (profiler.page.get_by_role("slider").count() == 0) == (name == "spectra")
        if name == "spectra":
            profiler.paste(rows.head(2).T.to_csv(sep="\t", header=False))
            assert_agrees(profiler.copied(), expected.head(2))
            profiler.paste(as_excel_copies(rows.iloc[0], header=False))
            assert_agrees(profiler.copied(), expected.head(1))
        if name == "classes":
            shown = model.predictions(profiler.setting[None])
            first = model.outputs[0].show(shown.decided[0, 0])
            percent = re.match(rf"{re.escape(first)}: >?(\d+)%", profiler.results[0])[1]
            assert int(percent) == min(round(100 * shown.responses[0, int(shown.decided[0, 0])]), 99)


@pytest.mark.parametrize(
    ("text", "value"), [("1,5", 1.5), (" 1.5 ", 1.5), ("1,5 m/s", 1.5), (",5", 0.5), ("15e-1", 1.5), ("１，５", 1.5)]
)
def test_a_decimal_comma_is_a_decimal_mark(profiler, drying, text, value):
    setting = profiler.setting
    setting[AIR] = value
    profiler.field(AIR).clear()
    profiler.field(AIR).press_sequentially(text)
    profiler.assert_shows(drying.model, setting)


def test_numerals_are_read_as_tables_read_them(browser):
    page = browser.new_page()
    page.add_script_tag(path=ROOT / "src/farina/report/templates/profiler/numerals.js")

    @given(st.from_regex(r"[-−]?[0-9]{1,3}([.,' ][0-9]{1,3}){0,2}(e-?[0-9])?", fullmatch=True))
    def agrees(text):
        found = page.evaluate("text => numeralOf(text)", text)
        expected = parse_numeral(text) or (np.nan, np.nan)
        np.testing.assert_array_equal([found["point"], found["comma"]], expected[:2])

    agrees()
    page.close()


def test_an_empty_or_impossible_entry_is_explained_and_has_no_result(profiler, drying):
    for text, message in {
        "": "a number is needed",
        "fast": "“fast” is not a number in m/s",
        "1,5,2": "is not a number",
        "2 km/h": "is not a number in m/s",
        "1e999": "is not a number",
        "1,500": "could be 1.5 or 1500",
        "-1": "cannot be below 0 m/s",
    }.items():
        profiler.field(AIR).fill(text)
        assert message in profiler.notes
        assert profiler.results == ["no result"] * 2
        assert not profiler.page.get_by_role("img", name="time against heat").is_visible()
    profiler.slider("heat").press("End")
    assert profiler.results == ["no result"] * 2
    profiler.slider("air").press("Home")
    profiler.assert_shows(drying.model, [55, 1, profiler.setting[KIND]])


def test_a_formula_without_a_value_is_explained(browser, tmp_path):
    frame = simulated(40).assign(c=lambda frame: frame.c + 2, y=lambda frame: np.where(frame.a > 0, "high", "low"))
    analysis = analysis_of(frame, inputs=["b", "ratio"], derived={"ratio": "a / c"}, **SMALL_SEARCH)
    names = [column.name for column in analysis.final.model.encoding.given]
    with visit(browser, write_profiler(tmp_path / "page.html", analysis)) as profiler:
        profiler.field(names.index("a")).fill("0.5")
        profiler.field(names.index("c")).fill("0")
        assert "has no value" in profiler.notes
        assert profiler.results == ["no result"]


@pytest.mark.parametrize("width", [1280, 390])
def test_a_value_beyond_the_measured_range_is_named_in_sight(browser, drying, width):
    with visit(browser, drying.report, viewport={"width": width, "height": 700}) as profiler:
        profiler.field(HEAT).fill("90")
        assert "heat is 90 °C, where 40 to 55 °C was measured" in profiler.notes
        profiler.assert_shows(drying.model, profiler.setting)
        profiler.part("reset-goals").scroll_into_view_if_needed()
        assert 0 < profiler.part("notes").bounding_box()["y"] < 350
        box = profiler.page.locator(".profiler")
        assert box.evaluate("box => box.scrollWidth <= box.clientWidth + 1")


def test_the_mouse_wheel_changes_nothing(profiler):
    before = (profiler.setting.tolist(), profiler.results)
    for control in (profiler.field(HEAT), profiler.slider("air"), profiler.field(KIND)):
        control.focus()
        control.hover()
        top = profiler.page.evaluate("scrollY")
        profiler.page.mouse.wheel(0, -60)
        profiler.page.wait_for_function("top => scrollY !== top", arg=top)
        assert (profiler.setting.tolist(), profiler.results) == before


def test_back_forward_and_reload_keep_inputs_and_results_together(profiler, drying):
    page = profiler.page
    page.get_by_label("Weight of time").fill("3")
    profiler.field(HEAT).fill("52")
    profiler.field(AIR).fill("1,5")
    profiler.field(KIND).select_option(label="rye")
    profiler.paste("45\t2\toat")
    for steps in ([lambda: page.goto("about:blank"), page.go_back], [page.go_forward, page.go_back], [page.reload]):
        for step in steps:
            step()
        assert profiler.setting.tolist() == [52, 1.5, 1]
        assert profiler.slider("heat").input_value() == "52"
        assert page.get_by_label("Weight of time").input_value() == "3"
        assert profiler.part("paste-status").text_content() == "1 row predicted."
        profiler.assert_shows(drying.model, [52, 1.5, 1])


def test_without_storage_coming_back_starts_afresh(profiler, drying):
    start = profiler.setting
    profiler.page.add_init_script("Object.defineProperty(window, 'sessionStorage', {get() { throw new Error(); }})")
    profiler.field(HEAT).fill("52")
    profiler.page.goto("about:blank")
    profiler.page.go_back()
    assert profiler.setting.tolist() == start.tolist()
    profiler.assert_shows(drying.model, start)


def test_a_measured_end_is_not_called_extrapolated(browser, tmp_path):
    frame = pd.read_csv(RAW / "extrudate.csv").query("temperature == -10")[["hardness", "aoa"]]
    analysis = analysis_of(frame, ["aoa"], split={"train": 10, "validation": 3, "test": 3}, sweep={"topologies": [1]})
    model = analysis.final.model
    assert model.domain.high[0] < frame.hardness.max()  # that end is a test row
    with visit(browser, write_profiler(tmp_path / "page.html", analysis)) as profiler:
        for key, end in (("Home", frame.hardness.min()), ("End", frame.hardness.max())):
            profiler.slider("hardness").press(key)
            assert profiler.setting == [end]
            assert "xtrapolated" not in profiler.notes
            profiler.assert_shows(model, [end])
        assert profiler.notes.startswith("Measured, but only in the rows kept back to test")
        assert profiler.paste(as_excel_copies(frame)) == "16 rows predicted."
        assert_agrees(profiler.copied(), model.predict(frame))
        profiler.field(0).fill(str(frame.hardness.max() + 0.01))
        assert profiler.notes.startswith("Extrapolated")


def corners(picture, part):
    return np.array(re.findall(r"[ML]([\d.]+) ([\d.]+)", picture.locator(part).get_attribute("d")), float)


def test_a_trace_and_its_band_follow_the_model_as_another_input_moves(profiler, drying):
    picture = profiler.page.get_by_role("img", name="time against air")
    lines = []
    for key in ("Home", "End"):
        profiler.slider("heat").press(key)
        line = corners(picture, ".line")
        upper = corners(picture, ".band")[: len(line)]
        settings = np.tile(profiler.setting, (len(line), 1))
        settings[:, AIR] = np.interp(line[:, 0], line[[0, -1], 0], [1, 4])
        expected = drying.model.predictions(settings)
        bottom, top = map(float, picture.locator("> text").all_text_contents())
        frame = picture.locator(".frame")
        first, height = (float(frame.get_attribute(name)) for name in ("y", "height"))
        for drawn, values in ((line, expected.decided), (upper, expected.upper)):
            np.testing.assert_allclose(
                np.interp(drawn[:, 1], [first, first + height], [top, bottom]), values[:, 0], atol=1.5
            )
        lines.append(line)
    assert (lines[1][:, 1] > lines[0][:, 1]).all()


def test_the_recommendation_and_the_front_load_by_click_and_by_keyboard(profiler, drying):
    recommended = drying.get(ProcessAnalysis).optimum.setting.given[0]
    profiler.click("Recommendation")
    np.testing.assert_allclose(profiler.setting, recommended, rtol=1e-5)
    profiler.assert_shows(drying.model, recommended)
    assert "the best is number 1:" in profiler.part("pick").text_content()
    profiler.page.get_by_role("button", name="Load 3", exact=True).press("Enter")
    third = profiler.setting
    assert not np.allclose(third, recommended)
    profiler.click("Typical setting")
    profiler.part("front-plot").locator("circle").last.click()
    assert profiler.setting.tolist() == third.tolist()


def test_the_keyboard_reaches_and_moves_every_control(profiler, drying):
    before = profiler.setting
    profiler.page.get_by_role("button", name="Typical setting").focus()
    for key in [
        "Tab",
        "ArrowRight",
        "Tab",
        "Tab",
        "ArrowLeft",
        "Tab",
        "Tab",
        "ArrowUp" if before[KIND] else "ArrowDown",
    ]:
        profiler.page.keyboard.press(key)
    assert np.sign(profiler.setting - before).tolist() == [1, -1, -1 if before[KIND] else 1]
    profiler.assert_shows(drying.model, profiler.setting)


def test_other_weights_and_limits_pick_as_the_optimizer_would(profiler, drying):
    optimum = drying.get(ProcessAnalysis).optimum
    offered = [offer.setting.given for offer in optimum.offers if offer.by_rival is None and offer.measured is None]
    front = drying.model.predictions(np.vstack([*offered, optimum.front.given]))
    picked = set()
    for weight, most, least in [(1, None, None), (8, None, None), (0.2, None, None), (1, 350, None), (5, None, 88)]:
        wishes = [Goal(aim="minimize", weight=weight, max=most), Goal(aim="maximize", min=least)]
        each = zip(optimum.goals.each, wishes, strict=True)
        goals = Goals(each=[wanted.model_copy(update={"goal": wish}) for wanted, wish in each])
        eligible = goals.shortfall(front.decided) == 0
        objectives = goals.objectives(front.decided[eligible])
        expected = front.given[eligible][goals.most_desirable(objectives, objectives.min(axis=0))]
        profiler.page.get_by_label("Weight of time").fill(str(weight).replace(".", ","))
        profiler.page.get_by_label("Upper limit of time").fill(str(most or ""))
        profiler.page.get_by_label("Lower limit of quality").fill(str(least or ""))
        np.testing.assert_allclose(profiler.setting, expected, rtol=1e-5)
        picked.add(tuple(expected))
    assert len(picked) >= 4
    profiler.page.get_by_label("Upper limit of time").fill("5")
    assert "None of these settings meets the limits" in profiler.part("pick").text_content()
    profiler.page.get_by_label("Weight of time").fill("-1")
    assert "Weight of time: it cannot be below 0" in profiler.part("pick").text_content()
    profiler.part("reset-goals").click()
    np.testing.assert_allclose(profiler.setting, optimum.setting.given[0], rtol=1e-5)


def test_goals_on_an_input_and_on_a_formula_pick_as_the_optimizer_would(browser, drying, tmp_path):
    study = DRYING.replace("kind]", "kind, cost]\nderived: {cost: heat * air}").replace(
        "quality: maximize", "cost: {max: 170}"
    )
    (tmp_path / "studies").mkdir()
    (tmp_path / "studies/cheap.yaml").write_text(study.replace("goals: {", "goals: {heat: minimize, "), "utf-8")
    shutil.copytree(drying.report.parents[2] / "data", tmp_path / "data")
    results = farina.run(tmp_path / "studies/cheap.yaml")
    optimum = results.get(ProcessAnalysis).optimum
    offered = [offer.setting.given for offer in optimum.offers if offer.by_rival is None and offer.measured is None]
    front = results.model.predictions(np.vstack([*offered, optimum.front.given]))
    values = optimum.goals.predicted(front)
    picked = set()
    with visit(browser, results.report) as profiler:
        headings = profiler.part("front").locator("th").all_text_contents()
        assert headings == ["Setting", "heat (°C)", "air (m/s)", "kind", "time (min)", "cost"]
        for weight, most, cost in [(1, None, 170), (6, None, 170), (0.1, None, 170), (0.1, 47, 170), (0.1, None, 168)]:
            wishes = [Goal(aim="minimize", weight=weight, max=most), Goal(aim="minimize"), Goal(max=cost)]
            each = zip(optimum.goals.each, wishes, strict=True)
            goals = Goals(each=[wanted.model_copy(update={"goal": wish}) for wanted, wish in each])
            eligible = goals.shortfall(values) == 0
            objectives = goals.objectives(values[eligible])
            expected = front.given[eligible][goals.most_desirable(objectives, objectives.min(axis=0))]
            profiler.page.get_by_label("Weight of heat").fill(str(weight))
            profiler.page.get_by_label("Upper limit of heat").fill(str(most or ""))
            profiler.page.get_by_label("Upper limit of cost").fill(str(cost))
            np.testing.assert_allclose(profiler.setting, expected, rtol=1e-5)
            picked.add(tuple(expected))
    assert len(picked) >= 3


def test_a_mixture_keeps_its_total(browser, tmp_path):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(100 * generator.dirichlet([2, 2, 2], 40), columns=["wheat", "rye", "oat"])
    frame["y"] = 3 * frame.wheat - 0.03 * frame.rye * frame.oat + generator.normal(0, 3, 40)
    analysis = analysis_of(frame, **SMALL_SEARCH)
    with visit(browser, write_profiler(tmp_path / "page.html", analysis)) as profiler:
        expected = profiler.setting
        assert expected.sum() == pytest.approx(100, abs=1e-3)
        for place, value in [(0, 60), (1, 12.5), (2, 0)]:
            profiler.field(place).fill("100")  # on the way, the others are 0
            profiler.field(place).fill(str(value))
            expected[place] = value
            (expected,) = analysis.experiment.mixture.rebalanced(expected[None], place)
            np.testing.assert_allclose(profiler.setting, expected, rtol=1e-5)
            profiler.assert_shows(analysis.final.model, expected)
        profiler.slider("oat").press("PageUp")
        assert profiler.setting.sum() == pytest.approx(100, abs=1e-3)
        profiler.field(0).fill("120")
        assert "cannot be above 100" in profiler.notes
        profiler.paste("50\t20\t20")
        assert "adds up to 90, not 100" in profiler.part("rows").text_content()


def test_sheets_as_people_paste_them(profiler, drying):
    expected = drying.model.predictions(np.array([[45, 1.5, 1]])).decided[0, 0]
    for text in [
        "45\t1,5\trye",
        "Kind\tAIR [m/s]\tHeat (ºC)\r\n Rye \t1.5\t45 °C\r\n",
        'note\theat\tair\tkind\n"two\nlines, a ""tab""\t"\t45\t1.5\trye\n',
        "heat;air;kind\n45;1,5;rye",
        "heat,air,kind\n45,1.5,rye",
        "45,0\t1,500\trye",
    ]:
        assert profiler.paste(text) == "1 row predicted."
        (found,) = profiler.copied(dtype=str).time_predicted
        assert float(found.replace(",", ".")) == pytest.approx(expected)


def test_a_bad_sheet_or_row_is_explained(profiler):
    for text, message in {
        "heat\tkind\n45\trye": "no column for air",
        "45\t2": "has 2 cells, and the model takes 3",
        "heat (°F)\tair\tkind\n113\t2\trye": "is in °F, but the model takes °C",
        "heat\theat\tair\tkind\n45\t50\t2\trye": "More than one column could be heat",
        HEADINGS: "only the headings",
        HEADINGS + "45\t2\trye\n" * 10_001: "10000 rows at a time",
    }.items():
        assert message in profiler.paste(text)
        assert not profiler.part("copy").is_visible()
    status = profiler.paste(HEADINGS + "45\t\trye\n45\t2\t<b>corn</b>\n\n45\t1,500\toat\n45\t2\toat\n")
    assert status == "1 row predicted. No prediction for rows 1, 2, 3, 4."
    shown = profiler.part("rows").text_content()
    assert "Row 1: air: empty" in shown
    assert "“<b>corn</b>” is none of oat, rye" in shown
    assert "could be 1.5 or 1500" in shown
    assert profiler.copied().time_predicted.notna().tolist() == [False] * 4 + [True]


def test_without_the_clipboard_the_rows_are_selected_for_ctrl_c(profiler):
    profiler.paste("45\t2\toat")
    expected = profiler.copied_text()
    profiler.page.evaluate("Object.defineProperty(navigator, 'clipboard', {value: null})")
    profiler.part("copy").click()
    assert "Ctrl+C" in profiler.part("copied").text_content()
    assert profiler.page.evaluate("getSelection().toString()").strip() == expected.strip()
