"""What is needed to use the model elsewhere, and to prove where it came from."""

from functools import partial

from farina.analysis.sensitivity import typical_row
from farina.exports.code import equations as written_out
from farina.exports.tracing import trace
from farina.exports.weights import response_names
from farina.report.document import Blocks, Calculator, Figure, Folded, Text
from farina.report.figures.search import diagram
from farina.report.methods import methods_paragraph
from farina.report.results import Results
from farina.report.sections.weights import weight_tables

MAX_SCRIPT = 2_500_000


def calculator(results: Results) -> Blocks:
    assert results.fitted
    model = results.fitted.model
    if len(results.fitted.calculator) > MAX_SCRIPT or not model.domain:
        return
    columns, given = model.encoding.given, results.problem.samples.given[results.fitted.splits.fits[-1].train]
    fields = [
        {"label": column.label, "value": value, "levels": {(column.levels or [])[code]: code for code in known or []}}
        for column, value, known in zip(columns, typical_row(columns, given), model.domain.levels, strict=True)
    ]
    yield Text("Type a sample's inputs. The selected model runs in this page, and agrees with farina predict.")
    yield Calculator(fields, results.fitted.calculator)


def equations(results: Results) -> Blocks:
    assert results.fitted
    network = results.fitted.network
    which = (
        "The selected model is a blend, too large to print; this is the best single network, whose error is listed"
        " under Models. " * network.is_blend
    )
    yield Text(
        f"{which}The equations include the encoding and both scalings, at full precision; export/ holds them as"
        " equations.txt and weights.csv. The selected model itself is there as model.xlsx, model.py and model.m."
    )
    name, steps = next(iter(network.chains().items()))
    responses = response_names(network, name)
    caption = (
        f"The network{f' of {name}' * bool(name)}. Blue weights are positive, orange ones negative, and thicker is"
        " larger."
    )
    yield Figure("network", caption, partial(diagram, steps, network.encoding.feature_names, responses))
    if tables := weight_tables(network):
        yield Folded("Equations", [Text(written_out(trace(network, predictions_only=True)), "code")])
        yield Folded("Weights and scalings, to six digits", tables)


def methods(results: Results) -> Blocks:
    assert results.fitted
    yield Text(methods_paragraph(results, results.fitted.splits.method))


def provenance(results: Results) -> Blocks:
    record = results.provenance
    items = {**record["files"], "settings": record["settings"], "code": record["code"], "seed": str(record["seed"])}
    yield Text("farina audit recomputes this study from these and compares every file.")
    yield Text("\n".join(f"{name}: {value}" for name, value in items.items()), "code")
    yield Text(
        "Hashes are SHA-256. Packages:"
        f" {', '.join(f'{name} {version}' for name, version in record['packages'].items())}."
    )
