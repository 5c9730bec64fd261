"""Which inputs matter."""

from functools import partial
from typing import Any

from farina.analysis.sensitivity import MANY_INPUTS
from farina.report.document import Block, Blocks, Figure, Folded, Text, fraction, joined, number, percent, table
from farina.report.figures import sensitivity as figures
from farina.report.results import Results
from farina.tables.samples import Column


def _by_method(results: Results, output: Column) -> Block:
    inputs: dict[str, dict[str, Any]] = {}
    for row in results.rows("sensitivity", output=output.name):
        cells = inputs.setdefault(row["input"], {"input": row["input"]})
        cells[row["method"]] = row["value"]
        if row["method"] == "about_mean":
            cells["spread"] = row.get("sd_over_refits")
        if row["method"] == "sobol_total":
            cells["interval"] = f"{fraction(row['lower'])}\u00a0to\u00a0{fraction(row['upper'])}"
    rows = sorted(inputs.values(), key=lambda cells: (-cells.get("sobol_total", 0), -cells.get("about_mean", 0)))[:15]
    columns = {
        "input": "Input",
        "about_mean": "About the mean",
        "spread": ("SD over refits", partial(number, digits=2)),
        "sobol_first": ("Sobol first", fraction),
        "sobol_total": ("Sobol total", fraction),
    }
    more = {
        "interval": "Its 95% interval",
        "permutation": "Permutation",
        "garson": ("Garson", percent),
        "olden": "Olden",
    }
    return table(f"The leading inputs of {output.label}.", rows, columns | more)


def sensitivity(results: Results) -> Blocks:
    yield Text(
        "About the mean: half the range of the prediction as one input moves over its mean ± 1 SD, or over its"
        " categories. Sobol: the share of the prediction's variance that is due to an input alone (first) or with its"
        " interactions (total), were the inputs independent. Permutation: the rise in held-out RMSE when an input is"
        " shuffled. Garson and Olden read the weights of the single network, and vary much between restarts."
    )
    if correlated := results.rows("correlated_inputs"):
        pairs = [f"{row['input']} (r {row['r']:.2f} with {row['closest']})" for row in correlated]
        yield Text(
            f"Other inputs largely determine {joined(pairs, 4)}. Every method moves such an input alone, into settings"
            " that were never measured, so treat its rank with caution."
        )
    if results.rows("sensitivity", method="sobol_total"):
        yield Figure(
            "sensitivity",
            "Total Sobol indices of the leading inputs.",
            partial(figures.importance, results, "sobol_total", "total Sobol index"),
        )
    else:
        caption = (
            f"The leading inputs, about the mean. With over {MANY_INPUTS} inputs, Sobol indices and permutation are not"
            " computed."
        )
        yield Figure(
            "sensitivity", caption, partial(figures.importance, results, "about_mean", "effect about the mean")
        )
    if results.rows("response_curves") and figures.curve_inputs(results):
        yield Figure(
            "response_curves",
            "Predictions as one input moves and the others stay at their means.",
            partial(figures.response_curves, results),
        )
    tables = [_by_method(results, output) for output in results.outputs]
    if len(tables) > 1:
        yield table(
            "Each input's share of the effects about the mean, averaged over the outputs.",
            results.rows("sensitivity_overall")[:15],
            {"input": "Input", "share": ("Share", percent)},
        )
    yield from [Folded("Every method, output by output", tables)] if len(tables) > 2 else tables
