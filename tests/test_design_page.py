"""What is said about a design agrees with theory and with simulated experiments."""

import numpy as np
import pytest
from scipy import stats

from farina.errors import FarinaError
from farina.planning.designs import plan_design
from farina.planning.evaluation import evaluate
from farina.planning.space import Space
from farina.planning.sufficiency import sufficiency
from farina.report.design_page import design_page

EXPERIMENTS = 20_000


def planned(names, **options):
    return plan_design(Space.declared(dict.fromkeys(names, (-1, 1))), **options)


def page_of(plan, name):
    return design_page(plan, sufficiency(plan, effect=2, noise=1), name=name)


def stated_power(plan, name, effect, noise):
    return next(term.power for term in evaluate(plan, effect=effect, noise=noise).planned.terms if term.name == name)


def simulated_power(mean, noise, without, tested, later=()):
    """The share of experiments in which the columns `tested` add significantly to those `without` them."""
    results = mean[:, None] + noise * np.random.default_rng(0).normal(size=(len(mean), EXPERIMENTS))

    def residual(columns):
        x = np.column_stack(columns).astype(float)
        return np.square(results - x @ np.linalg.pinv(x) @ results).sum(axis=0), len(x) - np.linalg.matrix_rank(x)

    before, df_before = residual(without)
    after, df_after = residual([*without, *tested])
    error, df = residual([*without, *tested, *later])
    ratios = (before - after) / (df_before - df_after) / (error / df)
    return pytest.approx(np.mean(ratios > stats.f.isf(0.05, df_before - df_after, df)), abs=0.012)


@pytest.mark.parametrize("options", [{"kind": "box-behnken"}, {"kind": "composite", "blocks": 2}, {"runs": 13}])
@pytest.mark.parametrize("name", ["a", "a × b", "c²"])
def test_power_agrees_with_simulated_experiments(options, name):
    plan = planned("abc", **options)
    a, b, c = plan.settings.T
    terms = {"a": a / 2, "b": b, "c": c, "a × b": a * b / 2, "a × c": a * c, "b × c": b * c}
    terms |= {"a²": a**2, "b²": b**2, "c²": c**2}
    tested = terms.pop(name)
    without = [*terms.values(), plan.blocks == 1, plan.blocks == 2]
    assert stated_power(plan, name, 3, 1.5) == simulated_power(3 * tested, 1.5, without, [tested])


def test_the_power_of_a_category_is_for_two_levels_that_differ_by_the_effect():
    plan = plan_design(Space.declared({"flour": ["rye", "oat", "wheat"]}), runs=15)
    levels = [plan.settings[:, 0] == level for level in range(3)]
    mean = np.array([0.0, 2.0, 1.0]) @ levels
    assert stated_power(plan, "flour", 2, 1) == simulated_power(mean, 1, [np.ones(15)], levels)


def test_the_power_of_a_mixture_agrees_with_simulated_experiments():
    plan = plan_design(Space.declared(dict.fromkeys("abc", (0, 1)), mixture={"components": list("abc")}))
    a, b, c = plan.settings.T
    assert stated_power(plan, "a × b", 2, 1) == simulated_power(8 * a * b, 1, [a, b, c, a * c, b * c], [a * b])
    blends = [a * b, a * c, b * c]
    assert stated_power(plan, "a", 2, 1) == simulated_power(2 * a, 1, [a + b + c, b - c], [a], blends)


def test_the_mean_prediction_variance_of_a_factorial_is_the_integral():
    evaluation = evaluate(planned("abc", kind="factorial", runs=16))
    assert evaluation.planned.variances.mean() == pytest.approx((1 + 3 / 3 + 3 / 9) / 16, rel=0.03)
    assert [budget.runs for budget in evaluation.budgets] == [12, 16, 24]
    assert evaluation.larger.variances.mean() < evaluation.planned.variances.mean()
    assert evaluation.pure_error_df == 8


def test_a_half_fraction_names_its_aliases():
    confounding = evaluate(planned("abcd", kind="factorial", runs=11)).confounding
    assert ["a × b", "c × d"] in confounding.together
    assert confounding.unplaced_curvature == list("abcd")


def test_interactions_bias_plackett_burman_effects_but_not_definitive_ones():
    assert all(term.is_biased for term in evaluate(planned("abcdefg", runs=12)).planned.terms)
    assert not any(term.is_biased for term in evaluate(planned("abcdefg", runs=17)).planned.terms[:7])


def test_the_page_keeps_names_as_text_and_needs_no_network():
    plan = plan_design(Space.declared({"<b>heat": (40, 80), "oil": ["<i>", "$x$"]}), blocks=2)
    page = page_of(plan, name="<script>x")
    assert "&lt;b&gt;heat × oil" in page
    assert not any(text in page for text in ("<b>heat", "<i>", "<script>x", "http:", "https:"))


def test_the_title_reads_well_with_any_name():
    assert "<title>experiment: planned runs</title>" in page_of(planned("ab"), name="experiment")


def test_a_saturated_design_says_that_nothing_can_be_tested():
    assert "no effect can be tested" in page_of(planned("abc", runs=4), name="few")


@pytest.mark.parametrize("options", [{"noise": 0}, {"effect": -1}, {"effect": float("nan")}])
def test_the_effect_and_the_noise_must_be_positive(options):
    with pytest.raises(FarinaError, match="positive"):
        evaluate(planned("ab"), **options)


@pytest.mark.parametrize(("blocks", "earlier"), [(1, 0), (2, 0), (1, 4), (3, 4)])
def test_the_page_judges_the_whole_model_that_an_optimal_design_was_made_for(blocks, earlier):
    existing = np.random.default_rng(0).uniform(-1, 1, (earlier, 3)) if earlier else None
    evaluation = evaluate(planned("abc", kind="optimal", runs=15, blocks=blocks, existing=existing))
    assert len(evaluation.planned.terms) == 9
    assert not evaluation.confounding.left_out


def least_power(plan, effect, noise):
    return min(term.power for term in evaluate(plan, effect=effect, noise=noise).planned.terms)


@pytest.mark.parametrize(
    ("names", "options"), [("a", {}), ("ab", {}), ("abc", {}), ("ab", {"kind": "face-centered", "blocks": 2})]
)
def test_the_advice_on_a_weak_plan_holds_when_it_is_followed(names, options):
    plan = planned(names, **options)
    found = sufficiency(plan, effect=6, noise=3)
    assert least_power(plan, 0.97 * found.found_effect, 3) < 0.8 <= least_power(plan, found.found_effect, 3)
    assert least_power(planned(names, runs=found.enough_runs, **options), 6, 3) >= 0.8


def test_a_plan_with_enough_power_gets_no_advice():
    page = page_of(planned("ab", runs=40), name="many")
    assert "Each term has a chance of 80% or more" in page
    assert "matters to you" not in page
