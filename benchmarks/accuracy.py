"""The default search against the best scikit-learn peer on the public suite's fixed folds: error, coverage, time.

Usage: accuracy.py suite|wider [--time | --seeds] [TABLE ...]. With --time, the grid-searched MLP is timed on the first
fold. With --seeds, the folds stay and the search's seed varies.
"""

import json
import sys
import time
import warnings

import numpy as np
import pandas as pd
from common import SHARED_DATA, geometric_mean, print_header, print_row, seconds
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import farina

SEEDS = 8


def time_tuned_mlp(x, y, is_class):
    network = (MLPClassifier if is_class else MLPRegressor)(activation="tanh", solver="lbfgs", max_iter=500)
    grid = {"hidden_layer_sizes": [(4,), (12,), (8, 8)], "alpha": [0.001, 0.1, 1]}
    x = scale(pd.get_dummies(x).astype(float))
    with warnings.catch_warnings(action="ignore"):
        return seconds(lambda: GridSearchCV(network, grid, cv=3).fit(x, y if is_class else scale(y)), 1)


def held_out(table, inputs, output, is_class, seed=0):
    predicted, inside, times = table[output].copy().astype(object), [], []
    for _, test in table.groupby("fold"):
        train, start = table.drop(test.index), time.perf_counter()
        model = (farina.AutoClassifier if is_class else farina.AutoRegressor)(n_jobs=1, random_state=seed).fit(
            train[inputs], train[output]
        )
        times.append(time.perf_counter() - start)
        # A category that only this fold has is unknown to the model; the peers see it as no category.
        unseen = {
            name: test[name].where(test[name].isin(train[name])) for name in inputs if table[name].dtype.kind == "O"
        }
        predicted[test.index] = model.predict(test[inputs].assign(**unseen))
        if not is_class:
            lower, upper = model.predict_interval(test[inputs].assign(**unseen))
            inside += list((lower <= test[output]) & (test[output] <= upper))
    wrong = (predicted != table[output]) if is_class else (predicted - table[output]).astype(float) ** 2
    return float(wrong.mean() if is_class else np.sqrt(wrong.mean())), inside, float(np.median(times))


def between_seeds(folder, tables, names):
    print_header("table", "output", "least error", "most", "standard deviation / mean, %")
    for name in names:
        table, spec = pd.read_csv(folder / f"{name}.csv"), tables[name]
        is_class = spec["task"] == "classification"
        for output in spec["outputs"]:
            errors = [held_out(table, spec["inputs"], output, is_class, seed)[0] for seed in range(SEEDS)]
            print_row(name, output, min(errors), max(errors), 100 * np.std(errors, ddof=1) / np.mean(errors))


def main(collection, *arguments):
    folder = SHARED_DATA / collection
    tables = json.loads((folder / "tables.json").read_text())
    names = [name for name in arguments if name in tables] or list(tables)
    if "--seeds" in arguments:
        between_seeds(folder, tables, names)
        return
    peers = pd.read_csv(folder / "peers.csv")
    best = peers.groupby(["table", "output"])["error"].min()
    ratios, covered = [], []
    print_header(
        "table", "output", "error", "best peer", "ratio", "coverage", "seconds per fit", "tuned MLP / Farina, time"
    )
    for name in names:
        table, spec = pd.read_csv(folder / f"{name}.csv"), tables[name]
        is_class = spec["task"] == "classification"
        for output in spec["outputs"]:
            error, inside, took = held_out(table, spec["inputs"], output, is_class)
            peer, train = float(best[name, output]), table[table["fold"] != 1]
            speed = (
                time_tuned_mlp(train[spec["inputs"]], train[output], is_class) / took if "--time" in arguments else ""
            )
            if is_class:
                verdict = f"{(error - peer) / np.sqrt(peer * (1 - peer) / len(table)):+.2f} SE"
                print_row(name, output, error, peer, verdict, "", took, speed)
            else:
                ratios.append(error / peer)
                covered.append(inside)
                print_row(name, output, error, peer, ratios[-1], float(np.mean(inside)), took, speed)
    if ratios:
        print(f"\nScore {geometric_mean(ratios):.3f}, worst output {max(ratios):.2f}")
        pooled, mean = np.concatenate(covered).mean(), np.mean([np.mean(inside) for inside in covered])
        print(f"90% intervals cover {pooled:.1%} of all rows, and {mean:.1%} averaged over outputs")
        own = peers[peers.table.isin([name for name in names if tables[name]["task"] == "regression"])]
        relative = own.error / own.groupby(["table", "output"]).error.transform("min")
        scores = relative.groupby(own.peer).agg(geometric_mean)
        print(f"The best single peer is {scores.idxmin()}, with {scores.min():.3f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
