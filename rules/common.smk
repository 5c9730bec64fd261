# What all rules share.
#
# Freshness follows content. Every input is `ancient`, so that modification times mean nothing, and Snakemake is told
# which outputs no longer match their receipts. Every output is an `update`, so that a job that fails leaves the
# earlier one in place.
import shlex
import sys

from snakemake.settings.types import DeploymentMethod

from farina.errors import FarinaError
from farina.pipeline.workflow import Studies


def plainly(action, *arguments):
    try:
        return action(*arguments)
    except FarinaError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)


studies = plainly(Studies, config.get("study"))

ENVIRONMENT = "../envs/farina.yaml"
CORES = workflow.resource_settings.cores or 1
# Several studies keep the cores busier side by side than one after another.
WIDE = CORES if len(studies.names) == 1 else max(1, CORES // 2)
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON = f"PYTHONPATH={shlex.quote(studies.library_path())} python" if IN_CONDA else shlex.quote(sys.executable)
# Runs the script in workflow/scripts/ that has the rule's name.
RUN = PYTHON.replace("{", "{{").replace("}", "}}") + " -m farina.pipeline {rule} {threads}"
RUN_FOR_PROJECT = RUN + " 2> {log:q}"
RUN_STAGE = RUN + " {wildcards.study:q} 2> {log:q}"
RUN_SHARD = RUN + " {wildcards.study:q} {wildcards.shard} 2> {log:q}"


wildcard_constraints:
    study="[^/.][^/]*",
    shard=r"\d+",


onstart:
    plainly(studies.lock)


def mark_outdated():
    """As --forcerun would, but without making the files targets. That needs the DAG, so input functions call it."""
    if workflow.is_main_process:
        workflow.dag.forcefiles.update(studies.outdated)


def simulation_sources(wildcards):
    mark_outdated()
    return ancient(studies.simulation_sources)


def table_of_study(wildcards):
    mark_outdated()
    return ancient(studies.table(wildcards.study))


def typed_in_network(wildcards):
    return ancient(studies.network(wildcards.study))


def outputs_of(stage):
    return lambda wildcards: ancient(studies.outputs(wildcards.study, stage))


def inputs_of(stage):
    return lambda wildcards: ancient(studies.inputs(wildcards.study, stage))


def publisher(wildcards):
    return ancient(studies.publisher(wildcards.study, wildcards.file))


def shard_threads(wildcards):
    return studies.shard_threads(wildcards.study, CORES)


def memory(wildcards, attempt):
    return studies.memory_mb(wildcards.study, attempt)


def minutes(wildcards, attempt):
    return studies.minutes(wildcards.study, attempt)
