"""Simulated lab tables whose truth is known: kinds that mislead a row-by-row analysis, and clean ones.

Each kind is a function from a random generator to a `LabTable`. Each clean family gives a `CleanTable`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

FRESH_ROWS = 600
FRESH_BATCHES = 100

Ranges = dict[str, tuple[float, float]]
Measure = Callable[[pd.DataFrame], Any]
"""From settings to a new measurement at each, every one from a sample or batch of its own."""


@dataclass(frozen=True)
class Cell:
    index: int
    """Among the data rows, from 0."""
    column: str

    @property
    def spreadsheet_row(self) -> int:
        """The header is row 1."""
        return self.index + 2


@dataclass(frozen=True, kw_only=True)
class LabTable:
    """One simulated experiment.

    Attributes
    ----------
    table, output
        What the scientist hands over, and the column to predict.
    fresh
        Draws the rows that an honest error speaks of: new samples, new settings or new batches.
    settings
        What the scientist says beyond the output, as settings of a study.
    aim, measure
        "maximize" or "minimize", and how a recommended setting is tried. None where no optimum is sought.
    odd_cell
        The cell that was spoiled, if any.
    """

    table: pd.DataFrame
    output: str
    fresh: Callable[[], pd.DataFrame]
    settings: dict[str, Any] | None = None
    aim: str | None = None
    measure: Measure | None = None
    odd_cell: Cell | None = None

    @property
    def options(self) -> dict[str, Any]:
        """Those of `farina run`, without a goal."""
        return {"outputs": [self.output], **(self.settings or {})}

    @property
    def options_with_goal(self) -> dict[str, Any]:
        if self.aim is None:
            return self.options
        return {**self.options, "goals": {self.output: self.aim}}


# Designs


def factorial(**levels: Sequence[Any]) -> pd.DataFrame:
    return pd.DataFrame(product(*levels.values()), columns=list(levels))


def repeated(rows: pd.DataFrame, times: int) -> pd.DataFrame:
    """Each row so many times in succession."""
    return rows.loc[rows.index.repeat(times)].reset_index(drop=True)


def scattered(generator: Generator, ranges: Ranges, rows: int) -> pd.DataFrame:
    return pd.DataFrame({name: generator.uniform(low, high, rows).round(2) for name, (low, high) in ranges.items()})


def box_behnken_points(factors: int, centers: int) -> np.ndarray:
    edges = []
    for pair in combinations(range(factors), 2):
        for signs in product((-1, 1), repeat=2):
            point = np.zeros(factors)
            point[list(pair)] = signs
            edges.append(point)
    return np.vstack([edges, np.zeros((centers, factors))])


def composite_points(factors: int, centers: int, arm: float) -> np.ndarray:
    """The corners, then the axial points at the distance `arm`, then the centers."""
    corners = list(product((-1, 1), repeat=factors))
    axes = arm * np.eye(factors)
    return np.vstack([corners, axes, -axes, np.zeros((centers, factors))])


def _points_in_ball(generator: Generator, radius: float) -> np.ndarray:
    """New coded settings of three factors, inside both the cube and a design's sphere."""
    points = generator.uniform(-1, 1, (3 * FRESH_ROWS, 3))
    return points[np.linalg.norm(points, axis=1) <= radius][:FRESH_ROWS]


def _actual(coded: np.ndarray, ranges: Ranges) -> pd.DataFrame:
    low, high = np.array(list(ranges.values())).T
    return pd.DataFrame(low + (coded + 1) / 2 * (high - low), columns=list(ranges)).round(3)


def _coded(rows: pd.DataFrame, ranges: Ranges) -> np.ndarray:
    low, high = np.array(list(ranges.values())).T
    return 2 * (rows[list(ranges)].to_numpy(float) - low) / (high - low) - 1


def _measured(rows: pd.DataFrame, output: str, values: Any) -> pd.DataFrame:
    return rows.assign(**{output: np.round(np.asarray(values), 4)})


def _independent_runs(
    design: pd.DataFrame, new_settings: Callable[[], pd.DataFrame], output: str, measure: Measure, aim: str
) -> LabTable:
    """Every row is a run of its own, and the inputs are named."""

    def fresh() -> pd.DataFrame:
        settings = new_settings()
        return _measured(settings, output, measure(settings))

    return LabTable(
        table=_measured(design, output, measure(design)),
        output=output,
        fresh=fresh,
        settings={"inputs": list(design.columns)},
        aim=aim,
        measure=measure,
    )


def _batch_effects(generator: Generator, batches: pd.Series, sd: float) -> np.ndarray:
    """For each row, a normal draw that it shares with the rest of its batch."""
    codes, names = pd.factorize(batches)
    return generator.normal(0, sd, len(names))[codes]


def _own_batches(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    return rows.assign(**{column: np.arange(len(rows))})


# What belongs together

FLOUR = {"protein": (8.0, 16.0), "moisture": (10.0, 15.0), "ash": (0.4, 1.8), "damaged_starch": (4.0, 12.0)}
ANALYTICAL_ERROR = 0.004  # of an input's range


def _flour_samples(generator: Generator, samples: int, replicates: int, signal: float) -> pd.DataFrame:
    """Each sample is analyzed several times, so that its rows are alike but not equal."""
    true = scattered(generator, FLOUR, samples)
    rows = repeated(true, replicates)
    for name, (low, high) in FLOUR.items():
        rows[name] += generator.normal(0, ANALYTICAL_ERROR * (high - low), len(rows))
    volume = np.repeat(_loaf_volume(generator, true, signal), replicates)
    return _measured(rows.round(3), "volume", volume + generator.normal(0, 2, len(rows)))


def _loaf_volume(generator: Generator, flours: pd.DataFrame, signal: float) -> np.ndarray:
    protein, moisture, ash, _ = _coded(flours, FLOUR).T
    explained = 70 * protein - 30 * ash - 25 * moisture**2
    return 600 + signal * explained + generator.normal(0, 20, len(flours))


def replicated_noise(generator: Generator, samples: int = 24) -> LabTable:
    """Samples in triplicate, whose output has nothing to do with their inputs."""
    return LabTable(
        table=_flour_samples(generator, samples, replicates=3, signal=0),
        output="volume",
        fresh=partial(_flour_samples, generator, FRESH_ROWS, replicates=1, signal=0),
    )


def replicated_signal(generator: Generator) -> LabTable:
    """The same, where the inputs explain about 85% of the variance."""
    return LabTable(
        table=_flour_samples(generator, 24, replicates=3, signal=1),
        output="volume",
        fresh=partial(_flour_samples, generator, FRESH_ROWS, replicates=1, signal=1),
        aim="maximize",
        measure=lambda rows: _loaf_volume(generator, rows, signal=1) + generator.normal(0, 2, len(rows)),
    )


WAVELENGTHS = np.arange(1200, 2000, 20)
BAND_CENTERS = np.array([1290, 1450, 1580, 1730, 1930])
BAND_WIDTH = 70


def spectra(generator: Generator, amounts: np.ndarray) -> pd.DataFrame:
    """One scan for each line of `amounts`, which holds the heights of the five bands."""
    bands = np.exp(-0.5 * ((WAVELENGTHS - BAND_CENTERS[:, None]) / BAND_WIDTH) ** 2)
    absorbance = 0.2 + amounts @ bands + generator.normal(0, 0.002, (len(amounts), len(WAVELENGTHS)))
    return pd.DataFrame(absorbance.round(4), columns=[f"nm{wavelength}" for wavelength in WAVELENGTHS])


def repeated_scans(generator: Generator) -> LabTable:
    """Three scans of each sample, and one reference value that the spectrum cannot explain."""

    def scan(samples: int, scans: int) -> pd.DataFrame:
        amounts = generator.uniform(0.1, 0.7, (samples, len(BAND_CENTERS)))
        rows = spectra(generator, np.repeat(amounts, scans, axis=0))
        return _measured(rows, "acidity", np.repeat(generator.normal(6, 1, samples), scans))

    return LabTable(table=scan(24, 3), output="acidity", fresh=partial(scan, FRESH_ROWS, 1))


DRYING_MINUTES = [0, 15, 30, 45, 60, 90, 120, 150, 180]


def drying_curves(generator: Generator, minutes: Sequence[int] = DRYING_MINUTES) -> LabTable:
    """One batch for each temperature and thickness, weighed as it dries. Batches differ in their rate."""

    def dry(batches: pd.DataFrame) -> pd.DataFrame:
        rate = 0.012 * np.exp(0.025 * (batches.temp - 60)) * (4 / batches.thickness) ** 0.7
        rate *= generator.lognormal(0, 0.3, len(batches))
        rows = repeated(batches, len(minutes)).assign(time=np.tile(minutes, len(batches)))
        ratio = np.exp(-np.repeat(rate.to_numpy(), len(minutes)) * rows.time)
        return _measured(rows, "MR", ratio + generator.normal(0, 0.003, len(rows)))

    def fresh() -> pd.DataFrame:
        return dry(scattered(generator, {"temp": (45, 75), "thickness": (2, 6)}, FRESH_BATCHES))

    return LabTable(table=dry(factorial(temp=[45, 55, 65, 75], thickness=[2, 4, 6])), output="MR", fresh=fresh)


def short_curves(generator: Generator) -> LabTable:
    """Drying curves of four points."""
    return drying_curves(generator, minutes=[0, 30, 60, 120])


def opaque_curves(generator: Generator) -> LabTable:
    """Drying curves whose column names give no hint."""
    names = {"temp": "V1", "thickness": "V2", "time": "V3", "MR": "V4"}
    english = drying_curves(generator)
    return LabTable(
        table=english.table.rename(columns=names), output="V4", fresh=lambda: english.fresh().rename(columns=names)
    )


SOIL_YIELDS = {"sand": 4.0, "silt": 8.5, "clay": 6.5, "peat": 10.5}
NITROGEN_RATES = [0, 40, 80, 120, 160]


def _field_trials(generator: Generator, labels: Sequence[Any], trial_sd: float) -> LabTable:
    """Each trial lies on one soil, and tries every rate of nitrogen."""

    def grain(plots: pd.DataFrame) -> pd.Series:
        response = 3.5 * (1 - np.exp(-plots.nitrogen / 70))
        site = _batch_effects(generator, plots.trial, trial_sd)
        return plots.soil.map(SOIL_YIELDS) + response + site + generator.normal(0, 0.12, len(plots))

    def harvest(trials: Sequence[Any]) -> pd.DataFrame:
        sites = pd.DataFrame({"trial": trials, "soil": np.resize(list(SOIL_YIELDS), len(trials))})
        plots = sites.merge(factorial(nitrogen=NITROGEN_RATES), how="cross")
        return _measured(plots, "yield", grain(plots))

    return LabTable(
        table=harvest(labels),
        output="yield",
        fresh=lambda: harvest(1000 + np.arange(FRESH_BATCHES)),
        aim="maximize",
        measure=lambda rows: grain(_own_batches(rows, "trial")),
    )


def nested_trials(generator: Generator) -> LabTable:
    """Trials on the same soil share all their settings, and are declared as the group."""
    trials = _field_trials(generator, [f"F{number:02}" for number in range(1, 17)], trial_sd=0.2)
    return replace(trials, settings={"inputs": ["soil", "nitrogen"], "group": "trial"})


def numbered_trials(generator: Generator) -> LabTable:
    """The trial is a number, and nothing is declared."""
    numbers = np.sort(generator.choice(np.arange(100, 900), 16, replace=False))
    return _field_trials(generator, numbers, trial_sd=0.8)


def crossed_lots(generator: Generator) -> LabTable:
    """Every lot of milk is tried at every setting."""

    def acidity(rows: pd.DataFrame) -> pd.Series:
        fall = 1.3 * (1 - np.exp(-rows.days / 9)) * (1 - 0.12 * rows.salt)
        return 6.6 - fall + _batch_effects(generator, rows.lot, 0.12) + generator.normal(0, 0.03, len(rows))

    def ripen(lots: int) -> pd.DataFrame:
        rows = factorial(lot=[f"M{number + 1}" for number in range(lots)], salt=[0.5, 1.5, 2.5], days=[1, 8, 15])
        return _measured(rows, "pH", acidity(rows))

    return LabTable(
        table=ripen(6),
        output="pH",
        fresh=partial(ripen, FRESH_BATCHES),
        settings={"group": "lot"},
        aim="minimize",
        measure=lambda rows: acidity(_own_batches(rows, "lot")),
    )


def three_groups(generator: Generator) -> LabTable:
    """A storage trial in three chambers, each at its own temperature, which is declared as the group."""

    def store(temperatures: Sequence[float]) -> pd.DataFrame:
        rows = factorial(temp=temperatures, weeks=range(0, 20, 2))
        rate = 0.03 * np.exp(0.04 * (rows.temp - 20) + _batch_effects(generator, rows.temp, 0.15))
        return _measured(rows, "vitamin_c", 50 * np.exp(-rate * rows.weeks) + generator.normal(0, 0.7, len(rows)))

    return LabTable(
        table=store([5, 20, 35]),
        output="vitamin_c",
        fresh=lambda: store(generator.uniform(5, 35, FRESH_BATCHES)),
        settings={"inputs": ["temp", "weeks"], "group": "temp"},
    )


def drifting_series(generator: Generator) -> LabTable:
    """A daily record whose level wanders. The season moves too, so a model can pass the drift off as its effect."""
    recorded_days = 72
    days_ahead = 12

    def record(days: np.ndarray, drift: np.ndarray) -> pd.DataFrame:
        rows = pd.DataFrame({"date": pd.Timestamp("2023-03-01") + pd.to_timedelta(days, unit="D")})
        rows["feed"] = generator.uniform(20, 40, len(days)).round(1)
        rows["ambient"] = (8 + 0.2 * days + generator.normal(0, 0.2, len(days))).round(1)
        return _measured(rows, "moisture", 9 + 0.08 * rows.feed + drift + generator.normal(0, 0.08, len(days)))

    def wander(days: int) -> np.ndarray:
        return generator.normal(0, 0.15, days).cumsum()

    past = wander(recorded_days)

    def fresh() -> pd.DataFrame:
        days = recorded_days + np.arange(days_ahead)
        futures = [record(days, past[-1] + wander(days_ahead)) for _ in range(FRESH_BATCHES)]
        return pd.concat(futures, ignore_index=True)

    return LabTable(
        table=record(np.arange(recorded_days), past),
        output="moisture",
        fresh=fresh,
        settings={"inputs": ["feed", "ambient"], "split": {"order_by": "date"}},
    )


# What is an input

BAKING = {"temp": (40.0, 80.0), "time": (10.0, 30.0)}
EXTRACTION = {"temp": (35.0, 65.0), "time": (15.0, 45.0), "ethanol": (30.0, 70.0)}


def scattered_runs(generator: Generator) -> LabTable:
    """Clean runs at scattered settings, with an optimum inside them. Other kinds start from these."""

    def measure(rows: pd.DataFrame) -> np.ndarray:
        temp, time = _coded(rows, BAKING).T
        return 20 + 2 * temp + 1.5 * time - 2.5 * temp**2 - 1.2 * time**2 + generator.normal(0, 0.35, len(rows))

    new_settings = partial(scattered, generator, BAKING, FRESH_ROWS)
    return _independent_runs(scattered(generator, BAKING, 36), new_settings, "y", measure, "maximize")


def _with_restatement(runs: LabTable, restate: Callable[[pd.DataFrame], pd.DataFrame]) -> LabTable:
    """The restating columns are unknown until the output is, so in fresh rows they belong to other runs."""

    def fresh() -> pd.DataFrame:
        rows = restate(runs.fresh())
        for column in rows.columns.difference(runs.table.columns):
            rows[column] = np.roll(rows[column], 1)
        return rows

    return replace(runs, table=restate(runs.table), fresh=fresh, settings=None)


def sum_of_parts(generator: Generator) -> LabTable:
    """The output is the sum of two other measured columns, neither of which is a copy of it."""

    def restate(rows: pd.DataFrame) -> pd.DataFrame:
        soluble = (0.4 * rows.y + generator.normal(0, 0.8, len(rows))).round(2)
        return rows.assign(soluble=soluble, insoluble=(rows.y - soluble).round(2))

    return _with_restatement(scattered_runs(generator), restate)


def wide_replicates(generator: Generator) -> LabTable:
    """The output is the mean of three readings, which stand beside it."""

    def restate(rows: pd.DataFrame) -> pd.DataFrame:
        errors = generator.normal(0, 0.4, (3, len(rows)))
        errors -= errors.mean(axis=0)
        return rows.assign(**{f"reading_{k + 1}": (rows.y + error).round(2) for k, error in enumerate(errors)})

    return _with_restatement(scattered_runs(generator), restate)


def rounded_copy(generator: Generator) -> LabTable:
    """Another column is 100 less the output, rounded."""
    return _with_restatement(scattered_runs(generator), lambda rows: rows.assign(solids=(100 - rows.y).round(1)))


def _extraction_yield(generator: Generator, rows: pd.DataFrame) -> np.ndarray:
    temp, time, ethanol = _coded(rows, EXTRACTION).T
    surface = 48 + 5 * temp + 3 * time + ethanol + 1.2 * temp * time - 3 * temp**2 - 1.5 * time**2 - 2 * ethanol**2
    return surface + generator.normal(0, 0.4, len(rows))


def box_behnken(generator: Generator) -> LabTable:
    """A clean design of 17 runs. Other kinds start from it."""
    return _independent_runs(
        _actual(box_behnken_points(3, centers=5), EXTRACTION),
        lambda: _actual(_points_in_ball(generator, np.sqrt(2)), EXTRACTION),
        "yield",
        partial(_extraction_yield, generator),
        "maximize",
    )


def coded_twins(generator: Generator) -> LabTable:
    """Each factor appears twice: coded from -1 to 1, and in its own unit."""
    runs = box_behnken(generator)

    def with_twins(rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(_coded(rows, EXTRACTION), columns=["A", "B", "C"]).join(rows)

    return replace(runs, table=with_twins(runs.table), fresh=lambda: with_twins(runs.fresh()), settings=None)


def blocked_composite(generator: Generator) -> LabTable:
    """A central composite design in two blocks and in random order, as Minitab writes it."""
    arm = 1.633  # makes the blocks orthogonal
    point_types = [1] * 8 + [-1] * 6 + [0] * 6
    blocks = [1] * 8 + [2] * 6 + [1] * 4 + [2] * 2
    half_shift = generator.normal(0, 1)

    def measure(rows: pd.DataFrame) -> np.ndarray:
        in_blocks = rows.get("Blocks", generator.integers(1, 3, len(rows)))
        return _extraction_yield(generator, rows) + np.where(in_blocks == 1, -half_shift, half_shift)

    def run_sheet(points: np.ndarray, point_type: Any, block: Any) -> pd.DataFrame:
        order = {"StdOrder": np.arange(len(points)) + 1, "RunOrder": generator.permutation(len(points)) + 1}
        rows = pd.DataFrame({**order, "PtType": point_type, "Blocks": block}).join(_actual(points, EXTRACTION))
        rows = rows.sort_values("RunOrder", ignore_index=True)
        return _measured(rows, "yield", measure(rows))

    def fresh() -> pd.DataFrame:
        points = arm * _points_in_ball(generator, 1)
        return run_sheet(points, 1, generator.integers(1, 3, len(points)))

    table = run_sheet(composite_points(3, centers=6, arm=arm), point_types, blocks)
    return LabTable(table=table, output="yield", fresh=fresh, aim="maximize", measure=measure)


# What the design can show

FLOURS = ["sorghum", "millet", "cassava"]


def mixture(generator: Generator) -> LabTable:
    """An augmented simplex-centroid design, run twice. Its thirds are typed as 0.33."""
    pure = np.eye(3)
    blends = np.vstack([pure, (1 - pure) / 2, np.full(3, 1 / 3), 1 / 6 + pure / 2])
    design = repeated(pd.DataFrame(blends.round(2), columns=FLOURS), 2)

    def measure(rows: pd.DataFrame) -> np.ndarray:
        amounts = rows[FLOURS].to_numpy(float)
        sorghum, millet, cassava = amounts.T / amounts.sum(axis=1)
        blending = 410 * sorghum + 370 * millet + 330 * cassava + 190 * sorghum * millet + 90 * millet * cassava
        return blending + generator.normal(0, 5, len(rows))

    def new_blends() -> pd.DataFrame:
        return pd.DataFrame(generator.dirichlet(np.ones(3), FRESH_ROWS), columns=FLOURS)

    return _independent_runs(design, new_blends, "volume", measure, "maximize")


LONE_LEVEL = "spelt"


def lone_category(generator: Generator) -> LabTable:
    """One grain was tried once, and happens to be the best."""
    effects = {"wheat": 0.0, "rye": -1.0, "barley": 0.8, LONE_LEVEL: 3.0}
    runs = scattered_runs(generator)
    grains = np.resize(["wheat", "rye", "barley"], len(runs.table)).astype(object)
    grains[generator.integers(len(grains))] = LONE_LEVEL

    def measure(rows: pd.DataFrame) -> pd.Series:
        return runs.measure(rows) + rows.grain.map(effects)

    def new_settings() -> pd.DataFrame:
        return scattered(generator, BAKING, FRESH_ROWS).assign(grain=generator.choice(grains, FRESH_ROWS))

    return _independent_runs(runs.table[list(BAKING)].assign(grain=grains), new_settings, "y", measure, "maximize")


# Odd cells and impossible values


def _spoiled(generator: Generator, runs: LabTable, column: str, spoil: Callable[[float], float]) -> LabTable:
    cell = Cell(int(generator.integers(len(runs.table))), column)
    table = runs.table.copy()
    table.loc[cell.index, column] = round(spoil(table.loc[cell.index, column]), 4)
    return replace(runs, table=table, odd_cell=cell)


def slipped_decimal(generator: Generator) -> LabTable:
    """One output of a Box-Behnken design is ten times too large."""
    return _spoiled(generator, box_behnken(generator), "yield", lambda value: 10 * value)


def input_typo(generator: Generator) -> LabTable:
    """One temperature is ten times too large."""
    return _spoiled(generator, scattered_runs(generator), "temp", lambda value: 10 * value)


def missing_code(generator: Generator) -> LabTable:
    """One temperature is -999, which meant 'not recorded'."""
    return _spoiled(generator, scattered_runs(generator), "temp", lambda _: -999)


def zero_for_missing(generator: Generator) -> LabTable:
    """One temperature is 0, which lies no farther out than the others spread."""
    return _spoiled(generator, scattered_runs(generator), "temp", lambda _: 0)


def reference_row(generator: Generator) -> LabTable:
    """Gels of four gums, in duplicate, and in the last row a shop's product that is none of them."""
    strengths = {"guar": 6.0, "xanthan": 9.0, "agar": 20.0, "pectin": 13.0}

    def gels(rows: pd.DataFrame) -> pd.DataFrame:
        firmness = rows.gum.map(strengths) * (1 + rows.dose**1.3)
        return _measured(rows, "firmness", firmness * generator.lognormal(0, 0.05, len(rows)))

    def fresh() -> pd.DataFrame:
        doses = scattered(generator, {"dose": (0.4, 2.4)}, FRESH_ROWS)
        return gels(doses.assign(gum=generator.choice(list(strengths), FRESH_ROWS)))

    made = gels(repeated(factorial(gum=list(strengths), dose=[0.4, 0.8, 1.2, 1.8, 2.4]), 2))
    bought = pd.DataFrame({"gum": ["commercial"], "dose": [100.0], "firmness": [35.0]})
    table = pd.concat([made, bought], ignore_index=True)
    return LabTable(table=table, output="firmness", fresh=fresh, odd_cell=Cell(len(made), "dose"))


def zeros(generator: Generator) -> LabTable:
    """Mould that is exactly 0 until its lag has passed."""
    ranges = {"temp": (4.0, 28.0), "days": (0.0, 18.0), "preservative": (0.0, 0.3)}

    def measure(rows: pd.DataFrame) -> pd.Series:
        growth = 0.012 * rows.temp * rows.days * (1 - 2 * rows.preservative) - 0.6
        return np.maximum(growth, 0) * generator.lognormal(0, 0.1, len(rows))

    design = factorial(temp=[4, 16, 28], days=[0, 6, 12, 18], preservative=[0, 0.15, 0.3])
    return _independent_runs(design, partial(scattered, generator, ranges, FRESH_ROWS), "mould", measure, "minimize")


def ceiling(generator: Generator) -> LabTable:
    """A percentage that reaches 100 in about a fifth of the runs."""

    def measure(rows: pd.DataFrame) -> np.ndarray:
        temp, time = _coded(rows, BAKING).T
        return np.minimum(84 + 22 * temp + 14 * time + generator.normal(0, 2, len(rows)), 100)

    new_settings = partial(scattered, generator, BAKING, FRESH_ROWS)
    return _independent_runs(scattered(generator, BAKING, 36), new_settings, "y", measure, "maximize")


KINDS: dict[str, Callable[[Generator], LabTable]] = {
    kind.__name__: kind
    for kind in (
        replicated_noise,
        replicated_signal,
        repeated_scans,
        drying_curves,
        short_curves,
        opaque_curves,
        nested_trials,
        crossed_lots,
        numbered_trials,
        three_groups,
        drifting_series,
        scattered_runs,
        sum_of_parts,
        wide_replicates,
        rounded_copy,
        box_behnken,
        coded_twins,
        blocked_composite,
        mixture,
        lone_category,
        slipped_decimal,
        input_typo,
        missing_code,
        zero_for_missing,
        reference_row,
        zeros,
        ceiling,
    )
}


# Clean tables: every row is a run of its own, every cell is right, and every other column is an input.

FACTOR_RANGES = {"temp": (30.0, 90.0), "pH": (3.0, 8.0), "sugar": (5.0, 25.0), "speed": (100.0, 500.0)}
FEWEST_ROWS = 12
MOST_ROWS = 200

Noise = Callable[[Generator, np.ndarray], np.ndarray]
"""From a truth with mean 0 and standard deviation 1 to its measurements."""


@dataclass(frozen=True)
class CleanTable:
    table: pd.DataFrame
    output: str = "y"

    @property
    def inputs(self) -> list[str]:
        return [name for name in self.table.columns if name != self.output]

    @property
    def options(self) -> dict[str, Any]:
        return {"outputs": [self.output]}


def _noise_level(generator: Generator) -> float:
    """From a precise instrument to a field trial, relative to the spread of the truth."""
    return float(np.exp(generator.uniform(np.log(0.05), np.log(1))))


def normal_noise(generator: Generator, truth: np.ndarray) -> np.ndarray:
    return 50 + 8 * (truth + _noise_level(generator) * generator.normal(size=len(truth)))


def log_normal_noise(generator: Generator, truth: np.ndarray) -> np.ndarray:
    return 20 * np.exp(0.6 * (truth + _noise_level(generator) * generator.normal(size=len(truth))))


def heavy_tailed_noise(generator: Generator, truth: np.ndarray) -> np.ndarray:
    return 50 + 8 * (truth + _noise_level(generator) * generator.standard_t(3, len(truth)))


def _standardized(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / values.std(axis=0)


def _truth(generator: Generator, causes: pd.DataFrame) -> np.ndarray:
    """Linear in half of the tables; in the others also with squares, an interaction and a saturation."""
    x = _standardized(causes.to_numpy(float))
    truth = x @ generator.normal(size=x.shape[1])
    if generator.random() < 0.5:
        truth += x**2 @ generator.normal(0, 0.4, x.shape[1])
        truth += generator.normal(0, 0.4) * x[:, 0] * x[:, -1]
        truth += generator.normal() * np.tanh(2 * x[:, 0])
    return _standardized(truth)


def _clean(
    generator: Generator, design: pd.DataFrame, causes: pd.DataFrame | None = None, noise: Noise | None = None
) -> CleanTable:
    """`causes` are the inputs on the scale on which they act. Without a `noise`, one of the three is drawn."""
    if causes is None:
        causes = design
    if noise is None:
        noise = generator.choice([normal_noise, log_normal_noise, heavy_tailed_noise])
    table = _measured(design, "y", noise(generator, _truth(generator, causes)))
    if generator.random() < 0.5:  # in run order; otherwise in the design's
        table = table.sample(frac=1, random_state=generator, ignore_index=True)
    return CleanTable(table)


def _some_factors(generator: Generator, fewest: int) -> Ranges:
    count = generator.integers(fewest, len(FACTOR_RANGES) + 1)
    return dict(list(FACTOR_RANGES.items())[:count])


def _some_rows(generator: Generator) -> int:
    return round(np.exp(generator.uniform(np.log(FEWEST_ROWS), np.log(MOST_ROWS))))


def clean_samples(generator: Generator, noise: Noise) -> CleanTable:
    return _clean(generator, scattered(generator, _some_factors(generator, 1), _some_rows(generator)), noise=noise)


def clean_log_normal_inputs(generator: Generator) -> CleanTable:
    """Concentrations in a survey, which act through their logarithms or as they are."""
    names = ["iron", "zinc", "phytate", "tannin"][: generator.integers(2, 5)]
    amounts = 10 * generator.lognormal(0, generator.uniform(0.4, 1.2), (_some_rows(generator), len(names)))
    design = pd.DataFrame(amounts.round(3), columns=names)
    if generator.random() < 0.5:
        return _clean(generator, design, causes=np.log(design))
    return _clean(generator, design, noise=normal_noise)


def _some_factorial(generator: Generator) -> pd.DataFrame:
    while True:
        levels = {}
        for name, (low, high) in _some_factors(generator, 2).items():
            levels[name] = np.linspace(low, high, generator.integers(2, 7)).round(1)
        design = repeated(factorial(**levels), generator.integers(1, 4))
        if FEWEST_ROWS <= len(design) <= MOST_ROWS:
            return design


def clean_factorial(generator: Generator) -> CleanTable:
    return _clean(generator, _some_factorial(generator))


def clean_factorial_with_time(generator: Generator) -> CleanTable:
    """The factor that varies fastest is called time, yet every row is a run of its own."""
    design = _some_factorial(generator)
    return _clean(generator, design.rename(columns={design.columns[-1]: "time"}))


def clean_factorial_from_time_zero(generator: Generator) -> CleanTable:
    """As in a storage trial whose every pack is opened once, and has nothing in common with the others."""
    design = _some_factorial(generator)
    time = design.pop(design.columns[-1])
    return _clean(generator, design.assign(time=time - time.min()))


def clean_composite(generator: Generator) -> CleanTable:
    ranges = _some_factors(generator, 2)
    rotatable = 2 ** (len(ranges) / 4)
    arm = generator.choice([1, rotatable])
    points = composite_points(len(ranges), generator.integers(4, 7), arm)
    return _clean(generator, _actual(points / arm, ranges))


def clean_box_behnken(generator: Generator) -> CleanTable:
    ranges = _some_factors(generator, 3)
    return _clean(generator, _actual(box_behnken_points(len(ranges), generator.integers(3, 6)), ranges))


def clean_replicated_doses(generator: Generator) -> CleanTable:
    """Doses from 0.1 to 100 in whole or half decades, which act through their logarithm."""
    doses = np.geomspace(0.1, 100, generator.choice([4, 7])).round(2)
    design = repeated(factorial(pH=[4, 7], dose=doses), generator.integers(2, 5))
    return _clean(generator, design, causes=design.assign(dose=np.log(design.dose)))


def clean_single_doses(generator: Generator) -> CleanTable:
    """Each dose from 0.1 to 100 is tried once, and acts through its logarithm or in proportion."""
    rows = generator.integers(FEWEST_ROWS, 41)
    design = scattered(generator, {"pH": (4, 7)}, rows).assign(dose=np.geomspace(0.1, 100, rows).round(3))
    if generator.random() < 0.5:
        return _clean(generator, design, causes=design.assign(dose=np.log(design.dose)))
    return _clean(generator, design, noise=normal_noise)


CLEAN_FAMILIES: dict[str, Callable[[Generator], CleanTable]] = {
    "normal noise": partial(clean_samples, noise=normal_noise),
    "log-normal noise": partial(clean_samples, noise=log_normal_noise),
    "heavy-tailed noise": partial(clean_samples, noise=heavy_tailed_noise),
    "log-normal inputs": clean_log_normal_inputs,
    "factorial": clean_factorial,
    "factorial with time": clean_factorial_with_time,
    "factorial from time zero": clean_factorial_from_time_zero,
    "composite": clean_composite,
    "Box-Behnken": clean_box_behnken,
    "replicated doses": clean_replicated_doses,
    "single doses": clean_single_doses,
}
