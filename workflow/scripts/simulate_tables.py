"""Simulated tables for the three papers that print no rows. Tests check the analyses against these true functions."""

import csv
from itertools import product
from pathlib import Path

import numpy as np

from farina.pipeline.project import SIMULATION_SOURCE, Project
from farina.records import Floats
from farina.tables.writing import tabulate

Rows = list[dict[str, object]]
SEED = 2015

# Ordinary means and standard deviations of white flour.
FLOUR = {
    "protein": (11.0, 1.1),
    "ash": (0.68, 0.09),
    "wet_gluten": (28.0, 3.2),
    "gluten_index": (66.0, 12.0),
    "sedimentation": (25.0, 4.5),
    "falling_number": (390.0, 55.0),
    "particle_size_index": (62.0, 7.0),
}
DOUGH = {
    "water_absorption": (59.0, 2.6),
    "development_time": (3.6, 0.9),
    "stability": (6.5, 1.7),
    "degree_of_softening": (95.0, 24.0),
    "quality_number": (70.0, 16.0),
}
# Assumed correlations among the flour's properties.
FLOUR_CORRELATIONS = {(0, 2): 0.55, (0, 4): 0.35, (0, 1): 0.15, (2, 3): -0.3, (3, 4): 0.3, (2, 4): 0.15, (0, 3): 0.1}
# Chosen to give about the correlations of Abbasi et al. (2015); a row per output.
DOUGH_SLOPES = np.array(
    [
        [-0.08, 0.30, 0.42, -0.06, 0.66, 0.20, 0.00],
        [0.58, 0.12, 0.05, 0.36, 0.02, 0.30, 0.00],
        [0.20, 0.00, -0.20, 0.54, 0.36, 0.12, 0.30],
        [-0.30, 0.00, 0.25, -0.56, -0.24, 0.00, -0.26],
        [0.33, 0.00, 0.00, 0.56, 0.27, 0.26, 0.00],
    ]
)


def true_dough(z: Floats) -> Floats:
    """Standardized outputs from standardized inputs: a saturating plane and one interaction."""
    dough: Floats = 2.6 * np.tanh(z @ DOUGH_SLOPES.T / 2.3) + 0.12 * z[:, [0]] * z[:, [3]] * [0, 1, 1, -1, 1]
    return dough


def farinograph(generator: np.random.Generator) -> Rows:
    correlations = np.eye(len(FLOUR))
    for (a, b), r in FLOUR_CORRELATIONS.items():
        correlations[a, b] = correlations[b, a] = r
    z = np.clip(generator.standard_normal((100, len(FLOUR))) @ np.linalg.cholesky(correlations).T, -2.6, 2.6)
    true = true_dough(z)
    noisy = true + generator.standard_normal(true.shape) * true.std(axis=0) * 0.33  # leaves the truth an r of 0.95
    scales = FLOUR | DOUGH
    return [
        {name: mean + sd * v for (name, (mean, sd)), v in zip(scales.items(), row, strict=True)}
        for row in np.hstack([z, noisy])
    ]


def true_walnut(temperature: float, air_velocity: float, moisture: float, direction: str) -> dict[str, float]:
    """Trends fitted to the 30 points of the paper's front; the sutural terms are assumed from its text."""
    t = (temperature - 47.5) / 7.5
    v = (air_velocity - 2.5) / 1.5
    m = (moisture - 17.5) / 7.5
    sutural = float(direction == "sutural")
    vertical = float(direction == "vertical")
    return {
        "drying_time": np.exp(5.93 - 0.20 * t - 0.195 * v - 0.94 * m - 0.09 * m**2),
        "energy": np.exp(1.73 - 0.15 * v - 1.30 * m - 0.34 * m**2),
        "high_kernel_rate": 70.8 - 3.6 * v - 18.5 * m - 3.2 * m**2 + 3 * sutural - 3 * vertical,
        "whole_kernel_rate": 39.0 - 2.9 * v - 11.3 * m - 2.3 * m**2 + 3 * sutural - 2 * vertical,
        "shell_breaking_rate": min(100, 80.4 + 5.9 * t - 16.6 * m - 7.4 * m**2 + 6.2 * vertical - 5 * sutural),
    }


def walnut(generator: np.random.Generator) -> Rows:
    rows: Rows = []
    for setting in product((40, 45, 50, 55), (1, 2, 3, 4), (10, 15, 20, 25), ("sutural", "longitudinal", "vertical")):
        noisy = {
            name: value * (1 + 0.02 * generator.standard_normal()) for name, value in true_walnut(*setting).items()
        }
        capped = {name: min(value, 100.0) if name.endswith("rate") else value for name, value in noisy.items()}
        rows.append(dict(zip(("temperature", "air_velocity", "moisture", "direction"), setting, strict=True)) | capped)
    return rows


# The standard deviation of varieties about their species, as a share of the mean; and the printed extremes.
GRAIN = {
    "thousand_kernel_weight": (0.08, 28.18, 56.80),
    "geometric_mean_diameter": (0.025, 3.71, 4.60),
    "sphericity": (0.035, 32.44, 65.46),
    "bulk_density": (0.025, 450, 804),
    "true_density": (0.015, 954, 1316),
    "colour_l": (0.04, 0, 100),
    "colour_a": (0.07, 0, 100),
    "colour_b": (0.05, 0, 100),
}
FLATNESS = 1.15  # width over thickness; the printed figures fix only their product


def grain(generator: np.random.Generator, published: Path) -> Rows:
    with published.open(encoding="utf-8") as file:
        printed = {(row["species"], row["property"]): row for row in csv.DictReader(file)}
    printed["durum wheat", "colour_a"]["mean"] = "8.60"  # printed as 0.86, against the paper's own overall mean
    spread, low, high = np.array(list(GRAIN.values())).T
    rows: Rows = []
    varieties = 0
    for species in dict.fromkeys(species for species, _ in printed):
        mean, noise = (
            np.array([float(printed[species, name][key]) for name in GRAIN]) for key in ("mean", "cv_percent")
        )
        for number in range(1, int(printed[species, "sphericity"]["varieties"]) + 1):
            variety = np.clip(mean * (1 + spread * generator.standard_normal(len(GRAIN))), low, high)
            varieties += 1
            for block in range(1, 11 if varieties <= 26 else 10):  # 539 samples in all
                sample = dict(
                    zip(GRAIN, variety * (1 + noise / 100 * generator.standard_normal(len(GRAIN))), strict=True)
                )
                diameter = sample.pop("geometric_mean_diameter")
                length = 100 * diameter / sample.pop("sphericity")
                flatness = FLATNESS * (1 + 0.03 * generator.standard_normal())
                width = np.sqrt(diameter**3 / length * flatness)
                labels = {"species": species, "variety": f"{species} {number:02}", "block": block}
                rows.append(labels | {"length": length, "width": width, "thickness": width / flatness} | sample)
    return rows


def _as_csv(rows: Rows) -> str:
    """To four digits, as an instrument would give them."""

    def rounded(cell: object) -> object:
        return float(f"{cell:.4g}") if isinstance(cell, float) else cell

    return tabulate({name: rounded(cell) for name, cell in row.items()} for row in rows).csv()


def main(project: Project) -> dict[str, str]:
    first, second, third = np.random.default_rng(SEED).spawn(3)
    tables = {"farinograph": farinograph(first), "walnut": walnut(second)}
    published = project.root / SIMULATION_SOURCE
    if published.exists():
        tables["grain"] = grain(third, published)
    return {f"{name}_simulated.csv": _as_csv(rows) for name, rows in tables.items()}
