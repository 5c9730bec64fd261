"""Rows of error figures, as several sections print them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from farina.metrics import ClassMetrics, Metrics, RegressionMetrics
from farina.report.document import TableColumn
from farina.report.numbers import fraction, number, percent
from farina.search.evaluation import OutputEvaluation


@dataclass(frozen=True)
class Score:
    """One model's figures for one output."""

    found: OutputEvaluation
    model: str
    metrics: Metrics
    rows: str = "held-out"
    coverage: float | None = None
    part: str = ""

    @staticmethod
    def held_out(found: OutputEvaluation, model: str) -> "Score":
        return Score(found, model, found.models[model].metrics)


def of_numbers(
    heading: str, value: Callable[[RegressionMetrics], float | None], show: Callable[[Any], str] = number
) -> TableColumn[Score]:
    return TableColumn(heading, lambda s: value(s.metrics) if isinstance(s.metrics, RegressionMetrics) else None, show)


def of_classes(
    heading: str, value: Callable[[ClassMetrics], float], show: Callable[[Any], str] = number
) -> TableColumn[Score]:
    return TableColumn(heading, lambda s: value(s.metrics) if isinstance(s.metrics, ClassMetrics) else None, show)


OUTPUT: TableColumn[Score] = TableColumn("Output", lambda score: score.found.output.name)
ERROR_RATE = of_classes("Error rate", lambda metrics: metrics.error_rate, percent)
ERRORS = [
    of_numbers("R²", lambda metrics: metrics.r2, fraction),
    of_numbers("RMSE", lambda metrics: metrics.rmse),
    of_numbers("MAE", lambda metrics: metrics.mae),
    of_numbers("Mean relative error %", lambda metrics: metrics.mre_percent),
    ERROR_RATE,
    of_classes("Mean recall", lambda metrics: metrics.mean_recall, percent),
    of_classes("Log loss", lambda metrics: metrics.log_loss),
]
