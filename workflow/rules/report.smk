# From the experiments to a verdict on every claim, and the report.


rule summarize:
    """Aggregate all of an experiment's estimates."""
    input:
        unpack(planned("summarize").inputs),
    output:
        "results/summaries/{name}.parquet",
    log:
        "results/logs/summarize/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **planned("summarize").resources,
    params:
        **planned("summarize").params,
    shell:
        STAGE


rule find_peaks:
    """Locate and weigh the peaks of an experiment's exact distributions."""
    input:
        unpack(planned("find_peaks").inputs),
    output:
        "results/peaks/{name}.parquet",
    log:
        "results/logs/find_peaks/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **planned("find_peaks").resources,
    params:
        **planned("find_peaks").params,
    shell:
        STAGE


rule check_claims:
    """Judge every claim of the two papers."""
    input:
        unpack(planned("check_claims").inputs),
    output:
        "results/report/claims.parquet",
    log:
        "results/logs/check_claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **planned("check_claims").resources,
    params:
        **planned("check_claims").params,
    shell:
        STAGE


rule write_report:
    """Write the verdicts, the figures and the users' fits into one page."""
    input:
        unpack(planned("write_report").inputs),
    output:
        report(
            "results/report/index.html",
            caption="../report/page.rst",
            category="Verdicts",
        ),
    log:
        "results/logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **planned("write_report").resources,
    params:
        **planned("write_report").params,
    shell:
        STAGE


rule docs:
    """Rewrite docs/replication.md and its pictures from a full run."""
    input:
        rules.write_report.output,
    log:
        "results/logs/docs.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **planned("write_report").resources,
    params:
        **planned("write_report").params,
    shell:
        DOCS
