"""One number from each curve, such as the logarithm of its rate, against the curves' conditions.

It is a random-effects regression. A curve departs from the line by its own error of fit, which is known; by what makes
batches differ; and by a lack of fit that all curves at its setting share. More points shrink only the first, so the
uncertainty counts curves. A few curves cannot fix the other two spreads, so results are averaged over their posterior.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from farina.analysis.curves.layout import Layout
from farina.records import Floats, Indices, Mask

NODES = 25
DRAWS = 80 * NODES
LACK_OF_FIT = 0.4  # the prior scale of that spread, relative to the one between batches
_BETWEEN_CURVES = np.geomspace(0.03, 40, 18)  # in units of their prior scales
_BETWEEN_SETTINGS = np.geomspace(0.1, 100, 8)


@dataclass(frozen=True)
class Effect:
    """One column of the regression."""

    condition: int
    level: int | None = None
    """Of a category, against its first."""


class Design:
    """Of some curves. It keeps the effects that their settings can separate."""

    def __init__(self, layout: Layout, setting_of_curve: Indices) -> None:
        self.layout = layout
        self.setting_of_curve = setting_of_curve
        self.settings = layout.settings[setting_of_curve]
        self._every: list[Effect] = []
        for place, column in enumerate(layout.conditions):
            levels = np.unique(self.settings[:, place]).astype(int).tolist()
            self._every += [Effect(place, level) for level in levels[1:]] if column.levels else [Effect(place)]
        raw = self._raw(self.settings)
        self._center = raw.mean(axis=0)
        self._spread = np.where(np.ptp(raw, axis=0) > 0, raw.std(axis=0), 1)
        self._all_columns = self._coded(self.settings)
        self._kept = [0]
        for k in range(1, self._all_columns.shape[1]):
            if np.linalg.matrix_rank(self._all_columns[:, [*self._kept, k]], rtol=1e-8) > len(self._kept):
                self._kept.append(k)
        self.matrix = self._all_columns[:, self._kept]

    def _raw(self, settings: Floats) -> Floats:
        columns = [np.empty((len(settings), 0))]
        for effect in self._every:
            values = settings[:, [effect.condition]]
            if effect.level is not None:
                values = (values == effect.level) * 1.0
            elif effect.condition == self.layout.temperature and self.layout.scale:
                values = self.layout.scale.term(values)
            columns.append(values)
        return np.hstack(columns)

    def _coded(self, settings: Floats) -> Floats:
        return np.column_stack([np.ones(len(settings)), (self._raw(settings) - self._center) / self._spread])

    @property
    def effects(self) -> list[tuple[Effect, float]]:
        """Those of the columns after the constant, each with the standard deviation by which it was divided."""
        return [(self._every[k - 1], float(self._spread[k - 1])) for k in self._kept[1:]]

    @property
    def entangled(self) -> list[int]:
        """The conditions that vary, but only together with others."""
        lost = [k for k in range(1, self._all_columns.shape[1]) if k not in self._kept]
        return list(dict.fromkeys(self._every[k - 1].condition for k in lost if self._all_columns[:, k].std() > 0.5))

    @property
    def freedom(self) -> int:
        return len(self.matrix) - len(self._kept)

    @property
    def has_replicates(self) -> bool:
        return len(np.unique(self.setting_of_curve)) < len(self.setting_of_curve)

    def curves_at(self, setting: Floats) -> Mask:
        return np.asarray(np.isclose(self.settings, setting, rtol=1e-9, atol=0).all(axis=1))

    def row(self, setting: Floats) -> Floats | None:
        """None if the curves say nothing of that setting."""
        categories = [k for k, column in enumerate(self.layout.conditions) if column.levels]
        full = self._coded(setting[None])[0]
        mixed = np.linalg.lstsq(self._all_columns.T, full, rcond=1e-8)[0] @ self._all_columns
        is_known = all(setting[k] in self.settings[:, k] for k in categories) and np.allclose(mixed, full, atol=1e-6)
        return full[self._kept] if is_known else None


@dataclass(frozen=True)
class Estimate:
    value: float
    deviations: Floats
    """`DRAWS` of them: how far the truth may lie from it."""


@dataclass(frozen=True)
class _Node:
    """One possibility for the two variances."""

    between_curves: float
    between_settings: float
    random: Floats
    """The covariance that they give the curves."""
    precision: Floats
    solver: Floats
    """From the curves' numbers to the coefficients."""


def _log_prior(spread: float) -> float:
    """Half of Student's t with 3 degrees of freedom, on a grid that is even in the logarithm."""
    return float(np.log(spread) - 2 * np.log1p(spread**2 / 3))


class Regression:
    """
    Parameters
    ----------
    design
        Of the curves.
    values, errors
        Each curve's number, and `DRAWS` of its error of fit. Those of different curves may go together.
    scale
        By how much batches usually differ in that number.
    generator
        Of the draws.
    """

    def __init__(
        self, design: Design, values: Floats, errors: Floats, scale: float, generator: np.random.Generator
    ) -> None:
        self._design = design
        self._values = values
        self._errors = errors.reshape(len(values), NODES, -1)
        self._known = errors @ errors.T / DRAWS
        self._scale = scale
        self._normals = generator.normal(size=(NODES, DRAWS // NODES))

    def _node(self, of_curves: float, of_settings: float) -> _Node:
        design = self._design
        between_curves = (of_curves * self._scale) ** 2
        between_settings = (of_settings * self._scale * LACK_OF_FIT) ** 2
        same_setting = design.setting_of_curve[:, None] == design.setting_of_curve
        random = between_curves * np.eye(len(self._values)) + between_settings * same_setting
        precision = np.linalg.inv(self._known + random)
        weighted = design.matrix.T @ precision
        solver = np.asarray(np.linalg.solve(weighted @ design.matrix, weighted), float)
        return _Node(between_curves, between_settings, random, precision, solver)

    def _log_likelihood(self, node: _Node) -> float:
        """Restricted, so that the coefficients' uncertainty counts."""
        x = self._design.matrix
        residuals = self._values - x @ (node.solver @ self._values)
        determinants = np.linalg.slogdet(node.precision)[1] - np.linalg.slogdet(x.T @ node.precision @ x)[1]
        return float(determinants - residuals @ node.precision @ residuals) / 2

    @cached_property
    def _nodes(self) -> list[_Node]:
        """Evenly spread over the posterior."""
        grid = list(product(_BETWEEN_CURVES, _BETWEEN_SETTINGS))
        scores = np.array([self._log_likelihood(self._node(*pair)) + sum(map(_log_prior, pair)) for pair in grid])
        by_size = np.argsort([first**2 + (LACK_OF_FIT * second) ** 2 for first, second in grid], kind="stable")
        cumulative = np.cumsum(np.exp(scores[by_size] - scores.max()))
        chosen = by_size[np.searchsorted(cumulative, (np.arange(NODES) + 0.5) / NODES * cumulative[-1])].tolist()
        nodes = {place: self._node(*grid[place]) for place in set(chosen)}
        return [nodes[place] for place in chosen]

    def _estimate(self, weights: list[Floats], variances: list[float]) -> Estimate:
        """For each node, the curves' weights, and the variance that remains beside their errors of fit."""
        values = np.array(weights) @ self._values
        deviations = np.einsum("nc,cnd->nd", weights, self._errors) + (values - values.mean())[:, None]
        deviations += np.sqrt(np.maximum(variances, 0))[:, None] * self._normals
        return Estimate(float(values.mean()), deviations.ravel())

    def coefficient(self, column: int) -> Estimate:
        weights = [node.solver[column] for node in self._nodes]
        return self._estimate(weights, [w @ node.random @ w for w, node in zip(weights, self._nodes, strict=True)])

    def at(self, row: Floats, own: Mask) -> Estimate:
        """For a new batch at the setting of `row`, which the curves `own` were measured at.

        Where those have no replicates, nothing shows how batches differ there, and it is for them alone.
        """
        count = own.sum()
        all_weights = []
        variances = []
        for node in self._nodes:
            shared = node.between_settings + node.between_curves / max(count, 1)
            leaning = node.precision @ (shared * own)
            weights = leaning + (row - self._design.matrix.T @ leaning) @ node.solver
            variance = weights @ node.random @ weights - 2 * shared * weights @ own + shared
            if count and self._design.has_replicates:
                variance += node.between_curves * (1 + 1 / count)
            all_weights.append(weights)
            variances.append(float(variance))
        return self._estimate(all_weights, variances)
