#!/bin/sh
# properties = {properties}
# The mark tells status.sh of a success that Slurm has forgotten.
({exec_job}) || exit 1
[ -z "$SLURM_JOB_ID" ] || touch ".snakemake/slurm_logs/$SLURM_JOB_ID.done"
