"""The equations and their fits, against certified values, known parameters and SciPy. Curves are simulated."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.optimize import curve_fit
from support import SHARED, needs_shared

from farina.errors import FarinaError
from farina.kinetics.choosing import equations_for, named_equations
from farina.kinetics.equations import EQUATIONS, Family, own_equation
from farina.kinetics.one_curve import Outcome, fit_curve, outcome_of
from farina.kinetics.one_shape import Points, best_shape
from farina.kinetics.parameters import Sketch
from farina.kinetics.solving import slopes, values_at
from farina.study import Curves

TIMES = np.array([0, 1, 2, 3, 4, 6, 8, 10, 12, 15, 18, 21, 25, 30.0])
TRUE = {
    "Lewis": [0.15],
    "Page": [0.07, 1.3],
    "Henderson-Pabis": [1.04, 0.15],
    "logarithmic": [0.9, 0.2, 0.1],
    "two-term": [0.6, 0.06, 0.4, 0.7],
    "Midilli": [0.99, 0.08, 1.25, 0.001],
    "Wang-Singh": [-0.06, 0.001],
    "zero order": [80, 1.5],
    "first order": [80, 0.07],
    "second order": [80, 0.002],
    "fractional conversion": [80, 30, 0.15],
    "Weibull": [80, 14, 1.7],
    "Weibull with plateau": [80, 30, 9, 1.8],
    "Weibull for logarithms": [8, 6, 0.8],
    "logistic": [3, 6, 0.6, 4],
    "modified Gompertz": [3, 6, 0.6, 4],
    "Baranyi": [3, 9, 0.5, 4],
    "Peleg": [12, 0.2, 0.03],
}
NIST = {
    "Misra1a": "b1 * (1 - exp(-b2 * x))",
    "BoxBOD": "y = b1*(1-exp(-b2*x))",
    "Rat42": "b1 / (1 + exp(b2 - b3 * x))",
    "Rat43": "b1 / ((1 + exp(b2 - b3 * x)) ** (1 / b4))",
    "MGH17": "b1 + b2 * exp(-x * b4) + b3 * exp(-x * b5)",
}


def equation_called(name):
    return named_equations([name])[0].directed(rises=False)


@needs_shared
@pytest.mark.parametrize("name", NIST)
def test_own_formulas_reach_the_certified_values_without_a_start(name):
    text = (SHARED / "nist" / f"{name}.dat").read_text()
    certified = {found[0]: found[1:] for found in re.findall(r"(b\d) =\s+\S+\s+\S+\s+(\S+)\s+(\S+)", text)}
    y, x = np.loadtxt(text.splitlines()[60:]).T
    equation = own_equation(name, NIST[name], "x")
    values, errors = np.array([certified[parameter] for parameter in equation.parameters], float).T
    fit = fit_curve(equation, x, y)
    np.testing.assert_allclose(fit.coefficients, values, rtol=1e-7)
    np.testing.assert_allclose(np.sqrt(np.diag(fit.covariance)), errors, rtol=1e-6)


@pytest.mark.parametrize("name", [equation.name for equation in EQUATIONS])
def test_each_equation_finds_what_scipy_finds_from_the_true_parameters(name):
    equation = equation_called(name)
    truth = equation(TIMES, TRUE[name])
    y = truth + np.random.default_rng(0).normal(0, 0.003 * np.ptp(truth), len(TIMES))
    values, covariance = curve_fit(
        lambda times, *own: equation(times, own), TIMES, y, TRUE[name], xtol=1e-13, ftol=1e-13
    )
    fit = fit_curve(equation, TIMES, y)
    assert outcome_of(equation, TIMES, fit) is Outcome.FITTED
    np.testing.assert_allclose(fit.coefficients, values, rtol=1e-4)
    np.testing.assert_allclose(np.diag(fit.covariance), np.diag(covariance), rtol=1e-2)


@pytest.mark.parametrize("name", TRUE)
def test_slopes_equal_finite_differences_and_the_rate_doubles_with_the_speed(name):
    equation = equation_called(name)
    quantities = np.append(TRUE[name], 0.2)[:, None]
    steps = 1e-6 * np.diag(quantities[:, 0])[:, :, None]
    differences = [
        values_at(equation, TIMES, quantities + s) - values_at(equation, TIMES, quantities - s) for s in steps
    ]
    expected = np.array(differences) / (2e-6 * quantities)
    np.testing.assert_allclose(slopes(equation, TIMES, quantities), expected, rtol=1e-5, atol=1e-6)
    faster = fit_curve(equation, TIMES / 2, equation(TIMES, TRUE[name]))
    assert equation.rate_at(faster.coefficients) == pytest.approx(2 * equation.rate_at(np.array(TRUE[name])), rel=1e-4)


def test_baranyis_formula_solves_his_differential_equations():
    start, most, rate, lag = TRUE["Baranyi"]
    natural = rate * np.log(10)

    def growth(_, state):
        logarithm, readiness = state
        return rate * readiness / (1 + readiness) * (1 - 10 ** (logarithm - most)), natural * readiness

    solved = solve_ivp(growth, (0, 30), [start, 1 / np.expm1(natural * lag)], t_eval=TIMES, rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(equation_called("Baranyi")(TIMES, TRUE["Baranyi"]), solved.y[0], rtol=1e-6)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.sampled_from([name for name in TRUE if "logarithms" not in name]), st.integers(-3, 5), st.integers(-3, 4))
def test_a_fit_does_not_depend_on_the_units(name, time_decades, value_decades):
    equation = equation_called(name)
    factor = 1 if equation.family is Family.DRYING or name == "Baranyi" else 10.0**value_decades
    truth = equation(TIMES, TRUE[name])
    y = truth + np.random.default_rng(1).normal(0, 0.003 * np.ptp(truth), len(TIMES))
    scaled = fit_curve(equation, TIMES * 10.0**time_decades, y * factor)
    assert scaled.squares / factor**2 == pytest.approx(fit_curve(equation, TIMES, y).squares, rel=1e-4)


@pytest.mark.parametrize(
    ("equation", "times", "outcome"),
    [
        (equation_called("two-term"), TIMES, Outcome.UNIDENTIFIED),
        (own_equation("twice", "a * b * exp(-k * t)", "t"), TIMES, Outcome.UNIDENTIFIED),
        (own_equation("nowhere", "sqrt(-1 - a^2 - t)", "t"), TIMES, Outcome.FAILED),
        (equation_called("logarithmic"), np.repeat([0.0, 5, 10], 4), Outcome.TOO_FEW),
    ],
)
def test_a_fit_that_cannot_be_had_says_why(equation, times, outcome):
    assert outcome_of(equation, times, fit_curve(equation, times, np.exp(-0.1 * times))) is outcome


@pytest.mark.parametrize(
    ("formula", "message"),
    [("a * b", "no time"), ("2 * t", "0 parameters"), ("__import__('os')", "plain arithmetic"), ("a * (t", "be read")],
)
def test_a_formula_that_cannot_be_fitted_is_refused(formula, message):
    with pytest.raises(FarinaError, match=message):
        own_equation("mine", formula, "day")


def test_a_formula_names_the_time_as_the_table_does_and_tells_upper_from_lower_case():
    equation = own_equation("mine", "K * exp(-k * `storage time`)", "Storage time (d)")
    assert (equation.time, equation.parameters) == ("storage time", ["K", "k"])
    assert fit_curve(equation, TIMES, 7 * np.exp(-0.2 * TIMES)).coefficients == pytest.approx([7, 0.2])


@pytest.mark.parametrize(
    ("first", "last", "families"),
    [(1, 0.1, {"drying", "change"}), (80, 30, {"change"}), (3, 9, {"change", "growth"})],
)
def test_the_families_suit_the_curves(first, last, families):
    equations = equations_for(Curves(time="t"), [Sketch(first, last, 10)], is_drying=False)
    assert {equation.family for equation in equations} == families


@pytest.mark.parametrize("count", [3, 250])
def test_curves_of_one_shape_give_their_speeds(count):
    generator = np.random.default_rng(0)
    speeds = np.geomspace(0.1, 1, count)
    weibull = equation_called("Weibull")
    curves = [Points(TIMES, weibull(TIMES * speed, TRUE["Weibull"]) + generator.normal(0, 0.1, 14)) for speed in speeds]
    shape = best_shape([equation.directed(False) for equation in named_equations(["change"])], curves)
    assert (shape.equation.name, shape.levels) == ("Weibull", ())
    found = np.exp(shape.quantities[-1]) / shape.quantities[1]
    np.testing.assert_allclose(found, speeds / 14, rtol=0.03)


def test_curves_that_end_at_other_heights_get_their_own_plateau():
    generator = np.random.default_rng(0)
    ends = [60, 45, 20]
    curves = [Points(TIMES, end + (80 - end) * np.exp(-0.2 * TIMES) + generator.normal(0, 0.2, 14)) for end in ends]
    shape = best_shape([equation.directed(False) for equation in named_equations(["change"])], curves)
    assert shape.equation.name == "fractional conversion"
    np.testing.assert_allclose(shape.quantities[1], ends, atol=0.5)
