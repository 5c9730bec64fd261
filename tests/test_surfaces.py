"""The statistics of a response surface, against statsmodels and R. All tables but the olive pomace are simulated."""

import io
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor
from support import SHARED, analysis_of, composite_design, execute, needs, needs_shared

from farina.analysis.lenth import pseudo_standard_error
from farina.analysis.response_surface import fit_surface
from farina.analysis.run_fit import RunFit, fit_runs
from farina.analysis.surface_statistics import SurfaceAnalysis, analyze_surface, surface_tables
from farina.experiment.units import UnitKind
from farina.report.figures.contours import contours, perspectives
from farina.report.figures.mixture import on_triangle, triangles
from farina.report.figures.pictures import take_pictures
from farina.report.figures.surface_checks import checks, effect_plots
from farina.study import Reading, Study
from farina.tables.reading import read_sheet
from farina.tables.validation import validate

QUADRATIC = "a + b + c + a:b + a:c + b:c + I(a**2) + I(b**2) + I(c**2)"


def fitted(frame, outputs=("y",), **settings):
    settings.setdefault("inputs", [name for name in frame.columns if name not in (*outputs, "block", "batch")])
    analysis = analysis_of(frame, outputs, detect={"odd_cells": False}, **settings)
    found = analysis.experiment
    options = {"settings": analysis.study.response_surface, "mixture": found.mixture, "units": found.units}
    return [fit_surface(found.sound_problem, output, **options) for output in found.sound_problem.outputs]


def analyzed(frame, **settings):
    (surface,) = fitted(frame, **settings)
    return SurfaceAnalysis.model_validate_json(analyze_surface(surface).model_dump_json())


def tables_of(*surfaces):
    return {name: table.frame() for name, table in surface_tables(surfaces).items()}


def anova_of(surface):
    return tables_of(surface)["surface_anova"].set_index("source")


def noise(count, sd=1.0, seed=0):
    return np.random.default_rng(seed).normal(0, sd, count)


def composite(seed=0, sd=0.3):
    runs = composite_design()
    return runs.assign(y=20 + 3 * runs.a - 2 * runs.b**2 - runs.a**2 + runs.a * runs.b + noise(20, sd, seed))


def two_level(names):
    return pd.DataFrame(product([-1, 1], repeat=len(names)), columns=list(names))


def in_r(folder, frame, script):
    frame.to_csv(folder / "runs.csv", index=False)
    printed = execute("Rscript", "-e", f"d <- read.csv('runs.csv'); {script}", cwd=folder).stdout
    return pd.read_csv(io.StringIO(printed), index_col=0)


# Independent runs


@pytest.mark.parametrize("seed", range(3))
def test_diagnostics_agree_with_statsmodels(seed):
    frame = composite(seed).drop(index=seed)
    surface = analyzed(frame)
    theirs = smf.ols(f"y ~ {QUADRATIC}", frame).fit()
    influence = theirs.get_influence()
    runs = surface.runs
    np.testing.assert_allclose(runs.studentized, influence.resid_studentized_internal)
    np.testing.assert_allclose(runs.externally_studentized, influence.resid_studentized_external)
    np.testing.assert_allclose(runs.leverage, influence.hat_matrix_diag)
    np.testing.assert_allclose(runs.cooks_distance, influence.cooks_distance[0])
    inflation = [variance_inflation_factor(theirs.model.exog, k) for k in range(1, 10)]
    np.testing.assert_allclose([row.vif for row in surface.coefficients[1:]], inflation)
    average_error = np.sqrt(theirs.get_prediction().var_pred_mean.mean())
    assert surface.fit.adequate_precision == pytest.approx(np.ptp(theirs.fittedvalues) / average_error)
    assert surface.fit.cv_percent == pytest.approx(100 * np.sqrt(theirs.scale) / frame.y.mean())
    assert surface.anova[0].f == pytest.approx(theirs.fvalue)


def test_an_outlier_keeps_its_row_number_past_gaps():
    frame = composite()
    frame.loc[2, "y"] = np.nan
    frame.loc[16, "y"] += 5
    (outlier,) = analyzed(frame).outliers
    theirs = smf.ols(f"y ~ {QUADRATIC}", frame).fit().outlier_test().loc[16]
    assert outlier.row == 17
    assert [outlier.studentized, outlier.p] == pytest.approx([theirs.student_resid, theirs["bonf(p)"]])


def test_an_exact_polynomial_has_no_outliers_and_no_lack_of_fit():
    surface = analyzed(composite(sd=0))
    assert (surface.outliers, surface.lack_of_fit_p, surface.box_cox) == ([], None, None)


@needs_shared
def test_run_24_of_the_olive_pomace_is_an_outlier_for_tyrosol():
    inputs = [f"{name} (Uncoded)" for name in ("Temperature", "Extraction time", "Ramp time")]
    sheet = read_sheet(SHARED / "as_saved/olive_pomace_rsm_ann.xlsx", Reading(sheet="DF2"))
    problem = validate(Study(table="olive.xlsx", inputs=inputs, outputs=["Tyrosol (mg/g)"]), sheet)[""]
    surface = analyze_surface(fit_surface(problem, problem.outputs[0]))
    (outlier,) = tables_of(surface)["surface_outliers"].itertuples()
    assert (outlier.row, outlier.spreadsheet_row, round(outlier.externally_studentized, 2)) == (24, 25, -3.98)


def test_blocks_count_neither_for_the_model_nor_for_r2():
    frame = composite().assign(block=np.arange(20) % 3)
    plain, shifted = (
        analyzed(frame.assign(y=frame.y + shift * frame.block), response_surface={"block": "block"})
        for shift in (0, 100)
    )
    full = smf.ols(f"y ~ C(block) + {QUADRATIC}", frame).fit()
    blocks = smf.ols("y ~ C(block)", frame).fit()
    for surface in (plain, shifted):
        model = surface.anova[0]
        assert (model.f, model.p, model.df) == pytest.approx(full.compare_f_test(blocks))
        assert surface.fit.r2 == pytest.approx(1 - full.ssr / blocks.ssr)
        assert surface.fit.adjusted_r2 == pytest.approx(1 - full.scale / blocks.scale)
    assert shifted.fit.predicted_r2 == pytest.approx(plain.fit.predicted_r2)
    assert shifted.fit.adequate_precision == pytest.approx(plain.fit.adequate_precision)


@pytest.mark.parametrize(("power", "undo"), [(0, np.exp), (1, np.abs), (0.5, np.square), (-1, np.reciprocal)])
def test_box_cox_finds_the_scale_that_made_the_data(power, undo):
    frame = composite(sd=0.1)
    assert analyzed(frame.assign(y=undo(frame.y / 5))).box_cox.recommended == power


def test_box_cox_needs_a_response_above_zero():
    frame = composite()
    assert analyzed(frame.assign(y=frame.y - frame.y.min())).box_cox is None


@pytest.mark.slow
@needs("Rscript")
def test_box_cox_agrees_with_r(tmp_path):
    frame = composite(sd=0.3)
    script = "b <- MASS::boxcox(y ~ polym(a, b, c, degree=2), data=d, lambda=seq(-3, 3, 0.002), plotit=FALSE)"
    profile = in_r(tmp_path, frame, f"{script}; write.csv(data.frame(b))")
    drop = 20 / 2 * np.log1p(stats.t.isf(0.025, 10) ** 2 / 10)
    inside = profile.x[profile.y > profile.y.max() - drop]
    found = analyzed(frame).box_cox
    expected = [profile.x[profile.y.idxmax()], inside.min(), inside.max()]
    assert [found.best, found.lower, found.upper] == pytest.approx(expected, abs=0.005)


def test_one_table_holds_the_coefficients_of_all_responses():
    frame = composite().assign(term=lambda runs: 5 * runs.c + noise(20, 0.1, seed=1))
    surfaces = fitted(frame, outputs=("y", "term"), response_surface={"reduce_at": 0.001})
    table = tables_of(*map(analyze_surface, surfaces))["surface_all_coefficients"].set_index("symbol")
    assert list(table.index) == ["intercept", "A", "B", "C", "AB", "A²", "B²"]
    assert list(table.farina_term[["A", "AB"]]) == ["a", "a × b"]
    assert list(table.term.dropna().index) == ["intercept", "C"]
    assert list(table.y_stars[["A", "B"]]) == ["***", ""]


# Batches


def in_pieces(runs, counts):
    pieces = runs.assign(batch=range(len(runs))).loc[np.repeat(runs.index, counts)].reset_index(drop=True)
    return pieces.assign(y=pieces.y + noise(len(pieces), 0.02, seed=5))


def test_pieces_of_a_batch_are_one_run():
    pieces = in_pieces(composite(), 2 + np.arange(20) % 3)
    means = pieces.groupby("batch").agg({"a": "first", "b": "first", "c": "first", "y": "mean"})
    surface = analyzed(pieces, group="batch")
    pd.testing.assert_frame_equal(anova_of(surface), anova_of(analyzed(means)))
    assert anova_of(surface).df["pure error"] == 5
    assert list(surface.runs.rows[:3]) == [1, 3, 6]


def test_pieces_are_no_pure_error():
    surface = analyzed(in_pieces(composite().head(15), 3), group="batch")
    assert surface.lack_of_fit_p is None
    assert surface.residual_df == 5


def test_one_batch_for_each_treatment_tests_nothing():
    runs = pd.DataFrame({"kind": list("pqrs"), "y": [1.0, 2, 4, 8]})
    surface = analyzed(in_pieces(runs, 4), group="batch")
    assert anova_of(surface).p.isna().all()
    assert surface.runs.fitted == pytest.approx(runs.y, abs=0.05)


def test_replicates_with_nearly_equal_inputs_are_one_run():
    samples = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (15, 3)), columns=list("aby"))
    rows = samples.loc[np.repeat(samples.index, 3)].reset_index(drop=True) + noise((45, 3), 0.003)
    assert analysis_of(rows).experiment.units.kind is UnitKind.REPLICATES
    assert analyzed(rows).residual_df == 15 - 6


def split_plot(seed=0, batches=9):
    """`a` is set for a whole batch, and `b` within it."""
    runs = pd.DataFrame(product(range(batches), [-1, -0.5, 0.5, 1]), columns=["batch", "b"])
    runs.insert(1, "a", runs.batch % 3 - 1)
    return runs.assign(y=20 + runs.b + noise(batches, 2, seed)[runs.batch] + noise(len(runs), 0.5, seed + 1000))


def test_a_whole_plot_factor_is_tested_against_the_batches():
    frame = split_plot()
    anova = anova_of(analyzed(frame, group="batch"))
    between = smf.ols("y ~ a + I(a**2)", frame.groupby("batch").mean()).fit()
    within = smf.ols("y ~ C(batch) + b + a:b + I(b**2)", frame).fit()
    assert list(anova.p[["a", "a²"]]) == pytest.approx(list(between.pvalues[1:]), rel=1e-6)
    assert list(anova.p[["b", "a × b", "b²"]]) == pytest.approx(list(within.pvalues[-3:]), rel=1e-6)
    assert list(anova.error_df[["a", "b"]]) == pytest.approx([6, 24])
    means = smf.ols("y ~ C(batch) + (b + I(b**2) + I(b**3)) * (a + I(a**2)) - a - I(a**2)", frame).fit()
    assert anova.p["lack of fit"] == pytest.approx(means.compare_f_test(within)[1], rel=1e-6)


def test_without_an_effect_one_split_plot_in_twenty_is_significant():
    (surface,) = fitted(split_plot(), group="batch")
    of_a = surface.selector((0,))
    fits = (fit_runs(surface.run_fit.x, split_plot(seed).y.to_numpy(), surface.runs.units) for seed in range(300))
    assert 6 <= sum(fit.test("a", of_a).p < 0.05 for fit in fits) <= 25


def test_unreplicated_whole_plots_are_not_tested():
    p = anova_of(analyzed(split_plot(batches=3), group="batch")).p
    assert p[["model", "a", "a²"]].isna().all()
    assert p[["b", "a × b"]].notna().all()


def test_batches_that_are_the_blocks_leave_the_tests_as_they_are():
    frame = split_plot().assign(a=lambda runs: noise(len(runs)).round(1))
    settings = {"response_surface": {"block": "batch"}}
    both = anova_of(analyzed(frame, group="batch", **settings)).p.drop("batch")
    pd.testing.assert_series_equal(both, anova_of(analyzed(frame, **settings)).p.drop("batch"))


@pytest.mark.slow
@needs("Rscript")
def test_unbalanced_batches_agree_with_lmertest(tmp_path):
    frame = split_plot(3).drop(index=[1, 2, 7, 12, 30])
    model = "lmerTest::lmer(y ~ a + b + I(a*b) + I(a^2) + I(b^2) + (1 | batch), d)"
    theirs = in_r(tmp_path, frame, f"write.csv(coef(summary({model})))")
    surface = analyzed(frame, group="batch")
    ours = tables_of(surface)["surface_coefficients"]
    np.testing.assert_allclose(ours[["coded", "se"]], theirs.iloc[:, :2], rtol=1e-4)
    np.testing.assert_allclose(anova_of(surface).error_df["a":"b²"], theirs.df[1:], rtol=0.02)
    np.testing.assert_allclose(ours.p[1:], theirs.iloc[1:, -1], atol=1e-3)


@given(st.integers(0, 11), st.floats(0, 10))
def test_deletion_formulas_equal_a_fit_without_that_run(run, ratio):
    x = np.column_stack([np.ones(12), noise((12, 2))])
    y = noise(12, seed=1)
    units = np.array([0, 0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 3])
    others = np.arange(12) != run
    without = RunFit(x[others], y[others], units[others], ratio).solution
    fit = RunFit(x, y, units, ratio)
    assert fit.deletion.prediction_errors[run] == pytest.approx(y[run] - x[run] @ without.coefficients)
    gain = (fit.solution.squares - without.squares) / fit.solution.variance
    assert fit.deletion.studentized[run] ** 2 == pytest.approx(gain)


# Screening


def plackett_burman():
    first = [1, 1, -1, 1, 1, 1, -1, -1, -1, 1, -1]
    runs = pd.DataFrame([*(np.roll(first, k) for k in range(11)), [-1] * 11], columns=list("abcdefghjkl"))
    return runs.assign(y=40 + 8 * runs.a - 6 * runs.g + 4 * runs.k + noise(12, 0.4))


def test_lenths_error_by_hand():
    # The median size is 3, so sizes from 11.25 are dropped, and the median of the rest is 2.
    assert pseudo_standard_error(np.array([1, -1, 2, 3, -4, 20, -30.0])) == 3


def test_a_saturated_design_is_judged_by_lenths_method():
    frame = plackett_burman()
    surface = analyzed(frame)
    effects = surface.screening.effects
    contrasts = {name: frame.groupby(name).y.mean().diff().iloc[-1] for name in frame.columns[:-1]}
    assert {effect.term: effect.effect for effect in effects} == pytest.approx(contrasts)
    assert [effect.term for effect in effects if effect.is_significant] == ["a", "g", "k"]
    assert effects[0].t_limit == pytest.approx(stats.t.isf(0.025, 11 / 3))
    assert [row.symbol for row in surface.coefficients if row.stars] == ["A", "G", "K"]
    assert [abs(alias.weight) for alias in effects[0].aliases] == pytest.approx([1 / 3] * 45, abs=1e-5)


def test_a_saturated_design_is_reduced_by_lenths_method():
    surface = analyzed(plackett_burman(), response_surface={"reduce_at": 0.05})
    assert [row.term for row in surface.coefficients] == ["intercept", "a", "g", "k"]
    assert len(surface.screening.effects) == 11


def test_a_fraction_names_its_aliases_with_their_signs():
    runs = two_level("abc").assign(d=lambda runs: -runs.a * runs.b * runs.c)
    surface = analyzed(runs.assign(y=5 * runs.a * runs.b + noise(8)))
    aliases = tables_of(surface)["surface_effects"].set_index("symbol").aliases
    assert aliases.index[0] == "AB"
    assert (aliases["AB"], aliases["D"], len(aliases)) == ("−CD", "−ABC", 7)


def test_an_unreplicated_factorial_shows_all_its_effects():
    runs = two_level("abcd")
    effects = analyzed(runs.assign(y=4 * runs.a * runs.b * runs.d + noise(16))).screening.effects
    assert (len(effects), effects[0].symbol, effects[0].is_significant) == (15, "ABD", True)


def test_replicates_and_center_points_give_the_effects_their_error():
    runs = pd.concat([two_level("abc")] * 2 + [0 * two_level("abc").head(3)], ignore_index=True)
    frame = runs.assign(y=runs.a + 3 * runs.b**2 + noise(19))
    screening = analyzed(frame).screening
    theirs = smf.ols("y ~ a * b * c + I(a**2)", frame).fit().pvalues.drop(["Intercept", "I(a ** 2)"])
    assert not screening.by_lenth
    assert {effect.term.replace(" × ", ":"): effect.p for effect in screening.effects} == pytest.approx(dict(theirs))


def test_a_composite_design_is_no_screening_design():
    assert analyzed(composite()).screening is None


# Figures


def texts_of(draw, *arguments):
    (picture,) = take_pictures([lambda: draw(*arguments)], threads=1)
    return picture.svg.decode()


def test_maps_cover_the_factors_that_matter_in_real_units():
    frame = composite(sd=0.01)
    surface = analyzed(frame.assign(a=100 + 10 * frame.a), response_surface={"reduce_at": 0.001})
    (found,) = surface.maps
    assert [factor.name for factor in found.factors] == ["a", "b"]
    a, b = ((found.grid - [100, 0]) / [10, 1]).T
    np.testing.assert_allclose(found.values, 20 + 3 * a - 2 * b**2 - a**2 + a * b, atol=0.05)
    assert list(found.in_plane) == list(frame.c == 0)
    assert all(f">{text}<" in texts_of(contours, [found]) for text in ["100", "20", "a"])
    assert ">100<" in texts_of(perspectives, [found])


def test_every_pair_of_three_active_factors_is_mapped():
    frame = composite()
    maps = analyzed(frame.assign(y=frame.y + 2 * frame.c)).maps
    assert sorted("".join(factor.name for factor in found.factors) for found in maps) == ["ab", "ac", "bc"]


def test_a_triangle_spans_what_the_least_shares_leave():
    shares = pd.DataFrame([(a, b, 4 - a - b) for a in range(5) for b in range(5 - a)], columns=list("abc"))
    blends = shares * 10 + [40, 20, 0]
    surface = analyzed(blends.assign(y=blends.a + 3 * blends.b + blends.a * blends.c / 50))
    (found,) = surface.maps
    a, b, c = found.grid.T
    np.testing.assert_allclose(a + b + c, 100)
    np.testing.assert_allclose(found.values, a + 3 * b + a * c / 50)
    np.testing.assert_allclose(on_triangle(found, np.array([[80, 20, 0], [40, 60, 0]])), [[0, 0], [1, 0]], atol=1e-9)
    assert all(f">{text}<" in texts_of(triangles, [found]) for text in ["80", "160", "c"])


def test_figures_name_outliers_and_large_effects():
    frame = composite()
    frame.loc[16, "y"] += 5
    assert texts_of(checks, [analyzed(frame)]).count(">17<") == 3
    assert texts_of(effect_plots, [analyzed(plackett_burman())]).count(">G: g<") == 2
