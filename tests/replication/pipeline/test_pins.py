import tomllib
from itertools import chain

import yaml
from packaging.requirements import Requirement

from tests.workflow.checkout import ROOT

PINS = (ROOT / "envs/requirements.txt").read_text().splitlines()[1:]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_every_dependency_is_pinned_within_its_bounds():
    pinned = dict(pin.split("==") for pin in PINS)
    for each in chain(PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()):
        assert pinned[Requirement(each).name] in Requirement(each).specifier


def test_conda_has_the_same_pins_for_all_that_a_job_imports():
    conda = yaml.safe_load((ROOT / "envs/conda.yaml").read_text())["dependencies"][-1]["pip"]
    needed = {Requirement(each).name for each in PROJECT["dependencies"] if "snakemake" not in each}
    assert set(conda) <= set(PINS)
    assert needed <= {Requirement(pin).name for pin in conda}
