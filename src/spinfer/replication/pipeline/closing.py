"""What a finished run says last."""

from collections import Counter
from pathlib import Path

from spinfer.replication.pipeline import freshness
from spinfer.replication.pipeline.plan import Plan


def closing_words(plan: Plan) -> str:
    """The count of verdicts and the report's path, if the report is up to date."""
    report = plan.job("write_report")
    if not freshness.is_current(Path(report.outputs[0]), report.key):
        return ""
    from pyarrow.parquet import ParquetFile

    claims = ParquetFile(plan.job("check_claims").outputs[0]).read().to_pydict()
    counts = ", ".join(f"{n} {verdict}" for verdict, n in Counter(claims["verdict"]).most_common())
    return (
        f"\n{len(claims['verdict'])} claims: {counts} ({sum(claims['borderline'])} borderline)"
        f"\nReport: {report.outputs[0]}\n"
    )
