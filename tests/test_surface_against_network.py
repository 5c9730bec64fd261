"""The response surface beside the networks: run by run, at their optima, and at confirmation runs."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import xlsxwriter
import yaml
from docx import Document
from hypothesis import given, settings
from hypothesis import strategies as st
from office import assert_word_files_hold_the_report
from support import SHARED, analysis_of, composite_design, execute, frames, needs_shared, refused, stale_stages

import farina
from farina.analysis.confirmation_table import read_confirmations, runs_in
from farina.analysis.process import analyze_process, resolve_goals, surfaces_of
from farina.analysis.rivals import Predictor, rivals_of
from farina.analysis.run_by_run import compare_runs
from farina.errors import FarinaError
from farina.pipeline.equal_optima import are_equivalent
from farina.pipeline.project import Project
from farina.pipeline.versioning import dvc_pipeline
from farina.report.advice import recommendation
from farina.report.process_methods import process_methods
from farina.report.results import PartResults
from farina.tables.reading import sheet_of
from farina.tables.validation import validate

QUADRATIC = "y ~ (a + b + c) ** 2 + I(a ** 2) + I(b ** 2) + I(c ** 2)"
SMALL_SWEEP = {"sweep": {"topologies": [2], "restarts": 2}}


def design(noise=0.05):
    """y peaks at (0.4, -0.3, 0), and z rises with a."""
    frame = composite_design()
    errors = np.random.default_rng(0).normal(0, noise, (2, len(frame)))
    y = 20 - (frame.a - 0.4) ** 2 - (frame.b + 0.3) ** 2 - frame.c**2
    return frame.assign(y=y + errors[0], z=10 + 2 * frame.a - frame.b**2 - frame.c**2 + errors[1])


def study_of(frame=None, **options):
    return analysis_of(design() if frame is None else frame, ("y", "z"), inputs=list("abc"), **options)


def runs_of(analysis):
    surface = analysis.study.response_surface
    return compare_runs(analysis.experiment, analysis.splits, analysis.selections, settings=surface)


@pytest.fixture(scope="module")
def blend():
    return study_of(preset="quick", response_surface={}, split={"folds": 4})


@pytest.fixture(scope="module")
def results_with(blend):
    """The blend's results, under other goals."""

    def results_with(optimize=(), **options):
        asked = study_of(optimize={"generations": 40, **dict(optimize)}, **options)
        final = blend.selections.final
        wanted = resolve_goals(asked.experiment, asked.study)
        process = analyze_process(asked.experiment, final.model, wanted, asked.study, network=final.network_beside)
        found = [asked.experiment, blend.splits, blend.selections, blend.evaluation, process]
        return PartResults("trial", asked.study, None, [*found, runs_of(blend)] if asked.study.has_surfaces else found)

    return results_with


def process_of(results):
    return results.found[4]


def confirmation_at(a, **measured):
    return {"setting": {"a": a, "b": -0.3, "c": 0}, "measured": measured}


def test_the_surface_agrees_with_statsmodels_and_the_networks_with_their_evaluation(blend):
    tables = frames(runs_of(blend))
    runs = tables["run_by_run"].query("output == 'y'").reset_index()
    frame = design()
    fitted = smf.ols(QUADRATIC, frame).fit()
    np.testing.assert_allclose(runs.surface_fitted, fitted.fittedvalues)
    assert runs.filter(like="held_out").tail(6).isna().all(axis=None)  # the center always trains
    fits = tables["run_by_run_fit"].set_index(["output", "model", "predictions"])
    deviation = 100 * (fitted.resid / frame.y).abs().mean()
    expected = [20, fitted.rsquared, np.sqrt(fitted.ssr / 20), deviation]
    np.testing.assert_allclose(fits.loc["y", "surface", "fitted"], expected)
    for model in ("network", "selected"):
        judged = blend.evaluation.outputs[0].models[model].metrics
        np.testing.assert_allclose(fits.loc["y", model, "held-out"], [14, judged.r2, judged.rmse, judged.mre_percent])


def test_held_out_surfaces_are_those_of_the_other_runs():
    runs = frames(runs_of(study_of(response_surface={}, **SMALL_SWEEP)))["run_by_run"].query("output == 'y'")
    frame = design()
    expected = [smf.ols(QUADRATIC, frame.drop(k)).fit().predict(frame.loc[[k]])[k] for k in range(14)]
    np.testing.assert_allclose(runs.surface_held_out[:14], expected)


def test_a_held_out_run_moves_neither_its_prediction_nor_the_terms():
    options = {"response_surface": {"reduce_at": 0.05}, "split": {"test": 4}, **SMALL_SWEEP}
    plain = study_of(**options)
    frame = design()
    frame.loc[plain.splits.final.test, "y"] += 1.5
    before, after = (frames(runs_of(analysis))["run_by_run"] for analysis in (plain, study_of(frame, **options)))
    pd.testing.assert_frame_equal(before.filter(like="held_out"), after.filter(like="held_out"))
    assert not before.surface_fitted.equals(after.surface_fitted)
    assert (before.selected_fitted.isna() == before.selected_held_out.notna()).all()
    assert "network_fitted" not in before  # it is the selected model


def test_gaps_odd_cells_blocks_and_a_factor_called_row():
    frame = pd.concat([design(), design(0.04)], ignore_index=True).assign(day=np.arange(40) // 20)
    frame.loc[2, "y"], frame.loc[3, "y"], frame.loc[4, "b"] = np.nan, -999, np.nan
    options = {"response_surface": {"block": "day"}, "split": {"folds": 3, "repeats": 2}, **SMALL_SWEEP}
    analysis = analysis_of(frame.rename(columns={"a": "row"}), inputs=["row", "b", "c"], **options)
    tables = frames(runs_of(analysis))
    runs = tables["run_by_run"].set_index("farina_row")
    assert 3 not in runs.index
    assert runs.query("set_aside").measured.to_dict() == {4: -999}
    assert runs.loc[[4, 5], "surface_fitted"].isna().all()
    assert tables["run_by_run_fit"].query("predictions == 'fitted'").n.tolist() == [37, 38]
    assert tables["run_by_run_fit"].query("predictions == 'held-out'").n.nunique() == 1


def test_each_model_finds_the_known_optimum(blend, results_with):
    optima = frames(process_of(results_with(goals={"y": "maximize"})))["optima"].set_index("model")
    assert optima.index.tolist() == ["surface", "network", "selected"]
    np.testing.assert_allclose(optima.loc[["surface", "selected"], list("abc")], [[0.4, -0.3, 0]] * 2, atol=0.05)
    cube = pd.DataFrame(np.random.default_rng(0).uniform(-0.7, 0.7, (20_000, 3)), columns=list("abc"))
    best = blend.selections.final.network.predict(cube).y_predicted.max()
    assert optima.y_predicted["network"] == pytest.approx(best, abs=0.005)
    own = {
        "surface": smf.ols(QUADRATIC, design()).fit().predict(optima)["surface"],
        "network": blend.selections.final.network.predict(optima).y_predicted["network"],
        "selected": optima.y_selected["selected"],
    }
    assert optima.y_predicted.to_dict() == pytest.approx(own)


def test_confirmation_runs_stand_beside_every_model(blend, results_with):
    results = results_with(response_surface={}, confirmation=[confirmation_at(0.5, y=[19, 21])])
    (row,) = frames(process_of(results))["confirmation"].itertuples()
    at = pd.DataFrame({"a": [0.5], "b": -0.3, "c": 0})
    assert row.surface_predicted == pytest.approx(smf.ols(QUADRATIC, design()).fit().predict(at)[0])
    assert row.network_predicted == pytest.approx(blend.selections.final.network.predict(at).y_predicted[0])
    assert row.network_error_percent == pytest.approx(5 * abs(row.network_predicted - 20))


def test_an_audit_judges_each_rivals_optimum_by_that_rival(blend, results_with):
    goals = {"y": "maximize", "z": "maximize"}
    first, second = (results_with({"generations": 150}, goals=goals, seed=seed) for seed in (0, 1))
    final = blend.selections.final
    rivals = rivals_of(surfaces_of(first.experiment, first.study), final.network)
    wanted = resolve_goals(first.experiment, first.study)
    recorded = process_of(first)

    def holds(offers):
        changed = recorded.model_copy(update={"optimum": recorded.optimum.model_copy(update={"offers": offers})})
        return are_equivalent(changed, process_of(second), final.model, rivals, wanted)

    offers = recorded.optimum.offers
    assert holds(offers)
    corner = np.array([[-1.0, 1, 1]])
    for rival in (Predictor.SURFACE, Predictor.NETWORK):
        own = recorded.optimum.by_model[rival]
        rest = [offer for offer in offers if offer is not own]
        poor = {"setting": final.model.predictions(corner), "by_rival": rivals[rival](corner)[0]}
        assert not holds(rest)
        assert not holds([*rest, own.model_copy(update={"by_rival": own.by_rival * 1.0001})])
        assert not holds([*rest, own.model_copy(update=poor)])


def said(results, words):
    return [line for line in recommendation(results) if words in line]


def test_an_optimum_on_a_limit_is_named(results_with):
    assert said(results_with(goals={"y": "maximize"}), "optimum lies") == []
    assert said(results_with({"stay_near_data": False}, goals={"z": "maximize"}), "optimum lies") == [
        "This optimum lies on the limit of a (1.682, the highest tested). It is the best within the limits, and a"
        " better setting may lie beyond them."
    ]
    factors = {"a": {"min": 1}, "b": {"max": -1}, "c": {"fixed": 0}}
    (line,) = said(results_with({"factors": factors}, goals={"y": "maximize"}), "optimum lies")
    assert "of a (1, the lowest allowed) and b (−1, the highest allowed)." in line


def test_an_optimum_just_short_of_a_limit_is_said_to_be_near_it(results_with):
    def line_with(factors):
        (line,) = said(results_with({"factors": factors}, goals={"y": "maximize"}), "optimum lies")
        return line

    best = process_of(results_with(goals={"y": "maximize"})).optimum.setting.given[0, 0]
    just_beyond = {"max": round(float(best) + 0.012, 3)}
    assert "lies near the limit of a (" in line_with({"a": just_beyond})
    mixed = line_with({"a": just_beyond, "c": {"min": 0.2}})
    assert "lies on the limit of c (0.2, the lowest allowed), and near the limit of a (" in mixed


def test_nothing_better_lies_beyond_a_target_that_is_hit(results_with):
    factors = {"a": {"min": 1}, "b": {"fixed": 0}, "c": {"fixed": 0}}
    at_the_limit = results_with({"factors": factors}, goals={"y": "maximize"})
    optimum = process_of(at_the_limit).optimum
    target = optimum.value_of(optimum.goals.each[0])
    assert said(at_the_limit, "optimum lies")
    assert said(results_with({"factors": factors}, goals={"y": {"target": target}}), "optimum lies") == []


def test_an_optimum_on_the_edge_of_the_data_is_named(results_with):
    factors = {name: {"min": -3, "max": 3} for name in "abc"}
    assert said(results_with({"factors": factors}, goals={"y": "minimize"}), "optimum lies") == [
        "This optimum lies on the edge of the region that was measured, and a better setting may lie beyond it."
    ]


def test_the_summary_says_how_the_confirmation_runs_came_out(results_with):
    def lines(*runs, **options):
        return said(results_with(confirmation=list(runs), **options), "confirmation")

    good = confirmation_at(0.4, y=20)
    assert lines(good) == ["The confirmation result lies inside its 90% interval."]
    assert lines(good, good) == ["All 2 confirmation results lie inside their 90% intervals."]
    (line,) = lines(confirmation_at(0.4, y=5))
    assert line.startswith("The confirmation result lies outside its 90% interval: y in run 1 (5.00, below 19.")
    assert line.endswith("). Chance alone puts about 10% outside.")
    (line,) = lines(good, confirmation_at(0.4, z=50))
    assert line.startswith("1 of 2 confirmation results lies outside its 90% interval: z in run 2 (50.0, above ")
    (line,) = lines(good, confirmation_at(2, y=90, z=90))
    assert line.startswith("2 of 3 confirmation results lie outside their 90% intervals: y in run 2 (90.0, above ")
    assert line.count("at an extrapolated setting") == 2
    elsewhere = "No confirmation run was made at the recommended setting."
    assert elsewhere not in lines(good, goals={"y": "maximize"})
    assert elsewhere in lines(confirmation_at(-1, y=18), goals={"y": "maximize"})


def test_the_methods_cover_what_ran(results_with):
    assert process_methods(results_with()) == []
    runs = [confirmation_at(0, y=[19, 20]), confirmation_at(1, y=[19, 20, 21])]
    assert process_methods(results_with(goals={"y": "maximize"}, confirmation=runs)) == [
        "Run by run, the response surface, the single network and the selected model were compared by R², RMSE and the"
        " mean absolute deviation in percent, both as fitted and on held-out rows.",
        "For the held-out rows, the response surface was fitted again on the training rows of each split.",
        "Settings were optimized by NSGA-II (100 individuals, 40 generations), restricted to the region of the measured"
        " data, and one was chosen by Derringer's desirability.",
        "The same search was run on the response surface and the single network.",
        "2 confirmation runs of 2 to 3 replicates, to which no model was fitted, were compared with the predictions of"
        " the response surface, the single network and the selected model, and with the 90% prediction interval of the"
        " selected model.",
    ]
    assert "was reduced and fitted again" in process_methods(results_with(response_surface={"reduce_at": 0.1}))[1]
    impossible = results_with({"stay_near_data": False}, goals={"y": {"min": 99}})
    assert process_methods(impossible)[2:] == [
        "Settings were searched by NSGA-II (100 individuals, 40 generations), and none met the limits."
    ]
    (line,) = process_methods(results_with(confirmation=[confirmation_at(0, y=19)]))
    assert line.startswith("One confirmation run, to which no model was fitted, was compared with the predictions of")
    assert "surface" not in line


def later(**columns):
    return sheet_of(pd.DataFrame({"a": [0.5, 1, 0.5], "b": 0, "c": 0, "y": [19.0, 18, 20]} | columns))


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 30), st.booleans()), min_size=1, max_size=8))
def test_rows_of_one_setting_are_replicates(blend, rows):
    frame = pd.DataFrame([(f"r{k}", z if has_z else np.nan, 0, 1, a, z + 1) for k, (a, z, has_z) in enumerate(rows)])
    frame.columns = ["note", "Z", "c ", "B", "a", "y"]
    runs = runs_in(sheet_of(frame), blend.problem)
    groups = frame.groupby("a", sort=False)
    assert [run.setting.tolist() for run in runs] == [[a, 1, 0] for a, _ in groups]
    assert [run.measured[0] for run in runs] == [own.y.tolist() for _, own in groups]
    assert [run.measured.get(1, []) for run in runs] == [own.Z.dropna().tolist() for _, own in groups]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (later(a=[0.5, np.nan, 1]), "row 2, column 'a': this cell is empty"),
        (later(y=["19", "18", "spilt"]), "row 3, column 'y'"),
        (later(y=np.nan), "no row has a measured 'y'"),
        (sheet_of(pd.DataFrame({"a": [1], "b": 1, "y": 1})), "no column 'c'"),
        (sheet_of(pd.DataFrame({"a": [1], "b": 1, "c": 1, "yield": 1})), "no column for a numeric output"),
        (sheet_of(design()), "holds the rows that the model is made from"),
    ],
)
def test_faults_among_confirmation_runs_are_named(blend, sheet, message):
    with pytest.raises(FarinaError, match=message):
        resolve_goals(blend.experiment, blend.study, sheet)


def test_a_part_of_a_repeated_study_takes_its_own_runs(tmp_path):
    frame = pd.concat([design().assign(site="north"), design(0.1).assign(site="south")])
    parts = validate(study_of(frame, repeat={"by": "site"}).study, sheet_of(frame))
    sheet = later(site=["South", "north", "south"])
    found = {name: [run.measured for run in runs_in(sheet, parts[name], by="site")] for name in list(parts)[1:]}
    assert found == {"site_north": [{0: [18]}], "site_south": [{0: [19, 20]}]}
    assert runs_in(later(site="south"), parts["site_north"], by="site") == []
    (tmp_path / "later.csv").write_text("a,b,c,y,site\n0,0,0,20,north\n0,0,0,20,nroth\n")
    study = study_of(frame, repeat={"by": "site"}, confirmation_table={"file": "later.csv"}).study
    with pytest.raises(FarinaError, match="row 3, column 'site': no part"):
        read_confirmations(study, parts[""], tmp_path)


def test_dvc_depends_on_each_file_once(tmp_path):
    (tmp_path / "studies").mkdir()
    further = {
        "plain": {},
        "sheet": {"confirmation_table": {"sheet": "later"}},
        "both": {"confirmation_table": {"file": "later.csv"}, "network": "net.json"},
    }
    for name, own in further.items():
        study = {"table": "t.xlsx", "inputs": "a", "outputs": "y", **own}
        (tmp_path / f"studies/{name}.yaml").write_text(json.dumps(study))
    stage = yaml.safe_load(dvc_pipeline(Project(tmp_path)))["stages"]["study"]
    assert stage["do"]["deps"] == ["${item.table}", "${item.also}", "${item.besides}"]
    assert list(stage["foreach"]["both"].values())[1:] == ["t.xlsx", "later.csv", "net.json"]
    assert stage["foreach"]["sheet"] == stage["foreach"]["plain"] | {"study": "sheet.yaml"}


@pytest.mark.slow
def test_a_file_of_confirmation_runs_is_copied_followed_and_audited(tmp_path):
    design().to_csv(tmp_path / "dough.csv", index=False)
    (tmp_path / "new").mkdir()
    original = tmp_path / "new/dough.csv"
    command = ["farina", "run", "dough.csv", "-y", "y", "-x", "a", "-x", "b", "-x", "c", "--preset", "quick"]
    command += ["--folds", "2", "--confirmation", "new/dough.csv"]
    assert "--confirmation-sheet" in refused(*command, cwd=tmp_path)
    assert not (tmp_path / "data").exists()
    original.write_text("a;b;c;y\n0,4;-0,3;0;3,5\n")
    assert "y in run 1 (3.50, below" in execute(*command, cwd=tmp_path).stdout
    copy = "data/raw/confirmation_dough.csv"
    assert copy in json.loads((tmp_path / "results/dough/provenance.json").read_text())["files"]
    assert "y in run 1 (3.50, below" in (tmp_path / "results/dough/report.html").read_text("utf-8")
    assert "The audit passed" in execute("farina", "audit", cwd=tmp_path).stdout

    original.write_text("a,b,c,y\n0.4,-0.3,0,20\n")
    shutil.copy(original, tmp_path / copy)
    assert stale_stages(tmp_path) == {"resolve_goals", "optimize_process", "write_report"}
    assert copy in refused("farina", "audit", cwd=tmp_path)
    original.write_text("a,b,c,y\n0.4,-0.3,0,20\n")
    farina.run(tmp_path / "studies/dough.yaml")
    original.write_text("a,b,c,y\n0.4,-0.3,0,44\n")
    assert "(44.0, above" in farina.run(tmp_path / "studies/dough.yaml").summary


@pytest.mark.slow
def test_a_sweep_for_each_output_with_confirmation_runs_on_a_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, rows in (("design", design()), ("later", design(0.3).head(2))):
            sheet = book.add_worksheet(name)
            for number, cells in enumerate([rows.columns, *rows.to_numpy()]):
                sheet.write_row(number, 0, cells)
    study = {"table": "book.xlsx", "sheet": "design", "inputs": list("abc"), "outputs": ["y", "z"]}
    study |= {"goals": {"y": "maximize"}, "optimize": {"generations": 5}, "confirmation_table": {"sheet": "later"}}
    study |= {"sweep": {"topologies": [2, 3], "per_output": True}, "split": {"test": 3}}
    (tmp_path / "studies").mkdir()
    (tmp_path / "studies/trial.yaml").write_text(json.dumps(study))
    results = farina.run(tmp_path / "studies/trial.yaml")
    assert results.tables["confirmation"].run.tolist() == [1, 1, 2, 2]
    figures = {path.stem for path in results.folder.glob("figures/*.png")}
    assert {"error_by_epoch", "parity_by_set", "surface_against_network", "sweep_1", "sweep_2"} < figures
    word = Document(results.folder / "export/tables.docx")
    tables = Document(results.folder / "export/supplement.docx").tables
    assert sum("Response surface, held out" in [cell.text for cell in table.rows[0].cells] for table in tables) == 2
    assert_word_files_hold_the_report(results.folder)
    assert "Each output had a search and a network of its own." in " ".join(line.text for line in word.paragraphs)


@needs_shared
@pytest.mark.slow
def test_the_olive_pomace_workbook_in_one_command(tmp_path):
    command = ["farina", "run", SHARED / "as_saved/olive_pomace_rsm_ann.xlsx", "--sheet", "DF2", "--name", "olive"]
    command += [f"--input={name} (Uncoded)" for name in ("Temperature", "Extraction time", "Ramp time")]
    command += ["--maximize", "Tyrosol (mg/g)", "--preset", "quick", "--confirmation-sheet", "DF4"]
    assert "limit of Temperature (Uncoded) (121, the highest tested)" in execute(*command, cwd=tmp_path).stdout
    tables = tmp_path / "results/olive/tables"
    (row,) = pd.read_csv(tables / "confirmation.csv").itertuples()
    assert (row.replicates, row.measured) == (2, pytest.approx(49.9276, abs=1e-4))
    assert len(pd.read_csv(tables / "run_by_run.csv")) == 40
    assert len(pd.read_csv(tables / "optima.csv")) == 3
