"""How a learner sees the inputs: standardized, and perhaps unskewed or reduced."""

import numpy as np

from farina.models.steps import Chain, Dense, Snv, Unskew, run
from farina.records import Floats, Indices, Mask
from farina.tables.scaling import Scale, fit_scale

WIDE = 30  # numeric inputs, beyond which they are reduced
COMPONENTS = 15
SCREENED = 20
CATEGORY_DIVISOR = 0.7  # two categories then lie two standard deviations apart


def _filled(x: Floats) -> Floats:
    scale = fit_scale(x, "standard", drop_constant=False)
    return np.where(np.isnan(x), scale.fill, x)


def is_spectrum(x: Floats, numeric: Mask) -> bool:
    """Many columns, each very like its neighbor."""
    if numeric.sum() <= WIDE or np.isnan(x[:, numeric]).any():
        return False
    z = fit_scale(x[:, numeric], "standard", drop_constant=False).apply(x[:, numeric])
    return bool(np.quantile((z[:, 1:] * z[:, :-1]).mean(axis=0), 0.25) > 0.9)


def skewed_columns(x: Floats, numeric: Mask) -> Indices:
    z = fit_scale(x, "standard", drop_constant=False).apply(x)
    return np.flatnonzero(numeric & ((z * z * z).mean(axis=0) > 1) & (numeric.sum() <= WIDE))


def _unskew(x: Floats, numeric: Mask) -> Chain:
    x, columns = _filled(x), skewed_columns(x, numeric)
    origin = x[:, columns].min(axis=0)
    widths = [np.quantile(above[above > 0], 0.1) for above in (x[:, columns] - origin).T]
    return [Unskew(columns=columns, origin=origin, width=np.array(widths))] if len(columns) else []


def _reduce(z: Floats, y: Floats, numeric: Mask, whiten: bool) -> Dense:
    """Principal components where a few hold nearly everything; otherwise the inputs most related to the output."""
    numbers, labels = z[:, numeric], np.eye(z.shape[1])[~numeric]
    sample = numbers[:2000]
    _, values, axes = np.linalg.svd(sample, full_matrices=False)
    count = min(WIDE if whiten else COMPONENTS, max(len(z) // 4, 1), int((values > 1e-6 * values[0]).sum()))
    if numbers.shape[1] <= WIDE or np.square(values[:count]).sum() > 0.9 * np.square(values).sum():
        # Usually halfway to whitening: faint components carry much of a spectrum's information, and most of its noise.
        axes = axes[:count] / values[:count, None] ** (1 if whiten else 0.5)
        axes *= np.sign(axes @ np.cos(np.arange(axes.shape[1])))[:, None] / (sample @ axes.T).std(axis=0).mean()
    else:
        centered, curved = y - y.mean(axis=0), np.square(numbers) - 1
        relevance = np.square(numbers.T @ centered) + np.square(curved.T @ centered) / (2 + curved.var(axis=0)[:, None])
        axes = np.eye(numbers.shape[1])[np.sort(np.argsort(-relevance.sum(axis=1), kind="stable")[:SCREENED])]
    weights = np.zeros((len(axes), z.shape[1]))
    weights[:, numeric] = axes
    return Dense(weights=np.vstack([weights, labels]), bias=np.zeros(len(weights) + len(labels)))


def fit_view(
    x: Floats,
    y: Floats,
    numeric: Mask,
    *,
    unskew: bool = False,
    snv: bool = False,
    whiten: bool = False,
    reduce: bool = True,
    gain: float = 1.0,
) -> tuple[Chain, Scale]:
    """The steps, and among them the scaling, which tells the columns that were kept."""
    steps: Chain = [Snv(columns=np.flatnonzero(numeric))] if snv else []
    if unskew:
        steps += _unskew(x, numeric)
    x = run(steps, x)
    scale = fit_scale(x, "standard")
    numeric = numeric[scale.columns]
    scale = scale.model_copy(update={"divisor": np.where(numeric, scale.divisor, CATEGORY_DIVISOR)})
    if (reduce and numeric.sum() > WIDE) or (whiten and numeric.sum() > 1):
        reduction = _reduce(scale.apply(x), y, numeric, whiten)
        return [*steps, scale, reduction.model_copy(update={"weights": reduction.weights * gain})], scale
    return [*steps, scale.model_copy(update={"divisor": scale.divisor / gain})], scale
