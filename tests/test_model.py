"""model.json, prediction and typed-in networks."""

import contextlib
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import RAW, analysis_of, composite_design, frames, problem_of, simulated

import farina
from farina.analysis.monitoring import predict_sheet
from farina.analysis.sensitivity import rank_inputs
from farina.errors import FarinaError
from farina.models.domain import fit_domain
from farina.models.model import FORMAT
from farina.report.prediction_notes import prediction_notes
from farina.study_file import load_study
from farina.tables.reading import sheet_of

STORED = Path(__file__).parent / "format_1"


@pytest.fixture(scope="module")
def model():
    return farina.load(STORED / "model.json")


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_model_and_study_of_each_format_open_whole(version):
    folder = STORED.with_name(f"format_{version}")
    model = farina.load(folder / "model.json")
    expected = pd.read_csv(folder / "predictions.csv")
    pd.testing.assert_frame_equal(model.predict(expected.iloc[:, :4]), expected, check_dtype=False, rtol=1e-9)
    assert json.loads(model.model_dump_json()) == json.loads((folder / "model.json").read_text())
    written = yaml.safe_load((folder / "study.yaml").read_text())
    assert load_study(folder / "study.yaml").model_fields_set == set(written)


def test_prediction_keeps_rows_order_and_index_and_matches_names_loosely(model):
    frame = simulated(5).set_index(pd.Index([9, 3, 3, 1, 0]))
    frame.loc[1, "a"] = np.nan
    respelled = frame.rename(columns={"a": " A", "kind": "Kind"}).assign(Kind=lambda f: f.Kind.str.upper() + " ")
    predicted = model.predict(respelled)
    assert list(predicted.index) == [9, 3, 3, 1, 0]
    assert list(predicted.y_predicted.isna()) == [False, False, False, True, False]
    np.testing.assert_array_equal(predicted.y_predicted, model.predict(frame).y_predicted)


def test_an_unknown_category_or_another_unit_is_named(model):
    with pytest.raises(FarinaError, match=r"row 2, column 'kind'.*'corn'"):
        model.predict(simulated(2).assign(kind=["oat", "corn"]))
    with pytest.raises(FarinaError, match="is in kg, but the model takes g"):
        model.predict(simulated(2).assign(a=["1 kg", "2 kg"]))


def test_measured_outputs_are_checked(model):
    frame = simulated(30, seed=4)
    frame["y"] = model.predict(frame).y_predicted - np.where(frame.index == 6, 30, 0)
    sheet = sheet_of(frame)
    note = next(note for note in prediction_notes(model, sheet, predict_sheet(model, sheet)) if note.startswith("y,"))
    assert re.search(r"bias 1, RMSEP 5.48, SEP 5.48, slope .*coverage 97%, outlying rows: 7$", note)


def outside(frame, rows):
    samples = problem_of(frame.assign(y=range(len(frame)))).samples
    rows = np.array(rows, float)
    return list(fit_domain(samples.encoding, samples.given).standing(rows, rows).excess > 0)


def test_extrapolation_sees_ranges_corners_correlations_and_gaps():
    design = composite_design()
    assert not any(outside(design, design))
    assert outside(design, [[0.5, 0.5, 0], [1.6, 1.6, 1.6], [1.8, 0, 0]]) == [False, True, True]
    frame = simulated(200)
    assert outside(pd.DataFrame({"a": frame.a, "b": frame.a + 0.1 * frame.b}), [[0.5, 0.5], [0.5, -0.5]]) == [
        False,
        True,
    ]
    angle = np.linspace(0, 6.28, 200)
    assert outside(pd.DataFrame({"a": np.cos(angle), "b": np.sin(angle)}), [[0.6, 0.8], [0, 0]]) == [False, True]


@given(st.data())
def test_random_damage_gives_a_model_or_a_message(tmp_path_factory, data):
    text, path = (STORED / "model.json").read_text(), tmp_path_factory.getbasetemp() / "damaged.json"
    token = data.draw(st.sampled_from(list(re.finditer(r'"\w+"|\[[^\[\]]*\]|-?\d[\d.e-]*', text))))
    damage = data.draw(
        st.sampled_from(["", "null", "[]", "[[]]", '"os.system"', "-7", "1e999", "99999999999999999999", "[1]"])
    )
    path.write_text(text[: token.start()] + damage + text[token.end() :])
    with contextlib.suppress(FarinaError):
        assert len(farina.load(path).predict(simulated(3))) == 3


@pytest.mark.parametrize(
    ("text", "message"), [("[1]", "not a Farina model"), ('{"format": 99}', "Upgrade"), ("\x80", "damaged")]
)
def test_foreign_files(tmp_path, text, message):
    (tmp_path / "m.json").write_text(text)
    with pytest.raises(FarinaError, match=message):
        farina.load(tmp_path / "m.json")


def test_the_published_grain_network_predicts_ranks_and_optimizes():
    printed = json.loads((RAW / "grain_network.json").read_text())
    frame = pd.DataFrame(np.random.default_rng(0).random((60, 11)), columns=printed["inputs"])
    values = frame.to_numpy()
    for layer, function in zip(printed["layers"], (np.tanh, lambda z: 1 / (1 + np.exp(-z)), lambda z: z), strict=True):
        values = function(values @ np.transpose(layer["weights"]) + layer["biases"])
    predicted = farina.load(RAW / "grain_network.json").predict(frame)
    np.testing.assert_allclose(predicted[["variety_predicted", "species_predicted"]], values, atol=1e-9)

    settings = {
        "network": str(RAW / "grain_network.json"),
        "goals": {"variety": "maximize"},
        "split": {"test": 10},
        "optimize": {"generations": 30},
    }
    analysis = analysis_of(frame.iloc[:, ::-1].assign(variety=values[:, 0]), outputs=("variety",), **settings)
    model = analysis.selections.final.model
    np.testing.assert_allclose(model.respond(analysis.samples.given), values[:, :1], atol=1e-9)
    assert len(frames(rank_inputs(analysis.experiment, analysis.splits, analysis.selections))["sensitivity"]) == 11 * 6
    assert frames(analysis.process(model))["optimum"].variety_predicted[0] >= values[:, 0].max()


def test_a_typed_in_network_applies_its_scaling(tmp_path):
    scalings = {"input_scaling": {"min": [10], "max": [30]}, "output_scaling": {"min": [0], "max": [8], "to": [0, 1]}}
    layers = [{"activation": "purelin", "weights": [[0.5]], "biases": [0.5]}]
    (tmp_path / "n.json").write_text(json.dumps({"inputs": ["x"], "outputs": ["y"], "layers": layers, **scalings}))
    predicted = farina.load(tmp_path / "n.json").predict(pd.DataFrame({"x": [10, 25, 50]}))
    assert (list(predicted.y_predicted), list(predicted.extrapolated)) == ([0, 6, 16], [False, False, True])


def test_derived_columns_are_stored_in_the_model():
    frame = simulated(40).assign(y=lambda f: 3 * f.a * f.b)
    model = analysis_of(frame, inputs=["area"], derived={"area": "a * b"}, preset="quick").final.model
    assert model.predict(pd.DataFrame({"a": [0.5], "b": [0.4]})).y_predicted[0] == pytest.approx(0.6, abs=1e-4)
