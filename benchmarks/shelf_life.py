"""Is the shelf life at an untested temperature right, and does its interval hold? All trials are simulated.

python benchmarks/shelf_life.py [--trials N]

Each trial stores two batches at each of 25, 35 and 45 °C, and measures them 8 times. The shelf life is asked for at
15 °C, and is judged against that of the typical batch.
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from common import print_header, print_row

from farina.analysis.curves.analyzing import analyze_curves
from farina.parallel import one_blas_thread
from farina.study import Curves, Study
from farina.tables.reading import sheet_of
from farina.tables.validation import validate

TEMPERATURES = (25, 35, 45)
UNTESTED = 15
WEEKS = np.array([0, 1, 2, 4, 6, 8, 10, 12])
START = 100
LIMIT = 70
NOISE = 1.5


@dataclass(frozen=True)
class Decay:
    left: Callable[[np.ndarray], np.ndarray]
    """The share, after a time in units of one over the rate."""
    time_to_limit: float


def _weibull(exponent: float) -> Decay:
    return Decay(lambda time: np.exp(-(time**exponent)), (-np.log(LIMIT / START)) ** (1 / exponent))


DECAYS = {
    "order 0": Decay(lambda time: 1 - 0.55 * time, (1 - LIMIT / START) / 0.55),
    "order 1": _weibull(1),
    "Weibull, n = 0.6": _weibull(0.6),
    "Weibull, n = 1.8": _weibull(1.8),
}


def storage_trial(generator, decay: Decay, batch_spread: float) -> tuple[pd.DataFrame, float]:
    """The table, and the true shelf life at the untested temperature."""
    energy = generator.uniform(50, 85) / 8.314e-3
    fastest = generator.uniform(1.1, 1.5) / WEEKS.max()

    def rate(celsius: float) -> float:
        return fastest * np.exp(energy * (1 / (max(TEMPERATURES) + 273.15) - 1 / (celsius + 273.15)))

    curves = []
    for batch, (temperature, _) in enumerate(product(TEMPERATURES, range(2))):
        left = decay.left(WEEKS * rate(temperature) * generator.lognormal(0, batch_spread))
        values = START * left + generator.normal(0, NOISE, len(WEEKS))
        curves.append(pd.DataFrame({"temperature": temperature, "batch": batch, "weeks": WEEKS, "vitamin": values}))
    return pd.concat(curves, ignore_index=True), decay.time_to_limit / rate(UNTESTED)


def estimate(table: pd.DataFrame, group: str | None):
    curves = Curves(time="weeks", limits={"vitamin": LIMIT}, at={"temperature": [str(UNTESTED)]})
    study = Study(
        table="", inputs=["temperature", "weeks"], outputs=["vitamin"], group=group, fit_model=False, curves=curves
    )
    with one_blas_thread():
        found = analyze_curves(validate(study, sheet_of(table))[""], curves, group=group)
    return found.columns[0].limit.times[-1]


def outcome(decay: str, batch_spread: float, is_labelled: bool, seed: int) -> tuple[float, bool, float]:
    table, truth = storage_trial(np.random.default_rng(seed), DECAYS[decay], batch_spread)
    if not is_labelled:
        table = table.sort_values(["temperature", "weeks"])
    found = estimate(table, "batch" if is_labelled else None)
    time, lower, upper = (np.inf if value is None else value for value in (found.time, found.lower, found.upper))
    return abs(time / truth - 1), lower <= truth <= upper, upper / lower if 0 < lower < np.inf else np.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=200, metavar="N")
    trials = parser.parse_args().trials
    print_header("decay", "batches differ by", "batches named", "median error", "inside 90% interval", "upper / lower")
    cases = [*product(DECAYS, (0, 0.1), [True]), *product(["order 1"], (0, 0.1), [False]), ("order 1", 0.25, True)]
    with ProcessPoolExecutor(2) as pool:
        for decay, spread, is_labelled in cases:
            errors, inside, widths = np.array(
                list(pool.map(partial(outcome, decay, spread, is_labelled), range(trials)))
            ).T
            figures = f"{np.median(errors):.1%}", f"{inside.mean():.1%}", f"{np.median(widths):.2f}"
            print_row(decay, f"{spread:.0%}", "yes" if is_labelled else "no", *figures)


if __name__ == "__main__":
    main()
