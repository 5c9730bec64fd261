"""How a sweep's winner learned, and how it fits each set of rows."""

from dataclasses import dataclass
from functools import partial

from farina.metrics import RegressionMetrics
from farina.report.document import Block, Blocks, Figure, TableColumn, csv_files, table
from farina.report.figures.parities import by_set
from farina.report.figures.search import error_by_epoch
from farina.report.numbers import fraction
from farina.report.results import PartResults
from farina.search.learning import Learning, RowSet

MOST_CURVES = 12
MOST_PARITY_ROWS = 6


@dataclass(frozen=True)
class _Fit:
    output: str
    rows: RowSet
    metrics: RegressionMetrics
    intercept: float | None


def _first(shown: int, count: int, file: str) -> str:
    return f" The first {shown} of {count} outputs; tables/{file} holds them all." if count > shown else ""


def _curves(results: PartResults, found: Learning) -> Block:
    has_classes = any(output.levels for output in results.problem.outputs)
    loss = "loss" if has_classes else "mean squared error"
    caption = f"The {loss} of the scaled outputs by epoch. The circle marks the epoch whose weights were kept."
    if any(RowSet.TEST in curve.losses for curve in found.curves):
        caption += " The test error was measured afterwards, and decided nothing."
    training = results.study.training
    if training and training.algorithm == "bayes":
        caption += " Under Bayesian regularization this last training needs no validation rows."
    caption += _first(MOST_CURVES, len(found.curves), "error_by_epoch.csv")
    return Figure(
        "error_by_epoch",
        caption,
        partial(error_by_epoch, found.curves[:MOST_CURVES], loss),
        sources=csv_files("error_by_epoch"),
    )


def _parities(found: Learning) -> Block:
    caption = "The network's predictions for each set of rows, with the fitted line, and the line of equality dashed."
    if any(RowSet.CROSS_VALIDATED in parity.sets for parity in found.parities):
        caption += " In place of a test set, each row is predicted by the network of the fold that held it out."
    caption += _first(MOST_PARITY_ROWS, len(found.parities), "parity_by_set.csv")
    return Figure(
        "parity_by_set", caption, partial(by_set, found.parities[:MOST_PARITY_ROWS]), sources=csv_files("parity_by_set")
    )


def _fits(found: Learning) -> Block:
    fits = [
        _Fit(parity.output.label, name, own.metrics, own.intercept)
        for parity in found.parities
        for name, own in parity.sets.items()
    ]
    columns: list[TableColumn[_Fit]] = [
        TableColumn("Output", lambda fit: fit.output),
        TableColumn("Set", lambda fit: fit.rows.value),
        TableColumn("Rows", lambda fit: fit.metrics.n),
        TableColumn("R", lambda fit: fit.metrics.r, fraction),
        TableColumn("R²", lambda fit: fit.metrics.r2, fraction),
        TableColumn("RMSE", lambda fit: fit.metrics.rmse),
        TableColumn("Slope", lambda fit: fit.metrics.slope),
        TableColumn("Intercept", lambda fit: fit.intercept),
    ]
    caption = (
        "The fit in each set of rows. R is the correlation; R² also counts bias, and so is not its square. Only test or"
        " cross-validated rows tell how well new samples are predicted."
    )
    return table(caption, fits, columns, sources=csv_files("fit_by_set"))


def learning(results: PartResults) -> Blocks:
    found = results.find(Learning)
    if found is None:
        return
    yield _curves(results, found)
    if found.parities:
        yield _parities(found)
        yield _fits(found)
