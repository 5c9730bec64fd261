"""What is needed to use the model elsewhere, and to prove where it came from."""

from functools import partial

from farina.analysis.about_mean import typical_row
from farina.experiment.splitting import Splits
from farina.exports import CalculatorScript
from farina.exports.code import equations as written_out
from farina.exports.tracing import trace
from farina.exports.weights import response_names
from farina.report.document import Blocks, Calculator, Figure, Folded, InputField, Text
from farina.report.figures.network import diagram
from farina.report.methods import methods_paragraph
from farina.report.results import PartResults
from farina.report.sections.weights import layer_equations, weight_tables

MAX_SCRIPT = 2_500_000  # characters
MOST_PAPER_EQUATIONS = 2500  # characters; longer ones go into the supplement


def calculator(results: PartResults) -> Blocks:
    model = results.selection.model
    script = results.get(CalculatorScript).script
    if len(script) > MAX_SCRIPT:
        return
    columns = model.encoding.given
    typical = typical_row(columns, results.experiment.sound_samples.given[results.get(Splits).final.train])
    fields = [
        InputField(column.label, value, {column.text(code): code for code in known or []})
        for column, value, known in zip(columns, typical, model.known_levels, strict=True)
    ]
    yield Text("Type a sample's inputs. The selected model runs in this page, and agrees with farina predict.")
    yield Calculator(fields, script)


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
