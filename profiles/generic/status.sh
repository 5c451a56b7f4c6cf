#!/bin/sh
# Say what became of a queued job. One that the scheduler killed cannot say so itself.
job=${1%%;*} # `sbatch --parsable` may add the cluster's name

say() {
    case $1 in
    COMPLETED*) echo success ;;
    BOOT_FAIL* | CANCELLED* | DEADLINE* | FAILED* | NODE_FAIL* | OUT_OF_ME* | TIMEOUT*) echo failed ;;
    *) echo running ;; # which includes requeued, suspended and preempted
    esac
    exit
}

if queue=$(squeue --noheader --states all --format %T --jobs "$job" 2>&1); then
    [ -n "$queue" ] && say "$(echo "$queue" | tail -n 1)"
    forgotten=yes
else
    case $queue in *"Invalid job id"*) forgotten=yes ;; *) forgotten= ;; esac
fi

account=$(sacct --noheader --allocations --parsable2 --format State --jobs "$job" 2>&1)
case $?:$forgotten:$account in
0:yes:PREEMPTED*) say FAILED ;; # and it has left the queue for good
0:*:?*) say "$account" ;;
0:yes: | 127:yes:* | *:yes:*disabled*) # it has ended, and Slurm has no account of it
    [ -e ".snakemake/slurm_logs/$job.done" ] && say COMPLETED
    say FAILED
    ;;
*) say UNKNOWN ;; # a query that fails says nothing about the job
esac
