"""The scripts that the rules call. Each reads Parquet, calls the library and writes."""
