"""The farinograph study at full size: lane use, thread scaling, DEAP's share, and scikit-learn for the same epochs."""

import csv
import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from common import ROOT, run_measured, seconds
from threadpoolctl import threadpool_limits
from training import time_sklearn

from farina.engine import training
from farina.experiment.splitting import split_rows
from farina.experiment.structure import experiment_of
from farina.search.genetic import evolve_topology
from farina.search.selection import normalize, search_of, training_sets
from farina.search.sweep import sweep_recipes
from farina.study_file import load_study
from farina.tables.reading import read_sheet
from farina.tables.validation import validate


def rows(folder, table):
    with (folder / f"results/farinograph/tables/{table}.csv").open() as file:
        return list(csv.DictReader(file))


def against_sklearn(folder, data):
    took, megabytes = run_measured(["snakemake", "-s", ROOT / "Snakefile", "--cores", "8"], folder)
    candidates, epochs = rows(folder, "sweep"), sum(int(row["epochs"]) for row in rows(folder, "searches"))
    x, y = data.rows.inputs[: data.rows.training], data.rows.targets[: data.rows.training]
    sample = [(7, *map(int, row["hidden"].split("-")), 5) for row in candidates[::20]]
    with threadpool_limits(1):
        theirs = np.mean([time_sklearn(widths, x, y, 200) for widths in sample]) * epochs / len(os.sched_getaffinity(0))
    print(f"scikit-learn for the study's {epochs:,} epochs, on all cores: {theirs:.0f} s")
    print(f"The study by Snakemake: {took:.1f} s and {megabytes:.0f} MB, {theirs / took:.0f} times as fast")
    shutil.rmtree(folder / "results")
    took, megabytes = run_measured(["farina", "run", "studies/farinograph.yaml"], folder)
    print(f"The study by the command: {took:.1f} s and {megabytes:.0f} MB, {theirs / took:.0f} times as fast")


def lanes_and_threads(study, data):
    tasks, usage = [data.task(r, 10) for r in sweep_recipes(study.sweep, study.training, 7, 5)], training.Usage()
    training.train(tasks[:1])
    one, two = (seconds(lambda threads=threads: training.train(tasks, threads, usage), 2) for threads in (1, 2))
    print(f"Sweep: {usage.useful / usage.computed:.1%} of lane-epochs useful; two threads {one / two:.2f}x")


def bookkeeping(study, data):
    real, spent = training.train, []

    def timed(*arguments, **options):
        start = time.perf_counter()
        result = real(*arguments, **options)
        spent.append(time.perf_counter() - start)
        return result

    training.train = timed
    total = seconds(lambda: evolve_topology(data, study.genetic, study.training, threads=2), 1)
    print(f"Genetic search: {total:.0f} s, of which {1 - sum(spent) / total:.1%} outside the engine")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "studies").mkdir()
        study = load_study(Path(shutil.copy(ROOT / "studies/farinograph.yaml", folder / "studies")))
        run_measured(["snakemake", "-s", ROOT / "Snakefile", "--cores", "1", "simulate_tables"], folder)
        experiment = experiment_of(validate(study, read_sheet(folder / study.table, study))[""], study)
        search = search_of(study)
        splits = split_rows(experiment, study.split, seed=study.seed).outer
        (training_set,) = training_sets(experiment.samples, splits, normalize(search, experiment.samples, splits))
        data = search.tuning_data(training_set)
        lanes_and_threads(study, data)
        against_sklearn(folder, data)
        bookkeeping(study, data)
