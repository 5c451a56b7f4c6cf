# Snakemake applies this to every run of the workflow.
logger: spinfer
scheduler: greedy
rerun-incomplete: true
# The workflow takes a lock of its own, which a killed run does not leave behind.
nolock: true
# A file of this size or less that is saved again unchanged reruns nothing.
max-checksum-file-size: 100MB
