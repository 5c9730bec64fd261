"""Predict the held-out rows by the mean, by regression and by the yardsticks."""

from farina.experiment.splitting import Splits
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace
from farina.search.baselines import predict_baselines


def main(work: Workspace) -> None:
    for part in work.parts:
        samples = part.read(Experiment).samples
        part.give(predict_baselines(samples, part.read(Splits).judged, threads=work.threads, watcher=part.watcher))
