"""`python -m farina.pipeline JOB THREADS [STUDY]` runs one script of the workflow."""

import gc
import sys

from farina.errors import describe_failure
from farina.pipeline.numerics import pin_numerics
from farina.pipeline.project import Project
from farina.pipeline.scripts import run_script

if __name__ == "__main__":
    gc.set_threshold(100_000)  # imports create many objects and no garbage
    pin_numerics()
    try:
        run_script(Project(), sys.argv[1], int(sys.argv[2]), *sys.argv[3:])
    except Exception as error:
        if (message := describe_failure(error)) is None:
            raise
        sys.exit(message)
