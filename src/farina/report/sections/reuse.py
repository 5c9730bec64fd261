"""What is needed to use the model elsewhere, and to prove where it came from."""

from functools import partial

from farina.exports.code import equations as written_out
from farina.exports.tracing import trace
from farina.exports.weights import response_names
from farina.report.document import Blocks, Figure, Folded, Text
from farina.report.figures.network import diagram
from farina.report.methods import methods_paragraph
from farina.report.results import PartResults
from farina.report.sections.weights import layer_equations, weight_tables

MOST_PAPER_EQUATIONS = 2500  # characters; longer ones go into the supplement


def equations(results: PartResults) -> Blocks:
    network = results.selection.network
    text = (
        "In export/, equations.txt and weights.csv hold the network at full precision, with its encoding and both"
        " scalings. The selected model itself is there as model.xlsx, model.py and model.m."
    )
    if results.selection.is_blend:
        text = (
            "The selected model is a blend, too large to print; this is the best single network, whose error is listed"
            f" under Models. {text}"
        )
    yield Text(text)
    yield from layer_equations(network)
    output, steps = next(iter(network.chains().items()))
    subject = f"The network of {output}" if output else "The network"
    yield Figure(
        "network",
        f"{subject}. Blue weights are positive, orange ones negative, and thicker is larger.",
        partial(diagram, steps, network.encoding.feature_names, response_names(network, output)),
    )
    tables = weight_tables(network)
    if not tables:
        yield Text("The network has too many weights to print; equations.txt and weights.csv hold them all.")
        return
    in_full = written_out(trace(network, predictions_only=True))
    yield Folded("Equations", [Text(in_full, "code")], is_for_paper=len(in_full) <= MOST_PAPER_EQUATIONS)
    yield Folded("Weights and scalings, to six digits", tables)


def methods(results: PartResults) -> Blocks:
    yield Text(methods_paragraph(results))


def provenance(results: PartResults) -> Blocks:
    record = results.provenance
    items = [*record.files.items(), ("settings", record.settings), ("code", record.code), ("seed", record.seed)]
    packages = ", ".join(f"{name} {version}" for name, version in record.packages.items())
    yield Text("farina audit recomputes this study from these and compares every file.")
    yield Text("\n".join(f"{name}: {value}" for name, value in items), "code")
    yield Text(f"Hashes are SHA-256. Packages: {packages}.")
