from contextlib import contextmanager

import pytest

from spinfer import progress


def test_inner_loops_move_the_outermost_bar(monkeypatch):
    shares, real = [], progress._reporter

    @contextmanager
    def recording(label):
        with real(label) as report:
            yield shares.append if label == "outer" else report

    monkeypatch.setattr(progress, "_reporter", recording)
    with progress.shown():
        for _ in progress.track("ab", "outer", costs=[1, 3]):
            assert list(progress.track([1, 2], "inner")) == [1, 2]
    assert shares == pytest.approx([1 / 8, 1 / 4, 1 / 4, 5 / 8, 1, 1])
