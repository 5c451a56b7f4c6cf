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

_MODULES = (one_state, two_states, metastable, critical, two_groups, equivalence, benchmark)
CLAIMS = [each for module in _MODULES for each in vars(module).values() if isinstance(each, Claim)]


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
    lines = [f"{clause.outcome}: {clause.text}" for clause in finding.clauses]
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
