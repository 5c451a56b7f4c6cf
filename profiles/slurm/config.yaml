# snakemake --profile profiles/slurm --default-resources slurm_account=A slurm_partition=P
__use_yte__: true
__definitions__:
  - |
    import re, subprocess, sys

    def has_accounting():
        _, settings = subprocess.getstatusoutput("scontrol show config")
        if not re.search(r"^AccountingStorageType *= *(\(null\)|\S*/none)", settings, re.M):
            return True
        # The executor may go 180 s between queries, and waits for ever for a job that it missed.
        if int(re.search(r"^MinJobAge *= *(\d+)", settings, re.M)[1]) < 200:
            sys.exit(
                "This Slurm keeps no accounts, and its MinJobAge is under 200 s, so the executor"
                " would lose track of jobs. Use --profile profiles/generic."
            )
        return False

executor: slurm
jobs: 100
cores: 2 # the most that one queued job asks for
local-cores: 2
retries: 2 # each with twice the memory and time
latency-wait: 60
slurm-jobname-prefix: spinfer # by which the next run finds the jobs of a killed one
?if not has_accounting():
  slurm-status-command: squeue
set-resources:
  time_methods:
    slurm_extra: "'--exclusive'"
