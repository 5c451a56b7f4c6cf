"""CLMT's claims about mean field against Yule-Walker (§3)."""

from pandas import DataFrame

from spinfer.replication.claims.claim import Clause, Finding, claim, select
from spinfer.replication.claims.timing import TIMES_CANNOT_JUDGE, compared
from spinfer.replication.claims.wording import number, percent, ranges, span, wide

_NAMES = {
    "mean-field": "mean field",
    "naive": "naive mean field",
    "likelihood": "maximum likelihood",
    "yule-walker": "Yule-Walker, clipped",
    "yule-walker-unclipped": "Yule-Walker, unclipped spins",
    "yule-walker-psi": "Yule-Walker, Ψ as J",
}


def _means(scores: DataFrame, method: str) -> DataFrame:
    """A method's mean bias and RMSE over the simulations, for each T / N and N."""
    rows = select(scores, method=method)
    return rows.groupby([(rows["T"] // rows["N"]).rename("T / N"), "N"])[["bias", "rmse"]].mean()


def _table(scores: DataFrame, score: str, *methods: str) -> DataFrame:
    return DataFrame({_NAMES[m]: _means(scores, m)[score] for m in methods}).reset_index()


@claim(
    "clmt-yule-walker",
    where="§3, Fig. 1",
    says="Yule-Walker has a positive bias, and a larger RMSE than mean field.",
    rule="Both hold for the mean over the simulations, at every N and for T = 10N and 100N, whether"
    " probabilities outside (0, 1) are clipped or their spins left out. Yule-Walker's Ψ becomes J"
    " through Eq. 9, the only route that the paper gives.",
    experiments="kim_accuracy",
    tables="summaries/kim_accuracy scaling/kim_accuracy",
    figures="mf_vs_yw yw_readings mf_vs_yw_scaling",
    worded_for="consistent",
)
def yule_walker(drawn: DataFrame, scores: DataFrame) -> Finding:
    rival, clauses = _means(scores, "mean-field"), []
    for method in ("yule-walker", "yule-walker-unclipped"):
        own = _means(scores, method)
        ratio = own["rmse"] / rival["rmse"]
        text = f"{_NAMES[method]}: a bias from {span(own['bias'], 2)}, and {span(ratio, 2)} times"
        clauses.append(Clause(f"{text} the RMSE of mean field.", (own["bias"] > 0) & (ratio > 1)))
    psi, plain = (_means(drawn, method).iloc[0] for method in ("yule-walker-psi", "mean-field"))
    clauses.append(
        Clause(
            f"If Ψ itself were taken as J, Fig. 1 would show a bias of {number(psi['bias'], 2)} and"
            f" an RMSE of {number(psi['rmse'])}, against {number(plain['rmse'])} for mean field."
            " So it is Eq. 9, not the method of moments, that costs the accuracy."
        )
    )
    long, long_rival = _means(scores, "yule-walker").loc[100, 100], rival.loc[100, 100]
    methods = "mean-field", "yule-walker", "yule-walker-unclipped", "yule-walker-psi"
    return Finding(
        "Mean field beats Yule-Walker at every size, as the paper says, also at T = 100N, where"
        f" clipping plays no part (an RMSE of {number(long_rival['rmse'])} against"
        f" {number(long['rmse'])} at N = 100). The loss comes from Eq. 9: with Ψ taken as J, the"
        " ranking reverses.",
        clauses,
        {
            "Bias, over the mean coupling": _table(scores, "bias", *methods),
            "RMSE, over the mean coupling": _table(scores, "rmse", *methods),
        },
        f"{ranges(drawn, 'N')} in the histograms, and a clip at 1/2T. We tried"
        f" {ranges(scores, 'N')}, with and without clipping.",
    )


@claim(
    "clmt-mean-field",
    where="§3, Fig. 1",
    says="The bias of mean field is close to zero.",
    rule="At the paper's T = 10N and at every N, the bias is under 5% of the mean coupling; or,"
    " read beside the other errors, under a tenth of the RMSE and less than clipped Yule-Walker's.",
    experiments="kim_accuracy",
    tables="summaries/kim_accuracy scaling/kim_accuracy",
    figures="mf_vs_yw yw_readings mf_vs_yw_scaling",
    worded_for="partly",
)
def mean_field(drawn: DataFrame, scores: DataFrame) -> Finding:
    means, figure = _means(scores, "mean-field"), _means(drawn, "mean-field").iloc[0]
    own, theirs = means.loc[10], _means(scores, "yule-walker").loc[10]
    share = own["bias"].abs() / own["rmse"]
    likelihood, naive = (_means(scores, m).loc[10, 100]["bias"] for m in ("likelihood", "naive"))
    unclipped = _means(drawn, "yule-walker-unclipped").iloc[0]
    of_noise = percent(figure["bias"] / figure["rmse"], 1)
    longer = percent(means.loc[100]["bias"].abs().max(), 1)
    return Finding(
        f"Mean field's bias is close to zero beside its noise, at {of_noise} of the RMSE, but it is"
        f" {percent(figure['bias'])} of the mean coupling. Maximum likelihood has as much, as do"
        " the first author's own code and the spins that Yule-Walker need not clip"
        f" ({percent(unclipped['bias'])}). At T = 100N mean field's all but vanishes.",
        [
            Clause(
                f"Beside the couplings: {span(100 * own['bias'], 2)}% of their mean.",
                own["bias"].abs() < 0.05,
            ),
            Clause(
                f"Beside the other errors: {span(100 * share, 1)}% of the RMSE.",
                (share < 0.1) & (own["bias"].abs() < theirs["bias"].abs()),
            ),
            Clause(f"At T = 100N the bias is at most {longer} of the mean coupling."),
            Clause(
                f"At N = 100 and T = 10N, maximum likelihood has {percent(likelihood)}, and naive"
                f" mean field {percent(naive, 1)}."
            ),
            Clause(
                f"In Fig. 1, Yule-Walker's unclipped spins have {percent(unclipped['bias'], 3)},"
                f" against {percent(figure['bias'], 3)} for mean field."
            ),
        ],
        {
            "Bias, over the mean coupling": _table(
                scores, "bias", "mean-field", "naive", "likelihood", "yule-walker-unclipped"
            )
        },
        f"{ranges(drawn, 'N')} in the histograms. We tried {ranges(scores, 'N')}.",
    )


@claim(
    "clmt-mean-field-exact",
    where="§3",
    says="Mean field is exact if no coupling is zero.",
    rule="We fit the exact moments of networks with no coupling zero. Read literally, the error is"
    " under 1e-9 at every N. Read as a limit, it falls as N grows, to under 1% at N = 300.",
    experiments="kim_accuracy",
    tables="studies/exactness",
    figures="mf_vs_yw",
    worded_for="partly",
)
def mean_field_exact(table: DataFrame) -> Finding:
    errors = table.pivot(index="N", columns="couplings", values="value")
    first, last = errors.iloc[0], errors.iloc[-1]
    ends = first.map(percent) + f" at N = {first.name} and "
    ends += last.map(percent) + f" at N = {last.name}"
    vanishes = (errors.diff().iloc[1:] < 0).all() & (last < 0.01)
    return Finding(
        "It becomes exact as N grows if all couplings are weak, as in the benchmark: its error is"
        f" {ends['all weak']}. Having no zero is not enough: if one input is strong, the"
        f" error stays at {percent(last['one strong'])}.",
        [
            Clause(
                f"Literally: the least error is {percent(table['value'].min())}.", errors < 1e-9
            ),
            Clause(
                f"As a limit, with every J = 0.75 / N: {ends['all weak']}.", vanishes["all weak"]
            ),
            Clause(
                f"With J = 0.1 / N, and 0.5 more from a spin to itself: {ends['one strong']}.",
                vanishes["one strong"],
            ),
        ],
        {"RMSE of J, over its root mean square": wide(table, ["N"], "couplings", "value", "{}")},
    )


@claim(
    "clmt-time",
    where="§3, Fig. 1",
    says="Yule-Walker is faster for small N, and the two methods are alike for large N.",
    rule=TIMES_CANNOT_JUDGE,
    experiments="kim_time",
    tables="timings/kim_time",
    figures="mf_vs_yw",
    worded_for="not judged",
)
def time(times: DataFrame) -> Finding:
    return compared(
        times,
        {"mean-field": "mean field", "yule-walker": "Yule-Walker"},
        ". Our two methods share most of their work, the solve that the paper also names as the"
        " main cost, so their order is a matter of the program and the machine.",
    )
