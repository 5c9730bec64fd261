"""Principal axes that are the same on every machine."""

import numpy as np

from farina.records import Floats

_NO_SPREAD = 1e-7  # relative to the largest
_TIED = 1e-5  # relative to each other


def principal_axes(z: Floats) -> tuple[Floats, Floats]:
    """The singular values of `z` that are not zero, and a row for each one's axis.

    LAPACK leaves each axis's sign to chance, and the rotation of those whose values are tied, as a designed
    experiment's are. Both are settled here by fixed, irregular weights on the columns.
    """
    _, spreads, axes = np.linalg.svd(z, full_matrices=False)
    has_spread = spreads > _NO_SPREAD * spreads.max(initial=0)
    spreads = spreads[has_spread]
    axes = axes[has_spread]
    weights = np.cos(np.arange(z.shape[1]))
    starts = np.flatnonzero(spreads[1:] < (1 - _TIED) * spreads[:-1]) + 1
    for tied in np.split(np.arange(len(spreads)), starts):
        if len(tied) > 1:
            rotation = np.linalg.eigh((axes[tied] * weights) @ axes[tied].T).eigenvectors
            axes[tied] = rotation.T @ axes[tied]
    return spreads, axes * np.sign(axes @ weights)[:, None]
