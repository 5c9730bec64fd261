"""The learner that fits an equation over time, with a rate that follows the conditions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from farina.experiment.series import is_constant_along
from farina.kinetics.choosing import equations_for, look_like_ratios
from farina.kinetics.conditions import arrhenius_input
from farina.kinetics.equations import Equation, Family
from farina.kinetics.with_conditions import Conditioned, TimedRows
from farina.models.steps import Chain, Clip, Dense, Formulas, run
from farina.search.learners import Lesson, StepLearner, StepPredictor
from farina.study import Curves
from farina.tables.samples import Samples
from farina.tables.scaling import fit_scale

EQUATION = "equation"
MOST_FEATURES = 20
FASTEST = 30.0  # in the logarithm of the speed, so that a wild extrapolation stays finite


@dataclass(frozen=True)
class _Timed:
    """A lesson's rows as a time and standardized conditions, and the steps that lead there."""

    rows: TimedRows
    steps: Chain

    @staticmethod
    def of(lesson: Lesson, curves: Curves) -> "_Timed":
        encoding = lesson.samples.encoding
        x, y = lesson.values
        features = np.arange(x.shape[1])
        filling = fit_scale(x, "standard", drop_constant=False)
        filling = filling.model_copy(update={"offset": np.zeros(len(features)), "divisor": np.ones(len(features))})
        x = filling.apply(x)
        columns = [encoding.inputs[source] for source in encoding.sources]
        time = [column.name for column in columns].index(curves.time)
        one_curve = np.zeros(len(x), np.intp)
        places = [k for k in features.tolist() if k != time and is_constant_along(x[:, k], x[:, time], one_curve)]
        terms = {k: f"x{k}" for k in [time, *places]}
        if found := arrhenius_input([columns[k] for k in places], x[:, places], curves.temperature):
            place, scale = found
            terms[places[place]] = scale.formula(terms[places[place]])
        steps: Chain = [filling, Formulas(variables=[f"x{k}" for k in features], formulas=list(terms.values()))]

        standard = fit_scale(run(steps[1:], x), "standard")
        is_time = standard.columns == 0
        as_it_is = {"offset": np.where(is_time, 0, standard.offset), "divisor": np.where(is_time, 1, standard.divisor)}
        steps.append(standard.model_copy(update=as_it_is))
        z = run(steps[1:], x)
        return _Timed(TimedRows(np.maximum(z[:, 0], 0), y[:, 0], z[:, 1:]), steps)

    def chain(self, fit: Conditioned) -> Chain:
        equation = fit.form.equation
        count = len(equation.roles)
        weights = np.zeros((count + 2, 1 + len(fit.origin)))
        weights[0, 0] = 1
        weights[1:, 1:] = fit.weights
        unbounded: list[float | None] = [None] * count
        places = [f"p{k}" for k in range(count)]
        return [
            *self.steps,
            Dense(weights=weights, bias=np.append(0, fit.bias)),
            Clip(low=[0, *unbounded, -FASTEST], high=[None, *unbounded, FASTEST]),
            Formulas(variables=["t", *places, "speed"], formulas=["t * exp(speed)", *places]),
            Formulas(name=equation.name, variables=[equation.time, *equation.parameters], formulas=[equation.formula]),
        ]


def _equations(curves: Curves, rows: TimedRows) -> list[Equation]:
    """It predicts the readings themselves, so the drying equations serve only where those are ratios."""
    sketches = [curve.sketch for curve in rows.curves]
    equations = equations_for(curves, sketches, is_drying=False)
    if not look_like_ratios(sketches):
        equations = [equation for equation in equations if equation.family is not Family.DRYING]
    return equations or equations_for(Curves(time=curves.time), sketches, is_drying=False)


def _mean(lesson: Lesson) -> Chain:
    x, y = lesson.values
    scale = fit_scale(x, "standard", drop_constant=False)
    return [scale, Dense(weights=np.zeros((1, x.shape[1])), bias=y.mean(axis=0))]


@dataclass(frozen=True, kw_only=True)
class Kinetic(StepLearner):
    """Lessons that come together are folds of the same training rows, so the first chooses the equation for all."""

    @property
    def is_plain_formula(self) -> bool:
        return True

    def fit(self, lessons: Sequence[Lesson], restarts: int = 1) -> Sequence[StepPredictor]:
        predictors = []
        chosen = None
        for lesson in lessons:
            curves = lesson.samples.curves
            assert curves
            x, _ = lesson.values
            time = lesson.samples.encoding.feature_names.index(curves.time)
            if len(np.unique(x[~np.isnan(x[:, time]), time])) < 3:
                predictors.append(StepPredictor(_mean(lesson)))
                continue
            timed = _Timed.of(lesson, curves)
            fit = timed.rows.fit(chosen.form) if chosen else timed.rows.best(_equations(curves, timed.rows))
            chosen = chosen or fit
            predictors.append(StepPredictor(timed.chain(fit) if fit else _mean(lesson)))
        return predictors


def equation_learners(samples: Samples, output: int) -> list[StepLearner]:
    """None unless the rows are curves along one of the inputs."""
    curves = samples.curves
    if curves is None or samples.outputs[output].levels or samples.x.shape[1] > MOST_FEATURES:
        return []
    is_input = any(column.name == curves.time and not column.levels for column in samples.encoding.inputs)
    return [Kinetic(name=EQUATION)] if is_input else []
