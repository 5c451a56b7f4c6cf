"""Results are never stale, and never needlessly remade."""

import json
import shutil

import pandas as pd
import pytest

from tests.workflow.checkout import TINY, Checkout, example

KINETIC = ("kim_", "learning", "equivalence", "mf_vs_yw", "yw_readings", "map_gap")
KINETIC += ("confounded", "links_by_scenario")
SAMPLE = "samples/symmetric/0.parquet"
REPORT = {"report/claims", "report/index"}


@pytest.fixture
def copy(quick, tmp_path):
    return quick.copy(tmp_path)


def within(folder, outputs):
    return {output for output in outputs if output.startswith(f"{folder}/")}


def is_kinetic(output):
    return output.split("/")[1].startswith(KINETIC)


def test_a_second_run_does_nothing(copy):
    before = copy.made()
    assert "Nothing to be done" in copy.run().stdout
    assert copy.made() == before


def test_a_changed_parameter_reruns_only_its_experiment(copy):
    assert copy.planned("--config", "experiments={unique_sweep: {h: 0.3}}") == REPORT | {
        "samples/unique_sweep/0",
        "estimates/unique_sweep/standard/0",
        "exact/unique_sweep",
        "tables/fig03",
        "figures/fig03",
    }


def test_an_edit_to_an_estimator_reruns_its_estimates_and_what_follows(copy):
    copy.edit("equilibrium/inversion/critical.py")
    copy.edit("equilibrium/likelihoods/pseudo.py")
    planned = copy.planned()
    assert within("estimates", planned) == {
        *(f"estimates/{name}/critical/0" for name in ("critical", "near_critical", "plane")),
        *(
            f"estimates/{n}/pseudo-likelihood/0"
            for n in ("plane", "coverage", "coverage_three_states")
        ),
        "estimates/plane/likelihood/0",  # which starts from pseudo-likelihood
    }
    redrawn = ("fig10", "fig11", "error_plane", "coverage")
    assert within("figures", planned) == {f"figures/{name}" for name in redrawn}
    assert not within("samples", planned)


def test_an_edit_to_a_label_only_redraws(copy):
    copy.edit("replication/figures/labels.py")
    planned = copy.planned()
    assert "figures/fig05" in planned
    assert planned - within("figures", planned) == {"report/index"}


@pytest.mark.parametrize(
    "template", ["app/page/templates/base.css", "replication/report/templates/index.html"]
)
def test_an_edit_to_a_template_only_rewrites_the_report(tiny, tmp_path, template):
    copy = tiny.copy(tmp_path)
    copy.edit(template)
    assert copy.planned() == {"report/index"}


@pytest.mark.parametrize("paper", ["equilibrium", "kinetic"])
def test_edits_to_one_papers_code_leave_the_others_results_alone(copy, paper):
    for module in (copy.folder / "src/spinfer" / paper).rglob("*.py"):
        copy.edit(module)
    planned = copy.planned() - REPORT
    assert within("samples", planned)
    assert {is_kinetic(output) for output in planned} == {paper == "kinetic"}


def assert_refused(checkout, name, *arguments):
    before = checkout.made()
    stopped = checkout.run(*arguments, check=False)
    assert stopped.returncode
    assert stopped.stdout.splitlines()[-1].startswith(f"results/{name} is damaged, or was made")
    assert "--forceall" in stopped.stdout
    assert checkout.made() == before


def test_copied_results_of_every_rule_are_known_to_be_current(copy):
    shutil.rmtree(copy.folder / ".snakemake")
    assert not copy.planned()


def test_stale_results_with_no_record_stop_the_run_unless_it_is_overruled(tiny, tmp_path):
    copy = tiny.copy(tmp_path)
    shutil.rmtree(tmp_path / ".snakemake")
    copy.edit("equilibrium/inversion/sign_flip.py")
    assert_refused(copy, "estimates/symmetric/sign-flip/0.parquet", "fig05")
    assert not copy.planned("--rerun-trigger", "mtime")
    assert "samples/symmetric/0" in copy.planned("--forceall")
    copy.run("-Ft")
    assert "Nothing to be done" in copy.run().stdout


def test_a_copied_figure_is_not_taken_for_another_seeds(tiny, tmp_path):
    checkout = Checkout.fresh(tmp_path, TINY | {"seed": 1})
    shutil.copytree(tiny.results / "figures", checkout.results / "figures")
    assert_refused(checkout, "figures/fig05.png", "fig05")


def test_results_that_are_not_those_on_record_are_refused(tiny, tmp_path):
    copy = tiny.copy(tmp_path)
    copy.run(f"results/{SAMPLE}", "--drop-metadata", "--config", "seed=1")
    assert_refused(copy, SAMPLE, f"results/{SAMPLE}")


def test_results_of_an_earlier_release_are_remade(tiny, tmp_path):
    copy = tiny.copy(tmp_path)
    for path in copy.results.rglob("*.parquet"):
        pd.read_parquet(path).to_parquet(path)
    for path in tmp_path.glob(".snakemake/metadata/*"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"params": ["{'seed': 2017}"]}))
    assert {"samples/symmetric/0", "figures/fig05"} <= copy.planned("fig05")


def test_a_figure_is_built_alone(tmp_path):
    assert Checkout.fresh(tmp_path).planned("fig05", "--cores", "1") == {
        "samples/symmetric/0",
        "estimates/symmetric/sign-flip/0",
        "estimates/symmetric/clustering/0",
        "exact/symmetric",
        "tables/fig05",
        "figures/fig05",
    }


def test_a_hundred_times_the_repeats_are_planned_in_batches(tmp_path):
    checkout = Checkout.fresh(tmp_path, TINY)
    (tmp_path / "overlay.yaml").write_text(example("docs/clusters.md", "repeats: 2000"))
    planned = checkout.planned()
    assert len(within("samples/kim_accuracy", planned)) == 50
    assert len(within("estimates/symmetric", planned)) == 4
