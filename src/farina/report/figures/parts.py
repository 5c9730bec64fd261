"""The parts of a repeated study, side by side."""

from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, NullFormatter

from farina.report.figures.canvas import COLORS, panels, telling_parts, wrapped
from farina.search.evaluation import OutputEvaluation
from farina.search.history import Contender

MOST_PARTS = 30
MOST_OUTPUTS = 6
_WIDE_RANGE = 100


def errors(evaluated: dict[str, list[OutputEvaluation]]) -> Figure:
    """Each part's held-out error with its interval, in a panel for each output. The keys are the parts' names."""
    names = list(evaluated)[:MOST_PARTS]
    outputs = list({found.output.name: found.output for name in names for found in evaluated[name]}.values())
    figure, axes = panels(min(len(outputs), MOST_OUTPUTS), height=0.6 + 0.15 * len(names), per_row=2)
    for panel, output in zip(axes, outputs, strict=False):
        for place, name in enumerate(names):
            for found in evaluated[name]:
                if found.output.name == output.name:
                    panel.plot(found.error(Contender.SELECTED), place, "o", color=COLORS[0], markersize=4)
                    if spread := found.models[Contender.SELECTED].uncertainty:
                        panel.plot([spread.rmse.lower, spread.rmse.upper], [place, place], color=COLORS[0])
        panel.set_yticks(range(len(names)), telling_parts(names, 28))
        measure = "error rate" if output.levels else "RMSE"
        panel.set(xlabel=wrapped(f"{measure} of {output.label}"), ylim=(len(names) - 0.4, -0.6))
        least, most = panel.dataLim.intervalx
        if most > _WIDE_RANGE * least > 0:  # or one long interval would squeeze all the others
            panel.set_xscale("log")
            panel.xaxis.set(major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter())
        else:
            panel.set_xlim(left=0)
    return figure
