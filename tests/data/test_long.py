"""Tables with one line a value, or one line a spike."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from spinfer.spikes.binning import Bins

LONG = "step,who,vote\n10,u10,no\n9,NA,yes\n9,u10,yes\n10,U2 ,yes\n9,u2,no\n10,NA,no\n11,u2,no\n"


def test_long_table_in_any_order(load):
    data = load(LONG, long="Step,who,vote", missing="absent")
    assert data.names == ["NA", "U2", "u10"]
    assert data.values.tolist() == [[1, -1, 1], [-1, 1, -1], [None, -1, None]]


def test_long_measurements_in_trials(load):
    lines = [
        f"{r},{t},{u},{v * s}"
        for r, t, v in [(1, 1, 2), (1, 2, 3), (2, 2, 1), (2, 1, 5)]
        for u, s in [("x", 1), ("y", -1)]
    ]
    data = load("\n".join(["trial,t,unit,v", *lines]), long="t,unit,v", change=True)
    assert (data.values.tolist(), data.stretches.tolist()) == ([[1, -1], [-1, 1]], [0, 1])


def test_a_second_value_is_refused(load):
    with pytest.raises(ValueError, match="line 9 is a second value for 'U2' at step 9"):
        load(LONG + "9,u2,yes\n", long="step,who,vote")


def test_a_long_table_is_not_fitted_as_one_unit(load):
    lines = (f"{row},unit {unit},{(row + unit) % 2}\n" for row in range(5) for unit in range(20))
    with pytest.raises(ValueError, match="--long"):
        load("case,who,vote\n" + "".join(lines), "equilibrium")


@pytest.mark.parametrize("width", ["0.1", "0.02", "0.003", "0.0007"])
@pytest.mark.parametrize("start", ["0", "-0.35"])
def test_times_on_an_edge_open_its_bin(width, start):
    bins = np.arange(-50, 5000)
    times = np.array([float(Decimal(start) + k * Decimal(width)) for k in bins.tolist()])
    grid = Bins(Fraction(width), Fraction(start), "s")
    assert (grid.of(times) == bins).all()
    assert (grid.of(times.astype(np.float32)) == bins).all()
    assert (grid.of(np.nextafter(times, -np.inf)) == bins - 1).all()


def fired(data):
    return {
        name: np.flatnonzero(u > 0).tolist()
        for name, u in zip(data.names, data.values.T, strict=True)
    }


SPIKES = "neuron,time\nc10,0.3\nc2,0.7\nc2,0.1\nc2,0.15\nc10,0.6\n"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (SPIKES, {"bin": "100ms"}),
        (SPIKES, {"bin": 0.1}),
        (SPIKES.replace(",", ";").replace(".", ","), {"bin": "0.1 s"}),
        (SPIKES.removeprefix("neuron,time\n"), {"bin": "0.1s"}),
        ("Time (ms),Cell\n300,c10\n700,c2\n100,c2\n600,c10\n", {"bin": "0.1s"}),
        (
            "x,y,z\n300,c10,\n700,c2,\n100,c2,\n600,c10,\n",
            {"bin": "0.1s", "spikes": "y,x", "time-unit": "ms"},
        ),
    ],
    ids=range(6),
)
def test_spikes_are_binned_exactly(load, text, options):
    data = load(text, **options)
    assert fired(data) == {"c2": [1, 7], "c10": [3, 6]}
    assert data.values.shape == (8, 2)


def test_no_silence_is_made_up_before_a_late_start(load):
    assert fired(load(SPIKES.replace("0.", "5000."), bin=0.1)) == {"c2": [0, 6], "c10": [2, 5]}


def test_whole_times_are_not_taken_for_seconds(load):
    with pytest.raises(ValueError, match="--time-unit"):
        load("unit,time\na,300\nb,700\na,120\n", bin="20ms")


def test_start_and_stop(load):
    data = load(SPIKES, bin=0.1, start="250ms", stop=0.7)
    assert (fired(data), len(data.values)) == ({"c2": [], "c10": [0, 3]}, 4)


def test_conditions_never_share_bins(load):
    lines = [
        f"{c},{k % 2},{k + shift}" for c, shift in (("rest", 0), ("drug", 1)) for k in range(6)
    ]
    text = "\n".join(["condition,unit,time", *lines])
    with pytest.raises(ValueError, match=r"--where condition=rest.*--trial condition"):
        load(text, bin=1)
    assert fired(load(text, bin=1, where="condition=drug")) == {"0": [1, 3, 5], "1": [2, 4, 6]}
    both = load(text, bin=1, trial="condition")
    assert fired(both)["0"] == [0, 2, 4, 8, 10, 12]
    assert both.stretches.tolist() == [0] * 7 + [1] * 7


def test_too_many_bins_are_refused_before_they_are_made(load):
    with pytest.raises(ValueError, match=r"limit.*widen --bin"):
        load(SPIKES, bin="1e-12")
