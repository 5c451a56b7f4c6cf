import pytest

from spinfer.app.options import Options
from spinfer.data import dataset
from spinfer.data.wording import Account


@pytest.fixture
def account():
    return Account()


@pytest.fixture
def load(tmp_path, account):
    """Load a file, or text to be saved as one, with these options."""

    def load(content, model="kinetic", **options):
        if isinstance(content, str):
            (tmp_path / "data.csv").write_bytes(content.encode())
            content = tmp_path / "data.csv"
        return dataset.load(
            Options.from_mapping({"model": model, "file": content, **options}), account
        )

    return load
