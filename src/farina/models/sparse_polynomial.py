"""A Bayesian average over second-order polynomials with few terms.

Most factors of an experiment do little, and most interactions join factors that matter by themselves. With that prior,
a dozen runs can show what a full quadratic needs thirty for.
"""

import numpy as np

from farina.engine.subsets import NO_PARENT, Heredity, average_over_subsets
from farina.models.steps import Chain, Dense, Products
from farina.records import Floats

# A term's chance of being in the model, by how many of its parents are.
MAIN_EFFECT = (0.6, 0.6, 0.6)
SQUARE = (0.1, 0.4, 0.4)
INTERACTION = (0.005, 0.05, 0.25)
SECOND_ORDER_SIZE = 0.6  # of a typical effect, relative to a main effect
EFFECTS_OVER_NOISE = np.array([0.4, 1.2, 2.5, 5.0, 15.0, 100.0])


def _heredity(features: int, products: Products) -> Heredity:
    is_square = products.first == products.second
    of_products = np.column_stack([products.first, np.where(is_square, NO_PARENT, products.second)])
    parents = np.vstack([np.full((features, 2), NO_PARENT), of_products]).astype(np.int64)
    chances = np.vstack([np.tile(MAIN_EFFECT, (features, 1)), np.where(is_square[:, None], SQUARE, INTERACTION)])
    return Heredity(parents=parents, log_in=np.log(chances), log_out=np.log1p(-chances))


def fit_sparse_polynomial(x: Floats, y: Floats, products: Products) -> Chain:
    """The steps that predict the posterior mean.

    Parameters
    ----------
    x
        Standardized inputs.
    y
        The standardized output, as a single column.
    products
        The squares and interactions to consider.
    """
    terms = products.apply(x)
    means = terms.mean(axis=0)
    sizes = np.append(np.ones(x.shape[1]), np.full(len(products.first), SECOND_ORDER_SIZE))
    weights = np.zeros(len(sizes))
    if np.ptp(y) > 0:
        prior = _heredity(x.shape[1], products)
        weights = sizes * average_over_subsets(
            (terms - means) * sizes, y[:, 0] - y.mean(), prior, EFFECTS_OVER_NOISE**-2
        )
    return [products, Dense(weights=weights[None], bias=y.mean(axis=0) - weights @ means)]
