import re
from functools import partial

import numpy as np
import pytest
import yaml

from spinfer import equilibrium, pairwise
from spinfer.replication.pipeline import estimators, protocol, settings
from spinfer.replication.scenarios import SCENARIOS
from tests.workflow.checkout import ROOT

# An overlay, and what the message must hold.
FAULTS = [
    ("sead: 1", "unknown key 'sead'; did you mean 'seed'?"),
    ("1: 1", "unknown key 1"),
    ("seed: -1", "seed: -1"),
    ("seed: 1.5", "seed: 1.5"),
    ("seed: yes", "seed: True"),
    ("seed: null", "'seed' is a required"),
    ("samples: 1", "samples: 1"),
    ("repeats: many", "repeats: 'many'"),
    ("batch_size: 0", "batch_size: 0"),
    ("{batch_size: 1, repeats: 1e6}", "raise batch_size"),
    ("experiments: [a]", "experiments: ['a']"),
    ("experiments: {a: 3}", "experiments.a: 3"),
    ("experiments: {a: {}}", "experiments.a: 'J' is a required"),
    ("experiments: {a/b: {}}", "the name 'a/b'"),
    ('experiments: {"a\\n": {J: 1, h: 0, N: 5}}', "the name 'a\\n'"),
    ("experiments: {5: {J: 1, h: 0, N: 5}}", "the name 5"),
    ("experiments: {symmetric: null}", "figures.fig04: unknown experiment 'symmetric'"),
    ("figures: 3", "figures: 3"),
    ("figures: {a: 3}", "figures.a: 3"),
    ("figures: {mf_vs_yw_time: {kind: recovery, experiment: unique}}", "a table has this name"),
    ("figures: {fig05: {kind: pie}}", "fig05.kind: 'pie'"),
    ("figures: {fig05: {experiment: symetric}}", "did you mean 'symmetric'?"),
    ("figures: {fig05: {experiment: kim_accuracy}}", "needs an untimed equilibrium"),
    ("figures: {fig05: {experiment: plane}}", "varies J, h"),
    ("figures: {fig05: {experiment: [unique, symmetric]}}", "draws one experiment"),
    ("figures: {fig05: {methods: standard}}", "'standard' is not among"),
    ("figures: {fig05: {N: 5}}", "has no key 'N'"),
    ("figures: {fig01: {experiment: unique_sweep}}", "varies N, J"),
    ("figures: {fig12: {N: 100000}}", "lattice"),
    ("figures: {mf_vs_yw: {timing: null}}", "timing must name"),
    ("figures: {mf_vs_yw: {timing: kim_accuracy}}", "needs a timed kinetic"),
    ("experiments: {plane: {h: 0, samples: [9, 99]}}", "needs one samples"),
    ("plots: {style: ggplott}", "did you mean 'ggplot'?"),
    ("plots: {formats: [gif]}", "plots.formats: 'gif'"),
    ("plots: {width: 0}", "plots.width: 0"),
    ("datasets: {a: b.csv}", "datasets.a: 'b.csv'"),
    ("datasets: {a: {file: b.csv}}", "datasets.a: model must be"),
    ("datasets: {a: {model: spikes}}", "datasets.a: file must be"),
    ("datasets: {a: {model: kinetic, file: absent.csv}}", "no file absent.csv"),
    ("datasets: {a: {model: kinetic, file: b.csv, metod: tap}}", "metod"),
    ("datasets: {a: {model: kinetic, file: b.csv, lags: 500}}", "past the limit of 100"),
    ("datasets: {a: {model: kinetic, file: b.csv, lags: 2, method: tap}}", "tap takes no lags"),
]
FAULTS_OF_EXPERIMENTS = [
    ("unique", "j: 1", "did you mean 'J'?"),
    ("unique", "model: ising", "'ising'"),
    ("unique", "methods: [standart]", "unknown equilibrium method 'standart'"),
    ("unique", "methods: [mean-field]", "unknown equilibrium method 'mean-field'"),
    ("unique", "methods: []", "methods: []"),
    ("unique", "J: .nan", "J: 'nan'"),
    ("unique", "J: 1e999", "J: 'inf'"),
    ("unique", "J: 1e9", "maximum"),
    ("unique", "J: [1, 1e9]", "maximum"),
    ("unique", "J: []", "J: []"),
    ("unique", "J: [[]]", "J: []"),
    ("unique", "J: [1, [2]]", "square matrix"),
    ("unique", "J: [[1, 2]]", "square matrix"),
    ("unique", "J: [[1, 2], [3, 4]]", "symmetric"),
    ("unique", "h: [[0, 0]]", "each of J's 1 groups"),
    ("unique", "h: [0, [1, 2]]", "each of J's 1 groups"),
    ("unique", "samples: [10, 1]", "samples: 1"),
    ("unique", "J: absent.csv", "no file absent.csv"),
    ("unique", "methods: 'absent:fit'", "no module absent"),
    ("unique", "methods: 'colorsys:absent'", "has no function absent"),
    ("two_species", "h: [[0, 0], [0, 0, 0]]", "each of J's 2 groups"),
    ("kim_accuracy", "strength: [0, 1]", "strength must not be 0"),
    ("sparse_pairs", "methods: tap", "unknown pairwise method 'tap'"),
    ("sparse_pairs", "N: 1", "N must be 2 or more"),
    ("sparse_pairs", "N: [9, 30], methods: likelihood", "likelihood takes at most 24 units"),
    ("sparse_pairs", "N: 5001", "at most 5,000 units"),
    ("hidden_groups", "N: 5001", "at most 5,000 units"),
    ("hidden_groups", "samples: [19, 100]", "at least 20 samples"),
    ("hidden_groups", "N: 250, samples: 1e6", "250,000,000 values, past the limit"),
    ("confounded", "scenario: storm", "'storm' is not one of"),
    ("unique", "h: -1e9", "minimum"),
    ("unique", "N: 0", "N: 0"),
    ("unique", "N: [2.5]", "N: 2.5"),
    ("unique", "N: [5, 5]", "non-unique"),
    ("unique", "N: 1e9", "lattice"),
    ("unique", "N: 1e300", "maximum"),
    ("unique", "assumed: [K]", "assumed names 'K'"),
    ("two_species", "h: [0, 0, 0]", "each of J's 2 groups"),
    ("two_species", "shares: [1]", "each of J's 2 groups"),
    ("two_species", "shares: [1, 1e308]", "shares"),
    ("two_species", "N: 1", "leaves a group empty"),
    ("two_species", "methods: critical", "for one group"),
    ("kim_accuracy", "J: 1", "unknown key 'J'"),
    ("kim_accuracy", "couplings: dense", "'dense'"),
    ("kim_accuracy", "T: 5000", "T or steps_per_spin"),
    ("kim_accuracy", "T: 5, steps_per_spin: null", "too short"),
    ("kim_accuracy", "N: 1e6", "past the limit"),
    ("kim_accuracy", "clip: 0.7", "clip must be true, false or one number"),
    ("kim_accuracy", "penalty: 5000", "penalty must be one number from"),
    ("kim_accuracy", "N: 16384", "too many to store; the most is 16000"),
    ("kim_accuracy", "N: 1000, T: 2e7, steps_per_spin: null", "too many to store"),
    ("kim_time", "T: 5, steps_per_spin: null, methods: [lasso, tap]", "too short"),
    ("unique", "flip: sideways", "flip must be minority or positive"),
    ("equivalence", "nu: 1", "nu: 1"),
    ("equivalence", "repeats: 1", "unknown key 'repeats'"),
]


def load(overlay):
    return settings.load(ROOT, yaml.safe_load(overlay))


def refusal(overlay, words):
    with pytest.raises(ValueError, match=re.escape(words)) as raised:
        load(overlay)
    [line] = str(raised.value).splitlines()
    return line


@pytest.mark.parametrize(("overlay", "words"), FAULTS)
def test_a_fault_gets_one_line_that_names_it(overlay, words):
    refusal(overlay, words)


@pytest.mark.parametrize(("name", "entry", "words"), FAULTS_OF_EXPERIMENTS)
def test_a_fault_in_an_experiment_names_the_experiment(name, entry, words):
    assert refusal(f"experiments: {{{name}: {{{entry}}}}}", words).startswith(f"experiments.{name}")


@pytest.mark.parametrize(
    ("model", "method"),
    [*(("pairwise", name) for name in estimators.TABLES["pairwise"]), ("groups", "find-groups")],
)
def test_the_table_of_methods_has_the_limits_of_the_fits(model, method):
    most = estimators.TABLES[model][method].most_units
    answers = np.random.default_rng(0).integers(2, size=(40, most + 1))
    fit = partial(pairwise.fit, method=method) if model == "pairwise" else equilibrium.find_groups
    with pytest.raises(ValueError, match=f" {most:,} "):
        fit(answers)


def test_numbers_that_arrive_as_text_are_read():
    unique = load("experiments: {unique: {h: 1e-4, N: ['200', 1e3]}}")["experiments"]["unique"]
    assert (unique["h"], unique["N"]) == (0.0001, [200, 1000])


@pytest.mark.parametrize("name", ["timing", "caption", "experiment", "datasets"])
def test_an_experiment_may_have_the_name_of_a_key(name):
    experiments = load(f"experiments: {{{name}: {{J: 1, h: 1e-4, N: 5}}}}")["experiments"]
    assert experiments[name]["h"] == 0.0001


def test_lasso_may_have_fewer_steps_than_spins():
    entry = "{model: kinetic, couplings: sparse, N: 100, T: 50, methods: lasso}"
    assert load(f"experiments: {{short: {entry}}}")["experiments"]["short"]["T"] == [50]


def test_a_users_experiment_is_no_reduced_run():
    experiments = load("{repeats: 2, experiments: {mine: {J: 1, h: 0, N: 5}}}")["experiments"]
    assert protocol.is_reduced("symmetric", experiments["symmetric"])
    assert not protocol.is_reduced("mine", experiments["mine"])


@pytest.mark.parametrize(("samples", "reduced"), [([100, 1000], False), ([100, 999], True)])
def test_a_sweep_over_samples_is_reduced_if_it_stops_short(samples, reduced):
    swept = protocol.load()["symmetric"] | {"samples": samples}
    assert protocol.is_reduced("symmetric", swept) == reduced


def test_the_schema_lists_the_scenarios():
    listed = settings.schema_of(ROOT)["$defs"]["scenarios"]["properties"]["scenario"]
    assert listed["items"]["enum"] == list(SCENARIOS)


def test_there_are_estimators_for_the_models_of_experiment_alone():
    experiment = settings.schema_of(ROOT)["properties"]["experiments"]["additionalProperties"]
    models = set(experiment["properties"]["model"]["enum"]) - {"map"}
    assert estimators.TABLES.keys() == estimators.DEFAULT.keys() == models


def test_the_defaults_run_the_experiments_that_the_claims_were_fixed_for():
    experiments = load("{}")["experiments"]
    for experiment in experiments.values():
        experiment.pop("assumed", None)
    assert {name: experiments[name] for name in protocol.load()} == protocol.load()


def test_the_page_on_configuration_explains_every_key():
    schema = settings.schema_of(ROOT)
    sections = [schema, *schema["$defs"].values()]
    keys = {key for section in sections for key in section.get("properties", ())}
    keys |= set(schema["$defs"]["figure"]["properties"]["kind"]["enum"])
    assert keys <= set(re.findall(r"`(\w+)`", (ROOT / "config/README.md").read_text()))
