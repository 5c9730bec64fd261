"""Goals on inputs, against simulated first-order drying, whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq, minimize_scalar
from support import analysis_of, execute, frames, refused

import farina
from farina.analysis.fronts import non_dominated
from farina.analysis.process import resolve_goals
from farina.errors import FarinaError
from farina.pipeline.design_request import DesignRequest
from farina.pipeline.equal_optima import are_equivalent
from farina.pipeline.preview import check_goals_without_inputs, preview_sheet
from farina.planning.notation import one_goal_each, parse_limit
from farina.planning.study_runs import propose_for_study
from farina.tables.reading import sheet_of

OUTPUTS = ("MR", "browning")
NOISE = 0.005
SHORTEST = {"time": "minimize", "MR": {"max": 0.1}}


def rate(temp):
    return 0.014 * np.exp(0.03 * (temp - 50))


def time_to(ratio, temp):
    return -np.log(ratio) / rate(temp)


def drying(temps=(50, 57.5, 65, 72.5, 80), times=range(0, 181, 15)):
    frame = pd.MultiIndex.from_product([temps, times], names=["temp", "time"]).to_frame(index=False)
    noise = np.random.default_rng(0).normal(size=(2, len(frame)))
    frame["MR"] = (np.exp(-rate(frame.temp) * frame.time) + NOISE * noise[0]).round(4)
    frame["browning"] = (1e-4 * (frame.temp - 40) ** 2 * frame.time + 0.05 * noise[1]).round(3)
    return frame


@pytest.fixture(scope="module")
def model():
    return analysis_of(drying(), OUTPUTS, preset="quick").final.model


@pytest.fixture(scope="module")
def solve(model):
    def solve(goals, **optimize):
        analysis = analysis_of(drying(), OUTPUTS, goals=goals, optimize={"generations": 60, **optimize})
        return frames(analysis.process(model))

    return solve


def crossing(model, temp, column="MR_predicted"):
    """The time at which the model itself reaches the limit."""
    return brentq(lambda time: model.predict(pd.DataFrame({"temp": [temp], "time": time}))[column][0] - 0.1, 30, 180)


def test_the_shortest_time_lies_on_the_limit_and_the_margin_puts_the_interval_there(solve, model):
    choices = solve(SHORTEST)["choices"].set_index("choice")
    best, safer = choices.loc["recommended"], choices.loc["with a margin"]
    assert best.temp == 80
    assert best.time == pytest.approx(time_to(0.1, 80), rel=0.03)
    assert best.time == pytest.approx(crossing(model, 80), rel=1e-5)
    assert 0.09999 < best.MR_predicted <= 0.1
    assert safer.time == pytest.approx(crossing(model, safer.temp, "MR_upper"), rel=1e-5)
    assert time_to(0.1 - NOISE, 80) < safer.time < time_to(0.05, 80)
    assert choices.MR_surface["response surface optimum"] == pytest.approx(0.1, abs=1e-3)
    assert list(choices.loc["best measured run", ["temp", "time"]]) == [80, 75]


def test_two_limits_meet_at_the_known_corner(solve):
    temp = brentq(lambda temp: 1e-4 * (temp - 40) ** 2 * time_to(0.1, temp) - 7, 50, 80)
    found = solve(SHORTEST | {"browning": {"max": 7}})["optimum"].iloc[0]
    assert (found.temp, found.time) == pytest.approx((temp, time_to(0.1, temp)), rel=0.03)
    assert (found.MR_predicted, found.browning_predicted) == pytest.approx((0.1, 7), rel=1e-5)


def test_time_against_browning_is_a_front_along_the_limit(solve):
    tables = solve(SHORTEST | {"browning": "minimize"})
    front = tables["pareto"]
    assert np.ptp(front.temp) > 25
    np.testing.assert_allclose(front.time, time_to(0.1, front.temp), rtol=0.06)
    assert (front.MR_predicted <= 0.1).all()
    assert non_dominated(front[["time", "browning_predicted"]].to_numpy()).all()
    assert {"knee", "best time", "best browning", "with a margin"} < set(tables["choices"].choice)


def test_steps_and_constraints_hold_and_ties_go_to_the_safest_setting(solve):
    stepped = solve(SHORTEST, factors={"time": {"step": 30}})
    assert list(stepped["optimum"].loc[0, ["temp", "time"]]) == [80, 90]
    assert "with a margin" not in set(stepped["choices"].choice)
    cool = solve(SHORTEST, constraints=[{"sum": {"temp": 1}, "max": 65}])["optimum"].iloc[0]
    assert (cool.temp, cool.time) == pytest.approx((65, time_to(0.1, 65)), rel=0.03)


@pytest.mark.parametrize(
    ("goal", "time"),
    [({"aim": "minimize", "min": 82.5}, 82.5), ({"target": 85}, 85), ({"max": 88}, 88), ("maximize", 180)],
)
def test_an_input_meets_its_own_limit_or_target_exactly(solve, goal, time):
    found = solve({"time": goal, "MR": {"max": 0.1}})["optimum"].iloc[0]
    assert found.time == time
    assert found.MR_upper < 0.1


def test_a_limit_that_leaves_too_little_time_is_a_miss(solve):
    tables = solve({"time": {"aim": "minimize", "max": 30}, "MR": {"max": 0.1}})
    assert tables["optimum"].empty
    assert tables["failed_limits"].to_numpy().tolist() == [["MR", pytest.approx(np.exp(-30 * rate(80)), abs=0.02), 0.1]]


@pytest.mark.parametrize("inputs", [["temp", "time"], ["temp", "time", "cost"]])
def test_a_cost_formula_has_its_known_minimum_inside_the_ranges(inputs):
    settings = {"derived": {"cost": "time + 2.2 * temp"}, "inputs": inputs, "preset": "quick"}
    analysis = analysis_of(drying(), ["MR"], goals={"cost": "minimize", "MR": {"max": 0.1}}, **settings)
    tables = frames(analysis.process(analysis.final.model))
    known = minimize_scalar(lambda temp: time_to(0.1, temp) + 2.2 * temp, bounds=(50, 80))
    found = tables["optimum"].iloc[0]
    assert found.cost == pytest.approx(found.time + 2.2 * found.temp)
    assert found.cost == pytest.approx(known.fun, rel=0.015)
    assert all("cost" in tables[name] for name in ("pareto", "choices", "optima"))


def test_the_least_of_a_component_keeps_the_mixture_whole():
    frame = pd.DataFrame(100 * np.random.default_rng(0).dirichlet(np.ones(3), 60), columns=["wheat", "rye", "oat"])
    frame["y"] = 5 * frame.wheat + 3 * frame.rye + frame.oat
    optimize = {"stay_near_data": False, "factors": {"rye": {"max": 30}}}
    goals = {"wheat": "minimize", "y": {"min": 360}}
    analysis = analysis_of(frame, goals=goals, optimize=optimize, preset="quick")
    found = frames(analysis.process(analysis.final.model))["optimum"].iloc[0]
    assert list(found[["wheat", "rye", "oat"]]) == pytest.approx([50, 30, 20], abs=0.1)


@pytest.mark.parametrize(
    ("goals", "message"),
    [
        ({"time": "minimize"}, "the input 'time' has a goal and no output has"),
        ({"tray": "minimize", "MR": {"max": 0.1}}, "the input 'tray' holds categories"),
        ({"tme": "minimize", "MR": {"max": 0.1}}, "no output or input 'tme'. Did you mean 'time'"),
    ],
)
def test_mistakes_are_named(goals, message):
    analysis = analysis_of(drying().assign(tray=lambda f: np.resize(["wire", "foil"], len(f))), OUTPUTS, goals=goals)
    with pytest.raises(FarinaError, match=message):
        resolve_goals(analysis.experiment, analysis.study)


def test_an_audit_accepts_another_search_and_refuses_a_longer_time(model):
    def searched(seed, **optimize):
        analysis = analysis_of(drying(), OUTPUTS, goals=SHORTEST, seed=seed, optimize={"generations": 60, **optimize})
        return analysis.process(model), resolve_goals(analysis.experiment, analysis.study)

    again, wanted = searched(0)
    assert are_equivalent(searched(1)[0], again, model, {}, wanted)
    assert not are_equivalent(searched(1, factors={"time": {"min": 70}})[0], again, model, {}, wanted)
    offers = list(again.optimum.offers)
    offers[1] = offers[1].model_copy(update={"setting": again.optimum.setting})
    without_margin = again.model_copy(update={"optimum": again.optimum.model_copy(update={"offers": offers})})
    assert not are_equivalent(without_margin, again, model, {}, wanted)


FACTORS = {"temp": (50, 80), "time": (20, 180)}


def test_next_runs_close_in_on_the_shortest_time():
    table = drying((50, 65, 80), (20, 100, 180))[["temp", "time", "MR"]]
    generator = np.random.default_rng(1)
    for _ in range(3):
        runs = farina.next_runs(table, FACTORS, SHORTEST, runs=3)
        assert list(runs.columns) == ["temp", "time", "MR_predicted", "MR_lower", "MR_upper", "reason"]
        measured = np.exp(-rate(runs.temp) * runs.time) + generator.normal(0, NOISE, len(runs))
        table = pd.concat([table, runs[["temp", "time"]].assign(MR=measured)], ignore_index=True)
    assert table.time[table.MR <= 0.1].min() == pytest.approx(time_to(0.1, 80), rel=0.06)


def test_next_runs_keep_to_the_limits_of_inputs():
    table = drying((50, 65, 80), (20, 100, 180))
    assert (farina.next_runs(table, FACTORS, {"Time": {"max": 45}, "MR": "minimize"}).time <= 45).all()
    settings = {"derived": {"cost": "temp * time"}, "inputs": ["temp", "time"]}
    study = analysis_of(table, ["MR"], goals={"cost": {"max": 4000}, "MR": "minimize"}, **settings).study
    costs = propose_for_study(study, sheet_of(table), size=4, seed=0).batch.settings.prod(axis=1)
    assert 3500 < costs.max() <= 4000
    with pytest.raises(FarinaError, match="Only factors have goals"):
        farina.next_runs(table, FACTORS, {"time": "minimize"})
    with pytest.raises(FarinaError, match="meets the limits of 'time'"):
        farina.next_runs(table, FACTORS, {"time": {"max": 5}, "MR": "minimize"})


@pytest.mark.parametrize(
    ("text", "name", "ends"),
    [
        ("MR<=0.1", "MR", {"max": 0.1}),
        (" water activity ≤ .6 ", "water activity", {"max": 0.6}),
        ("a* > −2", "a*", {"min": -2}),
        ("5 <= pH <= 8", "pH", {"min": 5, "max": 8}),
        ("fines < 1 mm<=20", "fines < 1 mm", {"max": 20}),
        ("fines <1 mm=..2e1", "fines <1 mm", {"max": 20}),
    ],
)
def test_limits_as_people_type_them(text, name, ends):
    assert parse_limit(text) == (name, ends)


@given(st.floats(-1e9, 1e9), st.floats(-1e9, 1e9), st.sampled_from(["MR", "mass (g)", "n=3", "No. 2"]))
def test_every_spelling_of_a_limit_means_the_same(low, high, name):
    assert parse_limit(f"{name}={low}..{high}") == (name, {"min": low, "max": high})
    assert parse_limit(f"{name}={low}..") == parse_limit(f"{name}>={low}") == (name, {"min": low})
    assert parse_limit(f"{name}=..{high}") == parse_limit(f"{name}<={high}") == (name, {"max": high})


@pytest.mark.parametrize("text", ["MR", "MR=0.1", "MR=..", "<=3", "MR<=0,1", "MR=5...8", "MR<=10%", "MR<=nan", "MR<="])
def test_a_limit_that_is_unclear_is_refused(text):
    with pytest.raises(FarinaError, match="The limit"):
        parse_limit(text)


def test_wishes_that_contradict_each_other_are_refused():
    for second, message in [({"max": 2}, "two limits on one side"), ({"min": 5}, "at least 5 and at most 1")]:
        with pytest.raises(FarinaError, match=message):
            one_goal_each([("MR", {"max": 1}), ("MR", second)])


def roles(table, **options):
    if "inputs" not in options:
        check_goals_without_inputs(sheet_of(table), options)
    study = preview_sheet(sheet_of(table), options).study
    return study.inputs, study.outputs


def test_a_column_with_a_goal_is_an_input_if_it_is_named_so_or_plainly_set():
    table = drying()[["temp", "time", "MR"]]
    expected = (["temp", "time"], ["MR"])
    assert roles(table, inputs=["temp", "time"], goals={"Time": "minimize", "MR": {"max": 0.1}}) == expected
    assert roles(table, outputs=["MR"], goals=SHORTEST) == expected
    assert roles(table, goals={"temp": "minimize", "MR": {"max": 0.1}}) == expected
    assert roles(table[table.MR > 0.05], goals=SHORTEST) == expected
    assert roles(table, inputs=["temp"], outputs=["MR"], goals=SHORTEST) == (["temp"], ["MR", "time"])
    twice = {"inputs": ["temp", "time"], "goals": SHORTEST | {"TIME": {"max": 90}}}
    assert preview_sheet(sheet_of(table), twice).settings["goals"]["time"] == {"aim": "minimize", "max": 90}


def test_a_result_is_never_taken_for_a_factor():
    runs = pd.DataFrame({"temp": np.repeat([50, 60, 70, 80], 6)})
    runs["time"] = 15 * np.round(time_to(0.1, runs.temp) / 15 + np.resize([-1, 0, 1, 0, 0, 2], len(runs)))
    runs["color"] = np.random.default_rng(0).normal(runs.temp).round(2)
    for table, options in [
        (runs, {"goals": {"time": "minimize", "color": {"max": 70}}}),
        (drying(), {"goals": SHORTEST}),
        (drying(), {"goals": {"time": "minimize"}}),
        (drying()[["temp", "time", "MR"]], {"goals": {"MR": "minimize"}}),
    ]:
        with pytest.raises(FarinaError, match="Goals need -x"):
            roles(table, **options)


def test_a_design_keeps_a_factor_with_a_goal_among_its_factors():
    def request(**options):
        return DesignRequest(name="drying", factors=["time=20..90", "tray=wire,foil"], units=["time=min"], **options)

    planned = request(minimize=["Time", "cost"], goal_limits=["MR=..0.1"])
    assert planned.results == ["cost", "MR"]
    assert planned.goals == {"time (min)": "minimize", "cost": "minimize", "MR": {"max": 0.1}}
    for name, message in [("time", "has a goal and no output has"), ("tray", "has levels")]:
        with pytest.raises(FarinaError, match=message):
            request(outputs=["MR"], minimize=[name]).goals  # noqa: B018


@pytest.mark.slow
def test_from_the_command_to_the_report_the_next_runs_and_the_audit(tmp_path):
    drying().to_csv(tmp_path / "drying.csv", index=False)
    command = ["farina", "run", "drying.csv", "-y", "MR", "-x", "temp", "-x", "time", "--minimize", "time"]
    assert "has a goal and no output has" in refused(*command, cwd=tmp_path)
    printed = execute(*command, "--limit", "MR<=0.1", "--preset", "quick", cwd=tmp_path).stdout
    assert "MR only just meets its limit of 0.1, so expect about half of new batches to miss it." in printed
    assert "For a margin, run temp = " in printed
    found = pd.read_csv(tmp_path / "results/drying/tables/optimum.csv")
    assert found.time[0] == pytest.approx(time_to(0.1, 80), rel=0.03)
    assert "The audit passed" in execute("farina", "audit", cwd=tmp_path).stdout
    assert execute("farina", "next", "studies/drying.yaml", cwd=tmp_path).stdout.startswith("temp,time,")
