"""A Bayesian average over second-order polynomials with few terms.

Most factors of an experiment do little, and most interactions join factors that matter by themselves. With that prior,
a dozen runs can show what a full quadratic needs thirty for.
"""

from dataclasses import dataclass

import numpy as np

from farina.engine.subsets import NO_PARENT, Heredity, average_over_subsets
from farina.models import links
from farina.models.links import Link
from farina.models.steps import Branch, Chain, Dense, Products, Sum
from farina.records import Floats

# A term's chance of being in the model, by how many of its parents are.
MAIN_EFFECT = (0.6, 0.6, 0.6)
SQUARE = (0.1, 0.4, 0.4)
INTERACTION = (0.005, 0.05, 0.25)
SECOND_ORDER_SIZE = 0.6  # of a typical effect, relative to a main effect
EFFECTS_OVER_NOISE = np.array([0.4, 1.2, 2.5, 5.0, 15.0, 100.0])
EFFECTS_THAT_SHOW_A_BEND = np.array([4.0, 15.0])
ODDS_OF_NO_BEND = 45.0  # against each bend; high, because its asymptote was placed by the same rows
LEAST_ODDS = 0.01  # relative to the likeliest, for a link to be worth its place in the model


def _heredity(features: int, products: Products) -> Heredity:
    is_square = products.first == products.second
    of_products = np.column_stack([products.first, np.where(is_square, NO_PARENT, products.second)])
    parents = np.vstack([np.full((features, 2), NO_PARENT), of_products]).astype(np.int64)
    chances = np.vstack([np.tile(MAIN_EFFECT, (features, 1)), np.where(is_square[:, None], SQUARE, INTERACTION)])
    return Heredity(parents=parents, log_in=np.log(chances), log_out=np.log1p(-chances))


@dataclass(frozen=True)
class _Fit:
    steps: Chain
    """From the terms to the output."""
    log_evidence: float


def _fit(terms: Floats, sizes: Floats, link: Link, prior: Heredity, effects: Floats) -> _Fit:
    """Noise may be even in the output or on the link's scale, so the rows are weighted halfway between the two."""
    precisions = link.slopes / link.slopes.mean()
    weights = np.sqrt(precisions)
    means = np.average(terms, axis=0, weights=precisions)
    center = np.average(link.values, weights=precisions)
    x = (terms - means) * sizes * weights[:, None]
    posterior = average_over_subsets(x, (link.values - center) * weights, prior, effects**-2)
    coefficients = sizes * posterior.coefficients
    polynomial = Dense(weights=coefficients[None], bias=np.array([center - coefficients @ means]))
    # The Jacobian makes it the evidence for the output itself. The intercept takes one row's worth.
    log_jacobian = (len(terms) - 1) * float(np.log(weights / link.slopes).mean())
    return _Fit([polynomial, *link.back], posterior.log_evidence + log_jacobian)


def _average(plain: _Fit, bent: list[_Fit]) -> Chain:
    log_odds = np.array([plain.log_evidence + np.log(ODDS_OF_NO_BEND), *(fit.log_evidence for fit in bent)])
    odds = np.exp(log_odds - log_odds.max())
    odds[odds < LEAST_ODDS] = 0
    shares = odds / odds.sum()
    fits = [plain, *bent]
    return [Sum(branches=[Branch(weight=shares[k], steps=fits[k].steps) for k in np.flatnonzero(shares)])]


def fit_sparse_polynomial(x: Floats, y: Floats, products: Products, *, may_bend: bool = False) -> Chain:
    """The steps that predict the posterior mean.

    Parameters
    ----------
    x
        Standardized inputs.
    y
        The standardized output, as a single column.
    products
        The squares and interactions to consider.
    may_bend
        Whether to average over polynomials inside an exponential or a sigmoid too.
    """
    if np.ptp(y) == 0:
        return [Dense(weights=np.zeros((1, x.shape[1])), bias=y[0])]
    terms = products.apply(x)
    sizes = np.append(np.ones(x.shape[1]), np.full(len(products.first), SECOND_ORDER_SIZE))
    prior = _heredity(x.shape[1], products)
    plain = _fit(terms, sizes, links.straight(y[:, 0]), prior, EFFECTS_OVER_NOISE)
    if not may_bend:
        return [products, *plain.steps]
    bent = [_fit(terms, sizes, link, prior, EFFECTS_THAT_SHOW_A_BEND) for link in links.bent(y[:, 0])]
    return [products, *_average(plain, bent)]
