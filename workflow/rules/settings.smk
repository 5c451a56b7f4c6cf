# Each job's inputs and settings, as functions of its wildcards.

# Experiments


@cache
def points_of(name):
    return experiments.points(EXPERIMENTS[name])


def models_of(name):
    return experiments.models(EXPERIMENTS[name])


@cache
def batches_of(name):
    return experiments.batches(EXPERIMENTS[name], CONFIG["batch_size"])


def estimates_of(name, among=None):
    among = among or EXPERIMENTS[name]["methods"]
    batches = range(len(batches_of(name)))
    return expand(rules.estimate.output.estimates, name=name, method=among, batch=batches)


def result_of(name):
    """The one table that sums an experiment up."""
    if EXPERIMENTS[name]["model"] == "map":
        return expand(rules.study_map.output[0], name=name)
    if EXPERIMENTS[name].get("timed"):
        return expand(rules.time_methods.output.timings, name=name)
    return expand(rules.summarize.output.summary, name=name)


def for_model(step):
    """The stage that takes this step for an experiment's model."""
    return lambda wildcards: f"{step}_{EXPERIMENTS[wildcards.name]['model']}"


def summary_stage(name):
    is_equilibrium = EXPERIMENTS[name]["model"] == "equilibrium"
    return "aggregate_equilibrium" if is_equilibrium else "gather_scores"


def options_of(name, method):
    return estimators.find(EXPERIMENTS[name]["model"], method).checked(EXPERIMENTS[name])


def matrix_files(wildcards):
    """`local` keeps the prefix of an importing workflow off a user's own paths."""
    return [local(name) for name in experiments.files(EXPERIMENTS[wildcards.name])]


def batch_of(wildcards):
    """The repeats of a job. A timing takes the first batch."""
    return batches_of(wildcards.name)[int(getattr(wildcards, "batch", 0))]


def size_of(wildcards):
    return EXPERIMENTS[wildcards.name], points_of(wildcards.name), len(batch_of(wildcards))


def sample_settings(wildcards):
    repeats = batch_of(wildcards)
    return {
        "seed": CONFIG["seed"],
        "experiment": wildcards.name,
        "points": points_of(wildcards.name),
        "repeats": [repeats.start, repeats.stop],
        "files": [sources.file_digest(Path(name)) for name in matrix_files(wildcards)],
    } | chosen(EXPERIMENTS[wildcards.name], "peak", "timed")


def estimate_settings(wildcards):
    return sample_settings(wildcards) | {
        "method": wildcards.method,
        "options": options_of(wildcards.name, wildcards.method),
        "users_code": estimators.users_code([wildcards.method]),
    }


def estimate_stage(wildcards):
    own = for_model("estimate")(wildcards)
    clipped = options_of(wildcards.name, wildcards.method).get("clip")
    return "estimate_readings" if clipped and own == "estimate_kinetic" else own


def method_modules(wildcards):
    """Those of a job's method or, for a timing, of all the experiment's."""
    experiment = EXPERIMENTS[wildcards.name]
    names = [wildcards.method] if hasattr(wildcards, "method") else experiment["methods"]
    return [estimators.modules(experiment["model"], name) for name in names]


def timing_settings(wildcards):
    name = wildcards.name
    options = {method: options_of(name, method) for method in EXPERIMENTS[name]["methods"]}
    return sample_settings(wildcards) | {
        "methods": options,
        "users_code": estimators.users_code(options),
    }


def map_settings(wildcards):
    grid = chosen(EXPERIMENTS[wildcards.name], "N", "nu", "chi", "T")
    return {"seed": CONFIG["seed"], "experiment": wildcards.name} | grid


# Users' data sets


@cache
def dataset_options(name):
    from spinfer.app.options import Options

    return Options.from_mapping(DATASETS[name])


def dataset_files(wildcards):
    return [local(str(path)) for path in dataset_options(wildcards.name).files()]


def dataset_settings(wildcards):
    options = dataset_options(wildcards.name)
    digests = [sources.file_digest(path) for path in options.files()]
    return {"options": options.to_mapping(), "files": digests}


def dataset_modules(wildcards):
    model = dataset_options(wildcards.name).model
    return [f"spinfer.app.{model}", *(method.module for method in methods.METHODS[model].values())]


# Tables and figures


def table_stage(wildcards):
    figure, [name, *_] = TABLES[wildcards.name]
    if figure["kind"] == "distribution":
        return "tabulate_distribution"
    if figure["kind"] in ("gap", "scaling") or EXPERIMENTS[name].get("timed"):
        return "copy_table"
    return summary_stage(name)


def table_estimates(wildcards):
    figure, names = TABLES[wildcards.name]
    if table_stage(wildcards) in ("tabulate_distribution", "copy_table"):
        return []
    among = None if names == [figure.get("groups")] else figure.get("methods")
    return [file for name in names for file in estimates_of(name, among)]


def table_measurements(wildcards):
    figure, [name, *_] = TABLES[wildcards.name]
    if figure["kind"] == "scaling":
        return expand(rules.study_scaling.output.scores, name=name)
    return result_of(name) if table_stage(wildcards) == "copy_table" else []


def table_settings(wildcards):
    figure, [name, *_] = TABLES[wildcards.name]
    if figure["kind"] == "distribution":
        return {"points": experiments.models(EXPERIMENTS[name] | chosen(figure, "N"))}
    return chosen(figure, "methods", "show")


def table_cost(wildcards):
    figure, names = TABLES[wildcards.name]
    if figure["kind"] == "distribution":
        return costs.of_lattices(table_settings(wildcards)["points"])
    return costs.of_tables([EXPERIMENTS[name] for name in names])


def figure_module(wildcards):
    return f"spinfer.replication.figures.{FIGURES[wildcards.name]['kind']}"


def figure_settings(wildcards):
    figure = FIGURES[wildcards.name]
    names = flatten(list(tables_of(wildcards.name, figure).values()))
    if figure["kind"] == "distribution":  # it is exact, so sampling has no part in it
        shown = [chosen(EXPERIMENTS[name] | figure, "model", "J", "h", "N") for name in names]
        reduced = False
    else:
        shown = [chosen(EXPERIMENTS[n], *sorted({*EXPERIMENTS[n]} - {"assumed"})) for n in names]
        reduced = any(protocol.is_reduced(name, EXPERIMENTS[name]) for name in names)
    return chosen(PLOTS, "style", "width") | {
        "kind": figure["kind"],
        "experiments": shown,
        "reduced": reduced,
        "files": [sources.file_digest(Path(name)) for name in STYLE_FILES],
    }
