"""What the rules run. Each stage has a `main` that reads Parquet, calls the library and writes."""
