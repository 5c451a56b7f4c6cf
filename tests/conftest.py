import os
import sys

import pytest

# Where bytecode is turned off, as in many containers, each process compiles the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "quick" in item.fixturenames:  # it takes minutes, so one worker makes it for all
            item.add_marker(pytest.mark.slow)
            item.add_marker(pytest.mark.xdist_group("quick"))
        if item.get_closest_marker("slow") and "slow" not in config.option.markexpr:
            item.add_marker(pytest.mark.skip(reason="slow: `make test-slow` runs it"))
