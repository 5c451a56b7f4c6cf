# snakemake --profile profiles/slurm --default-resources slurm_account=A slurm_partition=P
executor: slurm
jobs: 100
cores: 2 # the most that one queued job asks for
local-cores: 2
retries: 2 # each with twice the memory and time
latency-wait: 60
# squeue, unlike sacct, also answers on a cluster that keeps no accounts.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
set-resources:
  time_methods:
    slurm_extra: "'--exclusive'"
