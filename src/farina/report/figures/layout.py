"""Laying a figure out once.

Left alone, matplotlib chooses an axis's ticks, formats them and measures them a dozen times: in both passes of the
layout, and again for each file format.
"""

from matplotlib.axis import Axis, XAxis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator
from matplotlib.transforms import ScaledTranslation

from farina.report.figures.style import CHARACTER_WIDTH

_BESIDE_PANEL = 0.6  # inches, for the other axis's ticks and title
_ROUNDING = 1e-10  # of an axis's range; a tick that far outside still shows


def settle_layout(figure: Figure, renderer: RendererBase) -> None:
    """Give everything in `figure` its final place, as `renderer` measures it. Nothing may be added afterwards."""
    for panel in figure.axes:
        if panel.get_aspect() != "auto":  # its limits may follow its shape
            continue
        if panel.name == "3d":  # it places its own ticks and titles
            continue
        for axis in (panel.xaxis, panel.yaxis):
            # Other locators choose their ticks by the length of the axis, which the layout has yet to decide.
            if type(axis.get_major_locator()) in (MaxNLocator, FixedLocator):
                is_numbered_across = axis is panel.xaxis and isinstance(axis.get_major_locator(), MaxNLocator)
                _fix_ticks(axis)
                if is_numbered_across:
                    _slant_if_crowded(axis, figure)
                _fix_title(axis, figure, renderer)
    engine = figure.get_layout_engine()
    if engine:
        engine.execute(figure)
    figure.set_layout_engine(None)


def _fix_ticks(axis: Axis) -> None:
    """Keep the ticks that are in view, with their present texts."""
    formatter = axis.get_major_formatter()
    places = list(axis.get_majorticklocs())
    texts = formatter.format_ticks(places)
    low, high = sorted(axis.get_view_interval())
    slack = _ROUNDING * (high - low)
    shown = [k for k, place in enumerate(places) if low - slack <= place <= high + slack]
    fixed = FixedFormatter([texts[k] for k in shown])
    fixed.set_offset_string(formatter.get_offset())  # a shared factor, such as 1e9
    axis.set_major_locator(FixedLocator([places[k] for k in shown]))
    axis.set_major_formatter(fixed)


def _slant_if_crowded(axis: Axis, figure: Figure) -> None:
    """Long numbers under a narrow panel would run into each other."""
    grid = axis.axes.get_gridspec()
    texts = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
    if grid and len(texts) > 1:
        room = figure.get_figwidth() / grid.ncols - _BESIDE_PANEL
        if (len(texts) + 1) * max(map(len, texts)) * CHARACTER_WIDTH > room:
            axis.set_tick_params(labelrotation=40)


def _fix_title(axis: Axis, figure: Figure, renderer: RendererBase) -> None:
    """Tie the axis's title to the panel's edge, at the distance that the ticks' texts need."""
    if not axis.get_label_text():
        axis.set_label_coords(0, 0)  # or matplotlib would measure the ticks to place nothing
        return
    axis.get_tightbbox(renderer)  # places the title
    x, y = axis.label.get_position()  # a share of the axis along it, and pixels across it
    panel = axis.axes
    edge = 0 if axis.get_label_position() in ("bottom", "left") else 1
    edge_x, edge_y = panel.transAxes.transform((edge, edge))
    if isinstance(axis, XAxis):
        distance = ScaledTranslation(0, (y - edge_y) / figure.dpi, figure.dpi_scale_trans)
        axis.set_label_coords(x, edge, panel.transAxes + distance)
    else:
        distance = ScaledTranslation((x - edge_x) / figure.dpi, 0, figure.dpi_scale_trans)
        axis.set_label_coords(edge, y, panel.transAxes + distance)
