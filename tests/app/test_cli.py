import os
import re
import shlex
import shutil
import subprocess
import sys
import types
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from spinfer.app import job, pictures
from spinfer.app.cli import main
from spinfer.app.options import Options, options_of

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "your-data.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


COMMANDS = "".join(blocks("sh")).splitlines()


@pytest.fixture
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(DOCS / "examples", tmp_path / "examples"))


@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize("command", COMMANDS)
def test_documented_command(command, capsys):
    words = shlex.split(command)
    assert main(words[1:]) == 0
    output = capsys.readouterr().out
    assert "Check: " in output
    assert "Check: none" not in output
    if command == COMMANDS[0]:
        assert output.startswith(blocks("text")[0])
    if "--out" in words:
        assert_recovers(pd.read_csv(Path(words[-1], "parameters.csv")), Path(words[3]).stem)


def assert_recovers(parameters, example):
    truth = pd.read_csv(f"{example}-true.csv")
    both = truth.merge(parameters)
    assert len(both) == len(truth) == len(parameters)
    assert ((both["estimate"] - both["true"]).abs() < 3.5 * both["se"]).all()
    assert both["se"].max() < 0.2


@pytest.mark.usefixtures("examples")
def test_prices_recover_their_couplings(monkeypatch):
    monkeypatch.setattr(pictures, "save", lambda *_: None)
    assert main(["fit", "kinetic", "prices.csv", "--change", "--out", "fit"]) == 0
    assert_recovers(pd.read_csv("fit/parameters.csv"), "prices")


@pytest.mark.usefixtures("examples")
def test_the_documented_configuration_gives_the_same_fits(capsys):
    datasets = yaml.safe_load(blocks("yaml")[0])["datasets"].values()
    for mapping, command in zip(datasets, COMMANDS[:2], strict=True):
        main(shlex.split(command)[1:-2])
        assert capsys.readouterr().out == job.run(Options.from_mapping(mapping), None) + "\n"


def test_the_page_names_only_real_options():
    real = {*options_of("kinetic"), *options_of("equilibrium"), "out", "help"}
    assert set(re.findall(r"--([a-z][-a-z]+)", PAGE)) <= real


@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("kinetic nowhere.csv", "nowhere.csv: cannot be read: No such file"),
        ("kinetic .", "cannot be read"),
        ("kinetic spikes.csv", "--bin WIDTH"),
        ("kinetic prices.csv", "--change"),
        ("kinetic prices.csv --treshold 1", "did you mean 'threshold'"),
        ("kinetic spikes.csv --bin 30s", "spikes.csv: "),
        ("equilibrium votes.csv --groups nowhere.csv", "groups file nowhere.csv"),
        ("equilibrium votes.csv --na -9,yes --up yes", "more than one of --up"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(arguments, message, capsys):
    assert main(["fit", *arguments.split(), "--out", "fit"]) == 1
    output, error = capsys.readouterr()
    assert (output, error.count("spinfer: ")) == ("", 1)
    assert message in error
    assert not Path("fit").exists()


@pytest.mark.parametrize("arguments", ["", "fit", "fit ising a.csv", "fit kinetic a.csv b.csv"])
def test_bad_usage(arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())
    assert capsys.readouterr().err.count("\n") == 1


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"spinfer {version('spinfer')}\n"


def test_run_passes_its_arguments_on(monkeypatch):
    seen = []
    launch = types.SimpleNamespace(run=lambda arguments: seen.extend(arguments) or 3)
    monkeypatch.setitem(sys.modules, "spinfer.replication.pipeline.launch", launch)
    assert main(["run", "--help", "--seed", "-1", "--", "fig05"]) == 3
    assert seen == ["--help", "--seed", "-1", "--", "fig05"]


@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("fit kinetic --help", {"numpy", "pandas"}),
        ("fit equilibrium --help", {"numpy", "pandas"}),
        ("fit equilibrium votes.csv", {"matplotlib", "numba", "spinfer.kinetic"}),
    ],
)
def test_nothing_is_imported_before_it_is_needed(arguments, unwanted):
    program = (
        "import atexit, sys; from spinfer.app.cli import main;"
        "atexit.register(lambda: print(*sys.modules)); sys.exit(main())"
    )
    command = [sys.executable, "-c", program, *arguments.split()]
    modules = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()[-1]
    assert not unwanted & set(modules.decode().split())


def test_a_fit_too_large_for_the_process_names_its_limit(tmp_path):
    np.save(
        tmp_path / "wide.npy", np.random.default_rng(0).integers(2, size=(60, 4000), dtype=np.int8)
    )
    command = f"ulimit -v 1500000; {sys.executable} -c 'from spinfer.app.cli import main; main()'"
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    said = subprocess.run(
        ["bash", "-c", f"{command} fit pairwise wide.npy"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    ).stderr
    assert "under this process's limit (ulimit -v)" in said
    assert "Traceback" not in said
