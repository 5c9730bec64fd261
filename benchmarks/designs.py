"""The default search on small simulated designs with a few active effects, by its error against the truth.

python benchmarks/designs.py [--seeds N] [--preset quick]

Each figure is a geometric mean over seeds, of the error over that of the best peer on the same table.
"""

import argparse
import warnings
from itertools import combinations, product

import numpy as np
from common import geometric_mean, print_header, print_row
from lab_tables import box_behnken_points, composite_points
from scipy.linalg import circulant, toeplitz
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.linear_model import LassoCV, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from threadpoolctl import threadpool_limits

import farina

FRESH_SETTINGS = 500


def plackett_burman():
    return np.vstack([circulant([1, 1, -1, 1, 1, 1, -1, -1, -1, 1, -1]), -np.ones(11)])[:, :9]


def taguchi_l9(replicates):
    runs = [(a, b, (a + b) % 3, (2 * a + b) % 3) for a, b in product(range(3), repeat=2)]
    return np.repeat(runs, replicates, axis=0) - 1.0


def half_factorial():
    runs = np.array(list(product((-1.0, 1.0), repeat=4)))
    return np.column_stack([runs, runs.prod(axis=1)])


def definitive_screening():
    conference = np.ones((6, 6))
    conference[0, 0] = 0
    conference[1:, 1:] = toeplitz([0, 1, -1, -1, 1])
    return np.vstack([conference, -conference, np.zeros(6)])


DESIGNS = {
    "Plackett-Burman, 9 factors": plackett_burman(),
    "Taguchi L9": taguchi_l9(1),
    "Taguchi L9, in triplicate": taguchi_l9(3),
    "half factorial, 5 factors": half_factorial(),
    "definitive screening, 6 factors": definitive_screening(),
    "Box-Behnken, 3 factors": box_behnken_points(3, centers=3),
    "Box-Behnken, 4 factors": box_behnken_points(4, centers=3),
    "composite, 3 factors": composite_points(3, centers=6, arm=1.682),
}


def additive_truth(generator, design):
    """Two to four factors act. Some of them curve or saturate, where the design has levels to show it, or interact."""
    factors = design.shape[1]
    active = generator.choice(factors, min(generator.integers(2, 5), factors), replace=False)
    slopes = generator.choice([-1, 1], len(active)) * generator.uniform(0.5, 2, len(active))
    can_curve = len(np.unique(design)) > 2
    squares = generator.normal(0, 1.2, len(active)) * (generator.random(len(active)) < 0.4 * can_curve)
    saturates = generator.random(len(active)) < 0.25 * can_curve
    pairs = [(*pair, generator.normal()) for pair in combinations(active, 2) if generator.random() < 0.25]

    def truth(x):
        own = np.where(saturates, 1.4 - 1.2 * np.exp(-0.8 * x[:, active]), x[:, active])
        return 30 + own @ slopes + x[:, active] ** 2 @ squares + sum(size * x[:, a] * x[:, b] for a, b, size in pairs)

    return truth


BENDS = {
    "growth": lambda drive: 10 * np.exp(0.7 * drive),
    "saturation": lambda drive: 90 - 20 * np.exp(-0.6 * drive),
    "threshold": lambda drive: 50 + 30 * np.tanh(1.2 * drive),
    "peak": lambda drive: 20 + 50 * np.exp(-0.4 * (drive - 0.5) ** 2),
}


def bent_truth(generator, design):
    """Two to four factors act together, through a response that no polynomial follows."""
    factors = design.shape[1]
    active = generator.choice(factors, min(generator.integers(2, 5), factors), replace=False)
    slopes = generator.choice([-1, 1], len(active)) * generator.uniform(0.3, 1.2, len(active))
    bend = BENDS[generator.choice(list(BENDS))]
    return lambda x: bend(x[:, active] @ slopes)


TRUTHS = {"additive": additive_truth, "bent": bent_truth}


def peers(factors):
    kernel = ConstantKernel() * Matern(np.full(factors, 2.0), nu=2.5) + WhiteKernel(0.1)
    return [
        make_pipeline(PolynomialFeatures(2), RidgeCV(np.logspace(-4, 3, 20))),
        make_pipeline(PolynomialFeatures(2), LassoCV(cv=4, max_iter=5000)),
        GaussianProcessRegressor(kernel, normalize_y=True),
    ]


def error_ratio(design, some_truth, seed, preset):
    generator = np.random.default_rng(seed)
    truth = some_truth(generator, design)
    x = generator.permutation(design)
    y = truth(x) + generator.normal(0, generator.uniform(0.05, 0.4) * truth(x).std(), len(x))
    fresh = generator.uniform(-1, 1, (FRESH_SETTINGS, x.shape[1]))

    def error(model):
        return np.sqrt(np.mean((model.fit(x, y).predict(fresh) - truth(fresh)) ** 2))

    return error(farina.AutoRegressor(preset=preset, n_jobs=1)) / min(map(error, peers(x.shape[1])))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=30, metavar="N")
    parser.add_argument("--preset", default="default", choices=["quick", "default", "thorough"])
    options = parser.parse_args()
    print_header("design", "runs", *TRUTHS)
    everything = {truth: [] for truth in TRUTHS.values()}
    for name, design in DESIGNS.items():
        for truth, ratios in everything.items():
            ratios += [error_ratio(design, truth, seed, options.preset) for seed in range(options.seeds)]
        print_row(name, len(design), *(geometric_mean(ratios[-options.seeds :]) for ratios in everything.values()))
    print_row("all", "", *map(geometric_mean, everything.values()))


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
