import os

import pytest

from spinfer.replication.pipeline import launch


@pytest.mark.parametrize(
    ("arguments", "profile", "on_all_cores"),
    [
        ([], None, True),
        ([], "none", True),
        ([], "mine", False),
        (["--profile", "mine"], None, False),
        (["-c1"], None, False),
    ],
)
def test_all_cores_are_used_unless_chosen(monkeypatch, arguments, profile, on_all_cores):
    command = []
    monkeypatch.setattr(os, "execv", lambda _, words: command.extend(words))
    monkeypatch.setattr(os, "environ", {"SNAKEMAKE_PROFILE": profile} if profile else {})
    launch.run(arguments)
    assert "snakemake" in command
    assert ("--cores=all" in command) == on_all_cores
