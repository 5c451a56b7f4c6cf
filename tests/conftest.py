import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("slow") and "slow" not in config.option.markexpr:
            item.add_marker(pytest.mark.skip(reason="slow: `make test-slow` runs it"))
        elif "quick" in item.fixturenames:  # one worker makes the quick run for all
            item.add_marker(pytest.mark.xdist_group("quick"))
