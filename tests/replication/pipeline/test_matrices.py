import numpy as np
import pytest

from spinfer.replication.pipeline import matrices

J = [[0.0, 1.0], [-0.25, 0.5]]
SAVED = [
    "0,1\n-0.25,0.5\n",
    "\ufeff0,1\r\n-0.25,0.5\r\n,\r\n",
    "# couplings\n 0.0e+00  1.0e+00\n-2.5e-01  5.0e-01",
    "0,1,\n−0.25,0.5,\n",
    "0;1\n-0,25;0,5\n",
    "a\tb\n0\t1\n-0.25\t0.5\n",
    ",0,1\n0,0,1\n1,-0.25,0.5\n",
    "0,1\n0,1\n-0.25,0.5\n",
    '"","V1","V2"\n"1",0,1\n"2",-0.25,0.5\n',
    '"a" "b"\n"a" 0 1\n"b" -0.25 0.5\n',
]


@pytest.mark.parametrize("text", SAVED)
def test_a_matrix_is_read_as_people_save_it(tmp_path, text):
    (tmp_path / "J.csv").write_bytes(text.encode())
    assert matrices.read(str(tmp_path / "J.csv")) == J


def test_numpys_format_is_read(tmp_path):
    np.save(tmp_path / "J.npy", J)
    assert matrices.read(str(tmp_path / "J.npy")) == J


@pytest.mark.parametrize("text", ["", "a,b", "0,1,2\n3,4,5", "0,1\n2,", "x,1\n2,3", "0,inf\n1,2"])
def test_what_is_no_square_matrix_is_refused(tmp_path, text):
    (tmp_path / "J.csv").write_text(text)
    with pytest.raises(ValueError, match="must hold a square matrix"):
        matrices.read(str(tmp_path / "J.csv"))


def test_rows_and_columns_in_different_orders_are_refused(tmp_path):
    (tmp_path / "J.csv").write_text(",b,a\na,1,0\nb,0.5,-0.25\n")
    with pytest.raises(ValueError, match="different orders"):
        matrices.read(str(tmp_path / "J.csv"))
