"""What was tried, and what won."""

from functools import partial

from farina.report import findings
from farina.report.document import Blocks, Figure, Text, fraction, joined, percent, table
from farina.report.figures import diagnostics
from farina.report.figures import search as figures
from farina.report.results import Results, model_name


def _blend(results: Results) -> Blocks:
    rows = results.rows("sweep")
    yield Text(
        "For the final model, the candidates were cross-validated within its training rows, which took"
        f" {sum(row['networks'] for row in rows):,} networks. Each held-out fold had a search of its own."
    )
    yield Figure(
        "sweep",
        "Each candidate's inner error, relative to the best candidate for that output.",
        partial(figures.candidates, results),
    )
    members = [row for row in rows if row["weight"]]
    yield table(
        "The members of the selected model.",
        members,
        {"output": "Output", "candidate": "Member", "weight": ("Weight", percent), "inner_rmse": "Inner RMSE"},
    )


def _starts_verdict(results: Results) -> str:
    gains = [
        o.name for o in results.outputs if findings.verdict(results, o, "genetic_starts", "random_starts") == "better"
    ]
    losses = [
        o.name for o in results.outputs if findings.verdict(results, o, "genetic_starts", "random_starts") == "worse"
    ]
    gain = f"lowers the held-out error of {joined(gains)}" if gains else "gains nothing beyond the noise"
    return (
        f"Against random restarts with the same computing, the genetic search for initial weights {gain}."
        + f" It raises that of {joined(losses)}." * bool(losses)
    )


def _searches(results: Results) -> Blocks:
    searches = results.rows("searches")
    settings = {
        "hidden": "Hidden units",
        "activations": "Activations",
        "steps": "Steps",
        "momenta": "Momenta",
        "validation_loss": "Validation loss",
    }
    columns = {
        "search": ("Search", model_name),
        **settings,
        "networks": "Networks trained",
        "epochs": "Epochs",
        "selected": "Selected",
    }
    yield table(
        "The winner of each search. Per-layer settings end with the output layer; the loss is that of the scaled"
        " outputs.",
        searches,
        columns,
    )
    names = [row["search"] for row in searches]
    if len(names) > 1:
        rows = [results.held_out[output.name][name] for output in results.outputs for name in names]
        errors = {
            "mse": "MSE",
            "nmse": "NMSE",
            "mae": "MAE",
            "min_abs_error": "Least error",
            "max_abs_error": "Greatest error",
            "r": ("r", fraction),
            "error_rate": ("Error rate", percent),
        }
        yield table(
            "The searches side by side, on held-out rows.",
            rows,
            {"output": "Output", "model": ("Search", model_name), **errors},
        )
    if {"sweep", "genetic"} <= set(names) and results.numeric_outputs:
        yield Figure(
            "parity_searches",
            "Held-out predictions of the two searches' winners.",
            partial(diagnostics.parity, results, ["sweep", "genetic"]),
        )
    if "genetic_starts" in names:
        yield Text(_starts_verdict(results))


def search(results: Results) -> Blocks:
    if results.study.network:
        return
    if results.study.sweep:
        caption = f"Validation loss of the {len(results.rows('sweep')):,} candidates of the sweep; lighter is better."
        yield Figure("sweep", caption, partial(figures.sweep, results))
    else:
        yield from _blend(results)
    if results.rows("step_grid"):
        yield Figure(
            "step_grid",
            "Step size and momentum on the sweep's winner. A blank cell diverged.",
            partial(figures.step_grid, results),
        )
    for name, what, loss in (
        ("ga", "the topology", "validation loss"),
        ("initial_weights", "initial weights", "loss before training"),
    ):
        if history := results.rows(name):
            yield Figure(
                name,
                f"The genetic search for {what}. The mean leaves out networks that diverged.",
                partial(figures.fitness, history, loss),
            )
    if results.rows("searches"):
        yield from _searches(results)
