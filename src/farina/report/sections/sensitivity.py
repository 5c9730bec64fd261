"""Which inputs matter."""

from collections.abc import Callable
from functools import partial

import numpy as np

from farina.analysis.sensitivity import MANY_INPUTS, Sensitivity
from farina.records import Floats
from farina.report.document import Block, Blocks, Figure, Folded, TableColumn, Text, csv_files, table
from farina.report.figures import sensitivity as figures
from farina.report.figures import spectra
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
    if ranked.sobol:
        total = ranked.sobol.total.value[k]
        margins = ranked.sobol.total.margin[k]
        intervals = [
            f"{fraction(a)}\u00a0to\u00a0{fraction(b)}" for a, b in zip(total - margins, total + margins, strict=True)
        ]
        columns.append(TableColumn("Sobol first", _by_name(ranked.inputs, ranked.sobol.first.value[k]), fraction))
        columns.append(TableColumn("Sobol total", _by_name(ranked.inputs, total), fraction))
        columns.append(TableColumn("Its 95% interval", _by_name(ranked.inputs, intervals)))
    if ranked.permutation is not None:
        columns.append(TableColumn("Permutation", _by_name(ranked.inputs, ranked.permutation[k])))
    columns.append(TableColumn("Garson", _by_name(ranked.network_inputs, ranked.garson[k]), percent))
    columns.append(TableColumn("Olden", _by_name(ranked.network_inputs, ranked.olden[k])))
    order = np.argsort(-ranked.ranking_for(k).values, kind="stable")
    names = [ranked.inputs[i].name for i in order] + [column.name for column in ranked.network_inputs]
    leading = list(dict.fromkeys(names))[:MOST_PRINTED_INPUTS]
    return table(
        f"The leading inputs of {ranked.outputs[k].label}.", leading, columns, sources=csv_files("sensitivity")
    )


def _overall(ranked: Sensitivity) -> Block:
    shares = ranked.about_mean.shares
    return table(
        "Each input's share of the effects about the mean, averaged over the outputs.",
        ranked.ranking[:MOST_PRINTED_INPUTS],
        [TableColumn("Input", lambda i: ranked.inputs[i].name), TableColumn("Share", lambda i: shares[i], percent)],
        sources=csv_files("sensitivity_overall"),
    )


def _ranking_caption(ranked: Sensitivity) -> str:
    has_one_output = len(ranked.outputs) == 1
    if ranked.ranks_by_sobol:
        caption = "The leading inputs by their total Sobol indices, as in the summary."
        return caption + (" Lines are 95% intervals." if has_one_output else "")
    caption = "The leading inputs by their effects about the mean, as in the summary."
    if has_one_output and ranked.about_mean.sd_over_refits is not None:
        caption += " Lines are the SD over refits of the model."
    if ranked.sobol is None:
        caption += f" With over {MANY_INPUTS} inputs, Sobol indices and permutation are not computed."
    return caption


def _regions(ranked: Sensitivity) -> Blocks:
    if ranked.spectrum:
        caption = (
            "The regions of the spectrum that the selected model leans on, shaded. A channel's effect is the slope of"
            " the prediction at the mean spectrum, times that channel's SD, averaged with its neighbors."
        )
        if len(ranked.outputs) > spectra.MOST_OUTPUTS:
            caption += f" The first {spectra.MOST_OUTPUTS} outputs are drawn."
        draw = partial(spectra.regions, ranked.spectrum, ranked.outputs)
        yield Figure("spectrum_regions", caption, draw, csv_files("spectrum"))


def _figures(ranked: Sensitivity) -> Blocks:
    if len(ranked.separate_inputs) > 1:
        draw = partial(figures.importance, ranked)
        yield Figure("sensitivity", _ranking_caption(ranked), draw, csv_files("sensitivity"))
    if curves := figures.curves_to_draw(ranked):
        caption = (
            "Predictions as each leading input moves over the middle of its measured range (its mean ± 1 SD), while the"
            " others stay at their means."
        )
        if len(curves) < sum(not output.levels for output in ranked.outputs):
            caption += f" The first {len(curves)} outputs are drawn."
        draw = partial(figures.response_curves, ranked, curves)
        yield Figure("response_curves", caption, draw, csv_files("response_curves"))


def sensitivity(results: PartResults) -> Blocks:
    ranked = results.get(Sensitivity)
    yield from _regions(ranked)
    yield Text(
        "About the mean: half the range of the prediction as one input moves over its mean ± 1 SD, or over its"
        " categories. Sobol: the share of the prediction's variance that is due to an input alone (first) or with its"
        " interactions (total), were the inputs independent. Permutation: the rise in held-out RMSE when an input is"
        " shuffled. Garson and Olden read the weights of the single network, and vary much between restarts."
    )
    if results.experiment.mixture:
        yield Text("As one component of the mixture moves, the others keep their proportions and make up the total.")
    if ranked.correlated and not ranked.spectrum:
        pairs = [f"{pair.input} (r {pair.r:.2f} with {pair.closest})" for pair in ranked.correlated]
        yield Text(
            f"Other inputs largely determine {joined(pairs, 4)}. Every method moves such an input alone, into settings"
            " that were never measured, so treat its rank with caution."
        )
    yield from _figures(ranked)
    tables = [_by_method(ranked, k) for k in range(len(ranked.outputs))]
    if len(tables) > 1 and not ranked.spectrum:
        yield _overall(ranked)
    if len(tables) > 2 or ranked.spectrum:
        yield Folded("Every method, output by output", tables)
    else:
        yield from tables
