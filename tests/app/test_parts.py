import numpy as np
import pandas as pd
import pytest

from spinfer import equilibrium, kinetic
from spinfer.app import job, pictures
from spinfer.app.options import Options


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "save", lambda *_: None)

    def run(model, parts, **options):
        frames = [pd.DataFrame(v).add_prefix("u").assign(state=name) for name, v in parts.items()]
        pd.concat(frames).to_csv(path := tmp_path / "data.csv", index=False)
        given = {"model": model, "file": path, "by": "state", **options}
        return job.run(Options.from_mapping(given), tmp_path / "fit")

    return run


def series(coupling, seed):
    J = np.zeros((3, 3))
    J[2, 0] = coupling
    return kinetic.KIM(J, np.zeros(3)).simulate(2000, rng=seed)


@pytest.mark.parametrize("others", [["b"], ["b", "c"]])
def test_only_the_link_that_changed_is_reported(run, tmp_path, others):
    parts = {"a": series(0.5, 0)} | {name: series(0, i) for i, name in enumerate(others, 1)}
    summary = run("kinetic", parts)
    contrast, links = (pd.read_csv(tmp_path / "fit" / f"{n}.csv") for n in ("contrast", "links"))
    [changed] = contrast[contrast["q"] < 0.05].to_dict("records")
    assert (changed["target"], changed["source"]) == ("u2", "u0")
    assert changed["estimate"] == pytest.approx(0.5, abs=0.1)
    assert "J[u2 ← u0]" in summary.split("Contrast of")[1]
    alone = kinetic.fit(parts["b"]).links()["estimate"]
    np.testing.assert_allclose(links.query("part == 'b'")["estimate"], alone, atol=1e-6)
    np.testing.assert_allclose(contrast["estimate in b"], alone, atol=1e-6)


def test_couplings_of_groups_are_compared(run, tmp_path):
    def answers(within, seed):
        model = equilibrium.UnitModel([[within, 0], [0, 1]], np.zeros(8), [0] * 4 + [1] * 4)
        return model.sample(1500, rng=seed)

    run(
        "equilibrium",
        {"a": answers(2, 0), "b": answers(0.5, 1)},
        group="L=u0,u1,u2,u3,R=u4,u5,u6,u7",
    )
    contrast = pd.read_csv(tmp_path / "fit" / "contrast.csv")
    assert contrast.query("q < 0.05")[["target", "source"]].to_numpy().tolist() == [["L", "L"]]


def test_a_method_without_errors_gives_no_contrast(run, tmp_path):
    summary = run("kinetic", {"a": series(0, 0), "b": series(0, 1)}, method="mean-field")
    assert "Contrast of a, b: none" in summary
    assert not (tmp_path / "fit" / "contrast.csv").exists()


def test_a_part_that_cannot_be_fitted_is_named_and_can_be_skipped(run):
    parts = {"a": series(0, 0), "b": series(0, 1), "short": series(0, 2)[:1]}
    with pytest.raises(ValueError, match=r"where state is short.*--where 'state!=short'"):
        run("kinetic", parts)
    assert "Contrast of a, b\n" in run("kinetic", parts, where="state!=short")
