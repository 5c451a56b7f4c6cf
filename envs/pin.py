"""Pin what pyproject.toml needs, for pip and for conda, at the versions installed here."""

import tomllib
from collections.abc import Iterable
from importlib.metadata import requires, version
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

HERE = Path(__file__).parent
HEADER = "# Written by envs/pin.py.\n"
CONDA = """\
channels: [conda-forge]
dependencies:
  - python={python}
  - pip
  - pip:
"""


def pins(requirements: Iterable[str]) -> list[str]:
    """These packages, and all that they need."""
    found, waiting = set(), list(requirements)
    while waiting:
        requirement = Requirement(waiting.pop())
        name = canonicalize_name(requirement.name)
        if name not in found and (not requirement.marker or requirement.marker.evaluate()):
            found.add(name)
            waiting += requires(name) or []
    return [f"{name}=={version(name)}" for name in sorted(found)]


def main() -> None:
    project = tomllib.loads((HERE.parent / "pyproject.toml").read_text())["project"]
    needed, extras = project["dependencies"], project["optional-dependencies"]
    everything = pins(chain(needed, *extras.values()))
    (HERE / "requirements.txt").write_text(HEADER + "".join(f"{pin}\n" for pin in everything))
    # Snakemake copies conda.yaml elsewhere, so it cannot refer to requirements.txt.
    conda = CONDA.format(python=(HERE.parent / ".python-version").read_text().strip())
    jobs = pins(each for each in needed + extras["surveys"] if "snakemake" not in each)
    (HERE / "conda.yaml").write_text(HEADER + conda + "".join(f"      - {pin}\n" for pin in jobs))


if __name__ == "__main__":
    main()
