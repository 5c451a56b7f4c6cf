"""The papers' claims, each a small check on the pipeline's tables."""

from spinfer.replication.claims.verdicts import CLAIMS, judge

__all__ = ["CLAIMS", "judge"]
