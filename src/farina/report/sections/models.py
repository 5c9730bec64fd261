"""The models side by side, and the diagnostics of the selected one."""

from functools import partial

from farina.report.document import Block, Blocks, Figure, Folded, Text, fraction, p_value, percent, table
from farina.report.figures import diagnostics as figures
from farina.report.results import Results, model_name
from farina.tables.samples import Column

ERRORS = {
    "r2": ("R²", fraction),
    "rmse": "RMSE",
    "mae": "MAE",
    "mre_percent": "Mean relative error %",
    "error_rate": ("Error rate", percent),
    "mean_recall": ("Mean recall", percent),
    "log_loss": "Log loss",
}


def _contest(results: Results, output: Column) -> Block:
    rows = [
        row
        | {
            "model": model_name(name, output),
            "p": None if name == "selected" else results.p(output, "selected", name),
        }
        for name, row in results.held_out[output.name].items()
        if name != "network" or (results.fitted and results.fitted.model.is_blend)
    ]
    caption = (
        f"{output.label}, on {rows[0]['n']:,} held-out rows. A p below 0.05 means that the difference from the selected"
        " model is larger than the noise."
    )
    return table(caption, rows, {"model": "Model", **ERRORS, "p": ("p", p_value)})


def models(results: Results) -> Blocks:
    assert results.fitted
    yield Text(
        f"Every model is judged by {results.fitted.splits.method}. The selected model is the one in model.json; its"
        " figures cover the whole search that chose it."
    )
    contests = [_contest(results, output) for output in results.outputs]
    yield from contests[:5]
    if contests[5:]:
        yield Folded(f"The other {len(contests) - 5} outputs", contests[5:])
    caption = (
        "The selected model on rows that it has and has not seen. Only the held-out figures tell how well it predicts."
        " Coverage is the share of rows inside their interval."
    )
    yield table(
        caption,
        results.rows("metrics", model="selected"),
        {"output": "Output", "rows": "Rows", "n": "n", **ERRORS, "coverage": ("Coverage", percent)},
    )


def diagnostics(results: Results) -> Blocks:
    if results.numeric_outputs:
        yield Figure(
            "parity",
            "Held-out predictions against measurements, with their fitted line. The dashed line is perfect agreement.",
            partial(figures.parity, results, ["selected"]),
        )
        yield Figure(
            "residuals",
            "Held-out residuals. A pattern here is something that the model misses.",
            partial(figures.residuals, results),
        )
    for count, output in enumerate((output for output in results.outputs if output.levels), 1):
        yield Figure(
            f"confusion_{count}",
            f"Held-out rows by measured and predicted {output.name}.",
            partial(figures.confusion, results, output),
        )
        rows = results.rows("recall", output=output.name)
        recall = table(
            f"How often each {output.name} is recognized.",
            rows,
            {"class": "Class", "rows": "Held-out rows", "recall": ("Recall", percent)},
        )
        yield Folded(f"Recall of each {output.name}", [recall]) if len(rows) > 12 else recall
