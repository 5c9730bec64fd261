"""What a paper reports of a response surface: coefficients, analysis of variance, checks and maps."""

import numpy as np

from farina.analysis.least_squares import least_squares
from farina.analysis.maps import Map
from farina.analysis.response_surface import FittedSurface
from farina.analysis.run_fit import SurfaceTest
from farina.analysis.screening_effects import ScreeningEffects, screening_effects
from farina.analysis.stationary_point import StationaryPoint, stationary_point
from farina.analysis.surface_anova import SurfaceFit, surface_anova, surface_fit
from farina.analysis.surface_diagnostics import BoxCox, Outlier, RunDiagnostics, box_cox, diagnose_runs, find_outliers
from farina.analysis.surface_maps import surface_maps
from farina.analysis.surface_tables import surface_tables
from farina.experiment.aliasing import Confounding
from farina.experiment.terms import CONSTANT
from farina.records import Floats, Record
from farina.tables.samples import Column

__all__ = ["STAR_LEVELS", "Coefficient", "Letter", "SurfaceAnalysis", "analyze_surface", "surface_tables"]

STAR_LEVELS = (0.05, 0.01, 0.001)


class Coefficient(Record):
    term: str
    is_constant: bool
    is_block: bool
    is_blending: bool
    """The response of a mixture's pure component. That it differs from zero says nothing."""
    has_aliases: bool
    factors: list[int]
    """The places of those that it multiplies."""
    coded: float
    se: float
    p: float
    actual: float
    symbol: str
    vif: float | None

    @property
    def stars(self) -> str:
        return "" if self.is_blending else "*" * sum(self.p < level for level in STAR_LEVELS)


class Coding(Record):
    input: str
    center: float
    half_range: float


class Letter(Record):
    """What a letter of the equations stands for: (factor − center) / half_range, or a category."""

    letter: str
    factor: Column
    center: float | None
    half_range: float | None


class SurfaceAnalysis(Record):
    output: Column
    key: list[Letter]
    coefficients: list[Coefficient]
    anova: list[SurfaceTest]
    fit: SurfaceFit
    lack_of_fit_p: float | None
    """None where no setting is repeated in an independent run."""
    runs: RunDiagnostics
    outliers: list[Outlier]
    box_cox: BoxCox | None
    screening: ScreeningEffects | None
    stationary: StationaryPoint | None
    maps: list[Map]
    confounding: Confounding
    residual_df: int
    by_lenth: bool
    """Whether the coefficients' tests come from Lenth's method."""
    shares_units: bool
    """Whether some runs share a batch or a curve, which is then a random effect."""
    is_ambiguous: bool

    @property
    def coding(self) -> list[Coding]:
        return [
            Coding(input=entry.factor.name, center=entry.center, half_range=entry.half_range)
            for entry in self.key
            if entry.center is not None and entry.half_range is not None
        ]

    @property
    def has_blocks(self) -> bool:
        return any(row.is_block for row in self.coefficients)

    @property
    def is_mixture(self) -> bool:
        return any(row.is_blending for row in self.coefficients)

    @property
    def averages_rows(self) -> bool:
        return bool(self.runs.rows_averaged.max() > 1)


def _variance_inflation(surface: FittedSurface) -> Floats:
    """A mixture's model has no constant, so its columns are not centered."""
    x = surface.run_fit.x
    spread = x - x.mean(axis=0) if CONSTANT in surface.terms else x
    inflation: Floats = least_squares(x, surface.y).unit_covariance.diagonal() * np.square(spread).sum(axis=0)
    return inflation


def _coefficients(surface: FittedSurface) -> list[Coefficient]:
    # A hierarchical model spans the same space in coded and in actual units.
    actual = surface.run_fit.with_columns(surface.matrix(surface.values, coded=False)).solution.coefficients
    tests = surface.coefficient_tests()
    p_values = tests.p
    inflation = _variance_inflation(surface)
    names = [name for term in surface.terms for name in surface.column_names(term)]
    symbols = [symbol for term in surface.terms for symbol in surface.column_symbols(term)]
    return [
        Coefficient(
            term=names[k],
            is_constant=term == CONSTANT,
            is_block=term in surface.block_terms,
            is_blending=term in surface.blending_terms,
            has_aliases=term in surface.separable.aliases,
            factors=list(term),
            coded=surface.fit.coefficients[k],
            se=tests.errors[k],
            p=p_values[k],
            actual=actual[k],
            symbol=symbols[k],
            vif=None if term == CONSTANT else inflation[k],
        )
        for k, term in enumerate(surface.column_terms)
    ]


def _key(surface: FittedSurface) -> list[Letter]:
    return [
        Letter(
            letter=surface.design.letter(k),
            factor=factor.column,
            center=None if factor.is_category else factor.center,
            half_range=None if factor.is_category else factor.half_range,
        )
        for k, factor in enumerate(surface.factors)
        if not factor.is_block
    ]


def analyze_surface(surface: FittedSurface) -> SurfaceAnalysis:
    """The tests and diagnostics of a `surface` from `fit_surface`."""
    anova = surface_anova(surface)
    runs = diagnose_runs(surface)
    return SurfaceAnalysis(
        output=surface.output,
        key=_key(surface),
        coefficients=_coefficients(surface),
        anova=anova.rows,
        fit=surface_fit(surface),
        lack_of_fit_p=anova.lack_of_fit_p,
        runs=runs,
        outliers=find_outliers(runs, surface.fit.freedom),
        box_cox=box_cox(surface.run_fit),
        screening=screening_effects(surface),
        stationary=stationary_point(surface),
        maps=surface_maps(surface),
        confounding=surface.separable.confounding,
        residual_df=surface.fit.freedom,
        by_lenth=surface.needs_lenth,
        shares_units=surface.run_fit.units is not None,
        is_ambiguous=surface.is_ambiguous,
    )
