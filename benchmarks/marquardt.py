"""Levenberg-Marquardt: microseconds per accepted step on one core, beside NumPy/BLAS and pyrenn."""

import contextlib
import io
from dataclasses import replace

import numpy as np
import pyrenn
from common import one_core, print_header, print_row, seconds, simulated_rows
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dposv
from threadpoolctl import threadpool_limits

from farina.engine.starts import restarts_task
from farina.engine.tasks import Dataset, Recipe, count_weights, split_layers
from farina.engine.training import train

SHAPES = [
    ((3, 4, 1), 30),
    ((4, 3, 5, 1), 145),
    ((5, 7, 1), 500),
    ((4, 12, 5), 155),
    ((1, 10, 10, 1), 10),
    ((11, 7, 7, 2), 500),
    ((7, 8, 7, 5), 65),
    ((8, 19, 1), 60),
    ((8, 19, 1), 500),
]
EPOCHS = 20


def numpy_marquardt(weights, widths, x, y):
    """A vectorized Jacobian in a reused buffer, BLAS syrk, LAPACK posv, and the dual form where it is smaller."""
    rows, outputs = y.shape
    transposed = np.empty((len(weights), outputs, rows))
    jacobian = transposed.reshape(len(weights), -1).T
    dual = jacobian.shape[0] < len(weights)
    damping = 1e-3
    ones = np.ones((1, rows))
    seed = np.eye(outputs)[:, :, None]

    def forward(weights):
        layers = split_layers(weights, widths)
        nodes = [np.vstack([ones, x.T])]
        for layer in layers[:-1]:
            nodes.append(np.vstack([ones, np.tanh(layer @ nodes[-1])]))
        return layers, nodes, (layers[-1] @ nodes[-1] - y.T).ravel()

    layers, nodes, errors = forward(weights)
    for epoch in range(EPOCHS):
        delta = np.broadcast_to(seed, (outputs, outputs, rows))
        end = len(weights)
        for k in reversed(range(len(layers))):
            target = transposed[end - layers[k].size : end].reshape(*layers[k].shape, outputs, rows)
            np.multiply(delta[:, None], nodes[k][None, :, None], out=target)
            end -= layers[k].size
            if k:
                spread = layers[k][:, 1:].T @ delta.reshape(len(delta), -1)
                delta = spread.reshape(-1, outputs, rows) * (1 - nodes[k][1:, None] ** 2)
        gram = dsyrk(1.0, jacobian, trans=not dual)
        right = errors if dual else errors @ jacobian
        while True:
            damped = gram.copy(order="F")
            damped.flat[:: len(gram) + 1] += damping
            step = dposv(damped, right, overwrite_a=True)[1]
            trial = weights - (step @ jacobian if dual else step)
            layers, nodes, trial_errors = forward(trial)
            if trial_errors @ trial_errors < errors @ errors:
                break
            damping *= 10
            if damping > 1e10:
                return epoch + 1
        weights = trial
        errors = trial_errors
        damping = damping / 10
    return EPOCHS


def time_pyrenn(widths, x, y):
    with contextlib.redirect_stdout(io.StringIO()):
        network = pyrenn.CreateNN(list(widths))
        return seconds(lambda: pyrenn.train_LM(x.T, y.T, network, k_max=2, E_stop=0), 1) / 2


def compare(widths, rows):
    x, y = simulated_rows(rows, widths[0], widths[-1])
    task = restarts_task(replace(Recipe.usual(widths[1:-1], "lm"), max_epochs=EPOCHS), Dataset(x, y), 64, 0)
    epochs = train([task])[0].epochs.sum()
    ours = seconds(lambda: train([task])) / epochs
    starts = task.starts[:8].astype(float)
    steps = sum(numpy_marquardt(start, widths, x, y) for start in starts)
    numpy = seconds(lambda: [numpy_marquardt(start, widths, x, y) for start in starts]) / steps
    name = "-".join(map(str, widths))
    weights = count_weights(widths)
    target = 5 if weights <= 50 else 2
    ratios = (numpy / ours, target, time_pyrenn(widths, x, y) / ours)
    print_row(name, rows, weights, ours * 1e6, numpy * 1e6, *ratios)


if __name__ == "__main__":
    one_core()
    print_header("network", "rows", "weights", "Farina", "NumPy", "NumPy / Farina", "target", "pyrenn / Farina")
    with threadpool_limits(1):
        for shape in SHAPES:
            compare(*shape)
