"""The size and kind of one output's training rows, by which learners are chosen."""

from dataclasses import dataclass

import numpy as np

from farina.experiment.folds import MOST_DESIGN_LEVELS
from farina.experiment.spectra import is_spectrum
from farina.records import Indices
from farina.search.input_treatment import WIDE, reduced_width, skewed_columns
from farina.tables.grouping import identical_rows
from farina.tables.samples import Samples
from farina.tables.scaling import fit_scale

LARGE = 300  # rows, from which larger networks trained by Adam join
MOST_SPARSE_FEATURES = 20
SMALL_DESIGN = 30  # settings
SETTINGS_FOR_TREES = 40
MANY_LEVELS = 60
FEW_ROWS_PER_LEVEL = 20


@dataclass(frozen=True, kw_only=True)
class Traits:
    """Of one output's training rows."""

    rows: int
    settings: int
    inputs: int
    features: int
    reduced_features: int
    levels: int
    """Of all categories among the inputs."""
    classes: int
    """0 for a number."""
    is_positive: bool
    is_skewed: bool
    is_spectrum: bool
    is_designed: bool
    """Every input was set to a few levels."""

    @staticmethod
    def of(samples: Samples, output: int, rows: Indices) -> "Traits":
        rows = samples.with_output(output, rows)
        numeric = samples.encoding.numeric
        x, _ = samples.training(rows)
        y = samples.measured[rows, output]
        features = len(fit_scale(x, "unit").columns)
        has_classes = samples.outputs[output].levels is not None
        return Traits(
            rows=len(x),
            settings=int(identical_rows(x).max()) + 1,
            inputs=len(samples.encoding.inputs),
            features=features,
            reduced_features=min(features, reduced_width(numeric)),
            levels=int((~numeric).sum()),
            classes=len(np.unique(y)) if has_classes else 0,
            is_positive=not has_classes and bool(y.min() > 0),
            is_skewed=len(skewed_columns(x, numeric)) > 0,
            is_spectrum=is_spectrum(x, numeric),
            is_designed=all(len(np.unique(column)) <= MOST_DESIGN_LEVELS for column in x.T),
        )

    @property
    def suits_sparse_polynomials(self) -> bool:
        """With one or two inputs, a full quadratic has few terms anyway. A category's many levels are not few."""
        is_small = self.rows <= LARGE and self.features <= min(MOST_SPARSE_FEATURES, 3 * self.inputs)
        return not self.classes and is_small and self.inputs > 2

    @property
    def is_small_design(self) -> bool:
        return self.is_designed and self.settings <= SMALL_DESIGN and self.suits_sparse_polynomials

    @property
    def suits_robust_regression(self) -> bool:
        """Among many rows a wild one does little harm, and in a small design it cannot be told from an effect."""
        is_small = self.rows <= LARGE and self.features <= MOST_SPARSE_FEATURES
        return not self.classes and is_small and not self.is_small_design

    @property
    def suits_trees(self) -> bool:
        return not self.classes and self.settings >= SETTINGS_FOR_TREES and self.features <= WIDE

    @property
    def has_thin_categories(self) -> bool:
        """Many levels or classes of a few rows each. More settings per level then cost much and gain nothing."""
        return self._are_thin(self.levels) or self.has_thin_classes

    @property
    def has_thin_classes(self) -> bool:
        return self._are_thin(self.classes)

    def _are_thin(self, count: int) -> bool:
        return count > MANY_LEVELS and self.rows < FEW_ROWS_PER_LEVEL * count

    @property
    def loses_inputs(self) -> bool:
        """Reduction suits spectra; other wide tables may need every input."""
        return self.features > self.reduced_features and not self.is_spectrum

    @property
    def invites_transformation(self) -> bool:
        return self.is_positive or self.is_skewed

    @property
    def transformation(self) -> str:
        return "log scales" if self.is_positive else "unskewed inputs"
