"""Score every model on the held-out rows."""

from farina.pipeline.jobs import Job
from farina.search.evaluation import evaluate, for_plots, headline_metrics
from farina.search.outcomes import Baselines


def main(job: Job) -> None:
    metrics = {}
    for part in job.parts:
        selections = [part.selection(k) for k in range(len(part.splits.fits))]
        baselines = part.read("work/baselines.json", Baselines)
        result = evaluate(part.problem.samples, part.problem.table.rows, part.splits, selections, baselines)
        part.write_json("metrics.json", result.metrics)
        part.write_tables(result.tables, for_report={"predictions": for_plots(result.tables["predictions"])})
        metrics[part.folder] = result.metrics
    job.write_beside("metrics.json", headline_metrics(metrics))
