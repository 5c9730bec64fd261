"""What lies past a limit, or cannot be, is refused in plain words."""

import json
import re
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from support import refused, simulated

import farina
from farina.analysis.fronts import hypervolume
from farina.search import estimators
from farina.study import MAX_GOALS
from farina.study_file import parse_study

TOO_MANY_GOALS = "there are 32 goals, and the limit is 31"
TOO_MANY_OUTPUTS = "there are 101 outputs, and the limit is 100"


def study_with(outputs, goals):
    names = [f"y{k}" for k in range(outputs)]
    study = {"table": "t.csv", "inputs": "x", "outputs": names, "goals": dict.fromkeys(names[:goals], "maximize")}
    return parse_study(json.dumps(study).encode(), "study.yaml")


def test_a_study_file_past_a_limit():
    assert len(study_with(100, 31).goals) == 31
    assert hypervolume(np.eye(MAX_GOALS) / 2, np.zeros(MAX_GOALS), np.ones(MAX_GOALS)) > 0
    with pytest.raises(farina.FarinaError, match=TOO_MANY_GOALS):
        study_with(32, 32)
    with pytest.raises(farina.FarinaError, match=TOO_MANY_OUTPUTS):
        study_with(101, 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("option", "count", "message"), [("--maximize", 32, TOO_MANY_GOALS), ("-y", 101, TOO_MANY_OUTPUTS)]
)
def test_the_command_past_a_limit_writes_nothing(tmp_path, option, count, message):
    table = pd.DataFrame(np.random.default_rng(0).random((20, count + 1))).add_prefix("c")
    table.to_csv(tmp_path / "wide.csv", index=False)
    options = [word for name in table.columns[1:] for word in (option, name)]
    assert message in refused(sys.executable, "-m", "farina", "run", "wide.csv", "-x", "c0", *options, cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["wide.csv"]


ESTIMATORS = ["NetworkRegressor", "NetworkClassifier", "AutoRegressor", "AutoClassifier"]


@pytest.mark.parametrize("name", ESTIMATORS)
def test_an_estimator_with_too_many_outputs(name):
    with pytest.raises(farina.FarinaError, match=TOO_MANY_OUTPUTS):
        getattr(farina, name)().fit(np.eye(20), np.random.default_rng(0).integers(0, 2, (20, 101)))


@pytest.mark.parametrize("name", ESTIMATORS)
def test_n_jobs_counts_as_in_scikit_learn(name, monkeypatch):
    monkeypatch.setattr(estimators, "available_cores", lambda: 8)
    estimator = getattr(farina, name)
    assert estimator()._threads == 8
    assert [estimator(n_jobs=jobs)._threads for jobs in (None, 1, 3, -1, -2, -20)] == [1, 1, 3, 8, 7, 1]
    with joblib.parallel_config(n_jobs=3):
        assert estimator(n_jobs=None)._threads == 3
    frame = simulated(20)
    for jobs in (0, 1.5, "all"):
        with pytest.raises(farina.FarinaError, match="n_jobs is"):
            estimator(n_jobs=jobs).fit(frame[["a", "b"]], frame.y > 0.5)


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        ("margins.0.base", -0.1, "margins.0.base is negative"),
        ("margins.0.slope", -0.1, "margins.0.slope is negative"),
        ("margins.0.base", "inf", "margins.0.base is not a finite number"),
        ("margins.0.base", "NaN", "margins.0.base is not a finite number"),
        ("margins.0.base", float("inf"), "is damaged"),
        ("margins.0.replicate_share", 1.5, "replicate_share is above 1"),
        ("level", 90, "level is not below 1"),
        ("level", 0, "level is not above 0"),
        ("domain.low.0", 1e9, "domain.low is above high"),
        ("domain.low.0", None, "domain.low is not a finite number"),
        ("domain.ellipsoid", -1, "domain.ellipsoid is not above 0"),
        ("domain.variances.0", 0, "domain.variances is not above 0"),
        ("domain.scale.divisor.0", 0, "domain.scale.divisor is not above 0"),
        ("domain.scale.columns.0", -1, "domain.scale.columns is negative"),
        ("domain.thinning.leverage", -0.5, "domain.thinning.leverage is negative"),
        ("nestings", [{"fine": 0, "coarse": 0, "parents": [0]}], "nestings do not match"),
    ],
)
def test_a_model_with_an_impossible_value(tmp_path, place, value, cause):
    content = json.loads((Path(__file__).parent / "format_2/model.json").read_text())
    *way, last = (int(key) if key.isdigit() else key for key in place.split("."))
    holder = content
    for key in way:
        holder = holder[key]
    holder[last] = value
    (tmp_path / "model.json").write_text(json.dumps(content))
    with pytest.raises(farina.FarinaError, match=re.escape(cause)):
        farina.load(tmp_path / "model.json")
