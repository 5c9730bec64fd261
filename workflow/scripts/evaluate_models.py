"""Score every model on the held-out rows."""

from farina.pipeline.workspace import Workspace, readable_json
from farina.search.baselines import Baselines
from farina.search.evaluation import evaluate, headline_metrics
from farina.search.selection import Selections
from farina.tables.problem import Problem
from farina.tables.splitting import Splits


def main(work: Workspace) -> None:
    evaluations = {}
    for part in work.parts:
        evaluation = evaluate(part.read(Problem), part.read(Splits), part.read(Selections), part.read(Baselines))
        part.give(evaluation)
        part.publish("metrics.json", readable_json(evaluation.metrics))
        evaluations[part.folder] = evaluation
    work.publish_beside("metrics.json", readable_json(headline_metrics(evaluations)))
