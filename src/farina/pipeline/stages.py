"""Every stage of a study, declared once, each after those whose files it takes."""

from farina.pipeline.hashes import Layer
from farina.pipeline.stage import Stage, WorkFile
from farina.study import Reading, Study

NETWORKS_PER_SHARD = 2500
BLENDS_PER_SHARD = 200
TYPICAL_TABLE_BYTES = 20_000
MAX_SHARDS = 64

PROBLEM = WorkFile("problem.json", "farina.tables.problem:Problem")
EXPERIMENT = WorkFile("experiment.json", "farina.experiment.structure:Experiment")
GOALS = WorkFile("goals.json", "farina.analysis.process:ResolvedGoals")
CURVES = WorkFile("curves.json", "farina.analysis.curves.results:CurveAnalysis")
DESCRIPTION = WorkFile("description.json", "farina.analysis.statistics:Description")
SPLITS = WorkFile("splits.json", "farina.experiment.splitting:Splits")
NORMALIZATION = WorkFile("normalization.json", "farina.search.normalization:Normalization")
TRIALS = WorkFile("trials-{shard}.json", "farina.search.selection:Trials")
EVOLVED = WorkFile("evolved.json", "farina.search.selection:EvolvedNetworks")
SELECTIONS = WorkFile("selections.json", "farina.search.selection:Selections")
BASELINES = WorkFile("baselines.json", "farina.search.baselines:Baselines")
EVALUATION = WorkFile("evaluation.json", "farina.search.evaluation:Evaluation")
SENSITIVITY = WorkFile("sensitivity.json", "farina.analysis.sensitivity:Sensitivity")
PROCESS = WorkFile("process.json", "farina.analysis.process:ProcessAnalysis")
LEARNING = WorkFile("learning.json", "farina.search.learning:Learning")
RUNS = WorkFile("runs.json", "farina.analysis.run_by_run:RunByRun")
PROFILER = WorkFile("profiler.json", "farina.exports:ProfilerScript")

_SEARCH = ("network", "sweep", "training", "preset")


def _tables(*names: str) -> tuple[str, ...]:
    return tuple(f"tables/{name}.csv" for name in names)


def _has_process(study: Study) -> bool:
    return bool(study.has_surfaces or study.confirmation or study.confirmation_table)


def _sweep_shards(study: Study, table_bytes: int) -> int:
    work = study.split.searches * max(1.0, table_bytes / TYPICAL_TABLE_BYTES)
    if study.sweep:
        work *= study.sweep.networks * study.swept_networks / NETWORKS_PER_SHARD
    elif study.network:
        work = 0
    else:
        work *= len(study.outputs) / BLENDS_PER_SHARD
    return min(1 + int(work), MAX_SHARDS)


_COMPUTING = (
    Stage(
        name="validate_table",
        label="checking the table",
        settings=(
            *Reading.model_fields,
            *("table", "inputs", "outputs", "categories", "columns", "derived", "group", "missing_inputs"),
            *("interpolate", "repeat", "used_columns", "labelling_columns", "order_column", "exclude_rows"),
            "fit_model",
        ),
        sources=("table",),
        gives=PROBLEM,
        needs_model=False,
        is_reported=False,
    ),
    Stage(
        name="read_experiment",
        label="seeing how the rows came about",
        settings=("detection", "series", "mixture", "keep_rows", "fold_column", "order_column", "curves"),
        takes=(PROBLEM,),
        gives=EXPERIMENT,
        publishes=_tables("odd_rows"),
        needs_model=False,
    ),
    Stage(
        name="resolve_goals",
        label="checking the goals",
        settings=(
            "goals",
            "derived",
            "optimize",
            "columns",
            "confirmation",
            "confirmation_file",
            "confirmation_reading",
            "repeat",
        ),
        sources=("confirmation_file",),
        takes=(EXPERIMENT,),
        gives=GOALS,
        layer=Layer.ANALYSIS,
        applies=_has_process,
        is_reported=False,
    ),
    Stage(
        name="fit_curves",
        label="fitting curves",
        settings=("curves", "group", "seed"),
        takes=(EXPERIMENT,),
        gives=CURVES,
        publishes=_tables("curve_*", "time_to_limit"),
        layer=Layer.ANALYSIS,
        needs_model=False,
        applies=lambda study: study.curves is not None,
    ),
    Stage(
        name="describe_table",
        label="describing the table",
        settings=("trends", "comparisons", "group", "surface_block", "fit_model"),
        takes=(EXPERIMENT, CURVES),
        gives=DESCRIPTION,
        publishes=_tables(
            "summary", "correlations", "trends", "anova*", "group_means*", "means_within*", "residual_checks"
        ),
        layer=Layer.ANALYSIS,
        needs_model=False,
    ),
    Stage(
        name="split_rows",
        label="splitting the rows",
        settings=("split", "seed"),
        takes=(EXPERIMENT,),
        gives=SPLITS,
    ),
    Stage(
        name="fit_baselines",
        label="fitting regressions to compare with",
        takes=(EXPERIMENT, SPLITS),
        gives=BASELINES,
        is_reported=False,
        runs_aside=True,
    ),
    Stage(
        name="normalize_inputs",
        label="normalizing",
        settings=("network", "sweep", "training", "split", "has_genetic_search"),
        sources=("network",),
        takes=(EXPERIMENT, SPLITS),
        gives=NORMALIZATION,
        publishes=_tables("scaling"),
    ),
    Stage(
        name="sweep_candidates",
        label="training candidates",
        settings=_SEARCH,
        sources=("network",),
        takes=(EXPERIMENT, SPLITS, NORMALIZATION),
        gives=TRIALS,
        shards=_sweep_shards,
        is_reported=False,
    ),
    Stage(
        name="evolve_networks",
        label="genetic search",
        settings=("network", "sweep", "training", "genetic", "has_genetic_search"),
        takes=(EXPERIMENT, SPLITS, NORMALIZATION),
        gives=EVOLVED,
        applies=lambda study: study.has_genetic_search,
        is_reported=False,
    ),
    Stage(
        name="select_model",
        label="selecting the model",
        settings=(*_SEARCH, "split", "initial_weights", "interval", "is_simulated"),
        sources=("network",),
        takes=(EXPERIMENT, SPLITS, NORMALIZATION, TRIALS, EVOLVED),
        gives=SELECTIONS,
        publishes=(
            *("model.json", "export/network.json"),
            *_tables("sweep", "step_grid", "initial_weights", "searches", "ga"),
        ),
    ),
    Stage(
        name="rank_inputs",
        label="ranking the inputs",
        settings=("seed",),
        takes=(EXPERIMENT, SPLITS, SELECTIONS),
        gives=SENSITIVITY,
        publishes=_tables("sensitivity", "sensitivity_overall", "response_curves", "correlated_inputs", "spectrum"),
        layer=Layer.ANALYSIS,
        runs_aside=True,
    ),
    Stage(
        name="evaluate_models",
        label="judging on held-out rows",
        takes=(EXPERIMENT, SPLITS, SELECTIONS, BASELINES),
        gives=EVALUATION,
        publishes=("metrics.json", *_tables("predictions", "metrics", "comparison", "confusion", "recall")),
    ),
    Stage(
        name="optimize_process",
        label="optimizing",
        settings=("optimize", "response_surface", "has_surfaces", "seed"),
        takes=(EXPERIMENT, GOALS, SELECTIONS),
        gives=PROCESS,
        publishes=_tables(
            "optimum", "optima", "pareto", "choices", "hypervolume", "failed_limits", "confirmation", "surface_*"
        ),
        layer=Layer.ANALYSIS,
        applies=_has_process,
    ),
    Stage(
        name="compare_runs",
        label="comparing with the response surface",
        settings=("response_surface",),
        takes=(EXPERIMENT, SPLITS, SELECTIONS),
        gives=RUNS,
        publishes=_tables("run_by_run", "run_by_run_fit"),
        layer=Layer.ANALYSIS,
        applies=lambda study: study.has_surfaces,
    ),
    Stage(
        name="trace_learning",
        label="following the winner's training",
        settings=("sweep", "training", "split"),
        takes=(EXPERIMENT, SPLITS, NORMALIZATION, SELECTIONS),
        gives=LEARNING,
        publishes=_tables("error_by_epoch", "parity_by_set", "fit_by_set"),
        applies=lambda study: study.sweep is not None,
    ),
    Stage(
        name="export_model",
        label="exporting the model",
        takes=(EXPERIMENT, SELECTIONS),
        gives=PROFILER,
        publishes=("export/model.*", "export/equations.txt", "export/weights.csv"),
        layer=Layer.RENDERING,
    ),
)
WRITE_REPORT = Stage(
    name="write_report",
    label="writing the report",
    settings=(*Study.model_fields, "is_simulated", "has_genetic_search"),
    sources=("table", "confirmation_file", "network"),
    takes=tuple(stage.gives for stage in _COMPUTING if stage.gives and stage.is_reported),
    publishes=(
        "report.html",
        "summary.txt",
        "provenance.json",
        "figures/*",
        "export/tables.docx",
        "export/supplement.docx",
    ),
    layer=Layer.RENDERING,
    needs_model=False,
    runs_aside=True,
)
STAGES = {stage.name: stage for stage in (*_COMPUTING, WRITE_REPORT)}
