"""Designs have their textbook properties, and keep to the budget, ranges, steps and constraints."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import farina
from farina.errors import FarinaError
from farina.planning.designs import KINDS, plan_design
from farina.planning.evaluation import evaluate
from farina.planning.space import Space


def cube(count):
    return {f"x{k}": (-1, 1) for k in range(count)}


def planned(count, **options):
    return plan_design(Space.declared(cube(count)), digits=8, **options)


def blend(**bounds):
    return {"factors": bounds, "mixture": {"components": list(bounds)}}


def pairs(x):
    return np.column_stack([a * b for a, b in combinations(x.T, 2)])


def quadratic(x):
    return np.column_stack([np.ones(len(x)), x, pairs(x), x**2])


def rows(x):
    return {tuple(row) for row in np.round(x, 3).tolist()}


@pytest.mark.parametrize(
    ("count", "runs", "resolution", "numeral"),
    [
        (3, 4, 3, "III"),
        (4, 8, 4, "IV"),
        (7, 8, 3, "III"),
        (5, 16, 5, "V"),
        (8, 16, 4, "IV"),
        (6, 32, 6, "VI"),
        (9, 32, 4, "IV"),
        (8, 64, 5, "V"),
        (11, 128, 5, "V"),
    ],
)
def test_fractions_have_the_highest_resolution_of_their_size(count, runs, resolution, numeral):
    plan = planned(count, runs=runs, kind="factorial")
    words = (word for size in range(1, resolution + 1) for word in combinations(range(count), size))
    assert next(len(word) for word in words if plan.settings[:, word].prod(axis=1).sum()) == resolution
    assert len(rows(plan.settings)) == runs
    assert plan.title.endswith(f"resolution {numeral}")


def test_a_full_factorial_repeats_every_combination_equally():
    frame = farina.design_runs({"flour": ["rye", "oat", "wheat"], "salt": [1, 2]}, runs=18)
    assert frame.value_counts().tolist() == [3] * 6


def test_the_standard_order_is_that_of_yates():
    plan = planned(2, runs=5, kind="factorial")
    assert plan.settings[plan.standard_order.argsort()].tolist() == [[-1, -1], [1, -1], [-1, 1], [1, 1], [0, 0]]


@pytest.mark.parametrize(("count", "runs"), [(7, 12), (11, 12), (19, 20), (14, 24), (22, 40)])
def test_plackett_burman_columns_are_balanced_and_orthogonal(count, runs):
    plan = planned(count, runs=runs, kind="screening")
    x = np.column_stack([np.ones(runs), plan.settings])
    assert plan.title == "Plackett-Burman design"
    assert np.array_equal(x.T @ x, runs * np.eye(count + 1))


@pytest.mark.parametrize("count", [4, 6, 7, 10, 13])
def test_definitive_screening_keeps_main_effects_clear_of_all_second_order_terms(count):
    x = planned(count, kind="screening").settings
    assert np.array_equal(x.T @ x, (x**2).sum(axis=0) * np.eye(count))
    assert not (x.T @ np.hstack([pairs(x), x**2])).any()
    assert np.linalg.matrix_rank(np.column_stack([np.ones(len(x)), x, x**2])) == 2 * count + 1
    assert all(np.linalg.matrix_rank(quadratic(x[:, three])) == 10 for three in combinations(range(count), 3))


@pytest.mark.parametrize(("count", "kind"), [(2, "composite"), (3, "composite"), (5, "composite"), (4, "box-behnken")])
def test_rotatable_designs_predict_equally_well_in_every_direction(count, kind):
    model = quadratic(planned(count, kind=kind).settings)
    directions = np.random.default_rng(0).normal(size=(50, count))
    at = quadratic(0.7 * directions / np.linalg.norm(directions, axis=1, keepdims=True))
    variances = (at @ np.linalg.inv(model.T @ model) * at).sum(axis=1)
    assert variances == pytest.approx(variances[0], rel=1e-5)


@pytest.mark.parametrize(("count", "runs"), [(3, 15), (4, 27), (5, 46), (6, 54), (7, 62)])
def test_box_behnken_designs_have_their_published_sizes_and_no_corners(count, runs):
    x = planned(count, kind="box-behnken").settings
    assert len(x) == runs
    assert (x == 0).any(axis=1).all()


@pytest.mark.parametrize(
    ("count", "kind", "runs", "blocks"),
    [
        (3, "factorial", 8, 2),
        (4, "factorial", 20, 2),
        (5, "factorial", 32, 4),
        (2, "composite", 14, 2),
        (3, "composite", 20, 2),
        (3, "composite", 20, 3),
        (4, "composite", 30, 3),
        (4, "box-behnken", 27, 3),
        (5, "box-behnken", 46, 2),
    ],
)
def test_blocks_are_orthogonal_where_the_textbooks_have_them_so(count, kind, runs, blocks):
    plan = planned(count, kind=kind, runs=runs, blocks=blocks)
    model = quadratic(plan.settings)
    assert (np.diff(plan.blocks) >= 0).all()
    for block in range(1, blocks + 1):
        assert model[plan.blocks == block].mean(axis=0) == pytest.approx(model.mean(axis=0), abs=1e-6)


def test_mixtures_get_the_lattice_or_the_centroid_design():
    shares = blend(a=(0, 1), b=(0, 1), c=(0, 1))
    lattice = {point for point in product([0, 0.5, 1], repeat=3) if sum(point) == 1}
    assert rows(farina.design_runs(**shares, runs=6).to_numpy()) == lattice
    (centroid,) = rows(farina.design_runs(**shares, runs=7).to_numpy()) - lattice
    assert sorted(centroid) == [0.333, 0.333, 0.334]


def test_a_bounded_mixture_has_the_vertices_of_its_region():
    frame = farina.design_runs(**blend(a=(0.2, 0.6), b=(0.1, 0.6), c=(0.1, 0.5)), kind="mixture", runs=16)
    corners = {(0.6, 0.1, 0.3), (0.6, 0.3, 0.1), (0.2, 0.6, 0.2), (0.2, 0.3, 0.5), (0.3, 0.6, 0.1), (0.4, 0.1, 0.5)}
    assert corners <= rows(frame.to_numpy())


def test_a_latin_hypercube_has_one_run_in_each_slice():
    frame = farina.design_runs({"a": (0, 12), "b": (0, 12), "c": ["x", "y", "z"]}, kind="space-filling", runs=12)
    assert sorted(frame["a"].astype(int)) == sorted(frame["b"].astype(int)) == list(range(12))
    assert frame["c"].value_counts().tolist() == [4, 4, 4]


def test_added_runs_complete_a_factorial_to_a_surface():
    done = pd.DataFrame(product([-1, 1], repeat=3), columns=list(cube(3)))
    added = farina.design_runs(cube(3), runs=4, existing=done)
    assert len(added) == 4
    assert np.linalg.matrix_rank(quadratic(np.vstack([done, added]))) == 10


@pytest.mark.parametrize(
    ("request_", "kind"),
    [
        ({"factors": cube(2)}, "face-centered"),
        ({"factors": cube(3), "runs": 15}, "box-behnken"),
        ({"factors": cube(3), "runs": 12}, "optimal"),
        ({"factors": cube(8)}, "screening"),
        ({"factors": cube(5), "runs": 13}, "screening"),
        ({"factors": {"a": ["x", "y"], "b": ["u", "v", "w"]}}, "factorial"),
        ({"factors": cube(3), "constraints": [{"sum": {"x0": 1, "x1": 1}, "max": 1}]}, "optimal"),
        (blend(a=(0, 1), b=(0, 1), c=(0, 1)), "mixture"),
    ],
)
def test_a_kind_is_chosen_with_a_reason(request_, kind):
    attrs = farina.design_runs(**request_).attrs
    assert attrs["kind"] == kind
    assert attrs["reason"].count(".") == 1


def test_the_seed_decides_the_order_of_the_same_runs():
    first, again, other = (farina.design_runs(cube(3), random_state=seed) for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)
    assert rows(first.to_numpy()) == rows(other.to_numpy())


@pytest.mark.parametrize(("digits", "levels"), [(2, [40, 46, 60, 74, 80]), (3, [40, 45.9, 60, 74.1, 80])])
def test_factors_without_steps_are_rounded_to_digits(digits, levels):
    frame = farina.design_runs({"heat": (40, 80), "time": (1, 2)}, kind="composite", digits=digits)
    assert sorted(set(frame["heat"])) == levels


def test_a_factor_called_block_keeps_its_column():
    frame = farina.design_runs({"block": (10, 20), "b": (0, 1)}, blocks=2)
    assert set(frame["block"]) == {10, 15, 20}
    assert set(frame["block_"]) == {1, 2}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": 10, "kind": "composite"}, "at least 15 runs.*with 10 runs: factorial, screening"),
        ({"runs": 3}, "at least 4 runs"),
        ({"runs": 4, "kind": "factorial", "blocks": 2}, "fewer blocks"),
        ({"kind": "mixture"}, "needs a mixture.*Possible kinds: factorial"),
        ({"kind": "boxbenken"}, "box-behnken"),
        ({"runs": 10**6}, "1 to 1,000"),
        ({"runs": 12.5}, "whole number"),
        ({"blocks": 0}, "whole number"),
        ({"kind": "factorial", "constraints": [{"sum": {"x0": 1, "x1": 1}, "max": 1}]}, "space-filling, optimal"),
        ({"constraints": [{"sum": {"x0": 1, "x1": 1}, "min": 3}]}, "nearest .* is 2"),
    ],
)
def test_an_impossible_request_says_what_is_possible(options, message):
    with pytest.raises(FarinaError, match=message):
        farina.design_runs(cube(3), **options)


_FACTORS = [(40, 80), (0.001, 0.0137), (-3, 4, 1), (0, 1, 1), (1e5, 3e6), ["a", "b"], ["a", "b", "c"], {"fixed": 2}]
_SHARES = [(0, 100), (10, 60), (0, 100, 5), (5.5, 100)]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    others=st.lists(st.sampled_from(_FACTORS), max_size=4),
    shares=st.one_of(st.just([]), st.just([]), st.lists(st.sampled_from(_SHARES), min_size=2, max_size=4)),
    is_limited=st.sampled_from([False, False, True]),
    kind=st.sampled_from([None, None, *KINDS]),
    runs=st.one_of(st.none(), st.integers(2, 40)),
    blocks=st.sampled_from([1, 1, 2, 3]),
)
def test_every_plan_can_be_run_and_judged(others, shares, is_limited, kind, runs, blocks):
    components = {f"m{k}": own for k, own in enumerate(shares)}
    factors = components | {f"f{k}": own for k, own in enumerate(others)}
    if is_limited:
        factors |= {"u": (0, 10), "v": (0, 9, 1.5)}
    constraints = [{"sum": {"u": 1.7, "v": 1}, "max": 19.03}] if is_limited else []
    try:
        space = Space.declared(factors, constraints, {"components": list(components), "total": 100} if shares else None)
        plan = plan_design(space, runs=runs, kind=kind, blocks=blocks)
    except FarinaError:
        return
    frame = space.frame(plan.settings)
    assert len(frame) == (runs or len(frame))
    assert sorted(plan.standard_order) == list(range(1, len(frame) + 1))
    assert set(plan.blocks) == set(range(1, blocks + 1))
    for name, own in factors.items():
        if isinstance(own, tuple):
            assert frame[name].between(*own[:2]).all()
            assert (frame[name] == [float(f"{value:.6g}") for value in frame[name]]).all()
            assert len(own) == 2 or not ((frame[name] - own[0]) % own[2]).any()
    if shares:
        assert frame[list(components)].sum(axis=1).to_numpy() == pytest.approx(100, abs=1e-6)
    if is_limited:
        assert (1.7 * frame["u"] + frame["v"] <= 19.03 + 1e-6).all()
    assert all(term.power is None or 0.05 <= term.power <= 1 for term in evaluate(plan).planned.terms)


def test_runs_that_hardly_differ_become_repeats():
    x = farina.design_runs(**blend(a=(0.4, 0.8), b=(0.1, 0.45), c=(0, 0.3))).to_numpy()
    gaps = [np.abs(first - second).max() for first, second in combinations(x, 2)]
    assert 0 in gaps
    assert min(gap for gap in gaps if gap) > 0.009
