"""Figures of which inputs matter."""

import numpy as np
from matplotlib.figure import Figure

from farina.report.figures.canvas import COLORS, heat_map, legend_below, panels, telling_parts, wrapped
from farina.report.figures.data import strongest
from farina.report.results import Results


def importance(results: Results, method: str, label: str) -> Figure:
    inputs, outputs, cells = strongest(results.rows("sensitivity", method=method), "value")
    values = np.array([[cells[source, output]["value"] for output in outputs] for source in inputs])
    if len(outputs) > 1:
        values = values if method == "sobol_total" else values / np.maximum(values.max(axis=0), 1e-300)
        return heat_map(values, inputs, outputs, label, np.char.mod("%.2f", values), cmap="Blues", vmin=0, vmax=1)
    figure, (panel,) = panels(1, height=0.6 + 0.17 * len(inputs))
    rows = [cells[source, outputs[0]] for source in inputs]
    panel.barh(
        range(len(rows)),
        values[:, 0],
        xerr=[row.get("upper", row["value"]) - row["value"] for row in rows],
        error_kw={"linewidth": 0.8},
    )
    panel.set_yticks(range(len(rows)), telling_parts(inputs, 24))
    panel.set(xlabel=label, ylim=(len(rows) - 0.4, -0.6))
    return figure


def curve_inputs(results: Results) -> list[str]:
    numeric = {column.name for column in results.problem.roles.encoding.given if not column.levels}
    return [row["input"] for row in results.rows("sensitivity_overall") if row["input"] in numeric][:7]


def response_curves(results: Results) -> Figure:
    (figure, axes), handles = panels(len(results.numeric_outputs), height=2.0), {}
    for panel, output in zip(axes, results.numeric_outputs, strict=False):
        for k, name in enumerate(curve_inputs(results)):
            curve = [row["predicted"] for row in results.rows("response_curves", output=output.name, input=name)]
            (handles[name],) = panel.plot(
                np.linspace(-1, 1, len(curve)), curve, color=COLORS[k], linestyle=("-", "--", "-.")[k % 3]
            )
        panel.set(xlabel="input, in SD from its mean", title=wrapped(output.label), xticks=[-1, 0, 1])
    legend_below(figure, list(handles.values()), list(handles))
    return figure
