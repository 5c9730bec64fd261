"""NSGA-II beside pymoo's, and the walnut front on the simulation's true functions. Run the walnut study first."""

import runpy
from itertools import product

import moocore
import numpy as np
import pandas as pd
from common import ROOT, print_header, print_row, seconds
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from threadpoolctl import threadpool_limits

import farina
from farina.analysis.fronts import hypervolume, non_dominated
from farina.analysis.nsga2 import nsga2
from farina.analysis.optimization import Optimizer
from farina.analysis.process import resolve_goals
from farina.experiment.structure import experiment_of
from farina.study import Optimization
from farina.study_file import load_study
from farina.tables.reading import read_sheet
from farina.tables.validation import validate

SEEDS = range(5)


def with_category(x):
    """Each of three levels owns a part of the front."""
    level = np.minimum(x[:, 0] * 3, 2).astype(int)
    g = 1 + 9 * np.square(x[:, 2:] - np.array([0.2, 0.8, 0.5])[level, None]).mean(axis=1)
    return np.column_stack(
        [x[:, 1], g * np.choose(level, [1 - x[:, 1] ** 0.5, 0.85 - x[:, 1] ** 2 * 0.9, 0.7 - 0.6 * x[:, 1]]) + g - 1]
    )


def by_pymoo(function, genes, goals, population, generations, seed):
    class Wrapped(Problem):
        def _evaluate(self, x, out, *args, **kwargs):
            out["F"] = function(x)

    problem = Wrapped(n_var=genes, n_obj=goals, xl=0, xu=1)
    return minimize(problem, NSGA2(population), ("n_eval", population * generations), seed=seed).F


def quality():
    print_header(
        "problem", "Farina, last population", "Farina, archive", "pymoo", "last population / pymoo (target 0.99)"
    )
    problems = {
        "ZDT1": (get_problem("zdt1").evaluate, 30, 2, []),
        "DTLZ2": (get_problem("dtlz2", n_var=10).evaluate, 10, 3, []),
        "with a category": (with_category, 6, 2, [0]),
    }
    for name, (function, genes, goals, labels) in problems.items():
        settings = Optimization(population=100, generations=200)
        ours = [
            nsga2(
                lambda x, f=function: (f(x), np.zeros(len(x))), np.empty((0, genes)), settings, seed=s, unordered=labels
            )
            for s in SEEDS
        ]
        fronts = [[o.last.objectives for o in ours], [o.archive.objectives for o in ours]]
        fronts.append([by_pymoo(function, genes, goals, 100, 200, seed) for seed in SEEDS])
        volumes = [float(np.mean([moocore.hypervolume(front, ref=[1.1] * goals) for front in runs])) for runs in fronts]
        print_row(name, *(f"{value:.4f}" for value in (*volumes, volumes[0] / volumes[2])))


def walnut():
    study, model = load_study(ROOT / "studies/walnut.yaml"), farina.load(ROOT / "results/walnut/model.json")
    experiment = experiment_of(validate(study, read_sheet(ROOT / study.table, study))[""], study)
    samples = experiment.sound_samples
    wanted = resolve_goals(experiment, study)
    optimizer = Optimizer(
        model=model, samples=samples, goals=wanted.goals, factors=wanted.factors, settings=study.optimize
    )
    ours = seconds(lambda: optimizer.search(model.respond), 1)
    theirs = seconds(
        lambda: by_pymoo(
            lambda x: optimizer.goals.objectives(model.respond(optimizer.factors.decode(x))), 4, 5, 120, 1000, 0
        ),
        1,
    )
    print(f"\nWalnut, 120 x 1,000: Farina {ours:.1f} s, pymoo {theirs:.1f} s, ratio {theirs / ours:.1f} (target 2)")

    true_walnut = runpy.run_path(str(ROOT / "workflow/scripts/simulate_tables.py"))["true_walnut"]

    def truth(settings):
        return np.array([list(true_walnut(*setting).values()) for setting in settings]) * [1, 1, -1, -1, -1]

    levels = model.encoding.given[3].levels
    dense = truth(product(np.linspace(40, 55, 4), np.linspace(1, 4, 31), np.linspace(10, 25, 76), levels))
    dense = dense[non_dominated(dense)]
    archive = optimizer.factors.decode(optimizer.search(model.respond).archive.genes)
    fronts = {
        "reported front": truth(pd.read_csv(ROOT / "results/walnut/tables/pareto.csv").iloc[:, :4].to_numpy()),
        "front before thinning": truth([(*row[:3], levels[int(row[3])]) for row in archive]),
    }
    ends = dense.min(axis=0), dense.max(axis=0)
    for name, front in fronts.items():
        share = hypervolume(front[non_dominated(front)], *ends) / hypervolume(dense, *ends)
        print(f"The {name} ({len(front):,} settings) has {share:.1%} of the true front's hypervolume (target 95%)")


if __name__ == "__main__":
    with threadpool_limits(1):
        quality()
        walnut()
