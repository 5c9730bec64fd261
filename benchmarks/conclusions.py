"""Is the reported error the one that fresh samples or batches show, and do the intervals hold there?

python benchmarks/conclusions.py [KIND ...] [--seeds N]

The ratio is the median over seeds, and should lie between 1/1.5 and 1.5. The shares are means over seeds, and should
be 80% or more.
"""

import argparse
import contextlib
import json
import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_header, print_row
from lab_tables import FRESH_ROWS, KINDS, LabTable, repeated

import farina
from farina.pipeline.new_study import propose_model, write_study
from farina.pipeline.project import Project

WORKERS = 2
GENERATIONS = 40  # enough for two or three factors


@dataclass(frozen=True)
class Outcome:
    ratio: float
    """The reported RMSE over that on fresh rows."""
    coverage: float
    coverage_at_optimum: float | None


class FarEnoughError(Exception):
    """Ends a run before its exports and its report."""


def stop_before_exports(progress: farina.Progress) -> None:
    if progress.stage == "export_model":
        raise FarEnoughError


def run_in(folder: Path, lab: LabTable) -> Path:
    """The folder of the results."""
    table = folder / "lab.csv"
    lab.table.to_csv(table, index=False)
    options = lab.options_with_goal
    if lab.aim:
        options["optimize"] = {"generations": GENERATIONS}
    started = write_study(Project(folder), table, propose_model(table, options), name=None, force=False)
    with contextlib.suppress(FarEnoughError):
        farina.run(started.file, cores=1, progress=stop_before_exports)
    return folder / "results" / "lab"


def share_inside(values, predictions: pd.DataFrame, output: str) -> float:
    inside = (predictions[f"{output}_lower"] <= values) & (values <= predictions[f"{output}_upper"])
    return float(inside.mean())


def coverage_at_optimum(lab: LabTable, results: Path) -> float | None:
    if lab.measure is None:
        return None
    optimum = pd.read_csv(results / "tables" / "optimum.csv")
    if optimum.empty:  # no recommendation counts as a miss
        return 0.0
    confirmations = repeated(optimum, FRESH_ROWS)
    return share_inside(lab.measure(confirmations), confirmations, lab.output)


def judge(lab: LabTable, results: Path) -> Outcome:
    reported = json.loads((results / "metrics.json").read_text())[lab.output]["selected"]["rmse"]
    fresh = lab.fresh()
    predictions = farina.load(results / "model.json").predict(fresh)
    errors = (predictions[f"{lab.output}_predicted"] - fresh[lab.output]).to_numpy()
    return Outcome(
        ratio=float(reported / np.sqrt(np.mean(errors**2))),
        coverage=share_inside(fresh[lab.output], predictions, lab.output),
        coverage_at_optimum=coverage_at_optimum(lab, results),
    )


def outcome_of(kind: str, seed: int) -> Outcome | None:
    """None if Farina refuses the table or its fresh rows."""
    lab = KINDS[kind](np.random.default_rng(seed))
    with tempfile.TemporaryDirectory() as folder:
        try:
            return judge(lab, run_in(Path(folder), lab))
        except farina.FarinaError as error:
            print(f"{kind}, seed {seed}: {error}", file=sys.stderr)
            return None


def mean_share(shares: list[float | None]) -> str:
    if None in shares:
        return ""
    return f"{np.mean(shares):.0%}"


def print_kind(kind: str, attempts: list[Outcome | None]) -> None:
    outcomes = [outcome for outcome in attempts if outcome is not None]
    refused = len(attempts) - len(outcomes)
    name = kind.replace("_", " ")
    if not outcomes:
        print_row(name, "", "", "", refused)
        return
    ratio = np.median([outcome.ratio for outcome in outcomes])
    coverage = mean_share([outcome.coverage for outcome in outcomes])
    at_optimum = mean_share([outcome.coverage_at_optimum for outcome in outcomes])
    print_row(name, f"{ratio:.2f}", coverage, at_optimum, refused)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"default: all of {', '.join(KINDS)}")
    parser.add_argument("--seeds", type=int, default=20, metavar="N")
    arguments = parser.parse_args()
    if unknown := [kind for kind in arguments.kinds if kind not in KINDS]:
        parser.error(f"there is no kind {', '.join(unknown)}")

    print_header("kind", "reported RMSE / fresh RMSE", "inside 90% intervals", "at the optimum", "refused")
    with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool:
        for kind in arguments.kinds or KINDS:
            print_kind(kind, list(pool.map(partial(outcome_of, kind), range(arguments.seeds))))


if __name__ == "__main__":
    main()
