"""Two learners from scikit-learn that are compared with, and never join a blend."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn import config_context
from sklearn.cross_decomposition import PLSRegression
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from farina.experiment.folds import inner_folds
from farina.models.steps import run
from farina.parallel import check_stop
from farina.records import Floats
from farina.search.learners import Learner, Lesson, Predictor, Prepared

MAX_COMPONENTS = 20
PLS_FOLDS = 4
PROBED_ROWS = 500
TREES = 100
MANY_CLASSES = 20

# In an orthogonal design a few components explain all that a line can. PLS then stops, which is right, and warns.
warnings.filterwarnings("ignore", "y residual is constant", UserWarning, "sklearn.cross_decomposition")
# Classes of a row or two are still classes.
warnings.filterwarnings("ignore", "The number of unique classes is greater", UserWarning, "sklearn.tree")


def _most_components(x: Floats, y: Floats) -> int:
    """PLS is done after one for each distinct singular value that bears on `y`, and would then divide 0 by 0.

    An orthogonal design has a single one.
    """
    rows = slice(None) if x.shape[1] <= MAX_COMPONENTS else slice(PROBED_ROWS)
    left, singular, _ = np.linalg.svd(x[rows] - x[rows].mean(axis=0), full_matrices=False)
    relative = singular / max(singular.max(initial=0), 1e-300)
    bears = (relative > 1e-10) & (np.abs(left.T @ y[rows, 0]) > 1e-10)
    return min(MAX_COMPONENTS, len(np.unique(np.log(relative[bears]).round(6))))


def _fit_pls(data: Prepared) -> Any:
    """None if the inputs have nothing to say of the output."""
    count = _most_components(data.x, data.y)
    if count == 0:
        return None
    with np.errstate(invalid="ignore"):  # its unused y scores are 0/0 once nothing is left to explain
        return PLSRegression(count, scale=False).fit(data.x, data.y)


def _by_components(data: Prepared, x: Floats) -> Floats:
    """A column of predictions for each number of components, from 1 to MAX_COMPONENTS."""
    scaled = np.zeros((len(x), MAX_COMPONENTS))
    if pls := _fit_pls(data):
        running = np.cumsum(pls.transform(run(data.input_steps, x)) * pls.y_loadings_, axis=1)
        scaled = running[:, np.minimum(np.arange(MAX_COMPONENTS), pls.n_components - 1)]
    return scaled * data.targets.divisor + data.targets.offset


@dataclass(frozen=True)
class _PlsPredictor(Predictor):
    data: Prepared
    components: int

    def predict(self, x: Floats) -> Floats:
        return _by_components(self.data, x)[:, [self.components - 1]]


@dataclass(frozen=True, kw_only=True)
class PartialLeastSquares(Learner):
    """With the number of components that does best on inner folds."""

    is_regression: ClassVar[bool] = True

    def fit(self, lessons: Sequence[Lesson], restarts: int = 1) -> Sequence[Predictor]:
        return [_PlsPredictor(lesson.prepared(self.inputs), self._best_count(lesson)) for lesson in lessons]

    def _best_count(self, lesson: Lesson) -> int:
        samples = lesson.samples
        squares = np.zeros(MAX_COMPONENTS)
        for fold in inner_folds(samples, samples.with_output(lesson.output, lesson.rows), lesson.seed, PLS_FOLDS):
            inner = Lesson(samples, lesson.output, fold.train, lesson.seed)
            predicted = _by_components(inner.prepared(self.inputs), samples.x[fold.test])
            squares += np.square(predicted - samples.measured[fold.test, lesson.output, None]).sum(axis=0)
        return int(np.nanargmin(squares)) + 1


def _for_trees(x: Floats) -> Any:
    """With one more column, of zeros, since a tree needs at least one."""
    return np.pad(x, [(0, 0), (0, 1)]).astype(np.float32)


@dataclass(frozen=True)
class _Forest(Predictor):
    """Each tree is grown when it is asked and then dropped: a hundred of them can fill the memory."""

    data: Prepared

    def _tree_and_targets(self) -> tuple[Any, Any]:
        """On one-hot classes the squared error is the Gini impurity, but each row then costs a step per class."""
        y = self.data.y
        features = "sqrt" if self.data.has_classes else None
        settings = {"max_features": features, "random_state": np.random.RandomState(0)}
        if self.data.has_classes and y.shape[1] > MANY_CLASSES:
            return ExtraTreeClassifier(**settings), y.argmax(axis=1)
        return ExtraTreeRegressor(**settings), y

    def predict(self, x: Floats) -> Floats:
        known = _for_trees(self.data.x)
        asked = _for_trees(run(self.data.input_steps, x))
        tree, targets = self._tree_and_targets()
        total = np.zeros((len(x), self.data.y.shape[1]))
        with config_context(skip_parameter_validation=True):
            for _ in range(TREES):
                check_stop()
                tree.fit(known, targets, check_input=False)
                total += tree.tree_.predict(asked).reshape(total.shape)
        return run(self.data.targets.decoding, total / TREES)


@dataclass(frozen=True, kw_only=True)
class ExtraTrees(Learner):
    """Averaged here, because on small tables scikit-learn's forest spends most of its time checking settings."""

    def fit(self, lessons: Sequence[Lesson], restarts: int = 1) -> Sequence[Predictor]:
        return [_Forest(lesson.prepared(self.inputs)) for lesson in lessons]
