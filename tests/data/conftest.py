import re
import shlex
from dataclasses import replace

import pytest
from scipy import sparse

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
        data = dataset.load(
            Options.from_mapping({"model": model, "file": content, **options}), account
        )
        if sparse.issparse(data.values):
            return replace(data, values=2 * data.values.toarray() - 1)
        return data

    return load


@pytest.fixture
def follow(load):
    """Load what is refused, then again with each cure in the message, pasted as into a shell."""

    def follow(content, model="kinetic", **options):
        with pytest.raises(ValueError, match="--") as refusal:
            load(content, model, **options)
        cured = {}
        for cure in re.findall(r"(?:--[-a-z]+ (?:'[^']*'|[^\s]*[^\s,.;]) ?)+", str(refusal.value)):
            words = shlex.split(cure)
            added = dict(zip((word[2:] for word in words[::2]), words[1::2], strict=True))
            name, value = list(added.items())[-1]
            cured[name] = cured[f"{name} {value}"] = load(content, model, **options | added)
        return cured

    return follow
