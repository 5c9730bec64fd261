# What all rules share.
#
# Freshness follows content: Snakemake is told which outputs no longer match their receipts, and every other input is
# `ancient`, so that modification times mean nothing. Every output is an `update`, so that a job that fails leaves the
# earlier one in place.
import sys

from snakemake.settings.types import DeploymentMethod

from farina.errors import FarinaError, describe_failure
from farina.pipeline.startup import print_in_utf8
from farina.pipeline.workflow import Studies, job_command


def plainly(action, *arguments):
    try:
        return action(*arguments)
    except (FarinaError, OSError) as error:
        print(describe_failure(error), file=sys.stderr)
        sys.exit(1)


print_in_utf8()
studies = plainly(Studies, config.get("study"))

ENVIRONMENT = "../envs/farina.yaml"
CORES = workflow.resource_settings.cores or 1
# Several studies keep the cores busier side by side than one after another.
WIDE = CORES if len(studies.names) == 1 else max(1, CORES // 2)
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
# Followed by the name of a script in workflow/scripts/.
RUN = job_command(IN_CONDA)


wildcard_constraints:
    study="[^/.][^/]*",
    shard=r"\d+",


onstart:
    plainly(studies.lock)


onerror:
    plainly(studies.project.require_free_space)


def by_content(paths):
    """For input functions, since the DAG exists only when they are called."""
    if not workflow.is_main_process:
        return paths
    workflow.dag.forcefiles.update(studies.outdated)  # as --forcerun does, but without making them targets
    if workflow.dag_settings.forcerun:  # a job behind an ancient input would not follow a forced one
        return paths
    return [path if path in studies.outdated else ancient(path) for path in paths]


def work(path):
    return lambda wildcards: by_content([path.format(**wildcards)])


def outputs_of(stage):
    return lambda wildcards: by_content(studies.outputs(wildcards.study, stage))


def inputs_of(stage):
    return lambda wildcards: by_content(studies.inputs(wildcards.study, stage))


def table_of_study(wildcards):
    return by_content([studies.table(wildcards.study)])


def typed_in_network(wildcards):
    return by_content(studies.network(wildcards.study))


def confirmation_runs(wildcards):
    return by_content(studies.confirmations(wildcards.study))


def simulation_sources(wildcards):
    return by_content(studies.simulation_sources)


def every_report(wildcards):
    return by_content(studies.everywhere("write_report"))


def publisher(wildcards):
    return by_content(studies.publisher(wildcards.study, wildcards.file))


def shard_threads(wildcards):
    return studies.shard_threads(wildcards.study, CORES)


def memory(wildcards, attempt):
    return studies.memory_mb(wildcards.study, attempt)


def minutes(wildcards, attempt):
    return studies.minutes(wildcards.study, attempt)
