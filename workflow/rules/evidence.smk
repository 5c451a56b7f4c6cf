# The lists and functions that the rules of claims.smk and report.smk use.

REPORTED = (*NUMERICAL, "matplotlib", "snakemake")
LARGEST_EXACT = 5_000_000  # lattice points, all of which an estimator may have to hold

# Why each changed experiment is no longer the papers'. Its claims are then not checked.
CHANGES = {
    name: change
    for name in protocol.load()
    if (change := protocol.change(name, EXPERIMENTS.get(name)))
}


def unchanged(*names):
    return [name for name in names if name not in CHANGES]


def modules_of(model, *names):
    return [methods.find(model, name).module for name in names]


JUDGED_BY_PEAKS = ["unique", "disjoint", "overlap", "two_species", "three_states"]
RECOVERED = [
    name
    for name, fixed in protocol.load().items()
    if fixed["model"] == "equilibrium" and not fixed.get("timed")
]
# The experiments whose claims each study serves.
SERVED = {"sweeps": RECOVERED, "limits": ["critical"], "criticality": ["near_critical"]}
STUDIES = [study for study, names in SERVED.items() if unchanged(*names)]
SUMMARIZED = [name for name in unchanged(*RECOVERED) if name != "disjoint"]  # it is never sampled
PAPERS_ESTIMATORS = modules_of("equilibrium", "standard", "sign-flip", "clustering", "critical")
BENCHMARK_ESTIMATORS = modules_of("kinetic", "mean-field", "naive", "likelihood", "yule-walker")


def exact_methods(name):
    """The methods that can be given an experiment's exact distributions."""
    sizes = [math.prod(size + 1 for size in point["sizes"]) for point in models_of(name)]
    if max(sizes) > LARGEST_EXACT:
        return []
    return [each for each in EXPERIMENTS[name]["methods"] if each in methods.METHODS["equilibrium"]]


def exact_settings(wildcards):
    name = wildcards.name
    options = {method: options_of(name, method) for method in exact_methods(name)}
    own = {"experiment": name, "points": models_of(name), "methods": options}
    return own | chosen(EXPERIMENTS[name], "peak")


def exact_estimators(wildcards):
    return modules_of("equilibrium", *exact_methods(wildcards.name))


def exact_curves(wildcards):
    """What a recovery figure draws behind its points."""
    figure, [name, *_] = TABLES[wildcards.name]
    if figure["kind"] != "recovery" or not exact_methods(name):
        return []
    return expand(rules.estimate_exactly.output.exact, name=name)


def report_settings(wildcards):
    return {
        "config": without(CONFIG, "batch_size"),
        "overlay": without(OVERLAY, "batch_size"),
        "tables": {name: tables_of(name, figure) for name, figure in FIGURES.items()},
        "protocol": protocol.load(),
        "version": version("spinfer"),
    }
