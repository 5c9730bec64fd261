"""Optimal designs, against known optima and exhaustive search."""

from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from farina.errors import FarinaError
from farina.planning.optimal import optimal_design
from farina.planning.polynomial import Polynomial, least_runs
from farina.planning.region import Region
from farina.planning.space import Space

SQUARE = Space.declared({"a": (-1, 1), "b": (-1, 1)})
GRID = np.array(list(product([-1.0, 0.0, 1.0], repeat=2)))


def cube(factors, *rule):
    return Space.declared({f"x{k}": (-1, 1, *rule) for k in range(factors)})


def blend(ranges, total=1, constraints=(), **others):
    return Space.declared(ranges | others, constraints, {"components": list(ranges), "total": total})


def quadratic(x):
    pairs = combinations_with_replacement(x.T, 2)
    return np.column_stack([np.ones(len(x)), x, *(a * b for a, b in pairs)])


def rows(design):
    return sorted(map(tuple, design.tolist()))


def assert_can_be_run(space, design):
    factors = space.factors
    assert not factors.violation(design).any()
    for own, values in zip(factors.ranges, design.T, strict=True):
        if own.choices is not None:
            assert np.isin(values, own.choices).all()
            continue
        assert (own.low - 1e-10 <= values).all()
        assert (values <= own.high + 1e-10).all()
        if own.step:
            steps = (values - own.low) / own.step
            np.testing.assert_allclose(steps, steps.round(), atol=1e-8)


@pytest.mark.parametrize(("factors", "runs"), [(3, 4), (7, 8), (11, 12)])
def test_saturated_d_optimal_designs_are_hadamard_matrices(factors, runs):
    x = np.column_stack([np.ones(runs), optimal_design(cube(factors), runs, criterion="D")])
    np.testing.assert_array_equal(x.T @ x, runs * np.eye(runs))


def test_five_factors_in_sixteen_runs_give_the_half_fraction():
    design = optimal_design(cube(5, 2), 16, criterion="D")
    assert len(set(rows(design))) == 16
    assert abs(design.prod(axis=1).sum()) == 16


def test_a_parabola_gets_its_known_weights():
    line = Space.declared({"heat": (40, 80)})
    assert sorted(optimal_design(line, 12, criterion="D")[:, 0]) == [40] * 4 + [60] * 4 + [80] * 4
    assert sorted(optimal_design(line, 12, criterion="I")[:, 0]) == [40] * 3 + [60] * 6 + [80] * 3


def test_nine_runs_in_a_square_are_the_three_level_factorial():
    assert rows(optimal_design(SQUARE, 9, criterion="D")) == rows(GRID)


@pytest.mark.parametrize("components", [3, 4, 5])
def test_the_d_optimal_blends_are_the_simplex_lattice(components):
    corners = np.eye(components)
    lattice = np.array([(a + b) / 2 for a, b in combinations_with_replacement(corners, 2)])
    space = blend({f"x{k}": (0, 1) for k in range(components)})
    assert rows(optimal_design(space, len(lattice), criterion="D")) == rows(lattice)


def test_a_narrow_mixture_gets_the_lattice_of_its_pseudocomponents():
    space = blend({"flour": (98, 100), "salt": (1.9, 100), "enzyme": (0, 100)}, total=100)
    lattice = [(a + b) / 2 for a, b in combinations_with_replacement(np.eye(3), 2)]
    expected = np.array([98, 1.9, 0]) + 0.1 * np.array(lattice)
    np.testing.assert_allclose(rows(optimal_design(space, 6, criterion="D")), rows(expected), atol=1e-9)


def test_a_trace_ingredient_keeps_its_curvature():
    space = blend({"flour": (40, 70), "water": (20, 70), "enzyme": (0, 0.001)}, total=100)
    assert Polynomial.for_runs(space, 9).size == 6
    assert set(optimal_design(space, 9, criterion="D")[:, 2]) == {0, 0.0005, 0.001}


@pytest.mark.parametrize("width", [5, 1, 0.01])
def test_a_sliver_gets_a_design_that_predicts_well(width):
    space = Space.declared(
        dict.fromkeys("abcd", (0, 100)), [{"sum": dict.fromkeys("abcd", 1), "min": 100 - width, "max": 100}]
    )
    model = Polynomial.for_runs(space, 15)
    generator = np.random.default_rng(0)
    anywhere = generator.dirichlet(np.ones(4), 500) * generator.uniform(100 - width, 100, (500, 1))
    weights = model.matrix(anywhere) @ np.linalg.pinv(model.matrix(optimal_design(space, 15)))
    assert np.square(weights).sum(axis=1).mean() < 1


def test_every_level_of_a_long_list_is_run():
    space = Space.declared({"variety": [f"line {k}" for k in range(120)]})
    assert sorted(optimal_design(space, 120)[:, 0]) == list(range(120))


def test_two_categories_get_each_combination_once():
    space = Space.declared({"flour": ["rye", "oat", "wheat"], "fat": ["butter", "oil", "lard", "none"]})
    assert rows(optimal_design(space, 12)) == list(product(range(3), range(4)))


@pytest.mark.parametrize("criterion", ["I", "D"])
@pytest.mark.parametrize("earlier", [0, 3])
def test_no_design_on_a_constrained_grid_is_better(criterion, earlier):
    space = Space.declared({"a": (-1, 1, 1), "b": (-1, 1, 1)}, [{"sum": {"a": 1, "b": 1}, "max": 1}])
    allowed = GRID[GRID.sum(axis=1) <= 1]
    existing = np.array([[0.3, 0.2], [-1, 0.5], [2, 2]])[:earlier]
    moments = quadratic(allowed).T @ quadratic(allowed) / len(allowed)

    def loss(design):
        x = quadratic(np.vstack([existing, design]))
        determinant = np.linalg.det(x.T @ x)
        if determinant < 1e-6:
            return np.inf
        return 1 / determinant if criterion == "D" else np.trace(np.linalg.solve(x.T @ x, moments))

    runs = 7 - earlier
    best = min(loss(np.array(design)) for design in combinations_with_replacement(allowed, runs))
    assert loss(optimal_design(space, runs, criterion=criterion, existing=existing)) == pytest.approx(best)


def test_a_half_fraction_is_completed_by_the_other_half():
    corners = np.array(list(product([-1.0, 1.0], repeat=3)))
    is_done = corners.prod(axis=1) > 0
    assert rows(optimal_design(cube(3, 2), 4, existing=corners[is_done])) == rows(corners[~is_done])


def test_earlier_replicates_and_gaps_do_not_count_as_settings():
    existing = np.array([[0.0, 0.0]] * 8 + [[np.nan, 1.0]])
    x, y = np.vstack([existing[:1], optimal_design(SQUARE, 3, existing=existing)]).T
    assert np.linalg.matrix_rank(np.column_stack([np.ones(4), x, y, x * y])) == 4
    with pytest.raises(FarinaError, match="at least 2 more runs, not 1"):
        optimal_design(SQUARE, 1, existing=existing)


@pytest.mark.parametrize("criterion", ["I", "D"])
def test_two_blocks_are_confounded_with_the_highest_interaction(criterion):
    blocks = np.repeat([1, 2], 4)
    design = optimal_design(cube(3, 2), 8, criterion=criterion, blocks=blocks)
    assert len(set(rows(design))) == 8
    assert abs(design.prod(axis=1) @ (2 * blocks - 3)) == 8


def test_the_model_is_the_fullest_that_the_runs_determine():
    space = Space.declared(
        {"heat": (40, 80), "salt": (0, 1, 1), "oil": ["olive", "rape", "corn"], "pH": {"fixed": "7"}}
    )
    assert least_runs(space) == 5
    names = [Polynomial.for_runs(space, runs).name for runs in (5, 9, 10, 11, 99)]
    assert names == ["linear", "linear", "interactions", "quadratic", "quadratic"]


def test_a_mixture_has_scheffes_terms():
    assert Polynomial.for_runs(blend(dict.fromkeys("abc", (0, 1))), 99).size == 6


def test_an_equality_takes_away_one_factors_terms():
    space = Space.declared(dict.fromkeys("abc", (0, 10)), [{"sum": {"a": 1, "b": 2}, "min": 12, "max": 12}])
    assert Polynomial.for_runs(space, 99).size == 6


def test_the_sample_of_a_simplex_is_even():
    region = Region(blend(dict.fromkeys("abcd", (0, 1))))
    shares = region.settings(region.sample)
    np.testing.assert_allclose((shares**2).mean(axis=0), 1 / 10, rtol=0.06)  # the flat Dirichlet distribution's
    np.testing.assert_allclose([(a * b).mean() for a, b in combinations(shares.T, 2)], 1 / 20, rtol=0.06)


def test_room_too_small_to_hit_by_chance_is_found():
    names = list("abcdefgh")
    space = Space.declared(dict.fromkeys(names, (0, 100)), [{"sum": dict.fromkeys(names, 1), "max": 1}])
    assert rows(optimal_design(space, 9, criterion="D")) == rows(np.vstack([np.zeros(8), np.eye(8)]))


@pytest.mark.parametrize(
    ("space", "runs", "message"),
    [
        (cube(3), 3, r"at least 4 runs, not 3 \(4 for the main effects, 7 for interactions too, 10 for curvature"),
        (cube(3), -1, "at least 4 runs"),
        (cube(3), 10**9, "at most 1000 new runs"),
        (blend({"a": (0, 30), "b": (0, 50)}, 100), 5, r"a \+ b should be 100, but the nearest .* is 80\."),
        (blend({"a": (0, 9, 3), "b": (0, 9, 3)}, 10), 5, "is 9 or 12"),
        (blend({"a": (0, 1), "b": (0, 1)}, 1, [{"sum": {"a": 2, "b": -1}, "min": 3}]), 5, "2 × a - b .* is 2"),
        (blend({"a": (0, 30), "b": (0, 70)}, 100), 5, "only one setting"),
    ],
)
def test_an_impossible_request_says_what_is_possible(space, runs, message):
    with pytest.raises(FarinaError, match=message):
        optimal_design(space, runs)


def test_the_seed_alone_decides_the_design():
    first, again, other = (optimal_design(cube(3), 12, seed=seed).tobytes() for seed in (1, 1, 2))
    assert first == again != other


@st.composite
def spaces(draw):
    """Built around a setting that can be run, with room to raise the last factor."""
    factors, inside = {}, {}
    for name in "abcde"[: draw(st.integers(2, 5))]:
        unit = draw(st.sampled_from([0.001, 0.1, 0.25, 1, 3, 50]))
        low, steps = unit * draw(st.integers(0, 20)), draw(st.integers(1, 12))
        factors[name] = (low, low + steps * unit, unit)[: draw(st.integers(2, 3))]
        inside[name] = low + unit * draw(st.integers(0, steps))
    constraints = []
    for _ in range(draw(st.integers(0, 2))):
        weights = {name: draw(st.sampled_from([-2, -1, 0, 0.3, 1, 1])) for name in inside}
        total = sum(weights[name] * value for name, value in inside.items())
        ends = draw(st.sampled_from([{"max": total + 0.5}, {"min": total}, {"min": total, "max": total}]))
        constraints.append({"sum": weights} | ends)
    total = sum(inside.values())
    mixture = {"components": list(inside), "total": total} if total and draw(st.booleans()) else None
    factors["last"] = draw(st.sampled_from([(0, 1), (5, 20, 5), ["x", "y", "z"]]))
    return Space.declared(factors, constraints, mixture)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(spaces(), st.integers(0, 14), st.integers(1, 3), st.sampled_from(["I", "D"]))
def test_every_run_is_feasible_and_the_model_is_determined(space, spare, block_count, criterion):
    runs = least_runs(space) + block_count - 1 + spare
    blocks = np.arange(runs) % block_count
    design = optimal_design(space, runs, criterion=criterion, blocks=blocks)
    assert design.shape == (runs, len(space.columns))
    assert_can_be_run(space, design)
    terms = Polynomial.for_runs(space, runs - block_count + 1).matrix(design)
    x = np.hstack([terms, blocks[:, None] == np.arange(1, block_count)])
    assert np.linalg.matrix_rank(x / np.linalg.norm(x, axis=0)) == x.shape[1]
