"""Fitted models: their steps, model.json, and prediction in float64 NumPy."""
