# Snakemake applies this to every run of the workflow.
__use_yte__: true
__definitions__:
  - from importlib.util import find_spec
?if find_spec("snakemake_logger_plugin_spinfer"): # a checkout need not be installed
  logger: spinfer
scheduler: greedy
rerun-incomplete: true
# The workflow takes a lock of its own, which a killed run does not leave behind.
nolock: true
# A file of this size or less that is saved again unchanged reruns nothing.
max-checksum-file-size: 100MB
