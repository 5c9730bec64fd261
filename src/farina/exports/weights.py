"""A single network's weights and scalings as table rows, at full precision."""

from farina.models.model import Model
from farina.models.steps import Chain, Dense, Unscale
from farina.tables.scaling import Scale
from farina.tables.writing import Rows


def _chain_rows(steps: Chain, names: list[str], outputs: list[str]) -> Rows:
    rows: Rows = []
    layers = [step for step in steps if isinstance(step, Dense)]
    for step in steps:
        if isinstance(step, Scale):
            names = [names[k] for k in step.columns]
            stage = {"layer": "input scaling", "function": "(x - offset) / divisor"}
            rows += [
                {**stage, "unit": name, "from": part, "value": float(getattr(step, part)[k])}
                for k, name in enumerate(names)
                for part in ("offset", "divisor")
            ]
        elif isinstance(step, Dense):
            number = 1 + next(k for k, layer in enumerate(layers) if layer is step)
            units = (
                outputs
                if step is layers[-1] and len(outputs) == len(step.bias)
                else [f"unit {number}.{k + 1}" for k in range(len(step.bias))]
            )
            for unit, bias, weights in zip(units, step.bias, step.weights, strict=True):
                pairs = zip(["bias", *names], [bias, *weights], strict=True)
                rows += [
                    {
                        "layer": f"layer {number}",
                        "function": step.function,
                        "unit": unit,
                        "from": name,
                        "value": float(value),
                    }
                    for name, value in pairs
                ]
            names = units
        elif isinstance(step, Unscale):
            stage = {
                "layer": "output scaling" if rows and rows[-1]["layer"].startswith("layer") else "rescaling",
                "function": f"{step.function}(x * factor + offset)".removeprefix("linear"),
            }
            rows += [
                {**stage, "unit": name, "from": part, "value": float(getattr(step, part)[k])}
                for k, name in enumerate(names)
                for part in ("factor", "offset")
            ]
        else:
            rows.append({"layer": step.step, "function": "as in equations.txt"})
    return rows


def response_names(network: Model, chain: str) -> list[str]:
    return [
        level for output in network.outputs if chain in ("", output.name) for level in output.levels or [output.name]
    ]


def weight_rows(network: Model) -> Rows:
    features = network.encoding.feature_names
    return [
        {"network": name or "all outputs", **row}
        for name, steps in network.chains().items()
        for row in _chain_rows(steps, features, response_names(network, name))
    ]
