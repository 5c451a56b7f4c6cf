"""What is a unit, what is down, and the columns that describe a row."""

import numpy as np
import pandas as pd
import pytest

RANDOM = pd.DataFrame(np.random.default_rng(0).integers(2, size=(40, 3)), columns=list("abc"))
SPINS = 2 * RANDOM.to_numpy() - 1


def beside(**columns):
    return RANDOM.assign(**columns).to_csv(index=False)


def test_a_where_column_is_no_unit(load):
    data = load(beside(done=[0, 1] * 20), "pairwise", where="done=1")
    assert (data.names, data.values.tolist()) == (list("abc"), SPINS[1::2].tolist())


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("age<25", range(5)),
        ("age>=50,age<=52", range(30, 33)),
        ("when>2020-01", range(31, 40)),
        ("when<=2020-01-10", range(10)),
        ("age=20,21,22,23,24", range(5)),
    ],
)
def test_comparisons(load, where, rows):
    when = pd.date_range("2020-01-01 09:00", periods=40).strftime("%d/%m/%Y %H:%M")
    data = load(beside(age=range(20, 60), when=when), where=where)
    assert data.values.tolist() == SPINS[rows].tolist()


@pytest.mark.parametrize(
    ("model", "kept"), [("equilibrium", []), ("pairwise", ["once"]), ("kinetic", ["depth", "once"])]
)
def test_units_that_hardly_vary(load, account, model, kept):
    text = beside(depth=np.arange(40) % 7 * 3.5 + 10, once=[0] * 39 + [4])
    assert load(text, model, threshold=0).names == [*"abc", *kept]
    assert ("depth (never varies)" in account.left_out) == (model != "kinetic")


def test_a_group_may_name_a_unit_that_is_left_out(load):
    assert load(beside(d=1), "equilibrium", group="A=a,d,B=b,c").groups == list("ABB")


def test_a_rare_species_is_no_counter(load):
    text = beside(rare=[0] * 37 + [1, 2, 4], plot=range(40))
    assert load(text, "equilibrium", threshold=0).names == [*"abc", "rare"]


@pytest.mark.parametrize("decimals", [0, 2])
def test_a_name_does_not_make_measurements_a_label(load, decimals):
    prices = np.random.default_rng(1).normal(1000, 50, (30, 3)).round(decimals)
    text = pd.DataFrame(prices, columns=["IA", "ID", "IL"]).to_csv(index_label="id")
    assert load(text, change=True).names == ["IA", "ID", "IL"]


def test_y_and_n(load):
    text = RANDOM.replace({0: "N", 1: "Y"}).to_csv(index=False)
    assert load(text).values.tolist() == SPINS.tolist()


@pytest.mark.parametrize(("tick", "rule"), [("1", {}), ("3", {"threshold": 0}), ("x", {})])
def test_ticks(follow, tick, rule):
    text = RANDOM.replace({0: "", 1: tick}).to_csv(index_label="id")
    assert follow(text, "equilibrium", **rule)["down"].values.tolist() == SPINS.tolist()


FOUND = RANDOM.stack().rename_axis(["site", "species"]).loc[lambda found: found > 0]
SEEN = SPINS[RANDOM.any(axis=1)].tolist()


def listing(name, scale=1):
    return (scale * FOUND).rename(name).reset_index()


@pytest.mark.parametrize(
    "options",
    [
        {"long": "site,species"},
        {"long": "site,species,n", "threshold": 0},
        {"long": "site,species,n", "up": 3},
        {"long": "site,species,n", "threshold": 2, "down": ""},
    ],
)
def test_a_list_of_what_was_found_with_repeats(load, options):
    lines = pd.concat([listing("n", 3), listing("n", 3).head(4)])
    assert load(lines.to_csv(index=False), "equilibrium", **options).values.tolist() == SEEN


def test_repeated_counts_add_up(load):
    text = pd.concat([listing("count")] * 2).to_csv(index=False)
    options = {"long": "site,species,count", "threshold": 1, "missing": "absent"}
    assert load(text, "equilibrium", **options).values.tolist() == SEEN


def test_scores_that_are_never_zero_are_asked_about(follow):
    lines = listing("score").assign(score=lambda lines: 1 + 4 * (np.arange(len(lines)) % 2))
    cures = follow(lines.to_csv(index=False), "pairwise", long="site,species,score", threshold=2)
    assert np.ma.count_masked(cures["down"].values) == 0
    assert np.ma.count(cures["na"].values) == len(lines)


def test_descriptions_stay_with_their_rows(load, account):
    weights = [None, *range(1, 40)]
    text = beside(
        w=weights, bill=np.arange(40) // 4, sex=["f", "m"] * 20, a=[1, None, *RANDOM.a[2:]]
    )
    data = load(text, "equilibrium", weights="w", weights_are="counts", cluster="bill", by="sex")
    assert data.values.tolist() == SPINS[2:].tolist()
    assert data.weights.tolist() == list(range(2, 40))
    assert data.clusters.tolist() == [row // 4 for row in range(2, 40)]
    assert list(data.parts) == ["f", "m"] * 19
    assert account.left_out == ["1 of 40 rows (incomplete)", "1 row (no value in w)"]


def test_inputs_follow_the_rows_into_order_of_time(load):
    text = (
        "date,x,y,index,sky,open\n2021-01-07,3.5,1.5,7.5,rain,no\n2021-01-06,1.5,2.5,4.5,sun,yes\n"
        "2021-01-05,2.5,0.5,5.5,fog,no\n2021-01-04,0.5,3.5,1.5,sun,no\n"
    )
    data = load(text, change=True, inputs="change(index),sky,open")
    assert data.values.tolist() == [[1, -1], [-1, 1], [1, -1]]
    assert data.inputs.to_dict("list") == {
        "change(index)": [4, -1, 3],
        "sky=fog": [1, 0, 0],
        "sky=rain": [0, 0, 1],
        "open": [0, 1, 0],
    }


def test_inputs_of_a_long_table_are_columns_or_units(load):
    text = "t,who,v,sun\n2,a,0,5\n1,a,1,7\n1,market,0.5,7\n2,market,-2.5,5\n"
    data = load(text, long="t,who,v", inputs="sun,market")
    assert (data.names, data.values.tolist()) == (["a"], [[1], [-1]])
    assert data.inputs.to_dict("list") == {"sun": [7, 5], "market": [0.5, -2.5]}
    with pytest.raises(ValueError, match="'sun' at line 2 differs"):
        load(text.replace("a,0,5", "a,0,6"), long="t,who,v", inputs="sun,market")


def test_inputs_of_independent_samples_are_numbers_or_any_number_of_levels(load):
    lines = [
        f"{i % 2},{i // 2 % 2},{i / 4},site {i // 2},{'Yes' if i % 3 else 'no'}" for i in range(90)
    ]
    lines[1] = "1,0,0.25,,yes"
    text = "\n".join(["a,b,age,site,smokes", *lines])
    data, kept = load(text, "pairwise", inputs="age,site,smokes"), [0, *range(2, 90)]
    assert (data.names, len(data.values)) == (["a", "b"], 89)
    assert data.inputs["age"].tolist() == [i / 4 for i in kept]
    assert data.inputs["smokes"].tolist() == [float(i % 3 > 0) for i in kept]
    assert data.inputs["site"].dtype == "category"
    assert data.inputs["site"].tolist() == [f"site {i // 2}" for i in kept]


def test_changes_in_a_list_of_what_was_found(load):
    text = "day,species\n1,a\n2,a\n2,a\n2,b\n3,b\n3,b\n4,a\n"
    data = load(text, long="day,species", change=True)
    assert data.values.tolist() == [[1, 1], [-1, 1], [1, -1]]
