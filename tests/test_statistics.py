import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.anova import anova_lm
from support import RAW, SHARED, analysis_of, composite_design, needs_shared, problem_of, simulated

from farina.analysis.comparisons import compare_groups
from farina.analysis.least_squares import least_squares
from farina.analysis.letters import grouping_letters
from farina.analysis.response_surface import fit_surface
from farina.analysis.statistics import correlations
from farina.analysis.surface_statistics import analyze_surface, surface_tables
from farina.analysis.trends import fit_trend
from farina.study import Comparison, Trend
from farina.tables.samples import Column, Table


def table_of(frame):
    return Table.of([Column(name=name) for name in frame.columns], frame.to_numpy(float))


def nist(name):
    lines = (SHARED / "nist" / f"{name}.dat").read_text().splitlines()
    return "\n".join(lines[:60]), np.loadtxt(lines[60:])


@needs_shared
@pytest.mark.parametrize("name", ["Norris", "Pontius", "Longley"])
def test_regression_agrees_with_nist_to_nine_digits(name):
    header, data = nist(name)
    certified = np.array(re.findall(r"(?m)^\s*B\d+\s+(\S+)\s+(\S+)", header), float)
    x = (
        np.vander(data[:, 1], 3, increasing=True)
        if name == "Pontius"
        else np.column_stack([np.ones(len(data)), data[:, 1:]])
    )
    fit = least_squares(x, data[:, 0])
    np.testing.assert_allclose(np.column_stack([fit.coefficients, fit.standard_errors]), certified, rtol=1e-9)
    assert fit.summary().r2 == pytest.approx(float(re.search(r"R-Squared\s+(\S+)", header)[1]), rel=1e-9)


@needs_shared
@pytest.mark.parametrize("name", ["SiRstv", "AtmWtAg"])
def test_anova_agrees_with_nist_to_nine_digits(name):
    header, data = nist(name)
    between, within = (
        np.array(re.search(rf"(?m)^{part} \w+ (.*)", header)[1].split(), float) for part in ("Between", "Within")
    )
    anova = compare_groups(table_of(pd.DataFrame(data, columns=["g", "y"])), Comparison(by="g", columns="y"), "y").anova
    np.testing.assert_allclose(
        [getattr(anova[0], key) for key in ("df", "sum_of_squares", "mean_square", "f")], between, rtol=1e-9
    )
    np.testing.assert_allclose(
        [getattr(anova[1], key) for key in ("df", "sum_of_squares", "mean_square")], within, rtol=1e-9
    )


def groups(seed, count=6):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame({"g": np.repeat(range(count), 5), "block": np.tile(range(5), count)})
    frame["y"] = 20 + frame.g * 0.6 + frame.block * 0.3 + generator.normal(size=len(frame))
    return frame.drop(index=[3, 11])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("test", ["lsd", "tukey"])
def test_letters_agree_with_independent_pairwise_tests(seed, test):
    frame = groups(seed)
    letters = [
        row.letters for row in compare_groups(table_of(frame), Comparison(by="g", columns="y", test=test), "y").means
    ]
    if test == "tukey":
        p = stats.tukey_hsd(*(part.y for _, part in frame.groupby("g"))).pvalue
    else:
        p = scikit_posthocs.posthoc_ttest(frame, "y", "g", pool_sd=True).to_numpy()
    for a, b in combinations(range(6), 2):
        assert bool(set(letters[a]) & set(letters[b])) == (p[a, b] >= 0.05)
    assert "a" in letters[frame.groupby("g").y.mean().argmax()]


@given(st.lists(st.booleans(), min_size=21, max_size=21))
def test_letters_represent_any_pattern_of_differences(flags):
    differ = np.zeros((7, 7), bool)
    differ[np.triu_indices(7, 1)] = flags
    letters = grouping_letters(np.arange(7.0), differ | differ.T)
    assert [not set(letters[a]) & set(letters[b]) for a, b in combinations(range(7), 2)] == flags


def test_unbalanced_blocks_agree_with_statsmodels():
    frame = groups(0)
    anova = compare_groups(table_of(frame), Comparison(by="g", columns="y", block="block"), "y").anova
    theirs = anova_lm(smf.ols("y ~ C(g) + C(block)", frame).fit(), typ=2)
    np.testing.assert_allclose([row.sum_of_squares for row in anova[:3]], theirs.sum_sq)
    np.testing.assert_allclose([row.p for row in anova[:2]], theirs["PR(>F)"][:2])


def test_extrudate_trends_equal_the_least_squares_figures():
    table = table_of(pd.read_csv(RAW / "extrudate.csv"))
    lines = [
        row
        for x in ("hardness", "crispness")
        for row in fit_trend(table, Trend(x=x, y="aoa", by="temperature")).polynomials
    ]
    assert [
        (round(r.coefficients[0], 3), round(r.coefficients[1], 5), round(r.r2, 3), round(r.adjusted_r2, 3))
        for r in lines
    ] == [
        (35.670, -0.02263, 0.961, 0.958),
        (34.391, -0.02101, 0.948, 0.944),
        (58.933, -0.07379, 0.919, 0.913),
        (18.181, 0.07617, 0.962, 0.959),
        (18.515, 0.07228, 0.973, 0.971),
        (13.465, 0.13894, 0.982, 0.981),
    ]
    curve = fit_trend(table, Trend(x="month", y="hardness", by="temperature", degree=2)).polynomials[2]
    assert [round(value, 3) for value in (*curve.coefficients, curve.r2, curve.accuracy_factor)] == [
        475.045,
        28.099,
        -1.352,
        0.99,
        1.009,
    ]


def test_correlations_agree_with_scipy():
    frame = simulated()
    for row in correlations(problem_of(frame)):
        assert (row.r, row.p) == pytest.approx(tuple(stats.pearsonr(frame[row.input], frame.y)))
        assert row.stars == ("**" if row.input == "a" else "*" * (row.p < 0.05))


def surface_of(frame, **settings):
    analysis = analysis_of(frame, **settings)
    study = analysis.study
    surface = fit_surface(
        analysis.problem, analysis.problem.outputs[0], settings=study.response_surface, mixture=study.mixture
    )
    return {name: table.frame() for name, table in surface_tables([analyze_surface(surface)]).items()}


@pytest.fixture
def design():
    coded = composite_design()
    y = (
        50
        - 3 * (coded.a - 0.5) ** 2
        - 2 * (coded.b + 0.25) ** 2
        - coded.c**2
        + np.random.default_rng(0).normal(0, 0.1, 20)
    )
    return coded.assign(y=y, block=np.arange(20) % 2)


def test_a_response_surface_agrees_with_statsmodels(design):
    actual = design.assign(a=100 + 10 * design.a)
    tables = surface_of(actual, inputs=list("abc"), response_surface={"block": "block"})
    formula = "y ~ C(block, Sum) + a + b + c + a:b + a:c + b:c + I(a**2) + I(b**2) + I(c**2)"
    coded, terms = smf.ols(formula, design).fit(), tables["surface_coefficients"]
    np.testing.assert_allclose(terms.coded, coded.params, atol=1e-9)
    np.testing.assert_allclose(terms.actual, smf.ols(formula, actual).fit().params, rtol=1e-6)
    anova = tables["surface_anova"].set_index("source")
    np.testing.assert_allclose(anova.sum_of_squares["block":"c²"], anova_lm(coded, typ=3).sum_sq[1:-1])
    saturated = smf.ols("y ~ C(cell)", design.assign(cell=design.groupby(["a", "b", "c", "block"]).ngroup())).fit()
    assert anova.p["lack of fit"] == pytest.approx(saturated.compare_f_test(coded)[1])
    assert tables["surface_fit"].press[0] == pytest.approx(np.sum(coded.get_influence().resid_press ** 2))
    point = tables["surface_stationary"].iloc[0]
    assert point.kind == "maximum"
    assert [point.a, point.b, point.c, point.predicted] == pytest.approx([105, -0.25, 0, 50], abs=0.15)


def test_reduction_keeps_the_hierarchy(design):
    terms = surface_of(design, inputs=list("abc"), response_surface={"reduce_at": 0.001})["surface_coefficients"].term
    assert list(terms) == ["intercept", "a", "b", "c", "a²", "b²", "c²"]


def test_a_mixture_gets_scheffes_terms():
    frame = pd.DataFrame(np.random.default_rng(0).dirichlet(np.ones(3), 25), columns=list("abc"))
    frame["y"] = 2 * frame.a + 5 * frame.b + 3 * frame.c + 8 * frame.a * frame.b
    terms = surface_of(frame, mixture={"components": list("abc")})["surface_coefficients"]
    assert list(terms.term) == ["a", "b", "c", "a × b", "a × c", "b × c"]
    np.testing.assert_allclose(terms.coded, [2, 5, 3, 8, 0, 0], atol=1e-9)
