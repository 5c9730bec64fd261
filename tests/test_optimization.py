import moocore
import numpy as np
import pandas as pd
import pytest
from support import RAW, analysis_of, composite_design, frames, simulated

from farina.analysis.fronts import non_dominated, thin
from farina.analysis.goals import Goals
from farina.analysis.nsga2 import nsga2
from farina.errors import FarinaError
from farina.study import Goal, Optimization
from farina.tables.samples import Column

OUTPUTS = ("y", "z")


@pytest.fixture(scope="module")
def solve():
    """y peaks at a = 0.3, b = -0.2, for rye; z rises with a."""
    frame = simulated(120).assign(
        y=lambda f: 9 - (f.a - 0.3) ** 2 - (f.b + 0.2) ** 2 + (f.kind == "rye"), z=lambda f: 2 * f.a
    )
    model = analysis_of(frame, OUTPUTS, preset="quick").final.model

    def solve(goals, confirmation=(), **optimize):
        analysis = analysis_of(
            frame, OUTPUTS, goals=goals, optimize={"generations": 40, **optimize}, confirmation=list(confirmation)
        )
        return frames(analysis.process(model))

    return solve


def test_zdt1_reaches_its_known_front():
    def zdt1(x):
        g = 1 + 9 * x[:, 1:].mean(axis=1)
        return np.column_stack([x[:, 0], g * (1 - np.sqrt(x[:, 0] / g))]), np.zeros(len(x))

    front = nsga2(zdt1, np.empty((0, 8)), Optimization(population=60, generations=150)).archive.objectives
    assert moocore.hypervolume(front, ref=[1, 1]) > 0.99 * 2 / 3
    assert np.diff(np.sort(front[thin(front, 12), 0])).max() < 0.25


def test_the_filter_removes_the_six_dominated_rows_of_the_walnut_paper():
    front = pd.read_csv(RAW / "walnut_pareto.csv")
    assert list(front.id[~non_dominated(front.iloc[:, 5:].to_numpy() * [1, 1, -1, -1, -1])]) == [5, 6, 12, 20, 21, 28]


def test_one_goal_finds_the_known_optimum_by_model_and_by_surface(solve):
    choices = solve({"y": "maximize"})["choices"].set_index("choice")
    for name in ("recommended", "response surface optimum"):
        assert (choices.a[name], choices.b[name], choices.kind[name]) == (
            pytest.approx(0.3, abs=0.03),
            pytest.approx(-0.2, abs=0.03),
            "rye",
        )
    assert choices.y_measured["best measured run"] <= choices.y_predicted["recommended"]


def test_steps_fixed_factors_levels_limits_and_constraints_hold(solve):
    factors = {
        "a": {"step": 0.05},
        "b": {"min": -0.5, "max": 0.5, "step": 0.25},
        "c": {"fixed": 0.1},
        "kind": {"levels": "OAT"},
    }
    goals, constraints = (
        {"y": {"aim": "maximize", "min": 8.7}, "z": "maximize"},
        [{"sum": {"a": 1, "b": 1}, "max": 0.4}],
    )
    tables = solve(goals, factors=factors, constraints=constraints, front=5)
    front = tables["pareto"]
    assert len(front) == 5
    np.testing.assert_allclose(front[["a", "b"]] / [0.05, 0.25], (front[["a", "b"]] / [0.05, 0.25]).round(), atol=1e-9)
    assert (front.c == 0.1).all() & (front.kind == "oat").all() & (front.y_predicted >= 8.7).all()
    assert (front.a + front.b <= 0.4 + 1e-9).all()
    assert non_dominated(-front[["y_predicted", "z_predicted"]].to_numpy()).all()
    assert {"knee", "best y", "best z"} < set(tables["choices"].choice)


def test_a_target_and_a_range(solve):
    assert solve({"z": {"target": 0.8}})["optimum"].a[0] == pytest.approx(0.4, abs=0.01)
    assert solve({"z": {"min": -1, "max": 0}})["optimum"].z_predicted[0] == pytest.approx(-0.5, abs=0.02)


def test_an_impossible_limit_is_named_with_the_nearest_miss(solve):
    tables = solve({"y": {"aim": "maximize", "min": 12}, "z": "minimize"})
    assert tables["optimum"].empty
    assert tables["failed_limits"].to_numpy().tolist() == [["y", pytest.approx(10, abs=0.005), 12]]


def test_confirmation_runs(solve):
    setting = {"a": 0.3, "b": -0.2, "c": 0, "kind": "rye"}
    row = solve({}, [{"setting": setting, "measured": {"y": [7.9, 8.1]}}])["confirmation"].iloc[0]
    assert (row.measured, row.replicates, row.inside, row.error_percent) == (8, 2, False, pytest.approx(25, abs=0.3))


def test_mistakes_are_named(solve):
    with pytest.raises(FarinaError, match="no output or input 'yy'"):
        solve({"yy": "maximize"})
    with pytest.raises(FarinaError, match="level of 'kind' called 'corn'"):
        solve({"y": "maximize"}, factors={"kind": {"fixed": "corn"}})


def optimum_of(frame, **settings):
    analysis = analysis_of(frame, preset="quick", goals={"y": "maximize"}, **settings)
    return frames(analysis.process(analysis.final.model))["optimum"].iloc[0]


def test_the_unvisited_corner_of_a_composite_design_is_not_recommended():
    design = composite_design().assign(y=lambda f: f.a + f.b + f.c)
    near, free = optimum_of(design), optimum_of(design, optimize={"stay_near_data": False})
    assert not near.extrapolated
    assert near.y_predicted < 3.2
    assert free.y_predicted == pytest.approx(3 * 1.682, abs=0.01)


def test_a_stepped_mixture_sums_to_its_total():
    frame = pd.DataFrame(100 * np.random.default_rng(0).dirichlet(np.ones(3), 60), columns=list("abc"))
    frame["y"] = -((frame.a - 20) ** 2) - (frame.b - 45) ** 2
    steps = {"factors": {name: {"step": 5} for name in "abc"}, "generations": 30}
    assert list(optimum_of(frame, mixture={"components": list("abc"), "total": 100}, optimize=steps)[:3]) == [
        20,
        45,
        35,
    ]


def test_desirability_by_hand():
    wishes = {"y": Goal(aim="maximize", weight=3), "z": Goal(target=2)}
    goals = Goals.of(wishes, [Column(name="y"), Column(name="z")], np.array([[0, 0], [10, 10.0]]))
    found = goals.desirability(goals.objectives(np.array([[5, 6], [10, 1], [-1, 2.0]])), np.zeros(2))
    assert found == pytest.approx([0.5, 0.5**0.25, 0])
