"""Limits on size, far above real use, so that a wrong option or file cannot fill the memory."""

MAX_UNITS = 20_000
MAX_CELLS = 2_000_000_000
MAX_LINE = 50_000_000  # characters


def check_size(rows: int, columns: int, cure: str = "fit a part of the data") -> None:
    if columns > MAX_UNITS:
        raise ValueError(f"{columns:,} columns are more than the limit of {MAX_UNITS:,}; {cure}")
    if rows * columns > MAX_CELLS:
        raise ValueError(
            f"{rows:,} rows of {columns:,} columns are more than the limit of {MAX_CELLS:,} "
            f"cells; {cure}"
        )
