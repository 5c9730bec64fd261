"""How a learner sees the inputs: standardized, and perhaps unskewed or reduced."""

from dataclasses import dataclass

import numpy as np

from farina.models.axes import principal_axes
from farina.models.steps import Chain, Dense, Snv, Unskew, run
from farina.records import Floats, Indices, Mask
from farina.tables.scaling import Scale, fit_scale

WIDE = 30  # numeric inputs, beyond which they are reduced
COMPONENTS = 15
SCREENED = 20
CATEGORY_DIVISOR = 0.7  # two categories then lie two standard deviations apart
NETWORK_GAIN = 0.6  # puts standardized inputs at about [-1, 1], which Nguyen-Widrow starts assume
ROWS_FOR_COMPONENTS = 2000


@dataclass(frozen=True, kw_only=True)
class InputTreatment:
    unskew: bool = False
    snv: bool = False
    decorrelate: bool = False
    reduce: bool = True
    """If there are over `WIDE` numeric inputs."""
    gain: float = 1.0


def standardization(x: Floats, numeric: Mask) -> Scale:
    """Numbers become z-scores; a category is centered, but its spread does not depend on how rare it is."""
    scale = fit_scale(x, "standard")
    return scale.model_copy(update={"divisor": np.where(numeric[scale.columns], scale.divisor, CATEGORY_DIVISOR)})


def _z_scores(x: Floats) -> Floats:
    return fit_scale(x, "standard", drop_constant=False).apply(x)


def skewed_columns(x: Floats, numeric: Mask) -> Indices:
    if numeric.sum() > WIDE:
        return np.arange(0)
    z = _z_scores(x)
    skewness = (z * z * z).mean(axis=0)
    return np.flatnonzero(numeric & (skewness > 1))


def _unskewing(x: Floats, numeric: Mask) -> Chain:
    columns = skewed_columns(x, numeric)
    if not len(columns):
        return []
    means = fit_scale(x, "standard", drop_constant=False).fill
    skewed = np.where(np.isnan(x), means, x)[:, columns]
    origin = skewed.min(axis=0)
    widths = [np.quantile(above[above > 0], 0.1) for above in (skewed - origin).T]
    return [Unskew(columns=columns, origin=origin, width=np.array(widths))]


def _components(numbers: Floats, decorrelate: bool) -> Floats | None:
    """None if many columns are not summed up by a few components."""
    sample = numbers[:ROWS_FOR_COMPONENTS]
    spreads, axes = principal_axes(sample)
    rank = int((spreads > 1e-6 * spreads[0]).sum())
    count = min(WIDE if decorrelate else COMPONENTS, max(len(numbers) // 4, 1), rank)
    holds_nearly_all = np.square(spreads[:count]).sum() > 0.9 * np.square(spreads).sum()
    if numbers.shape[1] > WIDE and not holds_nearly_all:
        return None
    # Usually halfway to whitening: faint components carry much of a spectrum's information, and most of its noise.
    scaled: Floats = axes[:count] / spreads[:count, None] ** (1 if decorrelate else 0.5)
    scaled /= (sample @ scaled.T).std(axis=0).mean()
    return scaled


def _most_related(numbers: Floats, y: Floats) -> Floats:
    """Rows of the identity that pick the inputs with the strongest straight or curved relation to the output."""
    centered = y - y.mean(axis=0)
    curved = np.square(numbers) - 1
    relevance = np.square(numbers.T @ centered) + np.square(curved.T @ centered) / (2 + curved.var(axis=0)[:, None])
    strongest = np.argsort(-relevance.sum(axis=1), kind="stable")[:SCREENED]
    return np.eye(numbers.shape[1])[np.sort(strongest)]


def _reduction(z: Floats, y: Floats, numeric: Mask, treatment: InputTreatment) -> Dense:
    """Fewer numbers, followed by the categories as they are."""
    axes = _components(z[:, numeric], treatment.decorrelate)
    if axes is None:
        axes = _most_related(z[:, numeric], y)
    of_numbers = np.zeros((len(axes), z.shape[1]))
    of_numbers[:, numeric] = axes
    weights = np.vstack([of_numbers, np.eye(z.shape[1])[~numeric]])
    return Dense(weights=weights * treatment.gain, bias=np.zeros(len(weights)))


def treat_inputs(treatment: InputTreatment, x: Floats, y: Floats, numeric: Mask, scale: Scale) -> Chain:
    """The steps from the features `x` to what a learner sees.

    `scale` standardizes `x`. It is measured anew only where a transformation comes before it.
    """
    steps: Chain = []
    if treatment.snv:
        steps.append(Snv(columns=np.flatnonzero(numeric)))
    if treatment.unskew:
        steps += _unskewing(x, numeric)
    if steps:
        x = run(steps, x)
        scale = standardization(x, numeric)
    numeric = numeric[scale.columns]
    is_reduced = treatment.reduce and numeric.sum() > WIDE
    is_decorrelated = treatment.decorrelate and numeric.sum() > 1
    if is_reduced or is_decorrelated:
        return [*steps, scale, _reduction(scale.apply(x), y, numeric, treatment)]
    if treatment.gain != 1:
        scale = scale.model_copy(update={"divisor": scale.divisor / treatment.gain})
    return [*steps, scale]


def reduced_width(numeric: Mask) -> int:
    """At most how many features are left after reduction."""
    if numeric.sum() <= WIDE:
        return len(numeric)
    return SCREENED + int((~numeric).sum())
