"""Measures of error, in the user's units. A measure that is undefined for the data is None."""

import math
from typing import SupportsFloat

import numpy as np

from farina.records import Floats, Record

LEAST_PROBABILITY = 1e-6  # so that one confident mistake does not make the log loss infinite


class RegressionMetrics(Record):
    """docs/methods.md gives each formula."""

    rmse: float
    mae: float
    r2: float | None
    mse: float | None
    nmse: float | None
    r: float | None
    r2_parity: float | None
    r2_uncentered: float | None
    slope: float | None
    bias: float
    sep: float | None
    min_abs_error: float
    max_abs_error: float
    mre_percent: float | None
    sd_relative_percent: float | None
    accuracy_factor: float | None
    n: int

    @property
    def error(self) -> float:
        return self.rmse


class ClassMetrics(Record):
    error_rate: float
    accuracy: float
    mean_recall: float
    log_loss: float
    mean_f1: float
    kappa: float | None
    n: int

    @property
    def error(self) -> float:
        return self.error_rate


Metrics = RegressionMetrics | ClassMetrics


def finite(value: SupportsFloat) -> float | None:
    return float(value) if math.isfinite(value) else None


def accuracy_factor(measured: Floats, predicted: Floats) -> float | None:
    """Baranyi's factor: 1 is perfect, and 1.1 is a typical error of 10%."""
    with np.errstate(all="ignore"):
        return finite(np.exp(np.sqrt(np.mean(np.log(predicted / measured) ** 2))))


def regression_metrics(measured: Floats, predicted: Floats) -> RegressionMetrics:
    """The errors of `predicted` against `measured`, which hold at least one number each and no gaps."""
    errors = predicted - measured
    mse = np.mean(errors**2)
    bias = errors.mean()
    variance = np.var(measured)
    covariance = np.mean((measured - measured.mean()) * (predicted - predicted.mean()))
    nonzero = measured != 0  # a measured 0 has no relative error
    relative = 100 * np.abs(errors[nonzero] / measured[nonzero])
    with np.errstate(all="ignore"):
        r = covariance / np.sqrt(variance * np.var(predicted)) if np.ptp(predicted) > 0 else np.nan
        return RegressionMetrics(
            rmse=np.sqrt(mse),
            mae=np.abs(errors).mean(),
            r2=finite(1 - mse / variance),
            mse=finite(mse),
            nmse=finite(mse / variance),
            r=finite(r),
            r2_parity=finite(r**2),
            r2_uncentered=finite(1 - np.sqrt(mse / np.mean(predicted**2))),
            slope=finite(covariance / variance),
            bias=bias,
            sep=finite(np.sqrt(np.sum((errors - bias) ** 2) / np.float64(len(errors) - 1))),
            min_abs_error=np.abs(errors).min(),
            max_abs_error=np.abs(errors).max(),
            mre_percent=finite(relative.mean()) if len(relative) else None,
            sd_relative_percent=finite(relative.std(ddof=1)) if len(relative) > 1 else None,
            accuracy_factor=accuracy_factor(measured, predicted),
            n=len(errors),
        )


def confusion_matrix(measured: Floats, predicted: Floats, classes: int) -> Floats:
    """Counts, with a row for each measured class."""
    counts = np.zeros((classes, classes))
    np.add.at(counts, (measured.astype(int), predicted.astype(int)), 1)
    return counts


def f1_scores(confusion: Floats) -> Floats:
    """For each class, the harmonic mean of its precision and its recall."""
    scores: Floats = 2 * confusion.diagonal() / np.maximum(confusion.sum(axis=0) + confusion.sum(axis=1), 1)
    return scores


def class_metrics(measured: Floats, predicted: Floats, probabilities: Floats) -> ClassMetrics:
    """`measured` and `predicted` hold indices of classes; `probabilities` has a column for each class."""
    counts = confusion_matrix(measured, predicted, probabilities.shape[1])
    present = counts.sum(axis=1) > 0
    given_to_truth = probabilities[np.arange(len(measured)), measured.astype(int)]
    by_chance = counts.sum(axis=0) @ counts.sum(axis=1) / counts.sum() ** 2
    return ClassMetrics(
        mean_f1=float(f1_scores(counts)[present].mean()),
        kappa=(counts.trace() / counts.sum() - by_chance) / (1 - by_chance) if by_chance < 1 else None,
        error_rate=float(np.mean(measured != predicted)),
        accuracy=float(np.mean(measured == predicted)),
        mean_recall=float(np.mean(counts.diagonal()[present] / counts.sum(axis=1)[present])),
        log_loss=float(-np.log(np.maximum(given_to_truth, LEAST_PROBABILITY)).mean()),
        n=len(measured),
    )
