from fractions import Fraction
from pathlib import Path

import pytest
import yaml

from spinfer.app.options import Options


def options(text, model="equilibrium"):
    return Options.from_mapping({"model": model, "file": "a.csv"} | yaml.safe_load(text))


def test_values_as_yaml_delivers_them():
    given = options("{up: yes, down: [no, 6], na: '0, \"7,8\"', max-missing: 5%, groups: g.csv}")
    assert (given.up, given.down, given.na) == (("yes",), ("no", "6"), ("0", "7,8"))
    assert (given.max_missing, given.method) == (0.05, "pseudo-likelihood")
    assert given.files() == [Path("a.csv"), Path("g.csv")]
    assert Options.from_mapping(given.to_mapping()) == given


@pytest.mark.parametrize("width", ["20ms", "0.02", "2e-2", "20000 us"])
def test_widths_are_exact(width):
    assert options(f"bin: {width}").bin.measured_in("s") == Fraction(1, 50)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("treshold: 1", "no option 'treshold'; did you mean 'threshold'"),
        ("penalty: 1", "equilibrium fit has no option 'penalty'"),
        ("model: ising", "model must be"),
        ("file: null", "file must be"),
        ("method: tap", "unknown equilibrium method"),
        ("bin: fast", "--bin takes a time"),
        ("bin: 0", "above zero"),
        ("quantile: 50", "--quantile takes a share"),
        ("threshold: [1, 2]", "--threshold takes a number"),
        ("missing: 9", "--na"),
        ("long: a,b,a", "3 different columns"),
        ("encoding: klingon", "--encoding takes"),
        ("{threshold: 0, change: true}", "do not go together"),
        ("either-sign: true", "needs --find-groups"),
        ("drives: false", "belongs to the kinetic fit"),
        ("start: 1s", "needs --bin"),
        ("{method: clustering, width: -1}", "width must be one number"),
        ("width: 0.1", "belongs to clustering"),
        ("find-groups: 0", "at least 1"),
        ("{missing: absent, method: standard}", "cannot treat missing units as absent"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(ValueError, match=message):
        options(text)


@pytest.mark.parametrize(("typed", "clip"), [("true", True), ("1e-4", 1e-4)])
def test_a_methods_options_follow_from_the_table_of_methods(typed, clip):
    given = options(f"{{method: yule-walker, clip: {typed}}}", "kinetic")
    assert given.method_options == {"clip": clip}
    assert Options.from_mapping(given.to_mapping()) == given


def test_a_name_carries_over_to_the_items_after_it():
    given = options("{group: 'A=x,y,B=z', where: 'term<2000,court!=a,b'}")
    assert given.group == ("A=x", "A=y", "B=z")
    assert given.where == ("term<2000", "court!=a", "court!=b")
