"""Curves from a table to their rates, shelf life and report. All are simulated, unless their file is named."""

from itertools import product
from pathlib import Path

import lab_tables as lab
import numpy as np
import pandas as pd
import pytest
import shelf_life
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import jn_zeros
from support import RAW, SHARED, analysis_of, execute, frames, needs_shared, refused

import farina
from farina.analysis.curves.analyzing import analyze_curves
from farina.errors import FarinaError
from farina.experiment.structure import experiment_of
from farina.pipeline.curve_preview import propose_curves, read_with
from farina.pipeline.curve_request import CurveRequest
from farina.report.curve_findings import curve_cautions, times_to_limit
from farina.tables.validation import validate

DAYS = np.array([0, 2, 4, 7, 10, 14, 21, 28.0])
ENERGY = 70


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rate_at(celsius):
    return 0.05 * np.exp(-ENERGY / 8.314462618e-3 * (1 / (celsius + 273.15) - 1 / 308.15))


def storage(temperatures=(25, 35, 45), batches=2, noise=0.3, spread=0.0, days=DAYS, seed=0):
    generator = np.random.default_rng(seed)
    curves = []
    for temperature, batch in product(temperatures, range(batches)):
        left = 100 * np.exp(-rate_at(temperature) * generator.lognormal(0, spread) * days)
        values = (left + generator.normal(0, noise, len(days))).round(3)
        curves.append(pd.DataFrame({"temp": temperature, "batch": "AB"[batch], "day": days, "y": values}))
    return pd.concat(curves, ignore_index=True)


def analyzed(table, outputs=("y",), time="day", **options):
    """As the command would."""
    table.to_csv("table.csv", index=False)
    proposal = propose_curves(Path("table.csv"), CurveRequest(outputs=list(outputs), time=time, **options))
    study = proposal.study
    experiment = experiment_of(validate(study, read_with(Path("table.csv"), proposal.settings))[""], study)
    return analyze_curves(experiment.sound_problem, study.curves)


def law_of(analysis):
    return analysis.columns[0].shape.dependence.arrhenius


def test_the_activation_energy_and_the_shelf_life_are_the_true_ones():
    found = analyzed(storage(), limits=["y=70"], at=["temp=10", "temp=30"])
    assert law_of(found).energy.value == pytest.approx(ENERGY, rel=0.02)
    assert law_of(found).q10.value == pytest.approx(rate_at(40) / rate_at(30), rel=0.02)
    times = frames(found)["time_to_limit"]
    assert list(times.columns[:7]) == ["temp", "output", "limit", "time", "lower", "upper", "extrapolated"]
    truth = -np.log(0.7) / rate_at(times.temp)
    np.testing.assert_allclose(times.time, truth, rtol=0.05)
    assert ((times.lower < truth) & (truth < times.upper)).all()
    assert times.extrapolated.tolist() == [True, False, False, False, False]
    rates = frames(found)["curve_rates"]
    np.testing.assert_allclose(rates.value, rate_at(np.repeat([25, 35, 45], 2)), rtol=0.03)


def test_more_points_on_the_same_curves_do_not_narrow_the_activation_energy():
    def width(points):
        table = storage(spread=0.2, noise=0.0001, days=np.linspace(0, 28, points))
        rates = np.repeat([0.8, 1.2, 1.1, 0.9, 0.85, 1.15], points) * rate_at(table.temp)
        energy = law_of(analyzed(table.assign(y=table.y - table.y.round(2) + 100 * np.exp(-rates * table.day)))).energy
        return energy.upper - energy.lower

    assert width(200) == pytest.approx(width(8), rel=0.15)
    assert width(8) > 10


@pytest.mark.slow
@pytest.mark.parametrize(("decay", "spread"), [("order 0", 0.1), ("order 1", 0), ("Weibull, n = 1.8", 0.1)])
def test_intervals_cover_the_shelf_life_at_an_untested_temperature(decay, spread):
    errors, inside, _ = np.array([shelf_life.outcome(decay, spread, True, seed) for seed in range(20)]).T
    assert np.median(errors) < 0.15
    assert inside.mean() >= 0.85


@pytest.mark.parametrize(
    "as_saved",
    [
        lambda table: table.sample(frac=1, random_state=0),
        lambda table: table.drop(columns="batch"),
        lambda table: table.assign(batch=table.batch + table.temp.astype(str), note="ok", logged=table.day % 3),
        lambda table: table.assign(temp=table.temp + 273.15).rename(columns={"temp": "T (K)"}),
        lambda table: table.assign(temp=table.temp * 1.8 + 32).rename(columns={"temp": "Temperatur (°F)"}),
        lambda table: table.assign(day=pd.Timestamp("2024-03-01") + pd.to_timedelta(table.day, unit="D")),
        lambda table: (
            table.pivot(index="day", columns=["temp", "batch"], values="y")
            .pipe(lambda wide: wide.set_axis([f"{t} °C rep {'AB'.index(b) + 1}" for t, b in wide.columns], axis=1))
            .reset_index()
        ),
    ],
)
def test_curves_give_the_same_result_however_they_are_saved(as_saved):
    table = storage(spread=0.1)
    found = analyzed(as_saved(table), limits=["y=70"])
    plain = analyzed(table, limits=["y=70"])
    assert len(found.columns[0].curves) == 6
    assert law_of(found).energy.value == pytest.approx(law_of(plain).energy.value, rel=1e-3)
    np.testing.assert_allclose(frames(found)["time_to_limit"].time, frames(plain)["time_to_limit"].time, rtol=1e-3)


def test_a_fresh_sample_that_was_measured_once_begins_every_curve():
    table = storage(batches=1).drop(columns="batch")
    table = table.assign(pack=table.temp.map({25: "foil", 35: "film", 45: "paper"})).drop(columns="temp")
    table = pd.concat([table.head(1).assign(pack="fresh"), table.query("day > 0")])
    assert [curve.points for curve in analyzed(table).columns[0].curves] == [8, 8, 8]


def test_a_late_last_reading_and_a_steep_start_are_kept():
    hours = np.array([0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 24])
    table = pd.DataFrame({"day": hours, "y": (5 + 95 * np.exp(-5 * hours) + np.resize([0.1, -0.1], 10)).round(2)})
    (curve,) = analyzed(table).columns[0].curves
    assert curve.points == 10
    assert curve.best.values == pytest.approx([100, 5, 5], rel=0.02)


def test_a_slipped_decimal_point_does_not_bend_the_curves():
    table = storage()
    table.loc[11, "y"] *= 10
    assert law_of(analyzed(table)).energy.value == pytest.approx(ENERGY, rel=0.02)


def test_a_limit_that_is_not_reached_is_said_to_be_so():
    lines = times_to_limit(analyzed(storage(), limits=["y=40"]))
    assert "y has not reached 40 by day 28; the equation alone puts that at day 4" in lines[0]
    assert "y reaches 40 at day 7.8" in lines[2]
    assert "moves away" in times_to_limit(analyzed(storage(), limits=["y=120"]))[0]


def test_a_tested_setting_off_the_trend_is_named_beside_untested_ones():
    table = storage(batches=1)
    assert not any("trend" in line for line in times_to_limit(analyzed(table, limits=["y=85"], at=["temp=34"])))
    middle = table.temp == 35
    table.loc[middle, "y"] = 100 * (table.y[middle] / 100) ** 0.5
    lines = times_to_limit(analyzed(table, limits=["y=85"], at=["temp=34"]))
    assert "the tested ones do not follow closely: at temp = 35" in lines[-1]


def test_the_attribute_that_fails_first_depends_on_the_temperature():
    table = storage()
    table["browning"] = (0.5 * table.day * 1.02 ** (table.temp - 25) + table.y % 0.1).round(3)
    found = analyzed(table, limits=["y=70", "browning=5"])
    first = frames(found)["time_to_limit"].query("fails_first")
    assert first.output.tolist() == ["browning", "y", "y"]
    assert "It fails first" in times_to_limit(found)[0]


def test_two_curves_say_what_their_interval_assumes():
    found = analyzed(storage(temperatures=(25, 45), batches=1), limits=["y=70"], at=["temp=15"])
    assert any("assume" in line for line in curve_cautions(found))
    untested = frames(found)["time_to_limit"].iloc[0]
    assert untested.upper > 1.5 * untested.lower


def test_other_conditions_act_on_the_logarithm_of_the_rate():
    parts = [storage(seed=k).assign(oxygen=oxygen, pack=pack) for k, (oxygen, pack) in enumerate(product([1, 3], "PQ"))]
    table = pd.concat(parts)
    table["day"] /= np.exp(0.3 * table.oxygen) * np.where(table.pack == "Q", 0.5, 1)
    ratios = {own.condition.name: own.ratio.value for own in analyzed(table).columns[0].shape.dependence.ratios}
    assert ratios == pytest.approx({"oxygen": np.exp(0.6), "pack": 0.5}, rel=0.02)


@pytest.mark.parametrize(
    ("name", "readings", "options"),
    [
        ("MR", lambda ratio: ratio, {}),
        ("moisture (kg/kg d.b.)", lambda ratio: 4 * ratio, {}),
        ("Moisture (%)", lambda ratio: 400 * ratio / (1 + 4 * ratio), {}),
        ("Masa (g)", lambda ratio: 10 + 40 * ratio, {"equilibrium": "10"}),
        ("v", lambda ratio: 0.2 + 3.8 * ratio, {"moisture": "dry_basis", "equilibrium": "0.2"}),
    ],
)
def test_masses_and_moistures_become_the_same_moisture_ratio(name, readings, options):
    minutes = np.arange(0, 200, 15.0)
    table = pd.DataFrame({"time (min)": minutes, name: readings(np.exp(-0.005 * minutes**1.2)).round(6)})
    found = analyzed(table, [name], "time", limits=[f"{name}={readings(0.2)}"], **options)
    parameters = frames(found)["curve_parameters"]
    assert parameters.equation.nunique() == 7
    assert parameters.query("equation == 'Page'").value.tolist() == pytest.approx([0.005, 1.2], rel=1e-3)
    assert frames(found)["time_to_limit"].time[0] == pytest.approx((-np.log(0.2) / 0.005) ** (1 / 1.2), rel=1e-3)


@pytest.mark.parametrize(
    ("shape", "roots", "weight"),
    [
        ("slab", (np.arange(200) + 0.5) * np.pi, 2),
        ("cylinder", jn_zeros(0, 200), 4),
        ("sphere", np.arange(1, 201) * np.pi, 6),
    ],
)
def test_diffusivity_is_that_of_cranks_whole_series(shape, roots, weight):
    minutes = np.arange(0, 300, 10.0)
    curves = []
    for temperature in (50, 60, 70):
        fourier = 2e-9 * rate_at(temperature) / rate_at(60) / weight * minutes * 60 / 0.003**2
        ratio = np.exp(-np.outer(fourier, roots**2)) @ (weight / roots**2)
        curves.append(pd.DataFrame({"temp": temperature, "time (min)": minutes, "MR": ratio.round(5)}))
    found = analyzed(pd.concat(curves), ["MR"], "time", sizes={shape: "6"}).columns[0]
    assert found.diffusivities[1].value == pytest.approx(2e-9 / weight, rel=0.06)
    assert found.of_diffusivity.arrhenius.energy.value == pytest.approx(ENERGY, rel=0.05)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (None, {"at": ["temp=4"]}, "there is no limit"),
        (None, {"limits": ["y"]}, "needs a column and a value"),
        (None, {"limits": ["y=low"]}, "which is a number"),
        (None, {"equations": ["Pagge"]}, "Page"),
        (None, {"inputs": ["y"]}, "both an output and an input"),
        (None, {"limits": ["y=70"], "at": ["temp=-300"]}, "absolute zero"),
        (None, {"sizes": {"slab": "3", "sphere": "2"}}, "only one of"),
        (lambda table: table.query("temp == 25"), {"limits": ["y=70"], "at": ["temp=4"]}, "two or more"),
        (lambda table: table.query("day < 4"), {}, "fewer than 3"),
        (lambda table: table.assign(day=table.day - 1), {}, "row 2, column 'day'"),
        (lambda table: table.assign(temp=table.temp + 273), {}, "kelvin or in °C"),
        (lambda table: table.assign(day=table.day.map("at {:g} sharp".format)), {}, "'day'"),
    ],
)
def test_a_request_that_cannot_be_met_is_explained(change, options, message):
    with pytest.raises(FarinaError, match=message):
        analyzed((change or pd.DataFrame)(storage()), **options)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.integers(0, 10**6), st.integers(1, 4), st.integers(3, 9), st.sampled_from([0, 1e-3, 0.3, 30]), st.floats(-1, 1)
)
def test_any_curves_give_ordered_intervals(seed, count, points, noise, slope):
    generator = np.random.default_rng(seed)
    table = lab.factorial(temp=[5, 15, 25, 35][:count], day=np.arange(points) * 3.0)
    table["y"] = 10 + (slope or 1) * table.day * table.temp / 50 + generator.normal(0, noise, len(table))
    table.loc[1, "y"] += 0.01
    found = analyzed(table, limits=["y=9"], at=["temp=10"] * (count > 1))
    for _, _, time in (timed for at_setting in found.times_by_setting() for timed in at_setting):
        lower, estimate, upper = (np.inf if end is None else end for end in (time.lower, time.time, time.upper))
        assert 0 <= lower <= estimate <= upper
    assert found.model_validate_json(found.model_dump_json()).tables().keys() == found.tables().keys()


def test_the_equation_joins_the_blend_and_no_test_curve_shapes_it():
    table = lab.drying_curves(np.random.default_rng(0)).table.assign(fold=np.repeat(np.arange(12) % 4, 9))
    changed = table.assign(MR=table.MR.mask(table.fold == 0, table.MR**3))
    predictions = []
    for own in (table, changed):
        analysis = analysis_of(
            own, ["MR"], inputs=["temp", "thickness", "time"], split={"folds": "fold"}, preset="quick"
        )
        selection = analysis.selection_of(analysis.splits.outer[0])
        predictions.append(selection.model.predict(table))
    assert predictions[0].equals(predictions[1])
    assert next(own.weight for own in selection.history.candidates if own.name == "equation") > 0


@pytest.mark.slow
def test_the_equation_is_judged_beside_networks_and_exported(tmp_path):
    table = storage(temperatures=(20, 25, 30, 35, 40, 45), spread=0.02)
    table.to_csv("stored.csv", index=False)
    printed = execute("farina", "curves", "stored.csv", "-y", "y", "--time", "day", "--networks", cwd=tmp_path).stdout
    assert "the equation and the network have RMSE" in printed
    results = farina.run("studies/stored.yaml")
    assert results.metrics["y"]["equation"]["rmse"] < 1.5
    assert results.tables["sweep"].set_index("candidate").weight["equation"] > 0.5
    exported = {}
    exec((tmp_path / "results/stored/export/model.py").read_text("utf-8"), exported)
    ours = results.model.predict(pd.DataFrame({"temp": [33], "day": [9.5]})).y_predicted[0]
    assert exported["predict"]({"temp": 33, "day": 9.5})["y_predicted"] == pytest.approx(ours, rel=1e-9)
    assert ours == pytest.approx(100 * np.exp(-9.5 * rate_at(33)), rel=0.02)
    execute("farina", "audit", "stored", cwd=tmp_path)


@pytest.mark.slow
def test_the_measured_extrudates_reach_their_limit_when_they_were_seen_to(tmp_path):
    options = ["-y", "aoa", "--time", "month", "--temperature", "temperature", "--limit", "aoa=20"]
    printed = execute("farina", "curves", RAW / "extrudate.csv", *options, cwd=tmp_path).stdout
    assert "has not reached 20 by month 9" in printed
    times = pd.read_csv("results/extrudate/tables/time_to_limit.csv").set_index("temperature").time
    assert 6 < times[0] < 7
    assert 1.5 < times[25] < 2
    assert {"curves_1.png", "arrhenius.png", "shelf_life.png"} <= {
        f.name for f in Path("results/extrudate/figures").iterdir()
    }
    assert "Name what was followed" in refused("farina", "curves", RAW / "extrudate.csv", cwd=tmp_path)


@pytest.mark.slow
@needs_shared
@pytest.mark.parametrize(
    ("file", "options", "expected"),
    [
        ("apple_storage", ["--sheet", "Raw data", "-y", "Weight_loss", "-y", "L", "--time", "Day"], "The 4 curves"),
        ("beetroot_drying", ["--sheet", "Sheet1", "--range", "B5:E40", "-y", "Masa", "--time", "Vreme"], "Midilli"),
    ],
)
def test_real_workbooks_reach_a_report_by_one_command(tmp_path, file, options, expected):
    assert expected in execute("farina", "curves", SHARED / "as_saved" / f"{file}.xlsx", *options, cwd=tmp_path).stdout
    assert "Equations" in (tmp_path / "results" / file / "report.html").read_text("utf-8")


def proposed(table, **options):
    table.to_csv("table.csv", index=False)
    return CurveRequest(**{"outputs": ["y"]} | options).propose(Path("table.csv"))


@pytest.mark.parametrize("is_wide", [False, True])
def test_the_only_column_named_as_a_time_need_not_be_given(is_wide):
    table = storage(batches=1).drop(columns="batch")
    if is_wide:
        table = table.pivot(index="day", columns="temp", values="y").add_suffix(" °C").reset_index()
    found = proposed(table)
    assert found.settings == proposed(table, time="day").settings
    assert "'day' is taken as the time (to choose another: --time)." in found.notes


def test_an_output_or_a_condition_is_not_taken_for_the_time():
    table = storage().rename(columns={"y": "cooking time", "temp": "blanching time"})
    assert proposed(table, outputs=["Cooking time"], inputs=["blanching time"]).study.curves.time == "day"


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"temp": "hours"}, "'hours', 'day' could each be the time. Name it with --time"),
        ({"day": "when"}, "no column is named as a time. Give --time one of 'temp', 'when'"),
    ],
)
def test_a_time_that_is_not_plain_is_asked_for(names, message):
    with pytest.raises(FarinaError, match=message):
        proposed(storage().rename(columns=names))
