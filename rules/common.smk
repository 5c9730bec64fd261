# What all rules share. A rule's output is a stamp: farina.pipeline.schedule explains why.
import shlex
import sys

from snakemake.settings.types import DeploymentMethod

from farina.errors import FarinaError
from farina.pipeline.schedule import SHARED, Schedule

try:
    schedule = Schedule(config.get("study"), leads=workflow.is_main_process)
except FarinaError as error:
    print(f"Error: {error}", file=sys.stderr)
    sys.exit(1)

ENVIRONMENT = "../envs/farina.yaml"
CORES = workflow.resource_settings.cores or 1
# Several studies keep the cores busier side by side than one after another.
WIDE = CORES if len(schedule.studies) == 1 else max(1, CORES // 2)
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON = f"PYTHONPATH={shlex.quote(schedule.library_path())} python" if IN_CONDA else shlex.quote(sys.executable)
RUN = f"{PYTHON} -m farina.pipeline"


wildcard_constraints:
    study="[^/.][^/]*",
    shard=r"\d+",


def stamp(job):
    return touch(schedule.stamp("{study}", job))


def before(job):
    return lambda wildcards: schedule.before(wildcards.study, job.format(**wildcards))


def shard_threads(wildcards):
    return schedule.shard_threads(wildcards.study, CORES)


def memory(wildcards, attempt):
    return schedule.memory_mb(wildcards.study, attempt)


def minutes(wildcards, attempt):
    return schedule.minutes(wildcards.study, attempt)
