"""Snakemake's own options work, and tell the truth."""

import re
import shutil

import pytest

from tests.workflow.checkout import Checkout, example, snakemake

ESTIMATES = "results/estimates/symmetric/sign-flip/0.parquet"


@pytest.fixture
def edited(tiny, tmp_path):
    copy = tiny.copy(tmp_path)
    copy.edit("equilibrium/inversion/sign_flip.py")
    return copy


def without_cores(checkout, options):
    return snakemake(checkout.folder, *options.split(), *checkout.arguments).stdout


def test_an_edit_is_reported_as_a_change_of_params(edited):
    said = edited.run("--dry-run").stdout
    assert re.search(rf"output: {ESTIMATES}\n.*\n.*\n +reason: Params have changed", said)
    assert ESTIMATES in without_cores(edited, "--list-changes params").splitlines()
    summary = without_cores(edited, "--summary")
    assert re.search(rf"^{ESTIMATES}\t.*\tupdate pending$", summary, re.M)
    assert re.search(r"^results/samples/symmetric/0.parquet\t.*\tok\tno update$", summary, re.M)


def test_an_edit_can_be_overlooked_or_accepted(edited):
    assert not edited.planned("--rerun-triggers", "mtime")
    content = (edited.folder / ESTIMATES).read_bytes()
    edited.run("--touch")
    assert not edited.planned()
    assert (edited.folder / ESTIMATES).read_bytes() == content


def test_the_jobs_are_drawn_and_the_folder_managed_without_cores(edited):
    assert "method: sign-flip" in without_cores(edited, "--dag")
    without_cores(edited, "--unlock")
    without_cores(edited, "--delete-all-output")
    assert not edited.made()


def test_a_dry_run_changes_no_file(edited):
    shutil.rmtree(edited.folder / ".snakemake")
    before = edited.made()
    edited.run("--dry-run", check=False)
    assert edited.made() == before
    assert not list(edited.folder.glob(".snakemake/spinfer*"))


def test_results_go_to_the_directory_given(tiny, tmp_path):
    tiny.run("results/samples/symmetric/0.parquet", "--directory", str(tmp_path))
    assert (tmp_path / "results/samples/symmetric/0.parquet").stat().st_size


def test_the_manual_shows_the_graph_that_snakemake_draws(tmp_path):
    def edges(graph):
        names = dict(re.findall(r"(id\d+)\[(\w+)\]", graph))
        return {(names[a], names[b]) for a, b in re.findall(r"(id\d+) --> (id\d+)", graph)}

    drawn = edges(snakemake(Checkout.fresh(tmp_path).folder, "--rulegraph", "mermaid-js").stdout)
    assert {("sample", "estimate"), ("tabulate_estimates", "plot")} <= drawn
    assert edges(example("docs/architecture.md", "flowchart")) == drawn
