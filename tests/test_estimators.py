import pickle

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import analysis_of, simulated

import farina

SMALL = {"hidden": (3,), "restarts": 2, "max_epochs": 30}


@parametrize_with_checks([farina.NetworkRegressor(**SMALL), farina.NetworkClassifier(**SMALL)])
def test_scikit_learns_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("algorithm", ["bayes", "lm", "momentum", "adam"])
def test_every_algorithm_learns(algorithm):
    train, new = simulated(150), simulated(200, seed=1)
    network = farina.NetworkRegressor(
        (6,), "tansig", algorithm, restarts=4, validation_fraction=0.2 * (algorithm == "lm")
    )
    assert network.fit(train.drop(columns="y"), train.y).score(new.drop(columns="y"), new.y) > 0.95
    assert len(network.n_epochs_) == len(network.stop_reasons_) == 4


def test_the_estimator_and_the_workflow_find_the_same_model():
    frame = simulated(40)
    estimator = pickle.loads(pickle.dumps(farina.AutoRegressor().fit(frame.drop(columns="y"), frame.y)))
    expected = analysis_of(frame).final.model.predict(frame).y_predicted
    np.testing.assert_allclose(estimator.predict(frame.drop(columns="y")), expected, rtol=1e-9)
    with pytest.raises(ValueError, match="has not seen the category 'corn'"):
        estimator.predict(frame.drop(columns="y").assign(kind="corn"))


def test_the_classifier_works_in_cross_validation():
    frame = simulated(90)
    labels = np.where(frame.y > 0.6, 7, 3)
    assert cross_val_score(farina.AutoClassifier(preset="quick"), frame.drop(columns="y"), labels, cv=3).mean() > 0.85


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="'momentum', 'lm', 'bayes' or 'adam'"):
        farina.NetworkRegressor(algorithm="sgd").fit(np.eye(9), np.arange(9))
