"""Run every claim's check, and make a row of what it found."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from spinfer.replication.claims import (
    benchmark,
    critical,
    equivalence,
    metastable,
    one_state,
    two_groups,
    two_states,
)
from spinfer.replication.claims.claim import Claim

CLAIMS = tuple(
    claim
    for module in (one_state, two_states, metastable, critical, two_groups, equivalence, benchmark)
    for claim in module.CLAIMS
)


def judge(tables: Mapping[str, pd.DataFrame], changes: Mapping[str, str]) -> pd.DataFrame:
    """One row a claim. `changes` says, for an experiment that is no longer the papers', why."""
    return pd.DataFrame([_statement(claim) | _judge(claim, tables, changes) for claim in CLAIMS])


def _statement(claim: Claim) -> dict[str, str]:
    return {
        "id": claim.id,
        "paper": claim.id.partition("-")[0].upper(),
        "where": claim.where,
        "says": claim.says,
        "rule": claim.rule,
        "figures": " ".join(claim.figures),
    }


def _judge(
    claim: Claim, tables: Mapping[str, pd.DataFrame], changes: Mapping[str, str]
) -> dict[str, Any]:
    if reasons := "; ".join(changes[name] for name in claim.experiments if name in changes):
        return {
            "verdict": "not checked",
            "finding": f"In this run, {reasons}.",
            "assumed": "",
            "example": "",
            "evidence": reasons,
            "tables": "{}",
        }
    finding = claim.check(*(tables[name] for name in claim.tables))
    lines = [f"{part.outcome}: {part.text}" for part in finding.parts]
    # After an edit to an estimator, a sentence written for another outcome must not stand.
    sentence = finding.sentence if finding.verdict == claim.worded_for else " ".join(lines)
    return {
        "verdict": finding.verdict,
        "finding": sentence,
        "assumed": finding.assumed,
        "example": finding.example,
        "evidence": "\n".join(lines),
        "tables": json.dumps({title: t.to_csv(index=False) for title, t in finding.tables.items()}),
    }
