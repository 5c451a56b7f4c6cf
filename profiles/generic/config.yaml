# Any scheduler: snakemake --profile profiles/generic
# The three commands and `placement` are Slurm's. docs/clusters.md says how to change them.
__use_yte__: true
__definitions__:
  - |
    import os, shlex, sys

    def in_this_folder(name):
        """An absolute path: Snakemake's own is relative, and --directory would break it."""
        for word in [*sys.argv, os.environ.get("SNAKEMAKE_PROFILE", "")]:
            path = os.path.join(word.removeprefix("--profile=").removesuffix("config.yaml"), name)
            if os.path.isfile(path):
                return os.path.abspath(path)
        return name

executor: cluster-generic
cluster-generic-submit-cmd: >-
  mkdir -p .snakemake/slurm_logs &&
  sbatch --parsable --job-name=spinfer --output=.snakemake/slurm_logs/%j.log
  --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}
  {resources.placement}
cluster-generic-status-cmd: ?shlex.quote(in_this_folder("status.sh"))
cluster-generic-cancel-cmd: scancel
jobscript: ?in_this_folder("jobscript.sh")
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
