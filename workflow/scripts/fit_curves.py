"""Equations over time, their rates, and the time to each limit."""

from farina.analysis.curves.analyzing import analyze_curves
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace


def main(work: Workspace) -> None:
    settings = work.settings
    assert settings.curves
    problem = work.whole.read(Experiment).sound_problem
    found = analyze_curves(problem, settings.curves, group=settings.group, seed=settings.seed, watcher=work.watcher)
    work.whole.give(found)
