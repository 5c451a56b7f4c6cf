import numpy as np
import pytest

from spinfer.data.options import Reading
from spinfer.data.tables import positions


@pytest.fixture
def read(tmp_path):
    def read(text):
        (file := tmp_path / "places.csv").write_text(text)
        places = positions.read(file, ["a", "b"], Reading(file=file))
        return np.array([places["a"], places["b"]])

    return read


@pytest.mark.parametrize(
    "text",
    [
        "unit,x,y\na,1,2.5\nb,3,4\n",
        "B,3,4\nA,1,2.5\nother,0,0\n",
        "Y (um);depth;Channel;X (um)\n2,5;9;a;1\n4;9;b;3\n",
        "name,east,north\na,1,2.5\nb,3,4\nb,3,4\nc,,\n",
    ],
)
def test_tables_as_people_keep_them(read, text):
    assert read(text).tolist() == [[1, 2.5], [3, 4]]


def test_a_degree_of_longitude_is_half_as_long_at_sixty_north(read):
    places = read("station,Latitude,Longitude\na,59,10\nb,61,12\n")
    np.testing.assert_allclose(places[1] - places[0], [1, 2])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("unit,x,y\na,1,2\nb,3,\n", "no position is given for b"),
        ("unit,x,y\na,1,2\nb,3,4\na,5,6\n", "line 4 gives 'a' a second position"),
        ("unit,p,q,r\na,1,2,3\nb,3,4,5\n", "call two of its columns x and y"),
        ("unit,x,y\nc,1,2\nd,3,4\n", "no column holds the units' names"),
    ],
)
def test_mistakes_are_named(read, text, cause):
    with pytest.raises(ValueError, match=f"positions file .*{cause}"):
        read(text)
