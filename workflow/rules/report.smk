# From the verdicts and the figures to the report.


rule write_report:
    """Write the verdicts, the figures and the users' fits into one page."""
    input:
        claims=rules.check_claims.output.claims,
        figures=expand(rules.plot.output, name=FIGURES),
        tables=expand(TABLE, name=TABLES),
        datasets=expand(rules.fit_dataset.output, name=DATASETS),
    output:
        page=report("results/report/index.html", caption="../report/page.rst", category="Verdicts"),
    log:
        "results/logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=report_settings,
        code=code_of("write_report", libraries=REPORTED),
    shell:
        stage("write_report")


rule docs:
    """Rewrite docs/replication.md, its pictures and its tables from a full run."""
    input:
        rules.write_report.input,
    log:
        "results/logs/docs.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=report_settings,
        code=code_of("write_docs", libraries=REPORTED),
    shell:
        stage("write_docs", outputs="docs/replication.md")
