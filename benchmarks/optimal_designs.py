"""I-optimal designs for a quadratic model, beside pyoptex's best of 50 starts.

    python benchmarks/optimal_designs.py PEERS_PYTHON [SAVED.json]

pyoptex needs an environment of its own, whose interpreter is the first argument. Its designs are kept in SAVED.json,
and read from there if the file exists. Both are timed after a first call, which loads or compiles their kernels.
The mean prediction variance, in units of the noise's, is computed here, by neither of them.
"""

import contextlib
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

STARTS = 50
SEEDS = 5
POINTS = 2**18
LEVELS = ["a", "b", "c"]


@dataclass(frozen=True)
class Case:
    """Numbers run from -1 to 1, and a mixture's components from 0 to 1."""

    name: str
    runs: int
    numbers: int
    categories: int = 0
    step: float = 0.0
    ceiling: float | None = None
    """Of the sum of the first two numbers."""
    is_mixture: bool = False

    @property
    def number_names(self):
        return [f"x{k}" for k in range(self.numbers)]

    @property
    def category_names(self):
        return [f"c{k}" for k in range(self.categories)]


CASES = [
    Case("3 continuous", 16, 3),
    Case("4 continuous", 20, 4),
    Case("5 continuous", 26, 5),
    Case("6 continuous", 34, 6),
    Case("7 continuous", 42, 7),
    Case("8 continuous", 52, 8),
    Case("4 with five steps", 24, 4, step=0.5),
    Case("3 continuous, 1 category", 24, 3, categories=1),
    Case("4 continuous, 2 categories", 45, 4, categories=2),
    Case("4 continuous, constrained", 20, 4, ceiling=0.5),
    Case("mixture of 4", 15, 4, is_mixture=True),
]


def farina_design(case, seed):
    from farina.planning.optimal import optimal_design
    from farina.planning.space import Space

    bounds = (0, 1) if case.is_mixture else (-1, 1, case.step) if case.step else (-1, 1)
    factors = dict.fromkeys(case.number_names, bounds) | dict.fromkeys(case.category_names, LEVELS)
    constraints = [] if case.ceiling is None else [{"sum": {"x0": 1, "x1": 1}, "max": case.ceiling}]
    space = Space.declared(factors, constraints, {"components": case.number_names} if case.is_mixture else None)
    return space.frame(optimal_design(space, case.runs, seed=seed))


def pyoptex_design(case, starts):
    """With its default of three levels, but for steps, constraints and mixtures, which need more."""
    from pyoptex.doe.constraints import parse_constraints_script
    from pyoptex.doe.fixed_structure import Factor, create_fixed_structure_design, create_parameters, default_fn
    from pyoptex.doe.fixed_structure.metric import Iopt
    from pyoptex.utils.model import mixtureY2X, model2Y2X, partial_rsm_names

    np.random.seed(0)  # pyoptex draws from the global generator
    names = case.number_names
    if case.is_mixture:
        factors = [Factor(name, type="mixture", levels=np.linspace(0, 1, 11)) for name in names[:-1]]
        to_terms = mixtureY2X(factors, mixture_effects=(tuple(names[:-1]), "tfi"))
    else:
        step = case.step or (1.0 if case.ceiling is None else 0.25)
        factors = [Factor(name, type="continuous", levels=np.arange(-1, 1.01, step)) for name in names]
        factors += [Factor(name, type="categorical", levels=LEVELS) for name in case.category_names]
        model = partial_rsm_names(dict.fromkeys(names, "quad") | dict.fromkeys(case.category_names, "tfi"))
        to_terms = model2Y2X(model, factors)
    forbidden = None if case.ceiling is None else parse_constraints_script(f"`x0` + `x1` > {case.ceiling}", factors)
    parameters = create_parameters(factors, default_fn(factors, Iopt(), to_terms, forbidden), case.runs)
    create_fixed_structure_design(parameters, n_tries=1)
    start = time.process_time()
    design, _ = create_fixed_structure_design(parameters, n_tries=starts)
    seconds = time.process_time() - start
    if case.is_mixture:
        design[names[-1]] = 1 - design.sum(axis=1)
    return {"design": design.to_dict("list"), "seconds": seconds}


def model_matrix(case, table):
    numbers = [table[[name]].to_numpy(float) for name in case.number_names]
    categories = [table[[name]].to_numpy(str) == np.array(LEVELS[1:]) for name in case.category_names]
    pairs = combinations(numbers + categories, 2)
    products = [(a[:, :, None] * b[:, None, :]).reshape(len(table), -1) for a, b in pairs]
    if case.is_mixture:
        return np.hstack(numbers + products)
    return np.hstack([np.ones((len(table), 1)), *numbers, *categories, *products, *(x**2 for x in numbers)])


def moments(case):
    """Of the model's terms, over evenly spread settings."""
    from scipy.stats import qmc

    shares = qmc.Sobol(case.numbers + case.categories, rng=0).random(POINTS)
    x = 2 * shares[:, : case.numbers] - 1
    if case.step:
        x = np.floor(shares[:, : case.numbers] * (2 / case.step + 1)) * case.step - 1
    if case.is_mixture:
        x = np.log1p(-shares) / np.log1p(-shares).sum(axis=1, keepdims=True)
    table = pd.DataFrame(x, columns=case.number_names)
    for name, own in zip(case.category_names, shares.T[case.numbers :], strict=True):
        table[name] = np.array(LEVELS)[(own * len(LEVELS)).astype(int)]
    if case.ceiling is not None:
        table = table[table.x0 + table.x1 <= case.ceiling]
    terms = model_matrix(case, table)
    return terms.T @ terms / len(terms)


def mean_variance(case, design, region_moments):
    assert len(design) == case.runs
    assert case.ceiling is None or (design.x0 + design.x1 <= case.ceiling + 1e-9).all()
    terms = model_matrix(case, design)
    return float(np.trace(np.linalg.solve(terms.T @ terms, region_moments)))


def peer_results(interpreter, saved):
    if saved and saved.exists():
        return json.loads(saved.read_text())
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
    text = subprocess.run([interpreter, __file__, "pyoptex"], env=one_thread, stdout=subprocess.PIPE, check=True).stdout
    if saved:
        saved.write_bytes(text)
    return json.loads(text)


def compare(peer):
    from common import print_header, print_row

    farina_design(CASES[0], seed=0)
    print_header(
        "factors", "runs", "pyoptex", f"Farina, worst of {SEEDS} seeds", "ratio", "pyoptex s", "Farina s", "ratio"
    )
    for case in CASES:
        start = time.process_time()
        designs = [farina_design(case, seed) for seed in range(SEEDS)]
        seconds = (time.process_time() - start) / SEEDS
        region_moments = moments(case)
        ours = max(mean_variance(case, design, region_moments) for design in designs)
        theirs = mean_variance(case, pd.DataFrame(peer[case.name]["design"]), region_moments)
        their_seconds = peer[case.name]["seconds"]
        variances = f"{theirs:.4f}", f"{ours:.4f}", f"{ours / theirs:.3f}"
        print_row(case.name, case.runs, *variances, their_seconds, seconds, seconds / their_seconds)


if __name__ == "__main__":
    if sys.argv[1] == "pyoptex":
        with contextlib.redirect_stdout(sys.stderr):  # pyoptex prints its constraints
            found = {case.name: pyoptex_design(case, STARTS) for case in CASES}
        print(json.dumps(found))
    else:
        compare(peer_results(sys.argv[1], Path(sys.argv[2]) if len(sys.argv) > 2 else None))
