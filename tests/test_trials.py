"""Comparisons of treatments, against R and against trials whose truth is known."""

import io
import json
import subprocess
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.diagnostic import het_breuschpagan
from support import analysis_of, contents, execute, frames, needs, refused, start_study
from trials import Kind, compared, false_alarms, simulated_trial

import farina
from farina import FarinaError
from farina.analysis.residual_checks import Scale
from farina.analysis.statistics import describe_table
from farina.pipeline.new_study import write_study
from farina.pipeline.project import Project
from farina.pipeline.trial_preview import propose_trial
from farina.pipeline.versioning import dvc_pipeline
from farina.report.sections.trials import trials
from farina.report.trial_findings import trial_assumptions, trial_cautions, trial_findings
from farina.report.trial_methods import comparison_sentences
from farina.study import Study

R_SCRIPT = """
suppressMessages(library(emmeans))
options(contrasts = c("contr.sum", "contr.poly"))
d <- read.csv(file("stdin"))
for (name in setdiff(names(d), "y")) d[[name]] <- factor(d[[name]])
if (!is.null(d$block)) d$plot <- interaction(d$block, d$a)
fit <- aov({formula}, d)
save <- function(table, name) write.csv(table, name, row.names = FALSE)
tests <- function(t, df) data.frame(source = trimws(rownames(t)), df = t$Df, f = t[["F value"]], p = t[["Pr(>F)"]],
                                    squares = t[[if ("Sum Sq" %in% names(t)) "Sum Sq" else "Sum of Sq"]], error_df = df)
save(if (inherits(fit, "aovlist")) {{
    do.call(rbind, lapply(summary(fit), function(s) tests(s[[1]], tail(s[[1]]$Df, 1))))
}} else tests(drop1(fit, . ~ ., test = "F"), fit$df.residual), "anova.csv")
wanted <- list(a = ~ a, b = ~ b, a_b = ~ a | b, b_a = ~ b | a)
for (name in names(wanted)) {{
    means <- emmeans(fit, wanted[[name]])
    save(as.data.frame(means), paste0(name, ".csv"))
    save(data.frame(lsd = summary(pairs(means, adjust = "none"))$p.value, tukey = summary(pairs(means))$p.value),
         paste0(name, "_pairs.csv"))
}}
"""
FORMULAS = {
    Kind.FACTORIAL: "y ~ block + a * b",
    Kind.UNBALANCED: "y ~ a * b",
    Kind.SPLIT_PLOT: "y ~ block + a * b + Error(plot)",
    Kind.SUBSAMPLES: "y ~ a * b + Error(batch)",
    Kind.REPEATED: "y ~ a * b + Error(batch)",
}


def described(frame, outputs=("y",), comparison=None, **settings):
    settings = {"fit_model": False, "comparisons": [comparison or {}]} | settings
    settings.setdefault("inputs", [name for name in frame if name not in (*outputs, "block", "batch")])
    analysis = analysis_of(frame, outputs, **settings)
    study = analysis.study
    problem = analysis.experiment.sound_problem
    return describe_table(problem, comparisons=study.comparisons, group=study.group, block=study.surface_block)


def anova_of(frame, **settings):
    return frames(described(frame, **settings))["anova"].set_index("source")


def proposed(folder, frame, inputs, as_named=False, **comparison):
    frame.to_csv(folder / "trial.csv", index=False)
    options = {"inputs": inputs, "outputs": ["y"], "fit_model": False, "comparisons": [comparison]}
    return propose_trial(folder / "trial.csv", options, as_named=as_named)


@pytest.mark.slow
@needs("Rscript")
@pytest.mark.parametrize("kind", FORMULAS)
def test_tests_means_and_letters_agree_with_r(kind, tmp_path):
    if subprocess.run(["Rscript", "-e", "library(emmeans)"], capture_output=True, check=False).returncode:
        pytest.skip("R lacks emmeans")
    frame = simulated_trial(kind, seed=1, effects=3.0)
    (tmp_path / "check.R").write_text(R_SCRIPT.format(formula=FORMULAS[kind]))
    subprocess.run(["Rscript", "check.R"], input=frame.to_csv(index=False), text=True, cwd=tmp_path, check=True)
    theirs = pd.read_csv(tmp_path / "anova.csv").set_index("source")
    for test in ("lsd", "tukey"):
        found = compared(kind, frame, test=test, transform="none")
        assert len(found.effects) == 3
        for row in found.effects:
            expected = theirs.loc[":".join(row.factors), ["df", "error_df", "squares", "f", "p"]]
            np.testing.assert_allclose([row.df, row.error_df, row.sum_of_squares, row.f, row.p], expected, rtol=1e-7)
        assert len(found.main_means + found.means_within) == 4
        for means in found.main_means + found.means_within:
            name = "_".join(column.name for column in means.by + means.within)
            expected = pd.read_csv(tmp_path / f"{name}.csv")[["emmean", "SE"]]
            np.testing.assert_allclose([(mean.mean, mean.se) for mean in means.means], expected, rtol=1e-7)
            pairs = [(one, other) for one, other in combinations(means.means, 2) if one.within == other.within]
            differ = [not set(one.letters) & set(other.letters) for one, other in pairs]
            assert means.has_letters
            assert differ == (pd.read_csv(tmp_path / f"{name}_pairs.csv")[test] < 0.05).tolist()


@pytest.mark.parametrize("kind", Kind)
def test_about_five_in_a_hundred_trials_without_effects_are_significant(kind):
    trials = 300
    shares, transformed = false_alarms(kind, trials)
    least, most = stats.binom.interval(0.999, trials, 0.05)
    assert len(shares) == 3
    assert all(least <= share * trials <= most for share in shares.values()), shares
    assert transformed < 0.02


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(Kind), st.integers(0, 1000), st.floats(0.01, 100), st.floats(-1e6, 1e6))
def test_the_order_of_rows_and_the_unit_of_measurement_change_no_test(kind, seed, factor, offset):
    frame = simulated_trial(kind, seed, effects=1.0)
    changed = frame.sample(frac=1, random_state=seed).assign(y=lambda rows: rows.y * factor + offset)
    one, other = (compared(kind, rows, transform="none") for rows in (frame, changed))
    np.testing.assert_allclose([row.f for row in one.effects], [row.f for row in other.effects], rtol=1e-5)
    assert [mean.letters for mean in one.means] == [mean.letters for mean in other.means]


@pytest.mark.parametrize("kind", [Kind.FACTORIAL, Kind.SPLIT_PLOT, Kind.SUBSAMPLES, Kind.REPEATED])
def test_a_balanced_trials_rows_add_up_to_the_total(kind):
    *rows, total = compared(kind, simulated_trial(kind, 0)).anova
    assert sum(row.df for row in rows) == total.df
    assert sum(row.sum_of_squares for row in rows) == pytest.approx(total.sum_of_squares)


def test_standard_errors_of_a_split_plot_with_lost_plots_match_the_spread_of_its_means():
    kind = Kind.UNBALANCED_SPLIT_PLOT
    frame = simulated_trial(kind, 3)
    generator = np.random.default_rng(0)
    plots = frame.groupby(["block", "a"]).ngroup()
    found = []
    for _ in range(400):
        y = generator.normal(size=len(frame)) + generator.normal(0, 0.5, plots.max() + 1)[plots]
        found.append([(m.mean, m.se) for m in compared(kind, frame.assign(y=y)).means_within[0].means])
    means, errors = np.moveaxis(found, 2, 0)
    np.testing.assert_allclose(np.sqrt(np.square(errors).mean(axis=0)), means.std(axis=0), rtol=0.15)


def test_unequal_subsamples_are_tested_by_their_batches_means():
    frame = simulated_trial(Kind.UNEQUAL_SUBSAMPLES, 0, effects=1.0)
    batches = frame.groupby("batch").mean()
    theirs = anova_lm(smf.ols("y ~ C(a, Sum) * C(b, Sum)", batches).fit(), typ=3)
    np.testing.assert_allclose([row.f for row in compared(Kind.UNEQUAL_SUBSAMPLES, frame).effects], theirs.F[1:4])


def test_an_empty_cell_gives_type_two_and_means_without_the_interaction():
    frame = simulated_trial(Kind.UNBALANCED, 2, effects=1.0).query("a != 10 or b != 0")
    description = described(frame)
    anova = frames(description)["anova"].set_index("source")
    additive = smf.ols("y ~ C(a) + C(b)", frame).fit()
    cells = smf.ols("y ~ C(cell)", frame.assign(cell=frame.a * 100 + frame.b)).fit()
    np.testing.assert_allclose(anova.sum_of_squares[:2], anova_lm(additive, typ=2).sum_sq[:2])
    assert (anova.f["a × b"], anova.p["a × b"], anova.df["a × b"]) == pytest.approx(cells.compare_f_test(additive))
    assert set(anova.squares_type) == {"II"}
    grid = pd.DataFrame(product([10, 20, 30], [0, 5, 10, 15]), columns=["a", "b"])
    expected = additive.predict(grid).groupby(grid.a).mean()
    np.testing.assert_allclose([mean.mean for mean in description.comparisons[0].means], expected)


def test_a_control_beside_a_factorial_is_compared_with_every_treatment():
    cells = [("control", 0), *product(["malt", "whey"], [1, 2])]
    frame = pd.DataFrame(cells * 3, columns=["additive", "dose"])
    frame["y"] = 10 + frame.dose * 3 + np.random.default_rng(0).normal(0, 0.2, len(frame))
    means = frames(described(frame))["group_means"].query("by == 'additive × dose'")
    np.testing.assert_allclose(means["mean"], frame.groupby(["additive", "dose"]).y.mean())
    assert list(means.letters) == ["c", "b", "a", "b", "a"]


def test_without_replicates_the_highest_interaction_is_the_error():
    frame = pd.DataFrame(product("pq", "rst", "uv"), columns=list("abc"))
    frame["y"] = np.random.default_rng(0).normal(size=len(frame))
    description = described(frame)
    theirs = anova_lm(smf.ols("y ~ (a + b + c) ** 2", frame).fit())
    np.testing.assert_allclose([row.p for row in description.comparisons[0].effects], theirs["PR(>F)"][:-1])
    assert "Interactions of over 2 factors are taken to be zero" in trial_assumptions(description.comparisons)[0]


def test_two_groups_of_three_give_students_t():
    frame = pd.DataFrame({"flour": ["rye"] * 3 + ["oat"] * 3, "y": [4.1, 4.4, 4.0, 5.2, 5.0, 5.5]})
    assert anova_of(frame).p["flour"] == pytest.approx(stats.ttest_ind(frame.y[:3], frame.y[3:]).pvalue)


def test_other_spellings_of_a_split_plot_give_its_tests():
    frame = simulated_trial(Kind.SPLIT_PLOT, 0, effects=1.0)
    expected = [row.f for row in compared(Kind.SPLIT_PLOT, frame).effects]
    plots = frame.groupby(["block", "a"]).ngroup()
    numbered_anew = (frame.a // 10 + frame.block) % 3
    spellings = [
        anova_of(frame.assign(batch=plots), group="batch", comparison={"block": "block"}),
        anova_of(frame.assign(batch=numbered_anew), group="batch", comparison={"block": "block"}),
        anova_of(frame.assign(batch=plots), group="batch", comparison={"block": "block", "main_plot": "A"}),
        anova_of(frame, group="block", comparison={"main_plot": "a"}),
        anova_of(frame, group="block", comparison={"block": "block", "main_plot": "a"}),
        anova_of(
            pd.concat([frame, frame]).assign(batch=[*plots, *plots]), group="batch", comparison={"block": "block"}
        ),
    ]
    for anova in spellings:
        np.testing.assert_allclose(anova.f[["a", "b", "a × b"]], expected)


def test_blocks_within_sites_are_the_sites_error():
    frame = simulated_trial(Kind.REPEATED, 0, effects=1.0)
    expected = [row.f for row in compared(Kind.REPEATED, frame).effects]
    np.testing.assert_allclose(anova_of(frame, comparison={"block": "batch"}).f[["a", "b", "a × b"]], expected)


def test_a_modelling_studys_comparison_accounts_for_its_other_factors_and_its_block():
    frame = simulated_trial(Kind.FACTORIAL, 0, effects=2.0)
    frame["moisture"] = np.random.default_rng(0).uniform(10, 14, len(frame)).round(2)
    frame["family"] = np.where(frame.b > 5, "late", "early")
    study = {"fit_model": True, "response_surface": {"block": "block"}}
    anova = anova_of(frame, comparison={"by": "b", "columns": "y"}, **study)
    theirs = anova_lm(smf.ols("y ~ C(a) * C(b) + C(block)", frame).fit())
    assert list(anova.index) == ["a", "b", "a × b", "block", "residual", "total"]
    assert anova.f["b"] == pytest.approx(theirs.F["C(b)"])
    alone = anova_of(frame, comparison={"by": "b", "other_factors": []}, fit_model=True)
    assert alone.p["b"] == pytest.approx(stats.f_oneway(*(rows.y for _, rows in frame.groupby("b"))).pvalue)


def skewed():
    generator = np.random.default_rng(0)
    level = np.repeat(range(4), 8)
    return pd.DataFrame({"a": level, "y": np.exp(1.5 * level + generator.normal(0, 0.4, len(level)))})


def test_a_spread_that_grows_with_the_mean_is_tested_on_the_logarithm():
    frame = skewed()
    (found,) = described(frame).comparisons
    assert found.scale is Scale.LOG
    assert found.effects[0].f == pytest.approx(stats.f_oneway(*np.log(frame.y).to_numpy().reshape(4, 8)).statistic)
    assert [mean.letters for mean in found.means] == list("dcba")
    np.testing.assert_allclose([mean.mean for mean in found.means], frame.groupby("a").y.mean())
    assert "'transform: none'" in trial_assumptions([found])[0]
    assert "Tests were made on the logarithm, and untransformed means are shown." in comparison_sentences([found])
    tables = frames(described(frame))
    assert tables["anova"].f[0] == pytest.approx(stats.f_oneway(*frame.y.to_numpy().reshape(4, 8)).statistic)
    assert tables["anova"].residuals_fail.all()
    assert tables["anova_transformed"].f[0] == found.effects[0].f
    assert frames(described(frame, comparison={"transform": "log"}))["anova"].f[0] == found.effects[0].f
    (kept,) = described(frame, comparison={"transform": "none"}).comparisons
    assert "so p values and letters are approximate" in trial_cautions([kept])[0]


def test_residual_checks_agree_with_scipy_and_statsmodels():
    frame = skewed().assign(y=lambda rows: rows.y**0.2)
    checks = described(frame).comparisons[0].scales[0].checks
    fit = smf.ols("y ~ C(a)", frame).fit()
    fitted = np.column_stack([np.ones(len(frame)), fit.fittedvalues])
    assert checks.normality == pytest.approx(stats.shapiro(fit.resid).pvalue)
    assert checks.equal_spread == pytest.approx(stats.levene(*frame.y.to_numpy().reshape(4, 8)).pvalue)
    assert checks.steady_spread == pytest.approx(het_breuschpagan(fit.resid, fitted, robust=False)[1])


def test_replicates_that_agree_exactly_are_not_tested():
    frame = pd.DataFrame({"a": list("ppqqrr"), "y": [0.1, 0.1, 0.7, 0.7, 0.3, 0.3]})
    comparisons = described(frame).comparisons
    assert trial_findings(comparisons) == ["The replicates of y agree exactly, so there is no error to test against."]
    assert not comparisons[0].main_means[0].has_letters


@pytest.mark.parametrize("doses", [(0, 1, 10, 1000), (0, 5, 10, 100), (-80, 4, 20, 25)])
@pytest.mark.parametrize("replicates", [2, 3, 4])
def test_a_far_level_is_a_level_and_no_odd_cell(doses, replicates):
    frame = pd.DataFrame({"dose": np.repeat(doses, replicates)})
    frame["y"] = np.random.default_rng(0).normal(10, 1, len(frame))
    assert anova_of(frame).df["dose"] == 3


@pytest.mark.parametrize(
    ("change", "study", "message"),
    [
        (lambda rows: rows.assign(batch=rows.a), {"group": "batch"}, "applied to a single group"),
        (lambda rows: rows.assign(b=rows.a * 2), {}, "cannot be told from that of another factor"),
        (lambda rows: rows.assign(b=1), {"comparison": {"by": "b"}}, "'b' has only one level"),
        (lambda rows: rows.drop(columns="b").drop_duplicates("a"), {}, "no replicates"),
        (lambda rows: rows, {"comparison": {"main_plot": "a"}}, "main plots of 'a' cannot be told apart"),
        (lambda rows: rows, {"comparison": {"block": "a"}}, "'a' is named as a factor too"),
        (lambda rows: rows.assign(y=rows.y - 50), {"comparison": {"transform": "log"}}, "negative values"),
        (lambda rows: rows.assign(y=np.where(rows.y > 50, "good", "bad")), {}, "holds categories"),
    ],
)
def test_a_trial_that_cannot_answer_is_refused(change, study, message):
    with pytest.raises(FarinaError, match=message):
        described(change(simulated_trial(Kind.FACTORIAL, 0)), **study)


def test_a_response_measured_at_one_level_of_a_factor_is_compared_by_the_others():
    frame = simulated_trial(Kind.FACTORIAL, 0)
    comparisons = described(frame.assign(z=frame.y.where(frame.b == 5)), outputs=("y", "z")).comparisons
    assert [[row.source for row in found.effects] for found in comparisons] == [["a", "b", "a × b"], ["a"]]
    assert trial_assumptions(comparisons) == ["For z: only one level of b was measured, so it is no factor."]


def test_a_study_without_a_model_takes_no_goals():
    with pytest.raises(ValueError, match="'goals' needs a model"):
        Study(table="t.csv", inputs="a", outputs="y", fit_model=False, goals={"y": "maximize"})


def test_the_command_finds_blocks_groups_and_factors_but_no_counter_or_score(tmp_path):
    frame = simulated_trial(Kind.FACTORIAL, 0)
    frame["score"] = np.random.default_rng(0).integers(3, 7, len(frame))
    study = proposed(tmp_path, frame, ["b"]).study
    assert (study.inputs, study.comparisons[0].by, study.comparisons[0].block) == (["a", "b"], ["b"], "block")
    study = proposed(tmp_path, frame, ["b"], as_named=True).study
    assert (study.inputs, study.comparisons[0].block) == (["b"], None)
    counted = frame.assign(tree=frame.block.map({1: "x", 2: "y", 3: "z"})).drop(columns="block")
    assert proposed(tmp_path, counted, ["a", "b"]).study.inputs == ["a", "b"]
    assert proposed(tmp_path, simulated_trial(Kind.SUBSAMPLES, 0), ["a", "b"]).study.group == "batch"
    assert proposed(tmp_path, counted.rename(columns={"tree": "site"}), ["a", "b"]).study.inputs == ["site", "a", "b"]
    named = counted.assign(sample="S" + frame.a.astype(str) + "T" + frame.b.astype(str))
    assert proposed(tmp_path, named, ["a", "b"]).study.group is None


def test_a_control_among_numbers_is_a_level_and_levels_keep_their_natural_order(tmp_path):
    frame = simulated_trial(Kind.FACTORIAL, 0).astype({"b": str}).replace({"b": {"0": "control"}})
    assert proposed(tmp_path, frame, ["a", "b"]).study.categories == ["b"]
    means = frames(described(frame, categories=["b"]))["group_means"].query("by == 'b'")
    assert list(means.level) == ["5", "10", "15", "control"]


def test_the_sentences_say_what_was_found_and_done():
    comparisons = [compared(Kind.SPLIT_PLOT, simulated_trial(Kind.SPLIT_PLOT, 1, effects=3.0), test="tukey")]
    assert trial_findings(comparisons)[0].startswith("How b affects y depends on a (F = ")
    methods = " ".join(comparison_sentences(comparisons))
    for words in (
        "the factors a and b, with their interaction, and block as a block; sums of squares were of type III",
        "a against the error among main plots; b against the error among subplots",
        "Means were compared by Tukey's test at p < 0.05.",
    ):
        assert words in methods
    comparisons = [compared(Kind.SUBSAMPLES, simulated_trial(Kind.SUBSAMPLES, 0))]
    assert trial_assumptions(comparisons) == [
        "The replicates are the 36 groups of 'batch'; their 144 rows are subsamples."
    ]


def test_the_papers_table_has_a_column_for_each_response():
    frame = pd.DataFrame({"flour": ["rye"] * 3 + ["oat"] * 3, "y": [4.1, 4.4, 4.0, 5.2, 5.0, 5.5]})
    blocks = trials(described(frame.assign(z=[120, 150, 135, 128, 139, 160]), outputs=("y", "z")).comparisons)
    table = next(block for block in blocks if block.kind == "table")
    assert table.header == ["Factor", "Level", "y", "z"]
    assert [[cell.replace("\u00a0", " ") for cell in row] for row in table.rows[:2]] == [
        ["flour", "oat", "5.23 ± 0.25 a", "142 ± 16 a"],
        ["", "rye", "4.17 ± 0.21 b", "135 ± 15 a"],
    ]


def test_a_comparison_and_a_model_of_one_table_are_two_studies(tmp_path):
    project = Project(tmp_path)
    proposal = proposed(tmp_path, simulated_trial(Kind.FACTORIAL, 0), ["a", "b"])
    table = tmp_path / "trial.csv"
    first = write_study(project, table, proposal, name=None, force=False).file
    second = start_study(project, table, None, {"inputs": ["a", "b"], "outputs": ["y"]}, False).file
    assert (first.stem, second.stem) == ("trial", "trial_y")
    assert write_study(project, table, proposal, name=None, force=False).file == first
    assert "results/trial/tables/predictions.csv" not in dvc_pipeline(project)


@pytest.mark.slow
def test_the_command_writes_a_study_that_snakemake_the_audit_and_python_cover(tmp_path):
    frame = simulated_trial(Kind.SPLIT_PLOT, 1, effects=3.0)
    frame.loc[4, "y"] *= 10
    frame.to_csv(tmp_path / "trial.csv", index=False)
    command = ["farina", "compare", "trial.csv", "-y", "y", "-x", "a", "-x", "b", "--main-plot", "a"]
    assert "Odd, and set aside: row 6" in execute(*command, cwd=tmp_path).stdout
    assert "each factor with -x" in refused(*command[:5], cwd=tmp_path)
    folder = tmp_path / "results/trial"
    first = contents(folder)
    assert "model.json" not in first
    assert {"export/tables.docx", "figures/interaction_1.png", "figures/means_within_1.png"} <= first.keys()
    assert "The audit passed" in execute("farina", "audit", cwd=tmp_path).stdout

    results = farina.run(tmp_path / "studies/trial.yaml")
    anova = pd.read_csv(io.BytesIO(first["tables/anova.csv"]))
    assert list(results.tables["anova"].source) == list(anova.source)
    assert list(anova.source) == ["a", "block", "main-plot error", "b", "a × b", "residual", "total"]
    assert json.loads((tmp_path / "results/trial.metrics.json").read_bytes())["y"]["a"]["p"] == pytest.approx(
        anova.p[0], rel=1e-5
    )
    assert results.metrics == {}
    with pytest.raises(FarinaError, match="fits no model"):
        _ = results.model

    execute("farina", "init", cwd=tmp_path)
    (tmp_path / "results").rename(tmp_path / "earlier")
    execute("snakemake", "--cores", "1", cwd=tmp_path)
    assert contents(folder) == first
