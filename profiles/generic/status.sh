#!/bin/sh
# Say what became of a queued job. One that the scheduler killed cannot say so itself.
case $(squeue --noheader --states all --format %T --jobs "$1") in
COMPLETED) echo success ;;
PENDING | CONFIGURING | RUNNING | COMPLETING | SUSPENDED | REQUEUED) echo running ;;
*) echo failed ;;
esac
