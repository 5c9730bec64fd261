"""What the default search tries where levels or classes are many, and have few rows each."""

import numpy as np
import pytest

from farina.search.candidates import EFFORTS, candidate_learners
from farina.tables.samples import Column, Encoding, Samples


def learners(rows, levels, are_classes):
    category = Column(name="kind", levels=list(map(str, range(levels))))
    codes = np.arange(rows)[:, None] % levels * 1.0
    numbers = np.random.default_rng(0).normal(size=(rows, 2))
    if are_classes:
        inputs, output, given, measured = [Column(name="a"), Column(name="b")], category, numbers, codes
    else:
        inputs, output = [category, Column(name="a")], Column(name="y")
        given, measured = np.hstack([codes, numbers[:, :1]]), numbers[:, 1:]
    samples = Samples(Encoding(given=inputs, inputs=inputs), [output], given, measured, np.arange(rows))
    return candidate_learners(samples, 0, samples.all_rows, EFFORTS["default"])


def adam_recipes(*table):
    recipes = [learner.network_recipe for learner in learners(*table)]
    return [recipe for recipe in recipes if recipe and recipe.algorithm == "adam"]


@pytest.mark.parametrize("are_classes", [False, True])
def test_one_network_goes_as_far_in_fewer_steps(are_classes):
    (thin,) = adam_recipes(1600, 200, are_classes)
    usual, _ = adam_recipes(1600, 20, are_classes)
    assert thin.max_epochs < usual.max_epochs / 2
    assert thin.max_epochs * thin.steps[0] == pytest.approx(usual.max_epochs * usual.steps[0])


def test_levels_with_many_rows_each_get_the_usual_networks():
    assert adam_recipes(4000, 100, False) == adam_recipes(4000, 20, False)
