"""The report, its figures, and the model in forms that work without Farina."""
