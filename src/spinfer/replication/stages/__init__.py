"""The scripts that the rules call. Each reads Parquet, calls the library and writes."""

import gc

# Most jobs are short, and would spend a fifth of their time collecting garbage as they import.
gc.set_threshold(200_000)
