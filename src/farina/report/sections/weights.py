"""A single network's weights as printed tables, and the equations that they go into."""

from itertools import groupby

from farina.exports.weights import Layer, NetworkWeights, network_weights
from farina.models.model import Model
from farina.report.document import Block, Text, TextTable
from farina.report.numbers import number

MAX_PRINTED_WEIGHTS = 2500
MAX_PRINTED_UNITS = 150  # in one table
DIGITS = 6


def layer_equations(network: Model) -> list[Block]:
    """Each network in a line, layer by layer, as a paper gives it."""
    lines = [f"Network of {chain.name}: {_in_one_line(chain)}" for chain in network_weights(network)]
    key = (
        "x holds the inputs, with a category as a column of 0 or 1 for each level, and y the outputs. W1 and b1 are the"
        " weights and biases of layer 1, and so on. A prediction beyond an output's bounds is set to the bound."
    )
    return [Text("\n".join(lines), "code"), Text(key)]


def _in_one_line(chain: NetworkWeights) -> str:
    """One equation serves a run of like steps without weights."""
    formulas = [layer.formula for layer, _ in groupby(chain.layers)]
    names = ["x", *(f"h{k}" for k in range(len(formulas) - 1)), "y"]
    steps = [f"{names[k + 1]} = {formula.format(names[k])}" for k, formula in enumerate(formulas)]
    return ";  ".join(step.replace(" ", "\N{NO-BREAK SPACE}") for step in steps)


def weight_tables(network: Model) -> list[Block]:
    """A table for each layer and scaling of `network`; none if it is too large to print."""
    chains = network_weights(network)
    if sum(map(_printed_size, chains)) > MAX_PRINTED_WEIGHTS:
        return []
    blocks: list[Block] = []
    for chain in chains:
        previous = None
        for layer in chain.layers:
            if layer.units:
                blocks.append(_layer_table(chain.name, layer))
            elif layer != previous:  # one sentence serves a run of like steps, such as each output's softmax
                step = f"a step '{layer.name}' follows, which the equations spell out"
                blocks.append(Text(f"Network of {chain.name}: {step}."))
            previous = layer
    return blocks


def _printed_size(chain: NetworkWeights) -> int:
    """A step without weights counts as one."""
    return sum(max(len(layer.units) * len(layer.sources), 1) for layer in chain.layers)


def _layer_table(network: str, layer: Layer) -> TextTable:
    caption = f"Network of {network}, {layer.name}: {layer.function}."
    if len(layer.units) > MAX_PRINTED_UNITS:
        caption += f" The first {MAX_PRINTED_UNITS} of {len(layer.units):,} rows; export/weights.csv holds them all."
    rows = []
    for unit in layer.units[:MAX_PRINTED_UNITS]:
        values = [number(value, digits=DIGITS) for value in unit.values]
        rows.append([unit.name, *values])
    numeric = [False] + [True] * len(layer.sources)
    return TextTable(caption, ["", *layer.sources], rows, numeric)
