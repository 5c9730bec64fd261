"""How the curves were analyzed, for the methods paragraph."""

from collections.abc import Iterator

from farina.analysis.curves.forecasts import LEVEL
from farina.analysis.curves.results import CurveAnalysis
from farina.report.curve_findings import equilibrium_text
from farina.report.numbers import joined
from farina.report.results import PartResults
from farina.study import Moisture


def curve_methods(results: PartResults) -> Iterator[str]:
    analysis = results.find(CurveAnalysis)
    settings = results.study.curves
    if analysis is None or settings is None:
        return
    for found in analysis.columns:
        if found.is_converted:
            end = equilibrium_text(found, settings.moisture or Moisture())
            yield f"{found.column.name} was converted to a moisture ratio, with {end} as its equilibrium."
    names = list(dict.fromkeys(name for found in analysis.columns for name in found.equations))
    yield (
        f"The {joined(names, 20)} equation{'s were' if len(names) > 1 else ' was'} fitted to each curve by nonlinear"
        " least squares (Levenberg-Marquardt), and ranked by the corrected Akaike criterion."
    )
    if shapes := [found.shape for found in analysis.columns if found.shape]:
        law = "Arrhenius' law for the temperature" if any(shape.dependence.arrhenius for shape in shapes) else ""
        has_others = any(shape.dependence.ratios for shape in shapes)
        terms = joined(list(filter(None, [law, "log-linear terms for the conditions" * has_others]))) or "a constant"
        yield (
            "To compare their rates, the curves were fitted together with one shape and a rate each. The logarithms of"
            f" the rates were regressed on {terms}, in a Bayesian random-effects model with the curves as units."
        )
    if any(found.limit for found in analysis.columns):
        yield (
            "The time to a limit was read from a curve's own best equation where the curve reached it, and from the"
            f" joint fit otherwise. Its {LEVEL:.0%} interval was simulated from the uncertainty of the parameters and,"
            " for untested or replicated conditions, the variation between curves."
        )
    if settings.body and any(found.diffusivities for found in analysis.columns):
        yield (
            f"Effective diffusivity was found from the slope of ln MR against time, by the first term of Fick's law for"
            f" a {settings.body.shape} (Crank 1975), without shrinkage."
        )
