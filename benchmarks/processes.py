"""Simulated processes with a known best setting. They need no Farina, so that peers can run them too."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import qmc

NOISE = 0.03  # of each output's range
SOLVENTS = ["water", "ethanol", "acetone"]


@dataclass(frozen=True)
class Process:
    """Every factor runs from 0 to 1, and every output is to be raised."""

    name: str
    numbers: int
    formula: Callable
    """From a row for each number, and the solvent's index, to the output or a tuple of them."""
    has_category: bool = False

    @property
    def factors(self):
        factors = {f"x{k}": (0.0, 1.0) for k in range(self.numbers)}
        return factors | {"solvent": SOLVENTS} if self.has_category else factors

    def _values(self, x, solvents):
        return np.atleast_2d(self.formula(x.T, solvents)).T

    def truth(self, settings):
        solvents = settings.solvent.map(SOLVENTS.index).to_numpy(int) if self.has_category else 0
        return self._values(settings[[f"x{k}" for k in range(self.numbers)]].to_numpy(float), solvents)

    def spread_out(self, runs, seed):
        points = qmc.LatinHypercube(self.numbers + 1, rng=seed).random(runs)
        settings = pd.DataFrame(points[:, :-1]).add_prefix("x")
        if self.has_category:
            settings["solvent"] = np.array(SOLVENTS)[(points[:, -1] * len(SOLVENTS)).astype(int)]
        return settings

    @cached_property
    def survey(self):
        settings = self.spread_out(100_000, seed=0)
        return settings, self.truth(settings)

    @cached_property
    def extremes(self):
        """Each output's least and greatest value."""
        settings, values = self.survey
        best = values.max(axis=0)
        for output, row in enumerate(values.argmax(axis=0)):
            start = settings.iloc[row]
            solvent = SOLVENTS.index(start.solvent) if self.has_category else 0
            polished = minimize(
                lambda x, k=output, s=solvent: -self._values(x[None], np.array([s]))[0, k],
                start.iloc[: self.numbers].to_numpy(float),
                bounds=[(0, 1)] * self.numbers,
            )
            best[output] = max(best[output], -polished.fun)
        return values.min(axis=0), best

    def scaled_truth(self, settings):
        """From 0 at the worst to 1 at the best."""
        least, most = self.extremes
        return (self.truth(settings) - least) / (most - least)

    def measured(self, settings, generator):
        values = self.scaled_truth(settings)
        noisy = 100 * (values + generator.normal(0, NOISE, values.shape))
        return settings.reset_index(drop=True).join(pd.DataFrame(noisy).add_prefix("y"))


def _bump(x, center, widths):
    return np.exp(-sum(((own - c) / w) ** 2 for own, c, w in zip(x, center, widths, strict=False)) / 2)


def _extraction(x, _):
    extracted = 1 - np.exp(-np.exp(2.5 * x[0] - 0.5) * (0.1 + x[1]))
    intact = np.exp(-0.9 * np.exp(5 * (x[0] - 1)) * (0.1 + x[1]) * 3)
    return extracted * intact * np.exp(-((x[2] - 0.65) ** 2) / 0.2) * (0.15 + x[3]) / (0.4 + x[3])


def _fermentation(x, _):
    sugar = x[0] / (0.15 + x[0] + 1.6 * x[0] ** 2)
    return sugar * _bump(x[1:], [0.35, 0.7], [0.3, 0.35]) * (1 + 0.4 * x[3])


def _solvents(x, solvent):
    best_heat = np.array([0.8, 0.45, 0.25])[solvent]
    return np.array([0.7, 1.0, 0.85])[solvent] * _bump(x, [best_heat, 0.7, 0.3], [0.35, 0.5, 0.6])


def _dome(x, _):
    a, b, c, d = x - np.array([[0.7], [0.35], [0.6], [0.85]])
    return -(2 * a**2 + 1.2 * b**2 + 0.8 * c**2 + 0.4 * d**2 + 1.2 * a * b - 0.5 * c * d)


def _two_peaks(x, _):
    return _bump(x, [0.2, 0.75, 0.7], [0.2] * 3) + 0.7 * _bump(x, [0.7, 0.3, 0.4], [0.3] * 3)


def _ridge(x, _):
    return _bump([x[0] + x[1], x[2]], [1.05, 0.4], [0.22, 0.45]) * (0.6 + 0.4 * x[0] - 0.1 * x[3])


def _saturation(x, _):
    return np.prod((0.1 + x[:3]) / (0.35 + x[:3]), axis=0) * (1 - 0.9 * (x[3] - 0.4) ** 2)


def _cliff(x, _):
    return (x[0] + 0.6 * x[1] + 0.4) * expit(25 * (1.05 - x[0] - 0.5 * x[1])) - (x[2] - 0.3) ** 2


ONE_GOAL = [
    Process("peak", 3, lambda x, _: _bump(x, [0.72, 0.3, 0.55], [0.22, 0.25, 0.35])),
    Process("two peaks", 3, _two_peaks),
    Process("ridge", 4, _ridge),
    Process("saturation", 5, _saturation),
    Process("cliff", 4, _cliff),
    Process("idle factors", 6, lambda x, _: _bump(x[[1, 3, 4]], [0.3, 0.8, 0.5], [0.3, 0.3, 0.45])),
    Process("dome", 4, _dome),
    Process("extraction", 4, _extraction),
    Process("fermentation", 5, _fermentation),
    Process("category", 3, _solvents, has_category=True),
]
TWO_GOALS = [
    Process("two bumps", 3, lambda x, _: (_bump(x, [0.25, 0.4, 0.6], [0.4] * 3), _bump(x, [0.8, 0.6, 0.6], [0.4] * 3))),
    Process("yield and cost", 4, lambda x, _: (_extraction(x, 0), -(0.3 + x[0]) * (0.2 + x[1]) - 0.4 * x[3])),
    Process("dome and growth", 4, lambda x, _: (_dome(x, 0), _fermentation(x, 0))),
]
