import pytest

from tests.workflow.checkout import TINY, Checkout


@pytest.fixture(scope="session")
def quick(tmp_path_factory):
    """The quick run, finished. Tests that change it take a copy."""
    checkout = Checkout.fresh(tmp_path_factory.mktemp("quick"))
    with checkout.sharing_kernels():
        checkout.said = checkout.run_in_new_python().stdout
    return checkout


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A finished run of one small experiment, its figure and the report."""
    checkout = Checkout.fresh(tmp_path_factory.mktemp("tiny"), TINY)
    checkout.run_in_new_python()
    return checkout
