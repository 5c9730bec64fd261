"""Reading, validating, deriving, scaling and splitting tables."""
