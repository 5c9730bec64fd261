"""Rendering figures to bytes that never vary."""

import base64
import io
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from farina.report.figures.layout import settle_layout
from farina.report.figures.style import MATPLOTLIB_SETTINGS

DPI = 300

_PNG_COMPRESSION = 3  # of 9; higher levels take much longer and save little
_MATPLOTLIB = threading.Lock()  # its settings belong to the whole process


@dataclass(frozen=True)
class Picture:
    """A figure as the content of two files, with its width and height in inches."""

    svg: bytes
    png: bytes
    inches: float
    height: float = 0.0

    @property
    def base64(self) -> str:
        """The SVG file, for a page to embed."""
        return base64.b64encode(self.svg).decode()


def take_pictures(draws: Sequence[Callable[[], Figure]], threads: int) -> list[Picture]:
    """Draw figures in Farina's style, and render them.

    Calls from several threads take turns, and matplotlib's settings are left as they were found.

    Parameters
    ----------
    draws
        A function for each figure, which makes it.
    threads
        With more than one, a second thread compresses each PNG file while this one goes on. More cannot help,
        since matplotlib holds the interpreter's lock. The bytes are the same either way.
    """
    drawn = []
    pngs: list[Future[bytes]] = []
    with _farina_style(), ThreadPoolExecutor(1) as second_thread:
        for draw in draws:
            figure = draw()
            pngs.append(second_thread.submit(_png_file, _pixels(figure)))
            # The pixels of two figures at most are held, and with one thread, nothing is done meanwhile.
            wait(pngs[:-1] if threads > 1 else pngs)
            drawn.append((_svg_file(figure), figure.get_figwidth(), figure.get_figheight()))
            FigureCanvasAgg(figure)  # a blank canvas frees the pixels now, and not at the next garbage collection
    return [Picture(svg, png.result(), width, height) for (svg, width, height), png in zip(drawn, pngs, strict=True)]


@contextmanager
def _farina_style() -> Iterator[None]:
    # A user's own matplotlibrc would change the bytes. The backend is not used, and would not be restored.
    defaults = {name: value for name, value in matplotlib.rcParamsDefault.items() if name != "backend"}
    with _MATPLOTLIB, matplotlib.rc_context(defaults | MATPLOTLIB_SETTINGS):
        # The SVG file leaves letters that the font lacks to the viewer. This filter concerns only Farina's figures,
        # and it stays, because taking it back (as catch_warnings does) would undo other threads' filters too.
        warnings.filterwarnings("ignore", "Glyph .* missing", module=r"farina\.report\.")
        yield


def _pixels(figure: Figure) -> NDArray[np.uint8]:
    figure.set_dpi(DPI)
    canvas: Any = FigureCanvasAgg(figure)  # its methods have no types
    settle_layout(figure, canvas.get_renderer())
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def _png_file(pixels: NDArray[np.uint8]) -> bytes:
    """Pillow compresses outside the interpreter's lock, so this gains from a thread of its own."""
    image = Image.fromarray(pixels).convert("RGB")  # figures are opaque, and three channels pack faster than four
    file = io.BytesIO()
    image.save(file, format="png", dpi=(DPI, DPI), compress_level=_PNG_COMPRESSION)
    return file.getvalue()


def _svg_file(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()
