import pytest

VOTES = "Ann,Bob,Cy\n1,0,1\n0,0,1\n1,1,0\n"


@pytest.fixture
def grouped(load, tmp_path):
    def grouped(text, **options):
        (path := tmp_path / "groups.csv").write_text(text)
        return load(VOTES, "equilibrium", groups=path, **options).groups

    return grouped


@pytest.mark.parametrize(
    "text",
    [
        "name,party\nCy,L\nAnn,L\nBob,NA\nDi,X\n",
        "Bob,NA\nAnn,L\nCy,L\n",
        "Members\n\nParty;Name\nL;ANN \nNA;bob\nl;Cy\n",
        "seat,name,party\n1,Ann,L\n2,Bob,NA\n3,Cy,L\n",
    ],
    ids=range(4),
)
def test_groups_are_matched_by_name(grouped, text):
    assert grouped(text) == ["L", "NA", "L"]


def test_the_group_column_is_not_guessed(grouped):
    text = "name,state,party\nAnn,X,L\nBob,X,R\nCy,Y,L\n"
    with pytest.raises(ValueError, match=r"state, party.*--group-column"):
        grouped(text)
    assert grouped(text, group_column="State") == ["X", "X", "Y"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,party\nAnn,L\nBob,\nCy,L\n", "no group is given for Bob.*--exclude Bob"),
        ("name,party\nAnn,L\nBob,R\nCy,L\nAnn,R\n", "line 5 gives 'Ann' a second group"),
        ("name,party\nDi,L\n", "no column holds the units' names"),
    ],
    ids=range(3),
)
def test_bad_groups(grouped, text, message):
    with pytest.raises(ValueError, match=message):
        grouped(text)


def test_patterns(load):
    assert load(VOTES, "equilibrium", group="L=a*,R=B??,L=Cy").groups == ["L", "R", "L"]
    with pytest.raises(ValueError, match="'Ann' fits both"):
        load(VOTES, "equilibrium", group={"L": "A*", "R": "*"})


def test_magnetizations_with_counts(load):
    text = "m,count\n-1,3\n-0.5,4\n0,NA\n0.5,6\n1,7\n"
    data = load(text, "equilibrium", sizes=4, weights="count")
    assert data.values.ravel().tolist() == [-1, -0.5, 0.5, 1]
    assert data.weights.tolist() == [3, 4, 6, 7]
    with pytest.raises(ValueError, match="'m' at line 5 is 5"):
        load(text.replace("\n0.5", "\n5"), "equilibrium", sizes=4, weights="count")


def test_counts_are_not_dropped_in_silence(load):
    with pytest.raises(ValueError, match="--weights"):
        load("m,count\n-1,3\n-0.5,4\n0,6\n0.5,9\n", "equilibrium", sizes=4)
