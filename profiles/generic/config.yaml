# Any scheduler: snakemake --profile profiles/generic
# The three commands and `placement` are Slurm's. docs/clusters.md says how to change them.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  sbatch --parsable --output=.snakemake/queued-%j.log
  --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}
  {resources.placement}
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: scancel
jobs: 100
cores: 2 # the most that one queued job asks for
local-cores: 2
retries: 2 # each with twice the memory and time
latency-wait: 60
default-resources:
  placement: "'--nodes=1'"
set-resources:
  time_methods:
    placement: "'--exclusive'"
