"""scikit-learn estimators over the same functions that the workflow calls."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from pydantic import ValidationError
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from farina.engine.tasks import Recipe, Stop
from farina.errors import FarinaError, listing
from farina.experiment.splitting import on_all_rows
from farina.experiment.structure import experiment_of
from farina.models.model import Model
from farina.models.nesting import find_nestings
from farina.parallel import available_cores, one_blas_thread
from farina.records import Floats
from farina.search.network_data import network_data, recipe_of, scaled_rows, with_validation
from farina.search.selection import find_models
from farina.study import Study, Sweep, Training
from farina.study_file import explain
from farina.tables.columns import Cells
from farina.tables.grouping import identical_rows
from farina.tables.matching import given_values
from farina.tables.problem import Problem, RowCounts, check_enough_rows
from farina.tables.reading import Sheet, sheet_of
from farina.tables.samples import Column, Encoding, Samples, Table, spans


def _unlike(name: str, taken: list[str]) -> str:
    """A table's columns go by name, and X may have one that is called y."""
    while name in taken:
        name += "_"
    return name


def _column_of(cells: Cells) -> Column:
    if cells.kind != "category":
        return Column(name=cells.name, unit=cells.values.unit if cells.holds_durations else "")
    labels, _ = cells.labels()
    return Column(name=cells.name, levels=sorted(set(labels) - {""}))


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Tables in, a `Model` in `model_` out."""

    model_: Model
    random_state: Any
    n_jobs: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.multi_output = True
        return tags

    def _table(self, X: Any, reset: bool) -> Sheet | Floats:
        """Numbers as an array; a DataFrame with any text is read as a file would be."""
        if isinstance(X, pd.DataFrame) and any(dtype.kind not in "iuf" for dtype in X.dtypes):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return sheet_of(X)
        values: Floats = validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")
        return values

    def _given(self, X: Any) -> Floats:
        check_is_fitted(self)
        table = self._table(X, reset=False)
        columns = self.model_.encoding.given
        if not isinstance(table, Sheet):
            if all(column.levels is None for column in columns):
                return table
            table = sheet_of(pd.DataFrame(table, columns=[column.name for column in columns]))
        return given_values(table, columns)

    def _samples(self, X: Any, y: Any) -> Samples:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        table = self._table(X, reset=True)
        if isinstance(table, Sheet):
            inputs = [_column_of(cells) for cells in table.columns.values()]
            given = given_values(table, inputs)
        else:
            names = getattr(self, "feature_names_in_", [f"x{k}" for k in range(table.shape[1])])
            inputs = [Column(name=name) for name in names]
            given = table
        outputs, measured = self._targets(y)
        taken = [column.name for column in inputs]
        outputs = [output.model_copy(update={"name": _unlike(output.name, taken)}) for output in outputs]
        check_consistent_length(given, measured)
        self._flat = np.asarray(y).ndim == 1
        return Samples(Encoding(given=inputs, inputs=inputs), outputs, given, measured, identical_rows(given))

    def _targets(self, y: Any) -> tuple[list[Column], Floats]:
        raise NotImplementedError

    def _study(self, samples: Samples, **settings: Any) -> Study:
        state = self.random_state
        seed = int(state) if isinstance(state, int | np.integer) else int(check_random_state(state).randint(2**31))
        outputs = [output.name for output in samples.outputs]
        try:
            return Study.model_validate({"table": "", "inputs": "X", "outputs": outputs, "seed": seed, **settings})
        except ValidationError as error:
            raise explain(error, Study, type(self).__name__) from None

    @property
    def _threads(self) -> int:
        """`n_jobs`, as scikit-learn's glossary defines it."""
        jobs = self.n_jobs
        if jobs is None:
            return int(effective_n_jobs(None))  # 1, unless joblib.parallel_config says otherwise
        if not isinstance(jobs, int | np.integer) or jobs == 0:
            raise FarinaError(f"n_jobs is {jobs!r}. Give a number of threads, -1 for all cores, or -2 for all but one.")
        return int(jobs if jobs > 0 else max(available_cores() + 1 + jobs, 1))


def _output_names(y: Any, count: int) -> list[str]:
    if isinstance(y, pd.DataFrame):
        return list(map(str, y.columns))
    if count == 1:
        return [str(getattr(y, "name", None) or "y")]
    return [f"y{k}" for k in range(count)]


class _Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    def _targets(self, y: Any) -> tuple[list[Column], Floats]:
        values = check_array(y, dtype=np.float64, ensure_2d=False, ensure_all_finite="allow-nan", input_name="y")
        values = values.reshape(len(values), -1)
        if np.isnan(values).all(axis=0).any():
            raise FarinaError("Input y contains NaN in every row of an output.")
        return [Column(name=name) for name in _output_names(y, values.shape[1])], values

    def predict(self, X: Any) -> Floats:
        """A prediction for each row of `X`, shaped like the `y` that was fitted."""
        given = self._given(X)
        responses = self.model_.respond(given)
        return responses[:, 0] if self._flat else responses


class _Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    def _targets(self, y: Any) -> tuple[list[Column], Floats]:
        labels = check_array(y, dtype=None, ensure_2d=False, input_name="y")
        columns = [column_or_1d(column) for column in labels.reshape(len(labels), -1).T]
        for column in columns:
            check_classification_targets(column)
        classes, codes = zip(*(np.unique(column, return_inverse=True) for column in columns), strict=True)
        self.classes_ = classes[0] if len(classes) == 1 else list(classes)
        names = _output_names(y, len(classes))
        outputs = [Column(name=name, levels=list(map(str, found))) for name, found in zip(names, classes, strict=True)]
        return outputs, np.column_stack(codes).astype(float)

    def predict_proba(self, X: Any) -> Any:
        """A matrix of probabilities, or a list of them for several outputs."""
        given = self._given(X)
        responses = self.model_.respond(given)
        if isinstance(self.classes_, list):
            return [responses[:, place] for place in spans(self.model_.outputs)]
        return responses

    def predict(self, X: Any) -> Any:
        """The most likely class for each row of `X`."""
        given = self._given(X)
        codes = self.model_.decide(self.model_.respond(given)).astype(int)
        if isinstance(self.classes_, list):
            return np.column_stack([classes[column] for classes, column in zip(self.classes_, codes.T, strict=True)])
        return self.classes_[codes[:, 0]]


class _Network(_Estimator):
    def __init__(
        self,
        hidden: Any = (8, 7),
        activation: Any = "tanh",
        algorithm: str = "bayes",
        restarts: int = 16,
        max_epochs: int = 1000,
        validation_fraction: float = 0.0,
        random_state: Any = 0,
        step: float | None = None,
        output_step: float | None = None,
        momentum: float | None = None,
        patience: int | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.algorithm = algorithm
        self.restarts = restarts
        self.max_epochs = max_epochs
        self.validation_fraction = validation_fraction
        self.random_state = random_state
        self.step = step
        self.output_step = output_step
        self.momentum = momentum
        self.patience = patience
        self.n_jobs = n_jobs

    def _checked_settings(self, samples: Samples) -> tuple[Study, Recipe]:
        """Through a study's schema, so that a mistake gets the same message as in a file."""
        hidden = tuple(np.atleast_1d(self.hidden).tolist())
        layers = max(len(hidden), 1)
        names = [self.activation] * layers if isinstance(self.activation, str) else list(self.activation)
        if len(names) != layers or not 0 <= self.validation_fraction < 1:
            raise FarinaError(
                "Give one activation or one per hidden layer, and a validation_fraction from 0 to below 1."
            )
        training = {
            "algorithm": self.algorithm,
            "epochs": self.max_epochs,
            "step": self.step,
            "output_step": self.output_step,
            "momentum": self.momentum,
            "patience": self.patience,
        }
        sweep = {"topologies": [hidden] if hidden else [], "activations": [names], "restarts": self.restarts}
        study = self._study(samples, training=training, sweep=sweep)
        activations = tuple((study.sweep or Sweep()).activations[0][: len(hidden)])
        return study, recipe_of(study.training or Training(), tuple(map(int, hidden)), activations)

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the inputs `X`, an array or a DataFrame, and the outputs `y`."""
        from farina.engine.training import train

        samples = self._samples(X, y)
        study, recipe = self._checked_settings(samples)
        threads = self._threads
        scaling = Training().scaling
        measured = np.flatnonzero(~np.isnan(samples.measured).all(axis=1))
        split = with_validation(samples, measured, self.validation_fraction, study.seed)
        data = network_data(samples, scaled_rows(samples, split, scaling), output_scaling=scaling, seed=study.seed)
        task = data.task(recipe, self.restarts)
        (trained,) = train([task], threads)
        if not np.isfinite(trained.score.min()):
            raise FarinaError("Every restart diverged. Lower step, output_step or momentum.")
        self.n_epochs_ = trained.epochs.tolist()
        self.best_restart_ = trained.best
        self.stop_reasons_ = [Stop(code).name.lower() for code in trained.stop]
        self.effective_weights_ = float(trained.effective_weights[trained.best]) if self.algorithm == "bayes" else None
        self.model_ = Model(
            encoding=samples.encoding,
            outputs=samples.outputs,
            level=study.interval,
            margins=[None] * len(samples.outputs),
            nestings=find_nestings(samples.outputs, samples.measured),
            domain=None,
            steps=data.steps(task, trained.weights[trained.best]),
        )
        return self


def _as_problem(samples: Samples, groups: Any) -> Problem:
    columns = samples.encoding.given + samples.outputs
    values = [samples.given, samples.measured]
    group = None
    if groups is not None:
        group = _unlike("group", [column.name for column in columns])
        columns = [*columns, Column(name=group)]
        values.append(pd.factorize(np.asarray(groups))[0].astype(float)[:, None])
    table = Table.of(columns, np.hstack(values))
    counts = RowCounts(read=len(table.rows))
    return Problem(table=table, encoding=samples.encoding, outputs=samples.outputs, group=group, counts=counts)


class _Auto(_Estimator):
    def __init__(
        self,
        random_state: Any = 0,
        preset: str = "default",
        interval: float = 0.9,
        n_jobs: int | None = -1,
        detect: dict[str, bool] | None = None,
    ) -> None:
        self.random_state = random_state
        self.preset = preset
        self.interval = interval
        self.n_jobs = n_jobs
        self.detect = detect

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search for the model.

        Parameters
        ----------
        X
            The inputs: an array, or a DataFrame that may hold text and gaps.
        y
            One output or several.
        groups
            A label for each row. Rows with one label stay on one side of every inner split. Without it, replicates
            and curves are found as `farina run` finds them.
        """
        samples = self._samples(X, y)
        check_consistent_length(samples.given, groups)
        study = self._study(samples, preset=self.preset, interval=self.interval, detect=self.detect or {})
        threads = self._threads
        check_enough_rows(samples)
        with one_blas_thread():
            self.experiment_ = experiment_of(_as_problem(samples, groups), study)
            final = on_all_rows(self.experiment_, study.seed)
            selections = find_models(self.experiment_.samples, [final], study, threads=threads)
        if cells := self.experiment_.screening.set_aside:
            places = [f"{cell.column} = {cell.value:g} at position {cell.position}" for cell in cells]
            warnings.warn(
                f"Odd, and set aside: {listing(places)}. detect={{'odd_cells': False}} keeps them.", stacklevel=2
            )
        self.model_ = selections.final.model
        self.network_ = selections.final.network
        self.candidates_ = selections.tables()["sweep"].frame()
        return self


class NetworkRegressor(_Regressor, _Network):
    """One network: the best of `restarts`, by validation error or, without validation rows, by training error.

    Parameters
    ----------
    hidden
        The units of each hidden layer.
    activation
        "tanh", "logistic" or "linear"; or one of those for each hidden layer.
    algorithm
        "bayes", "lm", "momentum" or "adam".
    restarts
        How many random starts are trained.
    max_epochs
        The most epochs of each.
    validation_fraction
        The share of the rows that only stops training and chooses the restart.
    random_state
        The seed.
    step, output_step, momentum, patience
        As under `training` in a study. By default, the algorithm's usual ones.
    n_jobs
        How many threads train: -1 is all cores, -2 all but one, and None one. The result does not depend on it.

    Examples
    --------
    >>> network = farina.NetworkRegressor(hidden=(4,)).fit(table[["time", "moisture"]], table["conductivity"])
    >>> network.predict(new_rows)
    """


class NetworkClassifier(_Classifier, _Network):
    """One network with a softmax for each output: the best of `restarts`.

    The parameters are those of `NetworkRegressor`.

    Examples
    --------
    >>> network = farina.NetworkClassifier(hidden=(7,)).fit(table[["length", "width"]], table["species"])
    >>> network.predict_proba(new_rows)
    """


class AutoRegressor(_Regressor, _Auto):
    """The default search: a blend of regressions, Gaussian processes, trees and committees of networks.

    Parameters
    ----------
    random_state
        The seed.
    preset
        The search's effort: "quick", "default" or "thorough".
    interval
        The level of `predict_interval`.
    n_jobs
        How many threads search: -1 is all cores, -2 all but one, and None one. The result does not depend on it.
    detect
        Findings to switch off, as under `detect` in a study, such as {"series": False}. `experiment_` holds them.

    Examples
    --------
    >>> search = farina.AutoRegressor().fit(table[["time", "moisture"]], table["conductivity"])
    >>> lower, upper = search.predict_interval(new_rows)
    """

    def predict_interval(self, X: Any) -> tuple[Floats, Floats]:
        """The lower and the upper end of each row's prediction interval."""
        given = self._given(X)
        lower, upper = self.model_.interval(self.model_.respond(given), self.model_.standing(given))
        if self._flat:
            return lower[:, 0], upper[:, 0]
        return lower, upper


class AutoClassifier(_Classifier, _Auto):
    """The default search, for classes.

    The parameters are those of `AutoRegressor`.

    Examples
    --------
    >>> search = farina.AutoClassifier().fit(table[["length", "width"]], table["species"])
    >>> search.predict(new_rows)
    """
