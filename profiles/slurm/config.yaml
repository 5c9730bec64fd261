executor: slurm
jobs: 64
# The most cores that one job asks for.
cores: 8
retries: 2
latency-wait: 60
slurm-init-seconds-before-status-checks: 5
# Works without an accounting database; use sacct where there is one.
slurm-status-command: squeue
# Your cluster may need these:
# default-resources:
#   slurm_account: my-lab
#   slurm_partition: short
