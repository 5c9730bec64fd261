"""The sizes, colors and type that all figures share."""

from typing import Any

SINGLE = 3.5  # inches: a journal's column of 90 mm
DOUBLE = 7.1  # inches: its page of 180 mm
COLORS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999"]  # Okabe and Ito
MARKERS = "os^DvP<>"
GRAY = "#666666"
CHARACTER_WIDTH = 0.065  # inches, on average

MATPLOTLIB_SETTINGS: dict[Any, Any] = {
    "font.size": 7.5,
    "axes.titlesize": 8,
    "axes.titley": 1.0,  # spares matplotlib measuring every axis to place the title
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={COLORS})",
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 7),
    "figure.constrained_layout.hspace": 0.07,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3,
    "text.hinting": "no_hinting",  # fitting letters to pixels takes time, and does not show at 300 dpi
    "text.parse_math": False,  # a $ in a column's name is a dollar sign
    "svg.fonttype": "none",
    "svg.hashsalt": "farina",
}
