"""FV's claims about two symmetric states (§2.1.2)."""

from pandas import DataFrame

from spinfer.replication.claims.bias import (
    RECOVERS,
    bias_table,
    both_remedies,
    estimates,
    missed,
    worst,
)
from spinfer.replication.claims.claim import Clause, Finding, claim, select
from spinfer.replication.claims.timing import TIMES_CANNOT_JUDGE, compared
from spinfer.replication.claims.wording import ranges


@claim(
    "fv-symmetric-fails",
    where="§2.1.2, Fig. 4",
    says="With two symmetric states the mean magnetization is zero, and Eqs. 11-12 fail.",
    rule="At every point of the sweep the exact mean of m is zero, and J is off by more than 5%.",
    experiments="symmetric",
    tables="studies/sweeps",
    figures="fig04",
    worded_for="consistent",
)
def symmetric_fails(sweeps: DataFrame) -> Finding:
    rows = select(sweeps, sweep="symmetric", parameter="J")
    returns = f"Eq. 11 returns {estimates(rows)}"
    return Finding(
        f"The mean of m is zero, and {returns} whatever the true J.",
        [
            Clause("The mean of m is within 1e-9 of zero.", rows["m"].abs() < 1e-9),
            Clause(f"{returns}, for {ranges(rows, 'J')}.", missed(rows)),
        ],
        {"Bias": bias_table(rows)},
        f"J = 1.5 in Fig. 4. We tried {ranges(rows, 'J', 'N')}.",
    )


@claim(
    "fv-symmetric",
    where="§2.1.2, Fig. 5",
    says="With two symmetric states, sign flip and clustering both recover J and h.",
    rule=f"For both methods and at every N from 200 up, {RECOVERS}. The text does not say where"
    " Fig. 5 starts, so we start where Fig. 2 does.",
    experiments="symmetric",
    tables="studies/sweeps",
    figures="fig05",
    worded_for="consistent",
)
def symmetric(sweeps: DataFrame) -> Finding:
    every = select(sweeps, sweep="symmetric remedies")
    rows, smaller = every.query("N >= 200"), every.query("N < 200")
    limit = f"At {ranges(smaller, 'N')}, the least in §2.1, it reaches {worst(smaller)}."
    return Finding(
        "With two symmetric states, sign flip and clustering both recover J and h from N = 200 up,"
        f" with a bias of at most {worst(rows)}. {limit}",
        [*both_remedies(rows), Clause(limit)],
        {"Bias": bias_table(every)},
        f"the range of N, and a flip to the positive side. We tried {ranges(every, 'N')}. The other"
        " flip gives the same J and the opposite h.",
    )


@claim(
    "fv-flip-cheaper",
    where="§2.1.2",
    says="Sign flip costs less than clustering.",
    rule=TIMES_CANNOT_JUDGE,
    experiments="remedy_cost",
    tables="timings/remedy_cost",
    figures="fig05",
    worded_for="not judged",
)
def flip_cheaper(times: DataFrame) -> Finding:
    return compared(
        times,
        {"clustering": "clustering", "sign-flip": "sign flip"},
        ", but a time belongs to a program and a machine, so it cannot test the paper.",
    )
