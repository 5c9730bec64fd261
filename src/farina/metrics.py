"""Measures of error, in the user's units. A measure that is undefined for the data is None."""

import numpy as np

from farina.records import Floats

Metrics = dict[str, float | None]


def finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def accuracy_factor(measured: Floats, predicted: Floats) -> float:
    """Baranyi's factor: 1 is perfect, and 1.1 is a typical error of 10%."""
    with np.errstate(all="ignore"):
        return float(np.exp(np.sqrt(np.mean(np.log(predicted / measured) ** 2))))


def regression_metrics(measured: Floats, predicted: Floats) -> Metrics:
    errors, count = predicted - measured, len(measured)
    if not count:
        return {"n": 0}
    mse, variance, bias = np.mean(errors**2), np.var(measured), errors.mean()
    relative = 100 * np.abs(errors[measured != 0] / measured[measured != 0])  # a measured 0 has no relative error
    covariance = np.mean((measured - measured.mean()) * (predicted - predicted.mean()))
    with np.errstate(all="ignore"):
        varies = np.ptp(predicted) > 0
        r = covariance / np.sqrt(variance * np.var(predicted)) if varies else np.nan
        values = {
            "rmse": np.sqrt(mse),
            "mae": np.abs(errors).mean(),
            "r2": 1 - mse / variance,
            "mse": mse,
            "nmse": mse / variance,
            "r": r,
            "r2_parity": r**2,
            "r2_uncentered": 1 - np.sqrt(mse / np.mean(predicted**2)),
            "slope": covariance / variance,
            "bias": bias,
            "sep": np.sqrt(np.sum((errors - bias) ** 2) / np.float64(count - 1)),
            "min_abs_error": np.abs(errors).min(),
            "max_abs_error": np.abs(errors).max(),
            "mre_percent": relative.mean() if len(relative) else np.nan,
            "sd_relative_percent": relative.std(ddof=1) if len(relative) > 1 else np.nan,
            "accuracy_factor": accuracy_factor(measured, predicted),
        }
    return {**{name: finite(value) for name, value in values.items()}, "n": count}


def confusion_matrix(measured: Floats, predicted: Floats, classes: int) -> Floats:
    """Counts, with a row for each measured class."""
    counts = np.zeros((classes, classes))
    np.add.at(counts, (measured.astype(int), predicted.astype(int)), 1)
    return counts


def class_metrics(measured: Floats, predicted: Floats, probabilities: Floats) -> Metrics:
    if not len(measured):
        return {"n": 0}
    counts = confusion_matrix(measured, predicted, probabilities.shape[1])
    present = counts.sum(axis=1) > 0
    given_to_truth = probabilities[np.arange(len(measured)), measured.astype(int)]
    return {
        "error_rate": float(np.mean(measured != predicted)),
        "accuracy": float(np.mean(measured == predicted)),
        "mean_recall": float(np.mean(counts.diagonal()[present] / counts.sum(axis=1)[present])),
        "log_loss": float(-np.log(np.maximum(given_to_truth, 1e-6)).mean()),
        "n": len(measured),
    }
