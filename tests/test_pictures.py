"""Figures become the bytes that matplotlib and Pillow would give, whoever asks and however many at once."""

import io
import re
import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from farina.report.figures.canvas import heat_map, legend_below, panels, round_ticks, telling_parts, wrapped
from farina.report.figures.pictures import take_pictures
from farina.report.figures.style import MATPLOTLIB_SETTINGS


def curves():
    figure, (huge, logarithmic, shaded) = panels(3)
    lines = huge.plot([0, 1, 2], [1e9, 4e9, 2e9])
    huge.set(xlabel="time\n(min)", ylabel="cells")
    logarithmic.plot([1, 2], [0.01, 100])
    logarithmic.set(yscale="log", ylabel="loss", xlim=(2.2, 0.9))
    logarithmic.yaxis.set_major_formatter("{x:g}")
    figure.colorbar(shaded.contourf([[0, 1], [2, 3]]), ticks=[0, 1, 2], label="depth")
    legend_below(figure, lines, ["measured"])
    return figure


def cells():
    values = np.array([[0.1, np.nan], [0.9, 0.5]])
    texts = [["0.1", ""], ["0.9", "0.5"]]
    return heat_map(values, ["heat", "time"], ["yield", "$x$"], "share", texts, ("output", "input"))


def opened(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


def texts_in(svg):
    return re.findall(rb">([^<]*)</text>", svg)


def test_a_png_file_knows_its_size_on_paper():
    (picture,) = take_pictures([curves], threads=1)
    image = Image.open(io.BytesIO(picture.png))
    assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert image.width / 300 == pytest.approx(picture.inches, abs=0.01)


@pytest.mark.parametrize("draw", [curves, cells])
def test_a_picture_looks_as_matplotlib_alone_would_draw_it(draw):
    png = io.BytesIO()
    svg = io.BytesIO()
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(MATPLOTLIB_SETTINGS)
        draw().savefig(png, format="png", dpi=300)
        draw().savefig(svg, format="svg")
    (picture,) = take_pictures([draw], threads=1)
    assert texts_in(picture.svg) == texts_in(svg.getvalue())
    np.testing.assert_allclose(opened(picture.png), opened(png.getvalue()), rtol=0, atol=8)


def test_neither_threads_nor_the_callers_settings_change_the_bytes():
    alone = take_pictures([curves, cells], threads=1)
    with matplotlib.rc_context({"font.size": 30, "axes.grid": True}), ThreadPoolExecutor(3) as pool:
        before = matplotlib.rcParams.copy()
        together = list(pool.map(lambda threads: take_pictures([curves, cells], threads), [1, 2, 8]))
        assert matplotlib.rcParams.copy() == before
    assert together == [alone, alone, alone]


def test_a_failed_figure_leaves_matplotlib_usable_and_unchanged():
    before = matplotlib.rcParams.copy()
    with pytest.raises(ZeroDivisionError):
        take_pictures([lambda: 1 / 0], threads=2)
    assert matplotlib.rcParams.copy() == before
    assert len(take_pictures([cells], threads=2)) == 1


def test_letters_that_the_font_lacks_reach_the_svg_without_a_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        (picture,) = take_pictures([lambda: heat_map(np.ones((1, 1)), ["水分"], ["y"], "r")], threads=1)
    assert "水分".encode() in texts_in(picture.svg)


def test_long_names_keep_what_tells_them_apart():
    assert wrapped("whole_kernel_rate", width=13) == "whole_kernel_\nrate"
    assert wrapped("abcdefghijklmnopqrstuvwxyz", width=10, lines=1) == "abcde…wxyz"
    names = [f"firmness of the crumb on day {day} in newtons" for day in (1, 7)]
    assert telling_parts(names, width=20) == ["…day 1 …", "…day 7 …"]


def test_only_several_panels_get_letters():
    assert [panel.texts[0].get_text() for panel in panels(3)[1]] == ["(a)", "(b)", "(c)"]
    assert not panels(1)[1][0].texts


@given(st.floats(-1e4, 1e4), st.floats(0.01, 1e4))
def test_an_axis_has_at_least_three_ticks(low, span):
    ticks = round_ticks(4).tick_values(low, low + span)
    assert 3 <= np.count_nonzero(np.abs(ticks - (low + span / 2)) <= span * 0.500001) <= 8


def test_cells_that_hold_their_values_need_no_color_bar():
    assert len(cells().axes) == 1
    assert len(heat_map(np.eye(2), "ab", "cd", "share").axes) == 2


@pytest.mark.parametrize(("limits", "angle"), [((12400, 22600), 40), ((10, 30), 0)])
def test_long_numbers_slant_under_narrow_panels(limits, angle):
    figure, axes = panels(4, per_row=4)
    axes[0].set_xlim(limits)
    take_pictures([lambda: figure], threads=1)
    assert {label.get_rotation() for label in axes[0].get_xticklabels()} == {angle}
