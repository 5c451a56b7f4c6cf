"""The jobs that a configuration asks for. A rule is planned by the method of its name."""

from spinfer import methods
from spinfer.replication.pipeline import costs, protocol, sources
from spinfer.replication.pipeline.costs import Cost
from spinfer.replication.pipeline.experiments import Settings, batches, points
from spinfer.replication.pipeline.job import Job

_REPORTED = ("numpy", "scipy", "numba", "matplotlib", "snakemake")
_TEMPLATES = sources.PACKAGE / "replication" / "report" / "templates"


class Plan:
    def __init__(self, config: Settings) -> None:
        self.config = config
        self.experiments, self.figures = config["experiments"], config["figures"]
        self._jobs: dict[tuple[object, ...], Job] = {}
        drawn = {name: e for name, e in self.experiments.items() if e["model"] != "map"}
        self._points = {name: points(e) for name, e in drawn.items()}
        self._batches = {name: batches(e, config["batch_size"]) for name, e in drawn.items()}
        self._tables: dict[str, tuple[str, list[str]]] = {}
        for name, figure in self.figures.items():
            tables = _tables_of(name, figure)
            if name in ("all", "docs", *vars(Plan)) or tables.keys() & self._tables.keys():
                raise ValueError(f"figures.{name}: a rule or a table has this name; choose another")
            self._tables |= {table: (name, names) for table, names in tables.items()}

    def job(self, rule: str, **wildcards: object) -> Job:
        given = {name: str(value) for name, value in wildcards.items()}
        key = (rule, *sorted(given.items()))
        if key not in self._jobs:
            self._jobs[key] = getattr(self, rule)(**given)
        return self._jobs[key]

    def sample(self, name: str, batch: str) -> Job:
        experiment = self.experiments[name]
        repeats = self._batches[name][int(batch)]
        settings = {
            "seed": self.config["seed"],
            "experiment": name,
            "points": self._points[name],
            "repeats": [repeats.start, repeats.stop],
        } | _chosen(experiment, "samples", "peak", "timed")
        cost = costs.of_sampling(experiment, self._points[name], len(repeats))
        output = f"results/samples/{name}/{batch}.parquet"
        return Job(f"sample_{experiment['model']}", [output], settings, cost)

    def estimate(self, name: str, method: str, batch: str) -> Job:
        experiment, sample = self.experiments[name], self.job("sample", name=name, batch=batch)
        model, entry = experiment["model"], methods.find(experiment["model"], method)
        options = _chosen(experiment, *(option.name for option in entry.options))
        stage = "estimate_readings" if options.get("clip") else f"estimate_{model}"
        repeats = len(range(*sample.settings["repeats"]))
        cost = costs.of_estimating(experiment, self._points[name], repeats, method)
        output = f"results/estimates/{name}/{method}/{batch}.parquet"
        settings = sample.settings | {"method": method, "options": options}
        return Job(stage, [output], settings, cost, [sample], [entry.module])

    def time_methods(self, name: str) -> Job:
        experiment, sample = self.experiments[name], self.job("sample", name=name, batch=0)
        fits = [self.job("estimate", name=name, method=m, batch=0) for m in experiment["methods"]]
        options = {fit.settings["method"]: fit.settings["options"] for fit in fits}
        seconds = sum(fit.cost.seconds + len(self._points[name]) for fit in fits)
        cost = Cost(max(fit.cost.megabytes for fit in fits), seconds)
        return Job(
            f"time_{experiment['model']}",
            [f"results/timings/{name}.parquet"],
            sample.settings | {"methods": options},
            cost,
            [sample],
            [module for fit in fits for module in fit.modules],
        )

    def study_map(self, name: str) -> Job:
        settings = {"seed": self.config["seed"], "experiment": name}
        settings |= _chosen(self.experiments[name], "N", "nu", "chi", "T")
        cost = Cost(settings["T"] * 3e-5 + max(settings["N"]) * 0.3, 2 + max(settings["N"]) / 20)
        return Job("study_map", [f"results/map/{name}.parquet"], settings, cost)

    def find_peaks(self, name: str) -> Job:
        settings = {"points": self._points[name]}
        cost = costs.of_lattices(settings["points"])
        return Job("find_peaks", [f"results/peaks/{name}.parquet"], settings, cost)

    def summarize(self, name: str) -> Job:
        return self._aggregate(f"results/summaries/{name}.parquet", [name], {})

    def aggregate(self, name: str) -> Job:
        owner, names = self._tables[name]
        figure, output = self.figures[owner], f"results/tables/{name}.parquet"
        if figure["kind"] == "distribution":
            settings = {"points": points(self.experiments[names[0]] | _chosen(figure, "N"))}
            return Job(
                "tabulate_distribution", [output], settings, costs.of_lattices(settings["points"])
            )
        return self._aggregate(output, names, _chosen(figure, "methods", "show"))

    def plot(self, name: str) -> Job:
        figure = self.figures[name]
        tables = _tables_of(name, figure)
        shown = {each: self.experiments[each] for names in tables.values() for each in names}
        if figure["kind"] == "distribution":  # it is exact, so sampling has no part in it
            shown = {each: _chosen(e | figure, "model", "J", "h", "N") for each, e in shown.items()}
        settings = {
            "kind": figure["kind"],
            "experiments": [{k: v for k, v in e.items() if k != "assumed"} for e in shown.values()],
            "reduced": figure["kind"] != "distribution"
            and any(protocol.is_reduced(*each) for each in shown.items()),
        }
        return Job(
            "plot",
            [f"results/figures/{name}.{suffix}" for suffix in ("png", "pdf")],
            settings,
            Cost(200, 3),
            [self.job("aggregate", name=table) for table in tables],
            [f"spinfer.replication.figures.{figure['kind']}"],
            ["matplotlib"],
        )

    def fit_dataset(self, name: str) -> Job:
        from spinfer.app.options import Options

        options = Options.from_mapping(self.config["datasets"][name])
        settings = {
            "options": options.to_mapping(),
            "files": [sources.file_digest(path) for path in options.files()],
        }
        return Job(
            "fit_dataset",
            [f"results/datasets/{name}.parquet", f"results/datasets/{name}"],
            settings,
            costs.of_file(options.file.stat().st_size),
            modules=[f"spinfer.app.{options.model}", *_modules(options.model)],
        )

    def check_claims(self) -> Job:
        changes = {
            name: protocol.change(name, self.experiments.get(name)) for name in protocol.load()
        }
        evidence = {}
        for name in (name for name, change in changes.items() if not change):
            evidence[name] = self.result(name)
            if name in protocol.WITH_PEAKS:
                evidence[f"{name}.peaks"] = self.job("find_peaks", name=name)
        settings = {
            "tables": list(evidence),
            "changes": {name: change for name, change in changes.items() if change},
            "assumed": {name: e.get("assumed", []) for name, e in protocol.load().items()},
        }
        output = "results/report/claims.parquet"
        return Job("check_claims", [output], settings, Cost(50, 1), list(evidence.values()))

    def write_report(self) -> Job:
        after = [self.job("check_claims")]
        after += [self.job("plot", name=name) for name in self.figures]
        after += [self.job("aggregate", name=table) for table in self._tables]
        after += [self.job("fit_dataset", name=name) for name in self.config["datasets"]]
        # An experiment of the user's that no figure draws is still run.
        unused = self.experiments.keys() - protocol.load().keys()
        unused -= {name for _, names in self._tables.values() for name in names}
        after += [self.result(name) for name in sorted(unused)]
        settings = {
            "config": {key: value for key, value in self.config.items() if key != "batch_size"},
            "tables": {name: list(_tables_of(name, each)) for name, each in self.figures.items()},
            "text": [sources.file_digest(path) for path in sorted(_TEMPLATES.iterdir())],
            "protocol": protocol.load(),
        }
        output = "results/report/index.html"
        return Job("write_report", [output], settings, Cost(300, 5), after, libraries=_REPORTED)

    def deliverables(self) -> list[str]:
        """The report and all that it shows, so that a deleted figure or table comes back."""
        report = self.job("write_report")
        return [output for job in (report, *report.after) for output in job.outputs]

    def result(self, name: str) -> Job:
        """The job that sums an experiment up."""
        experiment = self.experiments[name]
        rule = "time_methods" if experiment.get("timed") else "summarize"
        return self.job("study_map" if experiment["model"] == "map" else rule, name=name)

    def _aggregate(self, output: str, names: list[str], chosen: Settings) -> Job:
        first = self.experiments[names[0]]
        if first["model"] == "map" or first.get("timed"):
            return Job("copy_table", [output], {}, Cost(), [self.result(names[0])])
        after = [
            self.job("estimate", name=name, method=method, batch=batch)
            for name in names
            for method in chosen.get("methods", self.experiments[name]["methods"])
            for batch in range(len(self._batches[name]))
        ]
        rows = sum(len(j.settings["points"]) * len(range(*j.settings["repeats"])) for j in after)
        return Job(
            f"aggregate_{first['model']}", [output], chosen, costs.of_tables(5 * rows), after
        )


def _tables_of(name: str, figure: Settings) -> dict[str, list[str]]:
    """The tables that a figure draws, each with its experiments."""
    if "timing" in figure:
        return {f"{name}_time": [figure["timing"]], f"{name}_accuracy": figure["experiment"]}
    return {name: figure["experiment"]}


def _chosen(settings: Settings, *keys: str) -> Settings:
    return {key: settings[key] for key in keys if key in settings}


def _modules(model: str) -> list[str]:
    return [method.module for method in methods.METHODS[model].values()]
