"""What a finished run says last."""

from collections import Counter


def closing_words(claims: str, page: str) -> str:
    from pyarrow.parquet import ParquetFile

    verdicts = ParquetFile(str(claims)).read(["verdict"])["verdict"].to_pylist()
    counts = ", ".join(f"{n} {verdict}" for verdict, n in Counter(verdicts).most_common())
    return f"\n{len(verdicts)} claims: {counts}\nReport: {page}"
