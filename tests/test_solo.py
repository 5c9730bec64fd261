"""Networks that train one at a time. Packs are their truth, which test_engine.py holds against plain NumPy."""

from dataclasses import astuple, replace
from unittest.mock import patch

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from test_engine import data_of, mixed_data, recipe_of

from farina.engine import training
from farina.engine.lanes import LANES
from farina.engine.solo_plan import most_solo, starts_solo
from farina.engine.starts import restarts_task
from farina.engine.tasks import Stop
from farina.engine.training import Usage, train


def trained_bytes(tasks, *, solo=False, handover=0, threads=1):
    with patch.multiple(training, starts_solo=lambda *_: solo, most_solo=lambda _: handover):
        return [field.tobytes() for result in train(tasks, threads) for field in astuple(result)]


def assert_same_every_way(tasks):
    in_packs = trained_bytes(tasks)
    assert trained_bytes(tasks, solo=True, threads=2) == in_packs
    for handover in (2, LANES - 1):
        assert trained_bytes(tasks, handover=handover) == in_packs


@given(
    seed=st.integers(0, 1000),
    depth=st.integers(0, 3),
    inputs=st.integers(0, 18),
    outputs=st.sampled_from([1, 2, 17]),
    classes=st.booleans(),
    last=st.sampled_from(["linear", "logistic"]),
)
@example(seed=0, depth=2, inputs=7, outputs=2, classes=False, last="linear")
@example(seed=1, depth=1, inputs=3, outputs=1, classes=True, last="linear")
def test_a_network_is_the_same_solo_in_a_pack_and_handed_over(seed, depth, inputs, outputs, classes, last):
    generator = np.random.default_rng(seed)
    tasks = []
    for k in range(7):
        rows = int(generator.integers(2, 230))
        data = mixed_data(rows) if classes else data_of(rows, inputs, outputs, seed=k)
        recipe = recipe_of(
            tuple(generator.integers(1, 35, depth).tolist()),
            "momentum",
            activations=(*generator.choice(["tanh", "logistic"], depth).tolist(), "linear" if classes else last),
            steps=tuple(generator.uniform(0.01, 1, depth + 1)),
            momenta=tuple(generator.uniform(0, 0.9, depth + 1)),
            max_epochs=int(generator.integers(0, 40)),
            patience=4,
        )
        tasks.append(restarts_task(recipe, replace(data, validation=k % 3 * rows // 4), 3, k))
    assert_same_every_way(tasks)


def test_every_stop_is_the_same_solo_and_a_diverged_network_leaves_nothing_behind():
    data = data_of(60, 3, 2, validation=12, noise=0.5)
    changes = [{"steps": (1e20, 1e20)}, {"goal": 0.4}, {"max_epochs": 3}, {"patience": 2}]
    tasks = [restarts_task(recipe_of((5 + k,), "momentum", **change), data, 1, 0) for k, change in enumerate(changes)]
    assert [result.stop[0] for result in train(tasks)] == [Stop.DIVERGED, Stop.GOAL, Stop.EPOCHS, Stop.PATIENCE]
    assert_same_every_way(tasks)


def test_lanes_do_not_wait_for_one_slow_network():
    data = data_of(80, 7, 5)
    quick = restarts_task(recipe_of((16, 14), "momentum", max_epochs=20), data, 2 * LANES - 1, 0)
    slow = restarts_task(recipe_of((16, 14), "momentum", max_epochs=1000), data, 1, 0)
    usage = Usage()
    train([slow, quick], usage=usage)
    assert usage.useful > 0.9 * usage.computed


def test_only_a_few_back_propagation_networks_start_solo():
    data = data_of(80, 7, 5, validation=15)
    recipe = recipe_of((19, 14), "momentum")
    assert starts_solo([restarts_task(recipe, data, LANES, 0)], threads=2)
    assert not starts_solo([restarts_task(recipe, data, 200, 0)], threads=2)
    assert most_solo([restarts_task(recipe_of((19, 14), "adam"), data, 1, 0)]) == 0
