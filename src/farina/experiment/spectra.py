"""Spectra: many inputs, each very like its neighbor."""

import numpy as np

from farina.records import Floats, Mask
from farina.tables.scaling import fit_scale

LEAST_CHANNELS = 31


def is_spectrum(x: Floats, numeric: Mask) -> bool:
    """Whether the `numeric` ones among the features `x` are a spectrum."""
    channels = x[:, numeric]
    if channels.shape[1] < LEAST_CHANNELS or np.isnan(channels).any():
        return False
    z = fit_scale(channels, "standard", drop_constant=False).apply(channels)
    with_neighbor = (z[:, 1:] * z[:, :-1]).mean(axis=0)
    return bool(np.quantile(with_neighbor, 0.25) > 0.9)
