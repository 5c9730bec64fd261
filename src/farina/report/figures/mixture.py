"""Predictions over a mixture's triangle."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from farina.analysis.optimum import Optimum
from farina.models.model import Model
from farina.records import Floats
from farina.report.figures.canvas import panels, wrapped
from farina.report.figures.optimum import PALE_FROM, mark_chosen
from farina.report.numbers import setting

STEPS = 30
_CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]])


def _lattice() -> Floats:
    """Shares of three components."""
    steps: Floats = np.array([(a, b, STEPS - a - b) for a in range(STEPS + 1) for b in range(STEPS + 1 - a)], float)
    return steps / STEPS


def _frame(panel: Any, labels: list[str]) -> None:
    panel.plot(*_CORNERS[[0, 1, 2, 0]].T, color="black", linewidth=0.6)
    sides = [("left", "top", -4), ("right", "top", -4), ("center", "bottom", 4)]
    for corner, label, (across, up, shift) in zip(_CORNERS, labels, sides, strict=True):
        panel.annotate(label, corner, (0, shift), textcoords="offset points", ha=across, va=up)
    panel.set(aspect="equal", xlim=(-0.03, 1.03), ylim=(-0.12, 1.0))
    panel.set_axis_off()


def triangles(model: Model, given: Floats, optimum: Optimum, trio: list[int], room: float) -> Figure:
    """The components at the places `trio` share `room`; `given` holds the measured recipes."""
    (center,) = optimum.setting.given
    least = np.minimum(np.nanmin(given[:, trio], axis=0), center[trio])
    free = room - least.sum()  # a triangle of pseudo-components, which is all that the least shares leave
    shares = _lattice()
    settings = np.tile(center, (len(shares), 1))
    settings[:, trio] = least + shares * free
    x, y = (shares @ _CORNERS).T
    values = model.decide(model.respond(settings))
    outside = model.excess(settings)
    labels = [
        f"{wrapped(model.encoding.given[k].name, 14, 1)} {setting(float(low + free))}"
        for k, low in zip(trio, least, strict=True)
    ]
    figure, axes = panels(len(optimum.goals.outputs))
    for panel, output in zip(axes, optimum.goals.outputs, strict=False):
        filled = panel.tricontourf(x, y, values[:, optimum.setting.place(output)], 8)
        figure.colorbar(filled, ticks=MaxNLocator(5), shrink=0.8)
        if outside.max() > PALE_FROM:
            panel.tricontourf(x, y, outside, [PALE_FROM, outside.max()], colors="white", alpha=0.6)
        mark_chosen(panel, (center[trio] - least) / max(free, 1e-300) @ _CORNERS)
        _frame(panel, labels)
        panel.set_title(wrapped(output.label, 26))
    return figure
