# The functions that the rules of report.smk call.

TEMPLATES = sources.PACKAGE / "replication" / "report" / "templates"
REPORTED = ("numpy", "scipy", "numba", "matplotlib", "snakemake")
CHANGES = {name: protocol.change(name, EXPERIMENTS.get(name)) for name in protocol.load()}
JUDGED = [name for name, change in CHANGES.items() if not change]
WITH_PEAKS = [name for name in JUDGED if name in protocol.WITH_PEAKS]


def claims_settings(wildcards):
    return {
        "tables": JUDGED + [f"{name}.peaks" for name in WITH_PEAKS],
        "changes": {name: change for name, change in CHANGES.items() if change},
        "assumed": {name: fixed.get("assumed", []) for name, fixed in protocol.load().items()},
    }


def report_settings(wildcards):
    return {
        "config": {key: value for key, value in CONFIG.items() if key != "batch_size"},
        "tables": {name: list(tables_of(name, figure)) for name, figure in FIGURES.items()},
        "text": [sources.file_digest(path) for path in sorted(TEMPLATES.iterdir())],
        "protocol": protocol.load(),
    }
