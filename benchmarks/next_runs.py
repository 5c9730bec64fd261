"""`farina.next_runs` against BayBE and BoTorch on simulated processes, and against one large design.

python benchmarks/next_runs.py [--peers PYTHON] [--seeds N]

PYTHON is the interpreter of an environment with baybe, which brings BoTorch. Shortfalls are means over the seeds, and
times are medians of processor time on one thread.
"""

import argparse
import json
import os
import subprocess
from pathlib import Path

import campaigns
import numpy as np
import pandas as pd
from common import geometric_mean, print_header, print_row
from lab_tables import composite_points
from processes import ONE_GOAL, TWO_GOALS
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from threadpoolctl import threadpool_limits

MOST_BATCHES = 8


def of_peer(python, method, seeds):
    if python is None:
        return {}
    command = [python, Path(campaigns.__file__), method, str(seeds)]
    return json.loads(subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "1"}))


def compare(processes, peer_name, peer, seeds):
    ours = campaigns.outcomes(campaigns.farina, processes, seeds)
    blind = campaigns.outcomes(campaigns.blind, processes, seeds)
    print_header("process", "Farina", peer_name, "blind", "Farina, s", f"{peer_name}, s")
    rows = []
    for name, (shortfalls, seconds) in ours.items():
        theirs, their_seconds = peer.get(name, ([np.nan], np.nan))
        rows.append([np.mean(shortfalls), np.mean(theirs), np.mean(blind[name][0]), seconds, their_seconds])
        print_row(name, *(f"{share:.1%}" for share in rows[-1][:3]), *rows[-1][3:])
    means = [geometric_mean(column) for column in np.transpose(rows)]
    print_row("geometric mean", *(f"{share:.1%}" for share in means[:3]), *means[3:])


def shortfall_of_composite(process, seed):
    """At the optimum of a quadratic that is fitted to 30 runs, on the faces of the cube."""
    design = pd.DataFrame((composite_points(4, centers=6, arm=1) + 1) / 2).add_prefix("x")
    table = process.measured(design, np.random.default_rng(seed))
    surface = make_pipeline(PolynomialFeatures(2), LinearRegression()).fit(design, table.y0)
    settings = process.survey[0]
    return campaigns.shortfall(process, settings.iloc[[surface.predict(settings).argmax()]])


def runs_to_match_composite(seeds):
    print_header("process", "shortfall of the composite design's optimum", "runs that `next` needs to match it")
    for process in (process for process in ONE_GOAL if list(process.factors) == ["x0", "x1", "x2", "x3"]):
        target = np.mean([shortfall_of_composite(process, seed) for seed in range(seeds)])
        tables = [campaigns.campaign(campaigns.farina, process, seed, MOST_BATCHES)[0] for seed in range(seeds)]
        budgets = range(campaigns.STARTING_RUNS, len(tables[0]) + 1, campaigns.BATCH)
        means = {runs: np.mean([campaigns.shortfall(process, table[:runs]) for table in tables]) for runs in budgets}
        needed = next((runs for runs in budgets if means[runs] <= target), f"over {budgets[-1]}")
        print_row(process.name, f"{target:.1%}", needed)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--seeds", type=int, default=16, metavar="N")
    arguments = parser.parse_args()
    compare(ONE_GOAL, "BayBE", of_peer(arguments.peers, "baybe", arguments.seeds), arguments.seeds)
    compare(TWO_GOALS, "qLogNEHVI", of_peer(arguments.peers, "botorch", arguments.seeds), arguments.seeds)
    runs_to_match_composite(arguments.seeds)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
