"""Each job from a simulated table to its report, through the command, Snakemake, Python and the app.

Python and the app are timed in a process that has done a job before; the app from the click until the report shows.
Planning is no stage, so Snakemake has no part in it. It needs Chromium.
"""

import contextlib
import shlex
import shutil
import sys
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from common import ROOT, print_header, print_row, run_measured, seconds, simulated_table
from trials import Kind, simulated_trial
from waiting import IMPORT

import farina
from farina.planning.batches import MAX_MEASURED

sys.path.insert(0, str(ROOT / "tests"))

from browsing import chromium
from clicking import opened, serving


@dataclass(frozen=True)
class Job:
    """In the app's words."""

    question: str
    picks: dict[str, list[str]]
    action: str


PREDICT = Job("Predict", {"What do you want to predict?": ["y"]}, "Fit the model")
OPTIMIZE = Job("Find the best setting", {"What matters": ["y"]}, "Find the setting")
COMPARE = Job(
    "Compare treatments",
    {"What did you measure?": ["y"], "Which columns hold the treatments?": ["a", "b"]},
    "Compare them",
)
CURVES = Job("Follow curves", {"What did you follow?": ["MR"]}, "Fit the curves")


def drying_curves(temperatures, speeds):
    settings = product(np.linspace(40, 80, temperatures), np.arange(1, speeds + 1), range(0, 240, 20))
    table = pd.DataFrame(settings, columns=["temperature", "air", "time"])
    rate = 0.015 * 2 ** ((table.temperature - 60) / 20) * table.air**0.2
    noise = np.random.default_rng(0).normal(0, 0.005, len(table))
    return table.assign(MR=(np.exp(-((rate * table.time) ** 1.1)) + noise).round(4))


CASES = {
    "predict, 45 × 5": (PREDICT, simulated_table(45, 5, seed=11)),
    "predict, 2,500 × 9": (PREDICT, simulated_table(2500, 9, seed=12)),
    "best setting, 45 × 5": (OPTIMIZE, simulated_table(45, 5, seed=13)),
    "best setting, 350 × 7": (OPTIMIZE, simulated_table(350, 7, seed=17)),
    "best setting, 900 × 9": (OPTIMIZE, simulated_table(900, 9, seed=14)),
    "compare, 3 × 4 treatments": (COMPARE, simulated_trial(Kind.FACTORIAL, 15, (3, 4), effects=2.0)),
    "compare, 6 × 25 treatments": (COMPARE, simulated_trial(Kind.FACTORIAL, 16, (6, 25), effects=2.0)),
    "30 drying curves": (CURVES, drying_curves(5, 6)),
    "180 drying curves": (CURVES, drying_curves(9, 20)),
}


def by_clicking(tab, job, name, table):
    """The seconds, and the command that the page shows."""
    tab.home().bring(name, table.to_csv(index=False).encode())
    tab.ask(job.question)
    for group, columns in job.picks.items():
        tab.pick(group, *columns)
    tab.page.wait_for_timeout(2000)  # for the preview of the last click
    command = tab.command()
    return seconds(lambda: tab.run(job.action), 1), shlex.split(command)


def without_the_app(command, name, table, folder):
    table.to_csv(folder / name, index=False)
    by_command = run_measured(command, folder)[0]
    shutil.rmtree(folder / "results")
    by_snakemake = run_measured(["snakemake", "-s", ROOT / "Snakefile", "--cores", "2"], folder)[0]
    shutil.rmtree(folder / "results")
    (study,) = (folder / "studies").iterdir()
    with contextlib.chdir(folder):
        return by_command, by_snakemake, seconds(lambda: farina.run(study), 1)


def plan_by_clicking(tab, factors):
    tab.home().click("Plan an experiment")
    tab.arrives_at("plan")
    for k in range(1, factors + 1):
        if not tab.group(f"Factor {k}").count():
            tab.click("Add a factor")
        for label, text in {"Name": f"x{k}", "from": 0, "to": 10}.items():
            tab.type(label, text, within=f"Factor {k}")
    tab.type("Name", "y", within="Result 1")
    tab.type("Name of the experiment", f"plan_{factors}")
    tab.page.wait_for_timeout(5000)  # for the preview of the last entry
    command = shlex.split(tab.command())

    def make():
        tab.click("Make the run sheet")
        tab.arrives_at("study").says("Make the runs")

    return seconds(make, 1), command


def time_design(tab, factors):
    by_app, command = plan_by_clicking(tab, factors)
    with tempfile.TemporaryDirectory() as folder:
        by_command = run_measured(command, folder)[0]
    ranges = {f"x{k}": (0, 10) for k in range(factors)}
    return by_command, "", seconds(lambda: farina.design_runs(ranges), 1), by_app


def time_next(tab, scratch, name, table):
    """Of the study that was clicked last."""

    def propose():
        tab.click("Propose the next runs")
        tab.says("these runs")

    tab.tab("Runs")
    by_app = seconds(propose, 1)
    by_command = run_measured(["farina", "next", Path(name).stem], scratch)[0]
    ranges = {column: (table[column].min(), table[column].max()) for column in table.columns[:-1]}
    return by_command, "", seconds(lambda: farina.next_runs(table, ranges, {"y": "maximize"}), 1), by_app


def main(scratch):
    print_header("job", "command", "Snakemake", "Python", "app", "one import time")
    with serving(scratch) as address, chromium() as browser, opened(browser, address) as tab:
        warm_up = (None, (OPTIMIZE, simulated_table(50, 3)))
        for k, (label, (job, table)) in enumerate([warm_up, *CASES.items()]):
            name = f"table_{k}.csv"
            by_app, command = by_clicking(tab, job, name, table)
            with tempfile.TemporaryDirectory() as folder:
                others = without_the_app(command, name, table, Path(folder))
            if label:
                print_row(label, *others, by_app, run_measured(IMPORT, scratch)[0])
            if job is OPTIMIZE and len(table) <= MAX_MEASURED:
                times = time_next(tab, scratch, name, table)
                if label:
                    print_row(label.replace("best setting", "next runs"), *times, run_measured(IMPORT, scratch)[0])
        for factors in (3, 8):
            print_row(f"design, {factors} factors", *time_design(tab, factors), run_measured(IMPORT, scratch)[0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
