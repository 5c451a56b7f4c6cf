import numpy as np
import pytest


def table(up, down):
    return f"a,b\n{up},{down}\n{down},{down}\n{up},{up}\n"


SPINS = [[1, -1], [-1, -1], [1, 1]]


@pytest.mark.parametrize(
    ("up", "down"), [("+1", "-1"), ("1.0", "0.0"), ("1e0", "−1"), ("TRUE", "False"), ("Yes ", "nO")]
)
def test_usual_codes(load, up, down):
    assert load(table(up, down)).values.tolist() == SPINS


def test_other_codes_are_refused_by_name_until_sorted(load):
    text = table("Yea", "nay") + "paired,yea\n"
    with pytest.raises(ValueError, match=r"'a' at line 2 is 'Yea'.*'nay', 'paired', 'yea'.*--up"):
        load(text)
    assert load(text, up="YEA", down="nay", na="paired").values.tolist() == SPINS


def test_one_and_two_are_not_guessed(load):
    with pytest.raises(ValueError, match="Unknown codes: '2'"):
        load(table(1, 2))
    assert load(table(1, 2), down=2).values.tolist() == SPINS


def test_zero_beside_minus_one_is_ambiguous(load):
    text = table(1, -1) + "0,1\n"
    with pytest.raises(ValueError, match=r"'a' at line 5.*--na 0"):
        load(text)
    assert load(text, na=0).values.tolist() == SPINS
    assert load(text, down=[0, -1]).values.tolist() == [*SPINS, [-1, 1]]


def test_empty_is_down_only_if_asked(load):
    assert load("id,a,b\nu,x,\nv,,\nw,x,x\n", up="x", down="").values.tolist() == SPINS


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("when", ["2020-01-01", "2020-01-02", "2020-01-03"]),
        ("who", ["Ann", "Bob", "Cy"]),
        ("respondent", [71, 12, 40]),
        ("month", [1, 1, 1]),
        ("Remarks", ["checked"] * 3),
    ],
)
def test_labels_are_never_fitted(load, account, name, cells):
    lines = zip([name, *cells], table(1, 0).splitlines(), strict=True)
    data = load("".join(f"{cell},{line}\n" for cell, line in lines), "equilibrium")
    assert (data.names, data.values.tolist()) == (["a", "b"], SPINS)
    assert account.left_out[0].startswith(name)


def test_a_binary_column_is_a_unit_whatever_its_name(load):
    assert load(table(1, 0).replace("a,b", "day,id")).names == ["day", "id"]


def test_choosing_columns(load):
    text = "q1,q2,q[3],age\n1,0,1,40\n0,1,1,31\n1,1,0,40\n"
    assert load(text, columns="Q*", exclude="q[3]").names == ["q1", "q2"]
    with pytest.raises(ValueError, match="no column is named 'agee'; did you mean 'age'"):
        load(text, exclude="agee")


def test_suggested_options_are_safe_in_a_shell(load):
    with pytest.raises(ValueError, match=r"--exclude '\$\(x\) y'"):
        load("a,$(x) y\n1,7\n0,7\n")


PRICES = "step,x,y\n1,1.5,30\n2,2.5,10\n3,2.5,20\n4,0.5,45\n"


@pytest.mark.parametrize(
    ("rule", "spins"),
    [
        ({"threshold": 1.5}, [[-1, 1], [1, 1], [1, 1], [-1, 1]]),
        ({"threshold": 0}, [[1, 1]] * 4),
        ({"quantile": 0.5}, [[-1, 1], [1, -1], [1, -1], [-1, 1]]),
        ({"change": True}, [[1, -1], [-1, 1], [-1, 1]]),
    ],
)
@pytest.mark.parametrize("text", [PRICES, PRICES.replace(",", ";").replace(".", ",")], ids=".,")
def test_rules(load, text, rule, spins):
    assert load(text, **rule).values.tolist() == spins


def test_float32_equal_to_the_threshold_is_not_above_it(load, tmp_path):
    np.save(path := tmp_path / "data.npy", np.float32([[0.1, 0.2], [0.3, 0.1]]))
    assert load(path, threshold=0.1).values.tolist() == [[-1, 1], [1, -1]]


def test_a_missing_measurement_is_not_down(load):
    data = load(PRICES.replace("0.5,45", "-999,NA").replace("1.5", ""), threshold=15, na=-999)
    assert data.values.tolist() == [[-1, -1], [-1, 1]]


def test_thousands_need_the_decimal_mark(load):
    text = 'x,y\n"1,200",3\n900,"2,000"\n'
    with pytest.raises(ValueError, match=r"'x' at line 2 is '1,200'.*--decimal"):
        load(text, threshold=100)
    assert load(text, threshold=100, decimal="point").values.tolist() == [[1, -1], [1, 1]]
    assert load(text, threshold=100, decimal="comma").values.tolist() == [[-1, -1], [1, -1]]


@pytest.mark.parametrize("cell", ["1,200.5", "1.200,5", "1\u00a0200,5"])
def test_thousands_beside_a_decimal_mark(load, cell):
    assert load(f"x;y\n{cell};3\n900;2000\n", threshold=1200).values.tolist() == [[1, -1], [-1, 1]]


def test_amounts_are_not_taken_for_labels(load):
    with pytest.raises(ValueError, match=r"'x' at line 2 is '\$3'"):
        load("x,y\n$3,1.5\n$5,0.5\n$4,2.5\n", change=True)


@pytest.mark.parametrize("cell", ["#DIV/0!", "inf", "1e999", "about 3"])
def test_a_bad_number_is_refused(load, cell):
    with pytest.raises(ValueError, match="'y' at line 4"):
        load(PRICES.replace("20", cell), threshold=1)
