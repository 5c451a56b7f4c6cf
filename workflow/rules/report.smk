# From the experiments to a verdict on every claim, and the report.


rule find_peaks:
    """Locate and weigh the peaks of an experiment's exact distributions."""
    output:
        peaks="results/peaks/{name}.parquet",
    log:
        "results/logs/find_peaks/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(lambda wildcards: costs.of_lattices(models_of(wildcards.name))),
    params:
        settings=lambda wildcards: {"points": models_of(wildcards.name)},
        code=code_of("find_peaks"),
    shell:
        stage("find_peaks")


rule check_claims:
    """Judge every claim of the two papers."""
    input:
        results=[result_of(name) for name in JUDGED],  # of summarize, time_methods and study_map
        peaks=expand(rules.find_peaks.output.peaks, name=WITH_PEAKS),
    output:
        claims="results/report/claims.parquet",
    log:
        "results/logs/check_claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Cost(megabytes=50, seconds=1)),
    params:
        settings=claims_settings,
        code=code_of("check_claims"),
    shell:
        stage("check_claims")


rule write_report:
    """Write the verdicts, the figures and the users' fits into one page."""
    input:
        claims=rules.check_claims.output.claims,
        figures=expand(rules.plot.output, name=FIGURES),
        tables=expand(rules.aggregate.output.table, name=TABLES),
        datasets=expand(rules.fit_dataset.output, name=DATASETS),
    output:
        page=report("results/report/index.html", caption="../report/page.rst", category="Verdicts"),
    log:
        "results/logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Cost(megabytes=300, seconds=5)),
    params:
        settings=report_settings,
        code=code_of("write_report", libraries=REPORTED),
    shell:
        stage("write_report")


rule docs:
    """Rewrite docs/replication.md and its pictures from a full run."""
    input:
        rules.write_report.input,
    log:
        "results/logs/docs.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Cost(megabytes=300, seconds=5)),
    params:
        settings=report_settings,
        code=code_of("write_docs", libraries=REPORTED),
    shell:
        stage("write_docs", outputs="docs/replication.md")
