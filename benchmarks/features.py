"""Every feature through the command, Snakemake and Python, with peak memory, on simulated tables of several sizes.

Usage: features.py [ROWSxINPUTS ...], or features.py latency for the start-up and prediction targets alone.
"""

import json
import multiprocessing
import resource
import shutil
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from common import ROOT, print_header, print_row, run_measured, seconds, simulated_rows, simulated_table

SIZES = ["20x4", "200x4", "2000x4", "20000x4", "20x60", "200x60", "2000x60", "20000x20"]
STATISTICS = {"comparisons": [{"by": "batch", "columns": ["y"]}], "trends": [{"x": "x0", "y": "y", "degree": 2}]}
SMALL_SEARCH = {"population": 16, "generations": 4}
OWN_SEARCHES = {
    "split": {"test": 0.2},
    "training": {"algorithm": "momentum", "epochs": 100},
    "sweep": {"ranges": [[[2, 9]]], "restarts": 4},
    "genetic": SMALL_SEARCH,
    "initial_weights": SMALL_SEARCH,
}
# The job that does each feature, by study.
FEATURES = {
    ("default", "validate_table"): "read and validate",
    ("default", "describe_table"): "statistics",
    ("default", "sweep_candidates"): "default search, nested",
    ("default", "select_model"): "blend and refit",
    ("default", "fit_baselines"): "baselines",
    ("default", "evaluate_models"): "evaluation",
    ("default", "rank_inputs"): "sensitivity",
    ("default", "optimize_process"): "optimization",
    ("default", "export_model"): "exports",
    ("default", "write_report"): "report",
    ("own", "sweep_candidates"): "sweep",
    ("own", "evolve_networks"): "genetic topology",
    ("own", "select_model"): "genetic weights",
    ("classes", "sweep_candidates"): "classification",
}


def lay_out(folder, rows, inputs):
    table = simulated_table(rows, inputs, seed=rows + inputs)
    table = table.assign(batch=np.arange(rows) % 4, grade=pd.qcut(table.y, 3, labels=["low", "mid", "top"]))
    table.to_csv(folder / "table.csv", index=False)
    base = {"table": "table.csv", "inputs": list(table.columns[:inputs]), "outputs": "y"}
    studies = {
        "default": {"goals": {"y": "maximize"}, **STATISTICS},
        "own": OWN_SEARCHES,
        "classes": {"outputs": "grade", "split": {"test": 0.2}},
    }
    (folder / "studies").mkdir()
    for name, settings in studies.items():
        (folder / f"studies/{name}.yaml").write_text(json.dumps(base | settings))


def in_python(folder, study, step):
    """In a fresh process, so with the imports that the feature needs."""
    from farina.parallel import one_blas_thread
    from farina.pipeline.jobs import StudyJobs
    from farina.pipeline.project import Project
    from farina.pipeline.running import run_job

    jobs = StudyJobs(Project(folder), study)
    with one_blas_thread():
        took = seconds(lambda: run_job(jobs, jobs.jobs[step], 2), 1)
    return took, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(folder):
    from farina.pipeline.jobs import StudyJobs
    from farina.pipeline.project import Project

    found = {}
    for study in ("default", "own", "classes"):
        stages = [job.stage.name for job in StudyJobs(Project(folder), study).jobs]
        last = max(step for step, stage in enumerate(stages) if (study, stage) in FEATURES)
        for step, stage in enumerate(stages[: last + 1]):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                took, megabytes = pool.submit(in_python, folder, study, step).result()
            if feature := FEATURES.get((study, stage)):
                before = found.get(f"Python: {feature}", (0, 0))
                found[f"Python: {feature}"] = (before[0] + took, max(before[1], megabytes))
    shutil.rmtree(folder / "results")
    snakemake = ["snakemake", "-s", ROOT / "Snakefile", "--cores", "2", "--config"]
    commands = {
        "Snakemake: sweep and genetic study": [*snakemake, "study=own"],
        "command: run, default search": ["farina", "run", "studies/default.yaml"],
        "command: run, nothing to do": ["farina", "run", "studies/default.yaml"],
        "command: check": ["farina", "check", "table.csv"],
        "command: predict": ["farina", "predict", "results/default/model.json", "table.csv"],
        "command: audit of the sweep study": ["farina", "audit", "own"],
    }
    return found | {name: run_measured(command, folder) for name, command in commands.items()}


def latency(folder):
    from sklearn.neural_network import MLPRegressor

    import farina

    def best(*command, **environment):
        return min(run_measured(command, folder, **environment)[0] for _ in range(3))

    print_header("target", "measured", "wanted")
    print_row("farina --help, s", best("farina", "--help"), 0.3)
    script = "import farina, numpy as n, time; e = farina.NetworkRegressor(restarts=1); e.fit(n.eye(9), n.arange(9))"
    cold = run_measured([sys.executable, "-c", script], folder, XDG_CACHE_HOME=str(folder / "cache"))[0]
    print_row(
        "first-use compilation, s", cold - best(sys.executable, "-c", script, XDG_CACHE_HOME=str(folder / "cache")), 20
    )
    (table := simulated_table(100, 7, 5)).to_csv(folder / "t.csv", index=False)
    table.head(3).to_csv(folder / "few.csv", index=False)
    run_measured(["farina", "run", "t.csv", *(f"-yy{k}" for k in range(5))], folder)
    print_row("farina predict, three rows, s", best("farina", "predict", "results/t/model.json", "few.csv"), 1)
    x, y = simulated_rows(10**6, 7, 5)
    ours = farina.NetworkRegressor(max_epochs=5, restarts=1).fit(x[:200], y[:200])
    with warnings.catch_warnings(action="ignore"):
        theirs = MLPRegressor(hidden_layer_sizes=(8, 7), activation="tanh", max_iter=5).fit(x[:200], y[:200])
    print_row(
        "a million rows, time over scikit-learn's MLP",
        seconds(lambda: ours.predict(x)) / seconds(lambda: theirs.predict(x)),
        1,
    )


def main(arguments):
    results = {}
    for size in arguments or [*SIZES, "latency"]:
        with tempfile.TemporaryDirectory() as scratch:
            if size == "latency":
                latency(Path(scratch))
                continue
            start = time.perf_counter()
            lay_out(Path(scratch), *map(int, size.split("x")))
            results[size] = measure(Path(scratch))
            print(f"{size} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    if results:
        print_header("seconds (peak MB)", *results)
        for name in next(iter(results.values())):
            print_row(name, *(f"{found[name][0]:.1f} ({found[name][1]:,.0f})" for found in results.values()))


if __name__ == "__main__":
    main(sys.argv[1:])
