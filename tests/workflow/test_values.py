"""Values depend on an experiment's own settings and on nothing else."""

import pandas as pd
import pytest

from tests.workflow.checkout import Checkout, example, only, shell

# Python runs this as each process starts.
THREAD_COUNTER = """
import atexit, sys

@atexit.register
def count():
    if "spinfer.replication.stages.support.task" in sys.modules:
        import pyarrow, threadpoolctl
        pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
        pools += [sys.modules["numba"].config.NUMBA_NUM_THREADS] * (
            "numba.np.ufunc.parallel" in sys.modules
            and sys.modules["numba.np.ufunc.parallel"]._is_initialized
        )
        with open("threads.txt", "a") as file:
            print(max(*pools, pyarrow.cpu_count()), file=file)
"""


@pytest.mark.slow
def test_cores_batches_order_and_other_experiments_change_no_value(quick, tmp_path):
    overlay = only(
        samples=300,
        repeats=5,
        batch_size=3,
        experiments={"symmetric": {}, "kim_accuracy": {"N": [30], "repeats": 5}},
        figures={"fig05": {}, "yw_readings": {}},
    )
    checkout = Checkout.fresh(tmp_path, overlay)
    tables = ["results/tables/yw_readings.parquet", "results/tables/fig05.parquet"]
    checkout.run(*tables, "--cores", "1", "--prioritize", "results/samples/symmetric/1.parquet")
    assert (checkout.results / "samples/kim_accuracy/1.parquet").exists()
    for table in tables:
        expected = pd.read_parquet(quick.folder / table)
        if "simulation" in expected:
            expected = expected[expected["simulation"] < 5].reset_index(drop=True)
        pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / table), expected, check_exact=True)


@pytest.mark.slow
def test_jobs_keep_to_their_threads(tmp_path):
    experiment = {"N": [10], "repeats": 1, "methods": ["mean-field"]}
    checkout = Checkout.fresh(tmp_path, only(experiments={"kim_accuracy": experiment}))
    (tmp_path / "src/sitecustomize.py").write_text(THREAD_COUNTER)
    checkout.run("results/estimates/kim_accuracy/mean-field/0.parquet")
    assert (tmp_path / "threads.txt").read_text().split() == ["1", "1"]


@pytest.mark.slow
def test_the_shared_cache_spares_sampling_but_never_timing(tmp_path):
    twin = {"J": 1.5, "h": 0, "N": [20], "methods": ["sign-flip"]}
    overlay = only(
        samples=100,
        repeats=2,
        experiments={"one": twin, "other": twin, "timed": twin | {"timed": True}},
    )
    targets = "results/estimates/one/sign-flip/0.parquet results/samples/other/0.parquet"
    script = example("docs/installing.md", "SNAKEMAKE_OUTPUT_CACHE").replace(
        "snakemake ",
        f"snakemake {targets} results/timings/timed.parquet --configfile overlay.yaml ",
    )
    first, second = (Checkout.fresh(tmp_path / name, overlay) for name in ("first", "second"))
    for checkout in (first, second):
        shell(script, checkout.folder, env={"SHARED": str(tmp_path)})

    ran = [
        [log for log in each.results.rglob("*.log") if log.read_text()] for each in (first, second)
    ]
    assert len(ran[0]) == 5
    assert ran[1] == [second.results / "logs/time_methods/timed.log"]
    assert not (second.results / "timings/timed.parquet").is_symlink()
    one, other = (
        pd.read_parquet(second.results / f"samples/{n}/0.parquet") for n in ("one", "other")
    )
    assert one.equals(pd.read_parquet(first.results / "samples/one/0.parquet"))
    assert not one.equals(other)
    assert not second.planned(*targets.split())
