"""Back-propagation: microseconds per network and epoch on one core, beside scikit-learn and JAX."""

import warnings
from dataclasses import replace
from itertools import pairwise

import numba
import numpy as np
from common import geometric_mean, one_core, print_header, print_row, seconds, simulated_rows
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from farina.engine.lanes import LANES, ROWS, aligned, fma, load, load_block, store
from farina.engine.starts import restarts_task
from farina.engine.tasks import Dataset, Recipe, count_weights
from farina.engine.training import train

SHAPES = [
    ((4, 3, 5, 1), 145),
    ((7, 8, 7, 5), 65),
    ((7, 21, 21, 5), 65),
    ((4, 12, 5), 155),
    ((11, 7, 7, 2), 500),
    ((11, 20, 20, 1), 5000),
]
STEP = 0.05
MOMENTUM = 0.7


def time_farina(widths, x, y, epochs):
    usual = Recipe.usual(widths[1:-1], "momentum")
    task = restarts_task(replace(usual, max_epochs=epochs, steps=(STEP,) * len(usual.steps)), Dataset(x, y), 32, 0)
    done = train([task])[0].epochs.sum()
    return seconds(lambda: train([task])) / done


def time_sklearn(widths, x, y, epochs):
    network = MLPRegressor(
        hidden_layer_sizes=widths[1:-1],
        activation="tanh",
        solver="sgd",
        alpha=0,
        batch_size=len(x),
        learning_rate_init=STEP,
        momentum=MOMENTUM,
        nesterovs_momentum=False,
        shuffle=False,
        max_iter=epochs,
        n_iter_no_change=epochs,
    )
    x = x.astype(np.float32)
    y = y.astype(np.float32).squeeze()
    with warnings.catch_warnings(action="ignore"):
        return seconds(lambda: network.fit(x, y)) / network.n_iter_


def time_jax(widths, x, y, epochs, networks):
    import jax
    import jax.numpy as jnp

    x = jnp.asarray(x, jnp.float32)
    y = jnp.asarray(y, jnp.float32)

    def loss(layers):
        values = x
        for weights, bias in layers[:-1]:
            values = jnp.tanh(values @ weights + bias)
        return jnp.mean((values @ layers[-1][0] + layers[-1][1] - y) ** 2) / 2

    def epoch(_, state):
        layers, velocity = state
        velocity = jax.tree.map(lambda v, g: MOMENTUM * v - STEP * g, velocity, jax.grad(loss)(layers))
        return jax.tree.map(jnp.add, layers, velocity), velocity

    fit = jax.jit(jax.vmap(lambda w: jax.lax.fori_loop(0, epochs, epoch, (w, jax.tree.map(jnp.zeros_like, w)))))
    generator = np.random.default_rng(0)
    starts = [
        tuple(jnp.asarray(generator.normal(0, 0.3, (networks, *shape)), jnp.float32) for shape in ((a, b), (b,)))
        for a, b in pairwise(widths)
    ]
    jax.block_until_ready(fit(starts))
    return seconds(lambda: jax.block_until_ready(fit(starts))) / (epochs * networks)


@numba.njit
def multiply_add(registers, count):
    a = load_block(registers, 0)
    b = load_block(registers, 1)
    factor = load(registers, 0)
    for _ in range(count):
        a = fma(factor, factor, a)
        b = fma(factor, factor, b)
    store(registers, 0, a + b)


def arithmetic_limit(widths, rows):
    """The time of an epoch's multiply-adds alone, at this core's peak rate. Activations come on top."""
    products = sum(a * b for a, b in pairwise(widths))
    each = seconds(lambda: multiply_add(aligned(2 * ROWS), 10**6)) / (10**6 * 2 * ROWS * LANES)
    return each * rows * (3 * products - widths[0] * widths[1])


def main():
    one_core()
    print_header("network", "rows", "multiply-add limit", "Farina", "JAX vmap", "scikit-learn", "faster peer / Farina")
    ratios = []
    for widths, rows in SHAPES:
        x, y = simulated_rows(rows, widths[0], widths[-1])
        epochs = max(20, 20_000_000 // (rows * count_weights(widths)))
        ours = time_farina(widths, x, y, epochs)
        jax = min(time_jax(widths, x, y, max(5, epochs // 10), networks) for networks in (16, 64))
        with threadpool_limits(1):
            sklearn = time_sklearn(widths, x, y, min(epochs, 500))
        ratios.append(min(jax, sklearn) / ours)
        print_row(
            "-".join(map(str, widths)),
            rows,
            arithmetic_limit(widths, rows) * 1e6,
            ours * 1e6,
            jax * 1e6,
            sklearn * 1e6,
            ratios[-1],
        )
    print(f"\nGeometric mean {geometric_mean(ratios):.1f} (target 8), least {min(ratios):.1f} (target 4)")


if __name__ == "__main__":
    main()
