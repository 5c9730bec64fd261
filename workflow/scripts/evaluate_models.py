"""Score every model on the held-out rows."""

from farina.experiment.splitting import Splits
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace, readable_json
from farina.search.baselines import Baselines
from farina.search.evaluation import evaluate, headline_metrics
from farina.search.selection import Selections


def main(work: Workspace) -> None:
    evaluations = {}
    for part in work.parts:
        evaluation = evaluate(part.read(Experiment), part.read(Splits), part.read(Selections), part.read(Baselines))
        part.give(evaluation)
        part.publish("metrics.json", readable_json(evaluation.metrics))
        evaluations[part.folder] = evaluation
    work.publish_beside("metrics.json", readable_json(headline_metrics(evaluations)))
