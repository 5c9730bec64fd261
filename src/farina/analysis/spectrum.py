"""A spectrum among the inputs: where its channels lie, and which regions a model leans on."""

import re
from collections import defaultdict

import numpy as np

from farina.analysis.about_mean import about_mean
from farina.experiment.spectra import LEAST_CHANNELS, is_spectrum
from farina.models.model import Model
from farina.records import Floats, Matrix, Record, Vector
from farina.tables.samples import Column

SMALL_STEP = 0.01  # SD; a channel that moves far alone makes a spectrum that no sample has
SMOOTHED_SHARE = 0.05  # of the channels
REGION_FROM = 0.5  # of the largest effect
MOST_REGIONS = 4
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_UNITS = {"nm": r"(?<![a-z])nm(?![a-z])", "cm⁻¹": r"cm ?\^?[-−⁻][1¹]|/cm", "µm": r"(?<![a-z])[µμu]m(?![a-z])"}


class Channels(Record):
    places: list[int]
    """Among the given columns, in the order of their positions."""
    positions: Vector
    unit: str
    is_numbered: bool
    """Whether the positions come from the headings; otherwise they count the columns."""


class Region(Record):
    first: int
    last: int
    """Both count the channels."""


class Spectrum(Record):
    channels: Channels
    mean: Vector
    effect: Matrix
    """Outputs x channels: the size of the prediction's slope at the mean spectrum times the channel's SD, smoothed."""

    def regions(self, output: int) -> list[Region]:
        """The strongest stretches with at least half of the largest effect, along the spectrum."""
        effect = self.effect[output]
        is_strong = (effect >= REGION_FROM * effect.max()) & (effect > 0)
        edges = np.flatnonzero(np.diff(is_strong, prepend=False, append=False)).reshape(-1, 2).tolist()
        strongest = sorted(edges, key=lambda edge: -effect[slice(*edge)].max())[:MOST_REGIONS]
        return [Region(first=start, last=end - 1) for start, end in sorted(strongest)]


def _named_alike(columns: list[Column]) -> list[int]:
    """The largest family of numeric columns whose names differ only in numbers; failing that, all numeric ones."""
    numeric = [k for k, column in enumerate(columns) if not column.levels]
    families = defaultdict(list)
    for k in numeric:
        families[_NUMBER.sub("0", columns[k].name)].append(k)
    largest: list[int] = max(families.values(), key=len, default=[])
    return largest if len(largest) >= LEAST_CHANNELS else numeric


def _numbers_in(names: list[str]) -> Floats | None:
    """The number that tells the names apart, if there is one."""
    for texts in zip(*map(_NUMBER.findall, names), strict=False):
        numbers = np.array([float(text.replace(",", ".")) for text in texts])
        if len(set(numbers)) == len(names):
            return numbers
    return None


def find_channels(columns: list[Column], given: Floats) -> Channels | None:
    """None unless the `given` values of the `columns` hold a spectrum."""
    places = _named_alike(columns)
    values = given[:, places]
    complete = values[~np.isnan(values).any(axis=1)]
    if len(complete) < 2 or not is_spectrum(complete, np.ones(len(places), bool)):
        return None
    names = [columns[k].name for k in places]
    numbers = _numbers_in(names)
    if numbers is None:
        return Channels(places=places, positions=np.arange(1.0, len(places) + 1), unit="", is_numbered=False)
    unit = next((unit for unit, pattern in _UNITS.items() if re.search(pattern, names[0].lower())), "")
    order = np.argsort(numbers)
    return Channels(places=[places[k] for k in order], positions=numbers[order], unit=unit, is_numbered=True)


def _smoothed(values: Floats) -> Floats:
    window = np.ones(2 * round(SMOOTHED_SHARE * len(values) / 2) + 1)
    means: Floats = np.convolve(values, window, "same") / np.convolve(np.ones(len(values)), window, "same")
    return means


def spectrum_of(model: Model, given: Floats) -> Spectrum | None:
    """What `model` makes of a spectrum among `given`, its training rows' inputs. None if they hold no spectrum."""
    channels = find_channels(model.encoding.given, given)
    if channels is None:
        return None
    slopes = about_mean(model, given, points=2, reach=SMALL_STEP).swing[:, channels.places] / SMALL_STEP
    mean = np.nanmean(given[:, channels.places], axis=0)
    return Spectrum(channels=channels, mean=mean, effect=np.array(list(map(_smoothed, slopes))))
