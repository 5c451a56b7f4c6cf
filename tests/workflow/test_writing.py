"""A job that fails while it writes names the true cause, and leaves no file."""

import errno

import pandas as pd
import pytest

from spinfer.replication.stages.support.task import Task


@pytest.mark.parametrize(("code", "full"), [(errno.ENOSPC, True), (errno.ENOENT, False)])
def test_only_a_full_disk_is_told_to_free_space(tmp_path, code, full):
    def parts():
        yield pd.DataFrame({"repeat": [0]})
        raise OSError(code, "the cause")

    with pytest.raises(OSError, match="the cause") as raised:
        Task({"libraries": {}}, [], [tmp_path / "table.parquet"]).write(parts())
    assert ("free some space" in str(raised.value)) == full
    assert not list(tmp_path.iterdir())
