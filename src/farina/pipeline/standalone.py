"""Runs one job, as `python -m farina.pipeline` does, in a conda environment that has every library but Farina."""

import runpy
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

if __name__ == "__main__":
    # The folder around the package must stay off the path, since it holds the libraries of another environment.
    spec = spec_from_file_location("farina", Path(__file__).parent.parent / "__init__.py")
    assert spec is not None
    assert spec.loader is not None
    sys.modules["farina"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["farina"])
    runpy.run_module("farina.pipeline", run_name="__main__")
