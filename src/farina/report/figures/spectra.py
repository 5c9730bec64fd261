"""Figures along a spectrum."""

import math
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from farina.analysis.spectrum import Channels, Spectrum
from farina.analysis.statistics import Correlation
from farina.records import Floats
from farina.report.figures.canvas import COLORS, GRAY, legend_below, panels, wrapped
from farina.tables.samples import Column

MOST_SPECTRA = 30
MOST_OUTPUTS = 6
_MOST_POINTS = 300  # of a measured spectrum
_AXES = {"nm": "wavelength (nm)", "µm": "wavelength (µm)", "cm⁻¹": "wavenumber (cm⁻¹)"}


def _along(panel: Any, channels: Channels, label: str) -> None:
    plain = "channel, as numbered in the headings" if channels.is_numbered else "channel"
    panel.set(xlim=channels.positions[[0, -1]], xlabel=_AXES.get(channels.unit, plain), ylabel=label)


def measured(channels: Channels, inputs: list[Column], given: Floats, pairs: list[Correlation]) -> Figure:
    """Spectra spread evenly over the table's rows, and each channel's correlation with each output."""
    outputs = list(dict.fromkeys(pair.output for pair in pairs))[:MOST_OUTPUTS]
    figure, axes = panels(2 if outputs else 1, height=1.9)
    rows = given[:: math.ceil(len(given) / MOST_SPECTRA), channels.places]
    every = math.ceil(len(channels.places) / _MOST_POINTS)
    lines = [np.column_stack([channels.positions, row])[::every] for row in rows]
    axes[0].add_collection(LineCollection(lines, color=COLORS[0], linewidth=0.5, alpha=0.6))
    axes[0].autoscale_view()
    _along(axes[0], channels, inputs[channels.places[0]].unit_beside_name or "measured value")
    if outputs:
        r = {(pair.input, pair.output): pair.r for pair in pairs}
        handles = []
        for output in outputs:
            values = [r.get((inputs[k].name, output), np.nan) for k in channels.places]
            handles += axes[1].plot(channels.positions, values)
        axes[1].axhline(0, color=GRAY, linewidth=0.7)
        _along(axes[1], channels, "Pearson's r" if len(outputs) > 1 else wrapped(f"Pearson's r with {outputs[0]}"))
        if len(outputs) > 1:
            legend_below(figure, handles, outputs)
    return figure


def regions(spectrum: Spectrum, outputs: list[Column]) -> Figure:
    """For each output, the mean spectrum and each channel's effect, with the regions that matter shaded."""
    shown = outputs[:MOST_OUTPUTS]
    positions = spectrum.channels.positions
    half_gap = np.median(np.diff(positions)) / 2
    figure, axes = panels(2 * len(shown), height=1.7, per_row=2)
    for k, output in enumerate(shown):
        mean, effect = axes[2 * k : 2 * k + 2]
        mean.plot(positions, spectrum.mean, color="black")
        _along(mean, spectrum.channels, "mean spectrum")
        effect.plot(positions, spectrum.effect[k])
        effect.set_ylim(bottom=0)
        _along(effect, spectrum.channels, wrapped(f"effect on {output.label}", 26))
        for region in spectrum.regions(k):
            ends = positions[region.first] - half_gap, positions[region.last] + half_gap
            for panel in (mean, effect):
                panel.axvspan(*ends, color=COLORS[1], alpha=0.3, linewidth=0)
    return figure
