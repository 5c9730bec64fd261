"""Which inputs matter."""

from collections.abc import Callable
from functools import partial

import numpy as np

from farina.analysis.sensitivity import MANY_INPUTS, Sensitivity
from farina.records import Floats
from farina.report.document import Block, Blocks, Figure, Folded, TableColumn, Text, table
from farina.report.figures import sensitivity as figures
from farina.report.numbers import fraction, joined, number, percent
from farina.report.results import PartResults
from farina.tables.samples import Column

MOST_PRINTED_INPUTS = 15


def _by_name(inputs: list[Column], values: Floats | list[str]) -> Callable[[str], object]:
    return dict(zip([column.name for column in inputs], values, strict=True)).get


def _by_method(ranked: Sensitivity, k: int) -> Block:
    about = ranked.about_mean
    columns: list[TableColumn[str]] = [
        TableColumn("Input", lambda name: name),
        TableColumn("About the mean", _by_name(ranked.inputs, about.swing[k])),
    ]
    if about.sd_over_refits is not None:
        spread = _by_name(ranked.inputs, about.sd_over_refits[k])
        columns.append(TableColumn("SD over refits", spread, partial(number, digits=2)))
    order = np.argsort(-about.swing[k], kind="stable")
    if ranked.sobol:
        total = ranked.sobol.total.value[k]
        margins = ranked.sobol.total.margin[k]
        intervals = [
            f"{fraction(a)}\u00a0to\u00a0{fraction(b)}" for a, b in zip(total - margins, total + margins, strict=True)
        ]
        columns.append(TableColumn("Sobol first", _by_name(ranked.inputs, ranked.sobol.first.value[k]), fraction))
        columns.append(TableColumn("Sobol total", _by_name(ranked.inputs, total), fraction))
        columns.append(TableColumn("Its 95% interval", _by_name(ranked.inputs, intervals)))
        order = np.lexsort((-about.swing[k], -total))
    if ranked.permutation is not None:
        columns.append(TableColumn("Permutation", _by_name(ranked.inputs, ranked.permutation[k])))
    columns.append(TableColumn("Garson", _by_name(ranked.network_inputs, ranked.garson[k]), percent))
    columns.append(TableColumn("Olden", _by_name(ranked.network_inputs, ranked.olden[k])))
    names = [ranked.inputs[i].name for i in order] + [column.name for column in ranked.network_inputs]
    leading = list(dict.fromkeys(names))[:MOST_PRINTED_INPUTS]
    return table(f"The leading inputs of {ranked.outputs[k].label}.", leading, columns)


def _overall(ranked: Sensitivity) -> Block:
    shares = ranked.about_mean.shares
    return table(
        "Each input's share of the effects about the mean, averaged over the outputs.",
        ranked.ranking[:MOST_PRINTED_INPUTS],
        [TableColumn("Input", lambda i: ranked.inputs[i].name), TableColumn("Share", lambda i: shares[i], percent)],
    )


def _figures(ranked: Sensitivity) -> Blocks:
    if ranked.sobol:
        caption = "Total Sobol indices of the leading inputs."
        yield Figure("sensitivity", caption, partial(figures.sobol_totals, ranked, ranked.sobol.total))
    else:
        caption = (
            f"The leading inputs, about the mean. With over {MANY_INPUTS} inputs, Sobol indices and permutation are not"
            " computed."
        )
        yield Figure("sensitivity", caption, partial(figures.effects_about_mean, ranked))
    has_numeric_output = any(not output.levels for output in ranked.outputs)
    if ranked.has_curves and has_numeric_output and figures.curve_inputs(ranked):
        caption = (
            "Predictions as one input moves over its mean ± 1 SD, within its measured range,"
            " and the others stay at their means."
        )
        yield Figure("response_curves", caption, partial(figures.response_curves, ranked))


def sensitivity(results: PartResults) -> Blocks:
    ranked = results.get(Sensitivity)
    yield Text(
        "About the mean: half the range of the prediction as one input moves over its mean ± 1 SD, or over its"
        " categories. Sobol: the share of the prediction's variance that is due to an input alone (first) or with its"
        " interactions (total), were the inputs independent. Permutation: the rise in held-out RMSE when an input is"
        " shuffled. Garson and Olden read the weights of the single network, and vary much between restarts."
    )
    if results.experiment.mixture:
        yield Text("As one component of the mixture moves, the others keep their proportions and make up the total.")
    if ranked.correlated:
        pairs = [f"{pair.input} (r {pair.r:.2f} with {pair.closest})" for pair in ranked.correlated]
        yield Text(
            f"Other inputs largely determine {joined(pairs, 4)}. Every method moves such an input alone, into settings"
            " that were never measured, so treat its rank with caution."
        )
    yield from _figures(ranked)
    tables = [_by_method(ranked, k) for k in range(len(ranked.outputs))]
    if len(tables) > 1:
        yield _overall(ranked)
    if len(tables) > 2:
        yield Folded("Every method, output by output", tables)
    else:
        yield from tables
