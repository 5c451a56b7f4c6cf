# Each job's inputs and settings, as functions of its wildcards.

# Experiments


@cache
def points_of(name):
    return experiments.points(EXPERIMENTS[name])


def models_of(name):
    return experiments.models(EXPERIMENTS[name])


def estimates_of(name, among=None):
    among = among or EXPERIMENTS[name]["methods"]
    batches = range(math.ceil(EXPERIMENTS[name]["repeats"] / CONFIG["batch_size"]))
    return expand(rules.estimate.output.estimates, name=name, method=among, batch=batches)


def result_of(name):
    """The one table that sums an experiment up."""
    if EXPERIMENTS[name]["model"] == "map":
        return expand(rules.study_map.output.gaps, name=name)
    if EXPERIMENTS[name].get("timed"):
        return expand(rules.time_methods.output.timings, name=name)
    return expand(rules.summarize.output.summary, name=name)


def options_of(name, method):
    return estimators.find(EXPERIMENTS[name]["model"], method).checked(EXPERIMENTS[name])


def matrix_files(wildcards):
    """`local` keeps the prefix of an importing workflow off a user's own paths."""
    return [local(name) for name in experiments.files(EXPERIMENTS[wildcards.name])]


def batch_of(wildcards):
    """The repeats of a job. A timing takes the first batch."""
    start = int(getattr(wildcards, "batch", 0)) * CONFIG["batch_size"]
    return range(EXPERIMENTS[wildcards.name]["repeats"])[start : start + CONFIG["batch_size"]]


def seeded(name, *keys):
    """What a job's random streams derive from, with these of its experiment's settings."""
    return {"seed": CONFIG["seed"], "experiment": name} | chosen(EXPERIMENTS.get(name, {}), *keys)


def sample_settings(wildcards):
    repeats = batch_of(wildcards)
    own = {"points": points_of(wildcards.name), "repeats": [repeats.start, repeats.stop]}
    return seeded(wildcards.name, "model", "peak", "timed") | own


def sampler_module(wildcards):
    return f"spinfer.replication.stages.samplers.{EXPERIMENTS[wildcards.name]['model']}"


def methods_of(wildcards):
    """A job's method or, if it has none, all of the experiment's."""
    if hasattr(wildcards, "method"):
        return [wildcards.method]
    return EXPERIMENTS[wildcards.name]["methods"]


def fit_settings(wildcards):
    names = methods_of(wildcards)
    own = {
        "options": {name: options_of(wildcards.name, name) for name in names},
        "folders": {name: estimators.folder_of(name) for name in names if ":" in name},
    }
    if hasattr(wildcards, "method"):
        own["method"] = wildcards.method
    return sample_settings(wildcards) | own


def method_modules(wildcards):
    model = EXPERIMENTS[wildcards.name]["model"]
    return [estimators.modules(model, name) for name in methods_of(wildcards)]


def batch_cost(wildcards):
    name, repeats = wildcards.name, len(batch_of(wildcards))
    return costs.of_batch(EXPERIMENTS[name], points_of(name), repeats, methods_of(wildcards))


# Users' data sets

DATASET_LIBRARIES = (*NUMERICAL, "matplotlib", "networkx")


@cache
def dataset_options(name):
    from spinfer.app.options import Options

    return Options.from_mapping(DATASETS[name])


def dataset_files(wildcards):
    return [local(str(path)) for path in dataset_options(wildcards.name).files()]


def dataset_cost(wildcards):
    """A guess: how far a file expands, as spike times do into bins, shows only on reading."""
    size = sum(file.stat().st_size for file in dataset_options(wildcards.name).files())
    return Cost(megabytes=size * 1e-5, seconds=size * 1e-5)


def dataset_modules(wildcards):
    model = dataset_options(wildcards.name).model
    return [f"spinfer.app.{model}", *(method.module for method in methods.METHODS[model].values())]


# Tables and figures


def source_of(table):
    figure, [name, *_] = TABLES[table]
    if figure["kind"] == "distribution":
        return "model"
    is_measured = figure["kind"] in ("gap", "scaling") or EXPERIMENTS[name].get("timed")
    return "measurements" if is_measured else "estimates"


def tables_from(source):
    """A pattern for the names of the tables with this source, which matches nothing if none has."""
    return "|".join(table for table in TABLES if source_of(table) == source) or "(?!)"


def table_estimates(wildcards):
    figure, names = TABLES[wildcards.name]
    is_of_groups = names == [figure.get("groups")]  # the figure's methods are those of its links
    among = None if is_of_groups else figure.get("methods")
    return [file for name in names for file in estimates_of(name, among)]


def table_measurements(wildcards):
    figure, [name] = TABLES[wildcards.name]
    if figure["kind"] == "scaling":
        return expand(rules.study_scaling.output.scores, name=name)
    return result_of(name)


def distribution_settings(wildcards):
    figure, [name] = TABLES[wildcards.name]
    return {"points": experiments.models(EXPERIMENTS[name] | chosen(figure, "N"))}


def figure_module(wildcards):
    return f"spinfer.replication.figures.{FIGURES[wildcards.name]['kind']}"


def figure_settings(wildcards):
    figure = FIGURES[wildcards.name]
    names = flatten(list(tables_of(wildcards.name, figure).values()))
    if figure["kind"] == "distribution":  # it is exact, so sampling has no part in it
        shown = [chosen(EXPERIMENTS[name] | figure, "model", "J", "h", "N") for name in names]
        reduced = False
    else:
        shown = [without(EXPERIMENTS[name], "assumed") for name in names]
        reduced = any(protocol.is_reduced(name, EXPERIMENTS[name]) for name in names)
    return chosen(PLOTS, "style", "width") | {
        "kind": figure["kind"],
        "experiments": shown,
        "reduced": reduced,
    }
