# Snakemake applies this to every run of the workflow.
scheduler: greedy
rerun-incomplete: true
# The workflow takes a lock of its own, which a killed run does not leave behind.
nolock: true
# Each output holds a key of what made it, which says more than a checksum of its inputs.
max-checksum-file-size: 0
