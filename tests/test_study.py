"""The study file, validation and splitting."""

import contextlib

import numpy as np
import pandas as pd
import pandera.errors
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, analysis_of, composite_design, problem_of, simulated, start_study

from farina.errors import FarinaError
from farina.experiment.folds import random_folds
from farina.pipeline.project import Project
from farina.report.table_notes import table_notes
from farina.study import ColumnRules, Study
from farina.study_file import load_study, parse_study
from farina.tables.deriving import evaluate
from farina.tables.reading import sheet_of
from farina.tables.scaling import fit_scale
from farina.tables.schema import table_schema
from farina.tables.validation import validate

LEAST = "table: t.csv\ninputs: [a]\noutputs: y\n"


def test_yaml_values_keep_their_meaning():
    study = parse_study(b"table: t.csv\ninputs: [NO, 001]\noutputs: y\ngroup:\nsweep: {}\ntraining: {goal: 1e-3}", "s")
    assert (study.inputs, study.training.goal, study.group) == (["NO", "001"], 0.001, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sed: 1", "unknown key 'sed'. Did you mean 'seed'"),
        ("sweep: {restart: 3}", "'sweep > restart'. Did you mean 'restarts'"),
        ("columns: {y: {maxx: 3}}", "Did you mean 'max'"),
        ("trends: [{x: a, y: y, degre: 2}]", "Did you mean 'degree'"),
        ("seed: 1\nseed: 2", "line 5: 'seed' is given twice"),
        ("preset: fast", "'quick', 'default' or 'thorough'"),
        ("split: {folds: 5, test: 0.2}", "either 'folds' or 'test'"),
        ("sweep: {ranges: [[[1, 500], [1, 500], [1, 500]]]}", "the limit is"),
        ("goals: [", "line"),
    ],
)
def test_mistakes_in_a_study_are_named(text, message):
    with pytest.raises(FarinaError, match=message):
        parse_study((LEAST + text).encode(), "s.yaml")


@given(st.data(), st.sampled_from(sorted((ROOT / "studies").glob("*.yaml"))))
def test_random_damage_gives_a_study_or_a_message(data, path):
    content = bytearray(path.read_bytes())
    at = data.draw(st.integers(0, len(content)))
    content[at : at + data.draw(st.integers(0, 9))] = data.draw(
        st.binary(max_size=3) | st.sampled_from([b"[", b"*", b": ", b"? "])
    )
    with contextlib.suppress(FarinaError):
        assert parse_study(bytes(content), "s.yaml").inputs


def test_every_bad_cell_is_reported_at_once():
    frame = simulated(20).astype({"a": object}).assign(c=1.0)
    frame.loc[2, "a"], frame.loc[4, "y"], frame.loc[6, "kind"], frame.loc[8, "c"], frame.loc[9, "b"] = (
        "x",
        99,
        "corn",
        1.7,
        np.inf,
    )
    rules = {"y": {"max": 10}, "kind": {"levels": ["oat", "rye", "wheat"]}, "c": {"type": "integer"}}
    with pytest.raises(FarinaError, match="5 problems") as caught:
        problem_of(frame, columns=rules)
    for row, column in ((3, "a"), (5, "y"), (7, "kind"), (9, "c"), (10, "b")):
        assert f"row {row}, column '{column}'" in str(caught.value)


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        (5, {}, "too few rows"),
        (20, {"inputs": ["knd"]}, "Did you mean 'kind'"),
        (20, {"inputs": ["a", "y"]}, "both an output and an input"),
        (20, {"inputs": ["d"], "derived": {"d": "y * 2"}}, "both an output and an input"),
        (20, {"inputs": ["d"], "derived": {"d": "ln(a)"}}, "no finite value"),
    ],
)
def test_unusable_studies(rows, settings, message):
    with pytest.raises(FarinaError, match=message):
        problem_of(simulated(rows), **settings)


def test_missing_inputs_are_imputed_or_dropped_and_counted():
    frame = simulated(20)
    frame.loc[:2, "a"], frame.loc[19, "y"] = np.nan, np.nan
    imputed, dropped = problem_of(frame), problem_of(frame, missing_inputs="drop")
    assert (len(imputed.table.rows), len(dropped.table.rows)) == (19, 16)
    assert "3 of 20 rows lack an input" in " ".join(table_notes(imputed))
    assert "3 of 20 rows lack inputs and are left out" in " ".join(table_notes(dropped))


def test_the_schema_holds_types_finiteness_and_levels_without_any_rule():
    frame = pd.DataFrame({"mass": [1.0, np.nan], "kind": pd.Categorical(["oat", "rye"])})
    schema = table_schema(frame, lambda name: ColumnRules())
    schema.validate(frame)
    for column, cells in (("mass", ["1", "2"]), ("mass", [1, np.inf]), ("kind", pd.Categorical(["oat", "corn"]))):
        with pytest.raises(pandera.errors.SchemaError, match=column):
            schema.validate(frame.assign(**{column: cells}))


def test_formulas_are_arithmetic_only():
    assert evaluate("sqrt(`mass (g)`) ^ 3 / -pi", {"mass (g)": np.array([4.0])}) == pytest.approx(-8 / np.pi)
    assert evaluate("a * 9^9^9^9", {"a": np.ones(1)}) == np.inf
    for formula in ["open('x')", "a.real", "a[0]", "'a' * 9", "(lambda: a)()", "a if a else 1", "a +"]:
        with pytest.raises(FarinaError):
            evaluate(formula, {"a": np.ones(1)})


def test_a_repeated_study_has_a_part_for_each_level_and_input_set():
    study = Study(table="t", inputs="a", outputs="y", repeat={"by": "kind", "inputs": {"one": "a", "two": ["a", "b"]}})
    parts = validate(study, sheet_of(simulated(30)))
    assert list(parts) == ["", *(f"kind_{kind}_{name}" for kind in ("oat", "rye", "wheat") for name in ("one", "two"))]
    assert parts["kind_rye_two"].samples.x.shape == (10, 2)


@pytest.mark.parametrize(
    ("method", "expected"), [("symmetric", [-1, 0, 1]), ("unit", [0, 0.5, 1]), ("standard", [-1.5, 0, 1.5])]
)
def test_scaling_drops_constants_and_imputes(method, expected):
    scale = fit_scale(np.array([[2, 7], [4, 7], [6, 7.0]]), method)
    scaled = scale.apply(np.array([[2, 0], [np.nan, 0], [6, 0]]))
    np.testing.assert_allclose(scaled[:, 0], np.array(expected) / (1.5**0.5 if method == "standard" else 1))
    assert scaled.shape == (3, 1)


@given(
    seed=st.integers(0, 99),
    split=st.sampled_from([{}, {"folds": 3, "repeats": 2}, {"test": 0.3}, {"folds": "fold"}, {"order_by": "day"}]),
)
def test_replicates_and_groups_never_straddle_a_split(seed, split):
    generator = np.random.default_rng(seed)
    frame = simulated(60, seed).iloc[generator.integers(60, size=70)].reset_index(drop=True)
    frame = frame.assign(batch=generator.integers(150, size=70), fold=np.arange(70) % 4, day=range(70))
    for group, together in (("batch", ["batch"]), (None, ["a", "b"])):
        analysis = analysis_of(frame, inputs=["a", "b"], group=group, split=split, seed=seed)
        fits = analysis.splits.judged
        for part in [*fits, *random_folds(analysis.samples, fits[-1].train, 4, seed)]:
            assert len(part.test) > 0
            assert frame.iloc[part.train].merge(frame.iloc[part.test], on=together).empty
    if "order_by" in split:
        assert all(fit.train.max() < fit.test.min() for fit in fits)


def test_hold_out_counts():
    (fit,) = analysis_of(simulated(100), split={"train": 65, "validation": 15, "test": 20}).splits.outer
    assert (len(fit.train), len(fit.test)) == (80, 20)
    with pytest.raises(FarinaError, match="add up to 90"):
        analysis_of(simulated(100), split={"train": 70, "test": 20}).splits  # noqa: B018


def test_a_small_design_leaves_out_one_setting_and_keeps_its_center():
    fits = analysis_of(composite_design().assign(y=range(20))).splits.judged
    assert sorted(fit.test.item() for fit in fits) == list(range(14))


def test_folds_are_stratified():
    frame = simulated(60).assign(y=["rare"] * 5 + ["common"] * 55)
    assert [int((fit.test < 5).sum()) for fit in analysis_of(frame).splits.judged] == [1] * 5


def test_interpolation_uses_training_rows_only():
    frame = pd.DataFrame({"time": [0, 2, 4, 6] * 2, "oven": [1] * 4 + [2] * 4, "y": [0, 99, 4, 6, 10, 12, 14, 16.0]})
    samples = problem_of(frame, interpolate={"along": "time", "within": "oven", "step": 1}).samples
    x, y = samples.training(np.array([0, 2, 4, 5]))
    assert np.column_stack([x, y])[4:].tolist() == [[1, 1, 1], [2, 1, 2], [3, 1, 3], [1, 2, 11]]


def test_repeated_sample_names_become_the_group_and_not_an_input(tmp_path):
    simulated(36).assign(Sample=np.repeat([f"S{k}" for k in range(12)], 3)).to_csv(tmp_path / "t.csv", index=False)
    start_study(Project(tmp_path), tmp_path / "t.csv", None, {"outputs": ["y"]}, force=False)
    study = load_study(tmp_path / "studies/t.yaml")
    assert (study.inputs, study.group) == (["a", "b", "c", "kind"], "Sample")
