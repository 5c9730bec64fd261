"""Summaries and correlations; for the whole table, also trends and group comparisons."""

from farina.analysis.curves.results import CurveAnalysis
from farina.analysis.statistics import describe_table
from farina.experiment.structure import Experiment
from farina.pipeline.workspace import Workspace, readable_json


def main(work: Workspace) -> None:
    settings = work.settings
    description = describe_table(
        work.whole.read(Experiment).sound_problem,
        trends=settings.trends,
        comparisons=settings.comparisons,
        group=settings.group,
        block=settings.surface_block,
        with_correlations=settings.fit_model,
    )
    work.whole.give(description)
    if not settings.fit_model:
        metrics = description.headline_metrics()
        if curves := work.whole.find(CurveAnalysis):
            metrics = curves.beside(metrics)
        work.publish_beside("metrics.json", readable_json(metrics))
    for part in work.repeats:
        part.give(describe_table(part.read(Experiment).sound_problem))
