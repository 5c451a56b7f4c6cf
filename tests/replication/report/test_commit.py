import subprocess

import pytest

from spinfer.replication.stages.write_report import _commit
from tests.workflow.checkout import ROOT


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")
def test_the_report_names_its_commit():
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True)
    assert head[:12] in _commit()
