"""The learners that are solved directly: the mean, regressions, Gaussian processes and trees."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from farina.models.regression import fit_discriminant, fit_linear, fit_robust_linear, quadratic_terms
from farina.models.steps import Chain, Products, Unscale, run
from farina.records import Floats
from farina.search.learners import DirectLearner, Prepared, constant

# A design cannot identify a combination of terms that varies less than this, in standardized units.
LEAST_IDENTIFIED = 0.05
MOST_LEAST_SQUARES_TERMS = 40
MAX_KERNEL_ROWS = 1500
MAX_KERNEL_INPUTS = 300


@dataclass(frozen=True, kw_only=True)
class Mean(DirectLearner):
    def solve(self, data: Prepared) -> Chain:
        return constant(data)

    @property
    def is_plain_formula(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class Linear(DirectLearner):
    """Ridge regression; for classes, linear discriminant analysis."""

    is_regression: ClassVar[bool] = True
    least_squares: bool = False
    """No ridge, as long as the rows determine the terms."""

    def solve(self, data: Prepared) -> Chain:
        if data.has_classes:
            return fit_discriminant(data.x, data.y)
        return self._regress(data.x, data.y)

    def _regress(self, x: Floats, y: Floats, least_spread: float = 0.0) -> Chain:
        terms = x.shape[1]
        if self.least_squares and terms <= MOST_LEAST_SQUARES_TERMS and terms < len(np.unique(x, axis=0)):
            return fit_linear(x, y, ridge=False)
        return fit_linear(x, y, ridge=True, least_spread=least_spread)

    @property
    def is_plain_formula(self) -> bool:
        return not self.log_output


def _second_order_terms(data: Prepared) -> Products:
    levels = np.array([len(np.unique(column)) for column in data.x.T])
    return quadratic_terms(data.sources, levels)


@dataclass(frozen=True, kw_only=True)
class Quadratic(Linear):
    def solve(self, data: Prepared) -> Chain:
        products = _second_order_terms(data)
        # Halved, so that the ridge holds back curvature before slope.
        factor = np.append(np.ones(data.x.shape[1]), np.full(len(products.first), 0.5))
        terms: Chain = [products, Unscale(factor=factor, offset=np.zeros(len(factor)))]
        return [*terms, *self._regress(run(terms, data.x), data.y, LEAST_IDENTIFIED)]

    @staticmethod
    def is_affordable(rows: int, features: int) -> bool:
        terms = features * (features + 3) // 2
        return terms <= 500 and rows * terms <= 1e7


@dataclass(frozen=True, kw_only=True)
class RobustLinear(DirectLearner):
    def solve(self, data: Prepared) -> Chain:
        return fit_robust_linear(data.x, data.y)


@dataclass(frozen=True, kw_only=True)
class SparsePolynomial(DirectLearner):
    may_bend: bool = False

    def solve(self, data: Prepared) -> Chain:
        from farina.models.sparse_polynomial import fit_sparse_polynomial

        return fit_sparse_polynomial(data.x, data.y, _second_order_terms(data), may_bend=self.may_bend)


@dataclass(frozen=True, kw_only=True)
class GaussianProcess(DirectLearner):
    shape: Literal["matern", "rough"] = "matern"
    length_spread: float = 1.0
    """The prior standard deviation of the inputs' log lengths about their mean."""

    def solve(self, data: Prepared) -> Chain:
        from farina.models.gaussian_process import fit_gaussian_process

        return fit_gaussian_process(data.x, data.y, self.shape, self.length_spread)


@dataclass(frozen=True, kw_only=True)
class BoostedTrees(DirectLearner):
    def solve(self, data: Prepared) -> Chain:
        from farina.models.trees import fit_trees

        return fit_trees(data.x, data.y)
