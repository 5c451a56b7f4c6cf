"""Run every claim's check, and turn its parts into a verdict."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from spinfer.replication.claims import kinetic, one_group, two_groups
from spinfer.replication.claims.claim import Claim, Part

CLAIMS = (*one_group.CLAIMS, *two_groups.CLAIMS, *kinetic.CLAIMS)
BORDERLINE = 2.0  # standard errors between a measure and its rule's threshold


def judge(
    tables: Mapping[str, pd.DataFrame],
    changes: Mapping[str, str],
    assumed: Mapping[str, Sequence[str]],
) -> pd.DataFrame:
    """One row a claim. `changes` says why an experiment cannot be used, and `assumed` which of
    its settings the paper leaves open."""
    return pd.DataFrame([_judge(claim, tables, changes, assumed) for claim in CLAIMS])


def _judge(
    claim: Claim,
    tables: Mapping[str, pd.DataFrame],
    changes: Mapping[str, str],
    assumed: Mapping[str, Sequence[str]],
) -> dict[str, Any]:
    experiments = list(dict.fromkeys(name.removesuffix(".peaks") for name in claim.tables))
    verdict, margin = "not checked", math.nan
    evidence = [changes[name] for name in experiments if name in changes]
    if not evidence:
        parts = list(claim.check(*(tables[name] for name in claim.tables)))
        margin, evidence = min(part.margin for part in parts), list(map(_line, parts))
        # The points inside a stated range are no assumption about the model.
        open_ended = any({*assumed[name]} - {"grid"} for name in experiments)
        verdict = "differs" if margin <= 0 else "consistent" if open_ended else "reproduced"
    return {
        "id": claim.id,
        "verdict": verdict,
        "borderline": abs(margin) < BORDERLINE,
        "margin": margin,
        "where": claim.where,
        "says": claim.says,
        "rule": claim.rule,
        "evidence": "\n".join(evidence),
        "figures": " ".join(claim.figures),
    }


def _line(part: Part) -> str:
    outcome = "Holds" if part.margin > 0 else "Fails"
    return f"{outcome}{', borderline' * bool(abs(part.margin) < BORDERLINE)}: {part.text}"
