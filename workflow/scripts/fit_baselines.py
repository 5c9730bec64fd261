"""Predict the held-out rows by the mean, by regression and by the yardsticks."""

from farina.pipeline.workspace import Workspace
from farina.search.baselines import predict_baselines
from farina.tables.problem import Problem
from farina.tables.splitting import Splits


def main(work: Workspace) -> None:
    for part in work.parts:
        samples = part.read(Problem).samples
        part.give(predict_baselines(samples, part.read(Splits).judged, threads=work.threads, watcher=part.watcher))
