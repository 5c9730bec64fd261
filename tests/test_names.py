"""A user's column may have any name, even one that Farina gives to a column of its own."""

import runpy

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from support import analysis_of, frames, simulated

import farina
from farina.analysis.monitoring import predict_sheet
from farina.exports.tracing import trace
from farina.models.headings import beside
from farina.models.model import Model
from farina.models.steps import Dense
from farina.tables.reading import sheet_of
from farina.tables.samples import Column, Encoding

PLAIN = ["p", "q", "r", "y", "z"]  # three inputs and two outputs


def process_table(names):
    frame = simulated(30)[["a", "b", "c", "y"]]
    return frame.assign(z=(frame.a - frame.c**2 + frame.y / 5).round(3)).set_axis(names, axis=1)


def settings_for(names):
    return {
        "inputs": names[:3],
        "split": {"test": 0.2},
        "sweep": {"topologies": [3], "restarts": 2},
        "goals": {names[3]: "maximize", names[4]: "minimize"},
        "optimize": {"generations": 5, "population": 20},
    }


def process_tables(names):
    analysis = analysis_of(process_table(names), names[3:], **settings_for(names))
    return frames(analysis.process(analysis.final.model))


def assert_same_numbers(found, plain):
    assert found.keys() == plain.keys()
    for name, table in found.items():
        assert table.columns.is_unique, name
        numbers = [frame.select_dtypes(["number", "bool"]).to_numpy(float) for frame in (table, plain[name])]
        np.testing.assert_array_equal(*numbers, err_msg=name)


@pytest.fixture(scope="module")
def plain_tables():
    return process_tables(PLAIN)


@pytest.mark.parametrize(
    "names",
    [
        ["choice", "desirability", "extrapolated", "y", "z"],
        ["output", "kind", "predicted", "row", "within_ranges"],
        ["y_predicted", "y_measured", "z_surface", "y", "z"],
        ["farina_extrapolated", "extrapolated", "y_upper", "y", "y_lower"],
        ["intercept", "residual", "model", "extrapolated", "choice"],
    ],
)
def test_names_change_no_number_and_repeat_no_heading(names, plain_tables):
    tables = process_tables(names)
    assert_same_numbers(tables, plain_tables)
    for name in ("optimum", "pareto", "choices", "surface_stationary"):
        np.testing.assert_array_equal(tables[name][names[:3]], plain_tables[name][PLAIN[:3]])


NAMES = st.builds(lambda count, stem: "farina_" * count + stem, st.integers(0, 2), st.sampled_from("abc"))


@given(st.sets(NAMES), st.lists(NAMES))
def test_only_a_heading_that_clashes_changes(users, own):
    headings = beside(users, own)
    assert len({*headings, *users}) == len(own) + len(users)
    assert set(own) - users <= set(headings)
    assert all(heading.endswith(name) for name, heading in zip(own, headings, strict=True))


def summing_model(input_names, outputs):
    inputs = [Column(name=name) for name in input_names]
    width = sum(output.width for output in outputs)
    return Model(
        encoding=Encoding(given=inputs, inputs=inputs),
        outputs=outputs,
        level=0.9,
        margins=[None] * len(outputs),
        domain=None,
        steps=[Dense(weights=np.ones((width, len(inputs))), bias=np.zeros(width))],
    )


@pytest.mark.parametrize("spelling", ["y_predicted", "Y predicted", "y_predicted (g)"])
@pytest.mark.parametrize("predict", [Model.predict, lambda model, table: predict_sheet(model, sheet_of(table)).table])
def test_a_prediction_replaces_no_input_and_no_measured_output(spelling, predict):
    model = summing_model([spelling, "extrapolated"], [Column(name="y"), Column(name="y_lower")])
    table = pd.DataFrame({"y_predicted": [1.5, 2.5], "extrapolated": [10.5, 20.5], "y_lower": [7.5, 8.5]})
    found = predict(model, table)
    assert found.columns.is_unique
    pd.testing.assert_frame_equal(found[table.columns], table, check_dtype=False)
    assert found["farina_y_predicted"].tolist() == [12, 23]
    assert found["farina_extrapolated"].tolist() == [False, False]
    assert list(predict(model, found).columns) == list(found.columns)  # earlier predictions are replaced


def test_two_outputs_never_share_a_heading():
    model = summing_model(["x"], [Column(name="y", levels=["predicted", "other"]), Column(name="y_p")])
    names = list(model.predict(pd.DataFrame({"x": [1.0]})).columns)
    assert names[1:5] == ["y_predicted", "y_p_predicted", "y_p_other", "farina_y_p_predicted"]
    assert [result.name for result in trace(model).results] == names[1:5]


@pytest.mark.slow
def test_a_whole_study(tmp_path):
    def run(folder, names):
        (folder / "studies").mkdir(parents=True)
        process_table(names).to_csv(folder / "table.csv", index=False)
        study = {"table": "table.csv", "outputs": names[3:], **settings_for(names)}
        (folder / "studies/named.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
        return farina.run(folder / "studies/named.yaml")

    names = ["desirability", "extrapolated", "row_predicted", "row", "output"]
    results = run(tmp_path / "odd", names)
    plain = run(tmp_path / "plain", PLAIN)
    assert_same_numbers(results.tables, plain.tables)
    p, q, r = (part.split(" = ")[1] for part in plain.summary.split("Run ")[1].splitlines()[0].split(", "))
    assert f"Run desirability = {p}, extrapolated = {q}, row_predicted = {r}" in results.summary

    rows = process_table(names)[names[:3]]
    expected = results.model.predict(rows).iloc[0]
    predict = runpy.run_path(str(results.folder / "export/model.py"))["predict"]
    assert predict(rows.iloc[0]) == pytest.approx(expected.iloc[3:].to_dict())
    book = CalamineWorkbook.from_path(results.folder / "export/model.xlsx")
    header = book.get_sheet_by_name("Model", load_merged_cells=False).to_python()[0]
    assert header[: len(expected)] == list(expected.index)
