"""From a measured table to a validated neural-network model, an optimum and a report."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use: scikit-learn alone takes longer to load than a prediction takes.
_HOMES = {
    "AutoClassifier": "farina.search.estimators",
    "AutoRegressor": "farina.search.estimators",
    "NetworkClassifier": "farina.search.estimators",
    "NetworkRegressor": "farina.search.estimators",
    "FarinaError": "farina.errors",
    "Progress": "farina.pipeline.running",
    "Results": "farina.api",
    "run": "farina.api",
    "design_runs": "farina.planning.designs",
    "next_runs": "farina.planning.next_runs",
    "load": "farina.models.loading",
    "read_table": "farina.tables.reading",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'farina' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
